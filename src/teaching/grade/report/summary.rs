//! The instructor's page: how the class did on each test, and each student on all of them.

use std::collections::BTreeMap;

use astarte_kit::judge::Verdict;
use astarte_lang::wording::{counted, printable};
use maud::{Markup, html};
use regex::regex;

use super::register::{Register, Row, question_path};
use super::{flag_labels, fraction, frame, is_in_doubt, scope, style};
use crate::exercise::Test;
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::scorecard::{Standing, TestResult};

/// How many of a test's commonest failures are shown.
const COMMON_FAILURES: usize = 5;
/// How many of the students who share a failure are named.
const NAMED_STUDENTS: usize = 12;

pub fn page(register: &Register) -> String {
    let (exercise, rows) = (register.exercise, Vec::from_iter(&register.rows));
    let has_changes = rows.iter().any(|row| !row.assessment.changes().is_empty());
    frame(
        &format!("{}: marks", exercise.title()),
        register.has_fields,
        html! {
            h1 { (printable(exercise.title())) }
            p.faint {
                "For the instructor: this page shows hidden tests. "
                "Scores" (scope(exercise)) " are out of " (exercise.max_score()) "."
            }
            (register.how_to_mark("J goes to the first student."))
            div #attention data-live {
                dl { @for (name, value) in figures(&register.class()) { div { dt { (name) } dd { (value) } } } }
                (to_do(register))
                (remarks(register))
            }
            h2 { "By test" }
            @for (index, test) in exercise.tests.iter().enumerate() { (test_section(index, test, &rows)) }
            h2 { "By student" }
            p.faint.for-wide { "✓ passed · w waived · ✗ not passed · … to mark by hand · – unreadable · ? not graded" }
            div.wide #students data-live { table {
                tr {
                    th { "Student" } th.score { "Score" }
                    @for (number, test) in (1..).zip(&exercise.tests) {
                        th.mark.for-wide { a href={ "#test-" (number) } title=(printable(&test.name)) { (number) } }
                    }
                    @if has_changes { th.for-wide { "Changes" } }
                    th { "Feedback" } th.for-wide { "File graded" }
                }
                @for row in &rows { (student_row(row, has_changes)) "\n" }
            } }
        },
    )
}

fn figures(class: &[&Assessment]) -> Vec<(&'static str, f64)> {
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
    figures.extend(Some(("in doubt", count(is_in_doubt))).filter(|(_, doubted)| *doubted > 0.0));
    figures.extend((waiting > 0.0).then_some(("to mark by hand", waiting)));
    figures
}

/// What holds marks back from the course site.
fn to_do(register: &Register) -> Markup {
    let doubted = Vec::from_iter(register.in_order().filter(|row| is_in_doubt(&row.assessment)));
    let first = doubted.first().copied().or(register.in_order().next());
    html! {
        @if let Some(first) = first { p { a rel="next" href={ "students/" (first.stem) ".html" } { "Go through the students" } } }
        @if !doubted.is_empty() {
            h2 { "In doubt" }
            ul { @for row in doubted {
                @let (scorecard, doubts) = (&row.assessment.scorecard, row.assessment.doubts_that_can_be_settled());
                li { (row.link("")) " " b { (fraction(scorecard.score(), scorecard.max_score())) } " " (printable(&doubts.join(" "))) }
            } }
        }
        @if register.questions().next().is_some() {
            h2 { "To mark by hand" }
            ul { @for (index, test) in register.questions() {
                @let marked = register.rows.iter().filter(|it| it.assessment.scorecard.results[index].standing == Standing::Given);
                li { a href=(question_path(index)) { (printable(&test.name)) } ": " (marked.count()) " of " (register.rows.len()) " marked" }
            } }
        }
    }
}

fn remarks(register: &Register) -> Markup {
    let changed =
        Vec::from_iter(register.rows.iter().filter_map(|row| Some((row, register.changes.get(&row.stem)?))));
    let shared = register.shared_notes();
    let noted = register.rows.iter().map(|row| (row, row.own_notes(&shared)));
    let noted = Vec::from_iter(noted.filter(|(_, notes)| !notes.is_empty()));
    html! {
        @if !changed.is_empty() {
            h2 { "Changed by the latest regrade" }
            ul { @for (row, change) in changed { li { (row.link("")) " " (printable(change)) } } }
        }
        @if !shared.is_empty() || !noted.is_empty() {
            h2 { "Notes" }
            ul {
                @for (note, count) in &shared { li { b { (count) " of " (register.rows.len()) ":" } " " (printable(note)) } }
                @for (row, notes) in noted { li { (row.link("")) " " (notes.join(" ")) } }
            }
        }
    }
}

fn test_section(index: usize, test: &Test, rows: &[&Row]) -> Markup {
    let mut by_words: BTreeMap<(Standing, String), usize> = BTreeMap::new();
    let results = || rows.iter().map(|row| &row.assessment.scorecard.results[index]);
    results().for_each(|result| *by_words.entry((result.standing, result.words())).or_default() += 1);
    let verdicts: Vec<String> =
        by_words.iter().map(|((_, words), count)| format!("{count} {words}")).collect();
    let earned = results().filter(|result| result.earns_points()).count();
    let failures = failures(index, rows);
    let (common, rare) = failures.split_at(failures.len().min(COMMON_FAILURES));
    let rare: Vec<&Row> = rare.iter().flat_map(|(_, students)| students.clone()).collect();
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
fn failures<'a>(index: usize, rows: &[&'a Row<'a>]) -> Vec<(&'a str, Vec<&'a Row<'a>>)> {
    let mut alike: BTreeMap<String, (&str, Vec<&Row>)> = BTreeMap::new();
    for &row in rows {
        let assessment = &row.assessment;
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
            alike.entry(likeness).or_insert((reason, Vec::new())).1.push(row);
        }
    }
    let mut failures: Vec<_> = alike.into_values().collect();
    failures.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
    failures
}

fn student_row(row @ Row { assessment, stem, .. }: &Row, has_changes: bool) -> Markup {
    html! {
        tr {
            td { (row.link("")) (flag_labels(assessment)) }
            td.score { (fraction(assessment.scorecard.score(), assessment.scorecard.max_score())) }
            @for result in &assessment.scorecard.results { (test_cell(result)) }
            @if has_changes { td.words.for-wide { (printable(&assessment.changes().join("\n"))) } }
            td { a href={ "feedback/" (stem) ".txt" } { "feedback" } }
            td.faint.for-wide { @if let Some(file) = &assessment.file { (printable(&file.shown)) } }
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
    html! { td.mark.for-wide.(style(result)) title=(result.words()) { (sign) } }
}

fn links(rows: &[&Row]) -> Markup {
    html! {
        @for (index, &row) in rows.iter().take(NAMED_STUDENTS).enumerate() { @if index > 0 { ", " } (row.link("")) }
        @if rows.len() > NAMED_STUDENTS { " and " (rows.len() - NAMED_STUDENTS) " more" }
    }
}
