//! Finds the cases that earlier ones make unreachable, by Maranget's test of usefulness.

use crate::names::{BindingKind, Names};
use crate::source::Span;
use crate::syntax::ast::{
    Choose, Expr, ExprKind, Front, Function, Literal, Pattern, PatternKind, TypeDeclarationKind,
};
use crate::{FileId, Problem};

/// The test can take exponential time. Past this much work on one list of cases, or this depth of
/// patterns, the remaining cases are taken to be reachable.
const MOST_WORK: usize = 200_000;
const DEEPEST: usize = 300;

pub fn unreachable_cases(names: &Names, file: FileId, problems: &mut Vec<Problem>) {
    let mut warn = |span, why: &str| {
        let problem = Problem::warning("this case can never be reached").label(span, why);
        problems.push(problem.help(
            "Cases are tried in order. Move it up, or remove it. To fork over every case that fits, write \
             `Choose all` or `Define f by all`.",
        ));
    };
    for function in names
        .case_lists
        .iter()
        .filter(|it| !it.all && it.clauses.len() > 1 && it.clauses[0].head.file == file)
    {
        unreachable(function, names)
            .for_each(|span| warn(span, "the cases before it fit everything that it does"));
    }
    for Choose { cases, .. } in names.condition_lists.iter().filter(|it| !it.all) {
        let is_true = |condition: &Expr| matches!(condition.kind, ExprKind::Literal(Literal::Boolean(true)));
        let later = cases.iter().map(|(condition, _)| condition).skip_while(|it| !is_true(it)).skip(1);
        later
            .filter(|it| it.span.file == file)
            .for_each(|it| warn(it.span, "a condition before it is always true"));
    }
}

fn unreachable(function: &Function, names: &Names) -> impl Iterator<Item = Span> {
    let mut test = Test { names, work: 0 };
    let mut covering: Vec<Vec<Form>> = Vec::new();
    let mut found = Vec::new();
    for clause in &function.clauses {
        let mut is_exact = clause.guard.is_none();
        let row: Vec<Form> = clause.parameters.iter().map(|it| form(it, names, &mut is_exact)).collect();
        if test.work < MOST_WORK
            && !test.is_useful(
                covering.iter().map(|it| it.iter().rev().collect()).collect(),
                row.iter().rev().collect(),
                0,
            )
        {
            found.push(clause.head);
        } else if is_exact {
            covering.push(row);
        }
    }
    found.into_iter()
}

/// A simplified pattern. A part that compares with a name or splits a list is widened to `Any`.
enum Form {
    Any,
    Made(Maker, Vec<Form>),
}

#[derive(Clone, PartialEq)]
enum Maker {
    Tuple,
    Nil,
    Cons,
    Variant(u32),
    Literal(Literal),
}

fn form(pattern: &Pattern, names: &Names, is_exact: &mut bool) -> Form {
    let mut forms =
        |all: &mut dyn Iterator<Item = &Pattern>| all.map(|it| form(it, names, is_exact)).collect::<Vec<_>>();
    let nil = Form::Made(Maker::Nil, Vec::new());
    let exact = match &pattern.kind {
        PatternKind::Any => Some(Form::Any),
        PatternKind::Bind(name) => (!names.is_repeat(name)).then_some(Form::Any),
        PatternKind::Name(name) => {
            names.variant(name).map(|(number, _)| Form::Made(Maker::Variant(number), Vec::new()))
        }
        PatternKind::Variant(name, parts) => names
            .variant(name)
            .map(|(number, _)| Form::Made(Maker::Variant(number), forms(&mut [&**parts].into_iter()))),
        PatternKind::Tuple(members) => Some(Form::Made(Maker::Tuple, forms(&mut members.iter()))),
        PatternKind::Literal(Literal::Text(text)) => list(
            text.chars().map(|it| Form::Made(Maker::Literal(Literal::Char(it)), Vec::new())).collect(),
            nil,
        ),
        PatternKind::Literal(literal) => Some(Form::Made(Maker::Literal(literal.clone()), Vec::new())),
        PatternKind::List(members) => list(forms(&mut members.iter()), nil),
        PatternKind::Sequence(fronts, rest) if fronts.iter().all(|it| matches!(it, Front::Member(_))) => {
            list(forms(&mut fronts.iter().map(Front::pattern)), form(rest, names, is_exact))
        }
        PatternKind::Sequence(..) => None,
    };
    *is_exact &= exact.is_some();
    exact.unwrap_or(Form::Any)
}

/// None for a list so long that nesting its cells would be unsafe.
fn list(members: Vec<Form>, rest: Form) -> Option<Form> {
    (members.len() <= 64)
        .then(|| members.into_iter().rfold(rest, |tail, head| Form::Made(Maker::Cons, vec![head, tail])))
}

/// The forms that are still to match, the next one last.
type Row<'form> = Vec<&'form Form>;

struct Test<'run> {
    names: &'run Names<'run>,
    work: usize,
}

impl Test<'_> {
    /// Whether some values match `row` and none of `earlier`.
    fn is_useful(&mut self, earlier: Vec<Row>, row: Row, depth: usize) -> bool {
        self.work += (earlier.len() + 1) * (row.len() + 1);
        let Some(&next) = row.last() else { return earlier.is_empty() };
        if earlier.is_empty() || self.work > MOST_WORK || depth > DEEPEST {
            return true;
        }
        let mut makers: Vec<(&Maker, usize)> = Vec::new();
        let candidates = if let Form::Any = next {
            earlier.iter().filter_map(|it| it.last().copied()).collect()
        } else {
            vec![next]
        };
        for form in candidates {
            if let Form::Made(maker, parts) = form
                && !makers.iter().any(|(known, _)| *known == maker)
            {
                makers.push((maker, parts.len()));
                self.work += makers.len();
            }
        }
        if matches!(next, Form::Any)
            && makers.first().is_none_or(|(maker, _)| makers.len() < self.sibling_count(maker))
        {
            let rest = |row: &Row<'_>| row.len() - 1;
            let defaults = earlier
                .iter()
                .filter(|it| matches!(it.last(), Some(Form::Any)))
                .map(|it| it[..rest(it)].to_vec());
            return self.is_useful(defaults.collect(), row[..rest(&row)].to_vec(), depth + 1);
        }
        makers.into_iter().any(|(maker, width)| {
            let narrowed = earlier.iter().filter_map(|it| narrow(it, maker, width)).collect();
            narrow(&row, maker, width).is_some_and(|row| self.is_useful(narrowed, row, depth + 1))
        })
    }

    /// How many makers the type of `maker` has.
    fn sibling_count(&self, maker: &Maker) -> usize {
        match maker {
            Maker::Tuple => 1,
            Maker::Nil | Maker::Cons | Maker::Literal(Literal::Boolean(_)) => 2,
            Maker::Variant(number)
                if let BindingKind::Variant { species, .. } =
                    self.names.binding(self.names.variants[*number as usize]).kind
                    && let TypeDeclarationKind::Species(variants) = &self.names.types[species].kind =>
            {
                variants.len()
            }
            _ => usize::MAX,
        }
    }
}

/// What is left of `row` for values that `maker` made, if it matches any.
fn narrow<'form>(row: &Row<'form>, maker: &Maker, width: usize) -> Option<Row<'form>> {
    let (next, rest) = row.split_last()?;
    match next {
        Form::Any => Some(rest.iter().copied().chain(std::iter::repeat_n(&Form::Any, width)).collect()),
        Form::Made(its, parts) => {
            (its == maker).then(|| rest.iter().copied().chain(parts.iter().rev()).collect())
        }
    }
}
