//! `adjustments.csv`, in which the instructor types marks, comments and which file to grade.

mod columns;
mod fields;
mod owners;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use super::cells::{as_label, bare, folded, prose};
use super::sheet::{self, Row, Sheet, quoted};
use crate::teaching::grade::intake::{Student, is_number};
use columns::Columns;
pub use fields::Field;
use owners::{Label, Owner};

/// The sheet, with every cell understood.
pub struct Adjustments {
    sheet: Sheet,
    columns: Columns,
    entries: Vec<Entry>,
    /// Whether there is no file yet.
    is_new: bool,
}

/// What the instructor typed for one student.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Adjustment {
    /// Which of several files to grade.
    pub file: Option<ChosenFile>,
    /// The points given so far, by the test's name. For an automatic test they stand in place of its own.
    pub tests: BTreeMap<String, f64>,
    /// To add to the score. It may be negative.
    pub points: f64,
    pub comment: String,
    /// Whether the instructor has looked at the doubts, and lets the mark stand.
    pub is_seen: bool,
    /// In place of what the download says.
    pub is_late: Option<bool>,
    /// Whether the student is left out of every report.
    pub is_dropped: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChosenFile {
    pub name: String,
    /// Its cell's row and column, for a message if the student has no such file.
    pub place: String,
}

#[derive(Debug)]
pub struct Matched {
    /// One for each student, in order.
    pub each: Vec<Adjustment>,
    /// Describes each row that has something typed in it, and is nobody's.
    pub unmatched: Vec<String>,
}

/// A row below the header.
struct Entry {
    row: usize,
    label: Label,
    adjustment: Adjustment,
}

impl Adjustments {
    /// Each test has a name and points. An empty file is a new sheet.
    pub fn read(
        bytes: &[u8],
        manual_tests: &[(String, f64)],
        automatic_tests: &[(String, f64)],
    ) -> Result<Self, String> {
        let (sheet, is_new) = match Sheet::read(bytes, columns::find_header)? {
            Some(sheet) => (sheet, false),
            None if sheet::decode(bytes)?.text.trim().is_empty() => {
                (Sheet::new(columns::header(manual_tests)), true)
            }
            None => return Err(columns::NO_HEADER.into()),
        };
        let columns = Columns::find(&sheet, manual_tests, automatic_tests)?;
        let entries = sheet.body().map(|row| Entry::read(&sheet, &columns, row)).collect::<Result<_, _>>()?;
        let adjustments = Self { sheet, columns, entries, is_new };
        adjustments.check_for_repeats()?;
        Ok(adjustments)
    }

    /// It is an error if a student has two rows, or if a row with something in it could be either of two's.
    pub fn for_class(&self, class: &[&Student]) -> Result<Matched, String> {
        let mut found: Vec<Option<&Entry>> = vec![None; class.len()];
        let mut unmatched = Vec::new();
        for (entry, owner) in self.owners(class) {
            match owner {
                Owner::One(student) => {
                    if let Some(earlier) = found[student].replace(entry) {
                        return Err(two_rows(earlier, entry, &class[student].to_string()));
                    }
                }
                _ if entry.is_empty() => {}
                Owner::Nobody => unmatched.push(format!("row {} ({})", entry.row + 1, entry.label)),
                Owner::Either(students) => {
                    let [one, other] = [0, 1].map(|at| quoted(&class[students[at]].to_string()));
                    return Err(format!(
                        "row {} ({}) could be for {one} or for {other}; give it the name and id of just one",
                        entry.row + 1,
                        entry.label
                    ));
                }
            }
        }
        let adjustment = |entry: Option<&Entry>| entry.map(|it| it.adjustment.clone()).unwrap_or_default();
        Ok(Matched { each: found.into_iter().map(adjustment).collect(), unmatched })
    }

    /// The file with a row for each new student and a column for each new manual test, if it lacks any.
    pub fn extended(&self, class: &[&Student]) -> Option<Vec<u8>> {
        let newcomers = self.newcomers(class);
        if newcomers.is_empty() && self.columns.missing_tests().next().is_none() && !self.is_new {
            return None;
        }
        let mut sheet = self.sheet.clone();
        let [name, id] = [("name", self.columns.name), ("id", self.columns.id)]
            .map(|(heading, column)| column.unwrap_or_else(|| sheet.add_column(heading.into())));
        for heading in self.columns.missing_tests() {
            sheet.add_column(heading);
        }
        let width = sheet.headings().len();
        for student in newcomers {
            let mut row: Row = vec![String::new(); width];
            (row[name], row[id]) = (as_label(&student.name), as_label(owners::id_of(student)));
            sheet.rows.push(row);
        }
        Some(sheet.to_bytes())
    }

    fn owners(&self, class: &[&Student]) -> impl Iterator<Item = (&Entry, Owner)> {
        let labels: Vec<Label> = class.iter().map(|student| Label::of(student)).collect();
        self.entries.iter().map(move |entry| (entry, entry.label.owner_among(&labels)))
    }

    /// The students who have no row. A row that could be either of two students' counts for one of them.
    fn newcomers<'a>(&self, class: &[&'a Student]) -> Vec<&'a Student> {
        let mut has_row = vec![false; class.len()];
        let mut unclear = Vec::new();
        for (_, owner) in self.owners(class) {
            match owner {
                Owner::One(student) => has_row[student] = true,
                Owner::Either(students) => unclear.push(students),
                Owner::Nobody => {}
            }
        }
        for students in unclear {
            if let Some(student) = students.into_iter().find(|student| !has_row[*student]) {
                has_row[student] = true;
            }
        }
        class.iter().zip(has_row).filter(|(_, has_row)| !has_row).map(|(student, _)| *student).collect()
    }

    /// Finds the repeated rows that show without the class. With no id, two rows may be two namesakes'.
    fn check_for_repeats(&self) -> Result<(), String> {
        let mut seen = BTreeMap::new();
        for entry in self.entries.iter().filter(|entry| entry.label.has_id()) {
            if let Some(earlier) = seen.insert(&entry.label, entry)
                && !(earlier.is_empty() && entry.is_empty())
            {
                return Err(two_rows(earlier, entry, &entry.label.to_string()));
            }
        }
        Ok(())
    }
}

impl Entry {
    fn read(sheet: &Sheet, columns: &Columns, row: usize) -> Result<Self, String> {
        sheet.check_alignment(row)?;
        let text = |column: Option<usize>| column.map_or("", |column| sheet.cell(row, column));
        let points = columns.adjustment.map(|column| points(sheet, row, column)).transpose()?;
        let file = columns
            .file
            .map(|at| ChosenFile { name: bare(sheet.cell(row, at)).into(), place: sheet::place(row, at) });
        let adjustment = Adjustment {
            file: file.filter(|file| !file.name.is_empty()),
            tests: points_of_tests(sheet, columns, row)?,
            points: points.flatten().unwrap_or(0.0),
            comment: prose(text(columns.comment)),
            is_seen: yes_or_no(sheet, row, columns.seen)? == Some(true),
            is_late: yes_or_no(sheet, row, columns.late)?,
            is_dropped: yes_or_no(sheet, row, columns.drop)? == Some(true),
        };
        Ok(Self { row, label: Label::new(text(columns.name), text(columns.id)), adjustment })
    }

    fn is_empty(&self) -> bool {
        self.adjustment == Adjustment::default()
    }
}

fn points_of_tests(sheet: &Sheet, columns: &Columns, row: usize) -> Result<BTreeMap<String, f64>, String> {
    let mut by_test = BTreeMap::new();
    for test in &columns.tests {
        let Some(column) = test.column else { continue };
        let Some(given) = points(sheet, row, column)? else { continue };
        if !(0.0..=test.points).contains(&given) {
            let range = format!("is not from 0 to {}, the points of {}", test.points, quoted(&test.name));
            return Err(sheet.complaint(row, column, range));
        }
        by_test.insert(test.name.clone(), given);
    }
    Ok(by_test)
}

/// A number, unless it seems to be the first half of one whose decimal comma split it in two.
fn points(sheet: &Sheet, row: usize, column: usize) -> Result<Option<f64>, String> {
    let (number, next) = (sheet.number(row, column)?, sheet.cell(row, column + 1));
    if number.is_some() && is_number(next) && sheet.rows[row].len() > sheet.headings().len() {
        let doubt =
            format!("is followed by {}, in a row with a cell too many; write 1,5 as 1.5", quoted(next));
        return Err(sheet.complaint(row, column, doubt));
    }
    Ok(number)
}

/// A spreadsheet's tick box is saved as `TRUE` or `FALSE`.
fn yes_or_no(sheet: &Sheet, row: usize, column: Option<usize>) -> Result<Option<bool>, String> {
    let Some(column) = column else { return Ok(None) };
    match &*folded(sheet.cell(row, column)) {
        "" => Ok(None),
        "ok" | "yes" | "y" | "x" | "true" | "✓" => Ok(Some(true)),
        "no" | "n" | "false" => Ok(Some(false)),
        _ => Err(sheet.complaint(row, column, "is not ok, yes or no; if this column is your own, rename it")),
    }
}

fn two_rows(earlier: &Entry, later: &Entry, student: &str) -> String {
    format!("rows {} and {} are both for {student}; keep one", earlier.row + 1, later.row + 1)
}
