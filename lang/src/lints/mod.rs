//! Warnings about programs that are legal but probably not what was meant.

mod coverage;
mod first_way;
mod marks;
mod slips;
mod stale;
mod unused;
mod usefulness;

use rustc_hash::FxHashSet;

use crate::deeds::Deeds;
use crate::limits::MAX_ERRORS;
use crate::load::{Role, Unit};
use crate::names::Names;
use crate::source::Span;
use crate::syntax::ast::{Declaration, Definition, DefinitionKind, Expr, ExprKind, Function, Item, Name};
use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::types::Typing;
use crate::{Problem, Sources};
pub use marks::forgotten_marks;
pub use unused::unused_names;

/// Warns of code that compiles and is nearly always wrong, in the main file or the newest entry at the prompt. Such a
/// program gives a wrong answer, so every compilation does this.
pub fn likely_slips<'ast>(
    units: &'ast [Unit],
    names: &Names<'ast>,
    typing: &Typing,
    sources: &Sources,
    problems: &mut Vec<Problem>,
) {
    let is_own = |unit: &&Unit| matches!(unit.role, Role::Program | Role::Entry { .. });
    let Some(unit) = units.last().filter(is_own) else { return };
    unused::lets_meant_as_assignments(unit, names, problems);
    unused::binders_meant_as_comparisons(unit, names, problems);
    let own = names.bindings.iter().filter(|it| !sources.is_library(it.name.span.file));
    let mut linter = Linter {
        unit,
        names,
        typing,
        sources,
        own_names: own.map(|it| &*it.name.text).collect(),
        deeds: Deeds::new(names, typing),
        suspects: Vec::new(),
        collections: Vec::new(),
        problems,
    };
    for declaration in &unit.package.declarations {
        match declaration {
            Declaration::Definition(definition) => linter.definition(definition, None),
            Declaration::Execute { body, .. } => linter.expr(body, None),
            // An `Example` gets no warnings, since it may be there to demonstrate one of these slips.
            _ => {}
        }
    }
    linter.collections();
    linter.stale_answers(units);
}

struct Linter<'run, 'ast> {
    unit: &'run Unit,
    names: &'run Names<'ast>,
    typing: &'run Typing,
    sources: &'run Sources,
    own_names: FxHashSet<&'run str>,
    deeds: Deeds<'run, 'ast>,
    suspects: Vec<first_way::Suspect<'ast>>,
    /// Each `[: :]` and its body. They are looked at last, when all the suspects are known.
    collections: Vec<(Span, &'ast Expr)>,
    problems: &'run mut Vec<Problem>,
}

/// The cases of a definition or a `Choose matching`, of which the first that fits is taken.
#[derive(Clone, Copy)]
struct Cases<'ast> {
    function: &'ast Function,
    /// None for a `Choose`.
    name: Option<&'ast Name>,
    /// The name, or the value that a `Choose` matches.
    span: Span,
    /// The innermost function that they define or stand in.
    within: Option<&'ast Name>,
}

impl<'run, 'ast> Linter<'run, 'ast> {
    fn definition(&mut self, definition: &'ast Definition, mut within: Option<&'ast Name>) {
        if let Definition { name, kind: DefinitionKind::Function(function) } = definition {
            within = Some(name);
            self.cases(Cases { function, name: within, span: name.span, within });
        }
        definition.each_part(&mut |part| self.expr(part, within));
    }

    fn expr(&mut self, expr: &'ast Expr, within: Option<&'ast Name>) {
        match &expr.kind {
            _ if self.has_said_enough() => return,
            ExprKind::ChooseMatching(subject, function) => {
                self.cases(Cases { function, name: None, span: subject.span, within })
            }
            ExprKind::Choose(choose) if !choose.all => self.unreachable_conditions(choose),
            ExprKind::For(it) => self.problems.extend(self.first_way_in_loop(it)),
            ExprKind::Collect(body) => self.collections.push((expr.span, body)),
            _ => self.problems.extend(self.slip(expr)),
        }
        for item in expr.items() {
            match item {
                Item::Definition(definition) => self.definition(definition, within),
                _ => item.each_part(&mut |part| self.expr(part, within)),
            }
        }
        match &expr.kind {
            ExprKind::Body(_) => {}
            ExprKind::Try(it) => it.then.iter().chain(&it.otherwise).for_each(|part| self.expr(part, within)),
            _ => expr.each_part(&mut |part| self.expr(part, within)),
        }
    }

    fn cases(&mut self, cases: Cases<'ast>) {
        if !cases.function.all && !self.has_said_enough() {
            self.unreachable_cases(cases);
            self.missed_values(cases);
            self.first_way_in_cases(cases);
        }
    }

    fn collections(&mut self) {
        for (span, body) in std::mem::take(&mut self.collections) {
            if !self.has_said_enough() && !self.gathers_first_way(span, body) {
                let problem = self.one_result(span, body);
                self.problems.extend(problem);
            }
        }
    }

    fn has_said_enough(&self) -> bool {
        self.problems.len() > MAX_ERRORS
    }

    fn is_library(&self, name: &Name) -> bool {
        self.names
            .lookup(name)
            .is_some_and(|id| self.sources.is_library(self.names.binding(id).name.span.file))
    }

    fn is_at_prompt(&self) -> bool {
        matches!(self.unit.role, Role::Entry { .. })
    }

    fn code(&self) -> &'run str {
        self.sources.code(self.unit.file)
    }

    fn text(&self, span: Span) -> &'run str {
        &self.code()[span.range()]
    }

    /// The tree does not keep words such as `case`, so this reads the code again.
    fn word_before(&self, span: Span) -> Option<(&'run str, Span)> {
        let before = words(&self.code()[..span.start as usize]);
        let (_, word) = before.filter(|(token, _)| *token != Token::Comment).last()?;
        let word = Span { start: word.start as u32, end: word.end as u32, ..span };
        Some((self.text(word), word))
    }
}
