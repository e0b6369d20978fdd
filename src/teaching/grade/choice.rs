//! Chooses which of a student's programs counts. A name says little about which file is the finished one, so
//! each is graded, and the one that earns most is taken.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use astarte_kit::judge::Verdict;
use astarte_tangle::Format;
use serde::{Deserialize, Serialize};

use super::authorship::Handout;
use super::grader::Grader;
use super::intake::{Opened, Unopened, listed};
use super::scorecard::{Judgement, Scorecard, Standing};
use crate::exercise::manifest::FILE_NAME;
use crate::exercise::{Exercise, total};
use crate::system::files::with_slashes;

/// How many of a student's programs are tried.
const MOST_CANDIDATES: usize = 5;

/// All that grading finds out about one submission.
#[derive(Clone, Deserialize, Serialize)]
pub struct Graded {
    pub file: Option<GradedFile>,
    pub judgement: Judgement,
    /// About the files, for the student too.
    pub notes: Vec<String>,
    /// For the instructor alone: they may give hidden tests away.
    pub remarks: Vec<String>,
    /// The files that are no programs.
    pub ungraded: Vec<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct GradedFile {
    /// As the instructor would find it.
    pub shown: String,
    /// As the student knows it.
    pub own_name: PathBuf,
    /// Whether it came with other programs, which count only if it imports them.
    pub has_company: bool,
}

/// Grades a submission by its best program, or by the one whose index the instructor has `chosen`.
///
/// There is no `handout` when the student sees the result at once. Then no remarks are made, and hidden tests have
/// no say in the choice.
pub fn grade(
    grader: &mut Grader,
    handout: Option<&Handout>,
    work: &Result<Opened, Unopened>,
    chosen: Option<usize>,
) -> Graded {
    let (standing, why) = match work {
        Ok(opened) => return Choice { exercise: grader.exercise, handout, opened }.make(grader, chosen),
        Err(Unopened::Unreadable(why)) => (Standing::Unreadable, why),
        Err(Unopened::Ours(why)) => (Standing::NOT_GRADED, why),
    };
    let judgement = Judgement::all(standing, why.clone(), grader.exercise);
    Graded { file: None, judgement, notes: Vec::new(), remarks: Vec::new(), ungraded: Vec::new() }
}

/// Its methods know a program by its index in [`Opened::programs`].
struct Choice<'a> {
    exercise: &'a Exercise,
    handout: Option<&'a Handout>,
    opened: &'a Opened,
}

impl Choice<'_> {
    fn make(&self, grader: &mut Grader, chosen: Option<usize>) -> Graded {
        let Opened { files, programs, .. } = self.opened;
        let candidates = chosen.map_or_else(|| self.distinct_programs(), |index| vec![index]);
        let (first, untried) = candidates.split_at(candidates.len().min(MOST_CANDIDATES));
        let mut tried: Vec<(usize, Judgement)> = Vec::new();
        for &program in first {
            if tried.last().is_none_or(|(_, last)| self.loses_points(last)) {
                tried.push((program, grader.examine(files.clone(), &programs[program].own_name)));
            }
        }
        // Of equals, `max_by` takes the last, so going backward leaves the likeliest by name.
        let merit = |index: usize| (self.merit(&tried[index].1), !self.is_untouched(tried[index].0));
        let best = (0..tried.len())
            .rev()
            .max_by(|&a, &b| merit(a).partial_cmp(&merit(b)).unwrap_or(std::cmp::Ordering::Equal));
        let (main, judgement) = tried.remove(best.unwrap_or(0));

        let mut remarks = Vec::new();
        if let Some(handout) = self.handout {
            remarks.extend(self.choice_that_mattered(main, &judgement, &tried));
            if !untried.is_empty() && self.loses_points(&judgement) {
                remarks.push(format!(
                    "Only {MOST_CANDIDATES} programs were tried, and not {}.",
                    self.listed(untried)
                ));
            }
            remarks.extend(handout.remarks_on(self.opened.tangled(main), &judgement.compiled));
        }
        let others = Vec::from_iter((0..programs.len()).filter(|&other| other != main));
        let file = GradedFile {
            shown: programs[main].shown.clone(),
            own_name: programs[main].own_name.clone(),
            has_company: !others.is_empty(),
        };
        Graded {
            file: Some(file),
            notes: self.notes(main, &others, &judgement),
            judgement,
            remarks,
            ungraded: self.ungraded_files(),
        }
    }

    /// Of the programs in one folder that have the same code, only the first.
    fn distinct_programs(&self) -> Vec<usize> {
        let (programs, mut seen) = (&self.opened.programs, HashSet::new());
        let is_new = |&index: &usize| {
            let code = || self.opened.tangled(index).code().map(|code| code.text());
            programs.len() == 1 || seen.insert((programs[index].own_name.with_file_name(""), code()))
        };
        (0..programs.len()).filter(is_new).collect()
    }

    fn loses_points(&self, judgement: &Judgement) -> bool {
        self.handout.is_none() || !Scorecard::new(self.exercise, judgement).lose_nothing()
    }

    /// Greater is better. Work that could not be graded comes first, since its score might be the best.
    fn merit(&self, judgement: &Judgement) -> f64 {
        let scorecard = Scorecard::new(self.exercise, judgement);
        if self.handout.is_some() {
            return scorecard.score().unwrap_or(f64::INFINITY);
        }
        let public = scorecard.results.iter().filter(|it| !it.test.hidden);
        total(public.filter(|it| it.standing == Standing::Judged(Verdict::Passed)).map(|it| it.test.points))
    }

    fn is_untouched(&self, program: usize) -> bool {
        self.handout.is_some_and(|handout| self.opened.tangled(program).text() == handout.text)
    }

    fn choice_that_mattered(
        &self,
        main: usize,
        best: &Judgement,
        others: &[(usize, Judgement)],
    ) -> Option<String> {
        let programs = &self.opened.programs;
        let score = |judgement| Scorecard::new(self.exercise, judgement).score();
        // A package that is only there to be imported is no rival.
        let rivals =
            others.iter().filter(|(other, _)| programs[*other].has_execute || !programs[main].has_execute);
        let worse = Vec::from_iter(rivals.filter_map(|(other, judgement)| {
            let its = score(judgement).filter(|&its| Some(its) != score(best))?;
            Some(format!("{} earns {its}", self.name(*other)))
        }));
        (!worse.is_empty()).then(|| {
            format!("The choice of file mattered: {} was graded, and {}.", self.name(main), listed(&worse))
        })
    }

    fn notes(&self, main: usize, others: &[usize], judgement: &Judgement) -> Vec<String> {
        let (program, mut notes) = (&self.opened.programs[main], Vec::new());
        if program.is_repeat {
            notes.push(format!("The zip has {} more than once. The last was graded.", program.shown));
        }
        if !others.is_empty() {
            notes.push(format!("Also handed in, and used only if imported: {}.", self.listed(others)));
        }
        if judgement.compiled.first_error.is_some()
            && Format::of_path(&program.own_name) == Format::Source
            && self.opened.tangled(main).text().contains("%+")
        {
            notes.push(
                "The file has `%+` marks, but its name ends in `.ast`, so every line of it was read as code."
                    .into(),
            );
        }
        notes
    }

    /// What came with the handout is nobody's answer, and a course site's renamed copy is not a further file.
    fn ungraded_files(&self) -> Vec<String> {
        let Opened { files, programs, unread, .. } = self.opened;
        let known = programs.iter().map(|program| &*files[&program.own_name]);
        let mut known: HashSet<&[u8]> =
            known.chain(self.exercise.supplied_files().map(|(_, bytes)| bytes)).collect();
        let is_from_handout = |path: &Path| {
            path.ends_with(FILE_NAME)
                || path.file_stem().is_some_and(|stem| *stem == *self.exercise.handout_name())
                || self.exercise.supplied_files().any(|(supplied, _)| path.ends_with(supplied))
        };
        let ungraded = files.iter().filter(|(path, bytes)| {
            !bytes.trim_ascii().is_empty() && !is_from_handout(path) && known.insert(bytes)
        });
        let unread = unread.iter().filter(|path| !is_from_handout(path.as_ref())).cloned();
        ungraded.map(|(path, _)| with_slashes(path)).chain(unread).collect()
    }

    fn name(&self, program: usize) -> String {
        with_slashes(&self.opened.programs[program].own_name)
    }

    fn listed(&self, programs: &[usize]) -> String {
        listed(&Vec::from_iter(programs.iter().map(|&program| self.name(program))))
    }
}
