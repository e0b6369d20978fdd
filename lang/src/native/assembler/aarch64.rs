//! AArch64. `x64.rs` says what each method does.

// The assembler's macro converts each register and operand, whatever its type is.
#![allow(clippy::useless_conversion)]

pub(super) use dynasmrt::aarch64::Aarch64Relocation as Relocation;
use dynasmrt::aarch64::encode_logical_immediate_64bit;
use dynasmrt::{DynasmApi, DynasmLabelApi, dynasm};

use super::{Assembler, Condition, Label, Operation, Place, RealOperation, Register, Source};

pub const TEMP: Register = Register(0);
pub const CHOICE: Register = Register(19);
pub const HEAP: Register = Register(20);
pub const HEAP_TOP: Register = Register(21);
pub const FRAME: Register = Register(22);
pub const FUEL: Register = Register(23);
pub const STATE: Register = Register(24);
/// x1 to x14.
pub const WORDS: u64 = 0x7ffe;
pub const GATES_ARGUMENT: Register = Register(1);
pub const ACCEPTING_BYTES: i64 = 0;

/// For an operand. x16 and x17 are for addresses, and for checking a product.
const SCRATCH: Register = Register(15);
/// The constants that a sum or a comparison can hold.
const SHORT: std::ops::Range<i64> = 0..4096;

macro_rules! for_native_code {
    (type $name:ident = fn $parameters:tt $(-> $result:ty)?) => {
        type $name = unsafe extern "C" fn $parameters $(-> $result)?;
    };
    ($(#[$doc:meta])* pub fn $($rest:tt)*) => { $(#[$doc])* pub extern "C" fn $($rest)* };
}
pub(crate) use for_native_code;

macro_rules! emit {
    ($this:ident $($code:tt)*) => { dynasm!($this.code; .arch aarch64 $($code)*) };
}

/// A load or a store, by its instruction for a short offset or that for an offset in a register.
macro_rules! emit_at {
    ($this:ident, $near:ident, $far:ident, [$($register:tt)*], $place:expr) => {{
        let Place { base: Register(mut base), index, offset } = $place;
        if let Some(Register(index)) = index {
            emit!($this; add x16, X(base), X(index));
            base = 16;
        }
        if (-256..256).contains(&offset) {
            emit!($this; $near $($register)*, [XSP(base), offset]);
        } else {
            $this.load_constant(17, offset.into());
            emit!($this; $far $($register)*, [XSP(base), x17]);
        }
    }};
}

/// An instruction on two registers, or on a register and a constant if `$fits`.
macro_rules! emit_on {
    ($this:ident, $name:ident, $to:expr, $left:expr, $right:expr $(, $it:ident if $fits:expr => $($short:tt)*)?) => {
        match $right {
            $(Source::Constant($it) if $fits => emit!($this; $name $($short)*),)?
            other => {
                let Register(right) = $this.in_register(other);
                emit!($this; $name X($to), X($left), X(right));
            }
        }
    };
}

/// A conditional jump, or if that may not reach, the opposite one over a plain jump.
macro_rules! emit_jump {
    ($this:ident, $name:ident, $opposite:ident, $to:expr) => {
        if $this.reaches_far { emit!($this; b.$opposite 8; b =>$to) } else { emit!($this; b.$name =>$to) }
    };
}

pub(super) fn is_supported() -> bool {
    true
}

fn is_mask(constant: i64) -> bool {
    encode_logical_immediate_64bit(constant as u64).is_some()
}

/// The registers from v16 on need not be saved for Rust.
fn real(register: Register) -> u8 {
    16 + register.number()
}

impl Assembler {
    // Moving

    pub fn copy(&mut self, to: Register, from: impl Into<Source>) {
        self.copy_source(to, from.into());
    }

    fn copy_source(&mut self, to: Register, from: Source) {
        match (to.is_real(), from) {
            (_, Source::Register(from)) if from == to => {}
            (false, Source::Register(from)) if from.is_real() => emit!(self; fmov X(to.0), D(real(from))),
            (false, Source::Register(from)) => emit!(self; mov X(to.0), X(from.0)),
            (false, Source::Constant(constant)) => self.load_constant(to.0, constant),
            (false, Source::Memory(place)) => emit_at!(self, ldur, ldr, [X(to.0)], place),
            (true, Source::Register(from)) if from.is_real() => emit!(self; fmov D(real(to)), D(real(from))),
            (true, Source::Memory(place)) => emit_at!(self, ldur, ldr, [D(real(to))], place),
            (true, bits) => {
                let Register(bits) = self.in_register(bits);
                emit!(self; fmov D(real(to)), X(bits));
            }
        }
    }

    /// Sixteen bits at a time, leaving out those that are all like the sign.
    fn load_constant(&mut self, to: u8, constant: i64) {
        let (part, usual) =
            (|shift: u32| u32::from((constant >> shift) as u16), u32::from((constant >> 63) as u16));
        match constant {
            ..0 => emit!(self; movn X(to), part(0) ^ usual),
            _ => emit!(self; movz X(to), part(0)),
        }
        for shift in [16, 32, 48].into_iter().filter(|&shift| part(shift) != usual) {
            emit!(self; movk X(to), part(shift), lsl shift);
        }
    }

    pub fn store(&mut self, place: Place, from: impl Into<Source>) {
        match self.in_register(from.into()) {
            from if from.is_real() => emit_at!(self, stur, str, [D(real(from))], place),
            Register(from) => emit_at!(self, stur, str, [X(from)], place),
        }
    }

    pub fn load_half(&mut self, Register(to): Register, place: Place) {
        emit_at!(self, ldur, ldr, [W(to)], place);
    }

    pub fn store_half(&mut self, place: Place, from: impl Into<Source>) {
        let Register(from) = self.in_register(from.into());
        emit_at!(self, stur, str, [W(from)], place);
    }

    fn in_register(&mut self, source: Source) -> Register {
        if let Source::Register(register) = source {
            return register;
        }
        self.copy(SCRATCH, source);
        SCRATCH
    }

    // Words

    pub fn compute(&mut self, operation: Operation, to: Register, left: Register, right: impl Into<Source>) {
        self.compute_source(operation, to, left, right.into());
    }

    fn compute_source(
        &mut self,
        operation: Operation,
        Register(to): Register,
        Register(left): Register,
        right: Source,
    ) {
        use Operation::*;
        match operation {
            Add => {
                emit_on!(self, add, to, left, right, it if SHORT.contains(&it) => XSP(to), XSP(left), it as u32)
            }
            Subtract => {
                emit_on!(self, sub, to, left, right, it if SHORT.contains(&it) => XSP(to), XSP(left), it as u32)
            }
            Multiply => emit_on!(self, mul, to, left, right),
            And => emit_on!(self, and, to, left, right, it if is_mask(it) => XSP(to), X(left), it as u64),
            Or => emit_on!(self, orr, to, left, right),
            Xor => emit_on!(self, eor, to, left, right),
            ShiftLeft => emit_on!(self, lsl, to, left, right, it if true => X(to), X(left), it as u32),
            ShiftRight => emit_on!(self, lsr, to, left, right, it if true => X(to), X(left), it as u32),
            ShiftSigned => emit_on!(self, asr, to, left, right, it if true => X(to), X(left), it as u32),
            RotateRight => emit_on!(self, ror, to, left, right, it if true => X(to), X(left), it as u32),
            Max => {
                let Register(right) = self.in_register(right);
                emit!(self; cmp X(left), X(right); csel X(to), X(left), X(right), hi);
            }
        }
    }

    pub fn compute_checked(
        &mut self,
        operation: Operation,
        Register(to): Register,
        Register(left): Register,
        right: Source,
        overflow: Label,
    ) {
        match operation {
            Operation::Add => {
                emit_on!(self, adds, to, left, right, it if SHORT.contains(&it) => X(to), XSP(left), it as u32)
            }
            Operation::Subtract => emit_on!(self, subs, to, left, right),
            _ => {
                // A product fits if its upper word is only the sign of its lower.
                let Register(right) = self.in_register(right);
                emit!(self; smulh x16, X(left), X(right); mul X(to), X(left), X(right); cmp x16, X(to), asr 63);
                return self.jump_if(Condition::NotEqual, overflow);
            }
        }
        emit_jump!(self, vs, vc, overflow);
    }

    pub fn add_scaled(
        &mut self,
        Register(to): Register,
        base: impl Into<Source>,
        Register(index): Register,
        size: u8,
    ) {
        let Register(base) = self.in_register(base.into());
        emit!(self; add X(to), X(base), X(index), lsl size.ilog2());
    }

    pub fn multiply_high(&mut self, factor: u64) {
        self.load_constant(16, factor as i64);
        emit!(self; umulh x0, x0, x16);
    }

    pub fn divide(&mut self, Register(divisor): Register) {
        emit!(self; udiv x0, x0, X(divisor));
    }

    pub fn count_ones(&mut self, Register(to): Register, Register(from): Register) {
        emit!(self; fmov d31, X(from); cnt v31.b8, v31.b8; addv b31, v31.b8; fmov X(to), d31);
    }

    // Reals

    pub fn compute_reals(&mut self, operation: RealOperation, to: Register, left: Register, right: Register) {
        let [to, left, right] = [to, left, right].map(real);
        match operation {
            RealOperation::Add => emit!(self; fadd D(to), D(left), D(right)),
            RealOperation::Subtract => emit!(self; fsub D(to), D(left), D(right)),
            RealOperation::Multiply => emit!(self; fmul D(to), D(left), D(right)),
            RealOperation::Divide => emit!(self; fdiv D(to), D(left), D(right)),
        }
    }

    pub fn square_root(&mut self, to: Register, from: Register) {
        emit!(self; fsqrt D(real(to)), D(real(from)));
    }

    pub fn integer_to_real(&mut self, to: Register, Register(from): Register) {
        emit!(self; scvtf D(real(to)), X(from));
    }

    pub fn truncate(&mut self, Register(to): Register, from: Register) {
        emit!(self; fcvtzs X(to), D(real(from)));
    }

    pub fn branch_on_reals(&mut self, left: Register, right: Register, wanted: bool, to: Label) {
        emit!(self; fcmp D(real(left)), D(real(right)));
        self.jump_if(Condition::Below.is(wanted), to);
    }

    pub fn branch_unless_finite(&mut self, register: Register, to: Label) {
        emit!(self; fsub d31, D(real(register)), D(real(register)); fcmp d31, d31);
        emit_jump!(self, vs, vc, to);
    }

    // Jumps

    pub fn branch(&mut self, left: Register, condition: Condition, right: impl Into<Source>, to: Label) {
        self.compare(left, condition, right.into());
        self.jump_if(condition, to);
    }

    fn compare(&mut self, Register(left): Register, condition: Condition, right: Source) {
        const ZERO: u8 = 31;
        match condition {
            Condition::Overlaps | Condition::IsApart => {
                emit_on!(self, ands, ZERO, left, right, it if is_mask(it) => xzr, X(left), it as u64);
            }
            _ => {
                emit_on!(self, subs, ZERO, left, right, it if SHORT.contains(&it) => xzr, XSP(left), it as u32)
            }
        }
    }

    pub fn take_fuel(&mut self, wanted: bool, to: Label) {
        emit!(self; subs x23, x23, 1);
        self.jump_if(Condition::NotLess.is(wanted), to);
    }

    fn jump_if(&mut self, condition: Condition, to: Label) {
        match condition {
            Condition::Equal | Condition::IsApart => emit_jump!(self, eq, ne, to),
            Condition::NotEqual | Condition::Overlaps => emit_jump!(self, ne, eq, to),
            Condition::Less => emit_jump!(self, lt, ge, to),
            Condition::NotLess => emit_jump!(self, ge, lt, to),
            Condition::Below => emit_jump!(self, lo, hs, to),
            Condition::NotBelow => emit_jump!(self, hs, lo, to),
        }
    }

    pub fn jump(&mut self, to: Label) {
        emit!(self; b =>to);
    }

    pub fn jump_to(&mut self, Register(code): Register) {
        emit!(self; br X(code));
    }

    // Calls

    pub fn call(&mut self, to: Label) {
        emit!(self; bl =>to);
    }

    pub fn call_to(&mut self, Register(code): Register) {
        emit!(self; blr X(code));
    }

    pub fn accept_call(&mut self) {}

    pub fn return_to(&mut self, Register(code): Register) {
        emit!(self; ret X(code));
    }

    pub fn align(&mut self) {
        emit!(self; .align 16);
    }

    pub fn align_loop(&mut self) {}

    // Rust

    pub fn call_rust(&mut self, function: usize) {
        self.load_constant(16, function as i64);
        emit!(self; mov x0, x24; blr x16);
    }

    pub fn open_gate(&mut self, bytes: usize) {
        emit!(self
            ; stp x29, x30, [sp, -64]!; mov x29, sp
            ; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48]
            ; sub sp, sp, bytes as u32; mov x24, sp; mov x1, x0
        );
    }

    pub fn close_gate(&mut self, bytes: usize) {
        emit!(self
            ; add sp, sp, bytes as u32
            ; ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]
            ; ldp x29, x30, [sp], 64; ret
        );
    }
}
