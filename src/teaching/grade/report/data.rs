//! The reports that programs read: JSON, and the gradebook. Their fields are only ever added to.

use serde_json::{Value, json};

use crate::exercise::Exercise;
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::scorecard::TestResult;
use crate::teaching::grade::sheets::{HEADINGS, TEST_PREFIX, as_text};

pub fn json(exercise: &Exercise, class: &[&Assessment]) -> String {
    let report = json!({
        "exercise": exercise.title(),
        "public_only": exercise.public_only,
        "submissions": class.iter().copied().map(submission).collect::<Value>(),
    });
    format!("{report:#}\n")
}

/// CSV, with a row for each student and a column for each test. If a score has been adjusted or
/// penalised, or has a comment, three more columns follow.
pub fn gradebook(exercise: &Exercise, class: &[&Assessment]) -> String {
    let number = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    let has_changes = class.iter().any(|assessment| !assessment.changes().is_empty());
    let tests = exercise.tests.iter().map(|test| cell(&format!("{TEST_PREFIX}{}", test.name)));
    let changes =
        ["adjustment", "late_penalty", "comment"].into_iter().filter(|_| has_changes).map(String::from);
    let mut rows: Vec<Vec<String>> =
        vec![HEADINGS.map(String::from).into_iter().chain(tests).chain(changes).collect()];
    for assessment in class {
        let Assessment { student, late, file, scorecard, .. } = assessment;
        let row = [
            cell(&student.name),
            cell(student.id.as_deref().unwrap_or_default()),
            cell(student.email.as_deref().unwrap_or_default()),
            number(scorecard.score()),
            number(Some(scorecard.max_score())),
            if *late { "yes" } else { "" }.into(),
            scorecard.status().code().into(),
            cell(file.as_ref().map_or("", |file| &file.shown)),
            cell(&assessment.notes().join(" ")),
        ];
        let tests = scorecard.results.iter().map(|result| number(result.score()));
        let nonzero = |points| number(Some(points).filter(|&points| points != 0.0));
        let changes =
            [nonzero(scorecard.adjustment), nonzero(scorecard.late_penalty), cell(&assessment.comment)];
        rows.push(row.into_iter().chain(tests).chain(changes.into_iter().filter(|_| has_changes)).collect());
    }
    rows.iter().map(|row| row.join(",") + "\r\n").collect()
}

fn submission(assessment: &Assessment) -> Value {
    let Assessment { student, late, file, scorecard, .. } = assessment;
    json!({
        "name": student.name,
        "id": student.id,
        "email": student.email,
        "file": file.as_ref().map(|file| &file.shown),
        "late": late,
        "status": scorecard.status().code(),
        "score": scorecard.score(),
        "max_score": scorecard.max_score(),
        "message": scorecard.message,
        "notes": assessment.notes(),
        "doubts": assessment.doubts(),
        "slips": scorecard.findings.slips,
        "mended_score": scorecard.mended_score(),
        "faulty_task": scorecard.findings.faulty_task.as_ref().map(|task| &task.name),
        "adjustment": scorecard.adjustment,
        "late_penalty": scorecard.late_penalty,
        "comment": assessment.comment,
        "tests": scorecard.results.iter().map(test).collect::<Value>(),
    })
}

fn test(result: &TestResult) -> Value {
    json!({
        "name": result.test.name,
        "hidden": result.test.hidden,
        "verdict": result.standing.code(),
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
