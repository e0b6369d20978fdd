//! What people write because another language has it, and what to write here.
//!
//! The tables are the text files in `habits/`. Each line starts with a word that says what it is:
//!
//! | Line | Means |
//! | --- | --- |
//! | `say MESSAGE` | the message for the shapes below it; with no text, they are for a type error, which keeps its own |
//! | `label TEXT` | what stands beside the code, for the shapes below it |
//! | `help TEXT` | how it is written here, for the shapes up to the next empty line |
//! | `capital` | short for the `say`, `label` and `help` of [`CAPITAL_AS_VALUE`], which the parser also uses |
//! | `see SHAPE ==> TEMPLATE` | no correct program has this [shape](super::shape); the edit may be left out |
//! | `try SHAPE ==> TEMPLATE` | a correct one may have it, so it is told of only if the edit mends the error |
//!
//! Shapes are looked for only near an error. An edit that uses a package of the library also imports it.
//!
//! A `see` shape is reported even when no edit works, so it must never fit correct code. Anything doubtful is a
//! `try`. Give each new shape a paragraph in `tests/slips/`.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::revision::{Edit, Mistake, Phase, Revision};
use super::shape::{self, Line};
use super::{line_around, mended_line, touch};
use crate::Problem;
use crate::names::offering;
use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::syntax::{CAPITAL_AS_VALUE, excerpt};

const TABLES: [&str; 9] = [
    include_str!("habits/astarte.txt"),
    include_str!("habits/python.txt"),
    include_str!("habits/c.txt"),
    include_str!("habits/functional.txt"),
    include_str!("habits/prolog.txt"),
    include_str!("habits/methods.txt"),
    include_str!("habits/functions.txt"),
    include_str!("habits/operators.txt"),
    include_str!("habits/slips.txt"),
];

/// No person types a longer line.
const LONGEST_LINE: usize = 1000;
/// How many words before the end of an error a habit may start.
const REACH: usize = 40;
/// How many habits are considered for one error.
const MOST_SIGHTINGS: usize = 12;

/// The tables are parsed on first use, so only a program with an error pays for them.
static HABITS: LazyLock<Vec<Habit>> = LazyLock::new(|| TABLES.into_iter().flat_map(read).collect());

#[derive(Clone, Default)]
struct Habit {
    message: &'static str,
    label: &'static str,
    help: &'static str,
    shape: Vec<&'static str>,
    template: Option<&'static str>,
    is_sure: bool,
}

fn read(table: &'static str) -> Vec<Habit> {
    let (mut habits, mut current) = (Vec::new(), Habit::default());
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let (kind, text) = line.split_once(' ').map_or((line, ""), |(kind, text)| (kind, text.trim()));
        match kind {
            "say" => current.message = text,
            "capital" => [current.message, current.label, current.help] = CAPITAL_AS_VALUE,
            "label" => current.label = text,
            "help" | "" => current.help = text,
            _ => {
                let (shape, template) =
                    text.split_once("==>").map_or((text, None), |it| (it.0, Some(it.1.trim())));
                let shape = shape.split_whitespace().collect();
                habits.push(Habit { shape, template, is_sure: kind == "see", ..current.clone() });
            }
        }
    }
    habits
}

/// A place where the code has a habit's shape.
#[derive(Clone)]
pub struct Sighting {
    pub range: Range<usize>,
    pub is_sure: bool,
    /// None to keep the error's own.
    message: Option<String>,
    /// The `say` line that it stands under.
    topic: &'static str,
    label: &'static str,
    help: String,
    rewritten: Option<String>,
    /// The packages of the library that the rewritten code uses.
    packages: Vec<&'static str>,
}

/// The habits that may have caused an error: those that start first, and among them the longest first.
pub fn near(code: &str, mistake: &Mistake, own_words: &FxHashSet<&str>) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for (line, last_start) in lines_of(code, mistake) {
        let line = Line::new(code, line);
        let end = line.words.partition_point(|(_, word)| word.start <= last_start);
        for start in end.saturating_sub(REACH)..end {
            let first = sightings.len();
            sightings.extend(HABITS.iter().filter_map(|habit| habit.at(&line, start, own_words)));
            sightings[first..].sort_by_key(|it| std::cmp::Reverse(it.range.end));
        }
    }
    let all = sightings.clone();
    sightings.retain(|it| !it.gives_way(&all) && (it.message.is_some() || mistake.phase == Phase::Types));
    // If a long line has too many sightings, the doubtful ones that do not touch the error are dropped.
    let error = mistake.problem.labels[0].place.range();
    if sightings.len() > MOST_SIGHTINGS {
        sightings.retain(|it| it.is_sure || touch(&it.range, &error));
    }
    sightings.truncate(MOST_SIGHTINGS);
    sightings
}

/// The lines in which to look, each with the last byte at which a habit may start.
fn lines_of(code: &str, mistake: &Mistake) -> Vec<(Range<usize>, usize)> {
    let labels = &mistake.problem.labels;
    let places = labels.iter().filter(|it| it.place.file == labels[0].place.file).map(|it| it.place.range());
    let mut lines: Vec<_> = places.map(|place| (line_around(code, &place), place.end + 1)).collect();
    // The parser may notice a slip only on the line after it, so the previous line is searched too.
    if mistake.phase == Phase::Syntax {
        let before = code[..lines[0].0.start].trim_end().len();
        lines.push((line_around(code, &(before..before)), before));
    }
    lines.retain(|(line, _)| line.len() <= LONGEST_LINE);
    lines.sort_by_key(|(line, last_start)| (line.start, std::cmp::Reverse(*last_start)));
    lines.dedup_by_key(|(line, _)| line.start);
    lines
}

impl Habit {
    fn at(&self, line: &Line, start: usize, own_words: &FxHashSet<&str>) -> Option<Sighting> {
        let captures = line.fit(&self.shape, start)?;
        let word =
            captures.iter().find(|(piece, _)| shape::is_word(piece)).map(|(_, word)| line.text(word.clone()));
        if word.is_some_and(|word| own_words.contains(word)) {
            return None;
        }
        let rewritten = self.template.map(|template| line.fill(template, &captures));
        let names = Vec::from_iter(
            rewritten.iter().flat_map(|code| words(code).map(|(_, word)| code[word].trim_matches('_'))),
        );
        let is_defined = |name: &str| matches!(names[..], ["Define" | "Let" | "Var", it, ..] if it == name);
        let mut packages: Vec<_> = names
            .iter()
            .copied()
            .filter(|name| !own_words.contains(name) && !is_defined(name))
            .filter_map(offering)
            .collect();
        packages.sort_unstable();
        packages.dedup();
        Some(Sighting {
            range: line.bytes(shape::extent(&captures)),
            is_sure: self.is_sure,
            message: Some(line.fill(self.message, &captures)).filter(|it| !it.is_empty()),
            topic: self.message,
            label: self.label,
            help: line.fill(self.help, &captures),
            rewritten,
            packages,
        })
    }
}

impl Sighting {
    pub fn is_like(&self, other: &Sighting) -> bool {
        std::ptr::eq(self.topic, other.topic)
    }

    /// Whether a sure habit starts at the same word, and says something else or takes in more.
    fn gives_way(&self, all: &[Sighting]) -> bool {
        let sure = || all.iter().filter(|it| it.is_sure && it.range.start == self.range.start);
        let is_wider = |it: &Sighting| it.range.end > self.range.end && it.rewritten.is_none();
        sure().any(is_wider) || !self.is_sure && sure().next().is_some() && !sure().any(|it| it.is_like(self))
    }

    /// The least change that gives the rewritten code, and an `Import` for each package that it needs.
    pub fn edits(&self, revision: &Revision) -> Option<Vec<Edit>> {
        let (old, new) = (&revision.code()[self.range.clone()], self.rewritten.as_deref()?);
        let same = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs
                .take_while(|(one, other)| one == other && !one.is_alphanumeric())
                .map(|(it, _)| it.len_utf8())
                .sum()
        };
        let front = same(&mut old.chars().zip(new.chars()));
        let back = same(&mut old[front..].chars().rev().zip(new[front..].chars().rev()));
        let change =
            (self.range.start + front..self.range.end - back, new[front..new.len() - back].to_owned());
        let start = revision.unit().package.start.range();
        let imports =
            self.imports(revision).into_iter().map(|it| (start.clone(), format!("Import \"{it}\".\n")));
        (old != new).then(|| imports.chain([change]).collect())
    }

    fn imports(&self, revision: &Revision) -> Vec<&'static str> {
        self.packages.iter().copied().filter(|package| !revision.imports(package)).collect()
    }

    /// Its line, and those after it that are indented further or only close something.
    pub fn block(&self, code: &str) -> Range<usize> {
        let first = line_around(code, &self.range);
        let indent = |line: &str| line.len() - line.trim_start().len();
        let belongs = |line: &&str| {
            let word = words(line).next().map(|(token, word)| (token, &line[word]));
            word.is_none_or(|(token, word)| match indent(line).cmp(&indent(&code[first.clone()])) {
                std::cmp::Ordering::Equal => {
                    token.is_closing_bracket()
                        || matches!(
                            token,
                            Token::Closer | Token::Else | Token::Then | Token::Bar | Token::Case
                        )
                        || matches!(word, "elif" | "except" | "finally" | "done" | "end" | "in")
                }
                order => order.is_gt(),
            })
        };
        let later = code[first.end..].split('\n').skip(1).take_while(belongs);
        first.start..first.end + later.map(|line| line.len() + 1).sum::<usize>()
    }

    /// The message for this habit. It offers the edit only if the edit `works`.
    pub fn problem(&self, mistake: &Mistake, revision: &Revision, works: bool) -> Problem {
        let mut problem = match &self.message {
            Some(message) => Problem::error(message).label(revision.span(self.range.clone()), self.label),
            None => mistake.problem.clone(),
        };
        (problem.fix, problem.help) = (None, None);
        let Some((edits, new)) = self.edits(revision).zip(self.rewritten.as_deref()).filter(|_| works) else {
            let sketch = self
                .rewritten
                .iter()
                .filter(|_| self.help.is_empty())
                .map(|new| format!("Here it is `{new}`."));
            return problem.help(sketch.chain([self.help.clone()]).collect::<String>());
        };
        let old = excerpt(&revision.code()[self.range.clone()], "...");
        let title = if new.is_empty() { format!("Remove `{old}`") } else { format!("Write `{new}`") };
        let advice = match mended_line(revision.code(), &self.range, new) {
            _ if new.is_empty() => title.clone(),
            Some(line) => format!("Write `{line}`"),
            None => format!("{title} in place of `{old}`"),
        };
        let imports: String =
            self.imports(revision).iter().map(|it| format!(", with `Import \"{it}\".` at the top")).collect();
        problem.notes.extend((!self.help.is_empty()).then(|| self.help.clone()));
        let problem = problem.help(advice + &imports);
        edits
            .into_iter()
            .fold(problem, |problem, (range, text)| problem.fix(&title, revision.span(range), text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_sure_habit_is_seen_in_the_library() {
        for package in crate::library::packages() {
            let mut sources = crate::Sources::default();
            let (file, _) = sources.add_library(package);
            let (code, names) = (sources.code(file), crate::names::Names::default());
            let own_words = super::super::own_words(code, &names, &sources);
            for (end, _) in code.match_indices('\n') {
                let line = Line::new(code, line_around(code, &(end..end)));
                for habit in HABITS.iter().filter(|it| it.is_sure) {
                    let seen = (0..line.words.len()).find_map(|at| habit.at(&line, at, &own_words));
                    assert!(seen.is_none(), "{:?} in {}", habit.shape, line.text(0..line.words.len()));
                }
            }
        }
    }

    #[test]
    fn every_template_uses_only_what_its_shape_matches() {
        for Habit { message, help, shape, template, is_sure, .. } in HABITS.iter() {
            assert!(template.is_some() || *is_sure && !help.is_empty(), "{shape:?} has no advice");
            let pieces = [message, help, &template.unwrap_or_default()].map(|text| text.split('~').skip(1));
            for piece in pieces.into_iter().flatten().filter(|it| shape::is_word(it)) {
                let piece = piece.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap();
                let is_matched =
                    |it: &&str| it.strip_prefix('~').is_some_and(|it| it.eq_ignore_ascii_case(piece));
                let is_word = piece == "word" && shape.iter().any(|it| shape::is_word(it));
                assert!(
                    piece == "all" || is_word || shape.iter().any(is_matched),
                    "{shape:?} has no ~{piece}"
                );
            }
            // This panics at a piece that it does not know.
            shape.iter().for_each(|piece| drop(Line::new("x", 0..1).fit(&[piece], 0)));
        }
    }
}
