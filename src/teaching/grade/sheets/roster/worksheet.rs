//! Finds its way about Moodle's offline grading worksheet, whose headings may be in any language.
//!
//! The columns come in a fixed order, and those in brackets may be missing:
//!
//! ```text
//! Identifier, [Full name, Email address, ...], Status, [Group], [Marker], Grade, Maximum grade,
//! [Marking workflow state], Grade can be changed, [Last modified (submission), Online text],
//! Last modified (grade), [Feedback comments]
//! ```

use std::collections::HashMap;

use regex::regex;

use super::super::cells::{bare, folded, plain_id};
use super::super::sheet::{Row, Sheet, column_in, is_blank};
use super::names::Person;
use super::rows_by_id;
use crate::teaching::grade::intake::is_number;

/// In English, the headings that Moodle looks for when it imports the sheet.
pub const IMPORTED_HEADINGS: [&str; 3] = ["Identifier", "Grade", GRADE_DATE];
const GRADE_DATE: &str = "Last modified (grade)";

const NO_MAXIMUM: &str = "this Moodle worksheet has no column of grades followed by one with the maximum grade; \
    the assignment must be graded in points, not on a scale, and the columns must be as Moodle wrote them";

const STATUS_SEPARATOR: &str = " - ";

pub struct Worksheet {
    pub sheet: Sheet,
    /// The participants' rows, in order.
    pub rows: Vec<usize>,
    pub rows_by_id: HashMap<String, usize>,
    pub id_column: usize,
    pub grade_column: usize,
    pub maximum: f64,
    /// The last of these has the date of the grade.
    pub date_columns: Vec<usize>,
}

/// The row that has the English headings, or else the one above the first identifier.
pub fn find_header(rows: &[Row]) -> Option<usize> {
    const FEWEST_COLUMNS: usize = 5;
    let starts_with_identifier =
        |row: &Row| row.len() >= FEWEST_COLUMNS && identifier(first_cell(row).1).is_some();
    rows.iter().position(|row| has_english_headings(row)).or_else(|| {
        // A title such as `Week 1` looks like an identifier, but has no full row above it.
        let is_full = |row: &Row| row.iter().filter(|cell| !cell.trim().is_empty()).count() >= FEWEST_COLUMNS;
        let header = rows.iter().position(is_full)?;
        let first = rows[header + 1..].iter().find(|row| !is_blank(row))?;
        (starts_with_identifier(first) && !starts_with_identifier(&rows[header])).then_some(header)
    })
}

impl Worksheet {
    pub fn new(sheet: Sheet) -> Result<Self, String> {
        let id_column = sheet.column("Identifier").unwrap_or_else(|| first_cell(sheet.headings()).0);
        let rows = participant_rows(&sheet, id_column)?;
        let ids = rows.iter().filter_map(|row| Some((*row, identifier(sheet.cell(*row, id_column))?.1)));
        let rows_by_id = rows_by_id(&sheet, ids, id_column)?;
        if has_english_headings(sheet.headings())
            && let Some(missing) = IMPORTED_HEADINGS.iter().find(|it| sheet.column(it).is_none())
        {
            return Err(format!("Moodle needs the column \"{missing}\"; download the worksheet again"));
        }
        let (grade_column, maximum) = match (sheet.column("Grade"), sheet.column("Maximum grade")) {
            (Some(grade), Some(maximum)) => (grade, maximum_in(&sheet, &rows, maximum)?),
            _ => grades_by_order(&sheet, &rows).ok_or(NO_MAXIMUM)?,
        };
        let date_columns = date_columns(&sheet, &rows, grade_column);
        if date_columns.is_empty() {
            return Err(format!(
                "Moodle needs the column \"{GRADE_DATE}\", and no column after the grades has a date or \"-\" \
                 in every row; download the worksheet again"
            ));
        }
        Ok(Self { sheet, rows, rows_by_id, id_column, grade_column, maximum, date_columns })
    }

    /// The word and the number of a row's identifier.
    pub fn identifier(&self, row: usize) -> (&str, &str) {
        identifier(self.sheet.cell(row, self.id_column)).unwrap_or_default()
    }

    /// The full name, or when marking is blind, the identifier's word.
    pub fn name(&self, row: usize) -> &str {
        let by_order = || if let [name, _status, ..] = self.details()[..] { Some(name) } else { None };
        let column = if self.is_english() { self.sheet.column("Full name") } else { by_order() };
        column.map_or(self.identifier(row).0.trim_end(), |column| bare(self.sheet.cell(row, column)))
    }

    pub fn who(&self, row: usize) -> String {
        format!("{} ({})", self.name(row), self.identifier(row).1)
    }

    pub fn people(&self) -> Vec<Person> {
        let columns = ["ID number", "Username"].map(|heading| self.sheet.column(heading));
        let person = |&row: &usize| {
            let (word, number) = self.identifier(row);
            let others =
                columns.iter().flatten().map(|column| plain_id(self.sheet.cell(row, *column)).into());
            let ids = [number.into(), format!("{word}{number}")].into_iter().chain(others).collect();
            Person { row, name: self.name(row).into(), ids }
        };
        self.rows.iter().map(person).collect()
    }

    /// In another language, this is the last column before `groups` that is never empty. One with the
    /// dashes that Moodle puts between the parts of a status is surer than that.
    pub fn status_column(&self, groups: Option<usize>) -> Option<usize> {
        if self.is_english() {
            return self.sheet.column("Status");
        }
        let cells = |column: usize| self.rows.iter().map(move |row| self.sheet.cell(*row, column));
        let columns = self.details().into_iter().take_while(|column| Some(*column) != groups);
        let full = columns.filter(|column| cells(*column).all(|cell| !bare(cell).is_empty()));
        full.max_by_key(|column| cells(*column).any(|cell| cell.contains(STATUS_SEPARATOR)))
    }

    /// Moodle's translations keep the brackets of `Draft (not submitted)`, which no other status has.
    /// Only the first part counts, since a later one may give a date.
    pub fn is_draft(&self, row: usize, status_column: usize) -> bool {
        let status = self.sheet.cell(row, status_column).split(STATUS_SEPARATOR).next().unwrap_or_default();
        status.contains(['(', '（']) || folded(status).starts_with("draft")
    }

    /// Moodle writes the grade's date in the teacher's language, with the day of the week, and reads only English.
    pub fn has_unreadable_date(&self, row: usize) -> bool {
        let date = self.date_columns.last().map_or("", |column| bare(self.sheet.cell(row, *column)));
        is_date(date) && !regex!(r"^(?i:mon|tues|wednes|thurs|fri|satur|sun)(?i:day)").is_match(date)
    }

    /// Where the groups' names may be. A marker's name can come between them and the grade.
    pub fn possible_group_columns(&self) -> Vec<usize> {
        match self.is_english() {
            true => self.sheet.column("Group").into_iter().collect(),
            false => self.details().into_iter().skip(1).rev().take(2).collect(),
        }
    }

    /// The columns between the identifier and the grade.
    fn details(&self) -> Vec<usize> {
        self.sheet
            .named_columns()
            .filter(|column| (self.id_column + 1..self.grade_column).contains(column))
            .collect()
    }

    fn is_english(&self) -> bool {
        has_english_headings(self.sheet.headings())
    }

    /// Whether Moodle will refuse a new mark. This can be told only from an English worksheet.
    pub fn is_locked(&self, row: usize) -> bool {
        self.sheet.column("Grade can be changed").is_some_and(|it| folded(self.sheet.cell(row, it)) == "no")
    }
}

fn has_english_headings(row: &[String]) -> bool {
    ["Identifier", "Grade"].iter().all(|heading| column_in(row, heading).is_some())
}

/// `Participant 501` or `Teilnehmer/in501`, as its word and its number.
fn identifier(cell: &str) -> Option<(&str, &str)> {
    let cell = bare(cell);
    let (word, number) = cell.split_at(cell.find(|character: char| character.is_ascii_digit())?);
    (!word.is_empty() && is_number(number)).then_some((word, number))
}

fn first_cell(row: &Row) -> (usize, &str) {
    let mut cells = row.iter().map(|cell| cell.trim()).enumerate();
    cells.find(|(_, cell)| !cell.is_empty()).unwrap_or_default()
}

/// Without English headings, the grade's date is not told from the submission's, and both go back.
fn date_columns(sheet: &Sheet, rows: &[usize], grade_column: usize) -> Vec<usize> {
    if let Some(column) = sheet.column(GRADE_DATE) {
        return vec![column];
    }
    let has_dates = |column: &usize| {
        rows.iter().map(|row| bare(sheet.cell(*row, *column))).all(|cell| cell == "-" || is_date(cell))
    };
    sheet.named_columns().filter(|column| *column > grade_column).filter(has_dates).collect()
}

/// Whether a cell is short, and has a year and a time of day, in the digits of any script.
fn is_date(cell: &str) -> bool {
    const LONGEST: usize = 60;
    cell.chars().count() <= LONGEST
        && regex!(r"\d{4}|\d[-/.]\d\d?[-/.]\d\d").is_match(cell)
        && regex!(r"\d\s?[:.h時时시]\s?\d\d").is_match(cell)
}

/// A row with a number in this column and no word before it is a participant's that has been damaged.
/// Any other, such as a total, is nobody's.
fn participant_rows(sheet: &Sheet, id_column: usize) -> Result<Vec<usize>, String> {
    let word = |row: usize| identifier(sheet.cell(row, id_column)).map(|(word, _)| folded(word));
    let usual = sheet.body().find_map(word);
    if let Some(row) = sheet.body().find(|row| bare(sheet.cell(*row, id_column)).parse::<u64>().is_ok()) {
        return Err(sheet.complaint(row, id_column, "is not an identifier such as \"Participant 501\""));
    }
    match usual {
        Some(_) => Ok(sheet.body().filter(|row| word(*row) == usual).collect()),
        None => Err("this Moodle worksheet has no participants".into()),
    }
}

/// The column of grades and the maximum grade, without English headings to go by. The maximum is the
/// last column that has one number in every row, and follows a column of numbers or blanks.
fn grades_by_order(sheet: &Sheet, rows: &[usize]) -> Option<(usize, f64)> {
    let columns: Vec<usize> = sheet.named_columns().collect();
    // The maximum is never last: `Last modified (grade)` comes later.
    columns.windows(3).rev().find_map(|columns| {
        let maximum = maximum_in(sheet, rows, columns[1]).ok()?;
        rows.iter()
            .all(|row| sheet.ungrouped_number(*row, columns[0]).is_ok())
            .then_some((columns[0], maximum))
    })
}

fn maximum_in(sheet: &Sheet, rows: &[usize], column: usize) -> Result<f64, String> {
    let mut maximum = None;
    for &row in rows {
        match sheet.ungrouped_number(row, column)? {
            Some(number) if number > 0.0 && *maximum.get_or_insert(number) == number => {}
            _ => {
                return Err(sheet.complaint(row, column, "must be the maximum grade, the same in every row"));
            }
        }
    }
    maximum.ok_or_else(|| NO_MAXIMUM.into())
}
