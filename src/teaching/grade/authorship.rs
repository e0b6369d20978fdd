//! Tells a student's own lines from those that the handout gave.

use std::collections::HashSet;
use std::hash::Hash;
use std::path::Path;

use astarte_kit::judge::Compiled;
use astarte_lang::Tangled;
use astarte_lang::analysis::{Class, words};
use astarte_lang::wording::{counted, quoted_code};
use astarte_tangle::Format;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::prose::{Writing, paragraphs};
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
    paragraphs: Vec<String>,
    /// The words of the lines that the solution keeps, as opposed to those that it replaces.
    lasting: HashSet<String>,
    /// The lines of each solution that students can find.
    published: Vec<Vec<String>>,
}

/// A line of code.
pub struct Line {
    /// In the document, from 1.
    pub number: usize,
    pub text: String,
    /// Its tokens, without spacing or comments. Empty for a line that holds no code.
    words: String,
    pub is_given: bool,
    pub is_in_master: bool,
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
            paragraphs: handout.document().map(|it| paragraphs(it, [])).unwrap_or_default(),
            text: handout.text().to_owned(),
            lasting: lines(&master).into_iter().map(|line| line.words).collect(),
            published: published.filter(|lines| lines.len() >= SHORTEST_TELLING_SOLUTION).collect(),
        }
    }

    pub fn compare(&self, work: &Tangled) -> Comparison<'_> {
        let mut lines = lines(work);
        let given: Vec<&str> = self.lines.iter().map(Line::key).collect();
        let keys: Vec<&str> = lines.iter().map(Line::key).collect();
        let are_given = aligned(&given, &keys);
        // A line that has only moved is not missing.
        let present: HashSet<&str> = keys.into_iter().collect();
        let is_missing = |line: &&Line| {
            !line.words.is_empty() && self.lasting.contains(&line.words) && !present.contains(line.key())
        };
        let missing = self.lines.iter().filter(is_missing).map(|line| line.text.trim()).collect();
        for (line, is_given) in lines.iter_mut().zip(are_given) {
            (line.is_given, line.is_in_master) = (is_given, self.lasting.contains(&line.words));
        }
        Comparison { lines, missing }
    }

    pub fn writing(&self, work: &Tangled, questions: &[&str]) -> Writing {
        work.document().map(|it| Writing::in_document(it, questions, &self.paragraphs)).unwrap_or_default()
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
    pub fn key(&self) -> &str {
        if self.words.is_empty() { self.text.trim() } else { &self.words }
    }
}

/// A master and its handout.
fn cut(name: &str, master: &[u8]) -> Option<(Tangled, Tangled)> {
    let handout = handout::cut(master, Format::of_path(name.as_ref())).ok()?;
    Some((Tangled::new(name, master), Tangled::new(name, &handout)))
}

/// For each of `found`, whether it lines up with one of `given`. A second copy of a given piece does not.
pub fn aligned<T: Hash + Ord>(given: &[T], found: &[T]) -> Vec<bool> {
    let known: HashSet<&T> = given.iter().collect();
    let mut are_given = Vec::from_iter(found.iter().map(|piece| known.contains(piece)));
    let (places, keys): (Vec<usize>, Vec<&T>) = found.iter().enumerate().filter(|it| are_given[it.0]).unzip();
    if given.len().max(keys.len()) <= MOST_ALIGNED_LINES {
        are_given.fill(false);
        for step in capture_diff_slices(Algorithm::Myers, &Vec::from_iter(given), &keys) {
            if let DiffOp::Equal { new_index, len, .. } = step {
                places[new_index..][..len].iter().for_each(|&place| are_given[place] = true);
            }
        }
    }
    are_given
}

/// The code of a document in the order written. There is none if it cannot be read.
fn lines(file: &Tangled) -> Vec<Line> {
    let Some(document) = file.document() else { return Vec::new() };
    let written = document.as_written();
    let line_ends = Vec::from_iter(regex::regex!("\r\n?|\n").find_iter(document.text()).map(|it| it.start()));
    let line = |(index, text): (usize, &str)| {
        let place = written.lines.get(index).and_then(|line| line.place.as_ref());
        let number = 1 + place.map_or(index, |place| line_ends.partition_point(|&end| end < place.start));
        let tokens = words(text).filter(|(class, _)| *class != Class::Comment);
        let words = tokens.map(|(_, range)| &text[range]).collect::<Vec<_>>().join(" ");
        Line { number, text: text.to_owned(), words, is_given: false, is_in_master: false }
    };
    written.code.text().lines().enumerate().map(line).collect()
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
