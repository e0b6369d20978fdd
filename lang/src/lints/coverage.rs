//! Cases that can never be reached, and values that no case fits.
//!
//! Both warnings state a fact. So a case with a guard, or with a pattern that [`usefulness`](super::usefulness)
//! cannot express, is taken to fit nothing for the first, and all that it might for the second.

use super::usefulness::{Form, Simplifier, Test};
use super::{Cases, Linter};
use crate::Problem;
use crate::deeds::mentions;
use crate::source::Span;
use crate::syntax::ast::{Choose, Clause, Expr, ExprKind, Literal, Name};
use crate::wording::quoted_code;

/// How many missed values one warning names.
const MOST_NAMED: usize = 3;

impl Linter<'_, '_> {
    pub(super) fn unreachable_cases(&mut self, cases: Cases) {
        let mut test = Test::new(self.names);
        let mut covering = Vec::new();
        for clause in &cases.function.clauses {
            let mut simplifier = Simplifier { names: self.names, keeps_literals: true, has_widened: false };
            let row = simplifier.forms(&clause.parameters);
            match test.find(&covering, &row) {
                Err(_) => return,
                Ok(None) => self
                    .problems
                    .push(unreachable(clause.head, "the cases before it fit everything that it does")),
                Ok(Some(_)) if clause.guard.is_none() && !simplifier.has_widened => covering.push(row),
                Ok(Some(_)) => {}
            }
        }
    }

    pub(super) fn unreachable_conditions(&mut self, choose: &Choose) {
        let is_true = |condition: &Expr| matches!(condition.kind, ExprKind::Literal(Literal::Boolean(true)));
        let later = choose.cases.iter().map(|(condition, _)| condition).skip_while(|it| !is_true(it)).skip(1);
        self.problems.extend(later.map(|it| unreachable(it.span, "a condition before it is always true")));
    }

    /// A forgotten variant is nearly always a slip. But many functions are meant only for some numbers, or for lists
    /// that are long enough, as `head` is. And a definition with no `case` only takes its argument apart, as a `Match`
    /// does. What those miss counts only if no case can end a recursion.
    pub(super) fn missed_values(&mut self, cases: Cases) {
        let clauses = &cases.function.clauses;
        let has_case = |it: &Clause| self.code()[..it.head.start as usize].trim_end().ends_with("case");
        let is_lone = cases.name.is_some() && matches!(&clauses[..], [only] if !has_case(only));
        let mut missed = self.missed(clauses, Test::new(self.names).ignoring_lengths());
        if missed.is_empty() || is_lone {
            missed = self.missed(clauses, Test::new(self.names));
            missed.retain(|_| cases.within.is_some_and(|name| clauses.iter().all(|it| self.calls(it, name))));
        }
        let texts = Vec::from_iter(missed.iter().map(|forms| match cases.name {
            Some(name) => self.head(name, forms),
            None => forms[0].text(self.names),
        }));
        let Some(first) = texts.first() else { return };
        let (message, case, last_resort) = match cases.name {
            Some(name) => {
                let any = Vec::from_iter(clauses[0].parameters.iter().map(|_| Form::Any));
                let also = if is_lone { ", and write `case` before the one that is there" } else { "" };
                let case = format!("`case {first} = ...`{also}");
                (format!("`{}` has no case for", name.text), case, format!("{} =", self.head(name, &any)))
            }
            None => ("this `Choose` has no case for".into(), format!("`case {first} => ...`"), "=>".into()),
        };
        let problem = Problem::warning(format!("{message} {}", listed(&texts)))
            .label(cases.span, "such a value would stop the program here")
            .help(format!(
                "Add {case}. If no such value can come, end with `else {last_resort} error \"why not\"`."
            ));
        self.problems.push(problem);
    }

    /// Some rows of values that no clause fits: one more than a warning names, if there are so many.
    fn missed(&self, clauses: &[Clause], mut test: Test) -> Vec<Vec<Form>> {
        let mut simplifier = Simplifier { names: self.names, keeps_literals: false, has_widened: false };
        let mut rows = Vec::from_iter(clauses.iter().map(|clause| simplifier.forms(&clause.parameters)));
        let Some(first) = rows.first() else { return rows };
        let any = Vec::from_iter(first.iter().map(|_| Form::Any));
        while rows.len() <= clauses.len() + MOST_NAMED
            && let Ok(Some(found)) = test.find(&rows, &any)
        {
            rows.push(found);
        }
        rows.split_off(clauses.len())
    }

    /// Whether the clause's body mentions the function that `name` defines.
    pub(super) fn calls(&self, clause: &Clause, name: &Name) -> bool {
        let (function, mut found) = (self.names.lookup(name), false);
        clause.body.each_within(&mut |it| found |= mentions(it).any(|it| self.names.lookup(it) == function));
        found
    }

    fn head(&self, name: &Name, forms: &[Form]) -> String {
        let parameters = Vec::from_iter(forms.iter().map(|form| form.parameter_text(self.names))).join(" ");
        let space = if forms.len() == 1 && parameters.starts_with('(') { "" } else { " " };
        let stop = if name.text.starts_with(char::is_uppercase) { "." } else { "" };
        format!("{}{space}{parameters}{stop}", name.text)
    }
}

/// "`a`", "`a` or `b`", "`a`, `b`, `c` or some others".
fn listed(texts: &[String]) -> String {
    let mut named = Vec::from_iter(texts.iter().take(MOST_NAMED).map(|text| quoted_code(text)));
    named.extend((texts.len() > MOST_NAMED).then(|| "some others".to_owned()));
    let last = named.pop().unwrap_or_default();
    if named.is_empty() { last } else { format!("{} or {last}", named.join(", ")) }
}

fn unreachable(case: Span, why: &str) -> Problem {
    Problem::warning("this case can never be reached").label(case, why).help(
        "Cases are tried in order. Move it up, or remove it. To fork over every case that fits, write \
         `Choose all` or `Define f by all`.",
    )
}
