//! One test of an exercise, made from its entry in `exercise.toml`.

use std::path::Path;
use std::time::Duration;

use astarte_kit::judge::{self, Comparison, ExpressionTest, Kind, OutputTest};
use astarte_lang::Limits;

use super::disk::read_text;
use super::manifest::{self, Compare, Manifest};

pub(super) const DEFAULT_CLOCK: Duration = Duration::from_secs(60);
pub(super) const MOST_POINTS: f64 = 1e6;
const DEFAULT_MEMORY_MIB: u64 = 64;
/// By default a program may print this many times what is expected, so that a wrong answer is seen whole.
const OUTPUT_FACTOR: u64 = 10;
const OUTPUT_FLOOR: u64 = 64 << 10;

/// A test, and what it is worth.
pub struct Test {
    pub name: String,
    pub points: f64,
    pub hidden: bool,
    pub hint: Option<String>,
    /// None if only a person gives its points.
    pub judged: Option<judge::Test>,
    /// The last resort, should the other limits not end a run.
    pub clock: Duration,
    /// How many steps the solution takes, once it has been run.
    pub solution_steps: u64,
    pub(super) entry: manifest::Test,
}

impl Test {
    pub fn is_of_output(&self) -> bool {
        self.judged.as_ref().is_some_and(judge::Test::is_of_output)
    }

    pub fn is_of_expression(&self) -> bool {
        !self.is_of_output() && !self.is_manual()
    }

    /// Whether it earns its points when every test of the output is passed.
    pub fn can_be_waived(&self) -> bool {
        self.judged.as_ref().is_some_and(judge::Test::can_be_waived)
    }

    /// The names whose definitions in the solution stand in for the student's.
    pub fn borrowed(&self) -> &[String] {
        &self.entry.borrow
    }

    pub fn is_manual(&self) -> bool {
        self.judged.is_none()
    }
}

/// The limit on output for a test whose right answer has this many bytes.
pub(super) fn default_output_limit(answer_bytes: usize) -> u64 {
    (answer_bytes as u64 * OUTPUT_FACTOR).max(OUTPUT_FLOOR)
}

/// What to do about the files of expected output.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Expected {
    Read,
    /// They are about to be written.
    Ignore,
}

pub(super) struct TestLoader<'a> {
    pub folder: &'a Path,
    pub manifest: &'a Manifest,
    pub expected: Expected,
}

impl TestLoader<'_> {
    pub fn load(&self, entry: &manifest::Test) -> Result<Test, String> {
        if entry.name.trim().is_empty() || entry.name.contains(char::is_control) {
            return Err("`name` must be one line of text".into());
        }
        if !(0.0..=MOST_POINTS).contains(&entry.points) {
            return Err(format!("`points` must be from 0 to {MOST_POINTS}, not {}", entry.points));
        }
        refuse_misplaced_keys(entry)?;
        let set = entry.limits.or(self.manifest.limits);
        Ok(Test {
            name: entry.name.clone(),
            points: super::total([entry.points]),
            hidden: entry.hidden,
            hint: entry.hint.clone(),
            judged: (!entry.manual).then(|| self.judged(entry, set)).transpose()?,
            clock: set.seconds.map_or(DEFAULT_CLOCK, Duration::from_secs),
            solution_steps: 0,
            entry: entry.clone(),
        })
    }

    fn judged(&self, entry: &manifest::Test, set: manifest::Limits) -> Result<judge::Test, String> {
        let kind = match &entry.expression {
            Some(expression) => Kind::Expression(self.expression_test(entry, expression)),
            None => Kind::Output(self.output_test(entry)?),
        };
        if [set.steps, set.memory_mib, set.output_bytes, set.seconds].contains(&Some(0)) {
            return Err("a limit must be at least 1".into());
        }
        if set.steps.is_none() && self.manifest.generated_for.is_some() {
            return Err("`limits.steps` is needed, as there is no solution here to measure".into());
        }
        let expected_bytes = if let Kind::Output(test) = &kind { test.expected.len() } else { 0 };
        let limits = Limits {
            steps: set.steps,
            memory: set.memory_mib.unwrap_or(DEFAULT_MEMORY_MIB).saturating_mul(1 << 20),
            output: set.output_bytes.or(Some(default_output_limit(expected_bytes))),
        };
        Ok(judge::Test { kind, limits, requires: entry.requires.clone() })
    }

    fn expression_test(&self, entry: &manifest::Test, expression: &str) -> ExpressionTest {
        let hidden_setup = self.manifest.hidden_setup.as_deref().filter(|_| entry.hidden);
        ExpressionTest {
            setup: Vec::from_iter(self.manifest.setup.as_deref().into_iter().chain(hidden_setup)).join("\n"),
            expression: expression.into(),
            library_names: entry.library_names.clone().filter(|_| self.manifest.generated_for.is_some()),
            can_be_waived: entry.waive == Some(true),
        }
    }

    fn output_test(&self, entry: &manifest::Test) -> Result<OutputTest, String> {
        let comparison = self.comparison(entry)?;
        let input = match (&entry.input, &entry.input_file) {
            (Some(_), Some(_)) => return Err("give `input` or `input_file`, not both".into()),
            (None, Some(file)) => read_text(&self.folder.join(file))?,
            (input, None) => input.clone().unwrap_or_default(),
        };
        let expected = match (&entry.expected, &entry.expected_file) {
            (Some(_), Some(_)) => return Err("give `expected` or `expected_file`, not both".into()),
            (None, None) if comparison == Comparison::Checker => String::new(),
            (None, None) => return Err("it needs `expected`, `expected_file` or `expression`".into()),
            (Some(expected), None) => expected.clone(),
            (None, Some(_)) if self.expected == Expected::Ignore => String::new(),
            (None, Some(file)) => read_text(&self.folder.join(file)).map_err(|error| {
                format!("{error}\n`astarte assign --regenerate` writes it from the solution")
            })?,
        };
        Ok(OutputTest { input, expected, comparison })
    }

    fn comparison(&self, entry: &manifest::Test) -> Result<Comparison, String> {
        Ok(match entry.compare.or(self.manifest.compare).unwrap_or(Compare::Lines) {
            Compare::Exact => Comparison::Exact,
            Compare::Lines => Comparison::Lines,
            Compare::Tokens => Comparison::Tokens,
            Compare::Checker if self.manifest.checker.is_some() => Comparison::Checker,
            Compare::Checker => {
                return Err("`compare = \"checker\"` needs the exercise's key `checker`".into());
            }
            Compare::Blocks => {
                let manifest::Blocks { noun, opening_lines, ending_lines, separator } =
                    self.manifest.blocks.clone().unwrap_or_default();
                let noun = noun.unwrap_or_else(|| if separator.is_some() { "block" } else { "line" }.into());
                Comparison::Blocks(judge::Blocks { noun, opening_lines, ending_lines, separator })
            }
        })
    }
}

/// A key that has no effect in this kind of test is probably a misunderstanding.
fn refuse_misplaced_keys(entry: &manifest::Test) -> Result<(), String> {
    let first_set =
        |keys: &[(&'static str, bool)]| keys.iter().find(|(_, is_set)| *is_set).map(|(key, _)| *key);
    let of_output = first_set(&[
        ("input", entry.input.is_some()),
        ("input_file", entry.input_file.is_some()),
        ("expected", entry.expected.is_some()),
        ("expected_file", entry.expected_file.is_some()),
        ("compare", entry.compare.is_some()),
    ]);
    let of_runs = first_set(&[
        ("expression", entry.expression.is_some()),
        ("requires", !entry.requires.is_empty()),
        ("borrow", !entry.borrow.is_empty()),
        ("limits", entry.limits != manifest::Limits::default()),
    ]);
    match of_output.or(of_runs) {
        Some(key) if entry.manual => Err(format!("`{key}` does not go with `manual`, since nothing is run")),
        Some(key) if of_output.is_some() && entry.expression.is_some() => {
            Err(format!("`{key}` does not go with `expression`, which must simply be true: \"f 2 == 4\""))
        }
        _ if entry.waive == Some(true) && entry.expression.is_none() => {
            Err("only a test with an `expression` can be waived".into())
        }
        _ if !entry.borrow.is_empty() && !entry.hidden => {
            Err("only a hidden test can `borrow`, since students run the others without the solution".into())
        }
        _ => Ok(()),
    }
}
