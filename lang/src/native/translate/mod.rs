//! From a region of bytecode to Cranelift's intermediate form.
//!
//! Jumps only go forward, but for `Repeat`. So one *sweep* in the order of the addresses knows, at each
//! instruction, the [`Facts`] that hold on every way there. A `Repeat` starts another sweep from its loop's
//! head, which assumes what the first round has found out. What a loop does not change is thus loaded and
//! checked once.

mod bounds;
mod forks;
mod frames;
mod heap;
mod instructions;
mod lists;
mod numbers;
mod reals;
mod slots;

use std::collections::{BTreeMap, VecDeque};
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, Block, Function, InstBuilder, MemFlagsData, Signature, Type};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::state::{INTERPRET, SLOW, State, UNCOMPILED};
use crate::bytecode::{Address, Bytecode, Instruction, Slot};
use slots::Facts;

/// A value in the native code, as opposed to one of the machine's.
type Register = ir::Value;

/// A region takes in no more instructions than this. What is left becomes regions of its own, if it is hot.
const LARGEST_REGION: usize = 300;
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// Writes the function through which Rust calls a region.
pub fn gate(function: &mut Function, target: TargetFrontendConfig) {
    function.signature = signature(target.default_call_conv, 2);
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut scratch);
    let [state, region] = parameters(&mut builder);
    let [frame, fuel, heap, result] = [
        offset_of!(State, frame),
        offset_of!(State, fuel),
        offset_of!(State, heap),
        offset_of!(State, result),
    ]
    .map(|offset| builder.ins().load(I64, TRUSTED, state, offset as i32));
    let regions = builder.import_signature(region_signature());
    let call = builder.ins().call_indirect(regions, region, &[state, frame, result, heap, fuel]);
    let exit = builder.inst_results(call)[0];
    builder.ins().return_(&[exit]);
    builder.seal_all_blocks();
    builder.finalize(target);
}

/// Writes the function for the region that starts at `start`, and says how many instructions that took in.
pub fn region(
    function: &mut Function,
    target: TargetFrontendConfig,
    code: &Bytecode,
    start: Address,
) -> usize {
    function.signature = region_signature();
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut scratch);
    let [state, frame, result, heap, fuel] = parameters(&mut builder);
    let [frame, fuel] = [frame, fuel].map(|initial| {
        let variable = builder.declare_var(I64);
        builder.def_var(variable, initial);
        variable
    });
    let mut translator = Translator {
        builder,
        code,
        start,
        at: start,
        state,
        heap,
        frame,
        fuel,
        room: LARGEST_REGION,
        facts: Facts::default(),
        variables: FxHashMap::default(),
        joins: BTreeMap::new(),
        heads: FxHashMap::default(),
        unswept: VecDeque::new(),
        swept: FxHashSet::default(),
        exits: BTreeMap::new(),
        backtracking: None,
    };
    translator.all(result);
    translator.builder.seal_all_blocks();
    translator.builder.finalize(target);
    LARGEST_REGION - translator.room
}

/// A region takes the state, the frame, the result of a call, the heap and the fuel. On x86-64 multiplying
/// overwrites the third's register, so that is the one that is needed least.
fn region_signature() -> Signature {
    signature(CallConv::Tail, 5)
}

fn signature(call_conv: CallConv, parameters: usize) -> Signature {
    Signature { params: vec![AbiParam::new(I64); parameters], returns: vec![AbiParam::new(I64)], call_conv }
}

fn parameters<const COUNT: usize>(builder: &mut FunctionBuilder) -> [Register; COUNT] {
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    std::array::from_fn(|index| builder.block_params(block)[index])
}

/// Whether the thread goes on to the next instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    GoesOn,
    Leaves,
}

struct Translator<'run> {
    builder: FunctionBuilder<'run>,
    code: &'run Bytecode,
    start: Address,
    /// The instruction that is being translated.
    at: Address,
    state: Register,
    heap: Register,
    frame: Variable,
    fuel: Variable,
    /// How many more instructions the region may take in.
    room: usize,

    facts: Facts,
    /// Each slot as a word, and as a bare Real.
    variables: FxHashMap<Slot, [Variable; 2]>,
    /// The later addresses to which this sweep has jumped.
    joins: BTreeMap<Address, (Block, Facts)>,
    /// The addresses at which sweeps start, with what each assumes.
    heads: FxHashMap<Address, (Block, Facts)>,
    unswept: VecDeque<(Address, (Block, Facts))>,
    /// The addresses that some sweep has been through.
    swept: FxHashSet<Address>,
    /// The blocks that stop before an instruction, each for one reason.
    exits: BTreeMap<(Address, i64), Block>,
    backtracking: Option<Block>,
}

impl<'run> Translator<'run> {
    fn all(&mut self, result: Register) {
        if let Instruction::Receive { to } = self.code.instructions[self.start as usize] {
            self.set(to, result);
            self.at += 1;
        }
        self.jump(self.at);
        self.sweep();
        while let Some((head, entry)) = self.unswept.pop_front() {
            self.joins.insert(head, entry);
            self.sweep();
        }
        if let Some(block) = self.backtracking {
            self.builder.switch_to_block(block);
            self.resume_newest_choice();
        }
        for ((address, reason), block) in std::mem::take(&mut self.exits) {
            self.builder.switch_to_block(block);
            let address = self.constant(address.into());
            self.stop(address, reason);
        }
    }

    fn sweep(&mut self) {
        while let Some((address, (block, facts))) = self.joins.pop_first() {
            self.builder.switch_to_block(block);
            (self.at, self.facts) = (address, facts);
            while self.next_instruction() == Flow::GoesOn {
                self.at += 1;
                if self.joins.contains_key(&self.at) {
                    self.jump(self.at);
                    break;
                }
            }
        }
    }

    fn next_instruction(&mut self) -> Flow {
        let Some(room) = self.room.checked_sub(1) else { return self.go_to_region(self.at) };
        self.room = room;
        self.swept.insert(self.at);
        self.instruction(self.code.instructions[self.at as usize])
    }

    // Jumps within the region

    /// The block for a later address, to which the thread is about to go with the facts that hold now.
    fn join(&mut self, address: Address) -> Block {
        let (block, facts) =
            self.joins.entry(address).or_insert_with(|| (self.builder.create_block(), self.facts.clone()));
        facts.keep_common(&self.facts);
        *block
    }

    fn jump(&mut self, to: Address) -> Flow {
        let block = self.join(to);
        self.ins().jump(block, &[]);
        Flow::Leaves
    }

    /// Jumps if `condition` is as `wanted`, and else goes on.
    fn jump_if(&mut self, condition: Register, wanted: bool, to: Address) {
        let (taken, next) = (self.join(to), self.builder.create_block());
        // A failure ends a loop, so the rounds go straight on if it lies out of their way.
        for (block, address) in [(taken, to), (next, self.at + 1)] {
            if let Instruction::Fail = self.code.instructions[address as usize] {
                self.builder.set_cold_block(block);
            }
        }
        let (yes, no) = if wanted { (taken, next) } else { (next, taken) };
        self.ins().brif(condition, yes, &[], no, &[]);
        self.builder.switch_to_block(next);
    }

    /// Goes round a loop. If the region started inside it, a first round is still needed to find out the facts.
    fn repeat(&mut self, head: Address) -> Flow {
        if !self.swept.insert(head) {
            return self.jump_back(head);
        }
        let block = self.builder.create_block();
        self.unswept.push_back((head, (block, self.facts.clone())));
        self.ins().jump(block, &[]);
        Flow::Leaves
    }

    /// Jumps to the start of a sweep, after making true whatever that assumes.
    fn jump_back(&mut self, head: Address) -> Flow {
        self.at = head;
        if !self.heads.contains_key(&head) {
            let facts = self.facts.for_loop(self.code.live_at(&[head]).map(|it| it.slot));
            self.heads.insert(head, (self.builder.create_block(), facts));
            self.unswept.push_back((head, self.heads[&head].clone()));
        }
        let (block, assumed) = self.heads[&head].clone();
        self.establish(&assumed);
        self.ins().jump(block, &[]);
        Flow::Leaves
    }

    /// The value that `yes` or `no` gives, which is seldom `no`. Neither may read or set a slot.
    fn usually(
        &mut self,
        condition: Register,
        of: Type,
        yes: impl FnOnce(&mut Self) -> Register,
        no: impl FnOnce(&mut Self) -> Register,
    ) -> Register {
        let [usual, rare, after] = [(); 3].map(|()| self.builder.create_block());
        self.builder.set_cold_block(rare);
        self.ins().brif(condition, usual, &[], rare, &[]);
        self.builder.switch_to_block(usual);
        let value = yes(self);
        self.ins().jump(after, &[value.into()]);
        self.builder.switch_to_block(rare);
        let value = no(self);
        self.ins().jump(after, &[value.into()]);
        self.builder.switch_to_block(after);
        self.builder.append_block_param(after, of)
    }

    /// Does `work` only if `condition` holds. It may not read or set a slot.
    fn only_if(&mut self, condition: Register, work: impl FnOnce(&mut Self)) {
        let [inside, after] = [(); 2].map(|()| self.builder.create_block());
        self.ins().brif(condition, inside, &[], after, &[]);
        self.builder.switch_to_block(inside);
        work(self);
        self.ins().jump(after, &[]);
        self.builder.switch_to_block(after);
    }

    // Leaving the region

    /// Goes on only if `condition` holds. Else the interpreter does this instruction, so nothing of it may be done yet.
    fn require(&mut self, condition: Register) {
        self.stop_unless(condition, true, INTERPRET);
    }

    fn refuse(&mut self, condition: Register) {
        self.stop_unless(condition, false, INTERPRET);
    }

    fn require_that(&mut self, comparison: IntCC, left: Register, right: Register) {
        let condition = self.ins().icmp(comparison, left, right);
        self.require(condition);
    }

    fn stop_unless(&mut self, condition: Register, wanted: bool, reason: i64) {
        let (next, exit) = (self.builder.create_block(), self.exit(reason));
        if self.builder.current_block().is_some_and(|block| self.builder.func.layout.is_cold(block)) {
            self.builder.set_cold_block(next);
        }
        let (yes, no) = if wanted { (next, exit) } else { (exit, next) };
        self.ins().brif(condition, yes, &[], no, &[]);
        self.builder.switch_to_block(next);
    }

    fn leave_to_slow_path(&mut self) -> Flow {
        let address = self.constant(self.at.into());
        self.stop(address, SLOW)
    }

    fn exit(&mut self, reason: i64) -> Block {
        *self.exits.entry((self.at, reason)).or_insert_with(|| {
            let block = self.builder.create_block();
            self.builder.set_cold_block(block);
            block
        })
    }

    fn stop(&mut self, address: Register, reason: i64) -> Flow {
        let [frame, fuel] = [self.frame, self.fuel].map(|variable| self.builder.use_var(variable));
        self.set_state(offset_of!(State, frame), frame);
        self.set_state(offset_of!(State, fuel), fuel);
        self.set_state(offset_of!(State, address), address);
        let reason = self.constant(reason);
        self.ins().return_(&[reason]);
        Flow::Leaves
    }

    fn go_to_region(&mut self, address: Address) -> Flow {
        let address = self.constant(address.into());
        self.go_to(address, None)
    }

    /// Goes on with the region at an address that is known only when the code runs.
    fn go_to(&mut self, address: Register, result: Option<Register>) -> Flow {
        let regions = self.state(offset_of!(State, regions));
        let place = self.element(regions, address, size_of::<usize>());
        let region = self.load(place, 0);
        let [compiled, missing] = [(); 2].map(|()| self.builder.create_block());
        self.builder.set_cold_block(missing);
        self.ins().brif(region, compiled, &[], missing, &[]);

        self.builder.switch_to_block(compiled);
        let [frame, fuel] = [self.frame, self.fuel].map(|variable| self.builder.use_var(variable));
        let (signature, passed) =
            (self.builder.import_signature(region_signature()), result.unwrap_or(region));
        let arguments = [self.state, frame, passed, self.heap, fuel];
        self.ins().return_call_indirect(signature, region, &arguments);

        self.builder.switch_to_block(missing);
        self.set_state(offset_of!(State, result), passed);
        self.stop(address, UNCOMPILED)
    }

    /// Takes `count` steps, if there is fuel for one.
    fn take_steps(&mut self, count: Register) {
        let fuel = self.builder.use_var(self.fuel);
        let has_fuel = self.ins().icmp_imm_s(IntCC::SignedGreaterThan, fuel, 0);
        self.require(has_fuel);
        let fuel = self.ins().isub(fuel, count);
        self.builder.def_var(self.fuel, fuel);
    }

    fn step(&mut self) {
        let one = self.constant(1);
        self.take_steps(one);
    }

    // Words in memory

    fn ins(&mut self) -> FuncInstBuilder<'_, 'run> {
        self.builder.ins()
    }

    fn constant(&mut self, word: i64) -> Register {
        self.ins().iconst(I64, word)
    }

    fn load(&mut self, base: Register, offset: usize) -> Register {
        self.ins().load(I64, TRUSTED, base, offset as i32)
    }

    fn store(&mut self, base: Register, offset: usize, word: Register) {
        self.ins().store(TRUSTED, word, base, offset as i32);
    }

    fn state(&mut self, field: usize) -> Register {
        self.load(self.state, field)
    }

    fn set_state(&mut self, field: usize, word: Register) {
        self.store(self.state, field, word);
    }

    /// Where element `index` lies in an array of elements of `size` bytes.
    fn element(&mut self, array: Register, index: Register, size: usize) -> Register {
        let offset = self.ins().imul_imm_s(index, size as i64);
        self.ins().iadd(array, offset)
    }
}
