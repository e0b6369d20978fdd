//! Gradescope's `results.json`, all of which a student may come to see.

use astarte_lang::wording::printable;
use serde_json::{Value, json};

use super::feedback::{self, Rerun, WAIVED};
use crate::exercise::Exercise;
use crate::grade::marks::{Mark, Marked, TestResult};

pub fn gradescope(exercise: &Exercise, marked: &Marked) -> String {
    let mut results = json!({
        "output": printable(&feedback::preamble(marked)),
        // Gradescope would otherwise read a student's text as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
    });
    // Without a score, Gradescope records that the autograder failed, and not a zero.
    if let Some(score) = marked.marks.score() {
        let rerun = Rerun::in_handout(exercise, marked);
        results["score"] = score.into();
        results["tests"] =
            (1..).zip(&marked.marks.results).map(|(number, it)| test(number, it, &rerun)).collect();
    }
    format!("{results:#}\n")
}

fn test(number: usize, result: &TestResult, rerun: &Rerun) -> Value {
    let (name, visibility, output) = if result.test.hidden {
        ("Hidden test", "after_published", String::new())
    } else if result.mark == Mark::Waived {
        (result.test.name.as_str(), "visible", WAIVED.into())
    } else {
        let advice = feedback::advice(result, rerun).unwrap_or_default();
        (result.test.name.as_str(), "visible", format!("{}\n{advice}", result.mark.words()))
    };
    json!({
        "number": number.to_string(),
        "name": name,
        "score": result.score(),
        "max_score": result.test.points,
        "status": if result.earns_points() { "passed" } else { "failed" },
        "output": printable(output.trim_end()),
        "visibility": visibility,
    })
}
