//! Named functions and lambdas. A local one takes the outer names that it uses as extra parameters.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Lowering;
use super::builder::Destination;
use super::calls::Callable;
use super::cases::{Mode, Subject};
use crate::ir::{Complaint, FunctionId, Operand, Primitive};
use crate::names::{BindingId, BindingKind};
use crate::source::Span;
use crate::syntax::ast::{Definition, DefinitionKind, Function, Name, PatternKind};

/// A tuple with more members than this is passed whole.
const WIDEST_SPREAD: usize = 16;

/// A function with more captures than this gets them as one tuple. Whatever calls a function takes
/// on its captures, so a long run of local functions would otherwise need quadratically many.
/// A remembered function always gets them so, with its table as the last member.
const MOST_CAPTURES: usize = 32;

/// How to call a function directly: with the members of its arguments, and then its captures.
#[derive(Clone)]
pub struct Known {
    pub code: FunctionId,
    /// Its name where it is defined, or the head of a lambda.
    pub place: Span,
    /// How many operands each curried argument makes.
    pub widths: Rc<[usize]>,
    pub captures: Rc<[BindingId]>,
    pub is_library: bool,
}

impl<'ast> Lowering<'_, 'ast> {
    /// How to call the top-level function `id`, which is lowered later.
    pub(super) fn top_level(&mut self, id: BindingId, function: &Function) -> Known {
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let name = &self.names.binding(id).name;
        let (code, is_library) = (self.new_function(&name.text), self.sources.is_library(name.span.file));
        let known =
            Known { code, place: name.span, widths: widths(function), captures: Rc::new([]), is_library };
        self.known.insert(id, known.clone());
        self.unlowered.push(id);
        known
    }

    pub(super) fn top_level_function(&mut self, id: BindingId) {
        let BindingKind::TopLevel(Definition { name, kind: DefinitionKind::Function(function) }) =
            self.names.binding(id).kind
        else {
            return;
        };
        let known = self.known[&id].clone();
        self.is_in_library = known.is_library;
        self.write_function(known.code, |this| this.named_body(id, name, function, &known, &[]));
    }

    pub(super) fn local_function(&mut self, name: &'ast Name, function: &'ast Function) {
        let id = self.binding(name);
        let mut captures = self.captures(name.span, Some(id));
        let mut packed = Vec::new();
        if captures.len() > MOST_CAPTURES || function.is_remembered {
            let mut values = self.captured_values(&captures);
            values.extend(
                function.is_remembered.then(|| self.primitive(Primitive::SharedTable, [], name.span)),
            );
            let tuple = self.tuple(&values, name.span);
            self.builder.values.insert(id, tuple);
            packed = std::mem::replace(&mut captures, vec![id]);
        }
        let code = self.new_function(&name.text);
        let known = Known {
            code,
            place: name.span,
            widths: widths(function),
            captures: captures.into(),
            is_library: self.is_in_library,
        };
        self.known.insert(id, known.clone());
        self.write_function(code, |this| this.named_body(id, name, function, &known, &packed));
    }

    pub(super) fn lambda(&mut self, function: &'ast Function) -> Operand {
        let head = function.clauses[0].head;
        let (code, captures) = (self.new_function("lambda"), self.captures(head, None).into());
        let known =
            Known { code, place: head, widths: widths(function), captures, is_library: self.is_in_library };
        self.write_function(code, |this| {
            let subjects = this.parameters(&known);
            this.cases(function, &subjects, Mode::All, None, head, Destination::Return);
        });
        self.closure(&Callable::Function(known), head)
    }

    /// The outer values that the function or loop at `key` needs, for itself and for the local
    /// functions that it calls.
    pub(super) fn captures(&self, key: Span, own: Option<BindingId>) -> Vec<BindingId> {
        let used = self.names.captures[&key].iter().filter(|&&id| Some(id) != own);
        let values = used.flat_map(|id| match self.names.binding(*id).is_local_function() {
            true => &self.known[id].captures[..],
            false => std::slice::from_ref(id),
        });
        let mut seen = FxHashSet::default();
        values.copied().filter(|&id| seen.insert(id)).collect()
    }

    pub(super) fn captured_values(&self, captures: &[BindingId]) -> Vec<Operand> {
        captures.iter().map(|id| self.builder.values[id]).collect()
    }

    pub(super) fn receive_captures(&mut self, captures: &[BindingId]) {
        for &id in captures {
            let value = self.parameter_of(0);
            self.define(id, value);
        }
    }

    fn parameters(&mut self, known: &Known) -> Vec<Subject> {
        let mut subject = |width| match width {
            1 => Subject::Whole(self.parameter_of(0)),
            _ => Subject::Members((0..width).map(|_| self.parameter_of(0)).collect()),
        };
        let subjects = known.widths.iter().map(|&width| subject(width)).collect();
        self.receive_captures(&known.captures);
        subjects
    }

    fn named_body(
        &mut self,
        id: BindingId,
        name: &Name,
        function: &'ast Function,
        known: &Known,
        packed: &[BindingId],
    ) {
        let (subjects, outer) = (self.parameters(known), std::mem::replace(&mut self.owner, name.span));
        let mut table = None;
        if let Some(&tuple) = self.builder.values.get(&id) {
            let mut values =
                self.members(tuple, packed.len() + usize::from(function.is_remembered), name.span);
            table = values.pop_if(|_| function.is_remembered);
            packed.iter().zip(values).for_each(|(&id, value)| self.define(id, value));
        }
        let mode = match function.all {
            true => Mode::All,
            false => Mode::First(Complaint::NoCase {
                name: name.text.to_string(),
                widths: known.widths.to_vec(),
                splits: crate::splits::has_ways_to_offer(function, self.names),
            }),
        };
        let cases = |this: &mut Self, destination| {
            this.cases(function, &subjects, mode, Some(id), name.span, destination)
        };
        if function.is_remembered {
            let arguments: Vec<Operand> = subjects.iter().flat_map(Subject::operands).copied().collect();
            self.remembered(id, &known.widths, &arguments, table, cases);
        } else {
            cases(self, Destination::Return);
        }
        self.owner = outer;
    }
}

fn widths(function: &Function) -> Rc<[usize]> {
    let width = |index: usize| {
        function.clauses.iter().find_map(|clause| match &clause.parameters[index].kind {
            PatternKind::Tuple(members) if members.len() <= WIDEST_SPREAD => Some(members.len()),
            _ => None,
        })
    };
    (0..function.clauses[0].parameters.len()).map(|index| width(index).unwrap_or(1)).collect()
}
