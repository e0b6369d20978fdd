//! Works out the shapes that a run needs, what its operators are given, and the parts of values that must be Naturals.

use rustc_hash::FxHashMap;

use super::Checker;
use super::annotations::Declared;
use super::arena::{Maker, Node, Type};
use crate::limits::MAX_TYPE_DEPTH;
use crate::names::BindingId;
use crate::source::Span;
use crate::value::{Shape, ShapeId, Shapes};

/// The parts of a value that must not be negative.
#[derive(Clone, Debug)]
pub enum Naturals {
    None,
    Whole,
    Members(Vec<Naturals>),
}

impl Naturals {
    pub fn is_none(&self) -> bool {
        matches!(self, Naturals::None)
    }
}

/// As much of an operator's type as makes for better code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operands {
    Real,
    /// A tuple that has members.
    Tuple(Vec<Operands>),
    Other,
}

/// Of a larger type, only so many members of tuples are told apart.
const MOST_MEMBERS: usize = 8;

impl Checker<'_, '_> {
    pub(super) fn known_operands(&self) -> FxHashMap<Span, Operands> {
        let known =
            self.operands.iter().map(|&(span, of)| (span, self.operands_of(of, &mut { MOST_MEMBERS })));
        known.filter(|(_, operands)| *operands != Operands::Other).collect()
    }

    fn operands_of(&self, of: Type, room: &mut usize) -> Operands {
        match self.arena.node(self.arena.find(of)) {
            Node::Made(Maker::Real, _) => Operands::Real,
            Node::Made(Maker::Tuple, members) if (1..=*room).contains(&members.len()) => {
                *room -= members.len();
                Operands::Tuple(members.iter().map(|&it| self.operands_of(it, room)).collect())
            }
            _ => Operands::Other,
        }
    }

    /// Gives each `$` that has been met since the last call the shape that its type has now.
    pub(super) fn settle_shown(&mut self, shapes: &mut Shapes, shown: &mut FxHashMap<Span, ShapeId>) {
        let mut known = FxHashMap::default();
        for (span, of) in std::mem::take(&mut self.shown) {
            shown.insert(span, self.shape_of(of, shapes, &mut known, 0));
        }
    }

    pub(super) fn shapes_of_variants(&self) -> Shapes {
        let mut shapes = Shapes { shapes: vec![Shape::Other], variant_parts: Vec::new() };
        let mut known = FxHashMap::default();
        for declared in &self.declared {
            if let Declared::Ready(parameters, _) = declared {
                let numbered = parameters.iter().enumerate();
                known.extend(numbered.map(|(index, &it)| (it, shapes.add(Shape::Parameter(index)))));
            }
        }
        let mut shape = |of: Type| self.shape_of(of, &mut shapes, &mut known, 0);
        let variant_parts =
            self.variant_parts.iter().map(|parts| parts.iter().map(|&it| shape(it)).collect()).collect();
        Shapes { variant_parts, ..shapes }
    }

    fn shape_of(
        &self,
        of: Type,
        shapes: &mut Shapes,
        known: &mut FxHashMap<Type, ShapeId>,
        depth: usize,
    ) -> ShapeId {
        let of = self.arena.find(of);
        if let Some(&id) = known.get(&of) {
            return id;
        }
        let shape = match self.arena.node(of) {
            Node::Made(Maker::Char, _) => Shape::Char,
            Node::Made(
                maker @ (Maker::Tuple | Maker::Table | Maker::Collection | Maker::Species(_)),
                parts,
            ) if depth < MAX_TYPE_DEPTH => {
                let parts = parts.iter().skip(usize::from(*maker == Maker::Collection));
                Shape::Parts(parts.map(|&part| self.shape_of(part, shapes, known, depth + 1)).collect())
            }
            _ => return ShapeId::UNKNOWN,
        };
        *known.entry(of).insert_entry(shapes.add(shape)).get()
    }

    pub(super) fn note_assumed_naturals(&mut self, id: BindingId, assumed: Type) {
        let naturals = self.naturals(assumed);
        if !naturals.is_none() {
            self.assumed_naturals.insert(id, naturals);
        }
    }

    pub(super) fn note_expected_naturals(&mut self, id: BindingId, mut expected: Type) {
        let mut parameters = Vec::new();
        while let Some(parts) =
            self.arena.parts(expected, Maker::Function).filter(|_| !self.arena.is_exhausted())
        {
            parameters.push(self.naturals(parts[0]));
            expected = parts[1];
        }
        while parameters.pop_if(|last| last.is_none()).is_some() {}
        if !parameters.is_empty() {
            self.expected_naturals.insert(id, parameters);
        }
    }

    /// Finds the Naturals in a written type. The caller has measured the type, so this walk need not count its
    /// steps.
    fn naturals(&self, written: Type) -> Naturals {
        if written == Type::NATURAL {
            return Naturals::Whole;
        }
        let members = self.arena.parts(written, Maker::Tuple).filter(|_| !self.arena.is_exhausted());
        let members: Vec<Naturals> =
            members.iter().flat_map(|it| it.iter()).map(|&it| self.naturals(it)).collect();
        if members.iter().all(Naturals::is_none) { Naturals::None } else { Naturals::Members(members) }
    }
}
