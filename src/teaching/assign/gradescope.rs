//! The zip that Gradescope builds an autograder from.

use std::path::PathBuf;

use crate::exercise::{Exercise, Test};
use crate::system::archive::zipped;
use crate::system::files::with_slashes;
use crate::system::terminal::report_warning;

/// What an autograder has, unless the instructor gives it more.
const DEFAULT_MINUTES: u64 = 10;
const DEFAULT_MEMORY_MB: u64 = 768;
/// A cautious guess, for the half of a processor that an autograder has.
const STEPS_PER_SECOND: u64 = 20_000_000;
/// What the grader and a worker need besides a program's data.
const OVERHEAD_MB: u64 = 150;

const FORMAT_FLAG: &str = "--format gradescope";

/// Gradescope gives 0 for a run that it has to stop, so a program that uses all its limits must fit.
pub fn warn_of_limits(exercise: &Exercise) {
    let limits = || exercise.tests.iter().filter_map(|test| Some((test, test.judged.as_ref()?.limits)));
    let seconds = |test: &Test, steps: Option<u64>| {
        (steps.unwrap_or(u64::MAX) / STEPS_PER_SECOND).min(test.clock.as_secs())
    };
    let minutes = limits()
        .fold(0_u64, |sum, (test, limits)| sum.saturating_add(seconds(test, limits.steps)))
        .div_ceil(60);
    if minutes >= DEFAULT_MINUTES {
        report_warning(format!(
            "a program that never ends could run these tests for {minutes} minutes on Gradescope, which gives 0 \
             after {DEFAULT_MINUTES}. Lower `limits.steps`, or raise the autograder's timeout in its settings"
        ));
    }
    // The collector copies, so a run can take twice its limit.
    let memory = limits().map(|(_, limits)| 2 * (limits.memory / 1_000_000) + OVERHEAD_MB).max().unwrap_or(0);
    if memory > DEFAULT_MEMORY_MB {
        report_warning(format!(
            "a test could take {memory} MB, and Gradescope gives an autograder {DEFAULT_MEMORY_MB}. Lower \
             `limits.memory_mib`, or choose a larger container in its settings"
        ));
    }
}

/// Packs the two scripts, the grader and the exercise.
pub fn package(
    exercise: &[(PathBuf, Vec<u8>)],
    binary: &[u8],
    shows_hidden: bool,
) -> Result<Vec<u8>, String> {
    let flags = format!("{FORMAT_FLAG}{}", if shows_hidden { " --show-hidden" } else { "" });
    // A checkout on Windows may have given the scripts line ends that no shell takes.
    let [setup, run] = [include_str!("setup.sh"), include_str!("run_autograder.sh")]
        .map(|script| script.replace('\r', "").replace(FORMAT_FLAG, &flags));
    let programs = [("setup.sh", setup.as_bytes()), ("run_autograder", run.as_bytes()), ("astarte", binary)];
    let files = exercise.iter().map(|(path, bytes)| (format!("exercise/{}", with_slashes(path)), &bytes[..]));
    let all = programs.map(|(name, bytes)| (name.to_owned(), bytes)).into_iter().chain(files);
    zipped(all, &programs.map(|(name, _)| name))
}
