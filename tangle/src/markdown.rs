//! Markdown. pulldown-cmark says where the blocks are; the lines themselves come from the document,
//! since inline Markdown would make emphasis of `2*2*1` and a code span of two type variables.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::listing::{MARK, Reader, is_blank};
use crate::text::{after_markers, first_marked_line, lines, read_prose_line};
use crate::{Diagnostic, html};

pub fn read(reader: &mut Reader) {
    let text = without_bare_returns(reader.text);
    let mut walk = Walk { reader, text: &text, at: 0, searched: 0 };
    let mut events = Parser::new(&text).into_offset_iter();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let content = content_of_block(&mut events);
                walk.prose_before(range.start);
                if !is_ignored(&kind) {
                    walk.code_block(&content);
                }
                walk.leave_block(range.end);
            }
            Event::Start(Tag::HtmlBlock) => {
                let content = content_of_block(&mut events);
                walk.prose_before(range.start);
                walk.html_block(&content);
                walk.leave_block(range.end);
            }
            Event::InlineHtml(tag) if tag.starts_with("<!--") => walk.inline_comment(range),
            Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Item) | Event::Rule => {
                walk.prose_before(range.start);
                walk.reader.end_block();
            }
            _ => {}
        }
    }
    walk.prose_through(text.len());
}

struct Walk<'a, 'r> {
    reader: &'a mut Reader<'r>,
    text: &'a str,
    /// The start of the first line not yet read.
    at: usize,
    /// How far line ends have been looked for, since any number of lists may open on one line.
    searched: usize,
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

    fn prose_through(&mut self, end: usize) {
        for line in lines(self.text, self.at..end) {
            let content = after_markers(&self.text[line.clone()]);
            if html::starts_with_markup(content) && content.contains(MARK) {
                html::read(content, line.end - content.len(), self.reader);
            } else {
                self.check_for_dressed_mark(line.end - content.len()..line.end);
                read_prose_line(self.reader, line);
            }
        }
        self.at = end;
    }

    /// A reader sees a marked line in `**%+ code**`, and in the `%\+ code` that some editors save.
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
                self.reader.marked_line_as_typed(line.end - seen.len()..line.end);
                continue;
            }
            if let Some(mark) = first_marked_line(self.text, line.clone()) {
                self.reader.mark_behind_marker(mark);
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
        html::read(&block, first.start, self.reader);
    }

    /// A comment that opens in a line of prose hides the lines that it runs on to.
    fn inline_comment(&mut self, comment: Range<usize>) {
        let Some(line_end) = self.text[comment.clone()].find('\n') else { return };
        self.prose_before(comment.start);
        if self.at > comment.start || after_markers(&self.text[self.at..comment.start]).starts_with(MARK) {
            return;
        }
        let hidden = comment.start + line_end + 1..comment.end;
        self.prose_through(hidden.start);
        if let Some(mark) = first_marked_line(self.text, hidden) {
            self.reader.hidden_mark(mark, "a comment", comment.start..comment.start + "<!--".len());
        }
        self.at = comment.end;
    }

    fn leave_block(&mut self, end: usize) {
        self.at = self.at.max(end);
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
