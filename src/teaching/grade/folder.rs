//! Grading into a folder of marks: adds to its record, counts its adjustments, and writes its reports.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::assessment::Assessment;
use super::authorship::Handout;
use super::choice::{self, Graded};
use super::grader::Grader;
use super::intake::{Candidate, Submission, listed};
use super::record::{Admitted, Arrival, Entry, Record, Work};
use super::report::{self, Review};
use super::scorecard::Scorecard;
use super::sheets::{Adjustment, Adjustments};
use super::{GRADEBOOK, parallel, uploads};
use crate::exercise::Exercise;
use crate::system::files::{self, Command, Ledger, cannot_read, cannot_write, digest, with_slashes};
use crate::system::terminal::{report_warning, say};

pub const ADJUSTMENTS: &str = "adjustments.csv";

/// How often the reports are made again because the adjustments were saved meanwhile.
const MOST_ROUNDS: usize = 3;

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
    /// What the work that this replaced would earn now.
    replaced_score: Option<f64>,
}

impl<'a> Folder<'a> {
    pub fn open(
        path: &'a Path,
        exercise: &'a Exercise,
        handout: Option<&'a Handout>,
    ) -> Result<Self, String> {
        let record = Record::open(path, exercise)?;
        let (adjustments, adjustments_as_read) = read_adjustments(path, exercise)?;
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
                let work = submission.open(self.exercise);
                work.iter().try_for_each(|opened| submission.check_is_one_student(opened, self.exercise))?;
                Ok(Arrival { work: self.record.store.keep(work)?, submission })
            },
        );
        self.admitted = self.record.class.admit(arrivals.into_iter().collect::<Result<_, String>>()?)?;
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

    /// Gives the whole class, once the record and every report are written, over none of `sources`.
    /// Unless `again`, a grading is kept for as long as what it depends on is the same.
    pub fn grade_and_write(
        mut self,
        again: bool,
        roster: Option<&uploads::Site>,
        sources: &[PathBuf],
    ) -> Result<Vec<Assessment<'a>>, String> {
        self.record.check_work_is_there()?;
        for round in 0..MOST_ROUNDS {
            let class = self.grade(again && round == 0)?;
            self.write(&class, roster, sources)?;
            if self.extend_adjustments(&class)? {
                return Ok(class);
            }
            say(format!("{ADJUSTMENTS} was saved just now, so the reports are made again to count that."));
            (self.adjustments, self.adjustments_as_read) = read_adjustments(self.path, self.exercise)?;
        }
        Err(about_adjustments(self.path, "it keeps changing; grade again when all is saved".into()))
    }

    fn grade(&mut self, again: bool) -> Result<Vec<Assessment<'a>>, String> {
        let Self { path, exercise, handout, record: Record { class, store, .. }, admitted, .. } = self;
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
                let replaced_score = entry.replaced.last().and_then(|old| {
                    let old = choice::grade(grader, *handout, &store.open(old), None);
                    Scorecard::new(exercise, &old.judgement).automatic_score()
                });
                Stored { exercise: version.clone(), chosen, graded, replaced_score }
            });
            entry.grading = serde_json::to_value(&stored).unwrap_or_default();
            let review =
                Review::of(work.as_ref().ok(), stored.graded.file.as_ref(), handout.unwrap_or(&NO_HANDOUT));
            let mut assessment = entry.assessment(exercise, stored.graded);
            assessment.replaced_score = stored.replaced_score;
            (assessment, review)
        };
        let mut assessments: Vec<Assessment>;
        (assessments, self.reviews) =
            parallel::on_every_core("Grading", jobs, || Grader::new(exercise), grade).into_iter().unzip();
        for (row, (assessment, adjustment)) in assessments.iter_mut().zip(&matched.each).enumerate() {
            assessment.adjust(adjustment);
            assessment.is_marked_for_other_work =
                class.students[row].note_typed(adjustment, admitted.replaced.contains(&row));
        }
        Ok(assessments)
    }

    fn write(
        &mut self,
        class: &[Assessment],
        roster: Option<&uploads::Site>,
        sources: &[PathBuf],
    ) -> Result<(), String> {
        let (mut reports, feedback) = self.students_reports(class);
        let stems: Vec<&str> = self.record.class.students.iter().map(|entry| entry.stem.as_str()).collect();
        reports.push(("summary.html".into(), report::summary(self.exercise, class, &stems).into()));
        roster.map_or(Ok(()), |_| self.record.class.check_origins_are_known())?;
        let sent = roster
            .map(|site| site.uploads(self.exercise, &self.record.class.students, class, &feedback))
            .transpose()?;
        reports.extend(sent.iter().flat_map(uploads::Sent::files));

        let mut ledger = Ledger::open(self.path, Command::Grade, None, None)?;
        self.record.adopt_earlier_reports(self.path, &mut ledger);
        // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        let gradebook = format!("\u{feff}{}", report::gradebook(self.exercise, class)).into_bytes();
        let gradebook_name = free_name_for(&gradebook, &mut ledger);
        reports.push((gradebook_name.clone(), gradebook));
        let wanted = reports.iter().map(|(name, bytes)| (&**name, &**bytes));
        let removed = self.record.write_with(|record| ledger.write(wanted, &[record], sources))?;

        self.report_admitted();
        self.admitted = Admitted::default();
        if gradebook_name != GRADEBOOK {
            report_warning(format!(
                "{} has been edited, so it is left as it is, and the marks are in {}. Type changes in {ADJUSTMENTS}, \
                 where they last; then delete the edited gradebook and grade again",
                self.path.join(GRADEBOOK).display(),
                self.path.join(&gradebook_name).display()
            ));
        }
        say(format!("Wrote {gradebook_name}, summary.html and feedback in {}", self.path.display()));
        match sent {
            Some(sent) => sent.report(),
            None => uploads::report_if_among(&removed),
        }
        Ok(())
    }

    /// Each student's feedback, page and own code as files, and the feedback once more as text.
    fn students_reports(&self, class: &[Assessment]) -> (Vec<(String, Vec<u8>)>, Vec<String>) {
        let (mut files, mut feedback) = (Vec::new(), Vec::new());
        for ((entry, assessment), review) in self.record.class.students.iter().zip(class).zip(&self.reviews) {
            let text = entry.feedback(self.exercise, assessment);
            let texts =
                [text.clone(), review.page(self.exercise, assessment, &entry.stem), review.own_code()];
            files.extend(entry.report_names().into_iter().zip(texts.map(String::into_bytes)));
            feedback.push(text);
        }
        (files, feedback)
    }

    /// Gives the sheet the rows that it lacks. False, with nothing done, if someone has saved it since it was read.
    fn extend_adjustments(&self, class: &[Assessment]) -> Result<bool, String> {
        let students: Vec<_> = class.iter().map(|assessment| &assessment.student).collect();
        let (path, old) = (self.path.join(ADJUSTMENTS), &self.adjustments_as_read);
        match self.adjustments.extended(&students) {
            Some(new) => files::replace_if_unchanged(&path, old, &new).map_err(|it| cannot_write(&path, &it)),
            None => files::read_or_empty(&path).map(|now| now == *old).map_err(|it| cannot_read(&path, &it)),
        }
    }
}

/// The first of the gradebook's names that holds nothing that a person typed. Those that do are spared.
fn free_name_for(gradebook: &[u8], ledger: &mut Ledger) -> String {
    ledger.spare_edited(|name| name.starts_with("gradebook"));
    let later = (2..).map(|copy| format!("gradebook-new-{copy}.csv"));
    let mut names = [GRADEBOOK, "gradebook-new.csv"].map(String::from).into_iter().chain(later);
    names.find(|name| ledger.is_free_for(name, gradebook)).unwrap_or_default()
}

/// The sheet, and the bytes that it was read from.
fn read_adjustments(folder: &Path, exercise: &Exercise) -> Result<(Adjustments, Vec<u8>), String> {
    let manual = exercise.tests.iter().filter(|test| test.is_manual());
    let manual: Vec<_> = manual.map(|test| (test.name.clone(), test.points)).collect();
    let path = folder.join(ADJUSTMENTS);
    let bytes = files::read_or_empty(&path).map_err(|error| cannot_read(&path, &error))?;
    Ok((Adjustments::read(&bytes, &manual).map_err(|why| about_adjustments(folder, why))?, bytes))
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
