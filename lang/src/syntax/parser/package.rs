//! Parses a whole file, and recovers from mistakes between declarations. A file's *frame* is the words around
//! its declarations, such as `Package` and `export`.

use chumsky::prelude::*;

use super::declaration::declarations;
use super::rules::{Input, Parsed, Rule, position, refuse, skip_to};
use super::state::{Attempt, State};
use crate::Problem;
use crate::limits::MAX_ERRORS;
use crate::syntax::ast::{Broken, Declaration, Package};
use crate::syntax::token::Token;

pub fn package<'code>() -> Rule<'code, Package> {
    let declarations = declarations();
    custom(move |input: &mut Input<'code, '_>| {
        let mut frame = Frame::default();
        let mut package = Package::default();
        loop {
            let at = position(input);
            let state = &mut input.state().0;
            if state.problem_count() > MAX_ERRORS {
                package
                    .declarations
                    .push(Declaration::Broken(Broken { names: Vec::new(), may_import: true }));
            } else if let Some(end) = frame.read(state, at, &mut package) {
                skip_to(input, end);
                continue;
            } else if state.token(at) != Token::End {
                if package.declarations.is_empty() {
                    package.start = state.span(at).at_start();
                }
                let (declared, end) = (declaration(&declarations, input)?, position(input));
                let state = &input.state().0;
                package.constructs.push((state.span(at).to(state.span(end.max(at + 1) - 1)), declared.len()));
                package.declarations.extend(declared);
                continue;
            } else {
                frame.finish(state, at);
            }
            let end = input.state().lexemes.len();
            skip_to(input, end);
            return Ok(package);
        }
    })
    .boxed()
}

/// The `Package` and `export` that are open, by position.
#[derive(Default)]
struct Frame {
    package: Option<usize>,
    export: Option<usize>,
}

impl Frame {
    /// Reads a word of the frame, if one stands at `at`, and says where it ends.
    fn read(&mut self, state: &mut State, at: usize, package: &mut Package) -> Option<usize> {
        match state.token(at) {
            Token::Package if at == 0 => {
                self.package = Some(at);
                if matches!(state.token(1), Token::Name | Token::CapitalName) {
                    return Some(2);
                }
                state.report(1, state.expected_here(1, "the package's name").help("Write `Package name`."));
            }
            Token::Export if package.declarations.is_empty() && self.export.is_none() => {
                self.export = Some(at)
            }
            Token::Implementation if self.export.take().is_some() => {
                package.exported = Some(package.declarations.len())
            }
            Token::Stop if state.token(at + 1) == Token::End => drop(self.package.take()?),
            Token::Closer if state.text(at) == "%Package" => {
                self.package.take()?;
                if state.token(at + 1) != Token::End {
                    let problem = Problem::error("there is code after the end of the package")
                        .label(state.span(at + 1), "this is outside it")
                        .label(state.span(at), "the package ends here")
                        .help("Move `%Package` to the end.");
                    state.report(at, problem);
                }
            }
            _ => return None,
        }
        Some(at + 1)
    }

    fn finish(&self, state: &mut State, end: usize) {
        // After another mistake, a missing closer is not reported: it may have been skipped, or used to close
        // something else.
        if state.problem_count() > 0 || state.current.skipped {
            return;
        }
        let (opener, closer) = match (self.export, self.package) {
            (Some(export), _) => (export, "implementation"),
            (None, Some(package)) => (package, "%Package"),
            (None, None) => return,
        };
        let problem = Problem::error(format!("this `{}` is never closed", state.text(opener)))
            .label(state.span(end), format!("the code ends without `{closer}`"))
            .label(state.span(opener), "opened here")
            .help(format!("Write `{closer}` where it ends."));
        state.report(end, problem);
    }
}

fn declaration<'code, 'parse>(
    rule: &Rule<'code, Vec<Declaration>>,
    input: &mut Input<'code, 'parse>,
) -> Parsed<Vec<Declaration>> {
    let start = position(input);
    let checkpoint = input.save();
    let state = &mut input.state().0;
    if !state.token(start).opens_declaration() {
        return skip_stray(input).map(|broken| vec![Declaration::Broken(broken)]);
    }

    let known_problems = state.problem_count();
    let attempt = |input: &mut Input<'code, 'parse>, follows_layout| {
        input.rewind(checkpoint.clone());
        let state = &mut input.state().0;
        state.forget_problems_after(known_problems);
        state.stuck = false;
        state.current = Attempt { follows_layout, ..Attempt::default() };
        input.parse(rule).ok().filter(|_| !input.state().stuck)
    };
    let mut parsed = attempt(input, false);
    let end = position(input);
    let state = &input.state().0;
    if !state.recovers {
        return parsed.filter(|_| state.problem_count() == 0).map_or_else(refuse, Ok);
    }
    if state.current.doubts_structure || seems_cut_short(state, start, end) {
        parsed = attempt(input, true);
    }
    Ok(parsed.unwrap_or_else(|| {
        input.rewind(checkpoint);
        let end = input.state().recover(start);
        skip_to(input, end);
        vec![Declaration::Broken(input.state().broken(start, end))]
    }))
}

/// Whether a full stop closed the declaration at `start` although more of it seems to follow.
fn seems_cut_short(state: &State, start: usize, end: usize) -> bool {
    let next = state.lexeme(end);
    state.token(end - 1) == Token::Stop
        && (state.intended_closers.contains_key(&start)
            || next.indent > state.lexeme(start).indent
            || !next.token.opens_declaration())
}

/// Skips code that starts no declaration, up to the next that does.
fn skip_stray(input: &mut Input) -> Parsed<Broken> {
    let start = position(input);
    let state = &mut input.state().0;
    if !state.recovers {
        return refuse();
    }
    // What follows a skipped declaration is most likely the rest of it.
    if !state.current.skipped && !state.excuses(start) {
        state.report(start, state.stray(start));
    }
    let mut end = if state.token(start) == Token::Stop { start + 1 } else { state.recover(start) };
    while !(state.token(end).opens_declaration()
        || state.token(end) == Token::End
        || state.text(end) == "%Package")
    {
        end = state.recover(end);
    }
    state.stuck = false;
    let broken = state.broken(start, end);
    skip_to(input, end);
    Ok(broken)
}
