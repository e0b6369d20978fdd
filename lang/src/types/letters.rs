//! Advice for a string such as `"("` where the character `'('` was meant. The literal is not an error in
//! itself: it makes some name a String, and the clash comes later, when that name meets a Char.

use super::Checker;
use super::arena::{Maker, Type};
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::Literal;
use crate::syntax::lexer::requoted;

impl Checker<'_, '_> {
    /// Call this once the literal at `span` has been given the type `of`.
    pub(super) fn note_letter(&mut self, literal: &Literal, span: Span, of: Type) {
        let (Literal::Text(text), Some(origin)) = (literal, self.arena.origin(of)) else { return };
        let decided_it = origin.file == span.file && origin.end == span.end;
        // A `'` would need an escape once the quotes were changed.
        let is_letter = text.chars().count() == 1 && &**text != "'";
        match self.without_parentheses(span).filter(|_| is_letter) {
            None => drop(self.letters.remove(&origin)),
            Some(letter) if decided_it || self.letters.contains_key(&origin) => {
                self.letters.entry(origin).or_default().push(letter);
            }
            Some(_) => {}
        }
    }

    /// The string at `span` from quote to quote, if it is short enough to show.
    fn without_parentheses(&self, span: Span) -> Option<Span> {
        let code = self.quote(span, "");
        let (first, last) = (code.find('"')? as u32, code.rfind('"')? as u32);
        Some(Span { start: span.start + first, end: span.start + last + 1, ..span })
    }

    /// When a Char clashes with a String, finds the one-character strings to blame, if nothing else made it a
    /// String.
    pub(super) fn letters_behind(&self, parts: [Type; 2], origins: [Option<Span>; 2]) -> Option<&[Span]> {
        let character = parts.iter().position(|&it| self.arena.maker(it) == Some(Maker::Char))?;
        Some(self.letters.get(&origins[1 - character]?)?)
    }

    pub(super) fn advise_characters(&self, problem: Problem, letters: &[Span]) -> Problem {
        let as_character = |span| requoted(self.quote(span, ""), '\'');
        let (first, meant) = (self.quote(letters[0], ""), as_character(letters[0]));
        let others = if letters.len() > 1 { ", and likewise for the others" } else { "" };
        let problem =
            problem.help(format!("`{first}` is a String. If a character is meant, write `{meant}`{others}."));
        letters
            .iter()
            .fold(problem, |problem, &span| problem.fix("Write characters", span, as_character(span)))
    }
}
