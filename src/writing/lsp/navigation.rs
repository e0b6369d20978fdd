//! What a name means, where it is defined and used, and what a document defines.

use astarte_lang::Place;
use astarte_lang::analysis::{Analysis, Definition, Kind, Mention, Occurrences};
use gen_lsp_types::{self as lsp, Location};

use super::lines::Lines;
use super::uses::{Target, Uses};
use super::workspace::{Document, Workspace};

pub fn hover(workspace: &Workspace, params: lsp::HoverParams) -> Option<lsp::Hover> {
    let name = Name::at(workspace, &params.text_document_position_params)?;
    let definition = name.definition();
    let mut value = match &definition.signature {
        Some(signature) => format!("```astarte\n{} : {signature}\n```", definition.name),
        None => format!("```astarte\n{}\n```", definition.name),
    };
    if let Some(description) = &definition.description {
        value += "\n\n";
        // The description is the author's text, not Markdown.
        for character in description.chars() {
            value.extend("\\`*_[]<>&#~|".contains(character).then_some('\\').into_iter().chain([character]));
        }
    }
    if let Some(package) = definition.package {
        value += &format!("\n\nFrom `{}`.", astarte_lang::library::owner(package));
    }
    let contents =
        lsp::Contents::MarkupContent(lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value });
    Some(lsp::Hover { contents, range: Some(Lines::of(&name.document.text).range(&name.mention.range)) })
}

pub fn definition(workspace: &Workspace, params: lsp::DefinitionParams) -> Option<Location> {
    let name = Name::at(workspace, &params.text_document_position_params)?;
    workspace.locator(&name.analysis.sources).locate(&name.definition().place)
}

pub fn references(workspace: &Workspace, params: lsp::ReferenceParams) -> Option<Vec<Location>> {
    let target = Target::at(workspace, &params.text_document_position_params)?;
    let mut found = Vec::new();
    for file in Uses::of(workspace, &target, &[&target.definition().name]).files {
        let Occurrences { sources, main, definitions, .. } = &file.names;
        let mut locator = workspace.locator(sources);
        for occurrence in file.occurrences() {
            let place = Place { file: *main, range: occurrence.range() };
            let defined = &definitions[occurrence.meanings[0]].place;
            let is_declaration = defined.file == *main && defined.range.contains(&place.range.start);
            if params.context.include_declaration || !is_declaration {
                found.extend(locator.locate(&place));
            }
        }
    }
    Some(found)
}

pub fn symbols(workspace: &Workspace, params: lsp::DocumentSymbolParams) -> Option<Vec<lsp::DocumentSymbol>> {
    let document = workspace.document(&params.text_document.uri)?;
    let (analysis, lines) = (workspace.analysis(document), Lines::of(&document.text));
    let mut own: Vec<&Definition> =
        analysis.definitions.iter().filter(|it| analysis.defines(it) && it.kind != Kind::Local).collect();
    own.sort_by_key(|definition| definition.place.range.start);
    let symbol = |definition: &Definition| {
        let kind = match definition.kind {
            Kind::Type => lsp::SymbolKind::Enum,
            Kind::Variant => lsp::SymbolKind::EnumMember,
            _ if definition.is_function => lsp::SymbolKind::Function,
            _ => lsp::SymbolKind::Variable,
        };
        let name = &definition.place.range;
        #[expect(deprecated, reason = "the field has to be given, and is given no value")]
        lsp::DocumentSymbol {
            name: definition.name.clone(),
            detail: definition.signature.clone(),
            kind,
            range: lines.range(&(name.start..definition.end)),
            selection_range: lines.range(name),
            tags: None,
            deprecated: None,
            children: None,
        }
    };
    Some(own.into_iter().map(symbol).collect())
}

/// The name under the cursor.
struct Name<'run> {
    document: &'run Document,
    analysis: &'run Analysis,
    mention: &'run Mention,
}

impl<'run> Name<'run> {
    /// A cursor just after a name counts as on it.
    fn at(workspace: &'run Workspace, cursor: &lsp::TextDocumentPositionParams) -> Option<Self> {
        let document = workspace.document(&cursor.text_document.uri)?;
        let (analysis, offset) =
            (workspace.analysis(document), Lines::of(&document.text).offset(cursor.position));
        let before = analysis.mentions.partition_point(|mention| mention.range.start <= offset);
        let mention = analysis.mentions[..before].last().filter(|mention| offset <= mention.range.end)?;
        Some(Self { document, analysis, mention })
    }

    fn definition(&self) -> &'run Definition {
        &self.analysis.definitions[self.mention.definition]
    }
}
