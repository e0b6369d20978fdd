//! The instructor's page: how the class did on each test, and each student on all of them.

use std::collections::BTreeMap;

use astarte_kit::judge::Verdict;
use astarte_lang::wording::{counted, printable};

use super::{flags, fraction, scope, who};
use crate::exercise::{Exercise, Test};
use crate::grade::marks::{Mark, Marked, TestResult};

/// How many of a test's commonest failures are shown.
const COMMON_FAILURES: usize = 3;
/// How many of the students who share a failure are named.
const NAMED_STUDENTS: usize = 8;

/// One page that needs nothing else. `feedback_files` are relative to it, one for each of `class`.
pub fn page(exercise: &Exercise, class: &[Marked], feedback_files: &[String]) -> String {
    let tests = exercise.tests.iter().enumerate().map(|(index, test)| test_section(index, test, class));
    let numbers = (1..).zip(&exercise.tests).map(|(number, test)| {
        format!(
            r##"<th class="mark"><a href="#test-{number}" title="{}">{number}</a></th>"##,
            escape(&test.name)
        )
    });
    let rows = class.iter().zip(feedback_files).map(|(marked, file)| student_row(marked, file));
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}: marks</title>
<style>{style}</style>
<h1>{title}</h1>
<p class="faint">For the instructor: this page shows hidden tests. Scores{scope} are out of {max_score}.</p>
<dl>{figures}</dl>
{attention}<h2>By test</h2>
{tests}<h2>By student</h2>
<p class="faint">✓ passed · w waived · ✗ not passed · – unreadable · ? not graded. A name leads to that student's feedback.</p>
<div class="wide"><table>
<tr><th>Student</th><th class="score">Score</th>{numbers}<th>File graded</th></tr>
{rows}</table></div>
</html>
"#,
        title = escape(exercise.title()),
        style = include_str!("summary.css"),
        scope = scope(exercise),
        max_score = exercise.max_score(),
        figures = figures(class),
        attention = attention(class),
        tests = tests.collect::<String>(),
        numbers = numbers.collect::<String>(),
        rows = rows.collect::<String>(),
    )
}

fn figures(class: &[Marked]) -> String {
    let mut scores: Vec<f64> = class.iter().filter_map(|marked| marked.marks.score()).collect();
    scores.sort_by(f64::total_cmp);
    let mean = |scores: &[f64]| (scores.iter().sum::<f64>() / scores.len() as f64 * 10.0).round() / 10.0;
    let count = |wanted: fn(&Marked) -> bool| class.iter().filter(|marked| wanted(marked)).count() as f64;
    let mut figures =
        vec![("submissions", class.len() as f64), ("full marks", count(|it| it.marks.are_full()))];
    if !scores.is_empty() {
        let middle = &scores[(scores.len() - 1) / 2..=scores.len() / 2];
        figures.extend([("median", mean(middle)), ("mean", mean(&scores))]);
    }
    figures.extend(Some(("late", count(|it| it.submission.late))).filter(|(_, late)| *late > 0.0));
    figures.iter().map(|(name, value)| format!("<div><dt>{name}</dt><dd>{value}</dd></div>")).collect()
}

fn attention(class: &[Marked]) -> String {
    let item = |marked: &Marked| {
        let notes = marked.notes();
        (!notes.is_empty()).then(|| format!("<li>{} {}</li>\n", student(marked), escape(&notes.join(" "))))
    };
    let items: String = class.iter().filter_map(item).collect();
    if items.is_empty() { items } else { format!("<h2>To look at by hand</h2>\n<ul>\n{items}</ul>\n") }
}

fn test_section(index: usize, test: &Test, class: &[Marked]) -> String {
    let mut by_mark: BTreeMap<Mark, usize> = BTreeMap::new();
    let mut by_failure: BTreeMap<&str, Vec<&Marked>> = BTreeMap::new();
    for marked in class {
        let result = &marked.marks.results[index];
        *by_mark.entry(result.mark).or_default() += 1;
        if !result.explanation.is_empty() {
            by_failure.entry(&result.explanation).or_default().push(marked);
        }
    }
    let mut failures: Vec<_> = by_failure.into_iter().collect();
    failures.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
    let failures = failures.iter().take(COMMON_FAILURES).map(|(explanation, students)| {
        let names: Vec<String> =
            students.iter().take(NAMED_STUDENTS).map(|marked| escape(&who(marked))).collect();
        let more = if students.len() > NAMED_STUDENTS { ", …" } else { "" };
        let count = counted(students.len(), "student");
        format!("<p><b>{count}:</b> {}{more}</p><pre>{}</pre>", names.join(", "), escape(explanation))
    });
    let earned = class.iter().filter(|marked| marked.marks.results[index].earns_points()).count();
    let verdicts: Vec<String> =
        by_mark.iter().map(|(mark, count)| format!("{count} {}", mark.words())).collect();
    format!(
        r#"<details id="test-{number}"><summary><span><span class="number">{number}</span>{name}{hidden} <span class="faint">({points} pt)</span></span>
<span class="bar"><span style="width: {percent}%"></span></span><span class="score">{earned} of {all}</span></summary>
<p>{verdicts}.</p>{failures}</details>
"#,
        number = index + 1,
        name = escape(&test.name),
        hidden = if test.hidden { r#" <span class="flag">hidden</span>"# } else { "" },
        points = test.points,
        percent = 100 * earned / class.len().max(1),
        all = class.len(),
        verdicts = verdicts.join(", "),
        failures = failures.collect::<String>(),
    )
}

fn student_row(marked: &Marked, feedback_file: &str) -> String {
    format!(
        "<tr><td><a href=\"{}\">{}</a>{}</td><td class=\"score\">{}</td>{}<td class=\"faint\">{}</td></tr>\n",
        escape(feedback_file),
        escape(&who(marked)),
        flag_labels(marked),
        fraction(marked.marks.score(), marked.marks.max_score()),
        marked.marks.results.iter().map(mark_cell).collect::<String>(),
        escape(marked.file.as_ref().map_or("", |file| &file.shown)),
    )
}

fn mark_cell(result: &TestResult) -> String {
    let (class, sign) = match result.mark {
        Mark::Judged(Verdict::Passed) => ("good", "✓"),
        Mark::Waived => ("good", "w"),
        Mark::Judged(Verdict::NotGraded) => ("faint", "?"),
        Mark::Unreadable => ("faint", "–"),
        Mark::Judged(_) => ("bad", "✗"),
    };
    format!(r#"<td class="mark {class}" title="{}">{sign}</td>"#, result.mark.words())
}

fn student(marked: &Marked) -> String {
    format!("<b>{}</b>{}", escape(&who(marked)), flag_labels(marked))
}

fn flag_labels(marked: &Marked) -> String {
    flags(marked).map(|flag| format!(r#" <span class="flag">{flag}</span>"#)).collect()
}

fn escape(text: &str) -> String {
    crate::weave::html::escape(&printable(text))
}
