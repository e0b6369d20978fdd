//! Reads HTML line by line, as a reader sees it.
//!
//! html5ever decides what is shown and where blocks end. It is fed the prose a small piece at a time, so that
//! we learn where in the page each piece lands.
//!
//! It never gets the text of a marked line, because people type `<` raw in code, and it would read
//! `a <b then c</pre>` as one tag. So from each mark that is shown, our own scan (`line_scan`) takes the rest
//! of the line, and html5ever gets only the tags and comments that the scan finds there.

mod advice;
mod code_line;
pub mod element;
mod entity;
mod line_scan;
mod page;
mod saved_by;
mod style;
pub mod token;
mod tree;

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use html5ever::LocalName;
use html5ever::tokenizer::{Tag, TagKind};

use crate::listing::{Reader, is_blank};
use crate::text::after_line_prefix;
use element::{Element, Role};
use page::Event;
pub use page::Page;
use saved_by::SavedBy;
use token::Token;
use tree::Context;

/// Reading a page may cost this many times its length. A line is scanned again after each wrong guess about it.
/// That happens a few times at most, unless the scans run on over other lines.
const MAX_READINGS: usize = 32;

/// Reads `html`, which stands at `base` in the document, as the next part of `page`.
pub fn read(html: &str, base: usize, page: &mut Page, reader: &mut Reader) {
    let mut walk = Walk {
        html,
        base,
        at: 0,
        context: page.context(),
        page,
        reader,
        line: Line::default(),
        block: Block::default(),
        literal: None,
        saved_by: SavedBy::of_page(html),
        script: None,
        bytes_read: Cell::new(0),
    };
    walk.feed(0..html.len(), Part::Prose);
    walk.end_line(false);
    walk.warn_of_unclosed();
    // A script that is never closed was not meant as one.
    if let Some(Script { first_mark: Some(mark) }) = walk.script {
        walk.page.warn_of_hidden(mark, walk.reader);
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

/// The state of reading some HTML. Its offsets are into `html`, and [`Walk::place`] turns them into the
/// document's.
struct Walk<'a, 'r> {
    html: &'a str,
    base: usize,
    at: usize,
    reader: &'a mut Reader<'r>,
    page: &'a mut Page,
    /// What the elements that are open at `at` make of the text there.
    context: Context,
    line: Line,
    block: Block,
    /// Set within `<xmp>` and `<textarea>`.
    literal: Option<Literal>,
    saved_by: SavedBy,
    /// Set within a `<script>` or the like that is not in the middle of a sentence. Such an element is surely
    /// meant, so the marks that it hides get no warning.
    script: Option<Script>,
    /// The work so far. A token's bytes are added each time that it is looked at.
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
    /// Whether the line has a mark that does not start code. No later mark on such a line can start code
    /// either.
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
    /// The tags that are open, each with its place if it was dropped from code and may have been code.
    open: Vec<(LocalName, Option<Range<usize>>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Prose,
    /// The tags and comments within a line of code.
    MarkupOfCode,
}

struct Script {
    first_mark: Option<Range<usize>>,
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

    /// Feeds the page in pieces so small that each text which comes out has a known place.
    fn feed(&mut self, Range { start, end }: Range<usize>, part: Part) {
        self.at = start;
        while self.at < end && self.page.refusal.is_none() {
            let (start, rest) = (self.at, &self.html[self.at..end]);
            let Some((token, length)) = token::piece(rest) else { break };
            let piece = match token {
                Token::LineEnd => Cow::from("\n"),
                // The parser would hold a named entity back until it had seen the next character.
                Token::Entity(text) if !self.is_literal(start) => {
                    text.chars().map(|it| format!("&#{};", u32::from(it))).collect()
                }
                _ => rest[..length].into(),
            };
            self.at += length;
            let events = self.page.feed(&piece, self.base + start);
            let is_sign = piece == "%" || piece == "&#37;";
            if events.is_empty() && is_sign {
                self.hidden_sign(start..start + length);
            }
            // An earlier block of Markdown may have left a tag unfinished.
            let token = self.page.token_start().saturating_sub(self.base).min(start)..start + length;
            for (event, context) in events {
                let before = std::mem::replace(&mut self.context, context);
                match event {
                    Event::Tag(tag) => self.tag(&tag, &before, token.clone()),
                    // The parser may make text of them, as it does after a `<plaintext>`.
                    Event::Text(_) if part == Part::MarkupOfCode => {}
                    Event::Text(text) if is_sign && &*text == "%" => self.percent_sign(start..token.end),
                    Event::Text(text) if &*text == "\n" => self.source_line_end(start..token.end),
                    Event::Text(text) => self.see(&text, token.clone()),
                }
            }
        }
    }

    fn see(&mut self, text: &str, range: Range<usize>) {
        if self.context.hidden_by.is_some() {
            return;
        }
        if text.chars().all(is_blank) {
            self.line.padded |= !text.is_ascii();
        } else {
            // The code ended at a tag that the page ignores. The text after that tag starts a new line, though
            // a browser shows one.
            if self.line.is_code {
                self.end_line(false);
            }
            let typed = self.html[range.clone()].trim_start_matches(is_blank);
            let start = range.end - typed.len();
            self.line.place.get_or_insert(start..start).end = start + typed.trim_end_matches(is_blank).len();
        }
        self.line.seen.push_str(text);
    }

    fn source_line_end(&mut self, range: Range<usize>) {
        let preformatted = self.context.preformatted;
        if self.context.hidden_by.is_some() && self.line.place.is_some() {
            // The line that a reader sees goes on after what is hidden.
        } else if self.saved_by.is_word_processor() && !preformatted && !self.block.opens_with_mark {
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
        let is_number = !self.context.preformatted && line.is_numbered();
        let shown = (line.place.is_some() || line.padded || takes_room && self.context.hidden_by.is_none())
            && !is_number;
        if shown && !line.is_code {
            self.block.lines += usize::from(line.place.is_some());
            self.reader.unmarked_line(self.place(line.place.unwrap_or_default()), &line.seen);
        }
        line.seen.clear();
        self.line.seen = line.seen;
    }

    fn percent_sign(&mut self, sign: Range<usize>) {
        if self.context.hidden_by.is_some() {
            return self.hidden_sign(sign);
        }
        let Some(end) = self.plus_after(sign.end).filter(|_| !self.line.is_prose) else {
            return self.see("%", sign);
        };
        if self.bytes_read.get() > MAX_READINGS * self.html.len() {
            self.page.refusal = Some(advice::too_ambiguous(self.place(sign)));
            return;
        }
        let mark = self.place(sign.start..end);
        let is_first = self.line.place.is_none() || self.line.is_numbered();
        let follows_prefix = !is_first && after_line_prefix(&self.line.seen).is_empty();
        if follows_prefix && self.context.preformatted {
            self.reader.mark_behind_prefix(mark);
        } else if (is_first || follows_prefix) && self.code_line(sign.start..end) {
            return;
        }
        self.line.is_prose = true;
        self.see("%", sign);
    }

    fn hidden_sign(&mut self, sign: Range<usize>) {
        let before = self.html[..sign.start].trim_end_matches([' ', '\t']);
        let starts_line =
            before.is_empty() || before.ends_with(['\n', '\r', '>']) || before.ends_with("<!--");
        if starts_line && let Some(end) = self.plus_after(sign.end) {
            let mark = self.place(sign.start..end);
            match &mut self.script {
                Some(script) => drop(script.first_mark.get_or_insert(mark)),
                None => self.page.warn_of_hidden(mark, self.reader),
            }
        }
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

    /// `before` is the context in which the tag stands.
    fn tag(&mut self, tag: &Tag, before: &Context, range: Range<usize>) {
        let (closing, element) = (tag.kind == TagKind::EndTag, Element::named(&tag.name));
        let is_shown = self.context.hidden_by.is_none();
        self.line.seen_at_last_tag = self.line.seen.len();
        self.script = None;
        // A `</p>` that closes nothing makes an empty paragraph.
        if self.context.block != before.block || is_shown && &*tag.name == "p" {
            self.block_boundary(before, tag, range.clone());
        }
        match element.map(|element| element.role) {
            // An unknown tag is kept as text, because a line such as `<false>` may be code that has lost its
            // mark.
            None if self.line.place.is_some() && !closing => self.see(&self.html[range.clone()], range),
            Some(Role::Break) if is_shown => self.end_line(true),
            Some(Role::Void) if &*tag.name == "meta" => {
                self.saved_by = SavedBy::of_meta(tag).unwrap_or(self.saved_by)
            }
            Some(Role::Script) if !closing && self.line.place.is_none() && !before.preformatted => {
                self.script = Some(Script { first_mark: None });
            }
            Some(Role::Literal) if matches!(self.context.block, Some((_, Role::Literal))) => {
                let rest = &self.html[range.end..];
                let end = range.end + token::find_closing_tag(rest, &tag.name).unwrap_or(rest.len());
                self.literal = Some(Literal { end, decodes_entities: &*tag.name == "textarea" });
            }
            Some(role @ (Role::Inline | Role::Quoting | Role::Styling)) => {
                self.line.styled |= role == Role::Styling;
                self.follow_inline(tag);
            }
            _ => {}
        }
    }

    fn follow_inline(&mut self, tag: &Tag) {
        /// How far a closing tag looks for its partner, which keeps the time linear.
        const REACH: usize = 64;
        let open = &mut self.block.open;
        if tag.kind == TagKind::StartTag {
            open.push((tag.name.clone(), None));
        } else if let Some(back) = open.iter().rev().take(REACH).position(|(name, _)| *name == tag.name) {
            open.remove(open.len() - 1 - back);
        }
    }

    fn warn_of_unclosed(&mut self) {
        for range in std::mem::take(&mut self.block.open).into_iter().filter_map(|(_, range)| range) {
            let (tag, place) = (&self.html[range.clone()], self.place(range));
            self.reader.findings.warn(|| advice::dropped_tag(tag, place));
        }
    }

    /// Editors write one block for each line, so a block's end does not always end a chunk. It does
    /// where the block is plainly a listing of its own: a paragraph of several lines, or a `<pre>`
    /// that the next does not follow at once. An empty paragraph is a blank line.
    fn block_boundary(&mut self, before: &Context, tag: &Tag, range: Range<usize>) {
        let after = std::mem::replace(&mut self.context, before.clone());
        self.end_line(false);
        self.warn_of_unclosed();
        let closing = tag.kind == TagKind::EndTag;
        let block = if closing { before.block } else { after.block };
        let is_pre = block.is_some_and(|(_, role)| role.is_listing());
        let leaves_pre = self.block.after_pre.is_some_and(|end| !is_pre || end != range.start);
        let is_listing = self.block.lines > 1 && !self.saved_by.is_word_processor();
        let is_blank_line =
            self.block.lines == 0 && closing && &*tag.name == "p" && before.block != after.block;
        if leaves_pre || is_listing || is_blank_line {
            self.reader.end_run();
        }
        // A highlighter's `<div>` or `<li>` for each line of a listing does not part those lines.
        if is_pre || !before.preformatted {
            self.reader.end_block();
        }
        let after_pre = (is_pre && closing).then_some(range.end);
        self.block = Block { after_pre, start: range.end, ..Block::default() };
        self.context = after;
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
