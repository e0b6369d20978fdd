//! The instructor's page: how the class did on each test, and each student on all of them.

use std::collections::BTreeMap;

use astarte_kit::judge::Verdict;
use astarte_lang::wording::{counted, printable};
use maud::{Markup, html};
use regex::regex;

use super::{flag_labels, fraction, frame, scope, style, who};
use crate::exercise::{Exercise, Test};
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::scorecard::{Standing, TestResult};

/// How many of a test's commonest failures are shown.
const COMMON_FAILURES: usize = 5;
/// How many of the students who share a failure are named.
const NAMED_STUDENTS: usize = 12;

/// A student, with the name of their files in the folder.
type Row<'a> = (&'a Assessment<'a>, &'a str);

pub fn summary(exercise: &Exercise, class: &[Assessment], stems: &[&str]) -> String {
    let rows: Vec<Row> = class.iter().zip(stems.iter().copied()).collect();
    let has_changes = class.iter().any(|assessment| !assessment.changes().is_empty());
    frame(
        &format!("{}: marks", exercise.title()),
        html! {
            h1 { (printable(exercise.title())) }
            p.faint {
                "For the instructor: this page shows hidden tests. "
                "Scores" (scope(exercise)) " are out of " (exercise.max_score()) "."
            }
            dl { @for (name, value) in figures(class) { div { dt { (name) } dd { (value) } } } }
            (attention(&rows))
            h2 { "By test" }
            @for (index, test) in exercise.tests.iter().enumerate() { (test_section(index, test, &rows)) }
            h2 { "By student" }
            p.faint { "✓ passed · w waived · ✗ not passed · … to mark by hand · – unreadable · ? not graded" }
            div.wide { table {
                tr {
                    th { "Student" } th.score { "Score" }
                    @for (number, test) in (1..).zip(&exercise.tests) {
                        th.mark { a href={ "#test-" (number) } title=(printable(&test.name)) { (number) } }
                    }
                    @if has_changes { th { "Changes" } }
                    th { "Feedback" } th { "File graded" }
                }
                @for &row in &rows { (student_row(row, has_changes)) "\n" }
            } }
        },
    )
}

fn figures(class: &[Assessment]) -> Vec<(&'static str, f64)> {
    let mut scores: Vec<f64> = class.iter().filter_map(|assessment| assessment.scorecard.score()).collect();
    scores.sort_by(f64::total_cmp);
    let mean = |scores: &[f64]| (scores.iter().sum::<f64>() / scores.len() as f64 * 10.0).round() / 10.0;
    let count =
        |wanted: fn(&Assessment) -> bool| class.iter().filter(|assessment| wanted(assessment)).count() as f64;
    let mut figures =
        vec![("submissions", class.len() as f64), ("full marks", count(|it| it.scorecard.are_full()))];
    if !scores.is_empty() {
        let middle = &scores[(scores.len() - 1) / 2..=scores.len() / 2];
        figures.extend([("median", mean(middle)), ("mean", mean(&scores))]);
    }
    figures.extend(Some(("late", count(|it| it.late))).filter(|(_, late)| *late > 0.0));
    let waiting = count(|it| it.scorecard.has(Standing::Waiting));
    figures.extend(
        Some(("in doubt", count(|it| !it.doubts().is_empty()))).filter(|(_, doubted)| *doubted > 0.0),
    );
    figures.extend((waiting > 0.0).then_some(("to mark by hand", waiting)));
    figures
}

fn attention(rows: &[Row]) -> Markup {
    let noted: Vec<_> = rows
        .iter()
        .map(|&row| (row, row.0.doubts_and_notes()))
        .filter(|(_, notes)| !notes.is_empty())
        .collect();
    html! {
        @if !noted.is_empty() {
            h2 { "To look at by hand" }
            ul { @for (row, notes) in noted { li { (link(row)) " " (printable(&notes.join(" "))) } } }
        }
    }
}

fn test_section(index: usize, test: &Test, rows: &[Row]) -> Markup {
    let mut by_words: BTreeMap<(Standing, String), usize> = BTreeMap::new();
    let results = || rows.iter().map(|(assessment, _)| &assessment.scorecard.results[index]);
    results().for_each(|result| *by_words.entry((result.standing, result.words())).or_default() += 1);
    let verdicts: Vec<String> =
        by_words.iter().map(|((_, words), count)| format!("{count} {words}")).collect();
    let earned = results().filter(|result| result.earns_points()).count();
    let failures = failures(index, rows);
    let (common, rare) = failures.split_at(failures.len().min(COMMON_FAILURES));
    let rare: Vec<Row> = rare.iter().flat_map(|(_, students)| students.clone()).collect();
    html! {
        details id={ "test-" (index + 1) } {
            summary {
                span {
                    span.number { (index + 1) } (printable(&test.name))
                    @if test.hidden { " " span.flag { "hidden" } }
                    " " span.faint { "(" (test.points) " pt)" }
                }
                " " span.bar { span style={ "width: " (100 * earned / rows.len().max(1)) "%" } {} }
                span.score { (earned) " of " (rows.len()) }
            }
            p { (verdicts.join(", ")) "." }
            @for (reason, students) in common {
                p { b { (counted(students.len(), "student")) ":" } " " (links(students)) }
                pre { (printable(reason)) }
            }
            @if !rare.is_empty() { p { b { "And " (rare.len()) " more, in other ways:" } " " (links(&rare)) } }
        }
    }
}

/// The ways in which a test was not passed, commonest first, each with one student's reason for it.
fn failures<'a>(index: usize, rows: &[Row<'a>]) -> Vec<(&'a str, Vec<Row<'a>>)> {
    let mut alike: BTreeMap<String, (&str, Vec<Row>)> = BTreeMap::new();
    for &(assessment, stem) in rows {
        let result = &assessment.scorecard.results[index];
        let reason = match result.standing {
            Standing::Judged(Verdict::CompileError) if result.explanation().is_empty() => {
                &assessment.scorecard.message
            }
            _ => result.explanation(),
        };
        if !reason.is_empty() {
            let file =
                assessment.file.as_ref().map(|file| file.own_name.to_string_lossy()).unwrap_or_default();
            // What differs between two messages about the same mistake: the numbers of lines and columns, and the
            // lengths of the rules and gaps that draw them.
            let places = regex!(r"(?m)^ *\d+ +│|(:\d+)+|[\s─│┆]");
            let likeness = places.replace_all(&reason.replace(&*file, ""), "").into_owned();
            alike.entry(likeness).or_insert((reason, Vec::new())).1.push((assessment, stem));
        }
    }
    let mut failures: Vec<_> = alike.into_values().collect();
    failures.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
    failures
}

fn student_row(row @ (assessment, stem): Row, has_changes: bool) -> Markup {
    html! {
        tr {
            td { (link(row)) (flag_labels(assessment)) }
            td.score { (fraction(assessment.scorecard.score(), assessment.scorecard.max_score())) }
            @for result in &assessment.scorecard.results { (test_cell(result)) }
            @if has_changes { td.words { (printable(&assessment.changes().join("\n"))) } }
            td { a href={ "feedback/" (stem) ".txt" } { "feedback" } }
            td.faint { @if let Some(file) = &assessment.file { (printable(&file.shown)) } }
        }
    }
}

fn test_cell(result: &TestResult) -> Markup {
    let sign = match result.standing {
        Standing::Given => &result.given.to_string(),
        Standing::Judged(Verdict::Passed) => "✓",
        Standing::Waived => "w",
        Standing::Judged(Verdict::NotGraded) => "?",
        Standing::Waiting => "…",
        Standing::Unreadable => "–",
        Standing::Judged(_) => "✗",
    };
    html! { td.mark.(style(result)) title=(result.words()) { (sign) } }
}

fn link((assessment, stem): Row) -> Markup {
    html! { a href={ "students/" (stem) ".html" } { (who(assessment)) } }
}

fn links(rows: &[Row]) -> Markup {
    html! {
        @for (index, &row) in rows.iter().take(NAMED_STUDENTS).enumerate() { @if index > 0 { ", " } (link(row)) }
        @if rows.len() > NAMED_STUDENTS { " and " (rows.len() - NAMED_STUDENTS) " more" }
    }
}
