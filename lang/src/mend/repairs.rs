//! Looks for one word that, put in, left out or respelt, makes a declaration parse.
//!
//! The parser stops where the code can no longer be right, which may be well after the slip. So each
//! such edit near that place is parsed, and those that get through are checked in full.

use std::ops::Range;

use super::revision::{Edit, Mistake, Phase, Revision};
use super::shape::Line;
use super::suggestion::{Evidence, Suggestion};
use super::{Mender, line_around, without_advice};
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
const MOST_CHECKED: usize = 12;
/// Parsing alone is about this many times as quick as checking.
const PARSING_DISCOUNT: usize = 8;

struct Repair {
    edit: Edit,
    evidence: Evidence,
}

impl Mender<'_> {
    pub(super) fn repairs(&mut self, mistake: &Mistake) -> Vec<Suggestion> {
        let repairs = self.repairs_that_parse(mistake).into_iter().flatten().take(MOST_CHECKED);
        repairs.filter_map(|it| it.suggestion(mistake, &self.revision)).collect()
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
        let mut parsed = Vec::from_iter(stops.into_iter().zip(repairs));
        parsed.retain(|(stop, _)| stop.is_none_or(|stop| whole.start + stop >= goal));
        // Of two that mean the same, the first is shown. So a removal comes before a needless pair of brackets.
        parsed.sort_by_key(|(stop, it)| (stop.is_some(), it.evidence, !it.edit.1.is_empty()));
        Some(parsed.into_iter().map(|(_, repair)| repair).collect())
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
        let is_unused = |name: &str| self.revision.code().matches(name).nth(1).is_none();
        let end = line.words.partition_point(|(_, word)| word.start <= error.end);
        for at in (end.saturating_sub(REACH)..=end).rev().filter(|_| !line.words.is_empty()) {
            let mut add = |range: Range<usize>, text: String, evidence| {
                repairs.push(Repair { edit: (range, text), evidence })
            };
            let (before, word) =
                (at.checked_sub(1).map(|it| line.words[it].1.end), line.words.get(at).map(|it| it.1.clone()));
            for sign in lacking
                .iter()
                .chain(&SEPARATORS)
                .chain(&INNER_WORDS[..5])
                .filter(|&&it| !matches!(it, "," | "=>") || line.is_typed(at))
            {
                let opens = BRACKETS.iter().any(|pair| pair[0] == *sign);
                let space = if sign.len() > 1 || matches!(*sign, "=" | "|") { " " } else { "" };
                match (before.filter(|_| !opens), &word) {
                    (Some(before), _) => add(before..before, format!("{space}{sign}"), Evidence::Added),
                    (None, Some(word)) if opens || ["case", "else"].contains(sign) => {
                        add(word.start..word.start, format!("{sign}{space}"), Evidence::Added)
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
                add(word.start..word.start, format!("{name} "), Evidence::Added);
                add(word.start..word.start, format!("?{name}"), Evidence::Added);
            }
            if line.starts_statement(at) || line.token(at - 1) == Token::Equals {
                // These three fit round any statement, so one is missing only if its closer is there.
                let is_wanted = |it: &&&str| {
                    !matches!(**it, "Try" | "Stream" | "Unique") || declaration.contains(&format!("%{it}"))
                };
                OPENERS
                    .iter()
                    .filter(is_wanted)
                    .for_each(|opener| add(word.start..word.start, format!("{opener} "), Evidence::Added));
            }
            let text = line.text(at..at + 1);
            if let Some(before) = before.filter(|_| {
                matches!(line.token(at + 1), Token::Equals | Token::Becomes | Token::Colon)
                    || line.token(at) == Token::Text
            }) {
                add(before..before, ";".into(), Evidence::Added);
            }
            match line.token(at) {
                Token::Name | Token::CapitalName if !self.own_words.contains(text) || is_unused(text) => {
                    let keyword = nearest(text, OPENERS.into_iter().chain(INNER_WORDS));
                    keyword
                        .into_iter()
                        .for_each(|it| add(word.clone(), it.to_owned(), Evidence::Spelling(0)));
                }
                Token::Stop | Token::Comma | Token::Semicolon => {
                    [".", ",", ";"]
                        .iter()
                        .filter(|&&it| it != text)
                        .for_each(|it| add(word.clone(), it.to_string(), Evidence::Replaced));
                }
                _ => {}
            }
            // Without the full stop that ends a line, the next line would become more arguments.
            let ends_statement = line.token(at) == Token::Stop && line.token(at + 1) == Token::End;
            if line.token(at).is_punctuation() && !ends_statement {
                // A bracket that closes nothing is as likely to be spare as to have lost its opener.
                let is_stray = line.token(at).is_closing_bracket();
                add(word.clone(), String::new(), if is_stray { Evidence::Added } else { Evidence::Removed });
            }
            // In `f?x`, the `?` has become part of the first name.
            if line.token(at) == Token::Name && text.ends_with('?') {
                let before_sigil = word.end - 1..word.end - 1;
                lacking
                    .iter()
                    .chain(&[" "])
                    .for_each(|sign| add(before_sigil.clone(), sign.to_string(), Evidence::Added));
            }
        }
    }
}

impl Repair {
    fn suggestion(self, mistake: &Mistake, revision: &Revision) -> Option<Suggestion> {
        let ((range, text), code) = (self.edit, revision.code());
        let (span, old, new) = (revision.span(range.clone()), &code[range], text.trim());
        let (label, title) = match self.evidence {
            Evidence::Spelling(_) => {
                let problem =
                    Problem::error(format!("`{}` is not a word of this language", excerpt(old, "this")))
                        .label(span, "this is read as a name")
                        .help(format!("Did you mean `{new}`?"));
                return Suggestion::of(problem.fix(format!("Write `{new}`"), span, text), self.evidence);
            }
            _ if old.is_empty() && new.is_empty() => {
                ("a space may be missing here".into(), "Add a space".into())
            }
            _ if old.is_empty() => (format!("`{new}` may be missing here"), format!("Add `{new}`")),
            _ if new.is_empty() => ("this may be one too many".into(), format!("Remove the `{old}`")),
            _ => (format!("`{new}` may be meant"), format!("Write `{new}` for the `{old}`")),
        };
        let mut problem = labelled(without_advice(mistake.problem.clone()), span, label);
        problem.notes.extend(problem.help.take());
        let mut suggestion = Suggestion::of(problem.fix(&title, span, text), self.evidence)?;
        suggestion.problem.help = Some(format!("{title}, which gives {}", suggestion.result(code)));
        Some(suggestion)
    }
}

/// Adds a label, unless the problem already points there.
fn labelled(problem: Problem, span: Span, text: String) -> Problem {
    let is_shown = problem.labels.iter().any(|it| it.place.start.abs_diff(span.start) <= 1);
    if is_shown { problem } else { problem.label(span, text) }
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
