//! Messages for a construct that is written as a similar one would be.
//!
//! | This has | But this has not |
//! | --- | --- |
//! | `Let`, `Define`, `Var`, `Assume`, `Expect`, `Import`: a `;` for another like it | the other statements and declarations |
//! | `Assume`: several names at once | `Var`, `Expect`, `Assign` |
//! | `Match`: any pattern | `Let` |
//! | a case of a function or a `Choose matching`: a `when` | `For`, `Match`, a lambda, a plain `Choose` |
//! | `Choose`: `else =>` | `If`, `Try`, and a definition, whose `else` has a head |
//! | `Choose`: a bare `all` | a definition, which has `f by all` |
//! | a function: several parameters | a lambda |
//! | a body: statements | a condition, a list, what a box is given |
//!
//! They are consulted only once the grammar has found no place for a word. [`joiners`](super::joiners) and
//! [`heads`](super::heads) deal with the other differences.

use super::heads::with_other_case;
use super::state::State;
use crate::Problem;
use crate::syntax::excerpt;
use crate::syntax::token::Token::{self, *};

impl State<'_> {
    /// What to say if the word at `at` would have a place in a construct like the innermost one.
    pub fn lookalike(&self, at: usize) -> Option<Problem> {
        let start = self.open.last()?.at;
        let (before, next) = (self.token(at.checked_sub(1)?), self.token(at + 1));
        let is_closed_later = self.intended_closers.get(&start).is_some_and(|&closer| closer > at);
        let (word, span) = (self.text(start), self.span(at));
        match (self.token(start), self.token(at)) {
            (Assign, Comma) | (_, Semicolon) if self.starts_another(start, at + 1) => Some(self.repeated(start, at)),
            (Choose | If | Try | Stream, Semicolon) if matches!(next, Case | Else | Then) && is_closed_later => Some(
                Problem::error(format!("the parts of a `{word}` have no `;` between them"))
                    .label(span, format!("`{}` is enough to start the next", self.text(at + 1)))
                    .help("Remove the `;`.")
                    .fix("Remove the `;`", span, ""),
            ),
            (Stream, Semicolon | Comma) if is_closed_later => Some(
                Problem::error("the parts of a `Stream` have `then` between them")
                    .label(span, "I expected `then` here")
                    .help("Write `Stream a then b %Stream`.")
                    .fix("Write `then`", span, self.spaced(at, "then")),
            ),
            (For, Semicolon | Comma) if self.token(self.next_break(at + 1)) == From => Some(
                Problem::error("a `For` runs through one list")
                    .label(span, "this starts a second")
                    .help("Put one loop inside the other: `For ?x from xs do For ?y from ys do ... %For %For`."),
            ),
            (Var | Expect | Assign, Comma) if at == start + 2 || self.is_in_assigned(start, at) => Some(
                Problem::error(format!("`{word}` takes one name at a time")).label(span, "only `Assume` takes several").help(
                    match self.token(start) {
                        Var => "Give each its own content, with `;` between them: `Var a := 0; b := 0.`",
                        Assign => {
                            "Name the new values first, since one may use a box that changes: \
                             `Let x = ...; y = ... . Assign a := x. Assign b := y.`"
                        }
                        _ => "Give each its own type, with `;` between them: `Expect f: T; g: T.`",
                    },
                ),
            ),
            (If | Try, FatArrow) if before == Else => Some(
                Problem::error(format!("the `else` of `{word}` has no `=>`"))
                    .label(span, "only the `else` of a `Choose` has one")
                    .help("Remove the `=>`.")
                    .fix("Remove the `=>`", span, ""),
            ),
            (Expect | Assume | Abbrev, FatArrow) => Some(
                Problem::error("a function's type has `->`, not `=>`")
                    .label(span, "this is for a lambda or a `Choose`")
                    .help("Write `->`.")
                    .fix("Write `->`", span, "->"),
            ),
            (OpenRound, Binder | Wildcard) if matches!(before, Binder | Wildcard) && self.lambda_starts.contains(&start) => {
                Some(Problem::error("a lambda has one pattern").label(span, "this is a second").help(
                    "For a pair, write `((?a, ?b) => ...)`. For one argument after another, `(?a => (?b => ...))`.",
                ))
            }
            (_, When) => self.guard_without_case(start, at, is_closed_later),
            (Var | Let | Define, _) if let Some(problem) = self.misplaced_mode(start, at) => Some(problem),
            (Let | Define, _) if let Some(problem) = self.unlike_definition(start, at) => Some(problem),
            (Choose, _) if let Some(problem) = self.unlike_choose(start, at) => Some(problem),
            (Match, Case) if self.next_break(start + 1) == at => Some(
                Problem::error("a `Match` has one pattern, and no cases")
                    .label(span, "this belongs in a `Choose`")
                    .help("Write `Choose matching value case pattern => ... %Choose`."),
            ),
            _ => self.statement_as_value(at),
        }
    }

    /// Whether `at` stands between the `Assign` at `start` and its `:=`.
    fn is_in_assigned(&self, start: usize, at: usize) -> bool {
        let end = self.next_break(start + 1);
        self.token(start) == Assign && end > at && self.token(end) == Becomes
    }

    /// Whether the words from `at` on are the inside of another construct like the one at `start`.
    fn starts_another(&self, start: usize, at: usize) -> bool {
        let (first, end) = (self.token(at), self.next_break(at + 1));
        let is_phrase = self.next_break(at) > at && !first.starts_statement() && !first.is_closing_bracket();
        let stop = self.token(self.next_break(at));
        match self.token(start) {
            Assign => is_phrase && stop == Becomes && self.next_break(start + 1) < at,
            Match => is_phrase && stop == Equals && (first != Name || !self.is_expected_outside(at - 1)),
            Extract => first == OpenSquare && stop == From,
            Example => is_phrase,
            Species | Abbrev => first == CapitalName && self.token(end) == Equals,
            // If the full stop closes a definition, what stands before it is that definition's value.
            CapitalName => {
                let outer = self.open.iter().rev().nth(1).map(|open| open.at);
                let is_last = outer.is_some_and(|outer| {
                    matches!(self.token(outer), Let | Define | Match)
                        && !self.intended_closers.contains_key(&outer)
                });
                is_phrase && stop == Stop && !is_last && !self.is_dedented(at)
            }
            _ => false,
        }
    }

    fn repeated(&self, start: usize, at: usize) -> Problem {
        let (word, sign) = (self.text(start), self.text(at));
        let problem = Problem::error(format!("`{sign}` does not start another `{word}`"))
            .label(self.span(at), format!("each `{word}` stands on its own"))
            .note("A `;` repeats only `Let`, `Define`, `Var`, `Assume`, `Expect` and `Import`.")
            .help(format!("End this one with a full stop, and write `{word}` again before the next."));
        let inside = self.words_from(at).take_while(|&it| !matches!(self.token(it), Stop | Closer | End));
        let inside = inside.take_while(|&it| !self.token(it).opens_construct());
        let signs = inside.filter(|&it| self.text(it) == sign && self.starts_another(start, it + 1));
        signs.fold(problem, |problem, it| {
            let (title, space) =
                (format!("Write `{word}` again"), if self.touches_previous(it + 1) { " " } else { "" });
            problem.fix(&title, self.span(it), format!(".{space}")).fix(
                title,
                self.span(it + 1).at_start(),
                format!("{word} "),
            )
        })
    }

    fn guard_without_case(&self, start: usize, at: usize, is_closed_later: bool) -> Option<Problem> {
        let (what, help) = match self.token(start) {
            For => ("a `For`", "Put `If condition then ... %If` around the loop's body."),
            Match => ("a `Match`", "Close it with a full stop, and then test in braces: `{condition}`."),
            Let | Define if self.token(start + 2) == Equals => (
                "a value",
                "To go on only if it is true, test in braces: `{condition}`. To choose a value, use `If`.",
            ),
            OpenRound if self.lambda_starts.contains(&start) => {
                ("a lambda", "To fail unless it is true, test in braces: `(?x => {condition} value)`.")
            }
            Choose if is_closed_later && (1..=2).all(|it| self.token(start + it) != Matching) => {
                ("a `Choose` without `matching`", "Join it to the case's condition with `and`.")
            }
            _ => return None,
        };
        let problem = Problem::error(format!("{what} has no `when`"));
        Some(problem.label(self.span(at), "only a case with a pattern has a guard").help(help))
    }

    /// `Var nonshared b`, `Var b{nonshared}` and `Define f{memo}`.
    fn misplaced_mode(&self, start: usize, at: usize) -> Option<Problem> {
        let modes: &[&str] = if self.token(start) == Var { &["shared", "nonshared"] } else { &["memo"] };
        let (mode, written) = match self.token(at) {
            Name if at == start + 2 => (at - 1, self.span(at - 1).to(self.span(at).at_start())),
            OpenCurly if self.token(at + 2) == CloseCurly => (at + 1, self.span_between(at, at + 3)),
            _ => return None,
        };
        let (word, mode) = (self.text(start), Some(self.text(mode)).filter(|it| modes.contains(it))?);
        let title = format!("Write `{word}{{{mode}}}`");
        let problem = Problem::error(format!("`{mode}` stands in braces, straight after `{word}`"))
            .label(written, "not here")
            .help(format!("{title}, and then the name."));
        Some(problem.fix(&title, self.span(start), format!("{word}{{{mode}}}")).fix(title, written, ""))
    }

    fn unlike_definition(&self, start: usize, at: usize) -> Option<Problem> {
        let first = if self.token(start + 1) == OpenCurly { start + 4 } else { start + 1 };
        let is_name = |at| matches!(self.token(at), Name | CapitalName);
        let case = (first..first + 4).find(|&it| !is_name(it) && !matches!(self.token(it), By | All))?;
        if self.token(case) == Case && (first..=case).contains(&at) && first < case && is_name(case + 1) {
            let all = if (first..case).any(|it| self.token(it) == All) { " all" } else { "" };
            let (title, written) =
                (format!("{} by{all}", self.text(case + 1)), self.span_between(first, case));
            let problem = Problem::error("before its cases, a definition has its name and `by`, or nothing")
                .label(written, format!("I expected `{title}` here"));
            return Some(problem.help(format!("Write `{title}`.")).fix(
                format!("Write `{title}`"),
                written,
                title,
            ));
        }
        let (message, label, help) = match (self.token(at - 1), self.token(at)) {
            (Equals, Case) if self.token(self.next_break(at + 1)) == FatArrow => (
                "cases with `=>` belong in a `Choose`",
                "nothing is open that has cases",
                "Write `Choose matching value` before them, or `Choose` if they are conditions. End with `%Choose`.",
            ),
            (Case, _) if !is_name(at) && self.token(self.next_break(at)) == Equals => (
                "each case of a definition starts with the name that it defines",
                "I expected the name before this",
                "Write `case f 0 = ...`.",
            ),
            (_, By) if at > first + 1 => (
                "`by` stands between the name and the cases",
                "not after the parameters",
                "Write `Define f by all case f ?x = ...`.",
            ),
            _ => return self.pattern_after_let(start, at),
        };
        Some(Problem::error(message).label(self.span(at), label).help(help))
    }

    /// `Let first :: ?rest = xs.` and `Let "a" ++ ?rest = s.`
    fn pattern_after_let(&self, start: usize, at: usize) -> Option<Problem> {
        let is_list = matches!(self.token(start + 2), ColonColon | PlusPlus) && self.is_local();
        if !is_list || at > start + 2 || self.token(self.next_break(at)) != Equals {
            return None;
        }
        let problem = Problem::error(format!("`{}` cannot start with this pattern", self.text(start)))
            .label(self.span_between(start + 1, self.next_break(at)), "this takes a list apart")
            .help("Write `Match` for it, with a `?` before each name that is to get a value.");
        // A bare name may be meant to compare, or may lack its `?`.
        let is_plain = self.token(start + 1) != Name && !self.intended_closers.contains_key(&start);
        Some(if is_plain { problem.fix("Write `Match`", self.span(start), "Match") } else { problem })
    }

    /// The `else` at `at` belongs to a definition. Gives the error if no head follows it.
    pub fn else_without_head(&self, at: usize) -> Option<Problem> {
        let end = self.next_break(at + 2);
        let has_head = match self.token(at + 1) {
            Equals | FatArrow => false,
            Name | CapitalName => {
                matches!(self.token(end), Equals | Becomes | FatArrow | When) || self.token(end + 1) == Equals
            }
            token => {
                token.is_reserved_word() && !token.opens_construct() && !matches!(token, True | False | Not)
            }
        };
        let case = self.words_from(self.open.last()?.at).find(|&it| self.token(it) == Case);
        let name = case.filter(|_| !has_head)? + 1;
        // Several cases that are missing a closer may look like this too.
        if self.token(at + 1) == Name && self.text(at + 1) == self.text(name) && self.token(end) != Closer {
            return None;
        }
        let parameters = match self.token(name) {
            CapitalName => " ?.".to_owned(),
            _ => " ?"
                .repeat(self.words_from(name + 1).take_while(|&it| it < self.next_break(name + 1)).count()),
        };
        let head = format!("else {}{parameters} =", self.text(name));
        let written =
            self.span_between(at, at + 1 + usize::from(matches!(self.token(at + 1), Equals | FatArrow)));
        let problem = Problem::error("the `else` of a definition has a head, as each `case` has")
            .label(written, "the name and the parameters are missing");
        Some(problem.help(format!("Write `{head} ...`.")).fix(format!("Write `{head}`"), written, head))
    }

    fn unlike_choose(&self, start: usize, at: usize) -> Option<Problem> {
        let (written, meant) = match [1, 2, 3].map(|offset| self.token(start + offset)) {
            [By, All, _] => (self.span_between(start + 1, start + 3), "all"),
            [OpenCurly, All, CloseCurly] => (self.span_between(start + 1, start + 4), " all"),
            [Matching, All, _] => (self.span_between(start + 1, start + 3), "all matching"),
            [second, ..]
                if at == start + 1 + usize::from(second == All)
                    && self.token(self.next_break(at)) == Case =>
            {
                let problem = Problem::error("a `Choose` that takes a value apart needs `matching`")
                    .label(self.span(at), "I expected `matching` before this")
                    .help("Write `Choose matching value case pattern => ...`.");
                return Some(problem.fix("Add `matching`", self.span(at).at_start(), "matching "));
            }
            _ if self.token(at - 1) == Else && matches!(self.token(at), Binder | Wildcard) => {
                let problem = Problem::error("the `else` of a `Choose` has no pattern")
                    .label(self.span(at), "only a `case` has one")
                    .help("Write `case` for the `else`.");
                return Some(problem.fix("Write `case`", self.span(at - 1), "case"));
            }
            _ => return None,
        };
        let title = format!("Write `Choose {}`", meant.trim());
        let problem =
            Problem::error("`all` stands alone, straight after `Choose`").label(written, "not like this");
        Some(problem.help(format!("{title}.")).fix(title, written, meant))
    }

    /// A statement where only an expression can stand.
    fn statement_as_value(&self, at: usize) -> Option<Problem> {
        let before = self.token(at - 1);
        let is_condition =
            matches!(before, If | While | When) || before == Case && self.innermost() == Some(Choose);
        let needs_value = is_condition
            || matches!(
                before,
                Becomes | From | Matching | OpenSquare | OpenCurly | OpenShared | OpenNonshared
            );
        let (word, span) = (excerpt(self.text(at), "..."), self.span(at));
        let problem = Problem::error(format!("`{word}` is a statement, and gives no value"))
            .label(span, "a value is needed here");
        Some(match self.token(at) {
            _ if !needs_value || self.lexeme(at).starts_line => return None,
            CapitalName if self.open.iter().any(|it| holds_types(self.token(it.at))) => {
                return None;
            }
            CapitalName if matches!(self.token(at + 1), Name | Integer | Text | OpenRound | OpenSquare) => {
                self.gives_no_value(at)
            }
            CapitalName => self.capital_as_value(at),
            OpenCurly if is_condition => {
                let close = self.words_from(at).nth(1)? - 1;
                Problem::error("a condition has no braces here")
                    .label(self.span_between(at, close + 1), "braces make a test, which is a statement")
                    .help("Remove the braces.")
                    .fix("Remove the braces", span, self.spaced_out(at))
                    .fix("Remove the braces", self.span(close), self.spaced_out(close))
            }
            Match | Extract if is_condition => problem.help(format!(
                "To ask whether it succeeds, write `Try {word} ... . then ... else ... %Try`."
            )),
            Let | Define | Var | Match | Extract | Assign | For | While => problem
                .help("Move it up, or put it in parentheses with the value after it: `(Let x = 1. x + 1)`."),
            _ => return None,
        })
    }

    /// What to leave in place of the word at `at`, so that its neighbours stay apart.
    fn spaced_out(&self, at: usize) -> &'static str {
        if self.touches_previous(at) && self.touches_previous(at + 1) { " " } else { "" }
    }

    /// The error if all that the construct at `start` gives its name is a procedure's call, as in `Let y = Show n.`
    /// `call` is where that starts.
    pub fn call_as_value(&self, start: usize, call: usize) -> Option<Problem> {
        if !self.binds_result_of(start, call) {
            return None;
        }
        let (name, function) = (self.text(call), with_other_case(self.text(call)));
        let problem = self.gives_no_value(call);
        let is_defined =
            self.uses_of(call).any(|at| at > 0 && matches!(self.token(at - 1), Define | Let | Case));
        Some(if !is_defined && self.places_of(&function).next().is_some() {
            problem.help(format!("Did you mean the function `{function}`?")).fix(
                format!("Write `{function}`"),
                self.span(call),
                function,
            )
        } else if call == start + 3
            && self.token(start + 1) == Name
            && self.is_local()
            && self.uses_of(start + 1).next().is_none()
        {
            let naming = self.span(start).to(self.span(call).at_start());
            let title = format!("Call `{name}` on its own");
            problem
                .help(format!("{title}, with no `{}`.", self.text_of(naming).trim()))
                .fix(title, naming, "")
        } else {
            problem
        })
    }

    /// Whether the innermost construct, at `call`, is a procedure's call whose value a name or an operator takes.
    pub fn is_call_for_value(&self, call: usize) -> bool {
        let [.., outer, _] = self.open[..] else { return false };
        let before = self.token(outer.at.saturating_sub(1));
        let is_operand =
            self.token(outer.at) == OpenRound && (before.is_infix() || matches!(before, Dollar | Not));
        is_operand && call == outer.at + 1 && self.token(call) == CapitalName
            || self.binds_result_of(outer.at, call)
    }

    /// Whether a procedure's call comes straight after the `=` of a value's definition, or of a `Match`.
    fn binds_result_of(&self, start: usize, call: usize) -> bool {
        if call < start + 3 || self.token(call) != CapitalName || self.token(call - 1) != Equals {
            return false;
        }
        match (self.token(start), self.token(start + 1)) {
            (Let | Define, _) if self.token(call - 2) == Name => {
                call == start + 3 || self.token(call - 3) == Semicolon
            }
            (Match, _) | (Let | Define, OpenRound | OpenSquare | Binder) => {
                self.next_break(start + 1) + 1 == call
            }
            _ => false,
        }
    }

    pub fn gives_no_value(&self, call: usize) -> Problem {
        let name = excerpt(self.text(call), "...");
        Problem::error(format!("`{name}` is called as a procedure, and a procedure gives no value"))
            .label(self.span(call), "a value is needed here")
            .help(format!(
                "Call it as a statement of its own. If it is to give a value, make it a function: call it `{}`, \
                 with no full stop in its head.",
                with_other_case(name)
            ))
    }
}

fn holds_types(opener: Token) -> bool {
    matches!(opener, Expect | Assume | Abbrev | Species)
}
