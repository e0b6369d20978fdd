//! What the parser remembers: the constructs that are open, and the mistakes so far.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Problem;
use crate::limits::{MAX_ERRORS, MAX_NESTING};
use crate::source::Span;
use crate::syntax::ast::{Broken, Name};
use crate::syntax::layout;
use crate::syntax::lexer::Lexeme;
use crate::syntax::token::Token;

/// Recovery may go back over at most this many times the length of the code. Without a limit, each of many
/// nested statements would read the same code again.
const REREADINGS: usize = 16;

/// The parser's state. Every position in it is an index into the lexemes.
#[derive(Default)]
pub struct State<'code> {
    code: &'code str,
    pub lexemes: &'code [Lexeme],
    pub lambda_starts: FxHashSet<usize>,
    /// The constructs and brackets that are open, outermost first.
    pub open: Vec<Open>,
    depth: usize,
    /// Set while rules fail up to a place where parsing can resume.
    pub stuck: bool,
    /// Where it last got stuck.
    stuck_at: usize,
    /// How many more words recovery may go back over.
    rereading_left: usize,
    /// How often all the words have been gone through in search of a name.
    pub searches: Cell<usize>,
    problems: Vec<(usize, Problem)>,
    /// False on the first attempt, which only finds out whether there is any mistake.
    pub recovers: bool,
    /// Whether the code has been edited, to see if that mends it. What parses but is never meant is then refused.
    pub is_trial: bool,
    /// Whether the code is a body that was typed at the prompt, and so has no construct around it.
    pub is_bare_body: bool,
    pub intended_closers: FxHashMap<usize, usize>,
    /// Words whose misuse was reported where they were defined, and is not reported again.
    pub excused: FxHashSet<&'code str>,
    pub current: Attempt,
}

/// What has happened in the attempt to parse one declaration.
#[derive(Clone, Copy, Default)]
pub struct Attempt {
    pub follows_layout: bool,
    /// Whether there was a mistake that a missing or extra full stop could explain.
    pub doubts_structure: bool,
    /// Whether something was skipped, so that closers may no longer pair up.
    pub skipped: bool,
    /// The latest full stop that closed a construct, and that construct's first word.
    pub last_stop: Option<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub struct Open {
    pub at: usize,
    /// Whether the construct's inside is indented no further than its opening word. If so, indentation cannot
    /// tell where it ends.
    pub flat: bool,
}

impl<'code> State<'code> {
    pub fn strict(code: &'code str, lexemes: &'code [Lexeme]) -> Self {
        Self { code, lexemes, lambda_starts: layout::lambda_starts(lexemes), ..Self::default() }
    }

    pub fn recovering(code: &'code str, lexemes: &'code [Lexeme]) -> Self {
        Self {
            recovers: true,
            intended_closers: layout::intended_closers(code, lexemes),
            rereading_left: REREADINGS * lexemes.len(),
            ..Self::strict(code, lexemes)
        }
    }

    /// Excuses the procedures whose head lacks its full stop, so that the mistake is reported once at the head,
    /// and not at each use of the name.
    pub fn excusing_heads(self) -> Self {
        Self { excused: layout::heads_without_stop(self.code, self.lexemes), ..self }
    }

    pub fn into_problems(self) -> Vec<Problem> {
        self.problems.into_iter().map(|(_, problem)| problem).collect()
    }

    pub fn lexeme(&self, at: usize) -> Lexeme {
        self.lexemes[at.min(self.lexemes.len() - 1)]
    }

    pub fn token(&self, at: usize) -> Token {
        self.lexeme(at).token
    }

    pub fn span(&self, at: usize) -> Span {
        self.lexeme(at).span
    }

    /// The span of the lexemes from `start` up to `end`. If there are none, it is the point after the previous
    /// lexeme.
    pub fn span_between(&self, start: usize, end: usize) -> Span {
        let last = self.span(end.saturating_sub(1));
        if start < end { self.span(start).to(last) } else { Span { start: last.end, ..last } }
    }

    pub fn text(&self, at: usize) -> &'code str {
        self.text_of(self.span(at))
    }

    pub fn text_of(&self, span: Span) -> &'code str {
        &self.code[span.range()]
    }

    /// The name in a word, without the sigils of `?x`, `_f_` and `` `a ``.
    pub fn name(&self, at: usize) -> Name {
        Name {
            text: Rc::from(self.text(at).trim_start_matches(['?', '`']).trim_matches('_')),
            span: self.span(at),
        }
    }

    /// Whether the innermost construct stands in a body, and not at the top level.
    pub fn is_local(&self) -> bool {
        self.is_bare_body || self.open.len() > 1
    }

    pub fn innermost(&self) -> Option<Token> {
        self.open.last().map(|open| self.token(open.at))
    }

    /// Counts one more level of nesting. If that passes the limit, it gets the parser stuck and returns false.
    pub fn descend(&mut self, at: usize) -> bool {
        if self.depth == MAX_NESTING {
            let problem = Problem::error(format!("the code is nested more than {MAX_NESTING} levels deep"))
                .label(self.span(at), "this is one level too many")
                .help("Give the inner parts names of their own, with `Let` or `Define`.");
            self.give_up(at, problem);
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Reports a mistake whose meaning is clear enough to parse on. One place gets one report.
    pub fn report(&mut self, at: usize, problem: Problem) {
        if !self.stuck && self.problems.last().is_none_or(|(last, _)| *last != at) {
            self.problems.push((at, problem));
        }
    }

    /// Reports a slip that is likely to come again in each case of a construct. The repeats join its message.
    pub fn report_habit(&mut self, at: usize, problem: Problem) {
        match self.is_habit(&problem).then(|| self.problems.last_mut()).flatten() {
            Some((_, first)) => {
                first.labels.extend(problem.labels.into_iter().take(1));
                first.fix.iter_mut().zip(problem.fix).for_each(|(fix, more)| fix.edits.extend(more.edits));
            }
            None => self.report(at, problem),
        }
    }

    /// Whether the latest error is in this declaration, and says the same.
    pub fn is_habit(&self, problem: &Problem) -> bool {
        let outermost = self.open.first().map_or(0, |open| open.at);
        let is_alike = |it: &Problem| it.message == problem.message && it.labels.len() < MAX_ERRORS;
        !self.stuck && self.problems.last().is_some_and(|(at, last)| *at > outermost && is_alike(last))
    }

    /// Reports a mistake after which the statement cannot be read.
    pub fn give_up(&mut self, at: usize, problem: Problem) {
        self.report(at, problem);
        self.give_up_quietly(at);
    }

    pub fn give_up_quietly(&mut self, at: usize) {
        (self.stuck, self.stuck_at) = (true, at);
        self.current.doubts_structure = true;
    }

    /// Whether the first mistake is at the end of the code.
    pub fn ran_out(&self) -> bool {
        self.problems.first().is_some_and(|&(at, _)| self.token(at) == Token::End)
    }

    /// The byte at which reading first went wrong.
    pub fn first_mistake(&self) -> Option<usize> {
        let at = self.problems.first().map(|&(at, _)| at).or(self.stuck.then_some(self.stuck_at))?;
        Some(self.span(at).start as usize)
    }

    pub fn problem_count(&self) -> usize {
        self.problems.len()
    }

    pub fn forget_problems_after(&mut self, count: usize) {
        self.problems.truncate(count);
    }

    /// Whether indentation says that the innermost construct ended before `at`.
    pub fn is_dedented(&self, at: usize) -> bool {
        let lexeme = self.lexeme(at);
        self.current.follows_layout
            && lexeme.starts_line
            && self.open.last().is_some_and(|open| {
                !open.flat
                    && self.token(open.at).closing_bracket().is_none()
                    && !self.intended_closers.contains_key(&open.at)
                    && lexeme.indent <= self.lexeme(open.at).indent
            })
    }

    /// Charges the cost of going back to the statement at `start` to the budget for recovery. If the budget is
    /// spent it returns false, and the whole declaration is skipped.
    pub fn can_afford_recovery(&mut self, start: usize) -> bool {
        self.rereading_left = self.rereading_left.saturating_sub(self.stuck_at.saturating_sub(start));
        self.rereading_left > 0 && self.problems.len() <= MAX_ERRORS
    }

    /// Gets unstuck, and says where the item that began at `start` ends.
    pub fn recover(&mut self, start: usize) -> usize {
        self.stuck = false;
        self.current.skipped = true;
        let end = layout::end_of_item(self.lexemes, start, self.intended_closers.get(&start).copied());
        // The closer of something around the item may stand on its line.
        let closers = self.open.iter().filter_map(|open| self.intended_closers.get(&open.at).copied());
        closers.filter(|&closer| closer > start).fold(end, usize::min)
    }

    /// Stands in for skipped code, with every name that it may have defined.
    pub fn broken(&self, start: usize, end: usize) -> Broken {
        use Token::*;
        let declares_many = matches!(self.token(start), Species | Expect | Assume);
        let defines = |at: usize| match self.token(at) {
            Binder => true,
            Name | CapitalName => {
                declares_many
                    || at == start && self.token(at) == Name
                    || self.token(start) == Var && matches!(self.token(at + 1), OpenRound | Becomes)
                    || self.token(start) == Extract
                        && at > start
                        && matches!(self.token(at - 1), Dollar | OpenRound | OpenSquare)
                    || self.token(at + 1) == Equals
                    || at > start
                        && matches!(self.token(at - 1), Define | Let | Var | Abbrev | Case | Semicolon)
                    || at > start && matches!(self.token(at - 1), CloseCurly | For | Stop)
            }
            _ => false,
        };
        Broken {
            names: (start..end).filter(|&at| defines(at)).map(|at| self.name(at)).collect(),
            // Skipped code that starts with `<` is most likely a chunk's mistyped name, and that chunk may hold
            // imports.
            may_import: matches!(self.token(start), Text | Less)
                || (start..end).any(|at| self.token(at) == Import),
        }
    }
}
