//! Gradescope's `results.json`, all of which a student may come to see.

use astarte_lang::wording::printable;
use serde_json::{Value, json};

use super::feedback::{self, WAIVED};
use crate::exercise::{Exercise, total};
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::scorecard::{Standing, TestResult};

const MAY_BE_WAIVED: &str =
    "If your program passes every test of its output, the hidden ones too, it earns these points anyway.";

pub fn gradescope(exercise: &Exercise, assessment: &Assessment) -> String {
    let mut results = json!({
        "output": printable(&(feedback::files(assessment) + &feedback::compiled(&assessment.scorecard, true))),
        // Gradescope would otherwise read a student's text as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
    });
    // Without a score, Gradescope records that the autograder failed, and not a zero.
    if let Some(score) = assessment.scorecard.score() {
        results["score"] = score.into();
        // Whether a test is waived would tell a student how the hidden ones went.
        let waiver_is_secret = exercise.tests.iter().any(|test| test.hidden && test.is_of_output());
        let is_withheld = |it: &TestResult| waiver_is_secret && it.test.can_be_waived() && !it.test.hidden;
        let tests = assessment.scorecard.results.iter().map(|it| test(exercise, it, is_withheld(it)));
        let waived = assessment
            .scorecard
            .results
            .iter()
            .filter(|it| is_withheld(it) && it.standing == Standing::Waived);
        let waived = total(waived.map(|it| it.test.points));
        let waiver = (waived > 0.0).then(|| extra("Waived tests", waived, WAIVED));
        let findings = feedback::findings(exercise, &assessment.scorecard);
        let findings = findings.map(|text| extra("What to mend", assessment.scorecard.won_back(), &text));
        let mut tests: Vec<Value> = tests.chain(waiver).chain(findings).collect();
        (1..).zip(&mut tests).for_each(|(number, test): (u32, _)| test["number"] = number.to_string().into());
        results["tests"] = tests.into();
    }
    format!("{results:#}\n")
}

/// If `hides_waiver`, it shows the test's own verdict and score, whether it is waived or not.
fn test(exercise: &Exercise, result: &TestResult, hides_waiver: bool) -> Value {
    let result = &TestResult {
        standing: if hides_waiver { result.ruling.standing } else { result.standing },
        ..result.clone()
    };
    let is_passed = result.earns_points();
    let is_secret = feedback::is_secret(exercise, result);
    let output = match result.standing {
        _ if is_secret => feedback::hint(result).unwrap_or_default(),
        Standing::Waived => WAIVED.into(),
        Standing::Waiting => "This waits for your instructor, who marks it by hand.".into(),
        _ => {
            let advice = feedback::advice(exercise, result).unwrap_or_default();
            format!(
                "{}\n{advice}{}",
                result.words(),
                if hides_waiver && !is_passed { MAY_BE_WAIVED } else { "" }
            )
        }
    };
    json!({
        "name": if is_secret { "Hidden test" } else { &result.test.name },
        "score": result.score(),
        "max_score": result.test.points,
        "status": if is_passed { "passed" } else { "failed" },
        "output": printable(output.trim_end()),
        "visibility": if result.test.hidden { "after_published" } else { "visible" },
    })
}

/// Points and words that depend on the hidden tests, and so show only when those do.
fn extra(name: &str, points: f64, output: &str) -> Value {
    json!({
        "name": name,
        "score": points,
        "max_score": 0.0,
        "status": "passed",
        "output": printable(output),
        "visibility": "after_published",
    })
}
