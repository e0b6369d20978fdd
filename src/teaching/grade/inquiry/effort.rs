//! Notices right answers that took too many steps, or too little search.

use astarte_kit::judge::Verdict;
use serde::{Deserialize, Serialize};

use super::attempt::Attempt;

/// How many times its limit of steps a test gets, to see whether the answer is only slow.
const PATIENCE: u64 = 10;
/// A search is thin if the solution's is over this many times as large.
const THIN_FACTOR: u64 = 10;
/// The solution's ways are counted up to here, which bounds the time that counting takes for each student too.
const MOST_WAYS: u64 = 5000;
/// In a smaller search, a tenth is too little to go by.
const FEWEST_WAYS: u64 = 30;
/// The same, for the steps of a solution that does not fork.
const FEWEST_STEPS: u64 = 10_000;

/// A test that is passed with more steps than it allows.
#[derive(Clone, Deserialize, Serialize)]
pub struct Slow {
    pub test: usize,
    pub limit: u64,
    pub steps: u64,
}

/// A test that is passed with a small part of the solution's search, as by a table of answers.
#[derive(Clone, Deserialize, Serialize)]
pub struct Thin {
    pub test: usize,
    /// What is counted: "choice" or "step".
    pub unit: String,
    pub own: u64,
    /// The solution makes at least so many.
    pub solutions: u64,
}

/// If steps are all that the output lacks, tries the least of those tests again with more.
pub fn slow_answer(attempt: &Attempt) -> Option<Slow> {
    let (brief, lost) = (&attempt.examiner.brief, attempt.lost_tests());
    let is_limited = |test: usize| attempt.verdict(test) == Verdict::StepLimit;
    if lost.iter().any(|&test| brief.is_of_output(test) && !is_limited(test)) {
        return None;
    }
    let test = lost.into_iter().find(|&test| is_limited(test))?;
    let mut judged = brief.tests[test].judged.clone()?;
    let limit = judged.limits.steps?;
    judged.limits.steps = Some(limit.saturating_mul(PATIENCE));
    let outcome = attempt.judge(&judged, &brief.tests[test].borrowed);
    (outcome.verdict == Verdict::Passed).then_some(Slow { test, limit, steps: outcome.steps })
}

/// Compares the program with the solution, on the passed test in which the solution works hardest.
pub fn thin_search(attempt: &Attempt) -> Option<Thin> {
    let brief = &attempt.examiner.brief;
    let passed =
        brief.automatic().filter(|&(test, _)| attempt.passes(test) && brief.tests[test].borrowed.is_empty());
    let (test, judged) = passed.max_by_key(|&(test, _)| brief.tests[test].solution_steps)?;
    let (solution, solution_steps) = (attempt.solution(), brief.tests[test].solution_steps);
    brief.code.solution.as_ref()?;
    let ways = solution.ways[test].get_or_init(|| solution.work.ways_taken(judged, MOST_WAYS));
    let (unit, own, solutions) = match *ways {
        // A solution may fork where a loop would do, so few choices say nothing of a program that works as hard.
        Some(_) if attempt.outcome(test).steps > solution_steps / 2 => return None,
        Some(ways @ FEWEST_WAYS..) => ("choice", attempt.work.ways_taken(judged, ways / THIN_FACTOR)?, ways),
        _ if solution_steps >= FEWEST_STEPS => ("step", attempt.outcome(test).steps, solution_steps),
        _ => return None,
    };
    (own < solutions / THIN_FACTOR).then(|| Thin { test, unit: unit.into(), own, solutions })
}

/// Whether a passed test took a small part of the solution's steps.
pub fn is_effortless(attempt: &Attempt, test: usize) -> bool {
    attempt.outcome(test).steps < attempt.examiner.brief.tests[test].solution_steps / THIN_FACTOR
}
