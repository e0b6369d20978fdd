//! The reports that programs read: JSON, and the gradebook. Their fields are only ever added to.

use serde_json::{Value, json};

use crate::exercise::Exercise;
use crate::teaching::grade::marked::Marked;
use crate::teaching::grade::marks::TestResult;
use crate::teaching::grade::sheets::{HEADINGS, TEST_PREFIX, as_text};

pub fn json(exercise: &Exercise, class: &[Marked]) -> String {
    let report = json!({
        "exercise": exercise.title(),
        "public_only": exercise.public_only,
        "submissions": class.iter().map(submission).collect::<Value>(),
    });
    format!("{report:#}\n")
}

/// CSV, with a row for each student and a column for each test. If a score has been adjusted or
/// penalised, or has a comment, three more columns follow.
pub fn gradebook(exercise: &Exercise, class: &[Marked]) -> String {
    let number = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    let has_changes = class.iter().any(|marked| !marked.changes().is_empty());
    let tests = exercise.tests.iter().map(|test| cell(&format!("{TEST_PREFIX}{}", test.name)));
    let changes =
        ["adjustment", "late_penalty", "comment"].into_iter().filter(|_| has_changes).map(String::from);
    let mut rows: Vec<Vec<String>> =
        vec![HEADINGS.map(String::from).into_iter().chain(tests).chain(changes).collect()];
    for marked in class {
        let Marked { student, late, file, marks, .. } = marked;
        let row = [
            cell(&student.name),
            cell(student.id.as_deref().unwrap_or_default()),
            cell(student.email.as_deref().unwrap_or_default()),
            number(marks.score()),
            number(Some(marks.max_score())),
            if *late { "yes" } else { "" }.into(),
            marks.status().code().into(),
            cell(file.as_ref().map_or("", |file| &file.shown)),
            cell(&marked.notes().join(" ")),
        ];
        let tests = marks.results.iter().map(|result| number(result.score()));
        let nonzero = |points| number(Some(points).filter(|&points| points != 0.0));
        let changes = [nonzero(marks.adjustment), nonzero(marks.late_penalty), cell(&marked.comment)];
        rows.push(row.into_iter().chain(tests).chain(changes.into_iter().filter(|_| has_changes)).collect());
    }
    rows.iter().map(|row| row.join(",") + "\r\n").collect()
}

fn submission(marked: &Marked) -> Value {
    let Marked { student, late, file, marks, .. } = marked;
    json!({
        "name": student.name,
        "id": student.id,
        "email": student.email,
        "file": file.as_ref().map(|file| &file.shown),
        "late": late,
        "status": marks.status().code(),
        "score": marks.score(),
        "max_score": marks.max_score(),
        "message": marks.message,
        "notes": marked.notes(),
        "adjustment": marks.adjustment,
        "late_penalty": marks.late_penalty,
        "comment": marked.comment,
        "tests": marks.results.iter().map(test).collect::<Value>(),
    })
}

fn test(result: &TestResult) -> Value {
    json!({
        "name": result.test.name,
        "hidden": result.test.hidden,
        "verdict": result.mark.code(),
        "score": result.score(),
        "max_score": result.test.points,
        "explanation": result.explanation(),
    })
}

/// A field of text. A semicolon is quoted too, since some spreadsheets part fields at one.
fn cell(text: &str) -> String {
    let text = as_text(text);
    if text.contains([',', ';', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

#[cfg(test)]
mod tests {
    use super::cell;

    #[test]
    fn a_cell_stays_one_piece_of_text() {
        assert_eq!(cell("=1+1"), "'=1+1");
        assert_eq!(cell(" @x"), "' @x");
        assert_eq!(cell("\t=1\n"), "'\\t=1\\n");
        assert_eq!(cell("One, \"Student\""), "\"One, \"\"Student\"\"\"");
    }
}
