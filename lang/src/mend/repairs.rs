//! Looks for one word that, put in, left out or respelt, makes a declaration parse.
//!
//! The parser stops where the code can no longer be right, which may be well after the slip. So each
//! such edit near that place is parsed, and those that get through are checked in full.

use std::ops::Range;

use super::revision::{Edit, Mistake, Phase, Revision};
use super::shape::Line;
use super::{Mender, line_around, mended_line};
use crate::Problem;
use crate::source::Span;
use crate::syntax::token::Token;
use crate::syntax::{self, excerpt};
use crate::wording::nearest;

const OPENERS: [&str; 20] = [
    "Let", "Define", "Var", "Assign", "Match", "If", "For", "While", "Choose", "Try", "Stream", "Unique",
    "Extract", "Execute", "Example", "Expect", "Assume", "Import", "Species", "Abbrev",
];
const INNER_WORDS: [&str; 10] =
    ["case", "then", "else", "do", "from", "when", "matching", "by", "all", "not"];
const SEPARATORS: [&str; 8] = [".", ",", "=", ":=", "=>", "->", ":", "|"];
const BRACKETS: [[&str; 2]; 6] =
    [["(", ")"], ["[", "]"], ["{", "}"], ["[:", ":]"], ["<:", ":>"], ["<:%", "%:>"]];

/// How many words before the error, and on each line that it names, an edit may be.
const REACH: usize = 30;
/// How many of the edits that parse are checked in full.
const MOST_CHECKED: usize = 8;
/// Parsing alone is about this many times as quick as checking.
const PARSING_DISCOUNT: usize = 8;

struct Repair {
    edit: Edit,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Respelt,
    Added,
    Replaced,
    Removed,
}

impl Mender<'_> {
    /// What to tell of a syntax error that one word mends, and the revision with that word.
    pub(super) fn repair(&mut self, mistake: &Mistake) -> Option<(Problem, Revision)> {
        let line_end = line_around(self.code, &mistake.places[0]).end;
        let mut mending: Vec<(Repair, Revision)> = Vec::new();
        for repair in self.repairs_that_parse(mistake)?.into_iter().take(MOST_CHECKED) {
            let Some(trial) = self.attempt(std::slice::from_ref(&repair.edit)) else { break };
            if self.is_mended(&trial, mistake, |new| new.phase == Phase::Syntax && new.key.0 > line_end) {
                mending.push((repair, trial));
            }
        }
        let rank = |(repair, trial): &(Repair, Revision)| (trial.mistakes.len(), repair.kind);
        let best = mending.iter().map(rank).min()?;
        mending.retain(|it| rank(it) == best);
        // If several different words would each mend the error, we cannot know which was meant, and advise
        // none.
        let meaning = |repair: &Repair| repair.edit.1.trim().replace("Define", "Let");
        let is_clear = mending.iter().all(|it| meaning(&it.0) == meaning(&mending[0].0));
        let (repair, trial) = mending.swap_remove(0);
        let mut told = mistake.problem.clone();
        // The error's own fix left more errors than this repair does, so it is dropped together with its help.
        if told.fix.take().is_some() {
            told.help = None;
        }
        Some((if is_clear { repair.advise(&told, &self.revision) } else { told }, trial))
    }

    fn repairs_that_parse(&mut self, mistake: &Mistake) -> Option<Vec<Repair>> {
        let (code, error) = (self.revision.code(), mistake.problem.labels[0].place.range());
        let lines = lines_near(code, mistake);
        let near = lines.last()?.start..error.end.max(lines[0].end);
        let closed =
            ["Execute", "Define"].iter().find_map(|opener| closed_by_name(code, error.start, opener));
        let by_layout = declarations_around(code, near);
        let whole =
            closed.map_or(by_layout.clone(), |it| it.start.min(by_layout.start)..it.end.max(by_layout.end));
        let mut repairs: Vec<Repair> = Vec::new();
        for line in lines {
            self.repairs_in(&Line::new(code, line), &error, &code[whole.clone()], &mut repairs);
        }
        repairs.retain(|it| whole.start <= it.edit.0.start && it.edit.0.end <= whole.end);
        repairs.sort_by_key(|it| it.kind);
        *self.budget = self.budget.checked_sub(repairs.len() * whole.len() / PARSING_DISCOUNT)?;

        let edited = |Repair { edit: (range, text), .. }: &Repair| {
            [&code[whole.start..range.start], text, &code[range.end..whole.end]].concat()
        };
        let is_entry = matches!(self.revision.unit().role, crate::load::Role::Entry { .. });
        let stops = syntax::first_mistakes(&repairs.iter().map(edited).collect::<Vec<_>>(), is_entry);
        // The repair need only get the parser as far as the line of the next known error, which is another
        // slip.
        let starts = self
            .revision
            .mistakes
            .iter()
            .filter(|it| it.phase == Phase::Syntax)
            .map(|it| it.problem.labels[0].place.range());
        let goal = starts
            .map(|it| line_around(code, &it).start)
            .find(|&start| start > error.end)
            .unwrap_or(usize::MAX);
        let mut stops = stops.into_iter();
        repairs.retain(|_| stops.next().flatten().is_none_or(|stop| whole.start + stop >= goal));
        Some(repairs)
    }

    /// Adds the edits that are worth parsing, from the last word backward.
    fn repairs_in(&self, line: &Line, error: &Range<usize>, declaration: &str, repairs: &mut Vec<Repair>) {
        let count = |bracket: &str| {
            syntax::lexer::words(declaration)
                .filter(|(_, word)| declaration[word.clone()] == *bracket)
                .count()
        };
        let lacking = BRACKETS.iter().filter_map(|&[open, close]| match count(open).cmp(&count(close)) {
            std::cmp::Ordering::Equal => None,
            order => Some(if order.is_lt() { open } else { close }),
        });
        let lacking: Vec<&str> = lacking.collect();
        // A name that is unknown may be the one that a definition lacks.
        let unknown = self.revision.mistakes.iter().filter(|it| it.phase == Phase::Names).take(MOST_CHECKED);
        let unknown: Vec<&str> =
            unknown.map(|it| &self.revision.code()[it.problem.labels[0].place.range()]).collect();
        let end = line.words.partition_point(|(_, word)| word.start <= error.end);
        for at in (end.saturating_sub(REACH)..=end).rev().filter(|_| !line.words.is_empty()) {
            let mut add =
                |range: Range<usize>, text: String, kind| repairs.push(Repair { edit: (range, text), kind });
            let (before, word) =
                (at.checked_sub(1).map(|it| line.words[it].1.end), line.words.get(at).map(|it| it.1.clone()));
            for sign in lacking.iter().chain(&SEPARATORS).chain(&INNER_WORDS[..5]) {
                let opens = BRACKETS.iter().any(|pair| pair[0] == *sign);
                let space = if sign.len() > 1 || matches!(*sign, "=" | "|") { " " } else { "" };
                match (before.filter(|_| !opens), &word) {
                    (Some(before), _) => add(before..before, format!("{space}{sign}"), Kind::Added),
                    (None, Some(word)) if opens || ["case", "else"].contains(sign) => {
                        add(word.start..word.start, format!("{sign}{space}"), Kind::Added)
                    }
                    (None, _) => {}
                }
            }
            let Some(word) = word else { continue };
            let lacks_name = word.start == error.start || at > 0 && line.token(at - 1).opens_declaration();
            for name in unknown
                .iter()
                .filter(|_| lacks_name && !matches!(line.token(at), Token::Name | Token::CapitalName))
            {
                add(word.start..word.start, format!("{name} "), Kind::Added);
                add(word.start..word.start, format!("?{name}"), Kind::Added);
            }
            if line.starts_statement(at) || line.token(at - 1) == Token::Equals {
                OPENERS
                    .iter()
                    .for_each(|opener| add(word.start..word.start, format!("{opener} "), Kind::Added));
            }
            let text = line.text(at..at + 1);
            if let Some(before) = before.filter(|_| {
                matches!(line.token(at + 1), Token::Equals | Token::Becomes | Token::Colon)
                    || line.token(at) == Token::Text
            }) {
                add(before..before, ";".into(), Kind::Added);
            }
            match line.token(at) {
                Token::Name | Token::CapitalName if !self.own_words.contains(text) => {
                    let keyword = nearest(text, OPENERS.into_iter().chain(INNER_WORDS));
                    keyword.into_iter().for_each(|it| add(word.clone(), it.to_owned(), Kind::Respelt));
                }
                Token::Stop | Token::Comma | Token::Semicolon => {
                    [".", ",", ";"]
                        .iter()
                        .filter(|&&it| it != text)
                        .for_each(|it| add(word.clone(), it.to_string(), Kind::Replaced));
                }
                _ => {}
            }
            if line.token(at).is_punctuation() {
                add(word.clone(), String::new(), Kind::Removed);
            }
            // In `f?x`, the `?` has become part of the first name.
            if line.token(at) == Token::Name && text.ends_with('?') {
                let before_sigil = word.end - 1..word.end - 1;
                lacking
                    .iter()
                    .chain(&[" "])
                    .for_each(|sign| add(before_sigil.clone(), sign.to_string(), Kind::Added));
            }
        }
    }
}

impl Repair {
    fn advise(self, told: &Problem, revision: &Revision) -> Problem {
        let ((range, text), code) = (self.edit, revision.code());
        let (span, old, new) = (revision.span(range.clone()), &code[range.clone()], text.trim());
        let result =
            mended_line(code, &range, &text).map_or(".".to_owned(), |line| format!(", which gives `{line}`"));
        let (mut problem, title) = match self.kind {
            Kind::Respelt => {
                let problem =
                    Problem::error(format!("`{}` is not a word of this language", excerpt(old, "this")));
                let problem =
                    problem.label(span, "this is read as a name").help(format!("Did you mean `{new}`?"));
                return problem.fix(format!("Write `{new}`"), span, text);
            }
            Kind::Added if new.is_empty() => {
                (labelled(told, span, "a space may be missing here".into()), "Add a space".into())
            }
            Kind::Replaced => (
                labelled(told, span, format!("`{new}` may be meant")),
                format!("Write `{new}` for the `{old}`"),
            ),
            Kind::Added => {
                (labelled(told, span, format!("`{new}` may be missing here")), format!("Add `{new}`"))
            }
            Kind::Removed => {
                (labelled(told, span, "this may be one too many".into()), format!("Remove the `{old}`"))
            }
        };
        problem.notes.extend(problem.help.take());
        problem.help(format!("{title}{result}")).fix(title, span, text)
    }
}

/// Adds a label, unless the problem already points there.
fn labelled(problem: &Problem, span: Span, text: String) -> Problem {
    let is_shown = problem.labels.iter().any(|it| it.place.start.abs_diff(span.start) <= 1);
    if is_shown { problem.clone() } else { problem.clone().label(span, text) }
}

/// The error's line, the one before it, and those of its other labels; the last first.
fn lines_near(code: &str, mistake: &Mistake) -> Vec<Range<usize>> {
    let mut lines: Vec<_> =
        mistake.problem.labels.iter().map(|it| line_around(code, &it.place.range())).collect();
    let before = code[..lines[0].start].trim_end().len();
    lines.push(line_around(code, &(before..before)));
    lines.sort_by_key(|line| std::cmp::Reverse(line.start));
    lines.dedup();
    lines
}

/// From an `opener` before `offset` to the `%opener` after it. Where nothing is indented, only that shows that a
/// `Let` between them is not at the top level.
fn closed_by_name(code: &str, offset: usize, opener: &str) -> Option<Range<usize>> {
    let words = syntax::lexer::words(code).map(|(_, word)| word);
    let ends = Vec::from_iter(words.filter(|word| code[word.clone()].trim_start_matches('%') == opener));
    let (before, after) = ends.split_at(ends.partition_point(|word| word.start <= offset));
    let (open, close) = (before.last()?, after.first()?);
    (open.len() == opener.len() && close.len() > opener.len()).then_some(open.start..close.end)
}

/// The top-level declarations that `range` is in, going by which lines are indented least.
fn declarations_around(code: &str, range: Range<usize>) -> Range<usize> {
    let (mut start, mut offset, mut least_indent) = (0, 0, usize::MAX);
    for line in code.split_inclusive('\n') {
        if let Some((token, word)) =
            syntax::lexer::words(line).next().filter(|(token, _)| *token != Token::Comment)
        {
            let is_frame = matches!(token, Token::Package | Token::Export | Token::Implementation)
                || &line[word.clone()] == "%Package";
            if !is_frame {
                least_indent = least_indent.min(word.start);
            }
            if is_frame || token.opens_declaration() && word.start == least_indent {
                if offset > range.end {
                    return start..offset;
                } else if offset <= range.start {
                    start = if is_frame { offset + line.len() } else { offset };
                }
            }
        }
        offset += line.len();
    }
    start..code.len()
}
