//! Looking round a mistake at the bare words, to see what was meant.

use super::state::State;
use crate::syntax::token::Token;

/// How many words are looked through for the end of a phrase.
const LONGEST_PHRASE: usize = 300;

/// How often the whole file may be gone through, to find the other uses of a name.
const MOST_SEARCHES: usize = 100;

impl State<'_> {
    /// The positions from `start` on, up to the end of the brackets that it is in. Whatever stands in inner brackets
    /// counts as one word.
    pub fn words_from(&self, start: usize) -> impl Iterator<Item = usize> {
        let depths = (start..start + LONGEST_PHRASE).scan(0_usize, |depth, at| {
            let (token, outside) = (self.token(at), *depth);
            *depth += usize::from(token.closing_bracket().is_some());
            *depth = depth.checked_sub(usize::from(token.is_closing_bracket()))?;
            Some((at, outside))
        });
        depths.filter(|&(_, depth)| depth == 0).map(|(at, _)| at)
    }

    /// The first word from `start` on that can be part of no pattern, and of no expression without a block. If there
    /// is none, it is the end of the code.
    pub fn next_break(&self, start: usize) -> usize {
        use Token::*;
        let is_break = |token: Token| {
            token.opens_construct()
                || matches!(token, Stop | Semicolon | Closer | End | Bar | CapitalName)
                || matches!(token, Equals | Becomes | FatArrow | Then | Else | Do | From | Case | When)
        };
        self.words_from(start).find(|&at| is_break(self.token(at))).unwrap_or(self.lexemes.len() - 1)
    }

    /// Every other place where the word at `word` stands.
    pub fn uses_of(&self, word: usize) -> impl Iterator<Item = usize> {
        self.places_of(self.text(word)).filter(move |&at| at != word)
    }

    /// Each look through the whole file is charged to a budget. Once that is spent, nothing is found.
    pub fn places_of(&self, word: &str) -> impl Iterator<Item = usize> {
        self.searches.update(|count| count + 1);
        let end = if self.searches.get() > MOST_SEARCHES { 0 } else { self.lexemes.len() };
        (0..end).filter(move |&at| self.text(at) == word)
    }

    pub fn touches_previous(&self, at: usize) -> bool {
        at > 0 && self.span(at - 1).end == self.span(at).start
    }

    /// `word`, with the spaces that it needs to take the place of the one at `at`.
    pub fn spaced(&self, at: usize, word: &str) -> String {
        let space =
            |at| if self.touches_previous(at) && word.contains(char::is_alphabetic) { " " } else { "" };
        format!("{}{word}{}", space(at), space(at + 1))
    }
}
