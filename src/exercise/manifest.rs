//! `exercise.toml`, key for key. The instructor's guide documents it, and it only ever grows.

use astarte_kit::judge::Requirement;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::format_1;
use crate::system::files;

/// The name of the file.
pub const FILE_NAME: &str = "exercise.toml";
/// The newest format that this release reads.
const FORMAT: i64 = 2;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format: i64,
    /// Set in the copies that `assign` writes, whose document is not the solution.
    pub generated_for: Option<Audience>,
    pub title: String,
    pub document: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub show_solution: bool,
    pub compare: Option<Compare>,
    pub checker: Option<String>,
    pub setup: Option<String>,
    pub hidden_setup: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<String>,
    pub late_penalty: Option<f64>,
    pub slip_cost: Option<f64>,
    /// Set in the copy for Gradescope, if a score may depend on the solution's code.
    pub solution_code: Option<String>,
    pub blocks: Option<Blocks>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,
    #[serde(default, rename = "test")]
    pub tests: Vec<Spanned<Test>>,
    #[serde(default, rename = "answer", skip_serializing)]
    pub answers: Vec<Answer>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Students,
    Gradescope,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Compare {
    Exact,
    Lines,
    Tokens,
    Blocks,
    Checker,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Blocks {
    pub noun: Option<String>,
    pub opening_lines: usize,
    pub ending_lines: usize,
    pub separator: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    pub steps: Option<u64>,
    pub memory_mib: Option<u64>,
    pub output_bytes: Option<u64>,
    pub seconds: Option<u64>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub name: String,
    pub points: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    pub hint: Option<String>,
    pub input: Option<String>,
    pub input_file: Option<String>,
    pub expected: Option<String>,
    pub expected_file: Option<String>,
    pub compare: Option<Compare>,
    pub expression: Option<String>,
    /// Set in the copies that `assign` writes, which have no master to ask.
    pub library_names: Option<Vec<String>>,
    pub waive: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<Requirement>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub borrow: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub manual: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub name: String,
    pub score: f64,
    pub file: Option<String>,
    #[serde(default)]
    pub replace: Vec<(String, String)>,
}

impl Manifest {
    /// Like [`Self::parse`], for the file's bytes, and with only the cause of an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        Self::parse(&files::text_of(bytes)?.text).map_err(|mistake| mistake.message)
    }

    /// Reads the file's text, in any format, as the newest. An error says where, and names the key.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        #[derive(Deserialize)]
        struct Version {
            format: Option<Spanned<i64>>,
        }
        // The version comes first, so that a later format's keys are not reported as misspelt.
        match toml::from_str::<Version>(text)?.format {
            Some(format) if !(1..=FORMAT).contains(format.get_ref()) => Err(Mistake {
                offset: Some(format.span().start),
                message: format!("this astarte reads formats 1 to {FORMAT}, not {format}; a newer one may"),
            }),
            _ => format_1::upgraded(toml::from_str::<Self>(text)?.with_forward_slashes()),
        }
    }

    /// The inputs and outputs of the hidden tests.
    pub fn hidden_files(&self) -> impl Iterator<Item = &String> {
        let hidden = self.tests.iter().map(Spanned::get_ref).filter(|test| test.hidden);
        hidden.flat_map(|test| [&test.input_file, &test.expected_file]).flatten()
    }

    /// An exercise that was written on Windows must mean the same on Gradescope's Linux.
    fn with_forward_slashes(mut self) -> Self {
        let tests = self.tests.iter_mut().map(Spanned::get_mut);
        let of_tests = tests.flat_map(|test| test.input_file.iter_mut().chain(&mut test.expected_file));
        let of_answers = self.answers.iter_mut().flat_map(|answer| &mut answer.file);
        for path in of_tests
            .chain(of_answers)
            .chain(&mut self.given)
            .chain(&mut self.checker)
            .chain([&mut self.document])
        {
            *path = path.replace('\\', "/");
        }
        self
    }
}

/// Something wrong in the file, and the byte at which it is.
pub struct Mistake {
    pub offset: Option<usize>,
    pub message: String,
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        // In an instructor's words, not Rust's.
        let plainer = [
            ("unknown field", "unknown key"),
            ("missing field", "missing key"),
            ("unknown variant", "unknown value"),
            ("expected f64", "expected a number"),
            ("expected i64", "expected a whole number"),
            ("expected u64", "expected a whole number"),
            ("expected usize", "expected a whole number"),
            ("expected a sequence", "expected a list"),
        ];
        let message =
            plainer.iter().fold(error.message().to_owned(), |text, (old, new)| text.replace(old, new));
        Self { offset: error.span().map(|span| span.start), message }
    }
}

impl From<String> for Mistake {
    fn from(message: String) -> Self {
        Self { offset: None, message }
    }
}

impl Limits {
    /// These limits, with `others` for those that are not set.
    pub fn or(self, others: Self) -> Self {
        Self {
            steps: self.steps.or(others.steps),
            memory_mib: self.memory_mib.or(others.memory_mib),
            output_bytes: self.output_bytes.or(others.output_bytes),
            seconds: self.seconds.or(others.seconds),
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
