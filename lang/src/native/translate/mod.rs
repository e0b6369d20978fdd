//! From bytecode to machine code, one instruction after another.
//!
//! Jumps only go forward, but for `Repeat`. So the translator knows at each instruction what every way there has left
//! in registers. `registers.rs` gives out registers, and `joins.rs` makes the ways agree. What seldom happens is written
//! [later](Translator::later), after the routine, where it is out of the usual path's way.

mod calls;
mod comparisons;
mod exits;
mod forks;
mod heap;
mod instructions;
mod joins;
mod layout;
mod numbers;
mod reals;
mod registers;

use rustc_hash::FxHashMap;

use super::assembler::{Assembler, Label};
use super::held::Held;
use crate::bytecode::{Address, Bytecode, Instruction, Routine, unfused};
pub use exits::Exit;

/// In a routine with more instructions than this, a conditional jump may have to go a long way.
const LONGEST_NEAR_ROUTINE: usize = 1000;

pub struct Translation {
    pub bytes: Vec<u8>,
    /// What becomes the executable's table.
    pub offsets: Vec<Option<usize>>,
    pub expected: Vec<Held>,
    pub exits: Vec<Exit>,
}

/// None if the processor cannot run the code.
pub fn program(code: &Bytecode) -> Option<Translation> {
    let mut asm = Assembler::new().filter(|_| code.data.variants.len() <= comparisons::MOST_VARIANTS)?;
    let exiting = exits::gate(&mut asm);
    let starts = code.routines.iter().map(|it| (it.start, calls::Start::new(&mut asm, it))).collect();
    let count = code.instructions.len();
    let mut translator = Translator {
        asm,
        code,
        starts,
        exiting,
        offsets: vec![None; count],
        expected: vec![Held::NOTHING; count],
        cases: Vec::new(),
        exits: Vec::new(),
        routine: code.routines.first()?,
        here: Here { at: 0, first_load: 0, held: Held::NOTHING },
        busy: 0,
        ways: FxHashMap::default(),
        loops: FxHashMap::default(),
        open_loops: Vec::new(),
        shortcuts: vec![None; count],
        failures: FxHashMap::default(),
        stubs: Vec::new(),
        later: Vec::new(),
    };
    translator.translate(0, translator.routine.start);
    let ends = code.routines.iter().skip(1).map(|next| next.start).chain([count as Address]);
    for (routine, end) in code.routines.iter().zip(ends) {
        translator.routine = routine;
        translator.translate(routine.start, end);
    }

    let Translator { asm, starts, mut offsets, expected, cases, exits, .. } = translator;
    offsets.extend(code.starts.iter().map(|start| asm.offset_of(starts.get(start)?.called)));
    offsets.extend(cases.into_iter().map(|label| asm.offset_of(label)));
    Some(Translation { bytes: asm.finish()?, offsets, expected, exits })
}

/// Whether the thread goes on to the next instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    GoesOn,
    Leaves,
}

/// Where the translation has got to.
#[derive(Clone, Copy)]
struct Here {
    at: Address,
    /// The first of the `Load`s that put this instruction's constants in spare slots. They make no code of their own.
    first_load: Address,
    held: Held,
}

type Work<'run> = Box<dyn FnOnce(&mut Translator<'run>) + 'run>;

struct Translator<'run> {
    asm: Assembler,
    code: &'run Bytecode,
    starts: FxHashMap<Address, calls::Start>,
    /// What every exit leads to.
    exiting: Label,
    offsets: Vec<Option<usize>>,
    expected: Vec<Held>,
    cases: Vec<Label>,
    exits: Vec<Exit>,

    routine: &'run Routine,
    here: Here,
    /// The registers that the current instruction is using.
    busy: u64,
    /// The jumps that have been made to each later address, with what each has in registers.
    ways: FxHashMap<Address, Vec<(Label, Held)>>,
    /// By the addresses of their heads.
    loops: FxHashMap<Address, joins::Loop>,
    /// The heads of those around the current instruction, outermost first.
    open_loops: Vec<Address>,
    /// For each instruction.
    shortcuts: Vec<Option<layout::Shortcut>>,
    /// The code for each `Fail` that is jumped to, by its address.
    failures: FxHashMap<Address, Label>,
    /// For each of this routine's exits, the label that leads to it.
    stubs: Vec<Label>,
    later: Vec<(Label, Here, Work<'run>)>,
}

impl<'run> Translator<'run> {
    fn translate(&mut self, start: Address, end: Address) {
        self.asm.reaches_far = (start..end).len() > LONGEST_NEAR_ROUTINE;
        self.find_loops(start, end);
        self.find_shortcuts(start, end);
        self.here = Here { at: start, first_load: start, held: Held::NOTHING };
        let mut flow = if start == self.routine.start { self.start_routine() } else { Flow::Leaves };
        while self.here.at < end {
            flow = if self.arrive(flow) { self.next_instruction() } else { Flow::Leaves };
            self.here.at += 1;
            self.here.first_load = self.here.at;
        }
        while let Some((label, here, work)) = self.later.pop() {
            self.asm.bind(label);
            self.here = here;
            work(self);
        }
        self.write_stubs();
    }

    /// Translates an instruction, with the loads of its constants, and leaves `at` there.
    fn next_instruction(&mut self) -> Flow {
        loop {
            let at = self.here.at;
            let instruction = unfused(self.code.instructions[at as usize], at);
            self.offsets[at as usize] = Some(self.asm.offset());
            self.expected[at as usize] = self.here.held;
            match instruction {
                Instruction::Load { to, .. } if to >= self.routine.first_spare => self.here.at += 1,
                _ => {
                    self.busy = 0;
                    return self.lay_out(instruction);
                }
            }
        }
    }

    /// A label for code that `work` writes after the routine, as if it stood here. It must take no register, and must
    /// end with a jump.
    fn later<T>(&mut self, work: impl FnOnce(&mut Self) -> T + 'run) -> Label {
        let label = self.asm.label();
        self.later.push((label, self.here, Box::new(|this| drop(work(this)))));
        label
    }

    /// Whether a waiting thread may need this frame, or one above it.
    fn may_be_kept(&self) -> bool {
        self.code.origins[self.here.at as usize].may_be_kept
    }
}
