//! Types as a graph, with unification and generalisation by levels.
//!
//! A short program can have a type that is exponentially large when written out. So every walk
//! counts its steps, and one that goes past a limit leaves the arena [exhausted](Arena::is_exhausted).

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::limits::{MAX_TYPE_DEPTH, MAX_TYPE_PARTS, MAX_TYPE_WORK};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

#[derive(Clone, Debug)]
pub enum Node {
    /// Not decided yet. A numeric one can only become Integer or Real.
    Open {
        level: u32,
        is_numeric: bool,
    },
    Link(Type),
    /// A variable of an `Expect`, which the definition may not narrow.
    Rigid(Rc<str>),
    Made(Maker, Rc<[Type]>),
    /// The type of a mistake. It agrees with everything.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Maker {
    Integer,
    Real,
    Boolean,
    Char,
    Input,
    Tuple,
    Function,
    Box,
    Table,
    HashTable,
    /// Takes a kind and a member type, so that `#` can leave the kind open and still share the members.
    Collection,
    ListKind,
    ArrayKind,
    MatrixKind,
    Species(usize),
}

/// Why two types do not unify.
pub enum Clash {
    /// The innermost parts that differ, and for each the code that decided it, if that is known.
    Differ([Type; 2], [Option<Span>; 2]),
    Infinite,
}

impl Type {
    pub const UNKNOWN: Type = Type(0);
    pub const INTEGER: Type = Type(1);
    /// To unification, this is Integer. It has a node of its own because a written `Natural` asks for a check
    /// at run time.
    pub const NATURAL: Type = Type(2);
    pub const REAL: Type = Type(3);
    pub const BOOLEAN: Type = Type(4);
    pub const CHAR: Type = Type(5);
    pub const INPUT: Type = Type(6);
    pub const UNIT: Type = Type(7);
    pub const LIST_KIND: Type = Type(8);
    pub const ARRAY_KIND: Type = Type(9);
    pub const MATRIX_KIND: Type = Type(10);
    pub const STRING: Type = Type(11);
}

/// The level of a top-level value's open types, which its uses decide.
pub const GLOBAL_LEVEL: u32 = 0;
/// The level of a top-level definition. No local definition generalises a variable of this level.
pub const TOP_LEVEL: u32 = 1;
pub const GENERIC_LEVEL: u32 = u32::MAX;

pub struct Arena {
    nodes: Vec<Node>,
    /// For a node that was open, the code that decided it.
    origins: FxHashMap<Type, Span>,
    /// The code that the current unification is for, if what it decides is to be traced to it.
    cause: Option<Span>,
    pub level: u32,
    /// What the current unification has overwritten.
    undo: Vec<(Type, Node)>,
    parts_left: usize,
    work_left: usize,
    is_exhausted: bool,
}

impl Arena {
    pub fn new() -> Self {
        use Maker::*;
        let simple = [Integer, Integer, Real, Boolean, Char, Input, Tuple, ListKind, ArrayKind, MatrixKind];
        let mut nodes = vec![Node::Unknown];
        nodes.extend(simple.map(|maker| Node::Made(maker, Rc::new([]))));
        nodes.push(Node::Made(Collection, Rc::new([Type::LIST_KIND, Type::CHAR])));
        Self {
            nodes,
            origins: FxHashMap::default(),
            cause: None,
            level: GLOBAL_LEVEL,
            undo: Vec::new(),
            parts_left: 0,
            work_left: MAX_TYPE_WORK,
            is_exhausted: false,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    pub fn exhaust(&mut self) {
        self.is_exhausted = true;
    }

    /// Raises the budget of steps by one expression's share, so that a larger program may do more work.
    pub fn allow_work(&mut self) {
        self.work_left += 64;
    }

    pub fn add(&mut self, node: Node) -> Type {
        self.nodes.push(node);
        Type(self.nodes.len() as u32 - 1)
    }

    pub fn fresh(&mut self) -> Type {
        self.fresh_at(self.level)
    }

    pub fn fresh_at(&mut self, level: u32) -> Type {
        self.add(Node::Open { level, is_numeric: false })
    }

    pub fn make(&mut self, maker: Maker, parts: &[Type]) -> Type {
        self.add(Node::Made(maker, parts.into()))
    }

    pub fn list(&mut self, member: Type) -> Type {
        self.make(Maker::Collection, &[Type::LIST_KIND, member])
    }

    pub fn function(&mut self, parameter: Type, result: Type) -> Type {
        self.make(Maker::Function, &[parameter, result])
    }

    /// The tuple of `members`, or the only one.
    pub fn tuple(&mut self, members: &[Type]) -> Type {
        if let [only] = members { *only } else { self.make(Maker::Tuple, members) }
    }

    pub fn find(&self, mut of: Type) -> Type {
        while let Node::Link(next) = self.nodes[of.0 as usize] {
            of = next;
        }
        of
    }

    /// The code that decided a type, if that is known.
    pub fn origin(&self, of: Type) -> Option<Span> {
        self.origins.get(&self.find(of)).copied()
    }

    pub fn node(&self, of: Type) -> &Node {
        &self.nodes[self.find(of).0 as usize]
    }

    pub fn maker(&self, of: Type) -> Option<Maker> {
        if let Node::Made(maker, _) = self.node(of) { Some(*maker) } else { None }
    }

    /// The parts of a type that `maker` made.
    pub fn parts(&self, of: Type, maker: Maker) -> Option<Rc<[Type]>> {
        match self.node(of) {
            Node::Made(its, parts) if *its == maker => Some(Rc::clone(parts)),
            _ => None,
        }
    }

    pub fn list_member(&self, of: Type) -> Option<Type> {
        self.parts(of, Maker::Collection)
            .filter(|it| self.maker(it[0]) == Some(Maker::ListKind))
            .map(|it| it[1])
    }

    pub fn is_string(&self, of: Type) -> bool {
        self.list_member(of).is_some_and(|member| self.maker(member) == Some(Maker::Char))
    }

    pub fn is_open(&self, of: Type) -> bool {
        matches!(self.node(of), Node::Open { .. })
    }

    /// Makes two types equal, or changes nothing.
    pub fn unify(&mut self, one: Type, other: Type) -> Result<(), Clash> {
        self.start_walk();
        let result = self.unify_parts(one, other, 0);
        if result.is_err() {
            self.roll_back();
        }
        result
    }

    /// [`Self::unify`], for the sake of the code at `cause`, which a later clash may point to.
    pub fn unify_for(&mut self, cause: Option<Span>, one: Type, other: Type) -> Result<(), Clash> {
        self.cause = cause;
        let result = self.unify(one, other);
        self.cause = None;
        result
    }

    pub fn could_unify(&mut self, one: Type, other: Type) -> bool {
        self.start_walk();
        let result = self.unify_parts(one, other, 0);
        self.roll_back();
        result.is_ok()
    }

    /// Makes polymorphic the variables that are still open at a deeper level than the current one, and says
    /// whether there were any.
    pub fn generalise(&mut self, of: Type) -> bool {
        let mut is_polymorphic = false;
        let current = self.level;
        self.each_open(of, &mut |level| {
            if *level > current {
                *level = GENERIC_LEVEL;
                is_polymorphic = true;
            }
        });
        is_polymorphic
    }

    /// Keeps definitions deeper than `limit` from generalising any part of a type.
    pub fn lower_levels(&mut self, of: Type, limit: u32) {
        self.each_open(of, &mut |level| *level = limit.min(*level));
    }

    /// Walks a type, and exhausts the arena if it is too large. A type that passes can be walked without
    /// counting.
    pub fn measure(&mut self, of: Type) {
        self.each_open(of, &mut |_| {});
    }

    /// A copy with each generic variable replaced as `replacements` says, or else by a fresh one.
    pub fn instantiate(&mut self, of: Type, replacements: &mut FxHashMap<Type, Type>) -> Type {
        self.start_walk();
        self.copy(of, replacements, 0)
    }

    fn copy(&mut self, of: Type, replacements: &mut FxHashMap<Type, Type>, depth: usize) -> Type {
        if !self.step(depth) {
            return Type::UNKNOWN;
        }
        let of = self.find_and_shorten(of);
        match self.node(of).clone() {
            Node::Open { level: GENERIC_LEVEL, .. } => {
                *replacements.entry(of).or_insert_with(|| self.fresh())
            }
            Node::Made(maker, parts) if !parts.is_empty() => {
                let copies: Rc<[Type]> =
                    parts.iter().map(|&part| self.copy(part, replacements, depth + 1)).collect();
                if copies == parts {
                    return of;
                }
                let copy = self.add(Node::Made(maker, copies));
                self.origins.extend(self.origins.get(&of).map(|&origin| (copy, origin)));
                copy
            }
            _ => of,
        }
    }

    fn each_open(&mut self, of: Type, visit: &mut impl FnMut(&mut u32)) {
        fn walk(arena: &mut Arena, of: Type, depth: usize, visit: &mut impl FnMut(&mut u32)) {
            let of = arena.find_and_shorten(of);
            match (arena.step(depth), &mut arena.nodes[of.0 as usize]) {
                (true, Node::Open { level, .. }) => visit(level),
                (true, Node::Made(_, parts)) => {
                    Rc::clone(parts).iter().for_each(|&it| walk(arena, it, depth + 1, visit))
                }
                _ => {}
            }
        }
        self.start_walk();
        walk(self, of, 0, visit);
    }

    fn unify_parts(&mut self, one: Type, other: Type, depth: usize) -> Result<(), Clash> {
        let (one, other) = (self.find_and_shorten(one), self.find_and_shorten(other));
        if one == other || !self.step(depth) {
            return Ok(());
        }
        let result = match (self.node(one).clone(), self.node(other).clone()) {
            (Node::Open { .. }, Node::Open { .. }) => {
                let (older, newer) = if one.0 < other.0 { (one, other) } else { (other, one) };
                self.decide(newer, older, depth)
            }
            (Node::Open { .. }, _) => self.decide(one, other, depth),
            (_, Node::Open { .. }) => self.decide(other, one, depth).map_err(|clash| match clash {
                Clash::Differ([variable, part], origins) => Clash::Differ([part, variable], origins),
                infinite => infinite,
            }),
            (Node::Unknown, Node::Made(_, parts)) | (Node::Made(_, parts), Node::Unknown) => {
                parts.iter().try_for_each(|&part| self.unify_parts(part, Type::UNKNOWN, depth + 1))
            }
            (Node::Unknown, _) | (_, Node::Unknown) => Ok(()),
            (Node::Made(a, these), Node::Made(b, those)) if a == b && these.len() == those.len() => these
                .iter()
                .zip(those.iter())
                .try_for_each(|(&this, &that)| self.unify_parts(this, that, depth + 1)),
            _ => Err(Clash::Differ([one, other], [None; 2])),
        };
        // If a part that differs has no origin of its own, it takes the origin of the type around it.
        result.map_err(|clash| match clash {
            Clash::Differ(parts, inner) => Clash::Differ(
                parts,
                [(inner[0], one), (inner[1], other)]
                    .map(|(inner, whole)| inner.or(self.origins.get(&whole).copied())),
            ),
            infinite => infinite,
        })
    }

    fn decide(&mut self, variable: Type, meaning: Type, depth: usize) -> Result<(), Clash> {
        let Node::Open { level, is_numeric } = *self.node(variable) else { return Ok(()) };
        match *self.node(meaning) {
            Node::Open { level: its_level, is_numeric: it_is_numeric } => {
                self.overwrite(
                    meaning,
                    Node::Open { level: level.min(its_level), is_numeric: is_numeric || it_is_numeric },
                );
            }
            Node::Made(Maker::Integer | Maker::Real, _) | Node::Unknown => {}
            _ if is_numeric => return Err(Clash::Differ([variable, meaning], [None; 2])),
            _ => self.adopt(variable, level, meaning, depth)?,
        }
        match (self.cause, self.node(meaning)) {
            // The variable gets a copy of the node rather than a link to it. All Integers share one node, so an
            // origin that was recorded for that node would be blamed for every one of them.
            (Some(cause), made @ Node::Made(..))
                if meaning != Type::NATURAL && !self.origins.contains_key(&meaning) =>
            {
                self.overwrite(variable, made.clone());
                self.origins.insert(variable, cause);
            }
            _ => self.overwrite(variable, Node::Link(meaning)),
        }
        Ok(())
    }

    /// The occurs check: refuses a `part` that contains `variable`, and lowers its levels to `level`.
    fn adopt(&mut self, variable: Type, level: u32, part: Type, depth: usize) -> Result<(), Clash> {
        let part = self.find_and_shorten(part);
        if !self.step(depth) {
            return Ok(());
        }
        match self.node(part).clone() {
            Node::Open { .. } if part == variable => return Err(Clash::Infinite),
            Node::Open { level: its_level, is_numeric } if its_level > level => {
                self.overwrite(part, Node::Open { level, is_numeric });
            }
            Node::Rigid(_) if level == GLOBAL_LEVEL => {
                return Err(Clash::Differ([variable, part], [None; 2]));
            }
            Node::Made(_, parts) => {
                parts.iter().try_for_each(|&it| self.adopt(variable, level, it, depth + 1))?
            }
            _ => {}
        }
        Ok(())
    }

    /// [`Self::find`] with path compression.
    fn find_and_shorten(&mut self, mut of: Type) -> Type {
        let end = self.find(of);
        while let Node::Link(next) = self.nodes[of.0 as usize]
            && next != end
        {
            self.overwrite(std::mem::replace(&mut of, next), Node::Link(end));
        }
        end
    }

    fn overwrite(&mut self, at: Type, node: Node) {
        self.undo.push((at, std::mem::replace(&mut self.nodes[at.0 as usize], node)));
    }

    fn roll_back(&mut self) {
        while let Some((at, node)) = self.undo.pop() {
            self.nodes[at.0 as usize] = node;
            self.origins.remove(&at);
        }
    }

    fn start_walk(&mut self) {
        self.parts_left = MAX_TYPE_PARTS;
        self.undo.clear();
    }

    /// Pays for visiting one part. False once any limit is passed.
    fn step(&mut self, depth: usize) -> bool {
        self.is_exhausted |= self.parts_left == 0 || self.work_left == 0 || depth > MAX_TYPE_DEPTH;
        self.parts_left = self.parts_left.saturating_sub(1);
        self.work_left = self.work_left.saturating_sub(1);
        !self.is_exhausted
    }
}
