//! Finds what was meant as a delimiter but is not one: `%% START SOLUTION`, `# BEGIN ANSWER`, `%% END SOLUTON`.
//!
//! A phrase is a near miss if it opens a comment or a line, and says no more than that a solution
//! begins or ends. So "the answer begins with 1" and "end of the search" are none.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::BadDelimiter;
use super::bytes::pattern;
use super::delimiters::{self, Delimiter, STARTER};
use super::words::{Word, classify, is_in_capitals, parted, resembles};

/// How other languages and tools open a comment or a directive.
const FOREIGN_OPENERS: [&str; 11] = ["%", "#", "//", "/*", "(*", "--", ";", "\\", "**", "==", ":::"];

/// An opener, the signs after it, and up to six words with no punctuation of a sentence between them.
static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?mRx-u)
        (?: (?<comment> ["`]? (?: %% | <!-- \s* )) | ^ [\ \t>]* (?<code> %\+ )? )
        (?<signs> [^A-Za-z\r\n"`]*? )
        (?<words> [A-Za-z]+ (?: [\ \t_*{0-9-]+ [A-Za-z]+ ){0,5} )"#,
    )
});

/// What an editor puts around and between words: tags, entities and no-break spaces.
static DRESSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u) (?<line_end> </? (?: p|br|div|pre|li|td|h[1-6] ) \b [^<>]* > )
        | </? (?: span|font|b|i|em|strong|code|tt ) \b [^<>]* > | &\#?\w+; | \xc2?\xa0",
    )
});

static ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?is-u)(<(?:solution|answer|hidden)\b[^<>]*>).*?</(?:solution|answer|hidden)>")
});

/// Words that are nearly a delimiter.
pub struct NearMiss {
    place: Range<usize>,
    meant: Meant,
}

#[derive(Clone, Copy, PartialEq)]
enum Meant {
    Begin,
    End,
    Starter,
    /// Spelt right, but in no region.
    StrayStarter,
}

/// What stands before a phrase. The more it is like a delimiter's own comment, the less the words must be.
#[derive(Clone, Copy, PartialEq)]
enum Opener {
    /// `%%`, `<!--`, or any sign of a comment in a marked line.
    Comment,
    /// `#` or the like, which in prose may also open a heading.
    Foreign,
    None,
}

struct Phrase<'a> {
    opener: Opener,
    signs: &'a str,
    words: Vec<&'a str>,
    /// What follows the words, but for white space.
    next: Option<u8>,
}

/// The first near miss in `text`.
pub fn find(text: &[u8]) -> Option<NearMiss> {
    let mut delimiters = delimiters::all(text).filter(|delimiter| delimiter.comment.is_some()).peekable();
    let mut latest: Option<Delimiter> = None;
    let plain = undressed(text);
    PHRASE.captures_iter(&plain).find_map(|found| {
        let words = found.name("words")?.range();
        while let Some(delimiter) = delimiters.next_if(|delimiter| delimiter.words.start <= words.start) {
            latest = Some(delimiter);
        }
        if latest.as_ref().is_some_and(|delimiter| delimiter.words.contains(&words.start)) {
            return None;
        }
        let meant = match Phrase::of(&found, &plain)?.meaning()? {
            Meant::Starter if text[..text.len().min(words.end + 1)].ends_with(STARTER) => {
                latest.as_ref().is_none_or(|delimiter| !delimiter.begins).then_some(Meant::StrayStarter)?
            }
            meant => meant,
        };
        Some(NearMiss { place: words, meant })
    })
}

/// The start of the first element such as `<solution>…</solution>`.
pub fn find_element(prose: &[u8]) -> Option<NearMiss> {
    Some(NearMiss { place: ELEMENT.captures(prose)?.get(1)?.range(), meant: Meant::Begin })
}

impl NearMiss {
    pub fn explain(&self, text: &[u8]) -> BadDelimiter {
        let found = delimiters::quote(text, self.place.clone());
        let spelling = |word| {
            format!(
                "`{found}` is nearly a mark, and cuts nothing out: write `%% {word} SOLUTION` in code or \
                 `<!-- {word} SOLUTION -->` in prose, or reword it if it is no mark"
            )
        };
        let message = match self.meant {
            Meant::Begin => spelling("BEGIN"),
            Meant::End => spelling("END"),
            Meant::Starter => format!("`{found}` is nearly a mark: write `%% STARTER:` and then the code"),
            Meant::StrayStarter => {
                format!("`{found}` must stand between `%% BEGIN SOLUTION` and `%% END SOLUTION`")
            }
        };
        BadDelimiter::at(text, self.place.start, message)
    }
}

impl<'a> Phrase<'a> {
    /// `None` for one that a quotation mark opens.
    fn of(found: &Captures<'a>, text: &[u8]) -> Option<Self> {
        let part =
            |name| found.name(name).and_then(|it| str::from_utf8(it.as_bytes()).ok()).unwrap_or_default();
        let signs = part("signs");
        let is_foreign = FOREIGN_OPENERS.iter().any(|opener| signs.contains(opener));
        let opener = match part("comment") {
            quoted if quoted.starts_with(['"', '`']) => return None,
            "" if !is_foreign => Opener::None,
            "" if part("code").is_empty() && !signs.contains("%%") && !signs.contains("<!--") => {
                Opener::Foreign
            }
            _ => Opener::Comment,
        };
        let words = part("words").split(|c: char| !c.is_ascii_alphabetic()).flat_map(parted);
        let next = text[found.get_match().end()..].trim_ascii_start().first().copied();
        Some(Self { opener, signs, words: words.filter(|word| !word.is_empty()).collect(), next })
    }

    fn meaning(&self) -> Option<Meant> {
        if self.is_starter() {
            return Some(Meant::Starter);
        }
        // Advice may follow words in capitals, as it may follow a true delimiter.
        let capitals = self.words.iter().take_while(|word| is_in_capitals(word)).count();
        let is_capitalised = capitals >= self.words.len().min(2);
        let said = if is_capitalised { &self.words[..capitals] } else { &self.words };
        let is_article = |word: &str| self.opener == Opener::Comment && word.eq_ignore_ascii_case("the");
        let kinds = said.iter().filter(|word| !is_article(word)).map(|word| classify(word));
        let kinds: Vec<Word> = kinds.filter(|&kind| kind != Word::Filler).collect();
        let (meant, rest) = match &kinds[..] {
            [Word::Begin, Word::Secret, rest @ ..] | [Word::Secret, Word::Begin, rest @ ..] => {
                (Meant::Begin, rest)
            }
            [Word::End, Word::Secret, rest @ ..] | [Word::Secret, Word::End, rest @ ..] => (Meant::End, rest),
            [Word::Secret] if self.opener == Opener::Comment => {
                return self.meaning_of_one_word(is_capitalised);
            }
            _ => return None,
        };
        // A bare line such as `start answer` may be code, or the end of a sentence.
        let is_set_apart = self.opener != Opener::None || said[0].eq_ignore_ascii_case("begin");
        let goes_on = !rest.is_empty() || matches!(self.next, Some(b',' | b'\''));
        (is_capitalised || is_set_apart && !goes_on).then_some(meant)
    }

    /// `%% SOLUTION` and `%% <solution>` delimiter something, where `%% solution` may only name a variable.
    fn meaning_of_one_word(&self, is_capitalised: bool) -> Option<Meant> {
        if self.signs.ends_with('/') && !self.signs.ends_with("//") {
            return Some(Meant::End);
        }
        let is_tag = self.signs.ends_with('<') && !self.signs.ends_with("<<");
        // `%% SOLUTION HERE` tells a student where to write.
        (is_tag || is_capitalised && !self.words.contains(&"HERE")).then_some(Meant::Begin)
    }

    fn is_starter(&self) -> bool {
        let first = self.words[0].to_ascii_lowercase();
        let is_heading = self.words.get(1).is_some_and(|word| word.eq_ignore_ascii_case("code"));
        let is_label = self.next == Some(b':') && self.words.len() == 1 + usize::from(is_heading);
        self.opener == Opener::Comment
            && resembles(&first, "starter")
            && first != "started"
            && (is_label || is_in_capitals(self.words[0]) && !is_heading)
    }
}

/// `text` with spaces and line ends in place of its dressing, so that offsets still hold.
fn undressed(text: &[u8]) -> Vec<u8> {
    let mut plain = text.to_vec();
    for found in DRESSING.captures_iter(text) {
        plain[found.get_match().range()].fill(if found.name("line_end").is_some() { b'\n' } else { b' ' });
    }
    plain
}
