//! The words that can be typed at the cursor.

use astarte_lang::analysis::{Definition, Ending, Kind, RESERVED_WORDS, in_scope};
use astarte_lang::library::PACKAGES;
use gen_lsp_types::{self as lsp, CompletionItem, CompletionItemKind as ItemKind};

use super::lines::Lines;
use super::workspace::Workspace;

pub fn complete(workspace: &Workspace, params: lsp::CompletionParams) -> Option<Vec<CompletionItem>> {
    let cursor = params.text_document_position_params;
    let document = workspace.document(&cursor.text_document.uri)?;
    let lines = Lines::of(&document.text);
    let offset = lines.offset(cursor.position);
    let typed = &document.text[lines.line_around(offset).start..offset];

    let word_item =
        |word: &str, kind| CompletionItem { label: word.into(), kind: Some(kind), ..Default::default() };
    let (word, mut items): (&str, Vec<CompletionItem>) = match Ending::of(typed) {
        Ending::Package(path) => {
            (path, PACKAGES.iter().map(|package| word_item(package.name, ItemKind::Module)).collect())
        }
        Ending::Word(word) => {
            let names =
                in_scope(&mut workspace.host(document), &document.path, offset)?.into_iter().map(name_item);
            let keywords = RESERVED_WORDS.iter().map(|word| word_item(word, ItemKind::Keyword));
            (word, names.chain(keywords).collect())
        }
    };
    // The editor's idea of a word is that of HTML or Markdown, so each item says what it replaces.
    let range = lines.range(&(offset - word.len()..offset));
    for item in &mut items {
        item.text_edit = Some(lsp::TextEdit { range, new_text: item.label.clone() }.into());
    }
    Some(items)
}

fn name_item(definition: Definition) -> CompletionItem {
    let kind = match definition.kind {
        Kind::Type => ItemKind::Enum,
        Kind::Variant => ItemKind::EnumMember,
        _ if definition.is_function => ItemKind::Function,
        _ => ItemKind::Variable,
    };
    CompletionItem {
        label: definition.name,
        kind: Some(kind),
        detail: definition.signature,
        documentation: definition.description.map(lsp::Documentation::String),
        ..Default::default()
    }
}
