//! Cuts code into words, and reports characters that make no word.

use logos::Logos;
use rustc_hash::FxHashSet;

use super::token::Token;
use super::underscores;
use crate::Problem;
use crate::limits::MAX_ERRORS;
use crate::source::{FileId, Span};

/// A word of code and where it stands.
///
/// Layout never changes what a correct program means. It is kept so that the parser can guess what
/// an incorrect one was meant to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
    pub starts_line: bool,
    /// The indentation of the word's line.
    pub indent: u32,
}

/// Every word of `code` but comments, and then [`Token::End`].
pub fn lex(file: FileId, code: &str, problems: &mut Vec<Problem>) -> Vec<Lexeme> {
    let mut lexemes: Vec<Lexeme> = Vec::with_capacity(code.len() / 4);
    let mut indent = 0;
    let mut previous_end = 0;
    let mut inside_broken_string = false;
    let mut misnamed = FxHashSet::default();
    // Errors and warnings are collected apart, so that many warnings cannot use up the limit and hide an error.
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());

    for (token, range) in words(code) {
        let span = Span { file, start: range.start as u32, end: range.end as u32 };
        let text = &code[range.clone()];
        let gap = &code[previous_end..range.start];
        let line_start = gap.rfind('\n').map(|at| at + 1).or((previous_end == 0).then_some(0));
        previous_end = range.end;
        if let Some(line_start) = line_start {
            indent = gap[line_start..].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        }

        // A string that runs over two lines looks like two unclosed strings. Only the first is reported.
        let repeats_mistake = token == Token::UnclosedText && inside_broken_string
            || token == Token::Underscored && !misnamed.insert(text.trim_start_matches('?'))
            || token == Token::Invalid && lexemes.last().is_some_and(|last| last.token == Token::Invalid);
        inside_broken_string ^= token == Token::UnclosedText;
        let mistakes = if token == Token::Comment { &mut warnings } else { &mut errors };
        if !repeats_mistake && mistakes.len() < MAX_ERRORS {
            mistakes.extend(mistake(token, lexemes.last().map(|it| it.token), code, span));
        }

        let token = match token {
            Token::Comment => continue,
            Token::CurlyText | Token::CurlyChar | Token::UnclosedText | Token::Underscored => Token::Invalid,
            other => other,
        };
        lexemes.push(Lexeme { token, span, starts_line: line_start.is_some(), indent });
    }

    problems.extend(errors.into_iter().chain(warnings));
    let end = lexemes.last().map_or(0, |last| last.span.end);
    let span = Span { file, start: end, end };
    lexemes.push(Lexeme { token: Token::End, span, starts_line: true, indent: 0 });
    lexemes
}

/// `code` without comments, and with one space wherever it had any.
pub fn on_one_line(code: &str) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for (_, range) in words(code).filter(|(token, _)| *token != Token::Comment) {
        line.extend((range.start > end).then_some(' '));
        end = range.end;
        line += &code[range];
    }
    line
}

/// Every word of `code` with its bytes, comments too.
pub fn words(code: &str) -> impl Iterator<Item = (Token, std::ops::Range<usize>)> {
    Token::lexer(code).spanned().map(|(token, range)| {
        let token = match token {
            Ok(Token::Name) => match code[range.clone()].chars().next() {
                Some(first) if first.is_uppercase() => Token::CapitalName,
                Some(first) if first.is_alphabetic() => Token::Name,
                _ => Token::Invalid,
            },
            Ok(token) => token,
            Err(()) => Token::Invalid,
        };
        (token, range)
    })
}

/// The characters that the inside of a quoted literal stands for, or its first unknown escape.
pub fn unescape(quoted: &str) -> Result<String, char> {
    let mut characters = quoted.chars();
    let mut text = String::with_capacity(quoted.len());
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next().unwrap_or('\\') {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                same @ ('\\' | '"' | '\'') => same,
                unknown => return Err(unknown),
            },
            plain => plain,
        });
    }
    Ok(text)
}

fn mistake(token: Token, previous: Option<Token>, code: &str, span: Span) -> Option<Problem> {
    let text = &code[span.range()];
    let misnamed = || underscores::misnamed(code, span).unwrap_or_else(|| invalid_character('_', span));
    Some(match token {
        Token::Comment => {
            let start = span.start + text.find("%+")? as u32;
            // A decorative row such as `%%%%+` holds `%+` by accident, and is not a misplaced mark.
            if text[..(start - span.start) as usize].ends_with('%') {
                return None;
            }
            Problem::warning("this `%+` is inside a comment, so what follows it does not run")
                .label(Span { start, end: start + 2, ..span }, "the comment goes on to the end of the line")
                .help("If an editor joined two lines, start a new line before the `%+`.")
        }
        Token::CurlyText => Problem::error("this string has curly quotes")
            .label(span, "a word processor writes these")
            .help("Write straight quotes: \"like this\".")
            .fix("Write straight quotes", span, requoted(text, '"')),
        Token::CurlyChar => Problem::error("this character has curly quotes")
            .label(span, "a word processor writes these")
            .help("Write straight quotes: 'a'.")
            .fix("Write straight quotes", span, requoted(text, '\'')),
        Token::UnclosedText => Problem::error("this string has no closing quote on its line")
            .label(span, "the string starts here")
            .help("End it with `\"`. For a line end inside a string, write `\\n`."),
        Token::Underscored => misnamed(),
        // Elsewhere, `_div` is more likely half of `_div_`.
        Token::Invalid
            if text.starts_with('_') && matches!(previous, Some(Token::Let | Token::Define | Token::Var)) =>
        {
            misnamed()
        }
        Token::Invalid => invalid_character(text.chars().next()?, span),
        _ => return None,
    })
}

/// A literal with `quote` in place of its first and last characters.
pub fn requoted(literal: &str, quote: char) -> String {
    let mut inside = literal.chars();
    inside.next().and(inside.next_back());
    format!("{quote}{}{quote}", inside.as_str())
}

fn invalid_character(character: char, span: Span) -> Problem {
    let shown = match character {
        '!'..='~' => format!("`{character}`"),
        _ if character.is_control() => format!("the invisible character U+{:04X}", character as u32),
        _ => format!("`{character}` (U+{:04X})", character as u32),
    };
    let help = match character {
        '_' => {
            "A name starts and ends with a letter or digit. `?` matches anything, and `_f_` is `f` used \
             infix."
        }
        '\'' => "A character is written between two quotes: 'a'.",
        '“' | '”' | '‘' | '’' => "Write straight quotes: \"text\" and 'a'.",
        '–' | '—' => "A word processor turns `-` and `--` into dashes. Write `-`.",
        '`' => "A type variable is a backquote and a name: `a.",
        _ => "Remove it, or put it inside a string or after `%%`.",
    };
    Problem::error(format!("{shown} has no meaning here")).label(span, "not part of any word").help(help)
}
