//! Fills in Moodle's worksheet, and names its feedback files.
//!
//! The number in a download's folder is a participant's, or for teams a group's, and the two can be
//! equal. So a team is matched by its name, and a participant by both number and name.

use std::collections::HashSet;

use super::super::cells::{as_text, bare, folded, plain_id};
use super::super::sheet::Row;
use super::names::{as_in_folder, is_same_name, row_by_id_in};
use super::worksheet::{IMPORTED_HEADINGS, Worksheet};
use super::{Origin, Returned, Student, UploadBuilder, replaces_score, score_text, steps};

pub fn fill_in<'a>(
    worksheet: &Worksheet,
    max_score: f64,
    class: &'a [Returned],
) -> Result<UploadBuilder<'a>, String> {
    let mut upload = UploadBuilder { rows: vec![header(worksheet)], ..UploadBuilder::default() };
    let scale = upload.scale("Moodle", max_score, worksheet.maximum);
    let folders = folder_names(class.iter().map(|work| (work.student, work.origin)));
    let (groups, people) = (group_column(worksheet, &folders), worksheet.people());
    let owners = upload.assign_rows(class, |work| match work.origin {
        Origin::NoSite => row_by_id_in(&work.student.name, &people).map(|row| vec![row]),
        _ => rows_of(worksheet, groups, work.student, work.origin).map_err(String::from),
    })?;
    let has_teams = groups.or(worksheet.sheet.column("Group")).is_some();
    let mut steps = steps::Moodle::default();
    for &row in &worksheet.rows {
        match owners.get(&row) {
            // Two groups may have one folder's name, and then it is not known which handed in.
            None if groups.is_some_and(|column| has_folder(worksheet.sheet.cell(row, column), &folders)) => {}
            None => upload.absent.push(worksheet.who(row)),
            Some(Some(work @ Returned { score: Some(score), .. })) => {
                upload.warn_if_gathered(work, &worksheet.who(row));
                add_score(&mut upload, &mut steps, worksheet, row, score * scale);
                let name = match work.origin {
                    Origin::NoSite => (!has_teams).then(|| own_feedback_file(worksheet, row)),
                    _ => feedback_file(work),
                };
                if let Some(name) = name {
                    upload.feedback.insert(name, work.feedback);
                } else {
                    let warning = "Moodle takes no feedback file for work that no group handed in";
                    upload.warn_of(warning, worksheet.who(row));
                }
            }
            Some(_) => {}
        }
    }
    if upload.rows.len() > 1 {
        upload.steps = steps.in_order(!upload.feedback.is_empty());
    }
    Ok(upload)
}

/// The status is of what is on the site, so it says nothing of work that came another way.
pub fn drafts(worksheet: &Worksheet, class: &[(&Student, &Origin)]) -> Vec<bool> {
    let groups = group_column(worksheet, &folder_names(class.iter().copied()));
    let status = worksheet.status_column(groups);
    let is_draft = |row: &usize| status.is_some_and(|column| worksheet.is_draft(*row, column));
    let rows = class.iter().map(|(student, origin)| rows_of(worksheet, groups, student, origin));
    rows.map(|rows| rows.iter().flatten().any(is_draft)).collect()
}

fn add_score(
    upload: &mut UploadBuilder,
    steps: &mut steps::Moodle,
    worksheet: &Worksheet,
    row: usize,
    score: f64,
) {
    let points = score.clamp(0.0, worksheet.maximum);
    if score_text(points) != score_text(score) {
        let warning = "Moodle skips a mark below 0 or above its maximum, so the nearest was sent for";
        upload.warn_of(warning, worksheet.who(row));
    }
    upload.rows.push(scored_row(worksheet, row, points));
    let old = worksheet.sheet.ungrouped_number(row, worksheet.grade_column);
    let is_first = old == Ok(None);
    if replaces_score(old, points) {
        upload.warn_of("the upload replaces a different mark in Moodle for", worksheet.who(row));
    } else if !is_first {
        // Moodle has this mark already, so it does no harm if the row is skipped.
        return;
    }
    steps.locked.extend(worksheet.is_locked(row).then(|| worksheet.who(row)));
    steps.zeros.extend((score_text(points) == "0").then(|| worksheet.who(row)));
    steps.has_unreadable_date |= worksheet.has_unreadable_date(row);
}

fn folder_names<'a>(class: impl Iterator<Item = (&'a Student, &'a Origin)>) -> HashSet<String> {
    let from_moodle = class.filter(|(_, origin)| matches!(origin, Origin::Moodle { .. }));
    from_moodle.map(|(student, _)| as_in_folder(&student.name)).collect()
}

fn has_folder(group: &str, folders: &HashSet<String>) -> bool {
    folders.contains(&as_in_folder(group))
}

/// The column of groups, if the assignment is for teams.
fn group_column(worksheet: &Worksheet, folders: &HashSet<String>) -> Option<usize> {
    let names_a_team = |column: &usize| {
        worksheet.rows.iter().any(|row| has_folder(worksheet.sheet.cell(*row, *column), folders))
    };
    worksheet.possible_group_columns().into_iter().find(names_a_team)
}

fn rows_of(
    worksheet: &Worksheet,
    groups: Option<usize>,
    student: &Student,
    origin: &Origin,
) -> Result<Vec<usize>, &'static str> {
    let Origin::Moodle { known_group, .. } = origin else {
        return Err("this work did not come from Moodle");
    };
    if let Some(column) = groups {
        let group = |row: &usize| bare(worksheet.sheet.cell(*row, column));
        let name = as_in_folder(&student.name);
        let members: Vec<usize> =
            worksheet.rows.iter().copied().filter(|row| as_in_folder(group(row)) == name).collect();
        if members.iter().any(|row| group(row) != group(&members[0])) {
            return Err("two groups of the roster would have this folder's name");
        } else if !members.is_empty() {
            return Ok(members);
        }
    }
    let id = student.id.as_deref().filter(|_| !known_group).ok_or("no group of the roster has this name")?;
    let row = *worksheet
        .rows_by_id
        .get(plain_id(id))
        .ok_or("no participant has this id, and no group this name")?;
    match has_name(worksheet, row, &student.name) {
        true => Ok(vec![row]),
        false => Err("the participant with this id has another name, and no group has this one"),
    }
}

/// Whether a folder with this name is the participant's. When marking is blind, it has the identifier's
/// word. Older releases of Moodle put a group's name and a hyphen first.
fn has_name(worksheet: &Worksheet, row: usize, folder: &str) -> bool {
    let names = [worksheet.name(row), worksheet.identifier(row).0];
    let after_hyphens = folder.match_indices('-').map(|(at, _)| &folder[at..]);
    let mut spellings = [folder].into_iter().chain(after_hyphens);
    spellings.any(|spelling| names.iter().any(|name| !name.is_empty() && is_same_name(name, spelling)))
}

/// Moodle goes by the number alone, so a participant needs no submission to get feedback.
fn own_feedback_file(worksheet: &Worksheet, row: usize) -> String {
    format!("Participant_{}_assignsubmission_file/feedback.txt", worksheet.identifier(row).1)
}

/// Moodle cannot import feedback for the folder with no id.
fn feedback_file(work: &Returned) -> Option<String> {
    let (Origin::Moodle { folder_prefix, .. }, Some(id)) = (work.origin, &work.student.id) else {
        return None;
    };
    // Moodle takes what follows the first underscore for the id.
    let (name, rest) = folder_prefix.split_at(folder_prefix.rfind(&format!("_{id}_assignsubmission_"))?);
    Some(format!("{}{rest}feedback.txt", name.replace(['_', '\\'], " ")))
}

/// Of what follows the grade, only the date goes back. The export flattens the site's comments, and
/// the import would save that over them.
fn sent_columns(worksheet: &Worksheet) -> impl Iterator<Item = usize> {
    let is_needed =
        |column: &usize| *column == worksheet.id_column || worksheet.date_columns.contains(column);
    let comments = worksheet.sheet.column("Feedback comments");
    let is_detail = move |column: &usize| *column <= worksheet.grade_column && Some(*column) != comments;
    worksheet.sheet.named_columns().filter(move |column| is_needed(column) || is_detail(column))
}

fn header(worksheet: &Worksheet) -> Row {
    let heading = |column: usize| {
        let typed = bare(&worksheet.sheet.headings()[column]);
        as_text(IMPORTED_HEADINGS.into_iter().find(|known| folded(known) == folded(typed)).unwrap_or(typed))
    };
    sent_columns(worksheet).map(heading).collect()
}

fn scored_row(worksheet: &Worksheet, row: usize, points: f64) -> Row {
    let cell = |column| match bare(worksheet.sheet.cell(row, column)) {
        _ if column == worksheet.grade_column => score_text(points),
        // This is Moodle's sign for no date, and no spreadsheet runs it.
        "-" => "-".into(),
        text => as_text(text),
    };
    sent_columns(worksheet).map(cell).collect()
}
