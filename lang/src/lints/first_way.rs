//! A `++` pattern that can match in several ways, where only the first is taken and all were probably meant.
//!
//! A `Match` forks over every way, but a `For` and a case take the first. That is often just what is wanted, as in
//! `case words(?word ++ " " ++ ?rest)`. So a case gets the warning only if something else shows the intent.

use rustc_hash::FxHashSet;

use super::{Cases, Linter};
use crate::Problem;
use crate::deeds::{Deed, mentions};
use crate::source::Span;
use crate::splits::{self, Split};
use crate::syntax::ast::{Clause, Expr, ExprKind, For, Item, PatternKind};
use crate::syntax::excerpt;

/// A case that has a split, and has had no warning yet.
pub struct Suspect<'ast> {
    cases: Cases<'ast>,
    clause: &'ast Clause,
    split: Split,
}

impl<'ast> Linter<'_, 'ast> {
    pub(super) fn first_way_in_loop(&self, it: &For) -> Option<Problem> {
        let split = splits::find(&it.pattern, self.names)?;
        // A loop over one member has no purpose but to go through the ways.
        let has_one_member = matches!(&it.members.kind, ExprKind::List(members) if members.len() == 1);
        if split.is_at_separator && !has_one_member {
            return None;
        }
        let bound = Vec::from_iter(it.pattern.binders().into_iter().filter(|it| !self.names.is_repeat(it)));
        let tuple =
            |spell: fn(&str) -> String| match &Vec::from_iter(bound.iter().map(|it| spell(&it.text)))[..] {
                [only] => only.clone(),
                all => format!("({})", all.join(", ")),
            };
        let pattern = tuple(|name| format!("?{name}"));
        let result =
            tuple(
                |name| if name.starts_with(char::is_uppercase) { format!("({name})") } else { name.into() },
            );
        let (old, members) = (self.text(it.pattern.span), self.text(it.members.span));
        let (open, close) = match it.members.kind {
            ExprKind::Name(_) | ExprKind::List(_) => (" ", ""),
            _ => ("(", ")"),
        };
        let (before, after) = (format!("[: Match {old} = each{open}"), format!("{close}. {result} :]"));
        let title = "Gather every way";
        let problem = Problem::warning("a `For` takes only the first way in which its pattern fits a member")
            .label(split.span, "this can fit one list in several ways")
            .help(format!(
                "To go through every way, write `For {pattern} from {before}{}{after} do`. If the first is meant, \
                 put `Unique` around a `Match` inside the loop.",
                excerpt(members, "...")
            ));
        let end = Span { start: it.members.span.end, ..it.members.span };
        Some(
            problem
                .fix(title, it.pattern.span, pattern)
                .fix(title, it.members.span.at_start(), before)
                .fix(title, end, after),
        )
    }

    /// Warns if the cases themselves show that every way was meant. If not, their use may yet show it.
    pub(super) fn first_way_in_cases(&mut self, cases: Cases<'ast>) {
        for clause in &cases.function.clauses {
            let Some(split) = clause.parameters.iter().find_map(|it| splits::find(it, self.names)) else {
                continue;
            };
            let suspect = Suspect { cases, clause, split };
            let mut binders = clause.parameters.iter().flat_map(|it| it.binders());
            let evidence = if split.is_at_separator {
                None
            } else if let Some(failure) = self.failure_in(&suspect) {
                Some((failure, "if this fails, no other way is tried"))
            } else {
                let is_idle =
                    split.is_blind && clause.guard.is_none() && !binders.any(|it| self.names.is_repeat(it));
                is_idle.then_some((clause.body.span, "so this sees only the earliest cut, whatever the list"))
            };
            match evidence {
                Some((span, why)) => return self.problems.push(self.only_first_way(&suspect, span, why)),
                None => self.suspects.push(suspect),
            }
        }
    }

    /// Warns of a suspect whose results the `[: :]` at `span` gathers, and says whether there was one.
    pub(super) fn gathers_first_way(&mut self, span: Span, body: &'ast Expr) -> bool {
        if self.suspects.is_empty() {
            return false;
        }
        let has_other_fork = self.deeds.may_do(body, &[Deed::Fork]);
        let mut code = Vec::new();
        match has_other_fork {
            true => body.each_within(&mut |it| code.push(it)),
            false => code = self.deeds.reached(&[body]),
        }
        let named = code.iter().flat_map(|it| mentions(it)).filter_map(|it| self.names.lookup(it));
        let matched = code.iter().filter_map(|expr| match &expr.kind {
            ExprKind::ChooseMatching(subject, _) => Some(subject.span),
            _ => None,
        });
        let used = FxHashSet::from_iter(named.map(|id| self.names.binding(id).name.span).chain(matched));
        let is_gathered =
            |it: &Suspect| (!has_other_fork || it.split.cuts_anywhere) && used.contains(&it.cases.span);
        let Some(index) = self.suspects.iter().position(is_gathered) else { return false };
        let suspect = self.suspects.remove(index);
        self.suspects.retain(|it| it.cases.span != suspect.cases.span);
        self.problems.push(self.only_first_way(&suspect, span, "so this gathers none of the others"));
        true
    }

    /// A test in the case's body, or a call of its own function if that has a case which fails.
    fn failure_in(&self, Suspect { cases, clause, .. }: &Suspect) -> Option<Span> {
        let test = |it: &Expr| matches!(it.kind, ExprKind::Test(_)).then_some(it.span);
        let test = match &clause.body.kind {
            ExprKind::Body(items) => {
                items.iter().find_map(|it| if let Item::Expr(it) = it { test(it) } else { None })
            }
            _ => test(&clause.body),
        };
        let may_fail =
            cases.function.clauses.last().is_some_and(|last| matches!(last.body.kind, ExprKind::Fail));
        let recurs = may_fail && cases.within.is_some_and(|name| self.calls(clause, name));
        test.or(recurs.then_some(clause.body.span))
    }

    fn only_first_way(
        &self,
        Suspect { cases, clause, split }: &Suspect,
        evidence: Span,
        why: &str,
    ) -> Problem {
        let problem = Problem::warning("this case takes only the first way in which its pattern fits")
            .label(split.span, "this can fit one list in several ways")
            .label(evidence, why);
        let Some((advice, place, words)) = self.forking_form(cases) else { return problem };
        let clauses = &cases.function.clauses;
        let last = &clauses[clauses.len() - 1];
        let otherwise = match cases.name {
            Some(_) => self.word_before(last.head),
            None => Some((self.text(last.head), last.head)),
        };
        let otherwise =
            otherwise.filter(|(word, _)| *word == "else").map(|(_, word)| word.to(last.body.span));
        let fails = |it: &Clause| matches!(it.body.kind, ExprKind::Fail);

        // With `all`, the other cases no longer wait for this one not to fit.
        let is_rival = |it: &Clause| {
            let is_for_empty_list = it.parameters.iter().any(|it| match &it.kind {
                PatternKind::List(members) => members.is_empty(),
                _ => self.text(it.span) == "\"\"",
            });
            !std::ptr::eq(it, *clause) && !fails(it) && !is_for_empty_list
        };
        if clauses.iter().any(is_rival) {
            return problem.help(format!(
                "To fork over every way, {advice}. That takes every other case that fits too, and allows no `else`. \
                 For a last resort, put `Try ... else ... %Try` around the use."
            ));
        }
        let removal = if otherwise.is_some() { ", and remove the `else` case" } else { "" };
        let problem = problem.help(format!("To fork over every way, {advice}{removal}."));
        let title = "Fork over every way";
        match otherwise {
            None => problem.fix(title, place, words),
            // The lines of a document may have prose between them.
            Some(case) if self.text(case).contains('\n') || last.guard.is_some() || !fails(last) => problem,
            Some(case) => problem.fix(title, place, words).fix(title, case, ""),
        }
    }

    /// How to make the cases fork: in words, and as what to put in where.
    fn forking_form(&self, cases: &Cases) -> Option<(String, Span, String)> {
        let Some(name) = cases.name else {
            let (_, matching) = self.word_before(cases.span)?;
            return Some(("write `Choose all matching`".into(), matching.at_start(), "all ".into()));
        };
        let (name, head) = (&name.text, cases.function.clauses[0].head);
        let (word, case) = self.word_before(head)?;
        let (place, words) = match word {
            "case" if head.start != cases.span.start => (case, "all ".to_owned()),
            "case" => (case, format!("{name} by all ")),
            _ => (head, format!("{name} by all case ")),
        };
        Some((format!("begin the definition with `{name} by all case {name} ...`"), place.at_start(), words))
    }
}
