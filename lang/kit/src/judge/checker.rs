//! Runs an instructor's program that explains a wrong answer. It never decides a mark.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::text::bounded;
use super::work::Work;
use crate::sandbox::{self, Files};
use astarte_lang::{Limits, Status, Task};

const LIMITS: Limits = Limits { steps: Some(100_000_000), memory: 128 << 20, output: Some(1 << 20) };
/// How many lines of its explanation are shown.
const MOST_LINES: usize = 12;

/// A program that reads a wrong output, given the test's input and expected output as its arguments,
/// and prints what is wrong with it.
#[derive(Clone)]
pub struct Checker(Arc<Work>);

impl Checker {
    /// Compiles the checker at `main`, or gives its errors.
    pub fn compile(files: Files, main: &Path) -> Result<Self, String> {
        let work = Work::compile(files, main);
        if work.compiles() { Ok(Self(Arc::new(work))) } else { Err(work.messages()) }
    }

    /// What the checker says of `found`, or what went wrong in the checker itself.
    pub(super) fn explain(
        &self,
        input: &str,
        expected: &str,
        found: &str,
        stop: &AtomicBool,
    ) -> Result<String, String> {
        let compilation = self.0.compilation();
        let program = compilation.program.as_ref().ok_or("it does not compile")?;
        let run =
            sandbox::run(program, Task::Execute, found, vec![input.into(), expected.into()], LIMITS, stop);
        match &run.status {
            Status::Finished => Ok(bounded(&run.output, MOST_LINES)),
            status if let Some(why) = status.why() => {
                Err(bounded(&compilation.sources.render(why, false), MOST_LINES))
            }
            _ => Err("it did not finish".into()),
        }
    }
}
