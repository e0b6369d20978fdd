//! What a student wrote, set apart from what the handout gave, and shown as text.

use std::collections::{BTreeSet, HashMap, HashSet};

use astarte_lang::wording::printable;
use astarte_tangle::Format;
use astarte_tangle::decode::decode;
use maud::{Markup, html};
use regex::regex;

use crate::exercise::{Exercise, Test};
use crate::publishing::weave::html::one_line;
use crate::publishing::weave::playground::UNNAMED_QUESTION;
use crate::system::files::with_slashes;
use crate::teaching::grade::assessment::Assessment;
use crate::teaching::grade::authorship::{Comparison, Handout, Line};
use crate::teaching::grade::intake::Opened;
use crate::teaching::grade::prose::Writing;

/// A run of given lines that is longer than this is folded, but for [`CONTEXT_LINES`] at each end.
const LONGEST_OPEN_RUN: usize = 10;
const CONTEXT_LINES: usize = 3;
/// How much is shown of all the files that are no programs.
const MOST_OTHER_BYTES: usize = 200_000;
/// In a smaller class, most students may well write the same line.
const SMALLEST_TELLING_CLASS: usize = 5;

#[derive(Default)]
pub struct Review<'a> {
    /// The file that was graded, and then the others.
    listings: Vec<Listing<'a>>,
    /// Its answers run in step with `questions`.
    writing: Writing,
    questions: Vec<&'a str>,
    /// The name and the text of each file that is no program.
    others: Vec<(String, String)>,
}

struct Listing<'a> {
    name: String,
    lines: Vec<Line>,
    missing: Vec<&'a str>,
    /// The numbers of the lines that an error or a slip is on.
    faulty: BTreeSet<usize>,
    /// False for another version of the program, as opposed to the program and the packages beside it.
    counts: bool,
}

impl<'a> Review<'a> {
    pub fn of(
        exercise: &'a Exercise,
        work: Option<&Opened>,
        assessment: &Assessment,
        handout: &'a Handout,
    ) -> Self {
        let (Some(work), Some(main)) = (work, &assessment.file) else { return Self::default() };
        let manual = exercise.tests.iter().filter(|test| test.is_manual()).map(|test| &*test.name);
        let unnamed = exercise.tests.iter().any(|it| it.is_manual() && it.hidden).then_some(UNNAMED_QUESTION);
        let mut review = Self { questions: manual.chain(unnamed).collect(), ..Self::default() };
        for (index, program) in work.programs.iter().enumerate() {
            let (is_main, name) = (program.own_name == main.own_name, with_slashes(&program.own_name));
            let Comparison { lines, missing } = handout.compare(work.tangled(index));
            let mut faulty = lines_with_errors(assessment, &name);
            let writing = handout.writing(work.tangled(index), &review.questions);
            if is_main {
                faulty.extend(assessment.scorecard.findings.slips.iter().map(|slip| slip.line));
                review.listings.insert(0, Listing { name, lines, missing, faulty, counts: true });
                review.writing = writing;
            } else {
                let prose = [writing.answers.concat(), writing.other].concat().join("\n\n");
                review.others.extend((!prose.is_empty()).then(|| (format!("The prose of {name}"), prose)));
                let counts = !program.has_execute;
                review.listings.push(Listing { name, lines, missing: Vec::new(), faulty, counts });
            }
        }
        let mut room = MOST_OTHER_BYTES;
        for (path, bytes) in
            work.files.iter().filter(|(path, _)| assessment.ungraded.contains(&with_slashes(path)))
        {
            let text = decode(bytes, Format::of_path(path)).text;
            let shown = &text[..text.floor_char_boundary(room)];
            room -= shown.len();
            let rest = if shown.len() < text.len() { "\n[The rest is too long to show.]" } else { "" };
            review.others.push((with_slashes(path), format!("{shown}{rest}")));
        }
        review
    }

    /// Takes for given what most of the class has, as when the master has been changed since it was handed out.
    /// An answer stays, and so does a line of the solution.
    pub fn disown_what_most_have(class: &mut [&mut Self]) {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for review in class.iter() {
            let lines =
                review.listings.iter().flat_map(|it| &it.lines).filter(|it| !it.is_given && !it.is_in_master);
            let keys = lines
                .map(|line| line.key().to_owned())
                .chain(review.writing.other.iter().map(|it| one_line(it)));
            HashSet::<String>::from_iter(keys)
                .into_iter()
                .for_each(|key| *counts.entry(key).or_default() += 1);
        }
        let size = class.len();
        counts.retain(|_, count| size >= SMALLEST_TELLING_CLASS && 2 * *count > size);
        for review in class {
            review.writing.other.retain(|paragraph| !counts.contains_key(&one_line(paragraph)));
            for line in review.listings.iter_mut().flat_map(|listing| &mut listing.lines) {
                line.is_given |= counts.contains_key(line.key());
            }
        }
    }

    /// For a similarity checker, to which the given lines would make everyone look alike.
    pub fn own_code(&self) -> String {
        let lines = self.listings.iter().filter(|listing| listing.counts).flat_map(|listing| &listing.lines);
        lines
            .filter(|line| !line.is_given && !line.text.trim().is_empty())
            .map(|line| shown(&line.text) + "\n")
            .collect()
    }

    /// `None` if it has none. The handout's page has one field for all the hidden questions.
    pub fn answer_to(&self, test: &Test) -> Option<Markup> {
        let is_for_it = |question: &str| question == test.name || test.hidden && question == UNNAMED_QUESTION;
        let answers = self.questions.iter().zip(&self.writing.answers).filter(|(it, _)| is_for_it(it));
        quotation(&Vec::from_iter(answers.flat_map(|(_, paragraphs)| paragraphs.clone())))
    }

    /// What is under no question: the rest of the student's prose, and the files that are no programs.
    pub fn other_writing(&self) -> Markup {
        html! {
            @if let Some(prose) = quotation(&self.writing.other) { h3 { "Their other prose" } (prose) }
            @for (name, text) in &self.others { h3 { (printable(name)) } blockquote { (as_typed(text)) } }
        }
    }

    pub fn code(&self) -> Markup {
        html! { @for listing in &self.listings { (listing.section()) } }
    }
}

/// A message opens its excerpt with the place that it is about, as in `╭─ queens.ast.md:12:5`.
fn lines_with_errors(Assessment { scorecard, .. }: &Assessment, file: &str) -> BTreeSet<usize> {
    let explanations = scorecard.results.iter().map(|result| result.explanation());
    let messages = explanations.chain(scorecard.does_not_compile().then_some(&*scorecard.message));
    let error = regex!(r"(?m)^error: .*\n *╭─ (.*):([0-9]+):[0-9]+$");
    let places = messages.flat_map(|message| error.captures_iter(message));
    places
        .filter(|place| place[1].replace('\\', "/") == file)
        .filter_map(|place| place[2].parse().ok())
        .collect()
}

fn quotation(paragraphs: &[String]) -> Option<Markup> {
    (!paragraphs.is_empty()).then(|| html! { blockquote { (as_typed(&paragraphs.join("\n\n"))) } })
}

fn as_typed(text: &str) -> String {
    shown(&text.replace("\r\n", "\n").replace('\r', "\n"))
}

impl Listing<'_> {
    fn section(&self) -> Markup {
        let is_faulty = |line: &Line| self.faulty.contains(&line.number);
        let can_fold = |line: &Line| line.is_given && !is_faulty(line);
        let run = |lines: &[Line]| {
            html! {
                @for line in lines {
                    div.(if line.is_given { "given" } else { "own" }).faulty[is_faulty(line)] data-line=(line.number) {
                        (shown(&line.text)) "\n"
                    }
                }
            }
        };
        html! {
            h3 { (printable(&self.name)) @if !self.counts { " " span.flag { "not the one graded" } } }
            p.faint {
                "A bar marks the student's own lines, and not those that were given or that most of the class has."
                @if self.lines.iter().any(is_faulty) { " A line with an error or a slip has a ▶." }
            }
            div.code {
                @for lines in self.lines.chunk_by(|one, next| can_fold(one) == can_fold(next)) {
                    @if can_fold(&lines[0]) && lines.len() > LONGEST_OPEN_RUN {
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
