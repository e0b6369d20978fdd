//! Cuts the solution regions out of a master document.
//!
//! It works on bytes, so that everything else keeps its encoding and its line ends. Anything that is
//! nearly a mark is an error: a region that went unnoticed would be handed to the class.

use std::borrow::Cow;
use std::ops::Range;

/// What stands in the handout where code was cut.
const HOLE: &[u8] = b"YOUR CODE HERE";
/// Opens a line of a region that the handout keeps, as code.
const STARTER: &[u8] = b"%% STARTER:";

/// Why a document could not be cut.
#[derive(Debug, PartialEq)]
pub struct BadMark {
    pub line: usize,
    pub message: &'static str,
}

/// The document as students get it.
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
const SAME_LINE: &str = "in code, BEGIN SOLUTION and END SOLUTION each need a line";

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
        let gap = text[first_end..].iter().take_while(|byte| b" \t_-".contains(byte)).count();
        let words = start..word(first_end + gap, b"solution")?;
        let before = text[..start].trim_ascii_end();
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

/// Writes what stands for a region of code, and says where the master goes on.
fn write_hole(handout: &mut Vec<u8>, text: &[u8], begin: &Mark, end: &Mark) -> Option<usize> {
    let body_start = next_line(text, begin.words.end);
    let body = text.get(body_start..end.words.start)?;
    handout.extend(HOLE);
    handout.extend(&text[begin.words.end..body_start]);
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
    Some(find(&text[end.words.end..after], b"</").map_or(after, |at| end.words.end + at))
}

/// Widens a region that has its lines to itself, so that it leaves no blank one behind.
fn with_its_lines(text: &[u8], region: Range<usize>) -> Range<usize> {
    let start = text[..region.start].iter().rposition(is_line_end).map_or(0, |at| at + 1);
    let end = next_line(text, region.end);
    let is_alone =
        text[start..region.start].iter().chain(&text[region.end..end]).all(u8::is_ascii_whitespace);
    if is_alone { start..end } else { region }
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
