//! Tells a student's own lines from those that the handout gave.

use std::collections::HashSet;
use std::path::Path;

use astarte_kit::judge::Compiled;
use astarte_lang::Tangled;
use astarte_lang::analysis::{Class, words};
use astarte_lang::wording::{counted, quoted_code};
use astarte_tangle::Format;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::prose::paragraphs;
use crate::exercise::{Exercise, handout};
use crate::system::manual;

/// Matching lines up takes quadratic time. Past this many, a line is given if the handout has it anywhere.
const MOST_ALIGNED_LINES: usize = 5000;
/// Anyone might write a shorter solution word for word.
const SHORTEST_TELLING_SOLUTION: usize = 3;

/// What a submission is compared with.
#[derive(Default)]
pub struct Handout {
    pub text: String,
    lines: Vec<Line>,
    paragraphs: HashSet<String>,
    /// The words of the lines that the solution keeps, as opposed to those that it replaces.
    lasting: HashSet<String>,
    /// The lines of each solution that students can find.
    published: Vec<Vec<String>>,
}

/// A line of code.
pub struct Line {
    pub text: String,
    /// Its tokens, without spacing or comments. Empty for a line that holds no code.
    words: String,
    pub is_given: bool,
}

/// A submission's code beside the handout's.
pub struct Comparison<'a> {
    pub lines: Vec<Line>,
    /// The given lines of code that are gone or changed.
    pub missing: Vec<&'a str>,
}

impl Handout {
    /// Empty where the exercise has no master to cut it from.
    pub fn of(exercise: &Exercise) -> Self {
        let Some((master, handout)) =
            exercise.read_solution().ok().and_then(|it| cut(exercise.document(), &it))
        else {
            return Self::default();
        };
        let folders = manual::example_names().into_iter().map(|name| Path::new(manual::EXAMPLES).join(name));
        let examples = folders.filter_map(|folder| manual::files_under(&folder).ok()).flatten();
        let masters = examples.filter(|(name, bytes)| handout::is_master(bytes, Format::of_path(name)));
        let masters = masters.filter_map(|(name, bytes)| cut(&name.to_string_lossy(), bytes));
        let own = exercise.shows_solution().then(|| (master.clone(), handout.clone()));
        let published = masters.chain(own).map(|(master, handout)| solution_lines(&master, &handout));
        Self {
            lines: lines(&handout),
            paragraphs: prose(&handout).into_iter().collect(),
            text: handout.text().to_owned(),
            lasting: lines(&master).into_iter().map(|line| line.words).collect(),
            published: published.filter(|lines| lines.len() >= SHORTEST_TELLING_SOLUTION).collect(),
        }
    }

    pub fn compare(&self, work: &Tangled) -> Comparison<'_> {
        let mut lines = lines(work);
        let given: Vec<&str> = self.lines.iter().map(Line::key).collect();
        let known: HashSet<&str> = given.iter().copied().collect();
        let (places, keys): (Vec<usize>, Vec<&str>) =
            lines.iter().map(Line::key).enumerate().filter(|(_, key)| known.contains(key)).unzip();
        let (mut is_kept, mut matched) = (vec![true; given.len()], places.clone());
        if given.len().max(keys.len()) <= MOST_ALIGNED_LINES {
            is_kept.fill(false);
            matched.clear();
            for step in capture_diff_slices(Algorithm::Myers, &given, &keys) {
                if let DiffOp::Equal { old_index, new_index, len } = step {
                    is_kept[old_index..][..len].fill(true);
                    matched.extend(&places[new_index..][..len]);
                }
            }
        }
        // A line that has only moved is not missing.
        let present: HashSet<&str> = keys.into_iter().collect();
        let is_missing = |line: &Line| {
            !line.words.is_empty() && self.lasting.contains(&line.words) && !present.contains(line.key())
        };
        let gone = self.lines.iter().zip(is_kept).filter(|(line, is_kept)| !is_kept && is_missing(line));
        let missing = gone.map(|(line, _)| line.text.trim()).collect();
        matched.into_iter().for_each(|index| lines[index].is_given = true);
        Comparison { lines, missing }
    }

    /// The paragraphs of a document that the handout does not have.
    pub fn new_prose(&self, work: &Tangled) -> Vec<String> {
        prose(work).into_iter().filter(|paragraph| !self.paragraphs.contains(paragraph)).collect()
    }

    /// What the instructor should know about a program's code.
    pub fn remarks_on(&self, work: &Tangled, compiled: &Compiled) -> Vec<String> {
        let (Comparison { lines, missing }, mut remarks) = (self.compare(work), Vec::new());
        if let [first, ..] = missing[..] {
            let count = counted(missing.len(), "line");
            remarks.push(format!(
                "Given code is changed or gone: {count}, starting with {}.",
                quoted_code(first)
            ));
        }
        if let count @ 1.. = compiled.unmarked_lines {
            remarks.push(format!("A `%+` mark seems to be forgotten on {} or more.", counted(count, "line")));
        }
        let written: HashSet<&String> = lines.iter().map(|line| &line.words).collect();
        if self.published.iter().any(|solution| solution.iter().all(|line| written.contains(line))) {
            remarks.push("It holds a published solution, word for word.".into());
        }
        remarks
    }
}

impl Line {
    fn key(&self) -> &str {
        if self.words.is_empty() { self.text.trim() } else { &self.words }
    }
}

/// A master and its handout.
fn cut(name: &str, master: &[u8]) -> Option<(Tangled, Tangled)> {
    let handout = handout::cut(master, Format::of_path(name.as_ref())).ok()?;
    Some((Tangled::new(name, master), Tangled::new(name, &handout)))
}

fn prose(file: &Tangled) -> Vec<String> {
    file.document().map(paragraphs).unwrap_or_default()
}

/// The code of a document in the order written. There is none if it cannot be read.
fn lines(file: &Tangled) -> Vec<Line> {
    let Some(document) = file.document() else { return Vec::new() };
    let line = |text: &str| {
        let tokens = words(text).filter(|(class, _)| *class != Class::Comment);
        let words = tokens.map(|(_, range)| &text[range]).collect::<Vec<_>>().join(" ");
        Line { text: text.to_owned(), words, is_given: false }
    };
    document.as_written().code.text().lines().map(line).collect()
}

/// The lines of code that a master has and its handout does not.
fn solution_lines(master: &Tangled, handout: &Tangled) -> Vec<String> {
    let given: HashSet<String> = lines(handout).into_iter().map(|line| line.words).collect();
    lines(master)
        .into_iter()
        .map(|line| line.words)
        .filter(|it| !it.is_empty() && !given.contains(it))
        .collect()
}
