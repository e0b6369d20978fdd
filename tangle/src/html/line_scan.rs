//! Scans one marked line, to find which of its `<` start markup and where the line ends.
//!
//! The answer can depend on what comes later in the line. In `%+ "a <b> c"` the `<b>` is code, but only because
//! the string is closed, and only if no `<span>` shows that a tool wrote the line. So a scan starts from a
//! [`Guess`] and changes nothing outside itself. If the guess turns out wrong, the line is scanned again.

use std::ops::Range;

use super::element::{Element, Role};
use super::saved_by::SavedBy;
use super::token::{self, Tag, Token};
use super::{Walk, entity};
use crate::Code;
use crate::listing::{MARK, is_blank, is_no_break_space};
use crate::strings::Within;

/// What a scan assumes of the whole line.
#[derive(Clone, Copy, Default)]
pub struct Guess {
    /// Whether a tool, such as a highlighter, wrote the line. Tools escape `<`, so any tag is then markup, even
    /// in a string.
    pub tool_wrote: bool,
    /// Whether a source line end may be an editor's wrapping.
    pub wraps: bool,
    /// Where a string opens that is never closed. Tags within a closed string are code, but tags after this are
    /// not.
    pub unclosed_string: usize,
}

#[derive(Default)]
pub struct LineScan<'a> {
    pub guess: Guess,
    pub at: usize,
    pub code: Code,
    pub content_end: usize,
    within: Within,
    string: OpenString,
    pub markup: Vec<(Tag<'a>, Range<usize>)>,
    pub comments: Vec<Range<usize>>,
    /// How many quoting elements are open, if the mark is in one and outside a listing.
    quote_depth: Option<usize>,
    /// The element within which text is hidden, and how many of its kind are open.
    hider: Option<(Element, usize)>,
    /// Whether nothing has been seen since an editor wrapped the line.
    wrapped: bool,
    /// Text that follows the quoted mark outside the quote, and the length of the code before it.
    pub prose_after_quote: Option<(Range<usize>, usize)>,
    pub shown_wrongly: Option<Range<usize>>,
    pub rewritten: Option<Range<usize>>,
}

/// What is known of the string literal being scanned.
#[derive(Default)]
struct OpenString {
    start: usize,
    holds_tag: bool,
    holds_line_break: bool,
    last_opened: Option<Element>,
}

impl<'a> LineScan<'a> {
    /// Scans from the mark to the end of its line, or until a better guess is known.
    pub fn new(walk: &Walk<'a, '_>, mark: Range<usize>, guess: Guess) -> Result<Self, Guess> {
        let context = &walk.context;
        let quote_depth = (context.quoted && !context.preformatted).then_some(1);
        let mut scan = Self { guess, at: mark.start, content_end: mark.end, quote_depth, ..Self::default() };
        while let Some((token, length)) = walk.token_at(scan.at) {
            let range = scan.at..scan.at + length;
            if range.start < mark.end {
                scan.at = range.end.min(mark.end);
                if let Token::Tag(tag) = token {
                    scan.take_markup(tag, range)?;
                }
            } else if !scan.step(walk, token, range)? {
                break;
            }
        }
        if scan.in_closable_string() && scan.string.holds_tag {
            return Err(scan.unclosed_string());
        }
        Ok(scan)
    }

    /// Takes one token, and says whether the line goes on.
    fn step(&mut self, walk: &Walk<'a, '_>, token: Token<'a>, range: Range<usize>) -> Result<bool, Guess> {
        match token {
            Token::LineEnd => return Ok(self.wrap(walk, range)),
            Token::Tag(tag) if self.is_markup(walk, &tag, range.clone()) => {
                if tag.ends_line() || tag.role() == Some(Role::Script) {
                    return Ok(false);
                }
                self.at = range.end;
                self.take_markup(tag, range)?;
            }
            Token::Tag(tag) => self.tag_as_code(walk, &tag, range),
            Token::CommentOpener if !self.is_shielded() => {
                self.at += token::comment_length(&walk.html[range.start..]);
                self.comments.push(range.start..self.at);
            }
            Token::Declaration if walk.html[range.clone()].starts_with("<![") && !self.is_shielded() => {
                self.at = range.end;
            }
            Token::CommentOpener | Token::Declaration => self.raw_sign(walk, range.start),
            Token::Text("<" | "&") => self.raw_sign(walk, range.start),
            Token::Text(text) => {
                for (offset, character) in text.char_indices() {
                    let start = range.start + offset;
                    self.push(walk, character, start..start + character.len_utf8(), true);
                    self.check_for_next_line(walk)?;
                }
                self.at = range.end;
            }
            Token::Entity(text) => {
                text.chars().for_each(|character| self.push(walk, character, range.clone(), false));
                self.check_for_next_line(walk)?;
                self.at = range.end;
            }
        }
        Ok(self.prose_after_quote.is_none())
    }

    /// A string that runs over a `<br>` and on to a mark has lost its closing quote.
    fn check_for_next_line(&self, walk: &Walk) -> Result<(), Guess> {
        let at_mark = || self.code.text().ends_with('%') && walk.plus_after(self.content_end).is_some();
        if self.string.holds_line_break && self.in_closable_string() && at_mark() {
            return Err(self.unclosed_string());
        }
        Ok(())
    }

    fn wrap(&mut self, walk: &Walk, line_end: Range<usize>) -> bool {
        if !self.guess.wraps || (self.in_closable_string() && self.string.holds_line_break) {
            return false;
        }
        // Looking ahead once for each stretch of blank lines and tags keeps the time linear.
        if !self.wrapped && !walk.continues_line(line_end.end) {
            return false;
        }
        // LibreOffice indents with tabs, and every space that it writes is the author's.
        let keeps_spaces = walk.saved_by == SavedBy::LibreOffice;
        let indentation: &[char] = if keeps_spaces { &['\t'] } else { &['\t', ' '] };
        let resume = walk.html.len() - walk.html[line_end.end..].trim_start_matches(indentation).len();
        if keeps_spaces || !(self.wrapped || walk.html[..line_end.start].ends_with(' ')) {
            self.push(walk, ' ', line_end.start..resume, false);
        }
        self.wrapped = true;
        self.at = resume;
        true
    }

    fn is_markup(&self, walk: &Walk, tag: &Tag, range: Range<usize>) -> bool {
        let after = &walk.html[range.end..];
        let Some(element) = tag.element.filter(|_| tag.is_plausible()) else {
            return walk.saved_by == SavedBy::Browser
                && tag.closing
                && closes_what_browser_opened(after)
                && !self.is_shielded();
        };
        if self.within == Within::LineString && !self.guess.tool_wrote {
            // A string such as `%"text` runs to the end of its line, so only the page's own tags can end it.
            return match tag.closing {
                true => walk.page.is_within(element) && self.string.last_opened != Some(element),
                false if !element.role.ends_line() => false,
                false if !walk.context.preformatted => true,
                false => after.starts_with(MARK),
            };
        }
        let would_hide_code = element.role == Role::Script && walk.context.preformatted;
        let names_chunk = !tag.closing && element.role != Role::Styling && self.names_chunk(after);
        !would_hide_code && !names_chunk && !self.is_shielded()
    }

    /// Whether a tag with `after` behind it is the middle of `<<name>>`.
    fn names_chunk(&self, after: &str) -> bool {
        (after.starts_with('>') || after.starts_with("&gt;")) && self.code.text().ends_with('<')
    }

    fn take_markup(&mut self, tag: Tag<'a>, range: Range<usize>) -> Result<(), Guess> {
        let Some(element) = tag.element else { return Ok(()) };
        if element.role == Role::Styling && !self.guess.tool_wrote {
            return Err(Guess { tool_wrote: true, ..self.guess });
        }
        let step = |depth: usize| if tag.closing { depth.saturating_sub(1) } else { depth + 1 };
        if element.role == Role::Quoting {
            self.quote_depth = self.quote_depth.map(step);
        }
        self.hider = match self.hider {
            Some((hider, depth)) if hider == element => Some((hider, step(depth))).filter(|it| it.1 > 0),
            None if tag.hides() && element.role != Role::Void => Some((element, 1)),
            other => other,
        };
        self.markup.push((tag, range));
        Ok(())
    }

    fn tag_as_code(&mut self, walk: &Walk, tag: &Tag, range: Range<usize>) {
        if self.is_shielded() {
            self.string.holds_tag = true;
            self.string.holds_line_break |= tag.ends_line();

            if !tag.closing {
                self.string.last_opened = tag.element;
            }
        }
        if walk.saved_by == SavedBy::Browser && tag.is_rewritten_code() {
            // The browser has rewritten `<<a b>>` as `<<a b="">>`. Taking the `=""` out again restores the
            // chunk's name.
            if self.names_chunk(&walk.html[range.end..]) {
                let name = walk.html[range.clone()].replace("=\"\"", "");
                name.chars().for_each(|character| self.push(walk, character, range.clone(), false));
                self.at = range.end;
                return;
            }
            self.rewritten.get_or_insert(range.clone());
        }
        if !walk.html[range.clone()].contains(['\r', '\n']) {
            self.shown_wrongly.get_or_insert(range.clone());
        }
        self.raw_sign(walk, range.start);
    }

    /// Takes the `<` or `&` at `at` as code.
    fn raw_sign(&mut self, walk: &Walk, at: usize) {
        let rest = &walk.html[at..];
        let (sign, misleads) = match rest.strip_prefix('<') {
            Some(after) => ('<', after.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c))),
            None => ('&', entity::browser_decodes(rest)),
        };
        if misleads && !walk.is_literal(at) && self.shown_wrongly.is_none() {
            let word = rest.bytes().skip(2).take_while(u8::is_ascii_alphanumeric).count();
            self.shown_wrongly = Some(at..at + 2 + word);
        }
        self.push(walk, sign, at..at + 1, true);
        self.at = at + 1;
    }

    fn push(&mut self, walk: &Walk, character: char, range: Range<usize>, verbatim: bool) {
        if self.hider.is_some() {
            return;
        }
        if !is_blank(character) {
            self.wrapped = false;
            if self.quote_depth == Some(0) {
                self.prose_after_quote.get_or_insert((range.clone(), self.code.text().len()));
            }
        }
        let mut buffer = [0; 4];
        let text = character.encode_utf8(&mut buffer);
        if is_no_break_space(character) && self.stands_for_space(walk, range.end) {
            // Editors and highlighters indent with no-break spaces. Those become ordinary spaces for good,
            // whatever the language.
            let is_padding = !walk.context.preformatted
                || self.guess.tool_wrote
                || self.code.text().is_empty()
                || self.is_in_run(walk, range.end);
            self.code.push_space_for(if is_padding { ' ' } else { character }, walk.place(range.clone()));
        } else if verbatim {
            self.code.push_verbatim(text, walk.base + range.start);
        } else {
            self.code.push_replacement(text, walk.place(range.clone()));
        }
        self.content_end = range.end;
        let was_literal = self.within.is_literal();
        self.within = self.within.after(self.code.text(), walk.reader.strings);
        if self.within.is_literal() && !was_literal {
            self.string = OpenString { start: range.start, ..OpenString::default() };
        }
    }

    /// Whether the no-break space that ends at `end` is an ordinary space. Within a string it is one
    /// only where a browser would have collapsed those, and an editor put it there to prevent that.
    fn stands_for_space(&self, walk: &Walk, end: usize) -> bool {
        let collapses = !walk.context.preformatted || walk.saved_by.is_word_processor();
        !self.within.is_literal() || (collapses && (self.is_in_run(walk, end) || self.guess.tool_wrote))
    }

    /// Whether the space that ends at `end` has another beside it.
    fn is_in_run(&self, walk: &Walk, end: usize) -> bool {
        let after = &walk.html[end..];
        self.code.text().ends_with(' ') || after.starts_with(is_blank) || after.starts_with("&nbsp;")
    }

    /// Whether a string literal makes code of whatever stands here.
    fn is_shielded(&self) -> bool {
        self.in_closable_string() || (self.within == Within::LineString && !self.guess.tool_wrote)
    }

    fn in_closable_string(&self) -> bool {
        matches!(self.within, Within::String { .. })
            && !self.guess.tool_wrote
            && self.string.start < self.guess.unclosed_string
    }

    fn unclosed_string(&self) -> Guess {
        Guess { unclosed_string: self.string.start, ..self.guess }
    }
}

/// Whether `text` is closing tags up to a `</pre>`. A browser that saves a page puts one there for
/// each `<false>` that it took for a tag.
fn closes_what_browser_opened(mut text: &str) -> bool {
    const MAX_CLOSERS: usize = 64;
    for _ in 0..MAX_CLOSERS {
        match token::next(text) {
            Some((Token::Tag(tag), _)) if tag.closing && tag.ends_line() => return true,
            Some((Token::Tag(tag), length)) if tag.closing => text = &text[length..],
            _ => break,
        }
    }
    false
}
