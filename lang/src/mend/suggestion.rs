//! An edit that may mend an error, with the message to give if it does.

use std::ops::Range;

use super::line_around;
use super::revision::{Edit, Revision};
use crate::Problem;
use crate::syntax::lexer::words;

/// How long a line may be, to be quoted whole.
const LONGEST_QUOTE: usize = 90;
/// How many bytes of a longer line are quoted on each side of an edit.
const CONTEXT: usize = 25;
/// Comparing two lists of words takes quadratic time.
const MOST_COMPARED: usize = 100;

#[derive(Clone)]
pub struct Suggestion {
    /// It has no fix if the edit might change the meaning. The edit then only shows that the message is true.
    pub problem: Problem,
    pub edits: Vec<Edit>,
    pub evidence: Evidence,
}

/// What speaks for a suggestion before it is tried, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The code has a shape that no correct program has.
    Sure,
    /// It is the fix of the phase that found the error, or that of a habit.
    Known,
    /// A name or a keyword is spelt alike. The number grows with the difference.
    Spelling(usize),
    /// With one word added, replaced or removed, the code parses.
    Added,
    Replaced,
    Removed,
}

impl Suggestion {
    /// The problem's own fix, if it has one.
    pub fn of(problem: Problem, evidence: Evidence) -> Option<Self> {
        let edits = problem.fix.as_ref()?.edits.iter().map(|(span, text)| (span.range(), text.clone()));
        Some(Self { edits: edits.collect(), problem, evidence })
    }

    /// How many words it adds, replaces or removes. An `Import` counts only if it is all that is added.
    pub fn size(&self, code: &str) -> usize {
        let spelt = |text| Vec::from_iter(words(text).take(MOST_COMPARED).map(|(_, word)| &text[word]));
        let size = |edit| {
            let (range, text): &Edit = edit;
            strsim::generic_levenshtein(&spelt(&code[range.clone()]), &spelt(text))
        };
        self.edits.iter().filter(|edit| !is_import(edit)).map(size).sum::<usize>().max(1)
    }

    /// What it makes of its line, in backquotes, and the `Import`s that go with that.
    pub fn result(&self, code: &str) -> String {
        let (imports, mut changes): (Vec<&Edit>, Vec<&Edit>) =
            self.edits.iter().partition(|it| is_import(it));
        changes.sort_by_key(|(range, _)| range.start);
        let quote = changes.first().map(|(first, _)| line_around(code, first)).map(|line| {
            changes.retain(|(range, _)| range.start <= line.end);
            format!("`{}`", mended_line(code, line, &changes))
        });
        let imports = imports.iter().map(|(_, text)| format!("`{}` at the top", text.trim()));
        Vec::from_iter(quote.into_iter().chain(imports)).join(", with ")
    }
}

/// Only an `Import` is put in as a line of its own.
pub fn is_import((_, text): &Edit) -> bool {
    text.ends_with('\n')
}

/// The line with its `changes`, of which there is at least one. A long one is cut down to what is near them.
fn mended_line(code: &str, line: Range<usize>, changes: &[&Edit]) -> String {
    let reach = if code[line.clone()].trim().len() <= LONGEST_QUOTE { line.len() } else { CONTEXT };
    let start = code.ceil_char_boundary(changes[0].0.start.saturating_sub(reach)).max(line.start);
    let end = code.floor_char_boundary(changes[changes.len() - 1].0.end + reach).min(line.end);
    let (mut mended, mut copied) = (String::new(), start);
    for (range, text) in changes {
        mended.extend([code.get(copied..range.start).unwrap_or_default(), text]);
        copied = range.end;
    }
    mended += code.get(copied..end).unwrap_or_default();
    let cut = |is_cut| if is_cut { "…" } else { "" };
    [cut(start > line.start), mended.trim(), cut(end < line.end)].concat()
}

/// The message for edits that are equally likely and mean different things. It has no fix, so that no tool
/// chooses for the writer.
pub fn with_readings(mut problem: Problem, readings: &[&Suggestion], revision: &Revision) -> Problem {
    problem.fix = None;
    let lines = readings.iter().map(|it| format!("\n  {}", it.result(revision.code())));
    problem.help(format!(
        "Each of these mends it, but they differ. Write the one you mean:{}",
        String::from_iter(lines)
    ))
}
