//! A compiled program, and what messages need to know of it.

use std::sync::Arc;

use crate::bytecode::{Address, Bytecode};
use crate::ir::{Entry, Purpose};
use crate::source::Span;
use crate::value::Shapes;
use crate::{FileId, Place, Sources};

/// A program that a [`Machine`](crate::Machine) can run. Clones share it.
#[derive(Clone)]
pub struct Program(Arc<Compiled>);

struct Compiled {
    code: Bytecode,
    shapes: Shapes,
    sources: Sources,
}

impl Program {
    /// How many `Example`s it has, not counting those of its imports.
    pub fn example_count(&self) -> usize {
        self.entries(Purpose::Example).count()
    }

    /// Where each `Example` stands.
    pub fn example_places(&self) -> Vec<Place> {
        self.entries(Purpose::Example).map(|entry| self.0.sources.place(entry.span)).collect()
    }

    /// Whether it has anything to run.
    pub fn has_execute(&self) -> bool {
        self.entries(Purpose::Execute).next().is_some()
    }

    /// Its bytecode, as text.
    #[doc(hidden)]
    pub fn listing(&self) -> String {
        self.code().to_string()
    }

    pub(crate) fn new(code: Bytecode, shapes: Shapes, sources: Sources) -> Self {
        Self(Arc::new(Compiled { code, shapes, sources }))
    }

    #[doc(hidden)]
    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    pub(crate) fn shapes(&self) -> &Shapes {
        &self.0.shapes
    }

    pub(crate) fn code(&self) -> &Bytecode {
        &self.0.code
    }

    pub(crate) fn is_library(&self, file: FileId) -> bool {
        self.0.sources.is_library(file)
    }

    /// The start of the code at `span`, short enough for a line of a message.
    pub(crate) fn excerpt(&self, span: Span) -> String {
        let code = &self.0.sources.code(span.file)[span.range()];
        let first_line = code[..code.floor_char_boundary(50)].lines().next().unwrap_or_default();
        if first_line.len() < code.len() { format!("{first_line} ...") } else { first_line.to_owned() }
    }

    /// The name of the document that has `span`, or in a page of the listing, and the line's number.
    #[doc(hidden)]
    pub fn line_of(&self, span: Span) -> (&str, usize) {
        let sources = &self.0.sources;
        let (line, _) = sources.line_column(span.file, sources.place(span).range.start);
        (sources.listing_name(span.file, line).unwrap_or(sources.name(span.file)), line)
    }

    pub(crate) fn entries(&self, purpose: Purpose) -> impl Iterator<Item = Entry<Address>> {
        self.code().entries.iter().copied().filter(move |entry| entry.purpose == purpose)
    }
}
