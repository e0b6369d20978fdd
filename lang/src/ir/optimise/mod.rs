//! Makes a program faster without changing what it does. Each pass has a file.
//!
//! Functions are taken callees first, so that what is inlined is already optimised, and the effects of
//! a call are known exactly. In a recursion through several functions, they are those of the code as written.
//!
//! The passes inline, copy a function such as `map` for each lambda that it is given, fold what is known, and work
//! out which calls can fork, fail or assign. Knowing that, they turn guards into jumps, make tests before their
//! choice points, and turn a tail call that leaves no thread waiting into a loop.

mod box_arrays;
mod building;
mod choices;
mod counting;
mod dead_code;
mod equality;
mod fold;
mod inline;
mod jumps;
mod loops;
mod ranges;
mod reals;
mod specialise;

use rustc_hash::FxHashMap;

use super::effects::{self, Effects};
use super::verify::verify_after;
use super::{Function, FunctionId, Operand, Operation, Program, Statement, Variable, graph};

/// One round of inlining shows the next what a closure is. More rounds than this gain nothing.
const INLINING_ROUNDS: usize = 4;
/// One round of unwrapping shows the next that the parameters of an inner loop are given wrapped Reals.
const UNWRAPPING_ROUNDS: usize = 4;

/// Inlining and copying may add this much to a program, as [`Function::size`] counts, and as much again
/// as it had. A bound for each function is not enough: thousands of small ones would each grow to it.
const LEAST_GROWTH: usize = 100_000;

pub fn optimise(program: &mut Program) {
    let order = program.reachable();
    effects::estimate(&mut program.functions, &order);
    let functions = &program.functions;
    let mut references = vec![0; functions.len()];
    for (id, function) in functions.iter().enumerate() {
        function.references().filter(|it| it.index() != id).for_each(|it| references[it.index()] += 1);
    }
    let mut optimiser = Optimiser {
        is_finished: vec![false; functions.len()],
        original_count: functions.len(),
        growth_left: LEAST_GROWTH + functions.iter().map(Function::size).sum::<usize>(),
        program,
        references,
        copies: FxHashMap::default(),
        depth: 0,
        constant_globals: FxHashMap::default(),
    };
    for id in order {
        optimiser.function(FunctionId(id as u32), &[]);
        optimiser.note_constant_global(id);
    }
}

struct Optimiser<'run> {
    program: &'run mut Program,
    is_finished: Vec<bool>,
    /// The functions from this one on are copies.
    original_count: usize,
    /// How many places in other functions referred to each function before any was changed.
    references: Vec<u32>,
    /// The copy of each function for each set of known closures among its arguments.
    copies: FxHashMap<(FunctionId, Vec<specialise::KnownClosure>), FunctionId>,
    /// How many copies are being optimised, each for a call in the one before.
    depth: usize,
    growth_left: usize,
    /// The top-level values so far that are constants. Functions are taken in the order in which entries first reach
    /// them, so none that is still to come can run before these are made.
    constant_globals: FxHashMap<u32, Operand>,
}

impl Optimiser<'_> {
    fn function(&mut self, id: FunctionId, known: &[specialise::KnownClosure]) {
        let mut function = std::mem::take(&mut self.program.functions[id.index()]);
        self.simplify(&mut function);
        for _ in 0..INLINING_ROUNDS {
            let specialised = self.specialise(&mut function, known);
            verify_after("specialising", &function, self.program);
            if !(self.inline(&mut function) || specialised) {
                break;
            }
            verify_after("inlining", &function, self.program);
            self.simplify(&mut function);
        }

        if self.pass("splitting comparisons", &mut function, equality::split) {
            self.simplify(&mut function);
        }
        self.record_effects(id, &function);
        let functions = &self.program.functions;
        if self.pass("removing choices", &mut function, |it| choices::remove(it, functions)) {
            self.simplify(&mut function);
        }
        if self.pass("postponing choices", &mut function, |it| choices::postpone(it, functions)) {
            self.simplify(&mut function);
        }
        let may_build = function.is_librarys && !functions[id.index()].effects.forks;
        if may_build && self.pass("building lists", &mut function, |it| building::make_loop(id, it)) {
            self.simplify(&mut function);
        }
        if self.pass("making loops", &mut function, |it| loops::make(id, it, functions)) {
            self.simplify(&mut function);
        }
        if self.pass("counting", &mut function, |it| counting::make_loops(it, functions)) {
            self.simplify(&mut function);
        }
        if self.pass("counting through ranges", &mut function, ranges::count_instead) {
            self.simplify(&mut function);
        }
        if self.unroll(id, &mut function) {
            self.simplify(&mut function);
        }
        if self.pass("unwrapping early", &mut function, reals::unwrap_early) {
            self.simplify(&mut function);
        }
        for _ in 0..UNWRAPPING_ROUNDS {
            if !self.pass("unwrapping parameters", &mut function, reals::unwrap_parameters) {
                break;
            }
            self.simplify(&mut function);
        }
        self.pass("making arrays of boxes", &mut function, box_arrays::fuse);
        self.pass("renumbering", &mut function, dead_code::renumber_variables);
        function.effects = self.program.functions[id.index()].effects;
        self.program.functions[id.index()] = function;
        self.is_finished[id.index()] = true;
    }

    fn note_constant_global(&mut self, id: usize) {
        if let [block] = &self.program.functions[id].blocks[..]
            && let [Statement { operation: Operation::StoreGlobal(global), operands, .. }] =
                &block.statements[..]
        {
            self.constant_globals.insert(*global, operands[0]);
        }
    }

    /// Runs the passes that only make a function smaller, and leaves it arranged.
    fn simplify(&self, function: &mut Function) {
        for _ in 0..3 {
            graph::arrange(function);
            self.pass("merging blocks", function, jumps::merge);
            let dominators = graph::arrange(function);
            let folded = self.pass("folding", function, |it| {
                fold::fold(it, &dominators, &self.program.data.constants, &self.constant_globals)
            });
            graph::arrange(function);
            self.pass("removing dead code", function, dead_code::remove);
            if !(self.pass("shortening jumps", function, jumps::shorten) || folded) {
                return;
            }
        }
        graph::arrange(function);
    }

    fn pass<T>(&self, name: &str, function: &mut Function, pass: impl FnOnce(&mut Function) -> T) -> T {
        let result = pass(function);
        verify_after(name, function, self.program);
        result
    }

    /// Supposes that calls of itself have no effects, and adds those that it then turns out to have.
    fn record_effects(&mut self, id: FunctionId, function: &Function) {
        let functions = &mut self.program.functions;
        let mut found = Effects::NONE;
        loop {
            functions[id.index()].effects = found;
            found = effects::of_function(function, functions);
            if found == functions[id.index()].effects {
                return;
            }
        }
    }
}

/// Variables that stand for other operands.
struct Substitution(Vec<Option<Operand>>);

impl Substitution {
    fn new(function: &Function) -> Self {
        Self(vec![None; function.variable_count as usize])
    }

    fn set(&mut self, variable: Variable, meaning: Operand) {
        self.0[variable.index()] = Some(self.resolve(meaning));
    }

    fn resolve(&self, mut operand: Operand) -> Operand {
        while let Some(meaning) = operand.variable().and_then(|it| self.0[it.index()]) {
            operand = meaning;
        }
        operand
    }

    fn apply<'ir>(&self, operands: impl IntoIterator<Item = &'ir mut Operand>) {
        operands.into_iter().for_each(|operand| *operand = self.resolve(*operand));
    }
}
