//! Calls of functions and procedures, and the usual ways to get their arguments wrong.

use super::Checker;
use super::advice::Advice;
use super::arena::{Maker, Node, Type};
use super::clash::Reason;
use crate::Problem;
use crate::builtin::Primitive;
use crate::names::Binding;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Name};

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn application(&mut self, function: &'ast Expr, arguments: &'ast [Expr]) -> Type {
        let found = self.infer(function);
        let name = if let ExprKind::Name(name) = &function.kind { Some(name) } else { None };
        self.arguments(Callee { name, span: function.span }, found, arguments)
    }

    pub(super) fn call(&mut self, procedure: &'ast Name, argument: &'ast Expr) -> Type {
        // `Writeln.` is short for `Writeln [].`
        if argument.span == procedure.span && self.names.is_builtin(procedure, Primitive::Writeln) {
            return Type::UNIT;
        }
        let found = self.name(procedure);
        let callee = Callee { name: Some(procedure), span: procedure.span };
        let result = self.arguments(callee, found, std::slice::from_ref(argument));
        self.require(procedure.span, result, Type::UNIT, Reason::Must("the result of a procedure"));
        Type::UNIT
    }

    /// The parameter and result types of `function`, which is made a function if it is open, because of
    /// the code at `call`.
    pub(super) fn as_function(&mut self, function: Type, call: Span) -> Option<(Type, Type)> {
        if let Some(parts) = self.arena.parts(function, Maker::Function) {
            return Some((parts[0], parts[1]));
        }
        let (parameter, result) = (self.arena.fresh(), self.arena.fresh());
        let shape = self.arena.function(parameter, result);
        let cause = (!self.sources.is_library(call.file)).then_some(call);
        self.arena.unify_for(cause, function, shape).ok().map(|()| (parameter, result))
    }

    fn arguments(&mut self, callee: Callee<'ast>, mut function: Type, arguments: &'ast [Expr]) -> Type {
        let mistakes = self.mistakes;
        if let Some(name) = callee.name.filter(|name| self.names.lookup(name).is_none()) {
            for argument in arguments {
                let found = self.infer(argument);
                let container = self.container_in(found).map(String::from);
                self.containers.extend(container.map(|it| (name.span, it)));
            }
            return Type::UNKNOWN;
        }
        for (index, argument) in arguments.iter().enumerate() {
            let mistake = match self.as_function(function, callee.span.to(argument.span)) {
                Some((parameter, result)) => {
                    let Some(problem) = self.wrong_grouping(callee, parameter, result, &arguments[index..])
                    else {
                        self.check(argument, parameter, Reason::Argument(callee));
                        function = result;
                        continue;
                    };
                    problem
                }
                None if self.mistakes > mistakes || self.is_unknown_name(argument) => return Type::UNKNOWN,
                None => self.not_a_function(callee, function, index, argument),
            };
            self.report(mistake);
            for rest in &arguments[index..] {
                self.infer(rest);
            }
            return Type::UNKNOWN;
        }
        function
    }

    /// The error if a tuple is given one member at a time, or curried arguments as a tuple.
    fn wrong_grouping(
        &self,
        callee: Callee,
        parameter: Type,
        result: Type,
        arguments: &[Expr],
    ) -> Option<Problem> {
        let name = &callee.name?.text;
        let all = arguments[0].span.to(arguments[arguments.len() - 1].span);
        let quoted =
            |members: &[Expr]| members.iter().map(|it| self.quote(it.span, "...")).collect::<Vec<_>>();
        let rewritten = |problem, call: String| Advice::write("", callee.span.to(all), call).add_to(problem);
        let wanted_members = self.arena.parts(parameter, Maker::Tuple).map(|members| members.len());
        match &arguments[0].kind {
            ExprKind::Tuple(members)
                if members.len() > 1 && wanted_members.is_none() && !self.arena.is_open(parameter) =>
            {
                (arguments.len() == 1 && self.arity(result) + 1 >= members.len()).then(|| {
                    let spaced: Vec<String> = (members.iter().zip(quoted(members)))
                        .map(|(member, text)| match member.kind {
                            ExprKind::Apply(..) | ExprKind::Chain(..) | ExprKind::Prefix(..)
                                if !text.starts_with('(') =>
                            {
                                format!("({text})")
                            }
                            _ => text.to_owned(),
                        })
                        .collect();
                    let problem = Problem::error(format!(
                        "`{name}` takes its arguments one after another, not as a tuple"
                    ))
                    .label(all, "this is one argument, a tuple");
                    rewritten(problem, format!("{name} {}", spaced.join(" ")))
                })
            }
            ExprKind::Tuple(_) => None,
            _ => {
                let is_spread = wanted_members == Some(arguments.len()) && arguments.len() > 1;
                let may_take_more = self.arity(result) > 0
                    || self.arena.is_open(result) && self.could_be_tuple(&arguments[0]);
                (is_spread && !may_take_more).then(|| {
                    let problem =
                        Problem::error(format!("`{name}` takes its arguments together, as a tuple"))
                            .label(all, format!("these are {} separate arguments", arguments.len()));
                    rewritten(problem, format!("{name}({})", quoted(arguments).join(", ")))
                })
            }
        }
    }

    /// Whether `argument` may be the whole tuple, of a function whose result then takes the rest.
    fn could_be_tuple(&self, argument: &Expr) -> bool {
        match &argument.kind {
            ExprKind::Literal(_) | ExprKind::List(_) => false,
            ExprKind::Name(name) => {
                let scheme = self.names.lookup(name).and_then(|id| self.schemes[id.0 as usize]);
                scheme.is_none_or(|it| self.arena.maker(it.body).is_none_or(|maker| maker == Maker::Tuple))
            }
            _ => true,
        }
    }

    fn is_unknown_name(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Name(name) if self.names.lookup(name).is_none())
    }

    fn arity(&self, function: Type) -> usize {
        let results =
            std::iter::successors(Some(function), |&it| Some(self.arena.parts(it, Maker::Function)?[1]));
        results.take(crate::limits::MAX_TYPE_DEPTH).count() - 1
    }

    pub(super) fn not_a_function(
        &self,
        callee: Callee,
        found: Type,
        taken: usize,
        argument: &Expr,
    ) -> Problem {
        let code = self.sources.code(callee.span.file);
        let before = code[..argument.span.start as usize].trim_end_matches([' ', '\t']);
        let help = match self.arena.node(found) {
            _ if before.ends_with('\n') => {
                "A full stop, a comma or an operator is probably missing at the end of the line before."
            }
            _ if taken == 0 && matches!(&argument.kind, ExprKind::Tuple(members) if members.is_empty()) => {
                "It is a value already, so leave out the `()`."
            }
            Node::Made(Maker::Box, _) => "To use a box's content, write `!` before it.",
            Node::Made(Maker::Collection, _)
                if matches!(argument.kind, ExprKind::List(_) | ExprKind::Tuple(_)) =>
            {
                "A member is found with `#`, counting from 1: `xs#i`, `m#(i, j)`."
            }
            _ if taken > 0 => {
                "If it belongs to the argument before it, put the two in parentheses: `f(g x)`."
            }
            _ => "Two values side by side are a call. A comma or an operator may be missing.",
        };
        let subject = callee.name.map_or("this".into(), |name| format!("`{}`", name.text));
        let problem = if taken == 0 {
            Problem::error(format!("{subject} is {}, not a function", self.describe(found)))
                .label(callee.span, "this is called")
                .label(argument.span, "with this argument")
        } else {
            let takes = crate::wording::counted(taken, "argument");
            Problem::error(format!("{subject} is given too many arguments"))
                .label(argument.span, "this one is left over")
                .label(callee.span, format!("this takes {takes}, and gives {}", self.describe(found)))
        };
        problem.help(self.hidden_function(callee.name).unwrap_or(help.into()))
    }

    /// Advice, if the name hides a function or a part that has the same name.
    pub(super) fn hidden_function(&self, name: Option<&Name>) -> Option<String> {
        let Binding { name, hides, .. } = self.names.binding(self.names.lookup(name?)?);
        let hidden = self.schemes[hides.as_ref()?.0 as usize]?;
        (self.arena.maker(hidden.body) == Some(Maker::Function)).then(|| {
            format!("Here `{0}` is a value of your own, which hides the function `{0}`. Call that value something else.", name.text)
        })
    }
}

#[derive(Clone, Copy)]
pub struct Callee<'ast> {
    pub name: Option<&'ast Name>,
    pub span: Span,
}
