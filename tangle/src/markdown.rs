//! Reads Markdown.
//!
//! The code of each marked line is first masked, so that a backquote in it cannot open a code span.
//! pulldown-cmark then says where the blocks are, and which marks a reader sees. The lines themselves are taken
//! from the document as typed, since inline Markdown would make emphasis of `2*2*1` and a code span of two type
//! variables.
//!
//! All the HTML in the document goes to one html5ever page, because an element that is left open, such as
//! `<div hidden>`, hides the Markdown that follows it.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::Diagnostic;
use crate::html::{self, Page};
use crate::listing::{MARK, Reader, is_blank};
use crate::text::{after_line_prefix, first_marked_line, lines};

pub fn read(page: &mut Page, reader: &mut Reader) {
    let text = without_bare_returns(reader.text);
    let (masked, has_html) = masked(&text);
    let next = next_marked_line(&text, 0);
    let mut walk = Walk { reader, page, has_html, text: &text, at: 0, searched: 0, next, last_inline: 0..0 };
    let mut events = Parser::new(&masked).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if !matches!(event, Event::End(_)) {
            walk.prose_before(range.start);
        }
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let content = content_of_block(&mut events);
                walk.tell_page("<pre>", range.start);
                if !is_ignored(&kind) {
                    walk.code_block(&content);
                }
                walk.tell_page("</pre>", range.start);
                walk.leave_block(range.end);
            }
            Event::Start(Tag::HtmlBlock) => {
                walk.html_block(&content_of_block(&mut events));
                walk.leave_block(range.end);
            }
            Event::Start(Tag::Image { .. }) => {
                events.find(|(event, end)| *event == Event::End(TagEnd::Image) && *end == range);
                walk.note_inline(range);
            }
            Event::Start(tag) if let Some(name) = block_name(tag.to_end()) => {
                walk.tell_page(&format!("<{name}>"), range.start);
                walk.reader.end_block();
            }
            Event::End(tag) if let Some(name) = block_name(tag) => {
                walk.tell_page(&format!("</{name}>"), range.start);
            }
            Event::Rule => walk.reader.end_block(),
            Event::Text(_) => walk.shown(range),
            Event::InlineHtml(_) => walk.inline_html(range),
            Event::Code(_) | Event::Start(Tag::Link { .. }) => walk.note_inline(range),
            _ => {}
        }
    }
    walk.prose_through(text.len());
}

/// The HTML that stands in Markdown.
pub fn html_in(markdown: &str) -> String {
    let html = Parser::new(markdown).filter_map(|event| match event {
        Event::Html(html) | Event::InlineHtml(html) => Some(html.into_string()),
        _ => None,
    });
    html.collect()
}

/// The text with the code of its marked lines struck out, so that a `` ` `` or a `<!--` there opens nothing,
/// and whether it has any HTML. A line is spared if prose has opened something that the line may close.
fn masked(text: &str) -> (String, bool) {
    let (mut masked, mut has_html) = (String::with_capacity(text.len()), false);
    let marked = lines(text, 0..text.len()).filter_map(|line| content_of(text, line));
    let mut marked = marked.filter(|line| text[line.clone()].starts_with(MARK)).peekable();
    for (event, range) in Parser::new(text).into_offset_iter() {
        has_html |= matches!(event, Event::Html(_) | Event::InlineHtml(_));
        let is_masked = match event {
            Event::Text(_) => true,
            Event::Code(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                range.start < masked.len()
            }
            _ => continue,
        };
        while let Some(line) = marked.next_if(|line| line.start < range.end) {
            if is_masked && line.start >= range.start {
                masked += &text[masked.len()..line.start + MARK.len()];
                masked.extend(std::iter::repeat_n('x', line.end - masked.len()));
            }
        }
    }
    masked += &text[masked.len()..];
    (masked, has_html)
}

/// What follows a line's markers, if that is a mark, or a tag with a mark somewhere after it.
fn content_of(text: &str, line: Range<usize>) -> Option<Range<usize>> {
    let content = after_line_prefix(&text[line.clone()]);
    let is_marked = content.starts_with(MARK) || html::starts_with_markup(content) && content.contains(MARK);
    is_marked.then_some(line.end - content.len()..line.end)
}

fn next_marked_line(text: &str, from: usize) -> Option<Range<usize>> {
    lines(text, from..text.len()).find_map(|line| content_of(text, line))
}

/// The element that a block becomes, as far as that ends any HTML which is left open in it.
fn block_name(block: TagEnd) -> Option<&'static str> {
    match block {
        TagEnd::Paragraph => Some("p"),
        TagEnd::Heading(_) => Some("h1"),
        TagEnd::BlockQuote(_) => Some("blockquote"),
        TagEnd::List(_) => Some("ul"),
        TagEnd::Item => Some("li"),
        _ => None,
    }
}

struct Walk<'a, 'r> {
    reader: &'a mut Reader<'r>,
    /// The page that the document becomes, in which its HTML may hide the Markdown that follows.
    page: &'a mut Page,
    has_html: bool,
    text: &'a str,
    /// How far the lines have been read.
    at: usize,
    /// How far line ends have been looked for, since any number of lists may open on one line.
    searched: usize,
    /// The content of the first line that may be marked and is not yet read.
    next: Option<Range<usize>>,
    /// The latest code span, link, picture or inline HTML that has swallowed a mark.
    last_inline: Range<usize>,
}

impl Walk<'_, '_> {
    /// Reads up to the start of the line that holds `offset`.
    fn prose_before(&mut self, offset: usize) {
        let from = self.at.max(self.searched);
        self.searched = from.max(offset);
        if let Some(line_end) = self.text.get(from..offset).and_then(|unread| unread.rfind('\n')) {
            self.prose_through(from + line_end + 1);
        }
    }

    /// Reads lines in which no mark was shown.
    fn prose_through(&mut self, end: usize) {
        for line in lines(self.text, self.at..end) {
            let content = line.end - after_line_prefix(&self.text[line.clone()]).len()..line.end;
            if self.text[content.clone()].starts_with(MARK) {
                self.warn_of_swallowed(content.start..content.start + MARK.len());
            } else {
                self.check_for_dressed_mark(content.clone());
                self.reader.unmarked_line_as_typed(content);
            }
        }
        self.move_to(end);
    }

    fn move_to(&mut self, offset: usize) {
        self.at = self.at.max(offset);
        if self.next.as_ref().is_some_and(|next| next.start < self.at) {
            self.next = next_marked_line(self.text, self.at);
        }
    }

    /// Reads the marked line that starts in `range`, if there is one.
    fn shown(&mut self, range: Range<usize>) {
        let Some(line) = self.next.take_if(|line| range.contains(&line.start)) else { return };
        if self.text[line.clone()].starts_with(MARK) {
            self.marked_line(line.clone());
        } else {
            html::read(&self.text[line.clone()], line.start, self.page, self.reader);
        }
        self.at = self.text[line.end..].find('\n').map_or(line.end, |at| line.end + at + 1);
        self.next = next_marked_line(self.text, self.at);
    }

    fn marked_line(&mut self, line: Range<usize>) {
        let is_hidden = self.has_html
            && self.page.feed(MARK, line.start).last().is_none_or(|(_, it)| it.hidden_by.is_some());
        match is_hidden {
            true => self.page.warn_of_hidden(line.start..line.start + MARK.len(), self.reader),
            false => self.reader.marked_line_as_typed(line),
        }
    }

    fn inline_html(&mut self, range: Range<usize>) {
        self.shown(range.start..range.start + 1);
        if range.start >= self.at {
            self.tell_page(&self.text[range.clone()], range.start);
            self.note_inline(range);
        }
    }

    fn note_inline(&mut self, range: Range<usize>) {
        if self.next.as_ref().is_some_and(|line| range.contains(&line.start)) {
            self.last_inline = range;
        }
    }

    fn tell_page(&mut self, html: &str, start: usize) {
        if self.has_html {
            self.page.feed(html, start);
        }
    }

    fn warn_of_swallowed(&mut self, mark: Range<usize>) {
        let start = if self.last_inline.contains(&mark.start) { self.last_inline.start } else { self.at };
        let hider = match &self.text[start..] {
            rest if rest.starts_with("<!--") => "a comment",
            rest if rest.starts_with('<') => "a tag",
            rest if rest.starts_with('`') => "a code span",
            _ => "a link",
        };
        self.reader.end_run();
        self.reader.hidden_mark(mark, hider, start..start + 1);
    }

    /// Warns of a line that looks marked to a reader but is not, such as `**%+ code**`, or the `%\+ code` that
    /// some editors save.
    fn check_for_dressed_mark(&mut self, line: Range<usize>) {
        let typed = &self.text[line.clone()];
        if typed.starts_with("%\\+ ")
            || typed.trim_start_matches(['*', '_']).starts_with("%+ ") && !typed.starts_with(MARK)
        {
            self.reader.findings.warn(|| {
                Diagnostic::warning("this line looks marked, but does not run")
                    .label(line, "Markdown's own signs hide its mark")
                    .help("Code is taken as typed: start the line with a plain `%+`, and remove any escapes.")
            });
        }
    }

    fn code_block(&mut self, content: &[Range<usize>]) {
        self.reader.end_run();
        self.reader.end_block();
        for line in content.iter().flat_map(|piece| lines(self.text, piece.clone())) {
            let seen = self.text[line.clone()].trim_start_matches(is_blank);
            if seen.starts_with(MARK) {
                self.marked_line(line.end - seen.len()..line.end);
                continue;
            }
            if let Some(mark) = first_marked_line(self.text, line.clone()) {
                self.reader.mark_behind_prefix(mark);
            }
            self.reader.unmarked_line_as_typed(line);
        }
    }

    /// Quote markers and indentation between the pieces become spaces, so that offsets still hold.
    fn html_block(&mut self, content: &[Range<usize>]) {
        let Some(first) = content.first() else { return };
        let mut block = String::new();
        for piece in content {
            block.extend(std::iter::repeat_n(' ', piece.start.saturating_sub(first.start + block.len())));
            block.push_str(&self.text[piece.clone()]);
        }
        html::read(&block, first.start, self.page, self.reader);
    }

    fn leave_block(&mut self, end: usize) {
        self.move_to(end);
        self.reader.end_run();
        self.reader.end_block();
    }
}

/// The stretches of the document that the block just opened holds, with those that touch joined.
fn content_of_block<'a>(events: &mut impl Iterator<Item = (Event<'a>, Range<usize>)>) -> Vec<Range<usize>> {
    let mut pieces: Vec<Range<usize>> = Vec::new();
    for (event, range) in events {
        match (event, pieces.last_mut()) {
            (Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock), _) => break,
            // At CRLF, one piece ends before the CR and the next starts after it.
            (Event::Text(text) | Event::Html(text), Some(last))
                if last.end == range.start || (last.end + 1 == range.start && text.starts_with('\n')) =>
            {
                last.end = range.end;
            }
            _ if range.is_empty() => {}
            _ => pieces.push(range),
        }
    }
    pieces
}

fn is_ignored(kind: &CodeBlockKind) -> bool {
    let CodeBlockKind::Fenced(tags) = kind else { return false };
    tags.split(|c: char| c.is_whitespace() || ",{}".contains(c))
        .any(|tag| tag.trim_start_matches('.').eq_ignore_ascii_case("ignore"))
}

/// The text with LF for each CR that stands alone, which pulldown-cmark does not always take for a line end.
fn without_bare_returns(text: &str) -> Cow<'_, str> {
    let mut copy = Cow::Borrowed(text);
    for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
        if text.as_bytes().get(at + 1) != Some(&b'\n') {
            copy.to_mut().replace_range(at..=at, "\n");
        }
    }
    copy
}
