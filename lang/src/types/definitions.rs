//! Definitions, at the top level and in bodies: where types become polymorphic.

use rustc_hash::FxHashMap;

use super::annotations::VariableKind;
use super::arena::{GLOBAL_LEVEL, Maker, TOP_LEVEL, Type};
use super::clash::Reason;
use super::{Checker, Scheme, groups};
use crate::Problem;
use crate::limits::{MAX_TYPE_DEPTH, MAX_TYPE_PARTS};
use crate::names::BindingId;
use crate::source::Span;
use crate::syntax::ast::*;

impl<'ast> Checker<'_, 'ast> {
    pub(super) fn package(&mut self, package: &'ast Package) {
        let definitions: Vec<(BindingId, &Definition)> = (package.declarations.iter())
            .filter_map(|it| match it {
                Declaration::Definition(it) => Some((self.names.lookup(&it.name)?, it)),
                _ => None,
            })
            .collect();
        // A definition whose type is stated can be used before it is checked, so it puts no constraint on the
        // order.
        let inferred =
            definitions.iter().enumerate().filter(|(_, (id, _))| self.names.binding(*id).expected.is_none());
        let index_of: FxHashMap<BindingId, usize> = inferred.map(|(index, (id, _))| (*id, index)).collect();
        let uses =
            |id| self.names.binding(id).uses.iter().filter_map(|used| index_of.get(used).copied()).collect();
        let edges: Vec<Vec<usize>> = definitions.iter().map(|&(id, _)| uses(id)).collect();
        for group in groups::components(&edges) {
            self.group(&group.into_iter().map(|index| definitions[index]).collect::<Vec<_>>());
        }

        for declaration in &package.declarations {
            self.arena.level = TOP_LEVEL;
            match declaration {
                Declaration::Execute { body, .. } => {
                    self.check(body, Type::UNIT, Reason::Statements("an `Execute`"))
                }
                Declaration::Example(claim) => self.example(claim),
                Declaration::Assume(assume) => self.assume(assume),
                _ => {}
            }
            self.settle_overloading();
        }
    }

    /// Top-level definitions that use one another.
    fn group(&mut self, members: &[(BindingId, &'ast Definition)]) {
        let mistakes = self.mistakes;
        self.arena.level = TOP_LEVEL;
        let types: Vec<(Type, Reason)> = members.iter().map(|&(id, _)| self.begin_binding(id)).collect();
        for (&(_, definition), &(its_type, reason)) in members.iter().zip(&types) {
            self.definition_body(definition, its_type, reason);
        }
        self.settle_overloading();

        self.arena.level = GLOBAL_LEVEL;
        for (&(id, definition), &(its_type, _)) in members.iter().zip(&types) {
            if self.can_be_polymorphic(definition) {
                continue;
            }
            self.arena.lower_levels(its_type, GLOBAL_LEVEL);
            if let Some(expect) = self.names.binding(id).expected
                && self.schemes[id.0 as usize].is_some_and(|scheme| scheme.is_polymorphic)
            {
                self.report(only_one_type(definition, expect));
            }
        }
        for (&(id, _), &(its_type, _)) in members.iter().zip(&types) {
            if self.names.binding(id).expected.is_none() {
                self.finish_binding(id, its_type, mistakes);
            }
        }
    }

    pub(super) fn local_definition(&mut self, definition: &'ast Definition) {
        let Some(id) = self.names.lookup(&definition.name) else { return };
        let mistakes = self.mistakes;
        let extra_level = u32::from(self.can_be_polymorphic(definition));
        self.arena.level += extra_level;
        let (its_type, reason) = self.begin_binding(id);
        self.definition_body(definition, its_type, reason);
        self.arena.level -= extra_level;
        self.finish_binding(id, its_type, mistakes);
    }

    /// The type that an `Expect` or `Assume` gives a new binding, or else a fresh one, with the reason.
    pub(super) fn begin_binding(&mut self, id: BindingId) -> (Type, Reason<'ast>) {
        let binding = self.names.binding(id);
        let stated = |word, written: &TypeExpr| Reason::Stated {
            word,
            name: binding.name.span,
            written: written.span,
        };
        // A mistake in a written type was reported where the type is written, so it is not reported again here.
        let known_problems = self.problems.len();
        let assumed = binding.assumed.map(|it| (self.written(it, VariableKind::Fresh), stated("Assume", it)));
        let expected = binding
            .expected
            .map(|it| (self.written(&it.expected, VariableKind::Rigid), stated("Expect", &it.expected)));
        self.problems.truncate(known_problems);

        if let Some((assumed, reason)) = assumed {
            self.note_assumed_naturals(id, assumed);
            if let Some((expected, _)) = expected {
                self.require(binding.name.span, expected, assumed, reason);
            }
        }
        let (body, reason) =
            expected.or(assumed).unwrap_or_else(|| (self.arena.fresh(), Reason::Uses(binding.name.span)));
        self.schemes[id.0 as usize].get_or_insert(Scheme { body, is_polymorphic: false });
        (body, reason)
    }

    fn finish_binding(&mut self, id: BindingId, body: Type, earlier_mistakes: usize) {
        let is_polymorphic = self.arena.generalise(body);
        self.check_size(self.names.binding(id).name.span);
        let is_doubtful = self.mistakes > earlier_mistakes;
        self.schemes[id.0 as usize] =
            Some(Scheme { body: if is_doubtful { Type::UNKNOWN } else { body }, is_polymorphic });
    }

    fn definition_body(&mut self, definition: &'ast Definition, expected: Type, reason: Reason<'ast>) {
        let name = &definition.name;
        match &definition.kind {
            DefinitionKind::Value(value) => self.check(value, expected, reason),
            DefinitionKind::Function(function) => {
                self.function(function, name.span, Some(name), expected, reason)
            }
            DefinitionKind::Var(var) => {
                let content = self.arena.fresh();
                let mut whole = self.arena.make(Maker::Box, &[content]);
                for size in &var.sizes {
                    self.check(size, Type::INTEGER, Reason::Must("the number of boxes"));
                    whole = self.arena.list(whole);
                }
                self.require(name.span, whole, expected, reason);
                self.check(&var.initial, content, reason);
            }
        }
    }

    /// A named function or a lambda.
    pub(super) fn function(
        &mut self,
        function: &'ast Function,
        span: Span,
        name: Option<&Name>,
        expected: Type,
        reason: Reason<'ast>,
    ) {
        let parameters: Vec<Type> =
            function.clauses[0].parameters.iter().map(|_| self.arena.fresh()).collect();
        let is_procedure = name.is_some_and(|name| name.text.starts_with(char::is_uppercase));
        let result = if is_procedure { Type::UNIT } else { self.arena.fresh() };
        let whole =
            parameters.iter().rfold(result, |result, &parameter| self.arena.function(parameter, result));
        self.require(span, whole, expected, reason);
        let result_reason = if is_procedure { Reason::Statements("a procedure") } else { reason };
        self.cases(function, &parameters, reason, result, result_reason);
    }

    pub(super) fn cases(
        &mut self,
        function: &'ast Function,
        parameters: &[Type],
        parameter_reason: Reason<'ast>,
        result: Type,
        result_reason: Reason<'ast>,
    ) {
        let first = &function.clauses[0];
        let open_parameters: Vec<bool> = parameters.iter().map(|&it| self.arena.is_open(it)).collect();
        let later_reason = self.reason_for_later(result, result_reason, &first.body, "cases");
        for (index, clause) in function.clauses.iter().enumerate() {
            for (at, pattern) in clause.parameters.iter().enumerate() {
                let as_first = Reason::SameAs { first: first.parameters[at].span, what: "patterns" };
                let reason = if index > 0 && open_parameters[at] { as_first } else { parameter_reason };
                self.pattern(pattern, parameters[at], reason);
            }
            if let Some(guard) = &clause.guard {
                self.check(guard, Type::BOOLEAN, Reason::Must("a guard"));
            }
            self.check(&clause.body, result, if index == 0 { result_reason } else { later_reason });
        }
    }

    pub(super) fn assume(&mut self, assume: &'ast Assume) {
        self.written(&assume.assumed, VariableKind::Fresh);
        self.check_size(assume.assumed.span);
    }

    fn example(&mut self, claim: &'ast Expr) {
        match &claim.kind {
            ExprKind::Chain(left, links)
                if let [link @ Link { operator: Infix::Compare(_), .. }] = &links[..] =>
            {
                let sides = self.comparison(left, link);
                self.shown.push((link.span, sides));
            }
            _ => self.check(claim, Type::BOOLEAN, Reason::Must("an `Example`")),
        }
    }

    /// Whether making the value has no effect, such as making a box. Only then is it safe to give each use its
    /// own type.
    fn can_be_polymorphic(&self, definition: &Definition) -> bool {
        match &definition.kind {
            DefinitionKind::Function(function) => !function.is_remembered,
            DefinitionKind::Var(_) => false,
            DefinitionKind::Value(value) => self.is_plain_value(value),
        }
    }

    fn is_plain_value(&self, value: &Expr) -> bool {
        use ExprKind::*;
        let all_plain = |members: &[Expr]| members.iter().all(|member| self.is_plain_value(member));
        match &value.kind {
            Literal(_) | Name(_) | Lambda(_) | InfixValue(..) | PrefixValue(..) => true,
            Prefix(crate::syntax::ast::Prefix::Negate, _, operand) => matches!(operand.kind, Literal(_)),
            List(members) | Tuple(members) => all_plain(members),
            Apply(function, parts) => {
                matches!(&function.kind, Name(name) if self.names.variant(name).is_some()) && all_plain(parts)
            }
            Chain(first, links) => {
                self.is_plain_value(first)
                    && links.iter().all(|link| {
                        matches!(link.operator, Infix::Cons) && self.is_plain_value(&link.operand)
                    })
            }
            _ => false,
        }
    }

    /// Reports, the first time, that the work on `span` went past a limit.
    pub(super) fn check_size(&mut self, span: Span) {
        if self.arena.is_exhausted() && !std::mem::replace(&mut self.reported_size, true) {
            let problem = Problem::error("the type of this is too large to check")
                .label(span, "the types grow too fast here")
                .note(format!(
                    "Written out, a type may have {MAX_TYPE_PARTS} parts, and nest {MAX_TYPE_DEPTH} deep."
                ))
                .help("Use a list or a `Species` in place of ever larger tuples or functions.");
            self.problems.push(problem);
        }
    }
}

/// The error for a definition that cannot be polymorphic, and is expected to be.
fn only_one_type(Definition { name, kind }: &Definition, expect: &Expect) -> Problem {
    let (reason, label, help) = match kind {
        DefinitionKind::Function(_) => (
            "is remembered",
            "one table holds all its arguments and results",
            "State a type with no variables, or move the remembered function inside one that is not.",
        ),
        _ => (
            "is computed once",
            "only a function or a plain constant can have many",
            "State a type with no variables. If it is a function, give it a parameter.",
        ),
    };
    Problem::error(format!("`{}` {reason}, so it has only one type", name.text))
        .label(name.span, label)
        .label(expect.expected.span, "this asks for any type")
        .help(help)
}
