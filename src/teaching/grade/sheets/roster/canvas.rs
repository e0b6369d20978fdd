//! Canvas's gradebook, and its zip of feedback.
//!
//! Canvas takes every column after `Section` for an assignment, and an empty cell for "remove this mark".
//! So the upload has one such column, with no empty cell.

use std::collections::HashMap;

use super::super::cells::{as_text, bare, folded, plain_id};
use super::super::sheet::{Row, Sheet, column_in, place, quoted};
use super::names::{Person, is_same_name, row_by_id_in};
use super::{Origin, Owners, Returned, UploadBuilder, replaces_score, rows_by_id, score_text, steps};
use crate::teaching::grade::intake::is_number;

/// The columns that say who a row is, as Canvas must have them spelt and ordered.
const STUDENT_HEADINGS: [&str; 9] = [
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
];
const POINTS_POSSIBLE: &str = "Points Possible";
/// Canvas lists the account behind its "Student View" among the students.
const TEST_STUDENT: &str = "Student, Test";
/// A spreadsheet turns the later digits of a longer id into zeros.
const MOST_DIGITS_KEPT: usize = 15;

pub struct Gradebook {
    sheet: Sheet,
    /// Those of [`STUDENT_HEADINGS`] that the sheet has, with their columns.
    student_columns: Vec<(&'static str, usize)>,
    id_column: usize,
    points_row: Option<usize>,
    rows_by_id: HashMap<String, usize>,
}

pub fn find_header(rows: &[Row]) -> Option<usize> {
    let has = |row: &Row, heading| column_in(row, heading).is_some();
    rows.iter().position(|row| {
        has(row, "ID") && has(row, "Section") && (has(row, "Student") || has(row, "LastName"))
    })
}

impl Gradebook {
    pub fn new(sheet: Sheet) -> Result<Self, String> {
        let student_columns =
            STUDENT_HEADINGS.iter().filter_map(|it| Some((*it, sheet.column(it)?))).collect();
        let id_column = sheet.column("ID").ok_or("it has no column \"ID\"")?;
        let ids = sheet.body().map(|row| (row, plain_id(sheet.cell(row, id_column))));
        let ids = ids.filter(|(_, id)| !id.is_empty());
        if let Some((row, _)) = ids.clone().find(|(_, id)| !is_number(id)) {
            return Err(sheet.complaint(row, id_column, "is not a Canvas id; export the gradebook again"));
        }
        let rows_by_id = rows_by_id(&sheet, ids, id_column)?;
        let points_row = sheet.body().find(|row| column_in(&sheet.rows[*row], POINTS_POSSIBLE).is_some());
        Ok(Self { sheet, student_columns, id_column, points_row, rows_by_id })
    }

    pub(super) fn fill_in<'a>(
        &self,
        title: &str,
        max_score: f64,
        class: &'a [Returned],
    ) -> Result<UploadBuilder<'a>, String> {
        let mut upload = UploadBuilder::default();
        let column = self.assignment_column(title)?;
        let scale = self.start(&mut upload, column, title, max_score)?;
        let people = self.people();
        let owners = upload.assign_rows(class, |work| self.row_of(work, &people).map(|row| vec![row]))?;
        let mut steps = steps::Canvas::default();
        for row in self.student_rows() {
            match owners.get(&row) {
                None if !self.who(row).starts_with(TEST_STUDENT) => upload.absent.push(self.who(row)),
                Some(Some(_)) if self.old_mark(row, column) == "ex" => {
                    upload.warn_of("excused in Canvas, and left so", self.who(row));
                }
                Some(Some(work @ Returned { score: Some(score), late_penalty, .. })) => {
                    upload.warn_if_gathered(work, &self.who(row));
                    self.add_score(&mut upload, row, column, score * scale);
                    // A new assignment has no submissions for Canvas to find late.
                    match late_penalty.filter(|_| column.is_some()) {
                        Some(points) if points > 0.0 => steps.penalised.push(self.who(row)),
                        Some(_) => steps.late.push(self.who(row)),
                        None => {}
                    }
                }
                _ => {}
            }
        }
        if class.iter().any(Returned::is_anonymous) {
            upload.absent.clear();
            upload
                .warnings
                .push("the download is anonymous, so it does not show who handed in nothing".into());
        } else if owners.iter().any(|(row, work)| work.is_some_and(|work| self.is_group(work, *row))) {
            steps.possible_members = std::mem::take(&mut upload.absent);
        }
        add_feedback(&mut upload, class, &owners);
        upload.steps = steps.in_order(!upload.feedback.is_empty());
        Ok(upload)
    }

    /// Canvas names a group's files after the group, with the id of one member.
    fn is_group(&self, work: &Returned, row: usize) -> bool {
        let Origin::Canvas { name_prefix, .. } = work.origin else { return false };
        let name = self.name(row);
        // Older releases leave the letters outside ASCII out of a file's name.
        let in_ascii = name.replace(|letter: char| !letter.is_ascii(), "");
        !is_same_name(&name, name_prefix) && !is_same_name(&in_ascii, name_prefix)
    }

    fn old_mark(&self, row: usize, column: Option<usize>) -> String {
        column.map(|column| folded(self.sheet.cell(row, column))).unwrap_or_default()
    }

    fn add_score(&self, upload: &mut UploadBuilder, row: usize, column: Option<usize>, points: f64) {
        if self.old_mark(row, column) != "n/a"
            && column.is_some_and(|column| replaces_score(self.sheet.number(row, column), points))
        {
            upload.warn_of("the upload replaces a different mark in Canvas for", self.who(row));
        }
        upload.rows.push(self.student_cells(row).chain([score_text(points)]).collect());
    }

    /// Writes the rows above the students', and gives the scale of the marks.
    fn start(
        &self,
        upload: &mut UploadBuilder,
        column: Option<usize>,
        title: &str,
        max_score: f64,
    ) -> Result<f64, String> {
        let headings = self.student_columns.iter().map(|(heading, _)| heading.to_string());
        let heading =
            column.map_or(title.into(), |column| as_canvas_reads(bare(&self.sheet.headings()[column])));
        upload.rows.push(headings.chain([as_text(&heading)]).collect());
        let Some(column) = column else {
            upload.warnings.push(format!(
                "the roster has no assignment {}, so Canvas will ask whether it is a new one, and make it out \
                 of {max_score}; to mark one that exists, give the exercise its title",
                quoted(title)
            ));
            upload.rows.push(self.points_possible(max_score));
            return Ok(1.0);
        };
        let Some(site_max) = self.points_row.map(|row| self.sheet.number(row, column)).transpose()?.flatten()
        else {
            upload
                .warnings
                .push(format!("the roster gives no Points Possible, so the marks stay out of {max_score}"));
            return Ok(1.0);
        };
        // Canvas changes the assignment's maximum to whatever this row says.
        upload.rows.push(self.points_possible(site_max));
        Ok(upload.scale("Canvas", max_score, site_max))
    }

    fn points_possible(&self, points: f64) -> Row {
        let mut row = vec![String::new(); self.student_columns.len()];
        row[0] = POINTS_POSSIBLE.into();
        row.push(score_text(points));
        row
    }

    /// The column headed `Title (id)` or `Title`. Letter case and spacing count only to choose among several.
    fn assignment_column(&self, title: &str) -> Result<Option<usize>, String> {
        let headings = self.sheet.headings();
        let titles = |column: usize| [bare(&headings[column]), without_id(bare(&headings[column]))];
        let mut columns: Vec<usize> = (0..headings.len())
            .filter(|column| self.student_columns.iter().all(|(_, other)| other != column))
            .filter(|column| titles(*column).map(folded).contains(&folded(title)))
            .collect();
        if columns.iter().any(|column| titles(*column).contains(&title)) {
            columns.retain(|column| titles(*column).contains(&title));
        }
        let [first, second, ..] = columns[..] else { return Ok(columns.pop()) };
        let first = place(self.sheet.header, first);
        let clash = format!("has the same title as {first}; delete the column of the other assignment");
        Err(self.sheet.complaint(self.sheet.header, second, clash))
    }

    fn row_of(&self, work: &Returned, people: &[Person]) -> Result<usize, String> {
        match (work.origin, &work.student.id) {
            (Origin::Canvas { anonymous: true, .. }, _) => Err("the gradebook has no anonymous ids".into()),
            (Origin::Canvas { .. }, Some(id)) => {
                self.rows_by_id.get(plain_id(id)).copied().ok_or_else(|| self.why_no_row_has(id).into())
            }
            (Origin::NoSite, _) => row_by_id_in(&work.student.name, people),
            _ => Err("this work did not come from Canvas".into()),
        }
    }

    fn why_no_row_has(&self, id: &str) -> &'static str {
        let rounded = id.get(..MOST_DIGITS_KEPT).map(|kept| format!("{kept:0<0$}", id.len()));
        match rounded.is_some_and(|id| self.rows_by_id.contains_key(&id)) {
            true => "a spreadsheet has rounded this id in the roster; use the export as Canvas gives it",
            false => "no row of the roster has this id",
        }
    }

    fn people(&self) -> Vec<Person> {
        let columns = ["ID", "SIS User ID", "SIS Login ID"].map(|heading| self.sheet.column(heading));
        let ids =
            |row| columns.iter().flatten().map(|it| plain_id(self.sheet.cell(row, *it)).into()).collect();
        self.student_rows()
            .into_iter()
            .map(|row| Person { row, name: self.name(row), ids: ids(row) })
            .collect()
    }

    fn student_rows(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = self.rows_by_id.values().copied().collect();
        rows.sort_unstable();
        rows
    }

    fn student_cells(&self, row: usize) -> impl Iterator<Item = String> {
        self.student_columns.iter().map(move |(_, column)| {
            let cell = self.sheet.cell(row, *column);
            as_text(if *column == self.id_column { plain_id(cell) } else { cell.trim() })
        })
    }

    fn name(&self, row: usize) -> String {
        let names = self.student_columns.iter().take_while(|(_, column)| *column != self.id_column);
        Vec::from_iter(names.map(|(_, column)| bare(self.sheet.cell(row, *column)))).join(", ")
    }

    fn who(&self, row: usize) -> String {
        format!("{} ({})", self.name(row), plain_id(self.sheet.cell(row, self.id_column)))
    }
}

/// `Week 1 (4321)` as `Week 1` and `4321`.
fn title_and_id(heading: &str) -> Option<(&str, &str)> {
    let (title, id) = heading.strip_suffix([')', '）'])?.rsplit_once(['(', '（'])?;
    is_number(id).then_some((title.trim_end(), id))
}

fn without_id(heading: &str) -> &str {
    title_and_id(heading).map_or(heading, |(title, _)| title)
}

/// Canvas finds an assignment's id only between plain brackets.
fn as_canvas_reads(heading: &str) -> String {
    title_and_id(heading).map_or(heading.into(), |(title, id)| format!("{title} ({id})"))
}

/// Canvas finds the submission from the ids in a file's name, so feedback needs no row of the roster.
fn add_feedback<'a>(upload: &mut UploadBuilder<'a>, class: &'a [Returned], owners: &Owners) {
    let has_row = |work: &Returned| owners.values().flatten().any(|owner| owner.student == work.student);
    for work in class.iter().filter(|work| work.score.is_some()) {
        match (work.origin, &work.student.id) {
            (Origin::Canvas { name_prefix, attachment_id: Some(attachment_id), anonymous }, Some(id)) => {
                let name = if *anonymous { "anon".into() } else { without_numbers(name_prefix) };
                upload.feedback.insert(format!("{name}_{id}_{attachment_id}_feedback.txt"), work.feedback);
            }
            _ if work.is_anonymous() || has_row(work) => upload.warn_of(
                "Canvas takes no feedback file for those who uploaded no file",
                work.student.to_string(),
            ),
            _ => {}
        }
    }
}

/// Canvas takes the first two numbers between underscores for the ids, so `team_1` becomes `team1`.
fn without_numbers(name: &str) -> String {
    let mut joined = String::new();
    for word in name.split('_') {
        match (joined.is_empty(), is_number(word)) {
            (true, true) => joined.push_str("group"),
            (false, false) => joined.push('_'),
            _ => {}
        }
        joined.extend(word.chars().filter(|character| character.is_alphanumeric() || *character == '-'));
    }
    joined
}
