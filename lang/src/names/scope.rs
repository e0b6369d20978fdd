//! Tables of names: those that nest in a body, and those that a package is offered.

use rustc_hash::FxHashMap;

use crate::source::Span;

/// Names that hide one another, and are forgotten a body at a time.
pub struct Nested<'ast, T> {
    current: FxHashMap<&'ast str, T>,
    hidden: Vec<(&'ast str, Option<T>)>,
}

impl<'ast, T: Copy> Nested<'ast, T> {
    pub fn new() -> Self {
        Self { current: FxHashMap::default(), hidden: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.current.get(name).copied()
    }

    pub fn insert(&mut self, name: &'ast str, meaning: T) {
        self.hidden.push((name, self.current.insert(name, meaning)));
    }

    pub fn names(&self) -> impl Iterator<Item = &'ast str> {
        self.current.keys().copied()
    }

    pub fn height(&self) -> usize {
        self.hidden.len()
    }

    /// The present meanings of the names that were inserted since the table had this `height`.
    pub fn since(&self, height: usize) -> impl Iterator<Item = T> {
        self.hidden[height..].iter().filter_map(|(name, _)| self.get(name))
    }

    pub fn forget_since(&mut self, height: usize) {
        for (name, earlier) in self.hidden.drain(height..).rev() {
            match earlier {
                Some(meaning) => self.current.insert(name, meaning),
                None => self.current.remove(name),
            };
        }
    }
}

/// The top-level names of one kind that a package can use.
pub struct TopLevel<'ast, T> {
    entries: FxHashMap<&'ast str, Entry<T>>,
}

#[derive(Clone, Copy)]
pub struct Entry<T> {
    pub meaning: T,
    pub origin: Origin,
    /// A second import that defines the name differently.
    pub rival: Option<Span>,
}

/// Where a name comes from. A name from a later origin in this list hides the same name from an earlier one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Always,
    /// The `Import` of one of the library's packages. A file's names hide these, so that the library can grow.
    Library(Span),
    File(Span),
    Own,
}

impl<'ast, T: Copy + PartialEq> TopLevel<'ast, T> {
    pub fn new() -> Self {
        Self { entries: FxHashMap::default() }
    }

    pub fn get(&self, name: &str) -> Option<Entry<T>> {
        self.entries.get(name).copied()
    }

    /// Adds a name. The names that need no `Import` must be added before any that do.
    pub fn offer(&mut self, name: &'ast str, meaning: T, origin: Origin) {
        match (self.entries.get_mut(name), origin) {
            (Some(entry @ Entry { origin: Origin::Library(_), .. }), Origin::Library(import))
            | (Some(entry @ Entry { origin: Origin::File(_), .. }), Origin::File(import)) => {
                if entry.meaning != meaning {
                    entry.rival = Some(import);
                }
            }
            (Some(Entry { origin: Origin::Own, .. }), Origin::Library(_) | Origin::File(_))
            | (Some(Entry { origin: Origin::File(_), .. }), Origin::Library(_)) => {}
            _ => drop(self.entries.insert(name, Entry { meaning, origin, rival: None })),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'ast str, T)> {
        self.entries.iter().map(|(&name, entry)| (name, entry.meaning))
    }
}
