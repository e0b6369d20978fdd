//! Grading into a folder of marks: adds to its record, counts what is typed, and writes its reports.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::authorship::Handout;
use super::choice::{self, Graded};
use super::grader::Grader;
use super::intake::{Candidate, Submission, listed};
use super::news::News;
use super::record::{Admitted, Arrival, Before, Entry, Record, Work};
use super::report::{self, Register, Review, Row};
use super::scorecard::Scorecard;
use super::sheets::{Adjustment, Field};
use super::typed::{Roll, Typed};
use super::{GRADEBOOK, parallel, uploads};
use crate::exercise::Exercise;
use crate::system::files::{self, Command, Ledger, digest, with_slashes};

/// How often the reports are made again because the adjustments were saved meanwhile.
const MOST_ROUNDS: usize = 10;

static NO_HANDOUT: LazyLock<Handout> = LazyLock::new(Handout::default);

pub struct Folder<'a> {
    path: &'a Path,
    exercise: &'a Exercise,
    /// None when hidden tests must have no say in the choice of file.
    handout: Option<&'a Handout>,
    record: Record,
    /// One for each student.
    before: Vec<Before>,
    admitted: Admitted,
}

/// What a run is to do besides grading the work that has changed.
#[derive(Default)]
pub struct Order<'a> {
    /// Whether to grade everyone, though nothing on which their grading depends has changed.
    pub again: bool,
    pub site: Option<&'a uploads::Site>,
    pub accepts_doubts: bool,
    /// The files that no report may replace.
    pub sources: &'a [PathBuf],
}

/// A folder once its record and its reports are written.
pub struct Written<'a> {
    pub register: Register<'a>,
    pub news: News,
    pub roll: Roll,
    /// The bytes of the record and of the adjustments, from which the reports were made.
    pub made_from: [Vec<u8>; 2],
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
        let before = record.class.students.iter().map(Entry::before).collect();
        Ok(Self { path, exercise, handout, record, before, admitted: Admitted::default() })
    }

    /// Copies each submission into the record, and gives the name of its student's files.
    pub fn add(&mut self, submissions: Vec<Submission>) -> Result<Vec<String>, String> {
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
        let students = &self.record.class.students;
        self.before.extend(students[self.before.len()..].iter().map(Entry::before));
        Ok(self.admitted.rows.iter().map(|&row| students[row].stem.clone()).collect())
    }

    pub fn grade_and_write(mut self, order: &Order) -> Result<Written<'a>, String> {
        self.record.check_work_is_there()?;
        let students = &mut self.record.class.students;
        if let Some(drafts) = order.site.map(|site| site.drafts(students)) {
            students.iter_mut().zip(drafts).for_each(|(entry, is_draft)| entry.is_draft = is_draft);
        }
        let mut news = News::of(&self.admitted, students);
        let students = students.iter().map(|entry| (entry.stem.clone(), entry.student.clone()));
        let roll = Roll::new(self.path, self.exercise, students.collect());
        for round in 0..MOST_ROUNDS {
            let mut typed = roll.read()?;
            let (register, stale) = self.grade(&roll, &typed, order.again && round == 0, &mut news)?;
            let record = self.write(&register, order, &mut news)?;
            // With the cell empty again, typing `ok` once more is something that can be noticed.
            if !stale.is_empty() {
                typed.edit(&Vec::from_iter(stale.iter().map(|&student| (student, &Field::Seen, ""))))?;
            }
            if typed.save()? && stale.is_empty() {
                news.unmatched =
                    Vec::from_iter(typed.matched.unmatched.iter().map(|it| roll.about(it.clone())));
                let made_from = [record, typed.sheet().to_vec()];
                return Ok(Written { register, news, roll, made_from });
            }
        }
        Err(roll.about("it keeps changing; grade again when all is saved".into()))
    }

    /// Also gives the places of the students whose `seen` no longer holds.
    fn grade(
        &mut self,
        roll: &Roll,
        typed: &Typed,
        again: bool,
        news: &mut News,
    ) -> Result<(Register<'a>, Vec<usize>), String> {
        let Self { exercise, handout, record: Record { class, store, .. }, before, .. } = self;
        let version = digest(format!("{} {}", exercise.fingerprint(), handout.is_some()).as_bytes());
        let mut jobs = Vec::new();
        for (place, entry) in class.students.iter_mut().enumerate().filter(|it| !typed.of(it.0).is_dropped) {
            jobs.push((place, chosen_program(entry, typed.of(place)).map_err(|why| roll.about(why))?, entry));
        }
        let grade = |grader: &mut Grader, (place, chosen, entry): (usize, _, &mut Entry)| {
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
            let mut assessment = entry.assessment(exercise, stored.graded);
            (assessment.replaced_score, assessment.is_draft) = (stored.replaced_score, entry.is_draft);
            assessment.overwritten = typed.overwritten(place);
            let review =
                Review::of(exercise, work.as_ref().ok(), &assessment, handout.unwrap_or(&NO_HANDOUT));
            let urgency = report::urgency(&assessment);
            let comparison = entry.adjust(&mut assessment, typed.of(place), &before[place]);
            let row = Row {
                place,
                stem: entry.stem.clone(),
                feedback: entry.feedback(exercise, &assessment),
                typed: typed.of(place).clone(),
                edition: comparison.edition.clone(),
                assessment,
                review,
                urgency,
            };
            (row, comparison)
        };
        let graded = parallel::on_every_core("Grading", jobs, || Grader::new(exercise), grade);

        let stale = graded.iter().filter(|(_, it)| it.is_seen_stale).map(|(row, _)| row.place).collect();
        let changed = Vec::from_iter(graded.iter().filter_map(|(row, it)| Some((row, it.change.clone()?))));
        news.changes =
            changed.iter().map(|(row, it)| format!("{}: {it}", report::who(&row.assessment))).collect();
        if !changed.is_empty() {
            class.changes = changed.into_iter().map(|(row, change)| (row.stem.clone(), change)).collect();
        }
        let rows = graded.into_iter().map(|(row, _)| row).collect();
        Ok((Register::new(exercise, rows, class.changes.clone()), stale))
    }

    /// Gives the bytes of the record.
    fn write(&mut self, register: &Register, order: &Order, news: &mut News) -> Result<Vec<u8>, String> {
        let mut ledger = Ledger::open(self.path, Command::Grade, None, None)?;
        self.record.adopt_earlier_reports(self.path, &mut ledger);
        let mut reports = register.files();
        reports.extend(self.uploads(register, order, news)?);
        // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        let gradebook = report::gradebook(self.exercise, &register.class());
        let gradebook = format!("\u{feff}{gradebook}").into_bytes();
        news.gradebook = free_name_for(&gradebook, &mut ledger);
        reports.push((news.gradebook.clone(), gradebook));
        let wanted = reports.iter().map(|(name, bytes)| (&**name, &**bytes));
        self.record.write_with(|record| {
            news.removed.extend(ledger.write(wanted, std::slice::from_ref(&record), order.sources)?);
            Ok(record.1)
        })
    }

    /// Without a roster the files cannot be made again, so they stay only while what they send is still right.
    fn uploads(
        &mut self,
        register: &Register,
        order: &Order,
        news: &mut News,
    ) -> Result<Vec<(String, Vec<u8>)>, String> {
        let class = &mut self.record.class;
        let sendable = register.rows.iter().map(|row| (&row.feedback, row.assessment.doubts()));
        let sendable = Some(digest(json!(Vec::from_iter(sendable)).to_string().as_bytes()));
        let Some(site) = order.site else {
            let read = |name: &str| Some((name.to_owned(), files::read_regular(&self.path.join(name)).ok()?));
            let kept =
                [uploads::SCORES, uploads::FEEDBACK].into_iter().filter(|_| class.uploaded == sendable);
            return Ok(kept.filter_map(read).collect());
        };
        class.check_origins_are_known()?;
        class.uploaded = sendable;
        let sent = site.uploads(register, &class.students, order.accepts_doubts)?;
        Ok(news.sent.insert(sent).files().into())
    }
}

/// The first of the gradebook's names that holds nothing that a person typed. Those that do are spared.
fn free_name_for(gradebook: &[u8], ledger: &mut Ledger) -> String {
    ledger.spare_edited(|name| name.starts_with("gradebook"));
    let later = (2..).map(|copy| format!("gradebook-new-{copy}.csv"));
    let mut names = [GRADEBOOK, "gradebook-new.csv"].map(String::from).into_iter().chain(later);
    names.find(|name| ledger.is_free_for(name, gradebook)).unwrap_or_default()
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
