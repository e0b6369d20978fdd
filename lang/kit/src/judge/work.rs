//! A student's program, compiled once and then put to each test.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::text::{bounded, excerpt};
use super::{ExpressionTest, Kind, Outcome, OutputTest, Test, Verdict};
use crate::sandbox::{self, Files, Run};
use astarte_lang::wording::counted;
use astarte_lang::{Compilation, Limit, Probe, Status, Task};

/// How many errors or warnings are shown. The later ones often follow from the first.
const MOST_DIAGNOSTICS: usize = 5;
/// How many lines of each are shown.
const MOST_LINES: usize = 40;

/// A program and the files that it may import.
pub struct Work {
    files: Files,
    main: PathBuf,
    compilation: Compilation,
}

impl Work {
    /// Compiles the program at `main`, which can import the library and `files` and nothing else.
    pub fn compile(files: Files, main: &Path) -> Self {
        let compilation = sandbox::compile(&files, main, None);
        Self { files, main: main.to_owned(), compilation }
    }

    /// Whether it can be run.
    pub fn compiles(&self) -> bool {
        self.compilation.program.is_some()
    }

    /// Its errors, or if it has none its warnings. They depend on no test, so anyone may see them.
    pub fn messages(&self) -> String {
        messages(&self.compilation)
    }

    /// The opening line of its first error.
    pub fn first_error(&self) -> Option<&str> {
        self.compilation.diagnostics.iter().find(|it| it.is_error())?.message.lines().next()
    }

    /// Runs one test, from a fresh state. Setting `stop` ends it early, as [`Verdict::NotGraded`].
    pub fn judge(&self, test: &Test, stop: &AtomicBool) -> Outcome {
        let Some(program) = &self.compilation.program else {
            return Outcome::new(Verdict::CompileError, String::new());
        };
        match &test.kind {
            Kind::Output(output) => {
                let run = sandbox::run(program, Task::Execute, &output.input, Vec::new(), test.limits, stop);
                self.judge_output(output, run, stop)
            }
            Kind::Expression(expression) => self.judge_expression(expression, test, stop),
        }
    }

    pub(super) fn compilation(&self) -> &Compilation {
        &self.compilation
    }

    fn judge_output(&self, test: &OutputTest, run: Run, stop: &AtomicBool) -> Outcome {
        let mut outcome = outcome_of(run, &self.compilation);
        let mut explanation = match test.input.as_str() {
            "" => "There is no input.\n".to_owned(),
            input => format!("Input:\n{}", excerpt(input.lines())),
        };
        if outcome.verdict == Verdict::Passed {
            let Some(difference) = test.comparison.difference(&test.expected, &outcome.output) else {
                return outcome;
            };
            outcome.verdict = Verdict::WrongAnswer;
            explanation += if outcome.output.is_empty() { "Your program printed nothing.\n" } else { "" };
            explanation += &difference;
            match test
                .checker
                .as_ref()
                .map(|it| it.explain(&test.input, &test.expected, &outcome.output, stop))
            {
                Some(Ok(reason)) => explanation += &reason,
                Some(Err(trouble)) => outcome.checker_trouble = Some(trouble),
                None => {}
            }
        } else {
            if !outcome.output.is_empty() {
                explanation += &format!("Your program printed:\n{}", excerpt(outcome.output.lines()));
            }
            explanation += &outcome.explanation;
        }
        Outcome { explanation, ..outcome }
    }

    /// Each expression is compiled alone, so that one that does not fit the program costs no other.
    fn judge_expression(&self, expression: &ExpressionTest, test: &Test, stop: &AtomicBool) -> Outcome {
        let ExpressionTest { setup, expression } = expression;
        let code = format!("{}\nExample\n{}\n%Example\n", setup.trim_end(), expression.trim_end());
        let probe = Probe { name: "the test".into(), code };
        let compilation = sandbox::compile(&self.files, &self.main, Some(probe));
        let Some(program) = &compilation.program else {
            let explanation = format!("This test does not fit your definitions:\n{}", messages(&compilation));
            return Outcome::new(Verdict::CompileError, explanation);
        };
        let task = Task::Example(program.example_count().saturating_sub(1));
        let mut outcome =
            outcome_of(sandbox::run(program, task, "", Vec::new(), test.limits, stop), &compilation);
        match outcome.verdict {
            Verdict::Passed => {}
            Verdict::Failure => outcome.verdict = Verdict::WrongAnswer,
            // These point into the student's code, and so do not show what was asked of it.
            _ => outcome
                .explanation
                .insert_str(0, &format!("This should be true:\n{}", excerpt(expression.lines()))),
        }
        outcome
    }
}

/// Judges how a run ended. One that finished counts as passed, until its output is looked at.
fn outcome_of(run: Run, compilation: &Compilation) -> Outcome {
    let (verdict, why) = match run.status {
        Status::Finished => (Verdict::Passed, None),
        Status::Failed(why) => (Verdict::Failure, Some(why)),
        Status::Faulted(why) => (Verdict::Fault, Some(why)),
        Status::LimitReached(Limit::Steps, why) => (Verdict::StepLimit, Some(why)),
        Status::LimitReached(Limit::Memory, why) => (Verdict::MemoryLimit, Some(why)),
        Status::LimitReached(Limit::Output, why) => (Verdict::OutputLimit, Some(why)),
        _ => (Verdict::NotGraded, None),
    };
    let explanation = why.map(|why| bounded(&compilation.sources.render(&why, false), MOST_LINES));
    Outcome { steps: run.steps, output: run.output, ..Outcome::new(verdict, explanation.unwrap_or_default()) }
}

fn messages(compilation: &Compilation) -> String {
    let errors = compilation.program.is_none();
    let mut chosen = compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error() == errors);
    let shown = chosen.by_ref().take(MOST_DIAGNOSTICS);
    let shown: String = shown.map(|it| bounded(&compilation.sources.render(it, false), MOST_LINES)).collect();
    match chosen.count() {
        0 => shown,
        rest => format!("{shown}({})\n", counted(rest, if errors { "more error" } else { "more warning" })),
    }
}
