//! What people write because another language has it, and what to write here.
//!
//! The tables are the text files in `habits/`. Each line starts with a word that says what it is:
//!
//! | Line | Means |
//! | --- | --- |
//! | `say MESSAGE` | the message for the shapes below it; with no text, the error keeps its own |
//! | `label TEXT` | what stands beside the code, for the shapes below it |
//! | `help TEXT` | how it is written here, for the shapes up to the next empty line |
//! | `capital` | short for the `say`, `label` and `help` of [`CAPITAL_AS_VALUE`], which the parser also uses |
//! | `see SHAPE ==> TEMPLATE` | no correct program has this [shape](super::shape); the edit may be left out |
//! | `try SHAPE ==> TEMPLATE` | a correct one may have it, so it is told of only if the edit mends the error |
//! | `else ==> TEMPLATE` | another edit for the shape above, which is taken only if it leaves fewer errors |
//!
//! With `-->` for `==>`, the edit is tried but never offered, and the message has only the `help`. So `xs[i]` is
//! known for what it is because `xs#i` compiles, but only the writer knows whether `i` counts from 0.
//!
//! Write `==>` only if the edit is small and cannot change the meaning. To translate a whole expression, or to
//! guess, is the writer's job: say how in the `help`.
//!
//! The template `~recased` changes the case of a name's first letter, and `~renamed` does so all through the
//! file. An edit that uses a package of the library also imports it.
//!
//! Shapes are looked for only near an error. A `see` shape is reported even when no edit works, so it must never
//! fit correct code. Anything doubtful is a `try`. Give each new shape a paragraph in `tests/slips/`.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::revision::{Edit, Mistake, Phase, Revision};
use super::shape::{self, Captures, Line};
use super::suggestion::{Evidence, Suggestion};
use super::{line_around, touch};
use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::syntax::{CAPITAL_AS_VALUE, excerpt, with_other_case};
use crate::{Problem, catalogue};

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
/// Finding an error's place in the original takes a step for each edit.
const MOST_RENAMED: usize = 200;

/// The tables are parsed on first use, so only a program with an error pays for them.
static HABITS: LazyLock<Vec<Habit>> = LazyLock::new(|| TABLES.into_iter().flat_map(read).collect());
/// These are looked for only near a clash of types.
static CLASHES: LazyLock<Vec<Habit>> = LazyLock::new(|| read(include_str!("habits/clashes.txt")));

#[derive(Clone, Copy, Default)]
struct Wording {
    message: &'static str,
    label: &'static str,
    help: &'static str,
}

struct Habit {
    shape: Vec<&'static str>,
    is_sure: bool,
    wording: Wording,
    templates: Vec<Template>,
}

struct Template {
    text: &'static str,
    is_offered: bool,
    wording: Wording,
}

fn read(table: &'static str) -> Vec<Habit> {
    let (mut habits, mut wording) = (Vec::new(), Wording::default());
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let (kind, text) = line.split_once(' ').map_or((line, ""), |(kind, text)| (kind, text.trim()));
        match kind {
            "say" => wording.message = text,
            "capital" => [wording.message, wording.label, wording.help] = CAPITAL_AS_VALUE,
            "label" => wording.label = text,
            "help" | "" => wording.help = text,
            _ => {
                let offered = text.split_once("==>");
                let edit = offered.or(text.split_once("-->"));
                if kind != "else" {
                    let shape = edit.map_or(text, |it| it.0).split_whitespace().collect();
                    habits.push(Habit { shape, is_sure: kind == "see", wording, templates: Vec::new() });
                }
                let template =
                    edit.map(|it| Template { text: it.1.trim(), is_offered: offered.is_some(), wording });
                habits.last_mut().expect("an `else` follows a shape").templates.extend(template);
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
    habit: &'static Habit,
    line: Range<usize>,
    captures: Captures,
}

/// The habits that may have caused an error: those that start first, and among them the longest first.
pub fn near(code: &str, mistake: &Mistake, own_words: &FxHashSet<&str>) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    let clashes = if mistake.phase == Phase::Types { &CLASHES[..] } else { &[] };
    for (line, last_start) in lines_of(code, mistake) {
        let line = Line::new(code, line);
        let end = line.words.partition_point(|(_, word)| word.start <= last_start);
        for start in end.saturating_sub(REACH)..end {
            let first = sightings.len();
            sightings
                .extend(HABITS.iter().chain(clashes).filter_map(|habit| habit.at(&line, start, own_words)));
            sightings[first..].sort_by_key(|it| std::cmp::Reverse(it.range.end));
        }
    }
    let all = sightings.clone();
    sightings.retain(|it| !it.gives_way(&all));
    // If a long line has too many sightings, the doubtful ones that touch none of the error's labels are dropped.
    let is_at_label =
        |it: &Sighting| mistake.problem.labels.iter().any(|label| touch(&it.range, &label.place.range()));
    if sightings.len() > MOST_SIGHTINGS {
        sightings.retain(|it| it.is_sure || is_at_label(it));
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
    fn at(&'static self, line: &Line, start: usize, own_words: &FxHashSet<&str>) -> Option<Sighting> {
        let captures = line.fit(&self.shape, start)?;
        // A name that the program defines is in the right case there, and is no slip for one of the library's.
        let may_recase = || {
            let (name, other) = (line.text(start..start + 1), line.fill("~recased", &captures));
            let is_other_own = own_words.contains(&*other);
            match own_words.contains(name) {
                true => is_other_own && !line.token(start.wrapping_sub(1)).opens_declaration(),
                false => {
                    is_other_own || catalogue::has(&other) || words(&other).any(|it| it.0.is_reserved_word())
                }
            }
        };
        let recases = self.templates.first().is_some_and(|it| it.text.contains("~recased"));
        // In a program that defines `Print`, `print` is a slip for that, and comes from no other language.
        let word = line.fill("~word", &captures);
        let is_own = own_words.contains(&*word) || own_words.contains(&*with_other_case(&word));
        if is_own || recases && !may_recase() {
            return None;
        }
        let range = line.bytes(shape::extent(&captures));
        Some(Sighting {
            range,
            is_sure: self.is_sure,
            habit: self,
            line: line.bytes(0..line.words.len()),
            captures,
        })
    }
}

impl Sighting {
    /// Whether a sure habit starts at the same word, and says something else or takes in more.
    fn gives_way(&self, all: &[Sighting]) -> bool {
        let sure = || all.iter().filter(|it| it.is_sure && it.range.start == self.range.start);
        let is_wider = |it: &Sighting| it.range.end > self.range.end && it.habit.templates.is_empty();
        let is_alike = |it: &Sighting| it.habit.wording.message == self.habit.wording.message;
        sure().any(is_wider) || !self.is_sure && sure().next().is_some() && !sure().any(is_alike)
    }

    fn fill(&self, text: &str, code: &str) -> String {
        Line::new(code, self.line.clone()).fill(text, &self.captures)
    }

    /// The habit's edits, in the order in which they are preferred.
    pub fn suggestions(
        &self,
        mistake: &Mistake,
        revision: &Revision,
        own_words: &FxHashSet<&str>,
    ) -> Vec<Suggestion> {
        let code = revision.code();
        let suggestion = |template: &Template| {
            let (new, old) = (self.fill(template.text, code), &code[self.range.clone()]);
            let (edits, title) = match template.text {
                "~renamed" => {
                    (renaming(code, &new)?, format!("Call it `{new}`, here and wherever it is used"))
                }
                _ if new == old => return None,
                _ if new.is_empty() => {
                    (vec![(self.range.clone(), new)], format!("Remove `{}`", excerpt(old, "...")))
                }
                _ => {
                    let mut edits = imports_for(old, &new, revision, own_words);
                    edits.push(least_change(self.range.start, old, &new));
                    (edits, format!("Write `{new}`"))
                }
            };
            let evidence = if self.is_sure { Evidence::Sure } else { Evidence::Known };
            let mut suggestion =
                Suggestion { problem: self.worded(template.wording, mistake, revision), edits, evidence };
            if template.is_offered {
                let shows_line = title.starts_with("Write");
                let help = if shows_line {
                    format!("Write {}", suggestion.result(code))
                } else {
                    title.clone() + if title.ends_with('`') { "" } else { "." }
                };
                let mut problem = suggestion.problem;
                problem.notes.extend(problem.help.replace(help));
                let add =
                    |it: Problem, (range, text): &Edit| it.fix(&title, revision.span(range.clone()), text);
                suggestion.problem = suggestion.edits.iter().fold(problem, add);
            }
            Some(suggestion)
        };
        self.habit.templates.iter().filter_map(suggestion).collect()
    }

    /// The message for a sure habit whose edits do not work, or that has none.
    pub fn in_words(&self, mistake: &Mistake, revision: &Revision) -> Problem {
        let mut problem = self.worded(self.habit.wording, mistake, revision);
        // The usual name is for lists.
        let template = self.habit.templates.first().filter(|_| mistake.container.is_none());
        let sketch = template.map(|it| self.fill(it.text, revision.code()));
        problem.help = problem.help.or(sketch.map(|new| format!("Here it is `{new}`.")));
        problem
    }

    fn worded(&self, wording: Wording, mistake: &Mistake, revision: &Revision) -> Problem {
        let mut problem = match wording.message {
            "" => mistake.problem.clone(),
            message => Problem::error(self.fill(message, revision.code()))
                .label(revision.span(self.range.clone()), wording.label),
        };
        problem.fix = None;
        problem.help = Some(self.fill(wording.help, revision.code())).filter(|it| !it.is_empty());
        problem
    }

    /// A habit that has no edit is a whole construct, which takes in its [block](Self::block).
    pub fn reach(&self, code: &str) -> Range<usize> {
        self.range.start..if self.habit.templates.is_empty() { self.block(code).end } else { self.range.end }
    }

    pub fn message(&self) -> &'static str {
        self.habit.wording.message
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
}

/// The edit that turns `old`, which stands at `start`, into `new`. It leaves out the words at each end that stay.
fn least_change(start: usize, old: &str, new: &str) -> Edit {
    let cuts = |text| Vec::from_iter(words(text).flat_map(|(_, word)| [word.start, word.end]));
    let (old_cuts, new_cuts) = (cuts(old), cuts(new));
    let fronts = old_cuts.iter().zip(&new_cuts).take_while(|&(&one, &other)| old[..one] == new[..other]);
    let front = fronts.last().map_or(0, |(&cut, _)| cut);
    let backs = old_cuts.iter().rev().zip(new_cuts.iter().rev());
    let backs = backs.take_while(|&(&one, &other)| one.min(other) >= front && old[one..] == new[other..]);
    let back = backs.last().map_or(0, |(cut, _)| old.len() - cut);
    (start + front..start + old.len() - back, new[front..new.len() - back].to_owned())
}

/// An `Import` for each package of the library that the `new` code uses and the file lacks.
fn imports_for(old: &str, new: &str, revision: &Revision, own_words: &FxHashSet<&str>) -> Vec<Edit> {
    let names = Vec::from_iter(words(new).map(|(_, word)| &new[word]));
    // In `sum = 0` and `int sum = 0`, the name is the writer's own, although the library has it too.
    let is_defined = |name: &str| {
        matches!(names[..], ["Define" | "Let" | "Var", it, ..] if it == name)
            || words(old).next().is_some_and(|(_, first)| old[first] == *name)
    };
    let unknown = names.iter().filter(|name| !is_defined(name)).map(|name| name.trim_matches('_'));
    let unknown = unknown.filter(|name| !own_words.contains(name));
    let packages =
        BTreeSet::from_iter(unknown.filter_map(catalogue::offering).filter(|it| !revision.imports(it)));
    let start = revision.unit().package.start.range();
    packages.iter().map(|it| (start.clone(), format!("Import \"{it}\".\n"))).collect()
}

/// The edits that give the name `new` to all that now has it in the other case. There are none if the file defines
/// `new` already, or if an `Expect` has fixed the old name.
fn renaming(code: &str, new: &str) -> Option<Vec<Edit>> {
    use Token::*;
    let (old, mut edits, mut previous) = (with_other_case(new), Vec::new(), End);
    for (token, word) in words(code) {
        let name = word.start + usize::from(token == Binder)..word.end;
        let is_defined = token == Binder || matches!(previous, Define | Let | Var | Species);
        match &code[name.clone()] {
            text if text == new && is_defined || text == old && previous == Expect => return None,
            text if text == old => edits.push((name, new.to_owned())),
            _ => {}
        }
        previous = token;
    }
    Some(edits).filter(|it| it.len() <= MOST_RENAMED)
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
        for Habit { shape, is_sure, wording, templates } in HABITS.iter().chain(CLASHES.iter()) {
            assert!(!templates.is_empty() || *is_sure && !wording.help.is_empty(), "{shape:?} has no advice");
            assert!(
                templates.iter().all(|it| it.is_offered || !it.wording.help.is_empty()),
                "{shape:?} has no help"
            );
            let texts = templates.iter().flat_map(|it| [it.text, it.wording.message, it.wording.help]);
            let texts = texts.chain([wording.message, wording.help]);
            for piece in texts.flat_map(|text| text.split('~').skip(1)).filter(|it| shape::is_word(it)) {
                let piece = piece.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap();
                let is_matched = |it: &&str| it.strip_prefix('~').is_some_and(|it| it == piece);
                let is_word = piece == "word" && shape.iter().any(|it| shape::is_word(it));
                assert!(
                    matches!(piece, "all" | "recased" | "renamed") || is_word || shape.iter().any(is_matched),
                    "{shape:?} has no ~{piece}"
                );
            }
            // This panics at a piece that it does not know.
            shape.iter().for_each(|piece| drop(Line::new("x", 0..1).fit(&[piece], 0)));
        }
    }
}
