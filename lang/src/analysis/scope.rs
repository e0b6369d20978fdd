//! The names that can be used at a place.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Definition, Meaning, define, packages_by_file};
use crate::compile::{Checked, front_end};
use crate::load::Role;
use crate::source::Span;
use crate::syntax::lexer::words;
use crate::syntax::token::Token;
use crate::world::FileSystem;
use crate::{FileId, Options};

/// What a name typed at byte `offset` of the document could mean, in the order of the names.
///
/// None where no name can be typed: in prose, a comment or a string.
pub fn in_scope(files: &mut dyn FileSystem, path: &Path, offset: usize) -> Option<Vec<Definition>> {
    let (_, _, found) = front_end(files, path, &Options::without_advice(), |checked| {
        let unit = checked.units.last().filter(|unit| unit.role == Role::Program)?;
        let (names, at) = (checked.names, offset_in_code(&checked, unit.file, offset)?);
        // The cursor is treated as if it stood at the end of the previous word. An unfinished body ends with
        // its last word, and its names should still be offered in the space after that.
        let mut previous_end = 0;
        for (token, range) in words(checked.sources.code(unit.file)).take_while(|(_, it)| it.start < at) {
            match token {
                Token::Comment | Token::LineText | Token::UnclosedText if at <= range.end => return None,
                Token::Text | Token::Char if at < range.end => return None,
                Token::Comment => {}
                _ if range.end < at => previous_end = range.end,
                _ => {}
            }
        }
        let mut locals = names.scopes.clone();
        locals.retain(|&(id, extent)| {
            extent.file == unit.file
                && (names.binding(id).name.span.end as usize) < at
                && previous_end <= extent.end as usize
        });
        locals.sort();

        // The names go from outermost to innermost, so that each hides an earlier one that is spelt the same.
        let values = names.visible.last()?.iter().copied().chain(locals.into_iter().map(|(id, _)| id));
        let values: BTreeMap<&str, Meaning> =
            values.map(|id| (&*names.binding(id).name.text, Meaning::Value(id))).collect();
        let is_near =
            |file| file == unit.file || unit.imports.iter().any(|it| checked.units[it.unit].file == file);
        let types = (0..names.types.len()).filter(|&index| is_near(names.types[index].name.span.file));
        let packages = packages_by_file(&checked);
        let meanings = values.into_values().chain(types.map(Meaning::Type));
        Some(meanings.map(|meaning| define(meaning, &checked, &packages)).collect())
    });
    found
}

/// Chunks put code out of the document's order, so this looks at all of it.
fn offset_in_code(checked: &Checked, file: FileId, offset: usize) -> Option<usize> {
    checked.sources.code(file).char_indices().find_map(|(start, character)| {
        let end = start + character.len_utf8();
        let place = checked.sources.place(Span { file, start: start as u32, end: end as u32 }).range;
        if place.start == offset {
            Some(start)
        } else {
            (place.end == offset && character != '\n').then_some(end)
        }
    })
}
