//! Grading into a folder of marks: adds to its record, counts its adjustments, and writes its reports.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::assessment::Assessment;
use super::authorship::Handout;
use super::choice::{self, Graded};
use super::grader::Grader;
use super::intake::{Candidate, Submission, listed};
use super::record::{Admitted, Arrival, Entry, Record, Work, digest};
use super::report::{self, Review};
use super::sheets::{Adjustment, Adjustments};
use super::{GRADEBOOK, parallel, uploads};
use crate::exercise::Exercise;
use crate::system::files::{self, cannot_read, with_slashes};
use crate::system::terminal::{report_warning, say};

pub const ADJUSTMENTS: &str = "adjustments.csv";

static NO_HANDOUT: LazyLock<Handout> = LazyLock::new(Handout::default);

pub struct Folder<'a> {
    path: &'a Path,
    exercise: &'a Exercise,
    /// None when hidden tests must have no say in the choice of file.
    handout: Option<&'a Handout>,
    record: Record,
    adjustments: Adjustments,
    adjustments_as_read: Vec<u8>,
    admitted: Admitted,
    /// One for each student, once the class has been graded.
    reviews: Vec<Review<'a>>,
}

/// A grading, and what it depends on besides the work.
#[derive(Deserialize, Serialize)]
struct Stored {
    exercise: String,
    chosen: Option<usize>,
    graded: Graded,
}

impl<'a> Folder<'a> {
    pub fn open(
        path: &'a Path,
        exercise: &'a Exercise,
        handout: Option<&'a Handout>,
    ) -> Result<Self, String> {
        let manual = exercise.tests.iter().filter(|test| test.is_manual());
        let manual: Vec<_> = manual.map(|test| (test.name.clone(), test.points)).collect();
        let record = Record::open(path, exercise)?;
        let adjustments_as_read = read_adjustments(path)?;
        let adjustments =
            Adjustments::read(&adjustments_as_read, &manual).map_err(|why| about_adjustments(path, why))?;
        Ok(Self {
            path,
            exercise,
            handout,
            record,
            adjustments,
            adjustments_as_read,
            admitted: Admitted::default(),
            reviews: Vec::new(),
        })
    }

    /// Copies the submissions into the record, and gives the row of each.
    pub fn add(&mut self, submissions: Vec<Submission>) -> Result<Vec<usize>, String> {
        let arrivals = parallel::on_every_core(
            "Reading",
            submissions,
            || (),
            |(), mut submission| {
                let work = self.record.store.keep(submission.open(self.exercise))?;
                Ok(Arrival { submission, work })
            },
        );
        self.admitted = self.record.class.admit(arrivals.into_iter().collect::<Result<_, String>>()?);
        Ok(self.admitted.rows.clone())
    }

    fn report_admitted(&self) {
        let admitted = &self.admitted;
        let who = |row: usize| self.record.class.students[row].student.to_string();
        if !admitted.replaced.is_empty() {
            let names: Vec<String> = admitted.replaced.iter().map(|&row| who(row)).collect();
            say(format!("New work replaces the earlier for {}.", listed(&names)));
        }
        for &(row, reason) in &admitted.kept {
            report_warning(format!("the work that was here for {} still counts, since {reason}", who(row)));
        }
    }

    /// The whole class. Unless `again`, a grading is kept for as long as what it depends on is the same.
    pub fn grade(&mut self, again: bool) -> Result<Vec<Assessment<'a>>, String> {
        let Self { path, exercise, handout, record: Record { class, store, .. }, .. } = self;
        let students: Vec<_> = class.students.iter().map(|entry| &entry.student).collect();
        let matched = self.adjustments.for_class(&students).map_err(|why| about_adjustments(path, why))?;
        for row in &matched.unmatched {
            report_warning(about_adjustments(
                path,
                format!("{row} is for nobody in the class, and does not count"),
            ));
        }
        let version = digest(format!("{} {}", exercise.fingerprint(), handout.is_some()).as_bytes());
        let mut jobs = Vec::new();
        for (entry, adjustment) in class.students.iter_mut().zip(&matched.each) {
            jobs.push((
                chosen_program(entry, adjustment).map_err(|why| about_adjustments(path, why))?,
                entry,
            ));
        }
        let grade = |grader: &mut Grader, (chosen, entry): (_, &mut Entry)| {
            let work = store.open(&entry.work);
            let stored = Stored::deserialize(&entry.grading).ok();
            let stored = stored.filter(|it| !again && it.exercise == version && it.chosen == chosen);
            let stored = stored.unwrap_or_else(|| {
                let graded = choice::grade(grader, *handout, &work, chosen);
                Stored { exercise: version.clone(), chosen, graded }
            });
            entry.grading = serde_json::to_value(&stored).unwrap_or_default();
            let review =
                Review::of(work.as_ref().ok(), stored.graded.file.as_ref(), handout.unwrap_or(&NO_HANDOUT));
            (entry.assessment(exercise, stored.graded), review)
        };
        let mut assessments: Vec<Assessment>;
        (assessments, self.reviews) =
            parallel::on_every_core("Grading", jobs, || Grader::new(exercise), grade).into_iter().unzip();
        assessments.iter_mut().zip(&matched.each).for_each(|(it, adjustment)| it.adjust(adjustment));
        Ok(assessments)
    }

    /// Writes the record and every report, over none of `sources`.
    pub fn write(
        mut self,
        class: &[Assessment],
        roster: Option<&uploads::Site>,
        sources: &[PathBuf],
    ) -> Result<(), String> {
        let (mut reports, feedback) = self.students_reports(class);
        let stems: Vec<&str> = self.record.class.students.iter().map(|entry| entry.stem.as_str()).collect();
        reports.push((self.path.join("summary.html"), report::summary(self.exercise, class, &stems).into()));
        roster.map_or(Ok(()), |_| self.record.class.check_origins_are_known())?;
        let sent = roster
            .map(|site| site.uploads(self.exercise, &self.record.class.students, class, &feedback))
            .transpose()?;
        reports.extend(sent.iter().flat_map(|sent| sent.files(self.path)));
        let gradebook = self.gradebook(class);
        let gradebook_name = gradebook.0.file_name().unwrap_or_default().display().to_string();

        let mut lasting = vec![self.record.file()?, gradebook];
        lasting.extend(self.extended_adjustments(class)?);
        files::write_with_copies(&lasting, &reports, sources)?;

        self.report_admitted();
        say(format!("Wrote {gradebook_name}, summary.html and feedback in {}", self.path.display()));
        match sent {
            Some(sent) => sent.report(),
            None => uploads::warn_if_stale(self.path),
        }
        if let [first, rest @ ..] = &files::strays(&self.path.join("feedback"), &reports)[..] {
            let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
            report_warning(format!("feedback is left from an earlier grading: {}{more}", first.display()));
        }
        Ok(())
    }

    /// Each student's feedback, page and own code as files, and the feedback once more as text.
    fn students_reports(&self, class: &[Assessment]) -> (Vec<(PathBuf, Vec<u8>)>, Vec<String>) {
        let (mut files, mut feedback) = (Vec::new(), Vec::new());
        for ((entry, assessment), review) in self.record.class.students.iter().zip(class).zip(&self.reviews) {
            let file = |folder: &str, ending, text: String| {
                (self.path.join(format!("{folder}/{}.{ending}", entry.stem)), text.into_bytes())
            };
            let text = entry.feedback(self.exercise, assessment);
            files.extend([
                file("feedback", "txt", text.clone()),
                file("students", "html", review.page(self.exercise, assessment, &entry.stem)),
                file("code", "txt", review.own_code()),
            ]);
            feedback.push(text);
        }
        (files, feedback)
    }

    /// The gradebook, under the first of its names that holds nothing that a person typed.
    fn gradebook(&mut self, class: &[Assessment]) -> (PathBuf, Vec<u8>) {
        // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        let bytes = format!("\u{feff}{}", report::gradebook(self.exercise, class)).into_bytes();
        let ours = &mut self.record.class.gradebooks;
        let later_names = ["gradebook-new.csv".to_owned()]
            .into_iter()
            .chain((2..).map(|copy| format!("gradebook-new-{copy}.csv")));
        let mut paths =
            [GRADEBOOK.to_owned()].into_iter().chain(later_names).map(|name| self.path.join(name));
        let is_free = |path: &PathBuf| {
            files::read_regular(path).map_or(!path.exists(), |old| ours.contains(&digest(&old)))
        };
        let path = paths.find(is_free).unwrap_or_default();
        if !path.ends_with(GRADEBOOK) {
            report_warning(format!(
                "{} has been edited, so it is left as it is, and the marks are in {}. Type changes in {ADJUSTMENTS}, \
                 where they last; then delete both gradebooks and grade again",
                self.path.join(GRADEBOOK).display(),
                path.display()
            ));
        }
        ours.extend(Some(digest(&bytes)).filter(|new| !ours.contains(new)));
        (path, bytes)
    }

    /// The sheet with the rows that it lacks, unless someone has saved it while we graded.
    fn extended_adjustments(&self, class: &[Assessment]) -> Result<Option<(PathBuf, Vec<u8>)>, String> {
        if read_adjustments(self.path)? != self.adjustments_as_read {
            report_warning(format!("{ADJUSTMENTS} was changed just now; grade again to count that"));
            return Ok(None);
        }
        let students: Vec<_> = class.iter().map(|assessment| &assessment.student).collect();
        Ok(self.adjustments.extended(&students).map(|bytes| (self.path.join(ADJUSTMENTS), bytes)))
    }
}

fn read_adjustments(folder: &Path) -> Result<Vec<u8>, String> {
    let path = folder.join(ADJUSTMENTS);
    match fs::metadata(&path).and_then(|_| files::read_regular(&path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|error| cannot_read(&path, &error)),
    }
}

fn about_adjustments(folder: &Path, message: String) -> String {
    format!("{}: {message}", folder.join(ADJUSTMENTS).display())
}

/// The index of the program that the adjustment names, by either of its names or by the end of one.
fn chosen_program(entry: &Entry, adjustment: &Adjustment) -> Result<Option<usize>, String> {
    let Some(file) = &adjustment.file else { return Ok(None) };
    let programs = if let Work::Files { programs, .. } = &entry.work { &programs[..] } else { &[] };
    let names = |program: &Candidate| [with_slashes(&program.own_name), program.shown.replace('\\', "/")];
    let typed = file.name.replace('\\', "/");
    let is_exact = |name: &String| *name == typed;
    let is_its_end =
        |name: &String| format!("/{name}").to_lowercase().ends_with(&format!("/{typed}").to_lowercase());
    for fits in [&is_exact as &dyn Fn(&String) -> bool, &is_its_end] {
        if let [index] =
            (0..programs.len()).filter(|&it| names(&programs[it]).iter().any(fits)).collect::<Vec<_>>()[..]
        {
            return Ok(Some(index));
        }
    }
    let own_names: Vec<String> = programs.iter().map(|program| with_slashes(&program.own_name)).collect();
    let found = if own_names.is_empty() {
        "there are none".to_owned()
    } else {
        format!("they are {}", listed(&own_names))
    };
    Err(format!(
        "{}: {:?} does not name one of the programs of {}; {found}",
        file.place, file.name, entry.student
    ))
}
