//! The one type in which every phase of the toolchain reports a mistake.

use std::fmt;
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
    #[doc(hidden)]
    pub fix: Option<Box<Fix<Place>>>,
}

/// An edit that puts a mistake right, for an editor to offer.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix<Place> {
    pub title: String,
    /// Places, each with the text to put there. A `\n` in it stands for a new line of code.
    pub edits: Vec<(Place, String)>,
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
            fix: None,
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

    /// Adds an edit to the fix, and gives the fix its title.
    #[doc(hidden)]
    #[must_use]
    pub fn fix(mut self, title: impl Into<String>, place: Place, text: impl Into<String>) -> Self {
        let mut edits = self.fix.map(|fix| fix.edits).unwrap_or_default();
        edits.push((place, text.into()));
        self.fix = Some(Box::new(Fix { title: title.into(), edits }));
        self
    }

    /// Whether this is an error, not a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The same diagnostic, with each place translated.
    pub fn map_places<Other>(self, mut translate: impl FnMut(Place) -> Other) -> Diagnostic<Other> {
        let Self { severity, message, labels, notes, help, fix } = self;
        let labels =
            labels.into_iter().map(|Label { place, text }| Label { place: translate(place), text }).collect();
        let fix = fix.map(|fix| {
            let edits = fix.edits.into_iter().map(|(place, text)| (translate(place), text)).collect();
            Box::new(Fix { title: fix.title, edits })
        });
        Diagnostic { severity, message, labels, notes, help, fix }
    }
}

impl<Place> fmt::Display for Diagnostic<Place> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl<Place: fmt::Debug> std::error::Error for Diagnostic<Place> {}

/// How many errors, and how many warnings, are told about one document.
const MAX_TOLD: usize = 20;

/// Gathers diagnostics. Past the limit it only counts them, since nobody would read so many.
#[derive(Default)]
pub(crate) struct Findings {
    told: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Findings {
    pub fn error(&mut self, describe: impl FnOnce() -> Diagnostic) {
        self.errors += 1;
        if self.errors <= MAX_TOLD {
            self.told.push(describe());
        }
    }

    pub fn warn(&mut self, describe: impl FnOnce() -> Diagnostic) {
        self.warnings += 1;
        if self.warnings <= MAX_TOLD {
            self.told.push(describe());
        }
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// The diagnostics in the document's order.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.told.sort_by_key(|told| told.labels.first().map_or(usize::MAX, |label| label.place.start));
        let untold = self.errors.saturating_sub(MAX_TOLD) + self.warnings.saturating_sub(MAX_TOLD);
        if untold > 0 {
            self.told.push(Diagnostic::warning(format!("further messages about this document: {untold}")));
        }
        self.told
    }
}
