//! The edits that may be a slip's undoing. None changes a choice, a test or a sum that the student wrote.

mod given;
mod strings;

use std::cmp::Reverse;
use std::ops::Range;

use astarte_kit::judge::{Kind, Verdict};
use astarte_lang::analysis::{Class, Purpose, words};
use astarte_lang::wording::quoted_code;
use astarte_lang::{Diagnostic, Tangled};
use regex::regex;

use super::attempt::Attempt;
use super::slips::Slip;
use super::solution::{names_in, names_in_test};

/// How many of the compiler's fixes, and how many of the student's names for each that is missing, are tried.
const MOST_OF_A_KIND: usize = 8;
const MOST_PRINTS: usize = 64;

pub struct Edit {
    /// The text of the student's document with the edit made.
    pub document: String,
    pub slip: Slip,
    /// The tests that it is meant to help, the cheapest first.
    pub tests: Vec<usize>,
    /// Whether only the tests speak for it.
    pub is_guess: bool,
    /// Whether the compiler has seen it remove an error.
    pub is_fix: bool,
}

/// Bytes of a text, each with what to put there.
type Changes = Vec<(Range<usize>, String)>;

/// The ways to edit a program. The search makes only the best edit of each, since they have the same aim.
pub fn kinds(attempt: &Attempt) -> &'static [fn(&Attempt) -> Vec<Edit>] {
    match attempt.work.compiles() {
        true => &[forgotten_marks, of_output, renamings],
        false => &[of_errors, renamings],
    }
}

fn of_errors(attempt: &Attempt) -> Vec<Edit> {
    let fixes = attempt.work.diagnostics().filter(|it| it.is_error()).filter_map(|it| fix(attempt, it));
    let fixes = fixes.map(|edit| Edit { is_fix: true, ..edit }).take(MOST_OF_A_KIND);
    // A line that was never run, or is gone, makes errors elsewhere, whose fixes would only hide that.
    let first = forgotten_marks(attempt).into_iter().chain(given::lines(attempt));
    first.chain(fixes).chain(faulty_examples(attempt)).collect()
}

fn of_output(attempt: &Attempt) -> Vec<Edit> {
    let brief = &attempt.examiner.brief;
    let tests = Vec::from_iter(brief.cheapest_first().into_iter().filter(|&test| brief.is_of_output(test)));
    let first_failed = tests.iter().find(|&&test| !attempt.passes(test));
    if !first_failed
        .is_some_and(|&test| matches!(attempt.verdict(test), Verdict::WrongAnswer | Verdict::OutputLimit))
    {
        return Vec::new();
    }
    let edits = given::lines(attempt).into_iter().chain(prints(attempt)).chain(strings::respellings(attempt));
    edits.map(|edit| Edit { tests: tests.clone(), is_guess: true, ..edit }).collect()
}

/// Of the warnings' fixes only this one is taken, since the others would change what a program that runs means.
fn forgotten_marks(attempt: &Attempt) -> Vec<Edit> {
    let warnings = attempt.work.diagnostics().filter(|it| !it.is_error());
    let adds_mark =
        |it: &&Diagnostic| it.fix.as_ref().is_some_and(|fix| fix.edits.iter().all(|(_, text)| text == "%+ "));
    let edits = warnings.filter(adds_mark).flat_map(|it| [marked_paragraph(attempt, it), fix(attempt, it)]);
    edits.flatten().take(MOST_OF_A_KIND).collect()
}

/// The compiler sees only the unmarked line that touches a marked one. To forget the marks of its neighbours too is
/// the same slip.
fn marked_paragraph(attempt: &Attempt, warning: &Diagnostic) -> Option<Edit> {
    let (text, at) = (attempt.work.tangled()?.text(), warning.labels.first()?.place.range.start);
    let lines = Vec::from_iter(regex!(r"(?mR)^.*$").find_iter(text));
    // A fence or a tag at the start of a line is the edge of the block.
    let is_edge = |line: &regex::Match| regex!(r"^\s*(?:$|```|~~~|</?[a-z]+>)|%\+").is_match(line.as_str());
    let paragraph = lines.split(is_edge).find(|lines| lines.iter().any(|line| line.range().contains(&at)))?;
    let changes = paragraph.iter().map(|line| (line.start()..line.start(), "%+ ".to_owned()));
    let told = format!("Mark these {} lines with `%+`", paragraph.len());
    Edit::of_document(attempt, changes.collect(), told).filter(|_| paragraph.len() > 1)
}

fn fix(attempt: &Attempt, diagnostic: &Diagnostic) -> Option<Edit> {
    let (fix, file) = (diagnostic.fix.as_ref()?, diagnostic.labels.first()?.place.file);
    // A new line would need a mark, and would change the numbers of the lines below.
    let changes = fix
        .edits
        .iter()
        .map(|(place, text)| (place.file == file).then(|| (place.range.clone(), text.replace('\n', " "))));
    // An editor shows a fix's title at the place, but feedback has only the line's number.
    let replaced = match &fix.edits[..] {
        [(place, text)] if fix.title == format!("Write `{text}`") => {
            attempt.work.tangled()?.text().get(place.range.clone())
        }
        _ => None,
    };
    let instead = replaced.filter(|old| !old.is_empty()).map(|old| format!(" for {}", quoted_code(old)));
    Edit::of_document(
        attempt,
        changes.collect::<Option<_>>()?,
        fix.title.clone() + &instead.unwrap_or_default(),
    )
}

/// A student's own `Example` earns nothing, so one with a mistake in it may go.
fn faulty_examples(attempt: &Attempt) -> Vec<Edit> {
    let Some(code) = attempt.work.tangled().and_then(Tangled::code) else { return Vec::new() };
    let is_faulty = |example: &Range<usize>| {
        let mut errors = attempt.work.diagnostics().filter(|it| it.is_error());
        errors
            .any(|error| code.range_in_document(example.clone()).contains(&error.labels[0].place.range.start))
    };
    let examples = attempt.outline().constructs.iter().filter(|it| it.purpose == Purpose::Example);
    let faulty = own(attempt, examples.map(|it| it.range.clone()).filter(is_faulty).take(MOST_OF_A_KIND));
    faulty.filter_map(|example| removal(attempt, example)).collect()
}

fn prints(attempt: &Attempt) -> impl Iterator<Item = Edit> {
    let prints = attempt.outline().prints.iter().take(MOST_PRINTS).cloned();
    own(attempt, prints).filter_map(|print| removal(attempt, print))
}

/// Those of `pieces` of code that the program has more often than the handout does.
fn own(attempt: &Attempt, pieces: impl Iterator<Item = Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    let [program, handout] = [attempt.code(), &attempt.examiner.brief.code.handout].map(spaced);
    pieces.filter(move |piece| {
        let piece = spaced(&attempt.code()[piece.clone()]);
        program.matches(&piece).count() > handout.matches(&piece).count()
    })
}

/// Takes out each word by itself, which leaves the marks and the tags between them.
fn removal(attempt: &Attempt, piece: Range<usize>) -> Option<Edit> {
    let text = &attempt.code()[piece.clone()];
    let changes =
        words(text).map(|(_, word)| (piece.start + word.start..piece.start + word.end, String::new()));
    Edit::of_code(attempt, changes.collect(), format!("Take out {}", quoted_code(text)))
}

/// Gives one of the student's definitions a name that the exercise asks for and the program lacks.
fn renamings(attempt: &Attempt) -> Vec<Edit> {
    let (brief, shared) = (&attempt.examiner.brief, &attempt.solution().shared_names);
    let definitions = attempt.outline().constructs.iter().filter(|it| it.purpose == Purpose::Define);
    let defined = Vec::from_iter(definitions.flat_map(|it| &it.names));
    let mut missing = Vec::from_iter(shared.iter().filter(|name| !defined.contains(name)));
    missing.sort();
    let mut edits = Vec::new();
    for wanted in missing.into_iter().take(MOST_OF_A_KIND) {
        let judged = |test: usize| brief.tests[test].judged.iter();
        let names_it = |&test: &usize| judged(test).flat_map(names_in_test).any(|name| name == wanted);
        let (mut tests, others): (Vec<usize>, Vec<usize>) =
            brief.cheapest_first().into_iter().partition(names_it);
        if tests.is_empty() {
            tests.extend(others.into_iter().filter(|&test| brief.is_of_output(test)));
        }
        let is_alike =
            |name: &str| name.starts_with(char::is_uppercase) == wanted.starts_with(char::is_uppercase);
        let mut names =
            Vec::from_iter(defined.iter().filter(|name| !shared.contains(**name) && is_alike(name)));
        names.sort_by_key(|name| strsim::levenshtein(name, wanted));
        for name in names.into_iter().take(MOST_OF_A_KIND) {
            let places = names_in(attempt.code()).filter(|(_, found)| found == name);
            let new_name = if is_public(attempt, wanted) {
                format!("`{wanted}`")
            } else {
                "what the tests ask for".into()
            };
            let changes = places.map(|(place, _)| (place, wanted.clone())).collect();
            let edit = Edit::of_code(attempt, changes, format!("Rename `{name}` to {new_name}"));
            edits.extend(edit.map(|edit| Edit { tests: tests.clone(), is_guess: true, ..edit }));
        }
    }
    edits
}

impl Edit {
    fn of_code(attempt: &Attempt, changes: Changes, told: String) -> Option<Self> {
        let code = attempt.work.tangled()?.code()?;
        let in_document = changes.into_iter().map(|(range, text)| (code.range_in_document(range), text));
        Self::of_document(attempt, in_document.collect(), told)
    }

    /// None if two changes overlap, as they may in a chunk that is used twice.
    fn of_document(attempt: &Attempt, mut changes: Changes, told: String) -> Option<Self> {
        let old = attempt.work.tangled()?.text();
        changes.sort_by_key(|(range, _)| (range.start, Reverse(range.is_empty())));
        changes.dedup();
        let (mut document, mut copied) = (String::new(), 0);
        for (range, text) in &changes {
            document.extend([old.get(copied..range.start)?, text]);
            copied = range.end;
        }
        document += old.get(copied..)?;
        let before = &old[..changes.first()?.0.start];
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let tests = attempt.examiner.brief.cheapest_first();
        Some(Self { document, slip: Slip { line, edit: told }, tests, is_guess: false, is_fix: false })
    }
}

/// Whether students have seen `text`, in the handout or in a public test.
fn is_public(attempt: &Attempt, text: &str) -> bool {
    let brief = &attempt.examiner.brief;
    let mut public = brief.automatic().filter(|&(test, _)| !brief.tests[test].is_hidden);
    brief.code.handout_text.contains(text)
        || public.any(|(_, test)| match &test.kind {
            Kind::Output(output) => output.expected.contains(text),
            Kind::Expression(expression) => expression.expression.contains(text),
        })
}

/// The words of `code`, without comments, each between spaces.
fn spaced(code: &str) -> String {
    words(code)
        .filter(|(class, _)| *class != Class::Comment)
        .flat_map(|(_, word)| [" ", &code[word], " "])
        .collect()
}
