//! The zip that Gradescope builds an autograder from.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use crate::exercise::{Exercise, Test};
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

/// Packs the two scripts, the grader and the exercise. The same files give the same bytes.
pub fn package(exercise: &[(PathBuf, Vec<u8>)], binary: &[u8], shows_hidden: bool) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, mode, bytes: &[u8]| -> ZipResult<()> {
        let options = SimpleFileOptions::default().system(zip::System::Unix).unix_permissions(mode);
        zip.start_file(name, options.compression_level(Some(1)))?;
        Ok(zip.write_all(bytes)?)
    };
    let flags = format!("{FORMAT_FLAG}{}", if shows_hidden { " --show-hidden" } else { "" });
    for (name, script) in
        [("setup.sh", include_str!("setup.sh")), ("run_autograder", include_str!("run_autograder.sh"))]
    {
        // A checkout on Windows may have given the scripts line ends that no shell takes.
        add(name, 0o755, script.replace('\r', "").replace(FORMAT_FLAG, &flags).as_bytes())?;
    }
    add("astarte", 0o755, binary)?;
    for (path, bytes) in exercise {
        add(&format!("exercise/{}", with_slashes(path)), 0o644, bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
