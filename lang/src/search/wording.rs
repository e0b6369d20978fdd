//! Events in words.

use std::fmt::{self, Display};

use super::{Change, Event, EventKind, Holder, Results, Return, Span};
use crate::Program;
use crate::wording::counted;

/// How much of what a statement prints is quoted, in bytes.
const QUOTED_OUTPUT: usize = 60;

/// Words and code by turns. As text, the code stands between backquotes.
pub struct Sentence(pub Vec<String>);

impl Display for Sentence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.join("`"))
    }
}

macro_rules! sentence {
    ($($part:expr),+) => { Sentence(vec![$($part.to_string()),+]) };
}

/// An event as a few words, or None for one that only serves to draw.
pub fn describe(event: &Event, program: &Program) -> Option<Sentence> {
    let code = || program.excerpt(event.span);
    let with = |values: &[_]| match values {
        [] => String::new(),
        _ => format!(", where {}", list_values(values)),
    };
    Some(match &event.kind {
        EventKind::Started { .. } => sentence!["started ", code(), ""],
        EventKind::Chose(text) => sentence!["chose ", text, ""],
        EventKind::Failed { values, .. } => sentence!["failed at ", code(), with(values)],
        EventKind::Caught { values, by_try: true } => {
            sentence!["a ", "Try", " caught the failure of ", code(), with(values)]
        }
        EventKind::Caught { values, by_try: false } => sentence!["no result came of ", code(), with(values)],
        EventKind::Resumed => sentence!["resumed"],
        EventKind::WentOn { after: Return::Else, .. } => {
            sentence!["no thread got through the ", "Try", ", so its ", "else", " runs"]
        }
        EventKind::WentOn { .. } => sentence!["every result is collected"],
        EventKind::Succeeded { result: Some(result), .. } => sentence!["collected ", result, ""],
        EventKind::Succeeded { result: None, .. } => sentence!["got to the end"],
        EventKind::Dropped(count) => {
            sentence!["", "Unique", format!(" dropped {}", counted(*count, "waiting thread"))]
        }
        EventKind::Printed(text) => {
            sentence![format!("printed {:?}", &text[..text.floor_char_boundary(QUOTED_OUTPUT)])]
        }
        EventKind::Skipped(count) => {
            sentence![format!("took {} more, which this page leaves out", counted(*count, "step"))]
        }
        EventKind::Recalled { call, results, is_new } => {
            let verb = if *is_new { "worked out " } else { "recalled " };
            match results {
                Results::None => sentence![verb, call, ", which has no result"],
                Results::One(result) => sentence![verb, call, ", which is ", result, ""],
                Results::Several(results) => sentence![verb, call, ", whose results are ", results, ""],
            }
        }
        EventKind::Changed { name, holder, key, content, change, .. } => match (change, key) {
            (Change::Unseen, _) => return None,
            (Change::Put(Some(value)), Some(key)) => sentence!["", name, " set to ", value, " at ", key, ""],
            (Change::Put(None), Some(key)) => sentence!["", name, " lost its key ", key, ""],
            (_, Some(key)) => sentence!["", name, " restored at ", key, ""],
            (Change::Restored, _) => sentence!["", name, " restored to ", content, ""],
            (Change::Kept, _) if *holder == Holder::HashTable => sentence!["", name, " kept as it is"],
            (Change::Kept, _) => sentence!["", name, " kept at ", content, ""],
            _ if *holder == Holder::Unknown => sentence!["", name, " narrowed to ", content, ""],
            _ => sentence!["", name, " set to ", content, ""],
        },
        EventKind::BackedUp
        | EventKind::PrintedUnseen(_)
        | EventKind::Stored { .. }
        | EventKind::Named { .. }
        | EventKind::Forgotten(_) => return None,
    })
}

/// The start of the code at `span`, as events quote it.
pub fn excerpt(span: Span, program: &Program) -> String {
    program.excerpt(span)
}

/// "i = 1, j = 2".
pub(super) fn list_values(values: &[(String, String)]) -> String {
    values.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}
