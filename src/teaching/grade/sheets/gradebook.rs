//! Reads a gradebook that we wrote, and that someone may have edited since.

use std::collections::BTreeMap;

use super::cells::{bare, prose};
use super::sheet::{Sheet, column_in};
use crate::teaching::grade::intake::Student;

/// What the columns before the tests' are headed.
pub const HEADINGS: [&str; 9] =
    ["name", "id", "email", "score", "max_score", "late", "status", "file", "notes"];
pub const TEST_PREFIX: &str = "test: ";

pub struct Gradebook {
    pub rows: Vec<GradebookRow>,
    /// Whether it has just the columns and the form that we gave it.
    pub is_as_written: bool,
}

pub struct GradebookRow {
    pub student: Student,
    pub score: Option<f64>,
    pub late: bool,
    pub file: String,
    pub notes: String,
    /// By the test's name.
    pub tests: BTreeMap<String, f64>,
}

impl Gradebook {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let is_header = |row: &Vec<String>| ["name", "score"].iter().all(|it| column_in(row, it).is_some());
        let sheet = Sheet::read(bytes, |rows| rows.iter().position(is_header))?;
        let sheet =
            sheet.ok_or("it has no columns \"name\" and \"score\", so it is not ours; move it away")?;
        let (fixed, others) = sheet.headings().split_at_checked(HEADINGS.len()).unwrap_or_default();
        let is_as_written = bytes.starts_with("\u{feff}name,".as_bytes())
            && bytes.ends_with(b"\r\n")
            && fixed == HEADINGS
            && others.iter().all(|heading| heading.starts_with(TEST_PREFIX))
            && sheet.rows.iter().all(|row| row.len() == sheet.headings().len());
        Ok(Self {
            rows: sheet.body().map(|row| read_row(&sheet, row)).collect::<Result<_, _>>()?,
            is_as_written,
        })
    }
}

fn read_row(sheet: &Sheet, row: usize) -> Result<GradebookRow, String> {
    let text =
        |heading| sheet.column(heading).map_or_else(String::new, |column| prose(sheet.cell(row, column)));
    let optional = |heading| Some(text(heading)).filter(|text| !text.is_empty());
    let mut tests = BTreeMap::new();
    for (column, heading) in sheet.headings().iter().enumerate() {
        if let Some(name) = bare(heading).strip_prefix(TEST_PREFIX) {
            tests.extend(sheet.number(row, column)?.map(|points| (name.to_owned(), points)));
        }
    }
    Ok(GradebookRow {
        student: Student { name: text("name"), id: optional("id"), email: optional("email") },
        score: sheet.column("score").map_or(Ok(None), |column| sheet.number(row, column))?,
        late: optional("late").is_some(),
        file: text("file"),
        notes: text("notes"),
        tests,
    })
}
