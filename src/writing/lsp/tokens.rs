//! Semantic tokens: colours for the code, and none for the prose around it.

use std::ops::Range;

use astarte_lang::Sources;
use astarte_lang::analysis::{Analysis, Class, Kind, words};
use astarte_tangle::written::{LineKind, Written};
use gen_lsp_types as lsp;

use super::lines::Lines;
use super::workspace::Workspace;

/// The protocol's name for each [`Colour`], in order.
pub const LEGEND: [&str; 11] = [
    "keyword",
    "function",
    "variable",
    "enumMember",
    "type",
    "typeParameter",
    "number",
    "string",
    "comment",
    "operator",
    "macro",
];

#[derive(Clone, Copy)]
enum Colour {
    Keyword,
    Function,
    Variable,
    Variant,
    Type,
    TypeVariable,
    Number,
    Text,
    Comment,
    Sign,
    Chunk,
}

pub fn tokens(workspace: &Workspace, params: lsp::SemanticTokensParams) -> Option<lsp::SemanticTokens> {
    let document = workspace.document(&params.text_document.uri)?;
    let (_, tangled) =
        Sources::default().add_document(&document.path.to_string_lossy(), document.text.as_bytes());
    let lines = Lines::of(&document.text);
    let mut data = Vec::new();
    let (mut previous, mut covered) = (lsp::Position::default(), 0);
    for (range, colour) in coloured(&tangled.ok()?.as_written(), workspace.analysis(document)) {
        // A token may neither overlap another nor span lines, as a string that an editor wrapped does.
        let range = range.start.max(covered)..range.end.min(lines.line_around(range.start).end);
        if range.is_empty() {
            continue;
        }
        let lsp::Range { start, end } = lines.range(&range);
        data.push(lsp::SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
            length: end.character - start.character,
            token_type: colour as u32,
            token_modifiers_bitset: 0,
        });
        (previous, covered) = (start, range.end);
    }
    Some(lsp::SemanticTokens { result_id: None, data })
}

/// Bytes of the document, in order.
fn coloured(written: &Written, analysis: &Analysis) -> Vec<(Range<usize>, Colour)> {
    let mut found = Vec::new();
    for line in &written.lines {
        if let LineKind::Header(_) | LineKind::Use(_) = line.kind {
            found.push((written.code.range_in_document(line.code.clone()), Colour::Chunk));
            continue;
        }
        let code = &written.code.text()[line.code.clone()];
        let mut mentions = line.mentions.iter().filter(|it| it.chunk.is_some()).peekable();
        for (class, word) in words(code) {
            // The words of the name that follow lie within this place, and are passed over.
            if let Some(mention) = mentions.next_if(|it| it.code.start < line.code.start + word.end) {
                found.push((written.code.range_in_document(mention.code.clone()), Colour::Chunk));
            }
            let place =
                written.code.range_in_document(line.code.start + word.start..line.code.start + word.end);
            let colour = match class {
                Class::Keyword | Class::Boolean | Class::Search => Colour::Keyword,
                Class::Name => colour_of_name(analysis, &place, &code[word]),
                Class::TypeVariable => Colour::TypeVariable,
                Class::Number => Colour::Number,
                Class::Text => Colour::Text,
                Class::Comment => Colour::Comment,
                Class::Sign => Colour::Sign,
                Class::Invalid => continue,
            };
            found.push((place, colour));
        }
    }
    found
}

fn colour_of_name(analysis: &Analysis, place: &Range<usize>, name: &str) -> Colour {
    match analysis.definition_in(place.clone()).map(|index| &analysis.definitions[index]) {
        Some(definition) if definition.kind == Kind::Type => Colour::Type,
        Some(definition) if definition.kind == Kind::Variant => Colour::Variant,
        Some(definition) if definition.is_function => Colour::Function,
        // The built-in types have no definition.
        None if name.starts_with(char::is_uppercase) => Colour::Type,
        _ => Colour::Variable,
    }
}
