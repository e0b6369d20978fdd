//! The instructor's page about one student, and that student's own code. All that a student wrote is
//! shown as text.

use astarte_lang::wording::printable;
use maud::{Markup, html};

use super::{feedback, flag_labels, fraction, frame, who};
use crate::exercise::Exercise;
use crate::system::files::with_slashes;
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::authorship::{Comparison, Handout, Line};
use crate::teaching::grade::choice::GradedFile;
use crate::teaching::grade::intake::Opened;
use crate::teaching::grade::scorecard::TestResult;

/// A run of given lines that is longer than this is folded, but for [`CONTEXT_LINES`] at each end.
const LONGEST_OPEN_RUN: usize = 10;
const CONTEXT_LINES: usize = 3;

/// What a student wrote, set apart from what the handout gave.
pub struct Review<'a> {
    /// The file that was graded, and then the others.
    listings: Vec<Listing<'a>>,
    /// The paragraphs that the handout does not have.
    prose: Vec<String>,
}

struct Listing<'a> {
    name: String,
    lines: Vec<Line>,
    missing: Vec<&'a str>,
    /// False for another version of the program, as opposed to the program and the packages beside it.
    counts: bool,
}

impl<'a> Review<'a> {
    /// `main` is the file that was graded.
    pub fn of(work: Option<&Opened>, main: Option<&GradedFile>, handout: &'a Handout) -> Self {
        let (mut listings, mut prose) = (Vec::new(), Vec::new());
        let (Some(work), Some(main)) = (work, main) else { return Self { listings, prose } };
        for (index, program) in work.programs.iter().enumerate() {
            let (is_main, name) = (program.own_name == main.own_name, with_slashes(&program.own_name));
            let Comparison { lines, missing } = handout.compare(work.tangled(index));
            if is_main {
                listings.insert(0, Listing { name, lines, missing, counts: true });
                prose = handout.new_prose(work.tangled(index));
            } else {
                listings.push(Listing { name, lines, missing: Vec::new(), counts: !program.has_execute });
            }
        }
        Self { listings, prose }
    }

    /// For a similarity checker, to which the given lines would make everyone look alike.
    pub fn own_code(&self) -> String {
        let lines = self.listings.iter().filter(|listing| listing.counts).flat_map(|listing| &listing.lines);
        lines
            .filter(|line| !line.is_given && !line.text.trim().is_empty())
            .map(|line| shown(&line.text) + "\n")
            .collect()
    }

    pub fn page(&self, exercise: &Exercise, assessment: &Assessment, stem: &str) -> String {
        let scorecard = &assessment.scorecard;
        let notes = assessment.doubts_and_notes();
        frame(
            &format!("{}: {}", who(assessment), exercise.title()),
            html! {
                p { a href="../summary.html" { "← " (printable(exercise.title())) } " · " a href={ "../feedback/" (stem) ".txt" } { "What the student reads" } }
                h1 { (who(assessment)) }
                p {
                    b { (fraction(scorecard.score(), scorecard.max_score())) } (flag_labels(assessment))
                    @if let Some(file) = &assessment.file { " " span.faint { (printable(&file.shown)) } }
                }
                @for line in assessment.changes() { p.as-typed { (printable(&line)) } }
                @if !notes.is_empty() { h2 { "Notes" } ul { @for note in &notes { li { (printable(note)) } } } }
                @if let Some(findings) = feedback::findings(exercise, scorecard) { h2 { "What to mend" } pre { (printable(&findings)) } }
                @if !self.prose.is_empty() {
                    h2 { "Their own prose" }
                    @for paragraph in &self.prose { blockquote { (printable(paragraph)) } }
                }
                h2 { "Tests" }
                @if assessment.file.is_some() && !scorecard.message.is_empty() { pre { (printable(&scorecard.message)) } }
                @for result in &scorecard.results { (test(result)) }
                @for listing in &self.listings { (listing.section()) }
            },
        )
    }
}

fn test(result: &TestResult) -> Markup {
    let heading = html! {
        span { (printable(&result.test.name)) @if result.test.hidden { " " span.flag { "hidden" } } }
        span class=(super::style(result)) { (result.words()) }
        span.score { (fraction(result.score(), result.test.points)) }
    };
    html! {
        @if result.ruling.explanation.is_empty() {
            div.test { span {} (heading) }
        } @else {
            details { summary { (heading) } pre { (printable(&result.ruling.explanation)) } }
        }
    }
}

impl Listing<'_> {
    fn section(&self) -> Markup {
        let run = |lines: &[Line]| {
            html! {
                @for line in lines { div class=(if line.is_given { "given" } else { "own" }) { (shown(&line.text)) "\n" } }
            }
        };
        html! {
            h2 { (printable(&self.name)) @if !self.counts { " " span.flag { "not the one graded" } } }
            p.faint { "The student's own lines have a bar beside them." }
            div.code {
                @for lines in self.lines.chunk_by(|one, next| one.is_given == next.is_given) {
                    @if lines[0].is_given && lines.len() > LONGEST_OPEN_RUN {
                        @let end = lines.len() - CONTEXT_LINES;
                        (run(&lines[..CONTEXT_LINES]))
                        details { summary { (end - CONTEXT_LINES) " given lines" } (run(&lines[CONTEXT_LINES..end])) }
                        (run(&lines[end..]))
                    } @else {
                        (run(lines))
                    }
                }
            }
            @if !self.missing.is_empty() {
                p { "These given lines are changed or gone:" }
                pre { @for line in &self.missing { (shown(line)) "\n" } }
            }
        }
    }
}

fn shown(line: &str) -> String {
    printable(&line.replace('\t', "    "))
}
