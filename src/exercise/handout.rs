//! Cuts the solution regions out of a master document.
//!
//! It works on bytes, so that everything else keeps its encoding and its line ends. Anything that is
//! nearly a mark is an error: a region that went unnoticed would be handed to the class.

use std::borrow::Cow;
use std::ops::Range;

use astarte_tangle::{Document, Format, Strings};
use pulldown_cmark::{Event, Parser};

/// What stands in the handout where code was cut.
const HOLE: &[u8] = b"YOUR CODE HERE";
/// Opens a line of a region that the handout keeps, as code.
const STARTER: &[u8] = b"%% STARTER:";

/// What an editor may write for a space.
const SPACES: [&[u8]; 7] = [b" ", b"\t", b"\xc2\xa0", b"\xa0", b"&nbsp;", b"&#160;", b"&#xa0;"];

/// Why a document could not be cut.
#[derive(Debug, PartialEq)]
pub struct BadMark {
    pub line: usize,
    pub message: &'static str,
}

/// The document as students get it.
pub fn of(master: &[u8], format: Format) -> Result<Vec<u8>, BadMark> {
    let handout = cut(master)?;
    // Tags or an editor's wrapping can hide a mark from all but the tangler.
    if let Ok(document) = Document::read(&handout, format, &Strings::NONE)
        && let code = document.as_written().code
        && let Some(mark) = marks(code.text().as_bytes()).next()
    {
        let line = line_number(document.text().as_bytes(), code.range_in_document(mark.words).start);
        return Err(BadMark {
            line,
            message: "a mark must be plain text on one line, with no tag inside it",
        });
    }
    Ok(handout)
}

/// Whether a document that belongs to no exercise has a region. Its prose may also just quote a mark.
pub fn is_master(bytes: &[u8], format: Format) -> bool {
    let Ok(document) = Document::read(bytes, format, &Strings::NONE) else { return false };
    let text = document.text();
    let in_comments = marks(text.as_bytes()).filter(|mark| matches!(mark.comment, Some(Comment::Prose(_))));
    let starts: Vec<usize> = in_comments.map(|mark| mark.words.start).collect();
    let has_one = |range: Range<usize>| {
        starts.get(starts.partition_point(|&at| at < range.start)).is_some_and(|&at| at < range.end)
    };
    has_marks(document.as_written().code.text().as_bytes())
        || format == Format::Html && !starts.is_empty()
        || format == Format::Markdown
            && Parser::new(text).into_offset_iter().any(|(event, range)| {
                matches!(event, Event::Html(_) | Event::InlineHtml(_)) && has_one(range)
            })
}

/// Cuts the regions out of a document, or out of plain code.
pub fn cut(master: &[u8]) -> Result<Vec<u8>, BadMark> {
    let text = &*ascii_compatible(master);
    let bad = |mark: &Mark, message| BadMark { line: line_number(text, mark.words.start), message };
    let mut handout = Vec::with_capacity(text.len());
    let mut copied = 0;
    let mut marks = marks(text);
    while let Some(begin) = marks.next() {
        let opening = begin.comment.clone().ok_or_else(|| bad(&begin, NOT_A_MARK))?;
        if !begin.begins {
            return Err(bad(&begin, "this END SOLUTION has no BEGIN SOLUTION before it"));
        }
        let end = marks.next().filter(|end| !end.begins).ok_or_else(|| bad(&begin, NOT_ENDED))?;
        copied = match (opening, end.comment.clone().ok_or_else(|| bad(&end, NOT_A_MARK))?) {
            (Comment::Code, Comment::Code) => {
                handout.extend(text.get(copied..begin.words.start).unwrap_or_default());
                write_hole(&mut handout, text, &begin, &end).ok_or_else(|| bad(&end, SAME_LINE))?
            }
            (Comment::Prose(first), Comment::Prose(last)) => {
                let region = with_its_lines(text, first.start..last.end);
                handout.extend(text.get(copied..region.start).unwrap_or_default());
                region.end
            }
            _ => return Err(bad(&end, "a region must end with the kind of comment that begins it")),
        };
    }
    handout.extend(&text[copied..]);
    Ok(handout)
}

/// Whether there is a solution region in `document`, or part of one.
pub fn has_marks(document: &[u8]) -> bool {
    marks(&ascii_compatible(document)).next().is_some()
}

const NOT_A_MARK: &str =
    "a mark is a comment: `%% BEGIN SOLUTION` in code, or `<!-- BEGIN SOLUTION -->` in prose";
const NOT_ENDED: &str = "this BEGIN SOLUTION has no END SOLUTION before the next region or the end";
const SAME_LINE: &str = "in code, BEGIN SOLUTION and END SOLUTION each need a line of the file to themselves";

struct Mark {
    begins: bool,
    words: Range<usize>,
    comment: Option<Comment>,
}

#[derive(Clone)]
enum Comment {
    Code,
    Prose(Range<usize>),
}

/// Finds the two words in capitals anywhere, and in any letter case where they open a comment.
fn marks(text: &[u8]) -> impl Iterator<Item = Mark> {
    let word = move |at: usize, word: &[u8]| {
        text.get(at..at + word.len())
            .is_some_and(|found| found.eq_ignore_ascii_case(word))
            .then(|| at + word.len())
    };
    (0..text.len()).filter_map(move |start| {
        let (begins, first_end) =
            word(start, b"begin").map(|end| (true, end)).or(word(start, b"end").map(|end| (false, end)))?;
        let before = without_final_spaces(&text[..start]);
        let words = start..word(end_of_gap(text, first_end, before.ends_with(b"<!--")), b"solution")?;
        let is_prose = text[words.clone()].iter().any(u8::is_ascii_lowercase)
            || text[..start].last().is_some_and(u8::is_ascii_alphabetic);
        let comment = if before.ends_with(b"%%") {
            Some(Comment::Code)
        } else if let Some(before) = before.strip_suffix(b"<!--") {
            find(&text[words.end..], b"-->").map(|at| Comment::Prose(before.len()..words.end + at + 3))
        } else if is_prose {
            return None;
        } else {
            None
        };
        Some(Mark { begins, words, comment })
    })
}

/// Where the gap between a mark's words ends. Only an HTML comment may be wrapped there.
fn end_of_gap(text: &[u8], mut at: usize, may_wrap: bool) -> usize {
    let others: &[&[u8]] = if may_wrap { &[b"_", b"-", b"\r", b"\n"] } else { &[b"_", b"-"] };
    while let Some(filler) = SPACES.iter().chain(others).find(|it| text[at..].starts_with(it)) {
        at += filler.len();
    }
    at
}

fn without_final_spaces(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = SPACES.iter().find_map(|space| text.trim_ascii_end().strip_suffix(*space)) {
        text = rest;
    }
    text.trim_ascii_end()
}

/// Writes what stands for a region of code, and says where the master goes on.
fn write_hole(handout: &mut Vec<u8>, text: &[u8], begin: &Mark, end: &Mark) -> Option<usize> {
    let body_start = next_line(text, begin.words.end);
    let body = text.get(body_start..end.words.start)?;
    handout.extend(HOLE);
    handout.extend(without_code(&text[begin.words.end..body_start])?);
    let mut start = 0;
    while start < body.len() {
        let line = &body[start..next_line(body, start)];
        if let Some(at) = find(line, STARTER) {
            let code = &line[at + STARTER.len()..];
            handout.extend(line[..at].iter().chain(code.strip_prefix(b" ").unwrap_or(code)));
        }
        start += line.len();
    }
    // The last line goes too, but for a tag such as `</pre>` that the page needs.
    let after = next_line(text, end.words.end);
    let resume = find(&text[end.words.end..after], b"</").map_or(after, |at| end.words.end + at);
    without_code(&text[end.words.end..resume]).map(|_| resume)
}

/// After a `<br>`, the rest of a mark's line may be a line of code.
fn without_code(rest_of_line: &[u8]) -> Option<&[u8]> {
    find(rest_of_line, b"%+").is_none().then_some(rest_of_line)
}

/// Widens a region that has its lines to itself, so that it leaves no blank one behind.
fn with_its_lines(text: &[u8], region: Range<usize>) -> Range<usize> {
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
    let start = region.start - text[..region.start].iter().rev().take_while(is_blank).count();
    let end = region.end + text[region.end..].iter().take_while(is_blank).count();
    let is_alone = text[..start].last().is_none_or(is_line_end) && text.get(end).is_none_or(is_line_end);
    if is_alone { start..next_line(text, end) } else { region }
}

fn next_line(text: &[u8], from: usize) -> usize {
    let Some(end) = text[from..].iter().position(is_line_end).map(|at| from + at) else { return text.len() };
    end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }
}

fn line_number(text: &[u8], offset: usize) -> usize {
    let starts = std::iter::successors(Some(0), |&start| Some(next_line(text, start)));
    starts.take_while(|&start| start <= offset).count()
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    text.windows(wanted.len()).position(|window| window == wanted)
}

/// Turns UTF-16 into UTF-8. That keeps a byte-order mark, which outranks any charset that is declared.
fn ascii_compatible(document: &[u8]) -> Cow<'_, [u8]> {
    let unit = match document {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return Cow::Borrowed(document),
    };
    let units: Vec<u16> = document.as_chunks().0.iter().map(|pair| unit(*pair)).collect();
    Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn handout(master: &str) -> String {
        String::from_utf8(cut(master.as_bytes()).unwrap()).unwrap()
    }

    #[test]
    fn code_leaves_a_hole_with_its_advice_and_its_starter() {
        let master = "a\n%+  %% BEGIN SOLUTION: Add.\n%+  1 + 2\n%+  %% STARTER: 0\n%+  %% END SOLUTION\nb\n";
        for line_end in ["\n", "\r\n", "\r"] {
            let expected = "a\n%+  %% YOUR CODE HERE: Add.\n%+  0\nb\n".replace('\n', line_end);
            assert_eq!(handout(&master.replace('\n', line_end)), expected);
        }
    }

    #[test]
    fn tags_on_the_lines_of_the_marks_stay() {
        let master = "<pre>%+ %% begin solution\n%+ x\n%+ %% End Solution of x</pre>\n";
        assert_eq!(handout(master), "<pre>%+ %% YOUR CODE HERE\n</pre>\n");
    }

    #[test]
    fn prose_leaves_nothing() {
        assert_eq!(handout("a\n <!-- BEGIN SOLUTION -->\nx\n<!--END SOLUTION-->\nb"), "a\nb");
        assert_eq!(handout("a <!-- BEGIN SOLUTION -->x<!-- END SOLUTION -->b"), "a b");
    }

    #[test]
    fn an_editors_spaces_and_wrapping_hide_no_mark() {
        assert_eq!(
            handout("%%&nbsp;BEGIN&nbsp;SOLUTION\nx\n%% END\u{a0}SOLUTION\n"),
            "%%&nbsp;YOUR CODE HERE\n"
        );
        assert_eq!(handout("a<!-- BEGIN\n  SOLUTION -->x<!-- END\r\nSOLUTION -->b"), "ab");
        let highlighted = "<pre>\n%+ %% <b>BEGIN</b> SOLUTION\n%+ x\n%+ %% <b>END</b> SOLUTION</pre>";
        assert_eq!(of(highlighted.as_bytes(), Format::Html).map_err(|bad| bad.line), Err(2));
    }

    #[test]
    fn a_quoted_mark_makes_no_master() {
        let region = "<!-- BEGIN SOLUTION -->x<!-- END SOLUTION -->";
        assert!(is_master(region.as_bytes(), Format::Html) && is_master(region.as_bytes(), Format::Markdown));
        assert!(!is_master(format!("Write `{region}`.").as_bytes(), Format::Markdown));
    }

    #[test]
    fn ordinary_words_are_no_marks() {
        let text = "Do not send solutions. SEND SOLUTIONS LATER. An end-to-end solution.";
        assert_eq!(handout(text), text);
    }

    #[test]
    fn encodings_are_kept_or_made_plain() {
        let master = "é\n%% BEGIN SOLUTION\nx\n%% END SOLUTION\n";
        let utf16: Vec<u8> = format!("\u{feff}{master}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(cut(&utf16).unwrap(), "\u{feff}é\n%% YOUR CODE HERE\n".as_bytes());
        assert_eq!(
            cut(b"\xe9\n%% BEGIN SOLUTION\nx\n%% END SOLUTION").unwrap(),
            b"\xe9\n%% YOUR CODE HERE\n"
        );
    }

    #[test]
    fn a_doubtful_mark_is_an_error_at_its_line() {
        for (master, line) in [
            ("a\n%% BEGIN SOLUTION\nx\n", 2),
            ("%% BEGIN SOLUTON\nx\n%% END SOLUTION\n", 3),
            ("%% BEGIN SOLUTION\n%% BEGIN SOLUTION\n%% END SOLUTION\n", 1),
            ("\r\n% BEGIN SOLUTION\nx\n% END SOLUTION\n", 2),
            ("%% BEGIN SOLUTION\nx\n<!-- END SOLUTION -->\n", 3),
            ("%% BEGIN SOLUTION x %% END SOLUTION\n", 1),
            ("%% BEGIN SOLUTION<br>%+ x\n%% END SOLUTION\n", 2),
            ("%% BEGIN SOLUTION\n%% END SOLUTION<br>%+ x\n", 2),
        ] {
            assert_eq!(cut(master.as_bytes()).map_err(|bad| bad.line), Err(line), "{master:?}");
        }
    }

    proptest! {
        #[test]
        fn no_mark_survives(master in "(%% |<!-- | -->|BEGIN SOLUTION|END SOLUTION|\n|\r|</p>|x){0,14}") {
            if let Ok(handout) = cut(master.as_bytes()) {
                prop_assert!(!has_marks(&handout));
            }
        }
    }
}
