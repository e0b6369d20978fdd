//! Hindley-Milner inference, with levels to decide what is polymorphic. Nothing here knows how a value is
//! stored or a program runs.
//!
//! A message about a clash can point at three places. The first is the code that has the wrong type. The second
//! is the reason why another type was expected: the expected type is pushed inward together with a `Reason`,
//! such as "it is an argument of `f`". The third is the code that decided a type earlier, which each type
//! variable remembers.
//!
//! Lists, arrays and matrices are one constructor, which takes a *kind* and a member type. So `xs#1` can leave
//! the kind of `xs` open, and still be polymorphic in the member.
//!
//! A type can grow exponentially, so every walk over one counts its steps (see `arena`).

mod advice;
mod annotations;
mod application;
mod arena;
mod clash;
mod definitions;
mod describe;
mod expression;
mod groups;
mod letters;
mod operators;
mod overloading;
mod parts;
mod pattern;
mod shapes;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Problem;
use crate::load::{Role, Unit};
use crate::names::{BindingId, Names};
use crate::source::{Sources, Span};
use crate::value::{Readable, ShapeId, Shapes};
use arena::{Arena, Maker, Node, Type};
pub use shapes::{Naturals, Operands};

/// What later phases need to know of a program's types.
pub struct Typing {
    arena: Arena,
    /// The type of each binding, by its number. It is `None` for a binding that was never checked.
    schemes: Vec<Option<Scheme>>,
    pub shapes: Shapes,
    /// The shape of what each `$`, `$$` and comparison in an `Example` shows, by the operator's span.
    pub shown: FxHashMap<Span, ShapeId>,
    /// The arithmetic operators, comparisons and uses of `abs` that are given Reals or tuples, and each `#` whose
    /// index is a pair.
    pub operands: FxHashMap<Span, Operands>,
    /// What each `$(?x)` of an `Extract` reads.
    pub read: FxHashMap<Span, Readable>,
    /// The parts of a binding that are assumed `Natural`.
    pub assumed_naturals: FxHashMap<BindingId, Naturals>,
    /// The parts of each of a function's curried parameters that are expected `Natural`.
    pub expected_naturals: FxHashMap<BindingId, Vec<Naturals>>,
    /// False if some code had a mistake. Such code has the type `Unknown`, which agrees with all others.
    pub is_sound: bool,
    /// The clashes that got no message, because each repeats an earlier one.
    pub repeats: Vec<Span>,
    /// For an error that is about one of the library's containers, such as a `Set`: its place, and the type's name.
    pub containers: FxHashMap<Span, String>,
}

impl Typing {
    /// A binding's type, as a program would write it.
    pub fn text(&self, id: BindingId, names: &Names) -> Option<String> {
        self.schemes[id.0 as usize].map(|scheme| describe::signature(&self.arena, names, scheme.body))
    }

    /// Whether a box or a hash table might be reached from a binding's value. A function or a variant may hide one.
    pub fn may_hold_box(&self, id: BindingId) -> bool {
        self.has_part(id, |maker| {
            matches!(maker, Maker::Box | Maker::HashTable | Maker::Function | Maker::Species(_))
        })
    }

    /// Whether a binding's type itself mentions a box or a hash table.
    pub fn holds_box(&self, id: BindingId) -> bool {
        self.has_part(id, |maker| matches!(maker, Maker::Box | Maker::HashTable))
    }

    /// Whether the operator at `span` is given Reals.
    pub fn is_on_reals(&self, span: Span) -> bool {
        self.operands.get(&span) == Some(&Operands::Real)
    }

    pub fn is_box(&self, id: BindingId) -> bool {
        self.schemes[id.0 as usize].is_some_and(|it| self.arena.maker(it.body) == Some(Maker::Box))
    }

    pub fn is_character(&self, id: BindingId) -> bool {
        self.schemes[id.0 as usize].is_some_and(|it| self.arena.maker(it.body) == Some(Maker::Char))
    }

    pub fn is_function(&self, id: BindingId) -> bool {
        self.schemes[id.0 as usize].is_some_and(|it| self.arena.maker(it.body) == Some(Maker::Function))
    }

    /// Whether a binding is a Boolean once it has all its arguments.
    pub fn gives_boolean(&self, id: BindingId) -> bool {
        let result = |&of: &Type| match self.arena.node(of) {
            Node::Made(Maker::Function, parts) => parts.last().copied(),
            _ => None,
        };
        let last = std::iter::successors(self.schemes[id.0 as usize].map(|it| it.body), result).last();
        last.is_some_and(|last| self.arena.maker(last) == Some(Maker::Boolean))
    }

    pub fn may_hold_function(&self, id: BindingId) -> bool {
        self.has_part(id, |maker| matches!(maker, Maker::Function | Maker::Species(_)))
    }

    fn has_part(&self, id: BindingId, is_wanted: impl Fn(Maker) -> bool) -> bool {
        let mut waiting: Vec<Type> = self.schemes[id.0 as usize].iter().map(|scheme| scheme.body).collect();
        let mut seen = FxHashSet::default();
        while let Some(next) = waiting.pop() {
            match self.arena.node(next) {
                Node::Made(maker, _) if is_wanted(*maker) => return true,
                Node::Made(_, parts) if seen.insert(next) => waiting.extend(parts.iter()),
                _ => {}
            }
        }
        false
    }
}

pub fn check(units: &[Unit], names: &Names, sources: &Sources, problems: &mut Vec<Problem>) -> Typing {
    let mut checker = Checker {
        names,
        sources,
        problems,
        mistakes: 0,
        reported: 0,
        blamed: FxHashSet::default(),
        clashed: FxHashSet::default(),
        repeats: Vec::new(),
        containers: FxHashMap::default(),
        letters: FxHashMap::default(),
        arena: Arena::new(),
        schemes: vec![None; names.bindings.len()],
        declared: vec![annotations::Declared::Waiting; names.types.len()],
        variant_parts: vec![Vec::new(); names.variants.len()],
        pending: overloading::Pending::default(),
        defaulted: FxHashMap::default(),
        shown: Vec::new(),
        operands: Vec::new(),
        read: FxHashMap::default(),
        assumed_naturals: FxHashMap::default(),
        expected_naturals: FxHashMap::default(),
        before_operator: None,
        reported_size: false,
    };
    checker.declare_types();
    checker.declare_expectations();
    let (mut shapes, mut shown) = (checker.shapes_of_variants(), FxHashMap::default());
    for unit in units {
        // What earlier entries at the prompt have defined must do what it did before. So their open types are
        // settled now, where a later entry cannot change them.
        if let Role::Entry { .. } = unit.role {
            checker.settle_shown(&mut shapes, &mut shown);
        }
        checker.package(&unit.package);
    }
    checker.settle_shown(&mut shapes, &mut shown);

    let is_sound = checker.mistakes == 0 && !checker.arena.is_exhausted();
    let operands = checker.known_operands();
    let Checker { arena, schemes, read, assumed_naturals, expected_naturals, repeats, containers, .. } =
        checker;
    Typing {
        arena,
        schemes,
        shapes,
        shown,
        operands,
        read,
        assumed_naturals,
        expected_naturals,
        is_sound,
        repeats,
        containers,
    }
}

#[derive(Clone, Copy)]
struct Scheme {
    body: Type,
    is_polymorphic: bool,
}

struct Checker<'run, 'ast> {
    names: &'run Names<'ast>,
    sources: &'run Sources,
    problems: &'run mut Vec<Problem>,
    /// Counts errors, and uses of things that have an error. If the count rises while an expression is checked,
    /// the expression's type is not trusted.
    mistakes: usize,
    /// Counts errors alone.
    reported: usize,
    /// The code that decided a type which later clashed. A second clash that leads back there is not reported.
    blamed: FxHashSet<Span>,
    /// The names whose inferred types have clashed, each with what differed.
    clashed: FxHashSet<(BindingId, [Option<Maker>; 2])>,
    repeats: Vec<Span>,
    containers: FxHashMap<Span, String>,
    /// The one-character strings, such as `"("`, that made a type a String. The key is the code that decided
    /// that type.
    letters: FxHashMap<Span, Vec<Span>>,
    arena: Arena,
    schemes: Vec<Option<Scheme>>,
    /// By index of [`Names::types`].
    declared: Vec<annotations::Declared>,
    variant_parts: Vec<Vec<Type>>,
    pending: overloading::Pending,
    /// The types that nothing decided, with the operator that needed one.
    defaulted: FxHashMap<Type, overloading::Defaulted>,
    shown: Vec<(Span, Type)>,
    /// What each arithmetic operator and comparison is given, and the index of each `#`.
    operands: Vec<(Span, Type)>,
    read: FxHashMap<Span, Readable>,
    assumed_naturals: FxHashMap<BindingId, Naturals>,
    expected_naturals: FxHashMap<BindingId, Vec<Naturals>>,
    /// While `f x` in `f x + y` is checked: the span of `x`, and of `x + y`.
    before_operator: Option<(Span, Span)>,
    reported_size: bool,
}

impl Checker<'_, '_> {
    fn report(&mut self, problem: Problem) {
        self.mistakes += 1;
        // Past the limit, types are cut short, and further complaints about them would be false.
        if !self.arena.is_exhausted() {
            self.reported += 1;
            self.problems.push(problem);
        }
    }

    /// The code at `span` if it is short enough to quote, and else `stand_in`.
    fn quote<'text>(&'text self, span: Span, stand_in: &'text str) -> &'text str {
        crate::syntax::excerpt(&self.sources.code(span.file)[span.range()], stand_in)
    }
}
