//! A remembered function that reads a box which changes, and so gives answers that are out of date.
//!
//! Two uses of a box are fine, and get no warning. The function may change a box without looking in it, to count its
//! calls. And a box may be filled before the first call, from the input say, and then be left alone. So the code that
//! can call the function is laid out as a row of *steps*, and a change counts only between the first call and the last.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Linter;
use crate::Problem;
use crate::deeds::{Deed, mentions};
use crate::load::{Role, Unit};
use crate::names::BindingId;
use crate::source::Span;
use crate::syntax::ast::{
    Declaration, Definition, DefinitionKind, Expr, ExprKind, Infix, Item, Name, Pattern, PatternKind, Prefix,
    Sharing, Var,
};

/// How many calls of procedures are laid out as the steps of their bodies. Any other call is one step.
const MOST_OPENED: usize = 20;

/// How many boxes are followed through the program, for all remembered functions together.
const MOST_FOLLOWED: usize = 100;

/// For each name of a box, the names that are given that box, or a box that it holds.
type Aliases = FxHashMap<BindingId, Vec<BindingId>>;

/// The steps that can call a function.
struct Steps<'ast> {
    code: Vec<&'ast Expr>,
    /// False if someone else will call them, in any order.
    are_in_order: bool,
}

impl<'ast> Linter<'_, 'ast> {
    pub(super) fn stale_answers(&mut self, units: &'ast [Unit]) {
        let own = units.iter().filter(|unit| unit.role != Role::Library);
        let declarations = Vec::from_iter(own.flat_map(|unit| &unit.package.declarations));
        let mut code = Vec::new();
        declarations
            .iter()
            .for_each(|it| it.each_part(&mut |part| part.each_within(&mut |it| code.push(it))));

        // Each with the statements after it, if it is local.
        let mut remembered: Vec<(&Definition, Option<&[Item]>)> = Vec::new();
        for declaration in &declarations {
            if let Declaration::Definition(definition) = declaration {
                remembered.extend(self.remembers(definition).then_some((definition, None)));
            }
        }
        for items in code.iter().map(|expr| expr.items()) {
            for (index, item) in items.iter().enumerate() {
                if let Item::Definition(definition) = item {
                    remembered.extend(
                        self.remembers(definition).then_some((definition, Some(&items[index + 1..]))),
                    );
                }
            }
        }
        if remembered.is_empty() {
            return;
        }

        let (aliases, mut boxes_left) = (self.aliases(&code), MOST_FOLLOWED);
        for (function, later) in remembered {
            let mut body = Vec::new();
            function.each_part(&mut |part| body.push(part));
            let body = self.deeds.reached(&body);
            for outer in self.outer_boxes(function, &body) {
                let Some(left) = boxes_left.checked_sub(1) else { return };
                boxes_left = left;
                let holders = spread([outer], |id| aliases.get(&id).map_or(&[], Vec::as_slice));
                let Some(read) = self.read_of(&body, &holders) else { continue };
                let steps = self.steps(later, &declarations);
                let harmless = self.harmless_changes(function, &body, outer);
                if let Some(change) = self.change_between_calls(&steps, function, &holders, &harmless) {
                    self.problems.push(self.stale(function, outer, read, change));
                    break;
                }
            }
        }
    }

    /// Whether it is a `Define{memo}`, or a name for `tabled f`.
    fn remembers(&self, definition: &Definition) -> bool {
        match &definition.kind {
            DefinitionKind::Function(function) => function.is_remembered,
            DefinitionKind::Value(Expr { kind: ExprKind::Apply(function, arguments), .. }) => {
                let is_tabled =
                    |it: &Name| matches!(&*it.text, "tabled" | "tabledLeast") && self.is_library(it);
                arguments.len() == 1 && mentions(function).any(is_tabled)
            }
            _ => false,
        }
    }

    /// The boxes that `body` uses and that outlive a call of `function`.
    fn outer_boxes(&self, function: &Definition, body: &[&Expr]) -> Vec<BindingId> {
        let names = self.names;
        let captures = |id| names.captures.get(&names.binding(id).name.span).map_or(&[][..], Vec::as_slice);
        let mut start = Vec::from_iter(names.lookup(&function.name));
        if let DefinitionKind::Value(value) = &function.kind {
            let is_outer = |id: &BindingId| !value.span.has_start_of(names.binding(*id).name.span);
            value.each_within(&mut |it| {
                start.extend(mentions(it).filter_map(|it| names.lookup(it)).filter(is_outer))
            });
        }
        let captured = spread(start, captures);
        let used = body.iter().flat_map(|it| mentions(it)).filter_map(|it| self.as_box(it));
        let mut boxes =
            Vec::from_iter(used.filter(|id| !names.binding(*id).is_local() || captured.contains(id)));
        boxes.sort_unstable();
        boxes.dedup();
        boxes
    }

    /// The places in a function's own `body` at which a change to `outer` is unlikely to be seen by another call.
    fn harmless_changes(&self, function: &Definition, body: &[&Expr], outer: BindingId) -> FxHashSet<Span> {
        let (id, outer) = (self.names.lookup(&function.name), self.names.binding(outer));
        let recurs = body.iter().flat_map(|it| mentions(it)).any(|it| self.names.lookup(it) == id);
        let is_harmless = match outer.definition() {
            // The end of the call undoes it.
            Some(DefinitionKind::Var(Var { sharing: Sharing::Nonshared, .. })) => !recurs,
            // The value that has this part may have been made in the call.
            _ => outer.is_part(),
        };
        body.iter().filter(|_| is_harmless).map(|it| it.span).collect()
    }

    /// Where `code` looks in the box. In `Assign b := !b + 1.`, what it sees goes nowhere else.
    fn read_of(&mut self, code: &[&'ast Expr], holders: &FxHashSet<BindingId>) -> Option<Span> {
        let mut change = None::<Span>;
        for &expr in code {
            // The parts of an expression come straight after it.
            if change.is_some_and(|it| it.to(expr.span) == it && it.file == expr.span.file) {
                continue;
            } else if self.does(expr, Deed::Assign, holders) {
                change = Some(expr.span);
            } else if self.does(expr, Deed::Look, holders) {
                return Some(expr.span);
            }
        }
        None
    }

    /// Whether the expression itself assigns to the box, or looks in it, or has the library do so.
    fn does(&mut self, expr: &'ast Expr, deed: Deed, holders: &FxHashSet<BindingId>) -> bool {
        let operands: Vec<&Expr> = match &expr.kind {
            ExprKind::Assign(target, _) if deed == Deed::Assign => vec![target],
            ExprKind::Prefix(Prefix::Content, _, inner) if deed == Deed::Look => vec![inner],
            ExprKind::Call(name, argument) if self.is_library(name) => vec![argument],
            ExprKind::Apply(function, arguments) if mentions(function).any(|it| self.is_library(it)) => {
                arguments.iter().collect()
            }
            ExprKind::Chain(first, links) if mentions(expr).any(|it| self.is_library(it)) => {
                [&**first].into_iter().chain(links.iter().map(|link| &link.operand)).collect()
            }
            _ => return false,
        };
        operands.iter().flat_map(|it| self.boxes_in(it)).any(|id| holders.contains(&id))
            && self.deeds.may_do(expr, &[deed])
    }

    /// The names from which the value of `expr` may have a box.
    fn boxes_in(&self, expr: &Expr) -> Vec<BindingId> {
        match &expr.kind {
            ExprKind::Name(name) => self.as_box(name).into_iter().collect(),
            ExprKind::Chain(first, links) if matches!(links[0].operator, Infix::Index) => {
                self.boxes_in(first)
            }
            ExprKind::Apply(function, parts) if mentions(function).all(|it| !self.is_own_function(it)) => {
                parts.iter().chain([&**function]).flat_map(|it| self.boxes_in(it)).collect()
            }
            ExprKind::Tuple(parts) => parts.iter().flat_map(|it| self.boxes_in(it)).collect(),
            _ => Vec::new(),
        }
    }

    fn aliases(&self, code: &[&Expr]) -> Aliases {
        let mut aliases = Aliases::default();
        let mut give = |names: Vec<&Name>, value: &Expr| {
            let Some(&source) = self.boxes_in(value).first() else { return };
            aliases.entry(source).or_default().extend(names.into_iter().filter_map(|it| self.as_box(it)));
        };
        for expr in code {
            for item in expr.items() {
                match item {
                    Item::Definition(Definition { name, kind: DefinitionKind::Value(value) }) => {
                        give(vec![name], value)
                    }
                    Item::Match(pattern, value) => give(pattern.binders(), value),
                    _ => {}
                }
            }
            let (callee, arguments) = match &expr.kind {
                ExprKind::For(it) => {
                    give(it.pattern.binders(), &it.members);
                    continue;
                }
                ExprKind::Call(name, argument) => (Some(name), std::slice::from_ref(&**argument)),
                ExprKind::Apply(function, arguments) => (mentions(function).next(), &arguments[..]),
                _ => continue,
            };
            if let Some(DefinitionKind::Function(function)) = callee.and_then(|it| self.own_definition(it))
                && arguments.iter().any(|it| !self.boxes_in(it).is_empty())
            {
                let pairs = function
                    .clauses
                    .iter()
                    .take(MOST_FOLLOWED)
                    .flat_map(|it| it.parameters.iter().zip(arguments));
                pairs.flat_map(paired).for_each(|(pattern, value)| give(pattern.binders(), value));
            }
        }
        aliases
    }

    /// The steps after a local definition, or else those of the whole program.
    fn steps(&self, later: Option<&'ast [Item]>, declarations: &[&'ast Declaration]) -> Steps<'ast> {
        let (mut code, mut calls_left) = (Vec::new(), MOST_OPENED);
        let mut add = |expr| self.add_steps(expr, &mut code, &mut calls_left);
        if let Some(items) = later {
            items.iter().filter(|it| !defines_function(it)).for_each(|item| item.each_part(&mut add));
            return Steps { code, are_in_order: true };
        }
        let executes = || declarations.iter().filter(|it| matches!(it, Declaration::Execute { .. }));
        let are_in_order = self.is_at_prompt() || executes().next().is_some();
        for declaration in declarations {
            if let Declaration::Definition(definition) = declaration
                && !(are_in_order && matches!(definition.kind, DefinitionKind::Function(_)))
            {
                definition.each_part(&mut add);
            }
        }
        let runs = |it: &&&Declaration| matches!(it, Declaration::Execute { keyword, .. } if keyword.file == self.unit.file);
        executes().filter(runs).for_each(|execute| execute.each_part(&mut add));
        Steps { code, are_in_order }
    }

    fn add_steps(&self, expr: &'ast Expr, steps: &mut Vec<&'ast Expr>, calls_left: &mut usize) {
        let mut parts = Vec::new();
        match &expr.kind {
            ExprKind::Body(_) | ExprKind::Try(_) => {
                let items = expr.items().iter().filter(|it| !defines_function(it));
                items.for_each(|item| item.each_part(&mut |part| parts.push(part)));
                if let ExprKind::Try(it) = &expr.kind {
                    parts.extend(it.then.iter().chain(&it.otherwise));
                }
            }
            ExprKind::If(_) => expr.each_part(&mut |part| parts.push(part)),
            ExprKind::Call(name, argument)
                if *calls_left > 0
                    && let Some(DefinitionKind::Function(procedure)) = self.own_definition(name)
                    && let [only] = &procedure.clauses[..] =>
            {
                *calls_left -= 1;
                parts.extend([&**argument].into_iter().chain(&only.guard).chain([&only.body]));
            }
            _ => return steps.push(expr),
        }
        parts.into_iter().for_each(|part| self.add_steps(part, steps, calls_left));
    }

    fn change_between_calls(
        &mut self,
        steps: &Steps<'ast>,
        function: &Definition,
        holders: &FxHashSet<BindingId>,
        harmless: &FxHashSet<Span>,
    ) -> Option<Span> {
        let (names, id) = (self.names, self.names.lookup(&function.name));
        let (mut is_called, mut may_repeat, mut change) = (false, !steps.are_in_order, None);
        for &step in &steps.code {
            let code = self.deeds.reached(&[step]);
            let calls = code.iter().flat_map(|it| mentions(it)).any(|it| names.lookup(it) == id);
            is_called |= calls || !steps.are_in_order;
            // After a fork, backtracking can run any of the later steps again.
            may_repeat = may_repeat || self.deeds.may_do(step, &[Deed::Fork]);
            if (is_called || may_repeat) && change.is_none() {
                let mut lasting = code.into_iter().filter(|it| !harmless.contains(&it.span));
                change = lasting.find(|it| self.does(it, Deed::Assign, holders)).map(|it| it.span);
            }
            // At the prompt, the next entry may be a call. What an earlier one did has had its warning.
            if self.is_at_prompt() {
                change = change.filter(|it| is_called && it.file == self.unit.file);
            }
            if change.is_some() && (calls || is_called && (may_repeat || self.is_at_prompt())) {
                return change;
            }
        }
        None
    }

    fn stale(&self, function: &Definition, outer: BindingId, read: Span, change: Span) -> Problem {
        let (name, outer_name) = (&function.name.text, &self.names.binding(outer).name.text);
        let mut labels = [(read, "read only the first time for each argument"), (change, "changed here")];
        labels.sort_by_key(|(span, _)| span.file != self.unit.file);
        let problem =
            Problem::warning(format!("`{name}` remembers its answers, but `{outer_name}` can change"));
        let problem = labels.into_iter().fold(problem, |problem, (span, text)| problem.label(span, text));
        let problem = problem.label(function.name.span, "so this can give an answer that is out of date");
        problem.help(match &function.kind {
            DefinitionKind::Function(_) if self.typing.is_box(outer) => format!(
                "Give `{name}` the content as one more parameter, and pass `!{outer_name}` in each call. Or remove `{{memo}}`."
            ),
            DefinitionKind::Function(_) => format!(
                "Remove `{{memo}}`. Or define `{name}` in a body, after `{outer_name}` has changed: it starts afresh there."
            ),
            _ => format!("Define `{name}` again after each change of `{outer_name}`, so that it starts afresh."),
        })
    }

    /// The binding of one of the program's own names, if it is a box or a hash table, or a collection of them.
    /// A named part stands for that part of every value.
    fn as_box(&self, name: &Name) -> Option<BindingId> {
        let id = self.names.lookup(name).filter(|_| !self.is_library(name))?;
        let is_value = !self.typing.is_function(id) || self.names.binding(id).is_part();
        (is_value && self.typing.holds_box(id)).then_some(id)
    }

    fn is_own_function(&self, name: &Name) -> bool {
        matches!(self.own_definition(name), Some(DefinitionKind::Function(_)))
    }

    fn own_definition(&self, name: &Name) -> Option<&'ast DefinitionKind> {
        self.names.binding(self.names.lookup(name)?).definition().filter(|_| !self.is_library(name))
    }
}

fn defines_function(item: &Item) -> bool {
    matches!(item, Item::Definition(Definition { kind: DefinitionKind::Function(_), .. }))
}

/// A parameter with its argument, member by member if both are written as tuples.
fn paired<'ast>((pattern, value): (&'ast Pattern, &'ast Expr)) -> Vec<(&'ast Pattern, &'ast Expr)> {
    match (&pattern.kind, &value.kind) {
        (PatternKind::Tuple(patterns), ExprKind::Tuple(values)) => patterns.iter().zip(values).collect(),
        _ => vec![(pattern, value)],
    }
}

/// The bindings in `start`, and all that `next` leads to from there.
fn spread<'ids>(
    start: impl IntoIterator<Item = BindingId>,
    next: impl Fn(BindingId) -> &'ids [BindingId],
) -> FxHashSet<BindingId> {
    let (mut waiting, mut seen) = (Vec::from_iter(start), FxHashSet::default());
    while let Some(id) = waiting.pop() {
        if seen.insert(id) {
            waiting.extend(next(id));
        }
    }
    seen
}
