//! Fills in Moodle's worksheet, and names its feedback files.
//!
//! The number in a download's folder is a participant's, or for teams a group's, and the two can be
//! equal. So a team is matched by its name, and a participant by both number and name.

use unicode_normalization::UnicodeNormalization;

use super::super::cells::{as_text, bare, folded, plain_id};
use super::super::sheet::Row;
use super::worksheet::{IMPORTED_HEADINGS, Worksheet};
use super::{Origin, Returned, UploadBuilder, replaces_score, score_text};

pub fn fill_in<'a>(worksheet: &Worksheet, max_score: f64, class: &'a [Returned]) -> UploadBuilder<'a> {
    let mut upload = UploadBuilder { rows: vec![header(worksheet)], ..UploadBuilder::default() };
    let scale = upload.scale("Moodle", max_score, worksheet.maximum);
    let groups = group_column(worksheet, class);
    let owners = upload.assign_rows(class, |work| rows_of(worksheet, groups, work));
    for &row in &worksheet.rows {
        match owners.get(&row) {
            None => upload.absent.push(worksheet.who(row)),
            Some(Some(work @ Returned { score: Some(score), .. })) => {
                add_score(&mut upload, worksheet, row, score * scale);
                if let Some(name) = feedback_file(work) {
                    upload.feedback.insert(name, work.feedback);
                } else {
                    upload.warn_of(
                        "Moodle takes no feedback file for those who are in no group",
                        worksheet.who(row),
                    );
                }
            }
            Some(_) => {}
        }
    }
    upload
}

fn add_score(upload: &mut UploadBuilder, worksheet: &Worksheet, row: usize, score: f64) {
    let points = score.clamp(0.0, worksheet.maximum);
    if score_text(points) != score_text(score) {
        let warning = "Moodle skips a mark below 0 or above its maximum, so the nearest was sent for";
        upload.warn_of(warning, worksheet.who(row));
    }
    if worksheet.is_locked(row) {
        upload.warn_of("Moodle will skip the marks that it has locked", worksheet.who(row));
    } else if replaces_score(&worksheet.sheet, row, worksheet.grade_column, points) {
        upload.warn_of("the upload replaces a different mark in Moodle for", worksheet.who(row));
    }
    upload.rows.push(scored_row(worksheet, row, points));
}

/// The column of groups, if the assignment is for teams.
fn group_column(worksheet: &Worksheet, class: &[Returned]) -> Option<usize> {
    let names: Vec<String> = class.iter().map(|work| as_in_folder(&work.student.name)).collect();
    let names_a_team = |column: &usize| {
        worksheet.rows.iter().any(|row| names.contains(&as_in_folder(worksheet.sheet.cell(*row, *column))))
    };
    worksheet.possible_group_columns().into_iter().find(names_a_team)
}

fn rows_of(
    worksheet: &Worksheet,
    groups: Option<usize>,
    work: &Returned,
) -> Result<Vec<usize>, &'static str> {
    let Origin::Moodle { known_group, .. } = work.origin else {
        return Err("this work did not come from Moodle");
    };
    if let Some(column) = groups {
        let group = |row: &usize| bare(worksheet.sheet.cell(*row, column));
        let name = as_in_folder(&work.student.name);
        let members: Vec<usize> =
            worksheet.rows.iter().copied().filter(|row| as_in_folder(group(row)) == name).collect();
        if members.iter().any(|row| group(row) != group(&members[0])) {
            return Err("two groups of the roster would have this folder's name");
        } else if !members.is_empty() {
            return Ok(members);
        }
    }
    let id =
        work.student.id.as_deref().filter(|_| !known_group).ok_or("no group of the roster has this name")?;
    let row = *worksheet
        .rows_by_id
        .get(plain_id(id))
        .ok_or("no participant has this id, and no group this name")?;
    match has_name(worksheet, row, &work.student.name) {
        true => Ok(vec![row]),
        false => Err("the participant with this id has another name, and no group has this one"),
    }
}

/// Whether a folder with this name is the participant's. When marking is blind, it has the identifier's
/// word. Older releases of Moodle put a group's name and a hyphen first.
fn has_name(worksheet: &Worksheet, row: usize, folder: &str) -> bool {
    let (name, (word, _)) = (worksheet.name(row), worksheet.identifier(row));
    // Saving in an old code page spoils the letters outside ASCII, so then only the rest are compared.
    let is_spoilt = name.contains('?');
    let letters = |text: &str| {
        let mut letters: Vec<char> = folded(text).chars().collect();
        letters.retain(|letter| letter.is_alphabetic() && (letter.is_ascii() || !is_spoilt));
        // A site can put the family name first in one place and last in another.
        letters.sort_unstable();
        letters
    };
    let after_hyphens = folder.match_indices('-').map(|(at, _)| &folder[at..]);
    let mut spellings = [folder].into_iter().chain(after_hyphens).map(letters);
    let names = [name, word].into_iter().filter(|name| !name.is_empty());
    spellings.any(|spelling| names.clone().any(|name| spelling == letters(name)))
}

/// A group's name with what Moodle changes in a folder's name left out.
fn as_in_folder(name: &str) -> String {
    let is_kept = |character: &char| !character.is_whitespace() && !"_&<>\"`|':\\/*?".contains(*character);
    name.nfc().filter(is_kept).collect()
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

/// Only the columns that have a heading go back, since Moodle refuses rows of different lengths.
fn header(worksheet: &Worksheet) -> Row {
    let heading = |column: usize| {
        let typed = bare(&worksheet.sheet.headings()[column]);
        IMPORTED_HEADINGS.into_iter().find(|known| folded(known) == folded(typed)).unwrap_or(typed).to_owned()
    };
    worksheet.sheet.named_columns().map(heading).collect()
}

/// The row as it was, with the mark. Moodle reads back its date and its comment, so what follows the
/// grade must not change.
fn scored_row(worksheet: &Worksheet, row: usize, points: f64) -> Row {
    let cell = |column| {
        let text = worksheet.sheet.cell(row, column);
        match column {
            _ if column == worksheet.grade_column => score_text(points),
            _ if column == worksheet.id_column => bare(text).to_owned(),
            _ if column < worksheet.grade_column => as_text(text.trim()),
            _ => text.to_owned(),
        }
    };
    worksheet.sheet.named_columns().map(cell).collect()
}
