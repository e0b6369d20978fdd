//! `exercise.toml`, key for key. The instructor's guide documents it, and it only ever grows.

use serde::{Deserialize, Serialize};
use toml::Spanned;

/// The name of the file.
pub const FILE_NAME: &str = "exercise.toml";
/// The newest format that this release reads.
const FORMAT: i64 = 1;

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
    pub blocks: Option<Blocks>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,
    #[serde(default, rename = "test")]
    pub tests: Vec<Spanned<Test>>,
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,
}

impl Manifest {
    /// Reads the file's text. An error says where, and names the key.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        #[derive(Deserialize)]
        struct Version {
            format: Option<Spanned<i64>>,
        }
        // The version comes first, so that a later format's keys are not reported as misspelt.
        match toml::from_str::<Version>(text)?.format {
            Some(format) if *format.get_ref() != FORMAT => Err(Mistake {
                offset: Some(format.span().start),
                message: format!("this astarte reads format {FORMAT}, not {format}; a newer one may"),
            }),
            _ => Ok(toml::from_str::<Self>(text)?.with_forward_slashes()),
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
        for path in of_tests.chain(&mut self.given).chain(&mut self.checker).chain([&mut self.document]) {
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
