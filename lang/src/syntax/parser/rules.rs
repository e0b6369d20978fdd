//! The few parsers that touch the input. Every rule of the grammar is built from these.

use chumsky::input::InputRef;
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;

use super::closers::Closing;
use super::state::{Open, State};
use crate::Problem;
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::syntax::lexer::Lexeme;
use crate::syntax::token::Token;

/// Mistakes are worded where they are found and kept in the state, so chumsky's errors are empty.
pub type Extra<'code> = extra::Full<EmptyErr, SimpleState<State<'code>>, ()>;
pub type Input<'code, 'parse> = InputRef<'code, 'parse, &'code [Lexeme], Extra<'code>>;
pub type Rule<'code, T> = Boxed<'code, 'code, &'code [Lexeme], T, Extra<'code>>;
pub type Parsed<T> = Result<T, EmptyErr>;

/// Any parser of lexemes that gives a `T`.
pub trait Grammar<'code, T>: Parser<'code, &'code [Lexeme], T, Extra<'code>> + Clone + 'code {}

impl<'code, T, P> Grammar<'code, T> for P where
    P: Parser<'code, &'code [Lexeme], T, Extra<'code>> + Clone + 'code
{
}

pub fn position(input: &Input) -> usize {
    *input.cursor().inner()
}

pub fn refuse<T>() -> Parsed<T> {
    Err(EmptyErr::default())
}

pub fn skip_to(input: &mut Input, end: usize) {
    (position(input)..end).for_each(|_| input.skip());
}

/// Consumes nothing, and succeeds if `test` gives something for the current position.
pub fn peek<'code, T: 'code>(
    test: impl Fn(&mut State<'code>, usize) -> Option<T> + Clone + 'code,
) -> impl Grammar<'code, T> {
    custom(move |input: &mut Input<'code, '_>| {
        let at = position(input);
        let state = &mut input.state().0;
        if state.stuck { refuse() } else { test(state, at).map_or_else(refuse, Ok) }
    })
}

/// Consumes one word, if `read` gives something for it.
pub fn word<'code, T: 'code>(
    read: impl Fn(&mut State<'code>, usize) -> Option<T> + Clone + 'code,
) -> impl Grammar<'code, T> {
    peek(read).then_ignore(any())
}

pub fn token<'code>(wanted: Token) -> impl Grammar<'code, Span> {
    word(move |state, at| (state.token(at) == wanted).then(|| state.span(at)))
}

pub fn name<'code>(wanted: Token) -> impl Grammar<'code, Name> {
    word(move |state, at| (state.token(at) == wanted).then(|| state.name(at)))
}

/// Whether `wanted` stands here, which it consumes.
pub fn flag<'code>(wanted: Token) -> impl Grammar<'code, bool> {
    token(wanted).or_not().map(|found| found.is_some())
}

/// A rule that must match here. `what` completes "I expected ...".
pub fn need<'code, T: 'code>(rule: impl Grammar<'code, T>, what: &'static str) -> Rule<'code, T> {
    let missing = peek(move |state, at| {
        state.unexpected(at, what);
        None
    });
    rule.or(missing).boxed()
}

/// A rule's result with the span of what it consumed.
pub fn spanned<'code, T: 'code>(rule: impl Grammar<'code, T>) -> impl Grammar<'code, (T, Span)> {
    rule.map_with(|result, extra| {
        let SimpleSpan { start, end, .. } = extra.span();
        (result, extra.state().span_between(start, end))
    })
}

/// One or more of `member`, with `separator` between them.
pub fn separated<'code, T: 'code>(
    member: impl Grammar<'code, T>,
    separator: Token,
    what: &'static str,
) -> Rule<'code, Vec<T>> {
    let later = token(separator).ignore_then(need(member.clone(), what));
    member.map(|first| vec![first]).foldl(later.repeated(), pushed).boxed()
}

/// One `member`, or several that are reported for the parentheses which they lack.
pub fn unbracketed<'code, T: 'code>(
    member: impl Grammar<'code, T>,
    what: &'static str,
) -> impl Grammar<'code, (Vec<T>, Span)> {
    spanned(separated(member, Token::Comma, what)).map_with(|(members, span), extra| {
        if members.len() > 1 {
            let (title, at) = ("Put it in parentheses", extra.span().end);
            let problem = Problem::error("a tuple needs parentheses")
                .label(span, "only a procedure's arguments do without")
                .help("Put `(` before this, and `)` after it.")
                .fix(title, span.at_start(), "(")
                .fix(title, Span { start: span.end, ..span }, ")");
            extra.state().report_habit(at, problem);
        }
        (members, span)
    })
}

pub fn pushed<T>(mut list: Vec<T>, last: T) -> Vec<T> {
    list.push(last);
    list
}

/// `inside` between an opening word or bracket and whatever closes it.
pub fn enclosed<'code, T: 'code>(opener: Token, inside: impl Grammar<'code, T>) -> Rule<'code, T> {
    enclosed_by(opener, any().ignore_then(inside).boxed())
}

/// Like [`enclosed`], but `whole` consumes the opener itself.
pub fn enclosed_by<'code, T: 'code>(opener: Token, whole: Rule<'code, T>) -> Rule<'code, T> {
    custom(move |input: &mut Input<'code, '_>| {
        let start = position(input);
        let state = &mut input.state().0;
        if state.stuck || state.token(start) != opener || !state.descend(start) {
            return refuse();
        }
        state.open.push(Open { at: start, flat: false });
        let result = input.parse(&whole);
        let end = position(input);
        let state = &mut input.state().0;
        let closing = if result.is_ok() { state.close(start, end) } else { Closing::Failed };
        state.open.pop();
        state.ascend();
        match closing {
            Closing::Written => input.skip(),
            Closing::Supposed => {}
            Closing::Failed => return refuse(),
        }
        result
    })
    .boxed()
}

/// The parts of a construct in which `;` closes one and opens another like it.
pub fn parts<'code, T: 'code>(part: impl Grammar<'code, T>, what: &'static str) -> Rule<'code, Vec<T>> {
    let joiner = word(|state, at| {
        (state.token(at) == Token::Semicolon && !state.is_semicolon_for_stop(at)).then_some(())
    });
    let later = joiner.ignore_then(part.clone());
    need(part, what)
        .map(|first| vec![first])
        .foldl(later.repeated(), pushed)
        .then_ignore(word(|state, at| state.is_spare_semicolon(at).then_some(())).or_not())
        .boxed()
}
