//! A student's program, compiled once and then put to each test.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use astarte_lang::analysis::Outline;
use astarte_lang::rules::Ban;
use astarte_lang::search::Tracing;
use astarte_lang::{Compilation, Diagnostic, Options, Place, Probe, Program, Tangled, Task};
use serde::{Deserialize, Serialize};

use super::text::{excerpt, wrapped};
use super::trial::{self, Build, Rebuilt, Trial};
use super::{Checker, Comparison, ExpressionTest, Kind, Outcome, OutputTest, Test, Verdict, messages};
use crate::sandbox::{Files, Sandbox};

/// A program and the files that it may import.
pub struct Work {
    files: Sandbox,
    main: PathBuf,
    ban: Ban,
    /// Whether only its verdicts matter, so that no time is spent on advice or on explaining a failure.
    is_quiet: bool,
    compilation: Compilation,
    /// One for each [`Build`], made when a test of the output first needs it.
    rebuilt: [OnceLock<Rebuilt>; 3],
}

/// What the compiler made of a program. It depends on no test, so anyone may see it.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Compiled {
    /// Its errors, or if it has none its warnings.
    pub messages: String,
    /// The opening line of its first error.
    pub first_error: Option<String>,
    /// How many of its lines look like code but lack their mark.
    pub unmarked_lines: usize,
}

impl Work {
    /// Compiles the program at `main`, which can import the library and `files` and nothing else.
    pub fn compile(files: Files, main: &Path, ban: Ban) -> Self {
        Self::compile_in(Sandbox::new(files), main, ban)
    }

    /// As [`Self::compile`], for files that are in a sandbox already.
    pub(crate) fn compile_in(files: Sandbox, main: &Path, ban: Ban) -> Self {
        Self::new(files, main, ban, false, true)
    }

    /// As [`Self::compile`], for a program whose messages nobody will read.
    pub fn compile_quietly(files: Files, main: &Path, ban: Ban) -> Self {
        Self::new(Sandbox::new(files), main, ban, true, false)
    }

    /// The quiet program that has `text` in place of the main file. If it `wants_fixes`, its errors still get them.
    pub fn edited(&self, text: &str, wants_fixes: bool) -> Self {
        Self::new(self.files.with(&self.main, text), &self.main, self.ban.clone(), true, wants_fixes)
    }

    /// The quiet program that has `code`, with no marks, in place of the main file.
    pub fn with_code(&self, code: &str) -> Self {
        let main = self.main.with_file_name("the program.ast");
        Self::new(self.files.with(&main, code), &main, self.ban.clone(), true, false)
    }

    fn new(files: Sandbox, main: &Path, ban: Ban, is_quiet: bool, advises: bool) -> Self {
        let compilation = files.compile(main, &options(&ban, None, advises));
        Self { files, main: main.to_owned(), ban, is_quiet, compilation, rebuilt: Default::default() }
    }

    /// The main file, unless it could not be read.
    pub fn tangled(&self) -> Option<&Tangled> {
        self.files.tangled(&self.main)
    }

    /// The main file's parts.
    pub fn outline(&self) -> Outline {
        self.files.outline(&self.main)
    }

    /// The errors and warnings whose place is in the main file.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let is_in_main = |place: &Place| self.main.as_os_str() == self.compilation.sources.name(place.file);
        self.compilation
            .diagnostics
            .iter()
            .filter(move |it| it.labels.first().is_some_and(|it| is_in_main(&it.place)))
    }

    /// Whether it can be run.
    pub fn compiles(&self) -> bool {
        self.compilation.program.is_some()
    }

    /// What the compiler said.
    pub fn compiled(&self) -> Compiled {
        let first_error = self.compilation.diagnostics.iter().find(|it| it.is_error());
        Compiled {
            messages: messages::of(&self.compilation),
            first_error: first_error.and_then(|it| it.message.lines().next()).map(str::to_owned),
            unmarked_lines: self.compilation.facts.unmarked_lines,
        }
    }

    /// What it expects and does not define, each with its number of curried parameters.
    pub fn undefined(&self) -> &[(String, usize)] {
        &self.compilation.facts.undefined
    }

    /// The names in a test that mean the library's when it is put to this program.
    pub fn library_names(&self, test: &ExpressionTest) -> Vec<String> {
        self.compile_probe(probe(test, !self.compiles())).facts.library_names_in_probe
    }

    /// Runs one test, from a fresh state. Setting `stop` ends it early, as [`Verdict::NotGraded`].
    pub fn judge(&self, test: &Test, checker: Option<&Checker>, stop: &AtomicBool) -> Outcome {
        match (&test.kind, &self.compilation.program) {
            (Kind::Output(output), Some(program)) => {
                let rebuild = |build| self.rebuilt_whole(build);
                let (task, input, explains) = (Task::Execute, &output.input, !self.is_quiet);
                let trial = Trial { program, rebuild: &rebuild, task, input, test, explains, stop };
                judge_output(&trial, output, checker)
            }
            (Kind::Output(_), None) => Outcome::new(Verdict::CompileError, String::new()),
            (Kind::Expression(expression), program) => {
                let outcome = self.judge_expression(expression, program.is_none(), test, stop);
                let went_wrong_in_running =
                    !matches!(outcome.verdict, Verdict::Passed | Verdict::CompileError | Verdict::NotGraded);
                // The cause may be a top-level value that the test does not need, so it runs again without those.
                if went_wrong_in_running && program.is_some() && !self.starts(test, stop) {
                    return self.judge_expression(expression, true, test, stop);
                }
                outcome
            }
        }
    }

    /// How many ways it takes at forks in a test that it passes, counting up to `enough`. None if the run is too
    /// long to count.
    pub fn ways_taken(&self, test: &Test, enough: u64) -> Option<u64> {
        let (traced, input) = match &test.kind {
            Kind::Output(output) => (self.rebuilt_whole(Build::Traced), &*output.input),
            Kind::Expression(it) => (self.rebuild(Some(probe(it, !self.compiles())), Build::Traced), ""),
        };
        let traced = traced.program?;
        let task = if test.is_of_output() { Task::Execute } else { last_example(&traced) };
        trial::ways_taken(&traced, task, input, test, enough)
    }

    pub(super) fn compilation(&self) -> &Compilation {
        &self.compilation
    }

    /// Whether all its top-level values can be worked out, which every run begins with.
    fn starts(&self, test: &Test, stop: &AtomicBool) -> bool {
        let (setup, expression) = (String::new(), "0 == 0".into());
        let trivial = ExpressionTest { setup, expression, library_names: None, can_be_waived: false };
        let outcome = self.judge_expression(&trivial, false, test, stop);
        matches!(outcome.verdict, Verdict::Passed | Verdict::WrongMethod)
    }

    /// Each expression is compiled alone, so that one that does not fit the program costs no other.
    fn judge_expression(
        &self,
        expression: &ExpressionTest,
        slices: bool,
        test: &Test,
        stop: &AtomicBool,
    ) -> Outcome {
        let claim = format!("This should be true:\n{}", wrapped(expression.expression.trim_end()));
        let compilation = self.compile_probe(probe(expression, slices));
        let Some(program) = &compilation.program else {
            let first =
                compilation.diagnostics.iter().find(|it| it.is_error()).and_then(|it| it.labels.first());
            // A mistake in the program has its message among the program's own.
            let is_misfit =
                self.compiles() || first.is_some_and(|it| Some(it.place.file) == compilation.sources.probe());
            let explanation =
                format!("{claim}But it does not fit your definitions:\n{}", messages::of(&compilation));
            return Outcome::new(Verdict::CompileError, if is_misfit { explanation } else { String::new() });
        };
        let rebuild = |build| self.rebuild(Some(probe(expression, slices)), build);
        let (task, explains) = (last_example(program), !self.is_quiet);
        let trial = Trial { program, rebuild: &rebuild, task, input: "", test, explains, stop };
        let mut outcome = trial.run(&compilation.facts.predicates_in_probe);
        match outcome.verdict {
            Verdict::Passed => match trial.wrong_method(&outcome.output) {
                Some(shortfall) => (outcome.verdict, outcome.explanation) = shortfall,
                None => return outcome,
            },
            Verdict::Failure => outcome.verdict = Verdict::WrongAnswer,
            _ => {}
        }
        Outcome { explanation: claim + &outcome.explanation, ..outcome }
    }

    fn compile_probe(&self, probe: Probe) -> Compilation {
        self.files.compile(&self.main, &options(&self.ban, Some(probe), !self.is_quiet))
    }

    fn rebuilt_whole(&self, build: Build) -> Rebuilt {
        self.rebuilt[build as usize].get_or_init(|| self.rebuild(None, build)).clone()
    }

    fn rebuild(&self, probe: Option<Probe>, build: Build) -> Rebuilt {
        let mut options = options(&self.ban, probe, false);
        options.tracing = if build == Build::WithoutIdle { Tracing::Off } else { Tracing::Calls };
        options.skips_idle = build != Build::Traced;
        let compilation = self.files.compile(&self.main, &options);
        Rebuilt { program: compilation.program, lacks_something: compilation.facts.has_idle }
    }
}

/// A probe's own example comes after any in its setup.
fn last_example(program: &Program) -> Task {
    Task::Example(program.example_count().saturating_sub(1))
}

fn probe(test: &ExpressionTest, slices: bool) -> Probe {
    Probe {
        name: "the test".into(),
        code: format!("{}\nExample\n{}\n%Example\n", test.setup.trim_end(), test.expression.trim_end()),
        library_names: test.library_names.clone(),
        slices,
    }
}

fn options(ban: &Ban, probe: Option<Probe>, advises: bool) -> Options {
    let mut options = Options::default();
    // The program's own examples earn nothing, so no code is made for them.
    options.skips_examples = probe.is_none();
    (options.ban, options.probe, options.skips_advice) = (ban.clone(), probe, !advises);
    options
}

fn judge_output(trial: &Trial, test: &OutputTest, checker: Option<&Checker>) -> Outcome {
    let mut outcome = trial.run(&[]);
    if outcome.verdict != Verdict::Passed {
        if !outcome.output.is_empty() {
            outcome.explanation.insert_str(0, &printed(&outcome.output));
        }
    } else if test.comparison == Comparison::Checker {
        let_checker_decide(&mut outcome, test, checker, trial.stop);
    } else if let Some(difference) = test.comparison.difference(&test.expected, &outcome.output) {
        let nothing = if outcome.output.is_empty() { printed("") } else { String::new() };
        (outcome.verdict, outcome.explanation) = (Verdict::WrongAnswer, nothing + &difference);
        match checker.map(|checker| checker.check(test, &outcome.output, trial.stop)) {
            Some(Ok(opinion)) if opinion.accepts => outcome.explanation += &opinion.printed,
            Some(Ok(opinion)) => {
                // One that also decides other tests prints its reason and then fails.
                outcome.checker_trouble = opinion.why.filter(|_| opinion.printed.is_empty());
                outcome.explanation += &opinion.printed;
            }
            Some(Err(trouble)) => outcome.checker_trouble = Some(trouble),
            None => {}
        }
    }
    if outcome.verdict == Verdict::Passed {
        let Some(shortfall) = trial.wrong_method(&outcome.output) else { return outcome };
        (outcome.verdict, outcome.explanation) = shortfall;
    }
    let input = match test.input.as_str() {
        _ if outcome.verdict == Verdict::NotGraded => String::new(),
        "" => "There is no input.\n".to_owned(),
        input => format!("Input:\n{}", excerpt(input.lines())),
    };
    Outcome { explanation: input + &outcome.explanation, ..outcome }
}

fn let_checker_decide(
    outcome: &mut Outcome,
    test: &OutputTest,
    checker: Option<&Checker>,
    stop: &AtomicBool,
) {
    match checker
        .ok_or_else(|| "there is none".to_owned())
        .and_then(|it| it.check(test, &outcome.output, stop))
    {
        Ok(opinion) if opinion.accepts => {}
        Ok(opinion) => {
            let reason =
                if opinion.printed.is_empty() { "That is not a right answer.\n" } else { &opinion.printed };
            (outcome.verdict, outcome.explanation) =
                (Verdict::WrongAnswer, printed(&outcome.output) + reason);
        }
        Err(trouble) => {
            (outcome.verdict, outcome.explanation) =
                (Verdict::NotGraded, "The exercise's checker broke.\n".into());
            outcome.checker_trouble = Some(trouble);
        }
    }
}

fn printed(output: &str) -> String {
    match output {
        "" => "Your program printed nothing.\n".into(),
        _ => format!("Your program printed:\n{}", excerpt(output.lines())),
    }
}
