//! Finds which column of `adjustments.csv` holds what.

use astarte_lang::wording::nearest;

use super::super::cells::{as_label, bare, folded};
use super::super::sheet::{Row, Sheet, column_in, place};
use super::Field;

pub const NO_HEADER: &str =
    "no row has the headings \"name\" and \"id\", with commas, semicolons or tabs between";

const FIXED: [&str; 5] = ["name", "id", "file", "adjustment", "comment"];
/// The columns that say yes or no. A manual test keeps such a name for itself.
const SWITCHES: [&str; 3] = ["seen", "late", "drop"];

/// Each column's index, if the sheet has it.
pub struct Columns {
    pub name: Option<usize>,
    pub id: Option<usize>,
    pub file: Option<usize>,
    pub adjustment: Option<usize>,
    pub comment: Option<usize>,
    pub seen: Option<usize>,
    pub late: Option<usize>,
    pub drop: Option<usize>,
    /// The column whose heading is such as `revision 7`, and that number.
    pub revision: Option<(usize, u64)>,
    pub tests: Vec<TestColumn>,
}

pub struct TestColumn {
    pub name: String,
    pub points: f64,
    pub column: Option<usize>,
    is_manual: bool,
}

impl Columns {
    pub fn find(
        sheet: &Sheet,
        manual: &[(String, f64)],
        automatic: &[(String, f64)],
    ) -> Result<Self, String> {
        let [name, id, file, adjustment, comment] =
            FIXED.map(|fixed| only_column(sheet, |cell| is_heading(cell, fixed)));
        let [seen, late, drop] = SWITCHES
            .map(|switch| only_column(sheet, |cell| folded(cell) == switch && is_free(switch, manual)));
        let (seen, late, drop) = (seen?, late?, drop?);
        let revision = sheet.headings().iter().enumerate().find_map(|(column, heading)| {
            Some((column, folded(heading).strip_prefix("revision")?.parse().ok()?))
        });
        let all = [manual, automatic].concat();
        let test = |(index, (name, points)): (usize, &(String, f64))| {
            let column =
                test_column(sheet, name, &all)?.filter(|&it| ![seen, late, drop].contains(&Some(it)));
            Ok(TestColumn { name: name.clone(), points: *points, column, is_manual: index < manual.len() })
        };
        let tests = all.iter().enumerate().map(test).collect::<Result<_, String>>()?;
        let (name, id, file, adjustment, comment) = (name?, id?, file?, adjustment?, comment?);
        let columns = Self { name, id, file, adjustment, comment, seen, late, drop, revision, tests };
        columns.check_spelling(sheet)?;
        columns.check_for_renaming(sheet)?;
        Ok(columns)
    }

    pub fn of(&self, field: &Field) -> Option<usize> {
        match field {
            Field::Test(name) => self.tests.iter().find(|test| test.name == *name)?.column,
            Field::Adjustment => self.adjustment,
            Field::Comment => self.comment,
            Field::Seen => self.seen,
            Field::Late => self.late,
        }
    }

    /// The headings of the manual tests that have no column.
    pub fn missing_tests(&self) -> impl Iterator<Item = String> {
        self.tests
            .iter()
            .filter(|test| test.is_manual && test.column.is_none())
            .map(|test| test_heading(&test.name))
    }

    /// A test with no column, beside a column of numbers with no test, may have been renamed since they were typed.
    fn check_for_renaming(&self, sheet: &Sheet) -> Result<(), String> {
        let missing = Vec::from_iter(self.missing_tests().map(|heading| format!("{heading:?}"))).join(" or ");
        let fixed =
            [self.name, self.id, self.file, self.adjustment, self.comment, self.seen, self.late, self.drop];
        let known =
            Vec::from_iter(fixed.into_iter().chain(self.tests.iter().map(|test| test.column)).flatten());
        let has_numbers = |column| sheet.body().any(|row| matches!(sheet.number(row, column), Ok(Some(_))));
        match sheet.named_columns().find(|it| !missing.is_empty() && !known.contains(it) && has_numbers(*it)) {
            Some(column) => Err(sheet.complaint(
                sheet.header,
                column,
                format!(
                    "heads numbers but names no test, and there is no column for the test {missing}. If they are \
                     its marks, change this heading to its name. If not, add an empty column with its name"
                ),
            )),
            None => Ok(()),
        }
    }

    /// Other columns are the instructor's own, but a slip in this heading would drop points in silence.
    fn check_spelling(&self, sheet: &Sheet) -> Result<(), String> {
        let is_slip = |column: &usize| {
            self.tests.iter().all(|test| test.column != Some(*column))
                && nearest(bare(&sheet.headings()[*column]), ["adjustment"].into_iter()).is_some()
        };
        match (0..sheet.headings().len()).find(is_slip).filter(|_| self.adjustment.is_none()) {
            Some(column) => Err(sheet.complaint(sheet.header, column, "should be \"adjustment\"")),
            None => Ok(()),
        }
    }
}

/// The header of a new sheet.
pub fn header(manual_tests: &[(String, f64)]) -> Row {
    let mut header = FIXED.map(String::from).to_vec();
    let after_file = 3;
    header.splice(after_file..after_file, manual_tests.iter().map(|(name, _)| test_heading(name)));
    header.extend(SWITCHES.into_iter().filter(|it| is_free(it, manual_tests)).map(String::from));
    header.push("revision 0".into());
    header
}

fn is_free(switch: &str, manual_tests: &[(String, f64)]) -> bool {
    manual_tests.iter().all(|(name, _)| folded(name) != switch)
}

/// The first row with `name` and `id`, or failing that, with one of them beside another heading.
pub fn find_header(rows: &[Row]) -> Option<usize> {
    let count = |row: &Row| ["name", "id"].iter().filter(|heading| column_in(row, heading).is_some()).count();
    let both = rows.iter().position(|row| count(row) == 2);
    both.or_else(|| rows.iter().position(|row| count(row) == 1 && row.len() > 1))
}

/// A plural will do.
fn is_heading(cell: &str, fixed: &str) -> bool {
    matches!(folded(cell).strip_prefix(fixed), Some("" | "s"))
}

fn is_fixed(name: &str) -> bool {
    FIXED.iter().any(|fixed| is_heading(name, fixed))
}

/// A test that is named as a fixed column is gets the heading that it has in the gradebook.
fn test_heading(name: &str) -> String {
    as_label(&if is_fixed(name) { format!("test: {name}") } else { name.to_owned() })
}

/// Letter case and spacing count only where they tell two tests apart.
fn test_column(sheet: &Sheet, name: &str, tests: &[(String, f64)]) -> Result<Option<usize>, String> {
    let heading = test_heading(name);
    if tests.iter().any(|(other, _)| other != name && folded(other) == folded(name)) {
        return only_column(sheet, |cell| bare(cell) == bare(&heading));
    }
    let spellings = [folded(&heading), folded(&format!("test: {name}"))];
    only_column(sheet, |cell| spellings.contains(&folded(cell)))
}

fn only_column(sheet: &Sheet, fits: impl Fn(&str) -> bool) -> Result<Option<usize>, String> {
    let mut columns = (0..sheet.headings().len()).filter(|column| fits(&sheet.headings()[*column]));
    match (columns.next(), columns.next()) {
        (Some(first), Some(second)) => {
            let repeat = format!("repeats the heading at {}; keep one", place(sheet.header, first));
            Err(sheet.complaint(sheet.header, second, repeat))
        }
        (first, _) => Ok(first),
    }
}
