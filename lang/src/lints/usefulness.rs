//! Looks for a value that one row of patterns fits and some earlier rows do not. This is Maranget's test of
//! usefulness, and it answers two questions. A case can be reached if it is useful after those before it. And the
//! cases miss a value if a last row of nothing but `?` would still be useful.
//!
//! The rows are taken apart a column at a time. Say that the cases are `(red, true)` and `(green, ?)`, and the row
//! is `(?, ?)`. The first column names every colour, so each is tried in turn. For `red` only the row `true` is left.
//! That column lacks `false`, and no row has a `?` there, so `(red, false)` is missed.

use crate::names::{BindingKind, Names};
use crate::syntax::ast::{Front, Literal, Pattern, PatternKind, TypeDeclarationKind};

/// The test can take exponential time. It gives up past this much work on one list of cases, or this depth.
const MOST_WORK: usize = 200_000;
const DEEPEST: usize = 300;

/// A list pattern becomes nested cells, so a longer one than this is not looked into.
const LONGEST_LIST: usize = 64;

/// A simplified pattern. It also describes the values that the test finds.
pub enum Form {
    Any,
    Made { maker: Maker, parts: Vec<Form>, has_variant: bool },
}

#[derive(Clone, PartialEq)]
pub enum Maker {
    Tuple,
    Nil,
    Cons,
    Boolean(bool),
    Variant(u32),
    /// A number or a character.
    Literal(Literal),
}

impl Form {
    fn made(maker: Maker, parts: Vec<Form>) -> Form {
        let has_variant =
            matches!(maker, Maker::Variant(_) | Maker::Boolean(_)) || parts.iter().any(Form::has_variant);
        Form::Made { maker, parts, has_variant }
    }

    fn with_any_parts(maker: Maker, count: usize) -> Form {
        Form::made(maker, (0..count).map(|_| Form::Any).collect())
    }

    /// Whether it tests for a variant anywhere. `true` and `false` count as variants.
    fn has_variant(&self) -> bool {
        matches!(self, Form::Made { has_variant: true, .. })
    }

    /// The pattern that a program would write.
    pub fn text(&self, names: &Names) -> String {
        let Form::Made { maker, parts, .. } = self else { return "?".into() };
        let texts = Vec::from_iter(parts.iter().map(|part| part.text(names)));
        match maker {
            Maker::Literal(_) => "?".into(),
            Maker::Boolean(value) => value.to_string(),
            Maker::Tuple => format!("({})", texts.join(", ")),
            Maker::Nil => "[]".into(),
            Maker::Cons if parts[0].is_made_by(&Maker::Cons) => format!("({}) :: {}", texts[0], texts[1]),
            Maker::Cons => texts.join(" :: "),
            Maker::Variant(number) => {
                let variant = names.binding(names.variants[*number as usize]);
                let written = match (&parts[..], variant.kind) {
                    ([], _) => String::new(),
                    ([Form::Any], BindingKind::Variant { parts, .. }) => {
                        format!("({})", vec!["?"; parts.len()].join(", "))
                    }
                    ([tuple], _) if tuple.is_made_by(&Maker::Tuple) => texts.concat(),
                    _ => format!("({})", texts.concat()),
                };
                format!("{}{written}", variant.name.text)
            }
        }
    }

    /// [`Self::text`], in parentheses if it needs them to follow a function's name.
    pub fn parameter_text(&self, names: &Names) -> String {
        match self {
            Form::Made { maker, parts, .. } if *maker != Maker::Tuple && !parts.is_empty() => {
                format!("({})", self.text(names))
            }
            _ => self.text(names),
        }
    }

    fn is_made_by(&self, wanted: &Maker) -> bool {
        matches!(self, Form::Made { maker, .. } if maker == wanted)
    }
}

/// Turns patterns into forms. What a form cannot express, such as a `++`, is widened to [`Form::Any`].
pub struct Simplifier<'run> {
    pub names: &'run Names<'run>,
    /// If false, numbers and characters are widened too.
    pub keeps_literals: bool,
    pub has_widened: bool,
}

impl Simplifier<'_> {
    pub fn forms<'ast>(&mut self, patterns: impl IntoIterator<Item = &'ast Pattern>) -> Vec<Form> {
        patterns.into_iter().map(|pattern| self.form(pattern)).collect()
    }

    fn form(&mut self, pattern: &Pattern) -> Form {
        let variant = |name| Some(Maker::Variant(self.names.variant(name)?.0));
        let nil = Form::made(Maker::Nil, Vec::new());
        let literal = |literal| Form::made(Maker::Literal(literal), Vec::new());
        let exact = match &pattern.kind {
            PatternKind::Any => Some(Form::Any),
            PatternKind::Bind(name) => (!self.names.is_repeat(name)).then_some(Form::Any),
            PatternKind::Name(name) => variant(name).map(|maker| Form::made(maker, Vec::new())),
            PatternKind::Variant(name, parts) => {
                variant(name).map(|it| Form::made(it, vec![self.form(parts)]))
            }
            PatternKind::Tuple(members) => Some(Form::made(Maker::Tuple, self.forms(members))),
            PatternKind::Literal(Literal::Boolean(value)) => {
                Some(Form::made(Maker::Boolean(*value), Vec::new()))
            }
            PatternKind::Literal(_) if !self.keeps_literals => None,
            PatternKind::Literal(Literal::Text(text)) => {
                list(text.chars().map(|it| literal(Literal::Char(it))).collect(), nil)
            }
            PatternKind::Literal(other) => Some(literal(other.clone())),
            PatternKind::List(members) => list(self.forms(members), nil),
            PatternKind::Sequence(fronts, rest) if fronts.iter().all(|it| matches!(it, Front::Member(_))) => {
                list(self.forms(fronts.iter().map(Front::pattern)), self.form(rest))
            }
            PatternKind::Sequence(..) => None,
        };
        self.has_widened |= exact.is_none();
        exact.unwrap_or(Form::Any)
    }
}

fn list(members: Vec<Form>, rest: Form) -> Option<Form> {
    (members.len() <= LONGEST_LIST)
        .then(|| members.into_iter().rfold(rest, |tail, head| Form::made(Maker::Cons, vec![head, tail])))
}

/// The test has used up its budget, so nothing is known.
pub struct TooHard;

/// The forms that are still to match, the next one last.
type Row<'form> = Vec<&'form Form>;

/// Values that a row fits and the earlier ones do not, as a form for each column, if there are any.
type Found = Result<Option<Vec<Form>>, TooHard>;

pub struct Test<'run> {
    names: &'run Names<'run>,
    /// Whether to pass over a value that is missed only for the length of a list.
    ignores_lengths: bool,
    work: usize,
}

impl<'run> Test<'run> {
    pub fn new(names: &'run Names<'run>) -> Self {
        Self { names, ignores_lengths: false, work: 0 }
    }

    pub fn ignoring_lengths(self) -> Self {
        Self { ignores_lengths: true, ..self }
    }

    pub fn find(&mut self, earlier: &[Vec<Form>], row: &[Form]) -> Found {
        if self.work > MOST_WORK {
            return Err(TooHard);
        }
        let earlier = earlier.iter().map(|it| it.iter().rev().collect()).collect();
        let found = self.search(earlier, row.iter().rev().collect(), 0)?;
        Ok(found.map(|forms| forms.into_iter().rev().collect()))
    }

    /// What this finds is in the order of a [`Row`].
    fn search(&mut self, earlier: Vec<Row>, row: Row, depth: usize) -> Found {
        self.work += (earlier.len() + 1) * (row.len() + 1);
        if self.work > MOST_WORK || depth > DEEPEST {
            return Err(TooHard);
        }
        let Some((&next, rest)) = row.split_last() else { return Ok(earlier.is_empty().then(Vec::new)) };
        let column = || earlier.iter().filter_map(|it| it.last().copied());
        let ignores_column = self.ignores_lengths && !column().any(Form::has_variant);
        let mut makers = match next {
            _ if ignores_column => Vec::new(),
            Form::Any => self.makers(column())?,
            _ => self.makers([next].into_iter())?,
        };
        if self.ignores_lengths && makers.iter().any(|(maker, _)| **maker == Maker::Cons) {
            makers.retain(|(maker, _)| **maker == Maker::Cons);
        } else if let Form::Any = next
            && let Some(unnamed) = self.unnamed(&makers)
        {
            // Only a row that has `?` here can fit what the column does not name.
            let fitting = earlier.iter().filter(|it| ignores_column || matches!(it.last(), Some(Form::Any)));
            let found =
                self.search(fitting.map(|it| it[..rest.len()].to_vec()).collect(), rest.to_vec(), depth + 1)?;
            return Ok(found.map(|forms| forms.into_iter().chain([unnamed]).collect()));
        }
        for (maker, width) in makers {
            let narrowed = earlier.iter().filter_map(|it| narrow(it, maker, width)).collect();
            if let Some(row) = narrow(&row, maker, width)
                && let Some(mut forms) = self.search(narrowed, row, depth + 1)?
            {
                let parts = forms.drain(rest.len()..).rev().collect();
                forms.push(Form::made(maker.clone(), parts));
                return Ok(Some(forms));
            }
        }
        Ok(None)
    }

    /// The different makers in a column, each with its number of parts.
    fn makers<'form>(
        &mut self,
        column: impl Iterator<Item = &'form Form>,
    ) -> Result<Vec<(&'form Maker, usize)>, TooHard> {
        let mut makers: Vec<(&Maker, usize)> = Vec::new();
        for form in column {
            if let Form::Made { maker, parts, .. } = form
                && !makers.iter().any(|(known, _)| *known == maker)
            {
                makers.push((maker, parts.len()));
                self.work += makers.len();
            }
            if self.work > MOST_WORK {
                return Err(TooHard);
            }
        }
        Ok(makers)
    }

    /// Values of their type that none of `makers` makes, if there are any.
    fn unnamed(&self, makers: &[(&Maker, usize)]) -> Option<Form> {
        let lacks = |(maker, _): &(Maker, usize)| makers.iter().all(|(named, _)| *named != maker);
        let (maker, width) = match makers.first().map(|&(maker, _)| maker) {
            None | Some(Maker::Literal(_)) => return Some(Form::Any),
            Some(Maker::Tuple) => None,
            Some(Maker::Nil | Maker::Cons) => [(Maker::Nil, 0), (Maker::Cons, 2)].into_iter().find(lacks),
            Some(Maker::Boolean(_)) => {
                [false, true].map(|it| (Maker::Boolean(it), 0)).into_iter().find(lacks)
            }
            Some(&Maker::Variant(number)) => self.siblings(number).find(lacks),
        }?;
        Some(Form::with_any_parts(maker, width))
    }

    /// Every variant of the species that has this one. The parts of a variant are one form: a tuple, if several.
    fn siblings(&self, number: u32) -> impl Iterator<Item = (Maker, usize)> {
        let names = self.names;
        let variants = match names.binding(names.variants[number as usize]).kind {
            BindingKind::Variant { species, .. }
                if let TypeDeclarationKind::Species(variants) = &names.types[species].kind =>
            {
                &variants[..]
            }
            _ => &[],
        };
        let numbered = variants.iter().filter_map(|variant| names.variant(&variant.name));
        numbered.map(|(number, parts)| (Maker::Variant(number), parts.min(1)))
    }
}

/// What is left of `row` for values that `maker` made, if it matches any.
fn narrow<'form>(row: &Row<'form>, maker: &Maker, width: usize) -> Option<Row<'form>> {
    let (next, rest) = row.split_last()?;
    match next {
        Form::Any => Some(rest.iter().copied().chain(std::iter::repeat_n(&Form::Any, width)).collect()),
        Form::Made { maker: its, parts, .. } => {
            (its == maker).then(|| rest.iter().copied().chain(parts.iter().rev()).collect())
        }
    }
}
