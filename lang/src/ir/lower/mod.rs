//! From a checked syntax tree to the intermediate form.
//!
//! Whatever bounds a program's space is done here, and so is never switched off: tail calls,
//! counting over a range without its list, and making no choice point for a last alternative.
//!
//! Local functions, lambdas and loops become top-level functions, which take what they capture as further
//! arguments. A call from the user's code into the library is never a tail call, so that a fault there has a place
//! that the user knows.

mod builder;
mod calls;
mod cases;
mod comparisons;
mod control;
mod expression;
mod functions;
mod idle_watches;
mod loops;
mod memo;
mod naturals;
mod pattern;
mod watches;

use rustc_hash::{FxHashMap, FxHashSet};

use super::verify::verify_after;
use super::{
    Complaint, Entry, Function, FunctionId, Look, Operand, Operation, Program, Purpose, Tracing, Transfer,
};
use crate::Problem;
use crate::limits::{MAX_PARTS_OF_CODE, MAX_PARTS_PER_BYTE};
use crate::load::{Role, Unit};
use crate::names::{BindingId, BindingKind, Names};
use crate::source::{Sources, Span};
use crate::syntax::ast::{Declaration, Definition, DefinitionKind, Expr, ExprKind, Infix, Link, Name};
use crate::types::Typing;
use builder::{Builder, Destination};
use functions::Known;

/// Lowers what the last package runs, and what that uses, but for the statements that are `left_out`.
/// The program must have no errors.
pub fn lower<'ast>(
    sources: &Sources,
    units: &'ast [Unit],
    names: &Names<'ast>,
    typing: &Typing,
    left_out: &FxHashSet<Span>,
    tracing: Tracing,
) -> Result<Program, Box<Problem>> {
    let code_bytes: usize = units.iter().map(|unit| sources.code(unit.file).len()).sum();
    let mut lowering = Lowering {
        names,
        typing,
        sources,
        left_out,
        room: MAX_PARTS_OF_CODE + MAX_PARTS_PER_BYTE * code_bytes,
        overflow: None,
        unmade_fronts: Vec::new(),
        program: Program::default(),
        builder: Builder::default(),
        known: FxHashMap::default(),
        unlowered: Vec::new(),
        globals: FxHashMap::default(),
        wrappers: FxHashMap::default(),
        is_in_library: false,
        owner: Span::default(),
        named_calls: FxHashMap::default(),
        doubts: Vec::new(),
    };
    lowering.program.data.tracing = tracing;
    lowering.program.data.variants = names.variants.iter().map(|&id| look(id, names, sources)).collect();
    for (index, unit) in units.iter().enumerate() {
        lowering.is_in_library = unit.role == Role::Library;
        for declaration in &unit.package.declarations {
            let is_run = index + 1 == units.len() || matches!(unit.role, Role::Entry { .. });
            lowering.declaration(declaration, is_run);
        }
    }
    while let Some(id) = lowering.unlowered.pop() {
        lowering.top_level_function(id);
    }
    let Lowering { overflow, mut program, doubts, .. } = lowering;
    let Some(span) = overflow else {
        if tracing > Tracing::Off {
            idle_watches::remove(&mut program, &doubts);
        }
        program.functions.iter().for_each(|function| verify_after("lowering", function, &program));
        return Ok(program);
    };
    let problem = Problem::error("this program grows too large when it is compiled")
        .label(span, "the limit is reached here")
        .help("Look for hundreds of parameters or parts, or for deeply nested loops that use thousands of names.");
    Err(Box::new(problem))
}

fn look(variant: BindingId, names: &Names, sources: &Sources) -> Look {
    let binding = names.binding(variant);
    match binding.kind {
        BindingKind::Variant { species, parts, .. } if sources.is_library(binding.name.span.file) => {
            let shown =
                parts.iter().position(|it| it.name.as_ref().is_some_and(|name| &*name.text == "shown"));
            Look::Library { noun: names.types[species].name.text.to_lowercase(), shown }
        }
        _ => Look::Written(binding.name.text.to_string()),
    }
}

struct Lowering<'run, 'ast> {
    names: &'run Names<'ast>,
    typing: &'run Typing,
    sources: &'run Sources,
    left_out: &'run FxHashSet<Span>,
    /// How many more statements, exits and operands may be written.
    room: usize,
    /// Where the room ran out. From then on, whatever binds no name for later code is skipped.
    overflow: Option<Span>,
    /// The `?x` of each `?x ++` that waits for its guard, with the list and its rest.
    unmade_fronts: Vec<(&'ast Name, [Operand; 2])>,
    program: Program,
    /// The function that is being written.
    builder: Builder,
    known: FxHashMap<BindingId, Known>,
    /// Top-level functions that are used, and still to be lowered.
    unlowered: Vec<BindingId>,
    globals: FxHashMap<BindingId, u32>,
    /// The code of the closure that stands for each of the program's named functions.
    wrappers: FxHashMap<FunctionId, FunctionId>,
    is_in_library: bool,
    /// See [`Site::owner`](super::Site::owner).
    owner: Span,
    /// When tracing: the name or pattern that each call's value is for, by where the call starts.
    named_calls: FxHashMap<Span, Span>,
    doubts: Vec<(FunctionId, idle_watches::Doubt)>,
}

impl<'ast> Lowering<'_, 'ast> {
    fn declaration(&mut self, declaration: &'ast Declaration, is_run: bool) {
        match declaration {
            Declaration::Definition(Definition { kind: DefinitionKind::Function(_), .. }) => {}
            Declaration::Definition(definition) => self.entry(Purpose::Value, definition.name.span, |this| {
                let id = this.binding(&definition.name);
                let value = this.defined_value(definition);
                let value = this.checking_later_parameters(id, 0, value);
                let global = this.global(id);
                this.emit(Operation::StoreGlobal(global), [value], definition.name.span);
            }),
            Declaration::Execute { keyword, body } if is_run => {
                self.entry(Purpose::Execute, *keyword, |this| {
                    this.value(body);
                })
            }
            Declaration::Example(claim) if is_run => {
                self.entry(Purpose::Example, claim.span, |this| this.example(claim))
            }
            _ => {}
        }
    }

    fn entry(&mut self, purpose: Purpose, span: Span, body: impl FnOnce(&mut Self)) {
        let code = self.new_function(&format!("{purpose:?}"));
        self.owner = span;
        self.write_function(code, |this| {
            body(this);
            this.exit(Transfer::Halt, [], span);
        });
        self.program.entries.push(Entry { purpose, span, code });
    }

    fn example(&mut self, claim: &'ast Expr) {
        let (yes, no) = (self.new_block(), self.new_block());
        let (complaint, sides) = match &claim.kind {
            ExprKind::Chain(left, links)
                if let [Link { operator: Infix::Compare(comparison), span, operand: right }] = &links[..] =>
            {
                let sides = [self.value(left), self.value(right)];
                self.compare(*comparison, sides, [*span; 2], Destination::Branch { yes, no });
                let (operator, shape) = (comparison.spelling(), self.typing.shown[span]);
                let complaint =
                    Complaint::FalseComparison { operator, shape, sides: [left.span, right.span] };
                (complaint, sides.to_vec())
            }
            _ => {
                self.expr(claim, Destination::Branch { yes, no });
                (Complaint::FalseExample, Vec::new())
            }
        };
        self.switch_to(no);
        self.fault(complaint, sides, claim.span);
        self.switch_to(yes);
    }

    fn new_function(&mut self, name: &str) -> FunctionId {
        self.program.functions.push(Function { name: name.to_owned(), ..Function::default() });
        FunctionId(self.program.functions.len() as u32 - 1)
    }

    /// Sets the current function aside, and writes the function `id` with `body`.
    fn write_function(&mut self, id: FunctionId, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.builder);
        body(self);
        let Builder { mut function, doubts, .. } = std::mem::replace(&mut self.builder, outer);
        self.doubts.extend(doubts.into_iter().map(|doubt| (id, doubt)));
        super::graph::arrange(&mut function);
        let slot = &mut self.program.functions[id.index()];
        *slot =
            Function { name: std::mem::take(&mut slot.name), is_librarys: self.is_in_library, ..function };
    }

    fn binding(&self, name: &Name) -> BindingId {
        self.names.at[&name.span]
    }

    fn global(&mut self, id: BindingId) -> u32 {
        *self.globals.entry(id).or_insert_with(|| {
            let name = &self.names.binding(id).name;
            self.program.data.globals.push((name.text.to_string(), name.span));
            self.program.data.globals.len() as u32 - 1
        })
    }

    fn is_too_large(&self) -> bool {
        self.overflow.is_some()
    }
}
