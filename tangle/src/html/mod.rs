//! HTML, read line by line as a reader sees it.
//!
//! A conforming parser cannot serve here, because people type `<` raw in code and it would read
//! `a <b then c</pre>` as one tag. This module walks the prose and finds the marks; `code_line`
//! takes over from a mark to the end of its line.

mod advice;
mod code_line;
mod draft;
pub mod element;
mod entity;
mod open;
mod saved_by;
pub mod token;

use std::cell::Cell;
use std::ops::Range;

use crate::listing::{MARK, Reader, is_blank};
use crate::text::{after_markers, first_marked_line};
use element::{Element, Role};
use open::OpenElements;
use saved_by::SavedBy;
use token::{Tag, Token};

/// How many times over a page may be read. A wrong guess at a line has it read again, a few times at most
/// unless the guesses run on over other lines.
const MAX_READINGS: usize = 32;

/// Reads `html`, which stands at `base` in the document.
pub fn read(html: &str, base: usize, reader: &mut Reader) {
    let mut walk = Walk {
        html,
        base,
        at: 0,
        reader,
        open: OpenElements::default(),
        line: Line::default(),
        block: Block::default(),
        literal: None,
        saved_by: SavedBy::of_page(html),
        reported_hider: None,
        bytes_read: Cell::new(0),
    };
    while let Some((token, length)) = walk.token_at(walk.at) {
        if walk.bytes_read.get() > MAX_READINGS * html.len() {
            let place = walk.place(walk.at..walk.at + length);
            walk.reader.findings.error(|| advice::too_ambiguous(place));
            break;
        }
        walk.step(token, length);
    }
    walk.end_line(false);
    walk.open.close_all();
    for place in walk.open.never_closed {
        let tag = &html[place.clone()];
        walk.reader.findings.warn(|| advice::dropped_tag(tag, base + place.start..base + place.end));
    }
}

/// Whether `text` starts with a tag of HTML's own.
pub fn starts_with_markup(text: &str) -> bool {
    text.starts_with('<') && matches!(token::next(text), Some((Token::Tag(tag), _)) if tag.is_plausible())
}

/// The start of the tag with which `text` opens, if it is a whole web page.
pub fn opening_of_page(text: &str) -> Option<Range<usize>> {
    let start = text.len() - text.trim_start().len();
    ["<!doctype html", "<html"].iter().find_map(|opening| {
        let place = start..start + opening.len();
        text.get(place.clone())?.eq_ignore_ascii_case(opening).then_some(place)
    })
}

/// Offsets here are of `html`; [`Walk::place`] makes them the document's.
struct Walk<'a, 'r> {
    html: &'a str,
    base: usize,
    at: usize,
    reader: &'a mut Reader<'r>,
    open: OpenElements,
    line: Line,
    block: Block,
    /// Set within `<xmp>` and `<textarea>`.
    literal: Option<Literal>,
    saved_by: SavedBy,
    /// The start of the last hiding tag that was warned of.
    reported_hider: Option<usize>,
    /// Counts a token each time that it is looked at.
    bytes_read: Cell<usize>,
}

/// What has been met of the current line.
#[derive(Default)]
struct Line {
    seen: String,
    /// From the first character that is not blank to the last.
    place: Option<Range<usize>>,
    /// Whether it takes room on the page though blank, thanks to a no-break space.
    padded: bool,
    /// Whether it has a `<span>` or a `<font>`.
    styled: bool,
    /// The length of `seen` at the last tag.
    seen_at_last_tag: usize,
    /// Whether it has a mark that starts no code, after which no other can.
    is_prose: bool,
    is_code: bool,
}

/// What has been met since the last block tag.
#[derive(Default)]
struct Block {
    lines: usize,
    opens_with_mark: bool,
    /// Where the last `</pre>` ended, if that was the tag.
    after_pre: Option<usize>,
    start: usize,
}

#[derive(Clone, Copy)]
struct Literal {
    end: usize,
    decodes_entities: bool,
}

impl<'a> Walk<'a, '_> {
    fn place(&self, range: Range<usize>) -> Range<usize> {
        self.base + range.start..self.base + range.end
    }

    fn token_at(&self, at: usize) -> Option<(Token<'a>, usize)> {
        let rest = &self.html[at..];
        let as_typed = match self.literal {
            Some(literal) if at < literal.end => {
                rest.starts_with('<') || (rest.starts_with('&') && !literal.decodes_entities)
            }
            _ => false,
        };
        let (token, length) = if as_typed { (Token::Text(&rest[..1]), 1) } else { token::next(rest)? };
        self.bytes_read.set(self.bytes_read.get() + length);
        Some((token, length))
    }

    fn is_literal(&self, at: usize) -> bool {
        self.literal.is_some_and(|literal| at < literal.end)
    }

    fn step(&mut self, token: Token<'a>, length: usize) {
        let range = self.at..self.at + length;
        self.at = range.end;
        match token {
            Token::Text("<") if !self.is_literal(range.start) => {
                match token::garbled_tag(&self.html[range.start..]) {
                    Some((tag, length)) if !self.open.context().preformatted || self.line.place.is_none() => {
                        self.at = range.start + length;
                        self.tag(&tag, range.start..self.at);
                    }
                    _ => self.see("<", range),
                }
            }
            Token::Text("%") => self.percent_sign(range),
            Token::Text(text) => self.see(text, range),
            Token::Entity(text) if text == "%" => self.percent_sign(range),
            Token::Entity(text) => self.see(&text, range),
            Token::LineEnd => self.source_line_end(range),
            Token::Tag(tag) => self.tag(&tag, range),
            Token::CommentOpener => self.at = self.comment(range.start),
            Token::Declaration => {}
        }
    }

    fn see(&mut self, text: &str, range: Range<usize>) {
        if self.open.context().hidden_by.is_some() {
            return;
        }
        self.line.seen.push_str(text);
        let content = text.trim_matches(is_blank);
        if content.is_empty() {
            self.line.padded |= !text.is_ascii();
            return;
        }
        let start = range.start + text.len() - text.trim_start_matches(is_blank).len();
        let end = range.end - (text.len() - text.trim_end_matches(is_blank).len());
        self.line.place.get_or_insert(start..end).end = end;
    }

    fn source_line_end(&mut self, range: Range<usize>) {
        let preformatted = self.open.context().preformatted;
        if self.saved_by.is_word_processor() && !preformatted && !self.block.opens_with_mark {
            self.see(" ", range);
        } else {
            // Browsers skip a line end that comes straight after `<pre>`.
            self.end_line(preformatted && range.start != self.block.start);
        }
    }

    /// Ends the line. An empty one counts only if it `takes_room` on the page.
    fn end_line(&mut self, takes_room: bool) {
        let mut line = std::mem::take(&mut self.line);
        // A number alone outside a listing is a highlighter's, in the table cell beside a line of code.
        let is_number = !self.open.context().preformatted && line.is_numbered();
        let shown = (line.place.is_some() || line.padded || takes_room) && !is_number;
        if shown && !line.is_code && self.open.context().hidden_by.is_none() {
            self.block.lines += usize::from(line.place.is_some());
            self.reader.unmarked_line(self.place(line.place.unwrap_or_default()), &line.seen);
        }
        line.seen.clear();
        self.line.seen = line.seen;
    }

    fn percent_sign(&mut self, sign: Range<usize>) {
        let Some(end) = self.plus_after(sign.end).filter(|_| !self.line.is_prose) else {
            return self.see("%", sign);
        };
        let mark = self.place(sign.start..end);
        let context = self.open.context();
        if let Some(hider) = context.hidden_by.clone() {
            if starts_hidden_line(&self.html[..sign.start])
                && self.reported_hider.replace(hider.start) != Some(hider.start)
            {
                self.reader.hidden_mark(mark, "a hidden element", self.place(hider));
            }
            return;
        }
        let is_first = self.line.place.is_none() || self.line.is_numbered();
        let follows_marker = !is_first && after_markers(&self.line.seen).is_empty();
        if follows_marker && context.preformatted {
            self.reader.mark_behind_marker(mark);
        } else if (is_first || follows_marker) && self.code_line(sign.start..end) {
            return;
        }
        self.line.is_prose = true;
        self.see("%", sign);
    }

    /// The end of the `+` that a reader sees at `at`. Highlighters put tags between a mark's two signs.
    fn plus_after(&self, mut at: usize) -> Option<usize> {
        loop {
            match self.token_at(at)? {
                (Token::Text(text), _) => return text.starts_with('+').then_some(at + 1),
                (Token::Entity(text), length) => return (text == "+").then_some(at + length),
                (Token::Tag(tag), length) if tag.is_plausible() && !tag.ends_line() => at += length,
                _ => return None,
            }
        }
    }

    fn tag(&mut self, tag: &Tag, range: Range<usize>) {
        self.line.seen_at_last_tag = self.line.seen.len();
        self.check_attributes(tag, range.clone());
        let Some(element) = tag.element else {
            // Kept for the sake of a line like `<false>`, which may have lost its mark.
            if self.line.place.is_some() && !tag.closing {
                self.see(&self.html[range.clone()], range);
            }
            return;
        };
        let rest = &self.html[range.end..];
        match element.role {
            Role::Break => self.end_line(true),
            Role::Styling => self.line.styled = true,
            Role::Void if element.is("meta") => {
                self.saved_by = SavedBy::of_meta(tag).unwrap_or(self.saved_by)
            }
            Role::Script if !tag.closing => return self.script(tag, range),
            Role::Literal if !tag.closing => {
                let end = range.end + token::find_closing_tag(rest, tag.name).unwrap_or(rest.len());
                self.literal = Some(Literal { end, decodes_entities: element.is("textarea") });
            }
            _ => {}
        }
        if element.role.ends_line() && element.role != Role::Break {
            self.block_boundary(element, tag.closing, range.clone());
        }
        self.open.apply(tag, range, false);
    }

    /// Editors write one block for each line, so a block's end does not always end a chunk. It does
    /// where the block is plainly a listing of its own: a paragraph of several lines, or a `<pre>`
    /// that the next does not follow at once. An empty paragraph is a blank line.
    fn block_boundary(&mut self, element: Element, closing: bool, tag: Range<usize>) {
        self.end_line(false);
        let is_pre = matches!(element.role, Role::Preformatted | Role::Literal);
        let leaves_pre = self.block.after_pre.is_some_and(|end| !is_pre || end != tag.start);
        let is_listing = self.block.lines > 1 && !self.saved_by.is_word_processor();
        let is_blank_line =
            self.block.lines == 0 && closing && element.is("p") && self.open.contains(element);
        if leaves_pre || is_listing || is_blank_line {
            self.reader.end_run();
        }
        // A highlighter's `<div>` or `<li>` for each line of a listing does not part those lines.
        if is_pre || !self.open.context().preformatted {
            self.reader.end_block();
        }
        let after_pre = (is_pre && closing).then_some(tag.end);
        self.block = Block { after_pre, start: tag.end, ..Block::default() };
    }

    /// Skips the comment at `start`, and returns its end.
    fn comment(&mut self, start: usize) -> usize {
        let body = start + "<!--".len();
        let end = start + token::comment_length(&self.html[start..]);
        if let Some(mark) = first_hidden_mark(self.html, body..end.max(body)) {
            self.reader.hidden_mark(self.place(mark), "a comment", self.place(start..body));
        }
        end
    }

    fn script(&mut self, tag: &Tag, opener: Range<usize>) {
        if tag.self_closing {
            return;
        }
        let rest = opener.end..self.html.len();
        let length = token::find_closing_tag(&self.html[rest.clone()], tag.name);
        self.at = length.map_or(rest.end, |length| rest.start + length);
        // A real script may hold marks unremarked, but this looks like a sentence that names the tag.
        let by_mistake = length.is_none() || self.line.place.is_some() || self.open.context().preformatted;
        if by_mistake && let Some(mark) = first_hidden_mark(self.html, rest.start..self.at) {
            self.reader.hidden_mark(self.place(mark), &format!("`<{}>`", tag.name), self.place(opener));
        }
    }

    /// Warns when a missing quote has made marked lines part of a tag. Sites keep a copy of a listing
    /// in a `data-` attribute or a `value`, for their "copy" button.
    fn check_attributes(&mut self, tag: &Tag, range: Range<usize>) {
        let spelling = &self.html[range.clone()];
        if spelling.contains(MARK)
            && !spelling.contains("data-")
            && tag.attribute("value").is_none()
            && let Some(mark) = first_marked_line(self.html, range.clone())
        {
            let opener = range.start..range.start + 1 + tag.name.len();
            self.reader.hidden_mark(self.place(mark), "a tag", self.place(opener));
        }
    }
}

impl Line {
    /// Whether all that is seen so far is a line number, in an element of its own.
    fn is_numbered(&self) -> bool {
        let (number, rest) = self.seen.split_at(self.seen_at_last_tag);
        let digits = number.trim_matches(is_blank).trim_end_matches([':', '.']);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) && rest.chars().all(is_blank)
    }
}

/// The first mark in a stretch of unseen HTML that starts a line, or follows a tag.
fn first_hidden_mark(html: &str, range: Range<usize>) -> Option<Range<usize>> {
    let hidden = &html[range.clone()];
    let (at, _) = hidden.match_indices(MARK).find(|&(at, _)| starts_hidden_line(&hidden[..at]))?;
    Some(range.start + at..range.start + at + MARK.len())
}

fn starts_hidden_line(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '\r', '>'])
}
