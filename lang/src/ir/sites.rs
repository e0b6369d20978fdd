//! Where code came from, and what to say if it goes wrong there.

use crate::source::Span;
use crate::value::ShapeId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SiteId(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub span: Span,
    pub role: Role,
    /// The name of the function or top-level value that it is a part of, or the word `Execute`.
    pub owner: Span,
}

/// What the code at a site is, as far as a message about a failure or a call needs to know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Plain,
    /// The start of a loop, which is a call only to the machine.
    Loop,
    Test,
    /// A `{false}`.
    False,
    Pattern,
    NoCase,
    Each,
    /// A remembered function, which forks over what it has gathered.
    Remembered,
}

/// A fault that the compiler arranges. It is reported with the operands of its exit.
#[derive(Clone, Debug)]
pub enum Complaint {
    /// No case of the named definition fits its arguments, which come as tuples of these widths.
    NoCase {
        name: String,
        widths: Vec<usize>,
        /// Whether a case has a `++` that was probably meant to fork.
        splits: bool,
    },
    NoMatch {
        splits: bool,
    },
    NoCondition,
    Negative {
        name: String,
        is_parameter: bool,
        stated: Span,
    },
    Undefined {
        name: String,
        expected: Span,
    },
    FalseExample,
    FalseComparison {
        /// As it is written: `==`.
        operator: &'static str,
        shape: ShapeId,
        sides: [Span; 2],
    },
}

#[derive(Debug)]
pub struct Sites {
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    Written(Site),
    /// Code copied into the place of a call, which a fault's list of calls still shows.
    Inlined {
        inner: SiteId,
        call: SiteId,
    },
}

impl Default for Sites {
    fn default() -> Self {
        Self { entries: vec![Entry::Written(Site::default())] }
    }
}

impl Sites {
    pub fn add(&mut self, site: Site) -> SiteId {
        self.push(Entry::Written(site))
    }

    pub fn inlined(&mut self, inner: SiteId, call: SiteId) -> SiteId {
        self.push(Entry::Inlined { inner, call })
    }

    /// The site, and then the inlined calls that led to it, innermost first.
    pub fn chain(&self, id: SiteId) -> impl Iterator<Item = Site> {
        let mut waiting = vec![id];
        std::iter::from_fn(move || {
            loop {
                match self.entries[waiting.pop()?.0 as usize] {
                    Entry::Written(site) => return Some(site),
                    Entry::Inlined { inner, call } => waiting.extend([call, inner]),
                }
            }
        })
    }

    fn push(&mut self, entry: Entry) -> SiteId {
        self.entries.push(entry);
        SiteId(self.entries.len() as u32 - 1)
    }
}
