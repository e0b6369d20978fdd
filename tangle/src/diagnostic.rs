//! The one type in which every phase of the toolchain reports a mistake.

use std::ops::Range;

/// Something to tell the person who wrote a document.
///
/// `Place` says where. The tangler's places are byte ranges of one document's text; a caller that
/// handles several files turns them into its own with [`Diagnostic::map_places`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic<Place = Range<usize>> {
    /// Whether the work can go on.
    pub severity: Severity,
    /// What is wrong, in one sentence.
    pub message: String,
    /// The places involved. The first is where the mistake is.
    pub labels: Vec<Label<Place>>,
    /// Further facts, each a paragraph.
    pub notes: Vec<String>,
    /// What to write instead.
    pub help: Option<String>,
}

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The result cannot be used.
    Error,
    /// The result can be used, but may not be what was meant.
    Warning,
}

/// A place, and what there is to say about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label<Place> {
    /// Where.
    pub place: Place,
    /// A few words to show beside the place.
    pub text: String,
}

impl<Place> Diagnostic<Place> {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
        }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Adds a place.
    #[must_use]
    pub fn label(mut self, place: Place, text: impl Into<String>) -> Self {
        self.labels.push(Label { place, text: text.into() });
        self
    }

    /// Adds a further fact.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says what to write instead.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether this is an error, not a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The same diagnostic, with each place translated.
    pub fn map_places<Other>(self, mut translate: impl FnMut(Place) -> Other) -> Diagnostic<Other> {
        let Self { severity, message, labels, notes, help } = self;
        let labels =
            labels.into_iter().map(|Label { place, text }| Label { place: translate(place), text }).collect();
        Diagnostic { severity, message, labels, notes, help }
    }
}
