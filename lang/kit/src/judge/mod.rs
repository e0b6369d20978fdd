//! Judges one test of one program.
//!
//! It knows nothing of points, students or which tests are hidden, and it has no clock: the same
//! program and test give the same [`Outcome`] on every machine, a browser included.
//!
//! A test of a student's own function is compiled as a *probe*: a package that sees all the names of the main file.
//! If the program has a mistake, or a top-level value that cannot be worked out, the declarations that the probe
//! does not need are dropped. What is left is checked again from the start, so nothing unchecked ever runs.

mod blocks;
mod checker;
mod compare;
mod messages;
mod text;
mod trial;
mod waiver;
mod work;

pub use crate::sandbox::Files;
pub use astarte_lang::import_name;
pub use blocks::Blocks;
pub use checker::Checker;
pub use compare::Comparison;
pub use waiver::waivers;
pub use work::{Compiled, Work};

use serde::{Deserialize, Serialize};

use astarte_lang::Limits;

/// Something that a program must do.
#[derive(Clone, Deserialize, Serialize)]
pub struct Test {
    /// What it must do.
    pub kind: Kind,
    /// What it may spend on it.
    #[serde(with = "StoredLimits")]
    pub limits: Limits,
    /// What the run must do on its way to the right answer.
    pub requires: Vec<Requirement>,
}

/// A part of backtracking, by its name in `exercise.toml`.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Requirement {
    /// Making a fork on which the result depends.
    Fork,
    /// Undoing an assignment to a nonshared box.
    Restore,
}

/// The two ways to test a program.
#[derive(Clone, Deserialize, Serialize)]
pub enum Kind {
    /// As a whole.
    Output(OutputTest),
    /// One definition at a time.
    Expression(ExpressionTest),
}

/// A run of the whole program.
#[derive(Clone, Deserialize, Serialize)]
pub struct OutputTest {
    /// What it reads.
    pub input: String,
    /// What it must print.
    pub expected: String,
    /// How closely.
    pub comparison: Comparison,
}

/// An expression over the program's definitions. It depends on those that it needs and on nothing else: a
/// mistake elsewhere does not stop it, and the library does not stand in for a definition that is missing.
#[derive(Clone, Deserialize, Serialize)]
pub struct ExpressionTest {
    /// The test's own imports and definitions.
    pub setup: String,
    /// Its first result must be true.
    pub expression: String,
    /// The names in it that mean the library's, whatever the program defines. None if they are not known.
    pub library_names: Option<Vec<String>>,
    /// Whether it earns its points anyway when every test of the output is passed.
    pub can_be_waived: bool,
}

/// What came of a test.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Outcome {
    /// In a word.
    pub verdict: Verdict,
    /// Why it did not pass, bounded in size and safe to print. It gives the test away.
    pub explanation: String,
    /// All that the program printed.
    #[serde(skip)]
    pub output: String,
    /// How many steps it took.
    pub steps: u64,
    /// What went wrong in the checker, for the instructor.
    pub checker_trouble: Option<String>,
}

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Verdict {
    /// The right output, or a true expression.
    Passed,
    /// Some other output, or an expression that is false or has no result.
    WrongAnswer,
    /// The right answer, without the backtracking that the test requires.
    WrongMethod,
    /// The program does not compile, or the expression does not compile with it.
    CompileError,
    /// Every thread of an `Execute` failed.
    Failure,
    /// The program stopped at a bug.
    Fault,
    /// It took too many steps.
    StepLimit,
    /// It took too much memory.
    MemoryLimit,
    /// It printed too much.
    OutputLimit,
    /// The judge did not finish, which says nothing about the program.
    NotGraded,
}

impl Test {
    /// Whether it runs the whole program.
    pub fn is_of_output(&self) -> bool {
        matches!(self.kind, Kind::Output(_))
    }

    /// Whether it is an expression test that [`waivers`] may waive.
    pub fn can_be_waived(&self) -> bool {
        matches!(&self.kind, Kind::Expression(test) if test.can_be_waived)
    }
}

impl Outcome {
    /// The outcome of a test in which nothing ran.
    pub fn new(verdict: Verdict, explanation: String) -> Self {
        Self { verdict, explanation, output: String::new(), steps: 0, checker_trouble: None }
    }
}

/// Keeps serde out of the crate's public types.
#[derive(Deserialize, Serialize)]
#[serde(remote = "Limits")]
struct StoredLimits {
    steps: Option<u64>,
    memory: u64,
    output: Option<u64>,
}
