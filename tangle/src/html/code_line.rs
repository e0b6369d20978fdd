//! Hands a marked line of HTML to the listing, with whatever there is to say about it.

use std::ops::Range;

use super::element::Role;
use super::line_scan::{Guess, LineScan};
use super::token::{self, Token};
use super::{Part, Walk, advice};
use crate::listing::{Spelling, is_blank};

impl<'a> Walk<'a, '_> {
    /// Takes the line that `mark` starts, unless it turns out to be prose that quotes a mark.
    pub(super) fn code_line(&mut self, mark: Range<usize>) -> bool {
        let opens_with_mark = self.block.opens_with_mark || self.block.lines == 0;
        let in_paragraph = self.context.block.is_some_and(|(_, role)| role == Role::Paragraph);
        let wraps = !self.context.preformatted
            && (self.saved_by.is_word_processor() || in_paragraph && opens_with_mark);
        let mut guess = Guess {
            tool_wrote: self.line.styled || self.saved_by.is_word_processor(),
            wraps,
            unclosed_string: usize::MAX,
        };
        let scan = loop {
            match LineScan::new(self, mark.clone(), guess) {
                Ok(scan) => break scan,
                Err(better) => guess = better,
            }
        };
        if let Some((prose, quoted_length)) = scan.prose_after_quote.clone() {
            if !scan.code.text()[..quoted_length].trim().is_empty() {
                let (mark, prose) = (self.place(mark), self.place(prose));
                self.reader.findings.warn(|| advice::quoted_in_prose(mark, prose));
            }
            return false;
        }
        self.block.opens_with_mark = opens_with_mark;
        self.block.lines += 1;
        self.line.is_code = true;
        self.commit(mark.start, scan);
        true
    }

    fn commit(&mut self, start: usize, scan: LineScan<'a>) {
        let spelling = match self.literal {
            Some(literal) if start < literal.end && !literal.decodes_entities => Spelling::AsTyped,
            _ if self.context.preformatted => Spelling::Preformatted,
            _ => Spelling::Flowed,
        };
        let code = self.reader.marked_line(self.place(start..scan.at), spelling);
        let text = scan.code.text();
        code.push_from(&scan.code, usize::from(text.starts_with(' '))..text.len());
        let end = self.base + scan.content_end;
        code.push_replacement("\n", end..end);

        // The page gets the line's tags and comments, and none of its text.
        for comment in scan.comments {
            self.feed(comment, Part::MarkupOfCode);
        }
        for (tag, range) in scan.markup {
            self.reader.markup(self.place(range.clone()));
            let open = self.block.open.len();
            self.feed(range.clone(), Part::MarkupOfCode);
            let may_be_code = !scan.guess.tool_wrote && !tag.has_quotes() && !tag.self_closing;
            if may_be_code && let Some((_, place)) = self.block.open.get_mut(open) {
                *place = Some(range);
            }
        }
        self.at = scan.at;
        // In a listing, the `<P>` of `Box<P>` is read as a tag that ends the line. Its place is noted for a
        // warning, so that the rest of the line is not lost in silence.
        if self.context.preformatted
            && let Some((Token::Tag(tag), length)) = self.token_at(self.at)
            && !tag.closing
            && !scan.guess.tool_wrote
            && tag.ends_line()
            && tag.role() != Some(Role::Break)
        {
            self.block.open.push((tag.name.into(), Some(self.at..self.at + length)));
        }
        if let Some(range) = scan.rewritten {
            let place = self.place(range);
            self.reader.findings.error(|| advice::rewritten_by_browser(place));
        } else if let Some(range) = scan.shown_wrongly {
            let (code, place) = (&self.html[range.clone()], self.place(range));
            self.reader.findings.warn(|| advice::shown_wrongly(code, place));
        }
    }

    /// Whether the source line that starts at `at` may go on with the one before: it has text, and no mark.
    pub(super) fn continues_line(&self, mut at: usize) -> bool {
        while let Some((token, length)) = self.token_at(at) {
            let (seen, after_first) = match &token {
                Token::Text(text) => {
                    let seen = text.trim_start_matches(is_blank);
                    (seen, at + length - seen.len() + 1)
                }
                Token::Entity(text) => (text.trim_start_matches(is_blank), at + length),
                Token::Tag(tag) if tag.is_plausible() && tag.ends_line() => return false,
                Token::Tag(tag) if !tag.is_plausible() => return true,
                Token::CommentOpener => {
                    at += token::comment_length(&self.html[at..]);
                    continue;
                }
                Token::Tag(_) | Token::LineEnd | Token::Declaration => ("", at),
            };
            if !seen.is_empty() {
                let is_mark = seen.starts_with('%') && self.plus_after(after_first).is_some();
                return !is_mark;
            }
            at += length;
        }
        false
    }
}
