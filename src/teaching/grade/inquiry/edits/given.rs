//! Puts back a line of given code that the student has changed or dropped.

use std::cell::LazyCell;
use std::ops::Range;

use astarte_lang::analysis::{Class, words};
use astarte_lang::wording::quoted_code;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Edit, MOST_OF_A_KIND, spaced};
use crate::teaching::grade::inquiry::attempt::Attempt;

/// Matching lines up can take quadratic time.
const MOST_LINES: usize = 2000;
/// How much of a student's line must be as the given one is, for it to be taken for a changed copy.
const LEAST_LIKENESS: f64 = 0.3;
/// The words that make a choice, a test or a sum, besides numbers and truth values.
const LOGIC: [&str; 38] = [
    "{",
    "}",
    "<false>",
    "each",
    "Stream",
    "Try",
    "Unique",
    "all",
    "Match",
    "If",
    "While",
    "when",
    "not",
    "and",
    "or",
    "==",
    "=/=",
    "<",
    "<=",
    ">",
    ">=",
    "+",
    "-",
    "--",
    "*",
    "/",
    "^",
    "#",
    "::",
    "Assign",
    "Increment",
    "Decrement",
    "shared",
    "nonshared",
    "<:",
    "<:%",
    "_div_",
    "_mod_",
];

/// A line that has code.
struct Line<'code> {
    /// From its first word to its last, without a comment.
    range: Range<usize>,
    text: &'code str,
    key: String,
}

pub fn lines(attempt: &Attempt) -> Vec<Edit> {
    let (given, own) = (lines_of(&attempt.examiner.brief.code.handout), lines_of(attempt.code()));
    if own.is_empty() || given.len().max(own.len()) > MOST_LINES {
        return Vec::new();
    }
    let [given_keys, own_keys] =
        [&given, &own].map(|lines| Vec::from_iter(lines.iter().map(|line| &line.key)));
    let (mut edits, mut missing) = (Vec::new(), Vec::new());
    for (tag, old, new) in
        capture_diff_slices(Algorithm::Myers, &given_keys, &own_keys).iter().map(|it| it.as_tag_tuple())
    {
        missing.extend(given[old].iter().filter(|_| tag != DiffTag::Equal).map(|line| (line, new.clone())));
    }
    // A starter is in the handout to be replaced.
    let solution = LazyCell::new(|| spaced(&attempt.solution().code));
    for (line, around) in
        missing.into_iter().filter(|(line, _)| solution.contains(&line.key)).take(MOST_OF_A_KIND)
    {
        let likeness = |own: &&Line| strsim::sorensen_dice(own.text, line.text);
        let nearest = own[around.clone()].iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let changed =
            nearest.filter(|it| likeness(it) >= LEAST_LIKENESS || prints(it.text) && prints(line.text));
        let mut places = Vec::from_iter(
            changed.filter(|it| means_the_same(it.text, line.text)).map(|it| it.range.clone()),
        );
        if logic(line.text).next().is_none() {
            // The student's own lines may stand in the gap too, before or after it.
            let start_of =
                |index: usize| own.get(index).map_or(own[own.len() - 1].range.end, |it| it.range.start);
            places.extend([around.start, around.end].map(|index| start_of(index)..start_of(index)));
        }
        places.dedup();
        let told = format!("Put back the given line {}", quoted_code(line.text));
        let put = |place| Edit::of_code(attempt, vec![(place, format!(" {} ", line.text))], told.clone());
        edits.extend(places.into_iter().filter_map(put));
    }
    edits
}

fn lines_of(code: &str) -> Vec<Line<'_>> {
    let words =
        Vec::from_iter(words(code).filter(|(class, _)| *class != Class::Comment).map(|(_, word)| word));
    let line = |words: &[Range<usize>]| {
        let range = words[0].start..words[words.len() - 1].end;
        Line { text: &code[range.clone()], key: spaced(&code[range.clone()]), range }
    };
    words.chunk_by(|one, next| !code[one.end..next.start].contains('\n')).map(line).collect()
}

/// Whether two lines differ only in what they print, or in their stops and closers.
fn means_the_same(one: &str, other: &str) -> bool {
    fn meaning(code: &str) -> impl Iterator<Item = &str> {
        words(code).map(|(_, word)| &code[word]).filter(|word| *word != "." && !word.starts_with('%'))
    }
    if prints(one) && prints(other) { logic(one).eq(logic(other)) } else { meaning(one).eq(meaning(other)) }
}

fn prints(line: &str) -> bool {
    words(line).next().is_some_and(|(_, word)| matches!(&line[word], "Write" | "Writeln"))
}

fn logic(code: &str) -> impl Iterator<Item = &str> {
    let is_logic = |class, word| matches!(class, Class::Number | Class::Boolean) || LOGIC.contains(&word);
    words(code)
        .map(|(class, word)| (class, &code[word]))
        .filter(move |&(class, word)| is_logic(class, word))
        .map(|it| it.1)
}
