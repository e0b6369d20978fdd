//! Grades a class on every core.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use indicatif::{ProgressBar, ProgressStyle};

use super::authorship::Handout;
use super::grader::Grader;
use crate::exercise::Exercise;

/// What `grade` gives for each of `submissions`, in their order. The progress bar shows only on a terminal.
pub fn grade<Job: Send, Done: Send>(
    exercise: &Exercise,
    handout: Option<&Handout>,
    submissions: Vec<Job>,
    grade: impl Fn(&mut Grader, Job) -> Done + Sync,
) -> Vec<Done> {
    let count = submissions.len();
    let progress = if count > 1 { ProgressBar::new(count as u64) } else { ProgressBar::hidden() };
    if let Ok(style) = ProgressStyle::with_template("Grading {wide_bar} {pos}/{len}") {
        progress.set_style(style);
    }
    // One at a time from a queue, as a runaway program takes a hundred times as long as its neighbours.
    let queue = Mutex::new(submissions.into_iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        let mut grader = Grader::new(exercise, handout);
        let marked =
            std::iter::from_fn(next).map(|(index, submission)| (index, grade(&mut grader, submission)));
        marked.inspect(|_| progress.inc(1)).collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut class: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores.min(count)).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|bug| panic::resume_unwind(bug)))
            .collect()
    });
    progress.finish_and_clear();
    class.sort_by_key(|(index, _)| *index);
    class.into_iter().map(|(_, marked)| marked).collect()
}
