//! x86-64. Calls of Rust follow the System V convention on every system, Windows too.

// The assembler's macro converts each register and operand, whatever its type is.
#![allow(clippy::useless_conversion)]

pub(super) use dynasmrt::x64::X64Relocation as Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, dynasm};

use super::{Assembler, Condition, Label, Operation, Place, RealOperation, Register, Source};

/// The translator's own, for no longer than one instruction of the machine. Rust's functions give their results here.
pub const TEMP: Register = Register(0);
/// The state lies on the processor's stack, so it needs no register of its own.
pub const STATE: Register = Register(4);
/// These five keep their values through a call of Rust.
pub const CHOICE: Register = Register(3);
pub const HEAP: Register = Register(12);
pub const HEAP_TOP: Register = Register(13);
pub const FRAME: Register = Register(14);
pub const FUEL: Register = Register(15);
/// The registers for slots: rcx, rbp, rsi, rdi, and r8 to r11.
pub const WORDS: u64 = 0b1111_1110_0010;
/// Where the gate finds its argument.
pub const GATES_ARGUMENT: Register = Register(7);
/// The size of what [`Assembler::accept_call`] writes.
pub const ACCEPTING_BYTES: i64 = 4;

const SCRATCH: Register = Register(2);

/// Gives a function or the type of one the convention that native code follows.
macro_rules! for_native_code {
    (type $name:ident = fn $parameters:tt $(-> $result:ty)?) => {
        type $name = unsafe extern "sysv64" fn $parameters $(-> $result)?;
    };
    ($(#[$doc:meta])* pub fn $($rest:tt)*) => { $(#[$doc])* pub extern "sysv64" fn $($rest)* };
}
pub(crate) use for_native_code;

macro_rules! emit {
    ($this:ident $($code:tt)*) => { dynasm!($this.code; .arch x64 $($code)*) };
}

/// One instruction, with a place in memory between the two parts.
macro_rules! emit_at {
    ($this:ident, [$($before:tt)*], $place:expr, [$($after:tt)*]) => {{
        let Place { base: Register(base), index, offset } = $place;
        match (index, i8::try_from(offset)) {
            (None, Ok(short)) => emit!($this; $($before)* [BYTE Rq(base) + short] $($after)*),
            (None, _) => emit!($this; $($before)* [Rq(base) + offset] $($after)*),
            (Some(Register(index)), Ok(short)) => emit!($this; $($before)* [BYTE Rq(base) + Rq(index) + short] $($after)*),
            (Some(Register(index)), _) => emit!($this; $($before)* [Rq(base) + Rq(index) + offset] $($after)*),
        }
    }};
}

/// An instruction on a register and either a constant of up to 32 bits or another register.
macro_rules! emit_on {
    ($this:ident, $name:ident, $left:expr, $right:expr) => {
        match $right {
            Source::Constant(it) if let Ok(it) = i8::try_from(it) => emit!($this; $name Rq($left), BYTE it as _),
            Source::Constant(it) if let Ok(it) = i32::try_from(it) => emit!($this; $name Rq($left), it),
            other => {
                let Register(right) = $this.in_register(other);
                emit!($this; $name Rq($left), Rq(right));
            }
        }
    };
}

macro_rules! emit_shift {
    ($this:ident, $name:ident, $word:expr, $places:expr) => {
        match $places {
            Source::Constant(places) => emit!($this; $name Rq($word), places as i8),
            other => {
                // The number of places has to be in rcx, which may hold something else, or the word itself.
                let Register(places) = $this.in_register(other);
                let moved = if $word == 1 { places } else if $word == places { 1 } else { $word };
                emit!($this; xchg rcx, Rq(places); $name Rq(moved), cl; xchg rcx, Rq(places));
            }
        }
    };
}

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("popcnt")
}

impl Assembler {
    // Moving

    /// A Real's bits stay as they are, in a register of either kind.
    pub fn copy(&mut self, to: Register, from: impl Into<Source>) {
        self.copy_source(to, from.into());
    }

    fn copy_source(&mut self, target: Register, from: Source) {
        let to = target.number();
        match (target.is_real(), from) {
            (_, Source::Register(from)) if from == target => {}
            (false, Source::Register(from)) if from.is_real() => emit!(self; movq Rq(to), Rx(from.number())),
            (false, Source::Register(from)) => emit!(self; mov Rq(to), Rq(from.0)),
            (false, Source::Constant(it)) if let Ok(it) = u32::try_from(it) => {
                emit!(self; mov Rd(to), it as i32)
            }
            (false, Source::Constant(it)) => emit!(self; mov Rq(to), QWORD it),
            (false, Source::Memory(place)) => emit_at!(self, [mov Rq(to),], place, []),
            (true, Source::Register(from)) if from.is_real() => emit!(self; movaps Rx(to), Rx(from.number())),
            (true, Source::Memory(place)) => emit_at!(self, [movsd Rx(to), QWORD], place, []),
            (true, bits) => {
                let Register(bits) = self.in_register(bits);
                emit!(self; movq Rx(to), Rq(bits));
            }
        }
    }

    pub fn store(&mut self, place: Place, from: impl Into<Source>) {
        self.store_source(place, from.into());
    }

    fn store_source(&mut self, place: Place, from: Source) {
        match from {
            Source::Constant(it) if let Ok(it) = i32::try_from(it) => {
                emit_at!(self, [mov QWORD], place, [, it])
            }
            Source::Register(real) if real.is_real() => {
                emit_at!(self, [movsd QWORD], place, [, Rx(real.number())])
            }
            other => {
                let Register(from) = self.in_register(other);
                emit_at!(self, [mov], place, [, Rq(from)]);
            }
        }
    }

    /// Loads 32 bits, as an unsigned number.
    pub fn load_half(&mut self, Register(to): Register, place: Place) {
        emit_at!(self, [mov Rd(to),], place, []);
    }

    pub fn store_half(&mut self, place: Place, from: impl Into<Source>) {
        let Register(from) = self.in_register(from.into());
        emit_at!(self, [mov], place, [, Rd(from)]);
    }

    fn in_register(&mut self, source: Source) -> Register {
        if let Source::Register(register) = source {
            return register;
        }
        self.copy(SCRATCH, source);
        SCRATCH
    }

    // Words

    /// `to` may be the register of either operand.
    pub fn compute(&mut self, operation: Operation, to: Register, left: Register, right: impl Into<Source>) {
        match (operation, right.into()) {
            (Operation::Add, Source::Register(right)) if to != left => {
                emit_at!(self, [lea Rq(to.0),], left.plus(right, 0), [])
            }
            (Operation::Add, Source::Constant(it))
                if let Ok(offset) = i32::try_from(it)
                    && to != left =>
            {
                emit_at!(self, [lea Rq(to.0),], Place { base: left, index: None, offset }, []);
            }
            (_, right) => self.compute_with_flags(operation, to, left, right),
        }
    }

    /// A sum, difference or product, which jumps to `overflow` with `to` spoilt if it does not fit.
    pub fn compute_checked(
        &mut self,
        operation: Operation,
        to: Register,
        left: Register,
        right: Source,
        overflow: Label,
    ) {
        self.compute_with_flags(operation, to, left, right);
        emit!(self; jo =>overflow);
    }

    fn compute_with_flags(
        &mut self,
        operation: Operation,
        target: Register,
        left: Register,
        mut right: Source,
    ) {
        let to = target.0;
        match (operation, right) {
            (Operation::Multiply, Source::Constant(it)) if let Ok(it) = i32::try_from(it) => {
                return emit!(self; imul Rq(to), Rq(left.0), it);
            }
            (_, Source::Register(register)) if register == target && left != target => {
                self.copy(SCRATCH, register);
                right = SCRATCH.into();
            }
            (_, Source::Memory(_)) => right = self.in_register(right).into(),
            _ => {}
        }
        self.copy(target, left);
        match operation {
            Operation::Add => emit_on!(self, add, to, right),
            Operation::Subtract => emit_on!(self, sub, to, right),
            Operation::And => emit_on!(self, and, to, right),
            Operation::Or => emit_on!(self, or, to, right),
            Operation::Xor => emit_on!(self, xor, to, right),
            Operation::ShiftLeft => emit_shift!(self, shl, to, right),
            Operation::ShiftRight => emit_shift!(self, shr, to, right),
            Operation::ShiftSigned => emit_shift!(self, sar, to, right),
            Operation::RotateRight => emit_shift!(self, ror, to, right),
            Operation::Multiply => {
                let Register(right) = self.in_register(right);
                emit!(self; imul Rq(to), Rq(right));
            }
            Operation::Max => {
                let Register(right) = self.in_register(right);
                emit!(self; cmp Rq(to), Rq(right); cmovb Rq(to), Rq(right));
            }
        }
    }

    /// `base`, and `index` times `size`, which is 4 or 8.
    pub fn add_scaled(
        &mut self,
        Register(to): Register,
        base: impl Into<Source>,
        Register(index): Register,
        size: u8,
    ) {
        let Register(base) = self.in_register(base.into());
        match size {
            4 => emit!(self; lea Rq(to), [BYTE Rq(base) + Rq(index) * 4 + 0]),
            _ => emit!(self; lea Rq(to), [BYTE Rq(base) + Rq(index) * 8 + 0]),
        }
    }

    /// Makes [`TEMP`] the upper word of its product with `factor`, as unsigned numbers.
    pub fn multiply_high(&mut self, factor: u64) {
        emit!(self; mov rdx, QWORD factor as i64; mul rdx; mov rax, rdx);
    }

    /// Divides [`TEMP`] by `divisor`, as unsigned numbers.
    pub fn divide(&mut self, Register(divisor): Register) {
        emit!(self; xor edx, edx; div Rq(divisor));
    }

    pub fn count_ones(&mut self, Register(to): Register, Register(from): Register) {
        emit!(self; popcnt Rq(to), Rq(from));
    }

    // Reals

    /// `to` must not be `right`, unless it is `left` too.
    pub fn compute_reals(&mut self, operation: RealOperation, to: Register, left: Register, right: Register) {
        self.copy(to, left);
        let (to, right) = (to.number(), right.number());
        match operation {
            RealOperation::Add => emit!(self; addsd Rx(to), Rx(right)),
            RealOperation::Subtract => emit!(self; subsd Rx(to), Rx(right)),
            RealOperation::Multiply => emit!(self; mulsd Rx(to), Rx(right)),
            RealOperation::Divide => emit!(self; divsd Rx(to), Rx(right)),
        }
    }

    pub fn square_root(&mut self, to: Register, from: Register) {
        self.copy(to, from);
        emit!(self; sqrtsd Rx(to.number()), Rx(to.number()));
    }

    /// Clearing the register first spares waiting for what it held.
    pub fn integer_to_real(&mut self, to: Register, Register(from): Register) {
        emit!(self; xorps Rx(to.number()), Rx(to.number()); cvtsi2sd Rx(to.number()), Rq(from));
    }

    /// Rounds toward zero. A Real that does not fit gives the least or the greatest word.
    pub fn truncate(&mut self, Register(to): Register, from: Register) {
        emit!(self; cvttsd2si Rq(to), Rx(from.number()));
    }

    /// Jumps if `left < right` is as `wanted`. Both must be finite.
    pub fn branch_on_reals(&mut self, left: Register, right: Register, wanted: bool, to: Label) {
        emit!(self; ucomisd Rx(left.number()), Rx(right.number()));
        self.jump_if(Condition::Below.is(wanted), to);
    }

    /// Only a finite Real less itself is a number.
    pub fn branch_unless_finite(&mut self, real: Register, to: Label) {
        emit!(self; movaps xmm15, Rx(real.number()); subsd xmm15, xmm15; ucomisd xmm15, xmm15; jp =>to);
    }

    // Jumps

    pub fn branch(&mut self, left: Register, condition: Condition, right: impl Into<Source>, to: Label) {
        self.compare(left, condition, right.into());
        self.jump_if(condition, to);
    }

    fn compare(&mut self, Register(left): Register, condition: Condition, right: Source) {
        let tests_bits = matches!(condition, Condition::Overlaps | Condition::IsApart);
        match right {
            Source::Constant(bits)
                if tests_bits
                    && let Ok(bits) = i8::try_from(bits)
                    && bits >= 0 =>
            {
                emit!(self; test Rb(left), bits)
            }
            Source::Constant(bits) if tests_bits && let Ok(bits) = i32::try_from(bits) => {
                emit!(self; test Rq(left), bits)
            }
            _ if tests_bits => {
                let Register(right) = self.in_register(right);
                emit!(self; test Rq(left), Rq(right));
            }
            Source::Memory(place) => emit_at!(self, [cmp Rq(left),], place, []),
            _ => emit_on!(self, cmp, left, right),
        }
    }

    /// Takes 1 from [`FUEL`], and jumps if whether there was any is as `wanted`.
    pub fn take_fuel(&mut self, wanted: bool, to: Label) {
        emit!(self; sub r15, 1);
        self.jump_if(Condition::NotLess.is(wanted), to);
    }

    fn jump_if(&mut self, condition: Condition, to: Label) {
        match condition {
            Condition::Equal | Condition::IsApart => emit!(self; je =>to),
            Condition::NotEqual | Condition::Overlaps => emit!(self; jne =>to),
            Condition::Less => emit!(self; jl =>to),
            Condition::NotLess => emit!(self; jge =>to),
            Condition::Below => emit!(self; jb =>to),
            Condition::NotBelow => emit!(self; jae =>to),
        }
    }

    pub fn jump(&mut self, to: Label) {
        emit!(self; jmp =>to);
    }

    pub fn jump_to(&mut self, Register(code): Register) {
        emit!(self; jmp Rq(code));
    }

    // Calls. These are jumps that also tell the processor where a return will probably go. They take no stack.

    pub fn call(&mut self, to: Label) {
        emit!(self; call =>to);
    }

    pub fn call_to(&mut self, Register(code): Register) {
        emit!(self; call Rq(code));
    }

    /// What each call must lead to.
    pub fn accept_call(&mut self) {
        emit!(self; add rsp, 8);
    }

    pub fn return_to(&mut self, Register(code): Register) {
        emit!(self; push Rq(code); ret);
    }

    /// Lets what follows start where the processor fetches best. No code may run into this.
    pub fn align(&mut self) {
        emit!(self; .align 16);
    }

    /// The same for the head of a short loop, by instructions that do nothing.
    pub fn align_loop(&mut self) {
        let gap = self.offset().wrapping_neg() % 32;
        (0..gap / 8).for_each(|_| emit!(self; nop DWORD [DWORD rax + rax * 1 + 0]));
        emit!(self; .align 32);
    }

    // Rust

    /// Calls a function that takes the state. It may change every register for slots.
    pub fn call_rust(&mut self, function: usize) {
        emit!(self; mov rdi, rsp; mov rax, QWORD function as i64; call rax);
    }

    /// Starts a function that Rust calls, with [`STATE`] pointing at this many bytes, a multiple of 16.
    pub fn open_gate(&mut self, bytes: usize) {
        emit!(self; push rbx; push rbp; push r12; push r13; push r14; push r15; sub rsp, bytes as i32 + 8);
    }

    pub fn close_gate(&mut self, bytes: usize) {
        emit!(self; add rsp, bytes as i32 + 8; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret);
    }
}
