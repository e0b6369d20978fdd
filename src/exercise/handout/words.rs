//! The words that near misses are made of, however they are spelt.

const BEGINNINGS: [&str; 5] = ["begin", "begins", "beginning", "start", "starts"];
const ENDINGS: [&str; 6] = ["end", "ends", "edn", "stop", "stops", "finish"];
const SECRETS: [&str; 8] = ["solution", "soln", "sol", "answer", "answers", "ans", "hidden", "secret"];
const FILLERS: [&str; 13] = [
    "of",
    "here",
    "test",
    "tests",
    "code",
    "block",
    "region",
    "key",
    "model",
    "sample",
    "reference",
    "no",
    "prompt",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Begin,
    End,
    /// It names what is kept from students.
    Secret,
    /// It adds nothing, as in `HIDDEN TESTS START HERE`.
    Filler,
    Other,
}

/// Parts words that are run together, as in `BeginAnswer`.
pub fn parted(word: &str) -> [&str; 2] {
    let is_pair = |&(first, second): &(&str, &str)| {
        let is_whole =
            |part: &str| ["begin", "start", "end", "solution", "answer"].contains(&&*part.to_lowercase());
        is_whole(first) && is_whole(second)
    };
    (3..=8).filter_map(|at| word.split_at_checked(at)).find(is_pair).unwrap_or((word, "")).into()
}

pub fn classify(word: &str) -> Word {
    let word = word.to_ascii_lowercase();
    let is_among = |known: &[&str]| known.iter().any(|known| resembles(&word, known));
    match &*word {
        // Real words that are one slip from `start`.
        "smart" | "star" | "stars" | "stats" => Word::Other,
        _ if is_among(&BEGINNINGS) => Word::Begin,
        _ if is_among(&ENDINGS) => Word::End,
        _ if is_among(&SECRETS) || word.starts_with("solu") => Word::Secret,
        _ if is_among(&FILLERS) => Word::Filler,
        _ => Word::Other,
    }
}

/// Whether `word` is `known`, or is one slip from it: a letter added, dropped, changed, or swapped with
/// the next. A slip in a short word or a first letter makes too many real words, such as `send`.
pub fn resembles(word: &str, known: &str) -> bool {
    let may_slip = known.len() >= 5 && word.len() <= known.len() + 1 && word.get(..1) == known.get(..1);
    word == known || may_slip && strsim::osa_distance(word, known) == 1
}

pub fn is_in_capitals(word: &str) -> bool {
    word.len() > 1 && !word.contains(char::is_lowercase)
}
