//! Puts one student's work to every test: chooses the file, judges it, and notes what deserves a look.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use astarte_kit::judge::{Files, Verdict};
use astarte_lang::wording::counted;
use astarte_tangle::Format;
use serde::{Deserialize, Serialize};

use super::authorship::{Handout, code_of};
use super::intake::{Candidate, Opened, Unopened, listed, mentions};
use super::marks::{Judgement, Mark, Marks, Ruling};
use super::worker::Worker;
use crate::exercise::{Exercise, total};
use crate::system::files::with_slashes;

/// How many of a student's programs are tried.
const MOST_CANDIDATES: usize = 5;
/// How many times its limit of steps a test gets, to see whether the answer is only slow.
const PATIENCE: u64 = 10;

/// All that grading finds out about one submission.
#[derive(Clone, Deserialize, Serialize)]
pub struct Graded {
    pub file: Option<GradedFile>,
    pub judgement: Judgement,
    /// About the files, for the student too.
    pub notes: Vec<String>,
    /// For the instructor alone: they may give hidden tests away.
    pub remarks: Vec<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct GradedFile {
    /// As the instructor would find it.
    pub shown: String,
    /// As the student knows it.
    pub own_name: PathBuf,
    /// Whether it came with other programs, which count only if it imports them.
    pub has_company: bool,
    /// How many of those could run by themselves.
    pub rivals: usize,
}

impl Graded {
    pub fn without_file(judgement: Judgement) -> Self {
        Self { file: None, judgement, notes: Vec::new(), remarks: Vec::new() }
    }
}

pub struct Grader<'a> {
    exercise: &'a Exercise,
    /// None when the student sees the result at once. Then no remarks are made, and hidden tests have
    /// no say in the choice of file.
    handout: Option<&'a Handout>,
    worker: Worker<'a>,
}

impl<'a> Grader<'a> {
    pub fn new(exercise: &'a Exercise, handout: Option<&'a Handout>) -> Self {
        Self { exercise, handout, worker: Worker::new(exercise) }
    }

    /// `chosen` is the index of the program that the instructor wants graded.
    pub fn grade(&mut self, work: &Result<Opened, Unopened>, chosen: Option<usize>) -> Graded {
        let (mark, why) = match work {
            Ok(opened) => return self.grade_best(opened, chosen),
            Err(Unopened::Unreadable(why)) => (Mark::Unreadable, why),
            Err(Unopened::Ours(why)) => (Mark::NOT_GRADED, why),
        };
        Graded::without_file(Judgement::all(mark, why.clone(), self.exercise))
    }

    /// Puts the program at `main` to every test.
    pub fn judge(&mut self, files: Files, main: &Path) -> Judgement {
        let compiled = match self.worker.compile(files, main) {
            Ok(compiled) => compiled,
            Err(trouble) => {
                return Judgement::all(
                    Mark::NOT_GRADED,
                    format!("Nothing was run: the compiler {trouble}."),
                    self.exercise,
                );
            }
        };
        let rulings = self.exercise.tests.iter().map(|test| match &test.judged {
            Some(judged) => self.worker.judge(judged, test.clock).into(),
            None => Ruling::new(Mark::Waiting),
        });
        Judgement { rulings: rulings.collect(), compiled }
    }

    /// A name says little about which file is the finished one, so each is tried.
    fn grade_best(&mut self, opened: &Opened, chosen: Option<usize>) -> Graded {
        let mut tried: Vec<(&Candidate, Judgement)> = Vec::new();
        let candidates =
            chosen.map_or_else(|| distinct_programs(opened), |index| vec![&opened.programs[index]]);
        let (first, untried) = candidates.split_at(candidates.len().min(MOST_CANDIDATES));
        for &candidate in first {
            if tried.last().is_none_or(|(_, last)| self.loses_points(last)) {
                tried.push((candidate, self.judge(opened.files.clone(), &candidate.own_name)));
            }
        }
        // Of equals, the last stays, so going backward leaves the likeliest by name.
        let merit = |(candidate, judgement): &(&Candidate, Judgement)| {
            (self.merit(judgement), !self.is_untouched(opened, candidate))
        };
        let best = (0..tried.len()).rev().max_by(|&a, &b| {
            merit(&tried[a]).partial_cmp(&merit(&tried[b])).unwrap_or(std::cmp::Ordering::Equal)
        });
        let (main, judgement) = tried.remove(best.unwrap_or(0));

        let mut remarks = Vec::new();
        if let Some(handout) = self.handout {
            remarks.extend(self.choice_that_mattered(main, &judgement, &tried));
            if !untried.is_empty() && self.loses_points(&judgement) {
                let names: Vec<String> = untried.iter().map(|it| with_slashes(&it.own_name)).collect();
                remarks
                    .push(format!("Only {MOST_CANDIDATES} programs were tried, and not {}.", listed(&names)));
            }
            remarks.extend(remarks_on_code(handout, opened, main, &judgement));
            remarks.extend(self.slow_answer(opened, main, &judgement));
        }
        let others: Vec<&Candidate> = opened.programs.iter().filter(|it| !std::ptr::eq(*it, main)).collect();
        let file = GradedFile {
            shown: main.shown.clone(),
            own_name: main.own_name.clone(),
            has_company: !others.is_empty(),
            rivals: others.iter().filter(|it| it.has_execute).count(),
        };
        let mut notes = notes_on_files(main, &others);
        notes.extend(judgement.compiled.first_error.as_ref().and_then(|_| note_on_ending(opened, main)));
        Graded { file: Some(file), judgement, notes, remarks }
    }

    fn loses_points(&self, judgement: &Judgement) -> bool {
        self.handout.is_none() || !Marks::new(self.exercise, judgement).lose_nothing()
    }

    /// Greater is better. Work that could not be graded comes first, since its score might be the best.
    fn merit(&self, judgement: &Judgement) -> f64 {
        let marks = Marks::new(self.exercise, judgement);
        if self.handout.is_some() {
            return marks.score().unwrap_or(f64::INFINITY);
        }
        let passed =
            marks.results.iter().filter(|it| !it.test.hidden && it.mark == Mark::Judged(Verdict::Passed));
        total(passed.map(|it| it.test.points))
    }

    fn is_untouched(&self, opened: &Opened, candidate: &Candidate) -> bool {
        self.handout.is_some_and(|handout| *opened.files[&candidate.own_name] == *handout.document)
    }

    fn choice_that_mattered(
        &self,
        main: &Candidate,
        best: &Judgement,
        others: &[(&Candidate, Judgement)],
    ) -> Option<String> {
        let score = |judgement| Marks::new(self.exercise, judgement).score();
        // A package that is only there to be imported is no rival.
        let rivals = others.iter().filter(|(other, _)| other.has_execute || !main.has_execute);
        let worse = rivals.filter_map(|(other, judgement)| {
            let its = score(judgement).filter(|&its| Some(its) != score(best))?;
            Some(format!("{} earns {its}", with_slashes(&other.own_name)))
        });
        let worse: Vec<String> = worse.collect();
        let main = with_slashes(&main.own_name);
        (!worse.is_empty())
            .then(|| format!("The choice of file mattered: {main} was graded, and {}.", listed(&worse)))
    }

    /// If steps are all that a program lacks, tries the least of those tests again with more.
    fn slow_answer(&mut self, opened: &Opened, main: &Candidate, judgement: &Judgement) -> Option<String> {
        let marks = Marks::new(self.exercise, judgement);
        let of_output = || marks.results.iter().filter(|it| it.test.is_of_output());
        if of_output().any(|it| !matches!(it.mark, Mark::Judged(Verdict::Passed | Verdict::StepLimit))) {
            return None;
        }
        let limited = marks.results.iter().filter(|it| it.mark == Mark::Judged(Verdict::StepLimit));
        let test = limited.map(|it| it.test).min_by_key(|test| test.solution_steps)?;
        let mut judged = test.judged.clone()?;
        let limit = judged.limits.steps?;
        judged.limits.steps = Some(limit.saturating_mul(PATIENCE));
        self.worker.compile(opened.files.clone(), &main.own_name).ok()?;
        let outcome = self.worker.judge(&judged, test.clock);
        (outcome.verdict == Verdict::Passed).then(|| {
            format!(
                "It is right but slow: the test {:?} allows {limit} steps, and it passes in {}.",
                test.name, outcome.steps
            )
        })
    }
}

/// The first of the programs in one folder that have the same code.
fn distinct_programs(opened: &Opened) -> Vec<&Candidate> {
    if let [only] = &opened.programs[..] {
        return vec![only];
    }
    let mut seen = HashSet::new();
    let is_new = |Candidate { own_name, .. }: &&Candidate| {
        seen.insert((own_name.with_file_name(""), code_of(own_name, &opened.files[own_name])))
    };
    opened.programs.iter().filter(is_new).collect()
}

fn notes_on_files(main: &Candidate, others: &[&Candidate]) -> Vec<String> {
    let others: Vec<String> = others.iter().map(|it| with_slashes(&it.own_name)).collect();
    let repeat =
        main.is_repeat.then(|| format!("The zip has {} more than once. The last was graded.", main.shown));
    let company = (!others.is_empty())
        .then(|| format!("Also handed in, and used only if imported: {}.", listed(&others)));
    repeat.into_iter().chain(company).collect()
}

/// Prose is taken for code in a document that is named as plain source is.
fn note_on_ending(opened: &Opened, Candidate { own_name, .. }: &Candidate) -> Option<String> {
    let has_marks = mentions(&opened.files[own_name], "%+");
    (has_marks && Format::of_path(own_name) == Format::Source).then(|| {
        "The file has `%+` marks, but its name ends in `.ast`, so every line of it was read as code.".into()
    })
}

fn remarks_on_code(
    handout: &Handout,
    opened: &Opened,
    main: &Candidate,
    judgement: &Judgement,
) -> Vec<String> {
    const LONGEST_QUOTE: usize = 60;
    let comparison = handout.compare(&main.own_name, &opened.files[&main.own_name]);
    let mut remarks = Vec::new();
    if let [first, ..] = comparison.missing[..] {
        let (start, rest) = first.split_at(first.floor_char_boundary(LONGEST_QUOTE));
        let first = format!("{start}{}", if rest.is_empty() { "" } else { "…" });
        let count = counted(comparison.missing.len(), "line");
        remarks.push(format!("Given code is changed or gone: {count}, starting with `{first}`."));
    }
    if let count @ 1.. = judgement.compiled.unmarked_lines {
        remarks.push(format!("A `%+` mark seems to be forgotten on {}.", counted(count, "line")));
    }
    if handout.is_published(&comparison.lines) {
        remarks.push("It holds a published solution, word for word.".into());
    }
    remarks
}
