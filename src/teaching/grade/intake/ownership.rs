//! Stops a run in which it is not clear whose work something is, and names the choices.
//!
//! A wrong guess would give one student two rows, or leave the real one with 0, and nothing would look amiss.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::listing::{Entry, Source};
use super::names::{has_program_name, is_named_as, stem};
use super::{Opened, Origin, Student, Submission, listed};
use crate::exercise::Exercise;

/// The one program in a folder or a zip that has had to give a student's name.
#[derive(Clone)]
pub(super) struct LoneFile {
    path: String,
    /// Whether it has the name of the exercise's document, which says nothing of whose it is.
    is_document: bool,
}

/// The students that hand-gathered work could belong to, by each way of writing their names and ids.
#[derive(Default)]
pub struct Namesakes<'a>(HashMap<String, Vec<&'a Student>>);

impl<'a> Namesakes<'a> {
    pub fn of(students: impl IntoIterator<Item = &'a Student>) -> Self {
        let mut namesakes = Self::default();
        for student in students {
            for spelling in
                spellings(&student.name).into_iter().chain(student.id.iter().map(|id| words(id).concat()))
            {
                namesakes.0.entry(spelling).or_default().push(student);
            }
        }
        namesakes
    }

    /// Those whose name or id is `name`, or stands in it, but for letter case, punctuation and the order of words.
    fn like(&self, name: &str) -> Vec<String> {
        let spellings = spellings(name).into_iter().chain(words(name));
        let found = spellings.filter_map(|spelling| self.0.get(&spelling)).flatten();
        let mut found = Vec::from_iter(found.map(ToString::to_string));
        found.sort();
        found.dedup();
        found
    }
}

impl Submission {
    /// For work from no site that is about to get a new row, in a class that has the rows of `others` already.
    pub fn check_is_new_student(&self, others: &Namesakes, is_class_from_site: bool) -> Result<(), String> {
        let (name, place) = (&self.student.name, &self.place);
        if let alike @ [first, ..] = &others.like(name)[..] {
            return Err(format!(
                "{place} could be the work of {}, or of a new student. Name it exactly as its student's row, such \
                 as `{first}`, or else give it a name that is like nobody's",
                listed(alike)
            ));
        }
        let Some(LoneFile { path, is_document }) = &self.lone_file else { return Ok(()) };
        let alike = others.like(stem(path));
        // In a class that was gathered by hand, a folder around the document is the usual way to name a student.
        if alike.is_empty() && (others.0.is_empty() || *is_document && !is_class_from_site) {
            return Ok(());
        }
        let owner = if alike.is_empty() { "someone in the class".into() } else { listed(&alike) };
        Err(format!(
            "{place} could be the work of {owner}, or of a new student called {name:?}. Name the file {path} after \
             its student, and grade that file, not the folder or zip around it"
        ))
    }

    /// Among files that came by e-mail, one nearly always keeps the handout's name, and so makes the whole class look
    /// like one student's folder. A student who grades in the handout's folder has no class.
    pub fn check_is_one_student(&self, opened: &Opened, exercise: &Exercise) -> Result<(), String> {
        let is_rival = |name: &Path| {
            name.iter().count() > 1 || !is_named_as(&name.to_string_lossy(), exercise.document())
        };
        let rivals = opened.programs.iter().filter(|it| it.has_execute && is_rival(&it.own_name));
        let rivals = Vec::from_iter(rivals.map(|program| program.shown.clone()));
        if rivals.len() < 2 || !self.may_be_class || !exercise.has_solution() {
            return Ok(());
        }
        Err(format!(
            "{} could be a class or one student's work: it has {}, and also {}. If it is a class, name that first \
             file after its student. If it is one student's, grade the file that counts, or put the whole of it in \
             a folder with the other students' work",
            self.place,
            exercise.document(),
            listed(&rivals)
        ))
    }

    /// Notes what leaves it open whose work a path is, when the path has had to give the student's name.
    pub(super) fn note_unclear_owner(&mut self, inside: &[Entry], document: &str) {
        let files = Vec::from_iter(inside.iter().filter(|entry| !matches!(entry.source, Source::Folder)));
        let is_document = |entry: &&Entry| is_named_as(entry.name(), document);
        let programs =
            Vec::from_iter(files.iter().filter(|it| has_program_name(it.name()) || is_document(it)));
        if let ([file], _) | (_, &[file]) = (&files[..], &programs[..])
            && stem(file.name()) != self.student.name
        {
            self.lone_file = Some(LoneFile { path: file.path.join("/"), is_document: is_document(file) });
        }
        self.may_be_class = files.len() > 1 && files.iter().any(is_document);
    }
}

/// Refuses two submissions that may be one student's. With `can_merge`, a folder of marks will keep the later of two
/// that a site gave the same id.
pub fn check_for_repeats(submissions: &[Submission], can_merge: bool) -> Result<(), String> {
    let mut seen = HashMap::new();
    for later in submissions {
        // Two paths that are typed out are told apart by their folders.
        let is_settled = if later.origin == Origin::NoSite { later.argument.is_some() } else { can_merge };
        if !is_settled && let Some(earlier) = seen.insert(later.key(), later) {
            let namesakes =
                if later.origin == Origin::NoSite { "If they are two people, rename one. " } else { "" };
            return Err(format!(
                "{} has work both in {} and in {}. {namesakes}To count only one, leave the other out. To let the \
                 later replace the earlier, grade them one after the other with the same `--out`",
                later.student, earlier.place, later.place
            ));
        }
    }
    if can_merge {
        return Ok(());
    }
    let mut earlier = Vec::new();
    for round in in_rounds(submissions.iter().collect(), |it| it) {
        let others = Namesakes::of(earlier.iter().copied());
        for it in &round {
            let names = it.lone_file.iter().map(|file| stem(&file.path)).chain([&*it.student.name]);
            if let Some(student) = names.flat_map(|name| others.like(name)).next() {
                return Err(format!(
                    "{} could have the work of {student}, who has other work in this run. To let it replace that, \
                     grade them one after the other with the same `--out`. If it is someone else's, give it a name \
                     that is like nobody's",
                    it.place
                ));
            }
        }
        earlier.extend(round.iter().map(|it| &it.student));
    }
    Ok(())
}

/// Sorts work by how sure its names are: the sites' downloads, then classes that were gathered by hand, then single
/// students. Work in a later round may be that of a student in an earlier one.
pub fn in_rounds<T>(all: Vec<T>, submission: impl Fn(&T) -> &Submission) -> [Vec<T>; 3] {
    let from_sites = all.iter().map(&submission).filter(|it| it.origin != Origin::NoSite);
    let downloads: HashSet<String> = from_sites.map(|it| it.place.clone()).collect();
    let mut rounds: [Vec<T>; 3] = Default::default();
    for item in all {
        let Submission { place, argument, .. } = submission(&item);
        let round = if downloads.contains(place) { 0 } else { 1 + usize::from(argument.is_some()) };
        rounds[round].push(item);
    }
    rounds
}

fn words(name: &str) -> Vec<String> {
    let name = name.nfc().collect::<String>().to_lowercase();
    name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// The name as one word, with its first word or its last at either end: `bobbaker` and `bakerbob`.
fn spellings(name: &str) -> Vec<String> {
    let words = words(name);
    let starts = [0, 1, words.len().saturating_sub(1)].into_iter().filter(|&start| start < words.len());
    starts.map(|start| words[start..].concat() + &words[..start].concat()).collect()
}
