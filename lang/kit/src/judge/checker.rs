//! Runs an instructor's program that looks at an output: to explain a wrong one, or to decide.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::OutputTest;
use super::text::bounded;
use super::work::Work;
use crate::sandbox::{self, Files};
use astarte_lang::rules::Ban;
use astarte_lang::{Limits, Status, Task};

const LIMITS: Limits = Limits { steps: Some(100_000_000), memory: 128 << 20, output: Some(1 << 20) };
/// How many lines of its explanation are shown.
const MOST_LINES: usize = 12;

/// A program that reads an output, given the test's input and expected output as its arguments, and
/// prints what is wrong with it.
#[derive(Clone)]
pub struct Checker(Arc<Work>);

/// What a checker makes of an output.
pub(super) struct Opinion {
    /// Whether it got to its end, and did not fail.
    pub accepts: bool,
    pub printed: String,
    /// Why it did not get to its end, for the instructor.
    pub why: Option<String>,
}

impl Checker {
    /// Compiles the checker at `main`, or gives its errors.
    pub fn compile(files: Files, main: &Path) -> Result<Self, String> {
        let work = Work::compile(files, main, Ban::default());
        if work.compiles() { Ok(Self(Arc::new(work))) } else { Err(work.compiled().messages) }
    }

    /// An error says what went wrong in the checker itself.
    pub(super) fn check(&self, test: &OutputTest, found: &str, stop: &AtomicBool) -> Result<Opinion, String> {
        let compilation = self.0.compilation();
        let program = compilation.program.as_ref().ok_or("it does not compile")?;
        let arguments = vec![test.input.clone(), test.expected.clone()];
        let run = sandbox::run(program, Task::Execute, found, arguments, LIMITS, stop);
        let why = run.status.why().map(|why| bounded(&compilation.sources.render(why, false), MOST_LINES));
        match run.status {
            Status::Finished | Status::Failed(_) => {
                Ok(Opinion { accepts: why.is_none(), printed: bounded(&run.output, MOST_LINES), why })
            }
            _ => Err(why.unwrap_or_else(|| "it did not finish".into())),
        }
    }
}
