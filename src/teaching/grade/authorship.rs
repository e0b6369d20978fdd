//! Tells a student's own lines from those that the handout gave.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use astarte_lang::Sources;
use astarte_lang::analysis::{Class, words};
use astarte_tangle::{Document, Format};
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
    pub document: Vec<u8>,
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
        let name = Path::new(exercise.document());
        let Ok(master) = exercise.read_solution() else { return Self::default() };
        let Ok(document) = handout::cut(&master) else { return Self::default() };
        let own = exercise.shows_solution().then(|| solution_lines(name, &master));
        let folders = manual::example_names().into_iter().map(|name| Path::new(manual::EXAMPLES).join(name));
        let examples: Vec<_> =
            folders.filter_map(|folder| manual::files_under(&folder).ok()).flatten().collect();
        let masters =
            examples.iter().filter(|(name, bytes)| handout::is_master(bytes, Format::of_path(name)));
        let mut published: Vec<_> =
            masters.map(|(name, bytes)| solution_lines(name, bytes)).chain(own).collect();
        published.retain(|lines| lines.len() >= SHORTEST_TELLING_SOLUTION);
        let lasting = lines(name, &master).into_iter().map(|line| line.words).collect();
        Self {
            lines: lines(name, &document),
            paragraphs: prose(name, &document).into_iter().collect(),
            document,
            lasting,
            published,
        }
    }

    pub fn compare(&self, name: &Path, document: &[u8]) -> Comparison<'_> {
        let mut lines = lines(name, document);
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
    pub fn new_prose(&self, name: &Path, document: &[u8]) -> Vec<String> {
        prose(name, document).into_iter().filter(|paragraph| !self.paragraphs.contains(paragraph)).collect()
    }

    /// Whether the code holds every line of a solution that students can find.
    pub fn is_published(&self, lines: &[Line]) -> bool {
        let written: HashSet<&String> = lines.iter().map(|line| &line.words).collect();
        self.published.iter().any(|solution| solution.iter().all(|line| written.contains(line)))
    }
}

impl Line {
    fn key(&self) -> &str {
        if self.words.is_empty() { self.text.trim() } else { &self.words }
    }
}

fn read(name: &Path, document: &[u8]) -> Option<Arc<Document>> {
    Sources::default().add_document(&name.to_string_lossy(), document).1.ok()
}

fn prose(name: &Path, document: &[u8]) -> Vec<String> {
    read(name, document).map(|read| paragraphs(&read, Format::of_file(name, document))).unwrap_or_default()
}

/// The code of a document in the order written. There is none if it cannot be read.
fn lines(name: &Path, document: &[u8]) -> Vec<Line> {
    let Some(document) = read(name, document) else { return Vec::new() };
    let line = |text: &str| {
        let tokens = words(text).filter(|(class, _)| *class != Class::Comment);
        let words = tokens.map(|(_, range)| &text[range]).collect::<Vec<_>>().join(" ");
        Line { text: text.to_owned(), words, is_given: false }
    };
    document.as_written().code.text().lines().map(line).collect()
}

/// The lines of code that a master has and its handout does not.
fn solution_lines(name: &Path, master: &[u8]) -> Vec<String> {
    let given = lines(name, &handout::cut(master).unwrap_or_else(|_| master.to_vec()));
    let given: HashSet<String> = given.into_iter().map(|line| line.words).collect();
    lines(name, master)
        .into_iter()
        .map(|line| line.words)
        .filter(|it| !it.is_empty() && !given.contains(it))
        .collect()
}

/// The code that a document runs, if it has any.
pub fn code_of(name: &Path, document: &[u8]) -> Option<String> {
    Some(read(name, document)?.tangle().ok()?.text().to_owned())
}
