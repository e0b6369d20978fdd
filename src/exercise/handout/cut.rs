//! Replaces each region of code by a hole, and removes each region of prose and each chunk that only they use.

use std::ops::Range;

use astarte_tangle::Format;
use astarte_tangle::decode::decode;

use super::bytes::{find, next_line, with_its_lines};
use super::delimiters::{self, Comment, Delimiter, STARTER};
use super::{BadDelimiter, chunks};

/// What stands in the handout where code was cut.
const HOLE: &[u8] = b"YOUR CODE HERE";

/// A stretch of the master's text, and what the handout has in its place.
pub(super) struct Cut {
    pub span: Range<usize>,
    pub replacement: Vec<u8>,
}

/// Cuts the regions out of a document, or out of plain code.
pub fn cut(master: &[u8], format: Format) -> Result<Vec<u8>, BadDelimiter> {
    cut_regions(master, format, None)
}

/// As [`cut`], but a region of prose that has its lines to itself, and no code, is kept between these two.
pub fn cut_and_wrap(master: &[u8], format: Format, around: &[String; 2]) -> Result<Vec<u8>, BadDelimiter> {
    cut_regions(master, format, Some(around))
}

fn cut_regions(
    master: &[u8],
    format: Format,
    around_prose: Option<&[String; 2]>,
) -> Result<Vec<u8>, BadDelimiter> {
    let decoded = decode(master, format);
    let text = decoded.text.as_bytes();
    let mut cuts = regions(text, around_prose)?;
    if !cuts.is_empty() {
        cuts.extend(chunks::cuts(master, format, &cuts));
        cuts.sort_by_key(|cut| cut.span.start);
    }
    let (mut handout, mut copied) = (Vec::with_capacity(text.len()), 0);
    for Cut { span, replacement } in cuts {
        // A cut that lies within the one before is gone already.
        if span.end > copied {
            handout.extend(text.get(copied..span.start).unwrap_or_default().iter().chain(&replacement));
            copied = span.end;
        }
    }
    handout.extend(&text[copied..]);
    Ok(decoded.storage.encode(&String::from_utf8_lossy(&handout)))
}

fn regions(text: &[u8], around_prose: Option<&[String; 2]>) -> Result<Vec<Cut>, BadDelimiter> {
    let bad = |delimiter: &Delimiter, message| BadDelimiter::at(text, delimiter.words.start, message);
    let comment_of =
        |delimiter: &Delimiter| delimiter.comment.clone().ok_or_else(|| no_comment(text, delimiter));
    let mut cuts = Vec::new();
    let mut delimiters = delimiters::all(text);
    while let Some(begin) = delimiters.next() {
        let opening = comment_of(&begin)?;
        if !begin.begins {
            return Err(bad(&begin, "this END SOLUTION has no BEGIN SOLUTION before it"));
        }
        let end = delimiters.next().filter(|end| !end.begins).ok_or_else(|| bad(&begin, NOT_ENDED))?;
        let mut replacement = Vec::new();
        let span = match (opening, comment_of(&end)?) {
            (Comment::Code, Comment::Code) => {
                let resume = write_hole(&mut replacement, text, &begin, &end);
                begin.words.start..resume.ok_or_else(|| bad(&end, SAME_LINE))?
            }
            (Comment::Prose(first), Comment::Prose(last)) => {
                let region = with_its_lines(text, first.start..last.end);
                let prose = text.get(first.end..last.start).unwrap_or_default();
                if let Some([opening, closing]) = around_prose
                    && region.end > last.end
                    && find(prose, b"%+").is_none()
                {
                    let indentation = &text[region.start..first.start];
                    replacement =
                        [indentation, opening.as_bytes(), prose, closing.as_bytes(), b"\n"].concat();
                }
                region
            }
            _ => return Err(bad(&end, "a region must end with the kind of comment that begins it")),
        };
        cuts.push(Cut { span, replacement });
    }
    Ok(cuts)
}

const NOT_ENDED: &str = "this BEGIN SOLUTION has no END SOLUTION before the next region or the end";
const SAME_LINE: &str = "in code, BEGIN SOLUTION and END SOLUTION each need a line of the file to themselves";

fn no_comment(text: &[u8], delimiter: &Delimiter) -> BadDelimiter {
    let found = delimiters::quote(text, delimiter.words.clone());
    let rule = "a mark is a comment: `%% BEGIN SOLUTION` in code, or `<!-- BEGIN SOLUTION -->` in prose";
    BadDelimiter::at(text, delimiter.words.start, format!("`{found}` cuts nothing out, since {rule}"))
}

/// Writes what stands for a region of code, and says where the master goes on.
fn write_hole(handout: &mut Vec<u8>, text: &[u8], begin: &Delimiter, end: &Delimiter) -> Option<usize> {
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

/// After a `<br>`, the rest of a delimiter's line may be a line of code.
fn without_code(rest_of_line: &[u8]) -> Option<&[u8]> {
    find(rest_of_line, b"%+").is_none().then_some(rest_of_line)
}
