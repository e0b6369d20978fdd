//! Works through a class on every core.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use indicatif::{ProgressBar, ProgressStyle};

/// What `work` gives for each of `jobs`, in their order. Each core has a state of its own, from `start`.
/// A terminal shows a progress bar, headed `activity`.
pub fn on_every_core<Job: Send, State, Done: Send>(
    activity: &'static str,
    jobs: Vec<Job>,
    start: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, Job) -> Done + Sync,
) -> Vec<Done> {
    let count = jobs.len();
    let progress = if count > 1 { ProgressBar::new(count as u64) } else { ProgressBar::hidden() };
    if let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}") {
        progress.set_style(style);
    }
    progress.set_message(activity);
    // One at a time from a queue, as a runaway program takes a hundred times as long as its neighbours.
    let queue = Mutex::new(jobs.into_iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let take_jobs = || {
        let mut state = start();
        let done = std::iter::from_fn(next).map(|(index, job)| (index, work(&mut state, job)));
        done.inspect(|_| progress.inc(1)).collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut done: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores.min(count)).map(|_| scope.spawn(take_jobs)).collect();
        threads.into_iter().flat_map(|it| it.join().unwrap_or_else(|bug| panic::resume_unwind(bug))).collect()
    });
    progress.finish_and_clear();
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, done)| done).collect()
}
