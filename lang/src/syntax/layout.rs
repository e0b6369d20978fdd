//! What indentation suggests about a program that does not parse.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Lexeme;
use super::token::Token;

/// For each word that opens a construct, the `%Word` that seems to be meant for it.
pub fn intended_closers(code: &str, lexemes: &[Lexeme]) -> FxHashMap<usize, usize> {
    let (mut closers, mut line_start) = (FxHashMap::default(), 0);
    let mut unclosed: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, lexeme) in lexemes.iter().enumerate() {
        let text = &code[lexeme.span.range()];
        if lexeme.starts_line && at > 0 && lexemes[at - 1].token == Token::Stop {
            // A definition that has had its full stop is over at an `Expect` that lines up with it. So it is at
            // a name, such as a misspelt `Define`, unless its body is not indented either.
            let is_name = matches!(lexeme.token, Token::Name | Token::CapitalName);
            let is_over = |opener: &mut usize| {
                let indent = lexemes[*opener].indent;
                let is_flat = *opener < line_start && lexemes[at - 1].indent <= indent;
                indent >= lexeme.indent && (lexeme.token == Token::Expect || is_name && !is_flat)
            };
            let openers = unclosed.entry("Define").or_default();
            while openers.pop_if(is_over).is_some() {}
        }
        if lexeme.starts_line {
            line_start = at;
        }
        if lexeme.token.opens_construct() || lexeme.token == Token::CapitalName {
            let openers = unclosed.entry(text).or_default();
            while lexeme.starts_line && openers.last().is_some_and(|&it| lexemes[it].indent >= lexeme.indent)
            {
                openers.pop();
            }
            // A definition in the middle of a line nearly always ends with a full stop.
            if lexeme.starts_line || !matches!(lexeme.token, Token::Let | Token::Define) {
                openers.push(at);
            }
        } else if lexeme.token == Token::Closer
            && let Some(openers) = unclosed.get_mut(&text[1..])
        {
            while let [.., outer, inner] = openers[..]
                && lexeme.starts_line
                && lexemes[inner].indent > lexeme.indent
                && lexemes[outer].indent >= lexeme.indent
            {
                openers.pop();
            }
            if let Some(opener) = openers.pop() {
                closers.insert(opener, at);
            }
        }
    }
    closers
}

/// The `(` of every lambda: those followed by nothing but a pattern and `=>`.
///
/// Knowing this beforehand spares the parser from trying two readings at each level of nesting.
pub fn lambda_starts(lexemes: &[Lexeme]) -> FxHashSet<usize> {
    let mut starts = FxHashSet::default();
    let mut brackets: Vec<Option<usize>> = Vec::new();
    for (at, lexeme) in lexemes.iter().enumerate() {
        match lexeme.token {
            Token::OpenRound => brackets.push(Some(at)),
            token if token.closing_bracket().is_some() => brackets.push(None),
            token if token.is_closing_bracket() => drop(brackets.pop()),
            Token::FatArrow => starts.extend(brackets.last_mut().and_then(Option::take)),
            token if token.opens_construct() => drop(brackets.last_mut().and_then(Option::take)),
            _ => {}
        }
    }
    starts
}

/// Whether a bracket of its own kind closes the one at `start`, before its statement seems to end.
pub fn is_closed(lexemes: &[Lexeme], start: usize) -> bool {
    let (open, indent) = (lexemes[start].token, lexemes[start].indent);
    let close = open.closing_bracket().map(|(token, _)| token);
    let is_inside = |it: &&Lexeme| !it.starts_line || it.indent > indent || Some(it.token) == close;
    let mut depth = 1;
    lexemes[start + 1..].iter().take_while(is_inside).any(|lexeme| {
        depth += i32::from(lexeme.token == open) - i32::from(Some(lexeme.token) == close);
        depth == 0
    })
}

/// Where the statement or declaration at `start` seems to end: the place to go on after a mistake.
pub fn end_of_item(lexemes: &[Lexeme], start: usize, closer: Option<usize>) -> usize {
    if let Some(closer) = closer {
        return closer + 1;
    }
    let indent = lexemes[start].indent;
    let continues = |lexeme: &Lexeme| {
        use Token::*;
        lexeme.token != End
            && (!lexeme.starts_line
                || lexeme.indent > indent
                || lexeme.indent == indent
                    && (lexeme.token.is_closing_bracket()
                        || matches!(lexeme.token, Then | Else | Case | Do | When | Bar | Stop)))
    };
    start + 1 + lexemes[start + 1..].iter().take_while(|lexeme| continues(lexeme)).count()
}

/// The procedures whose head lacks its full stop. They may be functions with a capital by mistake.
pub fn heads_without_stop<'code>(code: &'code str, lexemes: &[Lexeme]) -> FxHashSet<&'code str> {
    use Token::*;
    let mut names = FxHashSet::default();
    for (at, pair) in lexemes.windows(2).enumerate() {
        if matches!(pair[0].token, Define | Let | Case) && pair[1].token == CapitalName {
            let ends_head = |token: Token| {
                matches!(token, Stop | Equals | FatArrow | Case | By) || token.opens_construct()
            };
            let end = lexemes[at + 2..].iter().find(|lexeme| ends_head(lexeme.token));
            if end.is_some_and(|end| end.token == Equals) {
                names.insert(&code[pair[1].span.range()]);
            }
        }
    }
    names
}
