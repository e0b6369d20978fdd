//! Finds what was meant as a delimiter but is not one: `%% solution start`, `# BEGIN ANSWER`, `%% END SOLUTON`.
//!
//! A near miss is a comment that opens with one of the [`EDGES`] and one of the [`SECRETS`], in either order and
//! give or take a typo, or a line that says nothing else.

use std::ops::Range;

use regex::bytes::regex;

use super::BadDelimiter;
use super::delimiters::{self, Delimiter, STARTER};

const EDGES: [&str; 3] = ["begin", "start", "end"];
const SECRETS: [&str; 3] = ["solution", "answer", "hidden"];

/// The first near miss in `text`, which is `original` with any quotations blanked out.
pub fn find(text: &[u8], original: &[u8], is_all_code: bool) -> Option<BadDelimiter> {
    let mut delimiters = delimiters::all(text).filter(|delimiter| delimiter.comment.is_some()).peekable();
    let mut latest: Option<Delimiter> = None;
    let plain = undressed(text);
    // The first word or two of a comment or a line. A quotation mark before a comment makes it part of a string.
    let opening = regex!(
        r#"(?mRxi-u)
        (?: (?<quote> ["`] )? (?<comment> %% [^a-z\r\n"`]* | <!-- [^a-z"`>]* ) | ^ (?<signs> [^a-z\r\n"`]*? ) )
        (?<words> (?<first> [a-z]+ ) (?: [\ \t_*{-]+ (?: of \ + )? (?: the \ + )? (?<second> [a-z']+ ) )? )
        (?<nothing_else> [^a-z\r\n.,%<]* $ )?"#
    );
    opening.captures_iter(&plain).find_map(|found| {
        let part = |name| String::from_utf8_lossy(found.name(name).map_or(&[][..], |it| it.as_bytes()));
        let (words, first) = (found.name("words")?.range(), found.name("first")?.range());
        while let Some(delimiter) = delimiters.next_if(|delimiter| delimiter.words.start <= words.start) {
            latest = Some(delimiter);
        }
        if found.name("quote").is_some() || latest.as_ref().is_some_and(|it| it.words.contains(&words.start))
        {
            return None;
        }
        let signs = part("signs");
        let is_comment = found.name("comment").is_some() || signs.contains("%%") || signs.contains("<!--");
        if is_comment && text.get(first.end) == Some(&b':') && is_starter(&part("first")) {
            let is_right =
                text[..=first.end].ends_with(STARTER) && latest.as_ref().is_some_and(|it| it.begins);
            return (!is_right).then(|| explain(original, words, STARTER_ADVICE));
        }
        // In code, `start answer` is a call, unless it follows another language's sign of a comment.
        let is_code = (is_all_code || signs.contains("%+")) && !signs.contains(['#', '/']);
        let is_set_apart = is_comment || found.name("nothing_else").is_some() && !is_code;
        (is_set_apart && is_pair(&part("first").to_lowercase(), &part("second").to_lowercase()))
            .then(|| explain(original, words, DELIMITER_ADVICE))
    })
}

const DELIMITER_ADVICE: &str = "cuts nothing out: write `%% BEGIN SOLUTION` and `%% END SOLUTION` in code, or \
    `<!-- BEGIN SOLUTION -->` and `<!-- END SOLUTION -->` in prose, or reword it if it is only a comment";
const STARTER_ADVICE: &str = "gives students no code: write `%% STARTER:` and then the code, between \
    `%% BEGIN SOLUTION` and `%% END SOLUTION`";

fn explain(text: &[u8], words: Range<usize>, advice: &str) -> BadDelimiter {
    BadDelimiter::at(text, words.start, format!("`{}` {advice}", delimiters::quote(text, words.clone())))
}

/// The two words may also be run together, as in `BeginAnswer`.
fn is_pair(first: &str, second: &str) -> bool {
    let fits = |one: &str, other: &str| {
        resembles(first, one) && resembles(second, other) || first.strip_prefix(one) == Some(other)
    };
    EDGES.iter().any(|edge| SECRETS.iter().any(|secret| fits(edge, secret) || fits(secret, edge)))
}

/// In lower case a typo could be a word, such as `started`.
fn is_starter(word: &str) -> bool {
    word.eq_ignore_ascii_case("starter") || resembles(word, "STARTER")
}

/// A typo in the first letter does not count, since it makes too many words, such as `send` and `and`.
fn resembles(word: &str, known: &str) -> bool {
    word.get(..1) == known.get(..1) && word.len() <= known.len() + 1 && strsim::osa_distance(word, known) <= 1
}

/// `text` with spaces and line ends in place of its dressing, so that offsets still hold.
fn undressed(text: &[u8]) -> Vec<u8> {
    let mut plain = text.to_vec();
    // What an editor puts around and between words: tags, entities and no-break spaces.
    let dressing = regex!(
        r"(?ix-u) (?<line_end> </? (?: p|br|div|pre|li|td|h[1-6] ) \b [^<>]* > )
        | </? (?: span|font|b|i|em|strong|code|tt ) \b [^<>]* > | &\#?\w+; | \xc2?\xa0"
    );
    for found in dressing.captures_iter(text) {
        plain[found.get_match().range()].fill(if found.name("line_end").is_some() { b'\n' } else { b' ' });
    }
    plain
}
