//! Events in words. Code stands between backquotes.

use super::{Change, Event, EventKind, Holder, Results, Return, Span};
use crate::Program;
use crate::wording::counted;

/// How much of what a statement prints is quoted, in bytes.
const QUOTED_OUTPUT: usize = 60;

/// An event as a few words, or None for one that only serves to count or to draw.
pub fn describe(event: &Event, program: &Program) -> Option<String> {
    let code = || program.excerpt(event.span);
    let with = |values: &[_]| match values {
        [] => String::new(),
        _ => format!(", where {}", list_values(values)),
    };
    Some(match &event.kind {
        EventKind::Started { .. } => format!("started `{}`", code()),
        EventKind::Chose(text) => format!("chose `{text}`"),
        EventKind::Failed { values, .. } => format!("failed at `{}`{}", code(), with(values)),
        EventKind::Caught { values, by_try: true } => {
            format!("a `Try` caught the failure of `{}`{}", code(), with(values))
        }
        EventKind::Caught { values, by_try: false } => {
            format!("no result came of `{}`{}", code(), with(values))
        }
        EventKind::Resumed => "resumed".into(),
        EventKind::WentOn { after: Return::Else, .. } => {
            "no thread got through the `Try`, so its `else` runs".into()
        }
        EventKind::WentOn { .. } => "every result is collected".into(),
        EventKind::Succeeded(Some(result)) => format!("collected `{result}`"),
        EventKind::Succeeded(None) => "got to the end".into(),
        EventKind::Dropped(count) => format!("`Unique` dropped {}", counted(*count, "waiting thread")),
        EventKind::Printed(text) => format!("printed {:?}", &text[..text.floor_char_boundary(QUOTED_OUTPUT)]),
        EventKind::Skipped(count) => {
            format!("took {} more, which this page leaves out", counted(*count, "step"))
        }
        EventKind::Recalled { call, results, is_new } => {
            let verb = if *is_new { "worked out" } else { "recalled" };
            match results {
                Results::None => format!("{verb} `{call}`, which has no result"),
                Results::One(result) => format!("{verb} `{call}`, which is `{result}`"),
                Results::Several(results) => format!("{verb} `{call}`, whose results are `{results}`"),
            }
        }
        EventKind::Changed { name, holder, key, content, change, .. } => match (change, key) {
            (Change::Unseen, _) => return None,
            (Change::Put(Some(value)), Some(key)) => format!("`{name}` set to `{value}` at `{key}`"),
            (Change::Put(None), Some(key)) => format!("`{name}` lost its key `{key}`"),
            (_, Some(key)) => format!("`{name}` restored at `{key}`"),
            (Change::Restored, _) => format!("`{name}` restored to `{content}`"),
            (Change::Kept, _) if *holder == Holder::HashTable => format!("`{name}` kept as it is"),
            (Change::Kept, _) => format!("`{name}` kept at `{content}`"),
            _ if *holder == Holder::Unknown => format!("`{name}` narrowed to `{content}`"),
            _ => format!("`{name}` set to `{content}`"),
        },
        EventKind::Forked
        | EventKind::Passed
        | EventKind::BackedUp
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
