//! The reports that programs read: JSON, and the gradebook. Their fields are only ever added to.

use astarte_lang::wording::printable_line;
use serde_json::{Value, json};

use crate::exercise::Exercise;
use crate::grade::marks::{Marked, TestResult};

pub fn json(exercise: &Exercise, class: &[Marked]) -> String {
    let report = json!({
        "exercise": exercise.title(),
        "public_only": exercise.public_only,
        "submissions": class.iter().map(submission).collect::<Value>(),
    });
    format!("{report:#}\n")
}

/// CSV, with a row for each student and a last column for each test.
pub fn gradebook(exercise: &Exercise, class: &[Marked]) -> String {
    let number = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    let header =
        ["name", "id", "email", "score", "max_score", "late", "status", "file", "notes"].map(String::from);
    let tests = exercise.tests.iter().map(|test| cell(&format!("test: {}", test.name)));
    let mut rows: Vec<Vec<String>> = vec![header.into_iter().chain(tests).collect()];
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
        rows.push(row.into_iter().chain(marks.results.iter().map(|result| number(result.score()))).collect());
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

/// A field of text. A spreadsheet would run one that starts like a formula; an apostrophe keeps it text.
fn cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let text = format!("{guard}{}", printable_line(text));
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
