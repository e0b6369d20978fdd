//! From code to a syntax tree. Nothing here knows what a name refers to.

pub mod ast;
mod layout;
pub mod lexer;
mod parser;
pub mod token;
mod walk;

use crate::Problem;
use crate::source::FileId;

/// Parses one file's code. A part that cannot be read is in the tree as `Broken`.
pub fn parse(file: FileId, code: &str, problems: &mut Vec<Problem>) -> ast::Package {
    let lexemes = lexer::lex(file, code, problems);
    parser::parse(code, &lexemes, problems)
}

/// Parses what is typed at the prompt: declarations, or else a body.
pub fn parse_entry(file: FileId, code: &str, problems: &mut Vec<Problem>) -> ast::Package {
    let lexemes = lexer::lex(file, code, problems);
    parser::entry::parse(code, &lexemes, problems)
}

/// For each of some pieces of code, the byte at which its first mistake is found, if it has one.
pub fn first_mistakes(codes: &[String]) -> Vec<Option<usize>> {
    let lexed: Vec<_> =
        codes.iter().map(|code| (&code[..], lexer::lex(FileId::default(), code, &mut Vec::new()))).collect();
    parser::first_mistakes(&lexed)
}

/// Whether an entry has no mistake but that it ends too soon.
pub fn is_unfinished(code: &str) -> bool {
    parser::entry::is_unfinished(code, &lexer::lex(FileId::default(), code, &mut Vec::new()))
}

/// `code` if it is short enough to quote in a message, and else `stand_in`.
pub fn excerpt<'text>(code: &'text str, stand_in: &'text str) -> &'text str {
    if code.len() <= 40 && !code.contains('\n') { code } else { stand_in }
}
