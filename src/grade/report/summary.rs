//! The instructor's page: how the class did on each test, and each student on all of them.

use std::collections::BTreeMap;

use astarte_kit::judge::Verdict;
use astarte_lang::wording::{counted, printable};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{flags, fraction, scope, who};
use crate::exercise::{Exercise, Test};
use crate::grade::marks::{Mark, Marked, TestResult};

/// How many of a test's commonest failures are shown.
const COMMON_FAILURES: usize = 3;
/// How many of the students who share a failure are named.
const NAMED_STUDENTS: usize = 8;

/// One page that needs nothing else. `feedback_files` are relative to it, one for each of `class`.
pub fn page(exercise: &Exercise, class: &[Marked], feedback_files: &[String]) -> String {
    let title = printable(exercise.title());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { (title) ": marks" }
            style { (PreEscaped(include_str!("summary.css"))) }
            h1 { (title) }
            p.faint {
                "For the instructor: this page shows hidden tests. "
                "Scores" (scope(exercise)) " are out of " (exercise.max_score()) "."
            }
            dl { @for (name, value) in figures(class) { div { dt { (name) } dd { (value) } } } }
            (attention(class))
            h2 { "By test" }
            @for (index, test) in exercise.tests.iter().enumerate() { (test_section(index, test, class)) }
            h2 { "By student" }
            p.faint {
                "✓ passed · w waived · ✗ not passed · – unreadable · ? not graded. "
                "A name leads to that student's feedback."
            }
            div.wide { table {
                tr {
                    th { "Student" } th.score { "Score" }
                    @for (number, test) in (1..).zip(&exercise.tests) {
                        th.mark { a href={ "#test-" (number) } title=(printable(&test.name)) { (number) } }
                    }
                    th { "File graded" }
                }
                @for (marked, file) in class.iter().zip(feedback_files) { (student_row(marked, file)) "\n" }
            } }
        }
    };
    page.into_string()
}

fn figures(class: &[Marked]) -> Vec<(&'static str, f64)> {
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
    figures.extend(Some(("late", count(|it| it.late))).filter(|(_, late)| *late > 0.0));
    figures
}

fn attention(class: &[Marked]) -> Markup {
    let noted: Vec<_> =
        class.iter().map(|it| (it, it.notes())).filter(|(_, notes)| !notes.is_empty()).collect();
    html! {
        @if !noted.is_empty() {
            h2 { "To look at by hand" }
            ul { @for (marked, notes) in noted {
                li { b { (who(marked)) } (flag_labels(marked)) " " (printable(&notes.join(" "))) }
            } }
        }
    }
}

fn test_section(index: usize, test: &Test, class: &[Marked]) -> Markup {
    let mut by_mark: BTreeMap<Mark, usize> = BTreeMap::new();
    let mut by_failure: BTreeMap<&str, Vec<&Marked>> = BTreeMap::new();
    for marked in class {
        let result = &marked.marks.results[index];
        *by_mark.entry(result.mark).or_default() += 1;
        if !result.explanation().is_empty() {
            by_failure.entry(result.explanation()).or_default().push(marked);
        }
    }
    let mut failures: Vec<_> = by_failure.into_iter().collect();
    failures.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
    let earned = class.iter().filter(|marked| marked.marks.results[index].earns_points()).count();
    let verdicts: Vec<String> =
        by_mark.iter().map(|(mark, count)| format!("{count} {}", mark.words())).collect();
    html! {
        details id={ "test-" (index + 1) } {
            summary {
                span {
                    span.number { (index + 1) } (printable(&test.name))
                    @if test.hidden { " " span.flag { "hidden" } }
                    " " span.faint { "(" (test.points) " pt)" }
                }
                " " span.bar { span style={ "width: " (100 * earned / class.len().max(1)) "%" } {} }
                span.score { (earned) " of " (class.len()) }
            }
            p { (verdicts.join(", ")) "." }
            @for (explanation, students) in failures.iter().take(COMMON_FAILURES) {
                @let names = Vec::from_iter(students.iter().take(NAMED_STUDENTS).map(|marked| who(marked)));
                p {
                    b { (counted(students.len(), "student")) ":" } " " (names.join(", "))
                    @if students.len() > NAMED_STUDENTS { ", …" }
                }
                pre { (printable(explanation)) }
            }
        }
    }
}

fn student_row(marked: &Marked, feedback_file: &str) -> Markup {
    html! {
        tr {
            td { a href=(feedback_file) { (who(marked)) } (flag_labels(marked)) }
            td.score { (fraction(marked.marks.score(), marked.marks.max_score())) }
            @for result in &marked.marks.results { (mark_cell(result)) }
            td.faint { @if let Some(file) = &marked.file { (printable(&file.shown)) } }
        }
    }
}

fn mark_cell(result: &TestResult) -> Markup {
    let (class, sign) = match result.mark {
        Mark::Judged(Verdict::Passed) => ("good", "✓"),
        Mark::Waived => ("good", "w"),
        Mark::Judged(Verdict::NotGraded) => ("faint", "?"),
        Mark::Waiting => ("faint", "…"),
        Mark::Unreadable => ("faint", "–"),
        Mark::Judged(_) => ("bad", "✗"),
    };
    html! { td.mark.(class) title=(result.mark.words()) { (sign) } }
}

fn flag_labels(marked: &Marked) -> Markup {
    html! { @for flag in flags(marked) { " " span.flag { (flag) } } }
}
