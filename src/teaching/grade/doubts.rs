//! The reasons for which a person should look at a score before it goes out. They are all here.

use astarte_kit::judge::Verdict;
use astarte_lang::wording::counted;

use super::assessment::Assessment;
use super::inquiry::{MOST_SLIPS, Slow, Thin};
use super::intake::listed;
use super::scorecard::{Scorecard, Standing, Status};
use crate::exercise::total;

/// Each gives a sentence for the instructor, if it applies. The sentence may name a hidden test.
const REASONS: [fn(&Assessment) -> Option<String>; 15] = [
    cannot_be_read,
    does_not_compile,
    mending_would_raise_it,
    too_many_slips,
    wrong_method,
    too_slow,
    one_task_costs_most,
    only_parts_fail,
    thin_search,
    passes_only_in_public,
    other_files,
    is_a_draft,
    typing_was_overwritten,
    marked_for_other_work,
    worse_than_before,
];

impl Assessment<'_> {
    /// Those that still need a person. While there are any, the mark is held back from the course site.
    pub fn doubts(&self) -> Vec<String> {
        let open = if self.is_settled { Vec::new() } else { self.doubts_that_can_be_settled() };
        open.into_iter().chain(manual_test_waits(self)).collect()
    }

    /// A manual test that waits is not among them, since only its points will do.
    pub fn doubts_that_can_be_settled(&self) -> Vec<String> {
        REASONS.iter().filter_map(|reason| reason(self)).collect()
    }
}

fn cannot_be_read(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    match scorecard.status() {
        Status::Graded => None,
        Status::Unreadable => Some("What was handed in holds no program that can be read.".into()),
        Status::NotGraded => Some("It could not be graded, through no fault of the work.".into()),
    }
}

pub(super) fn does_not_compile(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    scorecard.first_error.as_ref().map(|error| format!("It does not compile: {error}."))
}

fn mending_would_raise_it(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    let mended = scorecard.mended_score().filter(|_| scorecard.slip_cost.is_none())?;
    let slips = counted(scorecard.findings.slips.len(), "slip");
    Some(format!("With {slips} mended it would earn {mended}, and the exercise has no `slip_cost`."))
}

fn too_many_slips(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    (scorecard.findings.slips.len() == MOST_SLIPS && !scorecard.has_only_slips())
        .then(|| format!("It still loses points with {MOST_SLIPS} slips mended, and may have more."))
}

fn wrong_method(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    let is_wrong_method = |index: &usize| {
        scorecard.results[*index].standing == Standing::Judged(Verdict::WrongMethod)
            || scorecard.findings.wrong_methods.contains(index)
    };
    let tests = names(scorecard, (0..scorecard.results.len()).filter(is_wrong_method))?;
    Some(format!(
        "Its answer is right in {tests}, but seems not to be found by the backtracking that is required."
    ))
}

pub(super) fn too_slow(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    let Slow { test, limit, steps } = scorecard.findings.slow.as_ref()?;
    let test = names(scorecard, [*test])?;
    Some(format!("It is right but slow: the test {test} allows {limit} steps, and it passes in {steps}."))
}

fn one_task_costs_most(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    let task = scorecard.findings.faulty_task.as_ref().filter(|it| it.cost >= scorecard.max_score() / 2.0)?;
    Some(format!(
        "{} {} is at fault, and that costs {} of {}.",
        if task.is_only { "Only" } else { "Small slips aside, only" },
        task.name,
        task.cost,
        scorecard.max_score()
    ))
}

/// The parts may be right in a way that their tests did not foresee.
fn only_parts_fail(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    let (of_output, of_parts): (Vec<_>, Vec<_>) =
        scorecard.results.iter().filter(|it| !it.test.is_manual()).partition(|it| it.test.is_of_output());
    let works = !of_output.is_empty() && of_output.iter().all(|it| it.earns_points());
    let lost = of_parts.iter().filter(|it| !it.earns_points()).map(|it| it.test.points);
    let lost = total(lost.chain([-scorecard.findings.gain]));
    (works && lost > scorecard.max_score() / 4.0)
        .then(|| format!("All its output is right, and yet the tests of its parts cost it {lost}."))
}

fn thin_search(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    let Thin { test, unit, own, solutions } = scorecard.findings.thin.as_ref()?;
    Some(format!(
        "It passes the test {} with {}, where the solution takes at least {solutions}. It may hold a table of answers.",
        names(scorecard, [*test])?,
        counted(*own, unit)
    ))
}

fn passes_only_in_public(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    let of_output = scorecard.results.iter().filter(|it| it.test.is_of_output());
    let (hidden, public): (Vec<_>, Vec<_>) = of_output.partition(|it| it.test.hidden);
    let is_explained = !scorecard.findings.slips.is_empty() || scorecard.findings.slow.is_some();
    let fits = public.iter().all(|it| it.earns_points()) && !hidden.iter().any(|it| it.earns_points());
    (fits && !is_explained && !public.is_empty() && hidden.len() > 1).then(|| {
        "Its output is right in every public test and in no hidden one. It may hold a table of answers."
            .into()
    })
}

fn other_files(Assessment { ungraded, .. }: &Assessment) -> Option<String> {
    (!ungraded.is_empty()).then(|| format!("Also handed in, and not graded: {}.", listed(ungraded)))
}

fn is_a_draft(assessment: &Assessment) -> Option<String> {
    assessment.is_draft.then(|| "The course site has it as a draft that was never submitted.".into())
}

fn typing_was_overwritten(Assessment { overwritten, .. }: &Assessment) -> Option<String> {
    let lost = Vec::from_iter(overwritten.iter().map(|(field, text)| format!("{text:?} for {field}")));
    (!lost.is_empty())
        .then(|| format!("A spreadsheet has saved over what was typed in the page: {}.", lost.join(", ")))
}

fn manual_test_waits(Assessment { scorecard, .. }: &Assessment) -> Option<String> {
    let waiting =
        (0..scorecard.results.len()).filter(|&test| scorecard.results[test].standing == Standing::Waiting);
    Some(format!("It has yet to be marked by hand for {}.", names(scorecard, waiting)?))
}

fn marked_for_other_work(assessment: &Assessment) -> Option<String> {
    let why = "What is typed for it in adjustments.csv was given to work that has since been replaced.";
    assessment.is_marked_for_other_work.then(|| why.into())
}

fn worse_than_before(Assessment { scorecard, replaced_score, .. }: &Assessment) -> Option<String> {
    let (now, before) = (scorecard.automatic_score()?, (*replaced_score)?);
    (now < before)
        .then(|| format!("The tests give it {now}, and gave {before} to the work that it replaced."))
}

/// None if there are no tests.
fn names(scorecard: &Scorecard, tests: impl IntoIterator<Item = usize>) -> Option<String> {
    let names = tests.into_iter().filter_map(|test| scorecard.results.get(test));
    let names = Vec::from_iter(names.map(|result| format!("{:?}", result.test.name)));
    (!names.is_empty()).then(|| listed(&names))
}
