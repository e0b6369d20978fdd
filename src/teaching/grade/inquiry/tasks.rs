//! Finds the one task that is at fault, by putting the solution's version of each in place of the student's.

use std::collections::BTreeSet;

use astarte_lang::analysis::Purpose;
use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::solution::Solution;
use crate::exercise::handout::regions_in_code;

/// A task with whose solution the program loses nothing.
#[derive(Clone, Deserialize, Serialize)]
pub struct FaultyTask {
    /// Such as "`attacked?`" or "the main program". It holds only names that the handout has.
    pub name: String,
    /// The points that are lost for it.
    pub cost: f64,
    /// False if the program also needs small edits, which win nothing while the task is wrong.
    pub is_only: bool,
}

pub fn at_fault(attempt: &Attempt) -> Option<FaultyTask> {
    let (lost, brief) = (attempt.lost_tests(), &attempt.examiner.brief);
    if attempt.lost_points() == 0.0 {
        return None;
    }
    let solution = attempt.solution();
    // Of a single task, this would only say that it is wrong.
    let tasks = Some(tasks(solution)).filter(|tasks| tasks.len() > 1)?;
    let of_tasks = BTreeSet::from_iter(tasks.concat());
    let reached = BTreeSet::from_iter(
        lost.iter().flat_map(|&test| &brief.tests[test].judged).flat_map(|it| solution.reached_by(it)),
    );
    let mends = |task: &&Vec<usize>| {
        // If it brought another task's solution with it, either could be the one that helped.
        let is_alone =
            solution.with_helpers(task).iter().all(|it| task.contains(it) || !of_tasks.contains(it));
        let swapped = || attempt.work.with_code(&solution.grafted(task, attempt.code(), attempt.outline()));
        is_alone
            && task.iter().any(|it| reached.contains(it))
            && attempt.examiner.attempt(swapped()).loses_nothing(&lost)
    };
    let task = tasks.iter().find(mends)?;
    let name = name_of(task, solution, &brief.code.handout_text)?;
    Some(FaultyTask { name, cost: attempt.lost_points(), is_only: true })
}

/// For each region of the solution, the definitions and `Execute`s that it touches. Regions in one of those are one task.
fn tasks(solution: &Solution) -> Vec<Vec<usize>> {
    let mut tasks: Vec<Vec<usize>> = Vec::new();
    for region in regions_in_code(&solution.code) {
        let constructs = solution.outline.constructs.iter().enumerate();
        let touched = constructs.filter(|(_, it)| it.range.start < region.end && region.start < it.range.end);
        let task = Vec::from_iter(
            touched.filter(|(_, it)| matches!(it.purpose, Purpose::Define | Purpose::Execute)).map(|it| it.0),
        );
        match tasks.last_mut() {
            _ if task.is_empty() => {}
            Some(last) if last.last() == task.first() => last.extend(&task[1..]),
            _ => tasks.push(task),
        }
    }
    tasks
}

fn name_of(task: &[usize], solution: &Solution, handout: &str) -> Option<String> {
    let constructs = || task.iter().map(|&index| &solution.outline.constructs[index]);
    let is_known = |name: &&String| solution.shared_names.contains(*name) && handout.contains(*name);
    let mut parts = Vec::from_iter(
        constructs().flat_map(|it| &it.names).filter(is_known).map(|name| format!("`{name}`")),
    );
    parts
        .extend(constructs().any(|it| it.purpose == Purpose::Execute).then(|| "the main program".to_owned()));
    (!parts.is_empty()).then(|| parts.join(" with "))
}
