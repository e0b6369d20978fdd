//! Adds new work to the class, so that one student has one row and two people never share one.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Class, Entry, Work};
use crate::teaching::grade::intake::{Namesakes, Origin, Student, Submission, in_rounds};

/// How many characters of a name or an id go into a file's name.
const LONGEST_NAME: usize = 25;

/// A submission whose files are in the store.
pub struct Arrival {
    pub submission: Submission,
    pub work: Work,
}

/// What adding to the class did.
#[derive(Default)]
pub struct Admitted {
    /// The row of each arrival.
    pub rows: Vec<usize>,
    /// The rows that have other work than they had.
    pub replaced: Vec<usize>,
    /// The rows that keep the work that they had, each with the reason.
    pub kept: Vec<(usize, &'static str)>,
}

impl Class {
    /// Fails if it is not clear whose some work is.
    pub fn admit(&mut self, arrivals: Vec<Arrival>) -> Result<Admitted, String> {
        let mut stems = self.students.iter().map(|entry| entry.stem.to_lowercase()).collect();
        let mut admitted = Admitted { rows: vec![0; arrivals.len()], ..Admitted::default() };
        for round in in_rounds(arrivals.into_iter().enumerate().collect(), |(_, it)| &it.submission) {
            let mut uses: HashMap<String, usize> = HashMap::new();
            round.iter().for_each(|(_, it)| *uses.entry(it.submission.key()).or_default() += 1);
            let known = Vec::from_iter(self.students.iter().map(|entry| entry.student.clone()));
            let is_from_site = self.students.iter().any(|entry| entry.origin != Origin::NoSite);
            let (namesakes, mut taken) = (Namesakes::of(&known), Vec::new());
            for (index, mut arrival) in round {
                let is_gathered = arrival.submission.origin == Origin::NoSite;
                if is_gathered {
                    let is_shared = uses[&arrival.submission.key()] > 1;
                    self.tell_namesakes_apart(&mut arrival, is_shared);
                }
                let key = arrival.submission.key();
                let found = self
                    .row_with(&key)
                    .or_else(|| self.row_by_name(&arrival.submission, known.len(), &taken));
                let row = found.unwrap_or(self.students.len());
                if found.is_none() && is_gathered {
                    arrival.submission.check_is_new_student(&namesakes, is_from_site)?;
                }
                match self.students.get_mut(row) {
                    None => self.students.push(Entry::new(key, arrival, &mut stems)),
                    Some(entry) => match entry.reason_to_keep(&arrival) {
                        Some(reason) => {
                            entry.learn_origin(key, arrival.submission);
                            admitted.kept.push((row, reason));
                        }
                        None => admitted.replaced.extend(entry.update(key, arrival).then_some(row)),
                    },
                }
                admitted.rows[index] = row;
                taken.push(row);
            }
        }
        Ok(admitted)
    }

    fn row_with(&self, key: &str) -> Option<usize> {
        self.students.iter().position(|entry| entry.key == key)
    }

    /// `a/work.ast` and `b/work.ast` are two people, so each is named by its whole path, now and later.
    /// Where a class has both `ada` and `ada (2)`, work named `ada` goes to the row whose work came from its folder.
    fn tell_namesakes_apart(&self, Arrival { submission, work }: &mut Arrival, is_shared: bool) {
        let (short, path) = (submission.student.name.clone(), submission.argument.clone());
        let mut row_named = |name: &String| {
            submission.student.name.clone_from(name);
            self.row_with(&submission.key())
        };
        let is_from_here = |row: &usize| self.students[*row].all_work().any(|it| it.shares_place_with(work));
        let name = if let Some(path) = path {
            let whole = path.display().to_string();
            if is_shared || row_named(&whole).is_some() { whole } else { short }
        } else {
            let numbered =
                |index: usize| if index == 0 { short.clone() } else { format!("{short} ({})", index + 1) };
            let rows: Vec<usize> = (0..).map_while(|index| row_named(&numbered(index))).collect();
            numbered(rows.iter().position(is_from_here).unwrap_or(0))
        };
        submission.student.name = name;
    }

    /// Where one of the two did not come with a site's key, the only earlier row that has its id, or else
    /// exactly its name, as the gradebook or a message writes it. That is how work sent by e-mail finds its student.
    fn row_by_name(&self, submission: &Submission, known: usize, taken: &[usize]) -> Option<usize> {
        let Student { name, id, .. } = &submission.student;
        let fits = |entry: &Entry| match (&entry.student.id, id) {
            _ if submission.origin != Origin::NoSite && entry.has_known_origin() => false,
            (Some(theirs), Some(ours)) => theirs == ours,
            _ => entry.student.name == *name || entry.student.to_string() == *name,
        };
        let mut rows = (0..known).filter(|&row| fits(&self.students[row]));
        rows.next().filter(|row| rows.next().is_none() && !taken.contains(row))
    }
}

impl Entry {
    pub(super) fn new(
        key: String,
        Arrival { submission, work }: Arrival,
        stems: &mut HashSet<String>,
    ) -> Self {
        let Submission { student, origin, late, notes, .. } = submission;
        let stem = unused_stem(&student, stems);
        Self {
            key,
            stem,
            student,
            origin,
            late,
            notes,
            work,
            replaced: Vec::new(),
            is_draft: false,
            history: Default::default(),
            grading: Value::Null,
        }
    }

    fn all_work(&self) -> impl Iterator<Item = &Work> {
        self.replaced.iter().chain([&self.work])
    }

    fn reason_to_keep(&self, Arrival { submission, work }: &Arrival) -> Option<&'static str> {
        let upload = |origin: &Origin| {
            if let Origin::Canvas { attachment_id, .. } = origin { *attachment_id } else { None }
        };
        let order = upload(&submission.origin).map(|new| Some(new).cmp(&upload(&self.origin)));
        let has_program = match &self.work {
            Work::Files { .. } => true,
            Work::Earlier(earlier) => earlier.had_program(),
            Work::Unreadable { .. } | Work::Unopened { .. } => false,
        };
        // A second download repeats the first. Work that is named by itself is meant to count.
        let is_repeat = submission.argument.is_none()
            && order != Some(Ordering::Greater)
            && !work.is_same_as(&self.work)
            && self.replaced.iter().any(|old| old.is_same_as(work));
        match work {
            Work::Unopened { .. } if has_program => Some("the new work cannot be opened"),
            Work::Unreadable { .. } if has_program => Some("the new work holds no program"),
            _ if matches!(self.work, Work::Earlier(_)) => None,
            _ if order == Some(Ordering::Less) => Some("it is later than the one in this download"),
            _ if is_repeat => Some("it has already replaced the one in this download"),
            _ => None,
        }
    }

    /// True if the work is other than it was.
    fn update(&mut self, key: String, Arrival { submission, work }: Arrival) -> bool {
        // A file that came by e-mail says nothing of who the student is to the site, or of the deadline.
        if submission.origin != Origin::NoSite {
            (self.key, self.student, self.origin, self.late) =
                (key, submission.student, submission.origin, submission.late);
        }
        (self.notes, self.grading) = (submission.notes, Value::Null);
        let old = std::mem::replace(&mut self.work, work);
        let is_other = !old.is_same_as(&self.work);
        self.replaced.extend(is_other.then_some(old));
        is_other
    }
}

/// A name for a student's files that is safe in a link and on any system, and like none of `taken`.
fn unused_stem(student: &Student, taken: &mut HashSet<String>) -> String {
    let parts = [Some(&student.name), student.id.as_ref()].into_iter().flatten();
    let parts: Vec<String> = parts
        .map(|part| safe(&part.chars().take(LONGEST_NAME).collect::<String>()).replace('_', "-"))
        .collect();
    let stem = parts.join("_").trim_matches(['-', '_']).to_owned();
    let stem = if stem.is_empty() || is_device(&stem) { format!("student-{stem}") } else { stem };
    let mut names = [stem.clone()].into_iter().chain((2..).map(|copy| format!("{stem}_{copy}")));
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}

pub(super) fn safe(name: &str) -> String {
    name.chars().map(|it| if it.is_alphanumeric() || it == '_' { it } else { '-' }).collect()
}

/// Windows keeps these names for itself.
fn is_device(stem: &str) -> bool {
    let stem = stem.to_lowercase();
    matches!(
        stem.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    )
}
