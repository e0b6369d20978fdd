//! Every place where a document writes a name, exactly enough to change it.

use std::ops::Range;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reading::{Reading, each_expression};
use super::{Definition, Meaning, define, named_spans, packages_by_file};
use crate::compile::{Checked, front_end};
use crate::load::{Role, Unit};
use crate::names::BindingId;
use crate::source::Span;
use crate::syntax::ast::ExprKind;
use crate::syntax::lexer::{Lexeme, lex};
use crate::syntax::token::Token;
use crate::world::FileSystem;
use crate::{FileId, Options, Sources};

/// The names of one document.
#[derive(Default)]
pub struct Occurrences {
    pub sources: Sources,
    pub main: FileId,
    /// The files that the document imports, directly or not.
    pub imports: Vec<FileId>,
    /// One for each place that defines a name, even in a chunk that is used twice.
    pub definitions: Vec<Definition>,
    /// In the document's order.
    pub all: Vec<Occurrence>,
    /// The names whose meaning a mistake hides, each with a byte at which it is written.
    pub unresolved: FxHashMap<String, usize>,
    pub reading: Reading,
}

/// One place where a name is written, without the sigils of `?x`, `_f_` and `%P`.
pub struct Occurrence {
    /// Bytes of the document's text. There is more than one piece only where markup cuts the name.
    pub pieces: Vec<Range<usize>>,
    /// Indices of [`Occurrences::definitions`]. An `Assume` may speak of several, and a name in a chunk may mean
    /// something else wherever the chunk is used.
    pub meanings: Vec<usize>,
    /// In an `Assume`, all the names of its list. Empty anywhere else.
    pub assumed_names: Vec<String>,
}

/// Finds the names of the document at `path`. None if there is no such file.
pub fn occurrences(files: &mut dyn FileSystem, path: &Path) -> Option<Occurrences> {
    files.read_file(path).ok()?;
    let (sources, diagnostics, found) = front_end(files, path, &Options::without_advice(), |checked| {
        let (unit, imported) = checked.units.split_last()?;
        let imports = imported.iter().filter(|it| it.role == Role::Program).map(|it| it.file).collect();
        Some(Occurrences { imports, ..collect(&checked, unit) })
    });
    let mut found = Occurrences { sources, ..found? };
    found.reading.errors = diagnostics.into_iter().filter(|it| it.is_error()).map(|it| it.message).collect();
    Some(found)
}

impl Occurrences {
    /// The occurrence at `offset`. A cursor counts as on a name if it is just after it, or just before its
    /// sigil.
    pub fn at(&self, offset: usize) -> Option<&Occurrence> {
        let is_on_sigil =
            self.sources.text(self.main).get(offset..).is_some_and(|rest| rest.starts_with(['?', '_', '%']));
        let around =
            |offset| self.all.iter().find(|it| (it.range().start..=it.range().end).contains(&offset));
        around(offset).or_else(|| around(offset + 1).filter(|_| is_on_sigil))
    }

    /// Adds to `definitions` all others that must be renamed with them. That happens when a chunk is used in
    /// two places, and one word in it means a different definition in each.
    pub fn tied_to(&self, mut definitions: Vec<usize>) -> FxHashSet<usize> {
        let mut neighbours = vec![Vec::new(); self.definitions.len()];
        let uses = self.all.iter().filter(|it| it.assumed_names.is_empty());
        for pair in uses.flat_map(|it| it.meanings.windows(2)) {
            neighbours[pair[0]].push(pair[1]);
            neighbours[pair[1]].push(pair[0]);
        }
        let mut tied = FxHashSet::default();
        while let Some(next) = definitions.pop() {
            tied.insert(next);
            definitions.append(&mut neighbours[next]);
        }
        tied
    }
}

impl Occurrence {
    pub fn range(&self) -> Range<usize> {
        self.pieces[0].start..self.pieces[self.pieces.len() - 1].end.max(self.pieces[0].end)
    }
}

fn collect(checked: &Checked, unit: &Unit) -> Occurrences {
    let code = checked.sources.code(unit.file);
    let lexemes = lex(unit.file, code, &mut Vec::new());
    let named = named_spans(checked, unit.file);
    let mut found = Occurrences {
        main: unit.file,
        reading: Reading::of(checked, unit, &lexemes, &named),
        ..Default::default()
    };
    let closers = closers(checked, unit, &lexemes);
    let plain = named.into_iter().chain(closers).map(|(span, meaning)| (span, meaning, Vec::new()));

    let packages = packages_by_file(checked);
    let (mut by_meaning, mut by_place) = (FxHashMap::default(), FxHashMap::default());
    let mut resolved = FxHashSet::default();
    for (span, meaning, assumed_names) in plain.chain(assumptions(checked, unit.file, &lexemes)) {
        let index = *by_meaning.entry(meaning).or_insert_with(|| {
            let definition = define(meaning, checked, &packages);
            *by_place.entry(definition.place.clone()).or_insert_with(|| {
                found.definitions.push(definition);
                found.definitions.len() - 1
            })
        });
        resolved.insert(span);
        let pieces = pieces(checked.sources, without_sigils(code, span));
        if !pieces.is_empty() {
            found.all.push(Occurrence { pieces, meanings: vec![index], assumed_names });
        }
    }
    found.all.sort_by_key(|it| (it.pieces[0].start, it.meanings[0]));
    found.all.dedup_by(|later, first| {
        let is_repeat = later.pieces == first.pieces;
        if is_repeat && first.meanings.last() != later.meanings.last() {
            first.meanings.append(&mut later.meanings);
        }
        is_repeat
    });

    let others = lexemes.iter().filter(|it| is_name(it.token) && !resolved.contains(&it.span));
    for span in others.filter(|_| checked.has_errors).map(|it| without_sigils(code, it.span)) {
        found.unresolved.entry(code[span.range()].into()).or_insert(checked.sources.place(span).range.start);
    }
    found
}

pub(super) fn is_name(token: Token) -> bool {
    matches!(token, Token::Name | Token::CapitalName | Token::Binder | Token::InfixName | Token::Closer)
}

/// The `%P` of each call `P ... %P`.
fn closers(checked: &Checked, unit: &Unit, lexemes: &[Lexeme]) -> Vec<(Span, Meaning)> {
    let mut found = Vec::new();
    each_expression(unit, &mut |expr| {
        let ExprKind::Call(procedure, _) = &expr.kind else { return };
        // The call's span takes in any parentheses around it.
        let through_call = &lexemes[..lexemes.partition_point(|it| it.span.start < expr.span.end)];
        if let Some(last) = through_call.iter().rfind(|it| it.token != Token::CloseRound)
            && checked.sources.code(unit.file)[last.span.range()].strip_prefix('%') == Some(&procedure.text)
            && let Some(id) = checked.names.lookup(procedure)
        {
            found.push((last.span, Meaning::Value(id)));
        }
    });
    found
}

/// Each binding that an `Assume` gives a type, with its name's place in that `Assume` and all the names there.
fn assumptions(checked: &Checked, file: FileId, lexemes: &[Lexeme]) -> Vec<(Span, Meaning, Vec<String>)> {
    let text = |span: Span| &checked.sources.code(file)[span.range()];
    let mut lists: FxHashMap<Span, Vec<Span>> = FxHashMap::default();
    let bindings = (0..).map(BindingId).zip(&checked.names.bindings);
    let assumed = bindings.filter_map(|(id, binding)| {
        let stated = binding.assumed.filter(|it| it.span.file == file)?.span;
        let list = lists.entry(stated).or_insert_with(|| names_before(stated, lexemes));
        let own = list.iter().find(|&&span| text(span) == &*binding.name.text)?;
        Some((*own, Meaning::Value(id), list.iter().map(|&span| text(span).to_owned()).collect()))
    });
    assumed.collect()
}

/// The `x` and `y` of `x, y: T`, given the `T`.
fn names_before(stated: Span, lexemes: &[Lexeme]) -> Vec<Span> {
    let before = lexemes[..lexemes.partition_point(|it| it.span.start < stated.start)].iter().rev();
    let list = before.skip_while(|it| it.token != Token::Colon).skip(1);
    let names = list.filter(|it| it.token != Token::Comma);
    names.take_while(|it| matches!(it.token, Token::Name | Token::CapitalName)).map(|it| it.span).collect()
}

fn without_sigils(code: &str, span: Span) -> Span {
    let rest = code.get(span.range()).unwrap_or_default().trim_start_matches(['?', '_', '%']);
    let start = span.end - rest.len() as u32;
    Span { start, end: start + rest.trim_end_matches('_').len() as u32, ..span }
}

/// The stretches of the document that spell `span`, without the tags between them.
fn pieces(sources: &Sources, span: Span) -> Vec<Range<usize>> {
    let mut pieces: Vec<Range<usize>> = Vec::new();
    for start in span.start..span.end {
        let byte = sources.place(Span { start, end: start + 1, ..span }).range;
        match pieces.last_mut() {
            Some(last) if (last.start..=last.end).contains(&byte.start) => last.end = byte.end,
            _ => pieces.push(byte),
        }
    }
    pieces
}
