//! Errors and warnings, and their quick fixes. The compiler attaches a fix to its diagnostic, so nothing here
//! has to parse a message.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use astarte_lang::{Diagnostic, Place};
use gen_lsp_types::{self as lsp, Uri};

use super::lines::Lines;
use super::workspace::{Document, Locator, Workspace};

/// Remembers what the editor has been told.
#[derive(Default)]
pub struct Publisher {
    told: HashMap<Uri, lsp::PublishDiagnosticsParams>,
}

impl Publisher {
    /// The diagnostics of each file that has been edited, or whose diagnostics have changed.
    pub fn changes(&mut self, workspace: &Workspace) -> Vec<lsp::PublishDiagnosticsParams> {
        let old = std::mem::replace(&mut self.told, by_file(workspace));
        let cleared = old.keys().filter(|uri| !self.told.contains_key(uri)).map(|uri| none_in(uri, None));
        let changed = self.told.values().filter(|new| old.get(&new.uri) != Some(new)).cloned();
        let mut changes: Vec<_> = cleared.chain(changed).collect();
        changes.sort_by(|left, right| left.uri.0.cmp(&right.uri.0));
        changes
    }
}

/// The fixes for the mistakes on the lines that are asked about.
pub fn quick_fixes(workspace: &Workspace, params: lsp::CodeActionParams) -> Option<Vec<lsp::CodeAction>> {
    let document = workspace.document(&params.text_document.uri)?;
    // Kinds of action form a hierarchy, and the empty kind is its root, so asking for that asks for quick fixes
    // too.
    let covers_fixes = |kind: &_| matches!(kind, lsp::CodeActionKind::QuickFix | lsp::CodeActionKind::Empty);
    if params.context.only.is_some_and(|kinds| !kinds.iter().any(covers_fixes)) {
        return Some(Vec::new());
    }
    let (checked, lines) = (workspace.check(document), Lines::of(&document.text));
    let mut locator = workspace.locator(&checked.sources);
    let mut actions: Vec<lsp::CodeAction> = Vec::new();
    for diagnostic in &checked.diagnostics {
        let Some(fix) = &diagnostic.fix else { continue };
        let (uri, shown) = convert(diagnostic, document, &mut locator);
        let is_asked_for = shown.range.start.line <= params.range.end.line
            && params.range.start.line <= shown.range.end.line;
        let edits = fix.edits.iter().map(|(place, code)| lsp::TextEdit {
            range: lines.range(&place.range),
            new_text: match code.contains('\n') {
                true => code.replace('\n', &line_break(document, &lines, place.range.start)),
                false => code.clone(),
            },
        });
        if uri != document.uri || !is_asked_for {
            continue;
        }
        let edit =
            Some(lsp::WorkspaceEdit { changes: Some([(uri, edits.collect())].into()), ..Default::default() });
        if actions.iter().all(|action| action.edit != edit) {
            actions.push(lsp::CodeAction {
                title: fix.title.clone(),
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![shown]),
                edit,
                ..Default::default()
            });
        }
    }
    Some(actions)
}

/// The text that starts a new line of code at `offset`. Where markup makes that uncertain, it is a space.
fn line_break(document: &Document, lines: &Lines, offset: usize) -> String {
    let text = &document.text;
    let before = &text[lines.line_around(offset).start..offset];
    let margin = before.split_once("<pre>").map_or(before, |(_, inside)| inside);
    if !margin.replacen("%+", "", 1).chars().all(|it| it.is_whitespace() || it == '>') {
        return " ".into();
    }
    format!("{}{margin}", if text.contains("\r\n") { "\r\n" } else { "\n" })
}

/// The diagnostics of each file. An open document gets those from its own check. A file that is not open gets
/// those that were found while checking the documents that import it.
fn by_file(workspace: &Workspace) -> HashMap<Uri, lsp::PublishDiagnosticsParams> {
    let mut files = HashMap::new();
    for document in workspace.documents() {
        let checked = workspace.check(document);
        let mut locator = workspace.locator(&checked.sources);
        let mut own = none_in(&document.uri, Some(document.version));
        for diagnostic in &checked.diagnostics {
            let (uri, shown) = convert(diagnostic, document, &mut locator);
            if uri == document.uri {
                own.diagnostics.push(shown);
            } else if workspace.document(&uri).is_none() {
                let imported = files.entry(uri).or_insert_with_key(|uri| none_in(uri, None));
                if !imported.diagnostics.contains(&shown) {
                    imported.diagnostics.push(shown);
                }
            }
        }
        own.diagnostics.extend(broken_imports(workspace, document, &mut locator));
        files.insert(document.uri.clone(), own);
    }
    files
}

/// An error for each `Import` that leads to a file with errors, so that the importer does not look correct.
fn broken_imports(workspace: &Workspace, document: &Document, locator: &mut Locator) -> Vec<lsp::Diagnostic> {
    let checked = workspace.check(document);
    let errors = checked.diagnostics.iter().filter(|it| it.is_error());
    let mut first_by_import = BTreeMap::new();
    for (error, place) in errors.filter_map(|error| Some((error, &error.labels.first()?.place))) {
        let name = checked.sources.name(place.file);
        if Path::new(name) != document.path
            && let analysis = workspace.analysis(document)
            && let Some((_, range)) = analysis.imports.iter().find(|(file, _)| *file == place.file)
            && let Some(file) = analysis.main
        {
            first_by_import.entry(range.start).or_insert_with(|| {
                Diagnostic::error("what this imports has an error")
                    .label(Place { file, range: range.clone() }, format!("in {name}"))
                    .label(place.clone(), &error.message)
            });
        }
    }
    first_by_import.values().map(|diagnostic| convert(diagnostic, document, locator).1).collect()
}

fn none_in(uri: &Uri, version: Option<i32>) -> lsp::PublishDiagnosticsParams {
    lsp::PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics: Vec::new() }
}

/// A diagnostic with no place goes at the start of `document`.
fn convert(diagnostic: &Diagnostic, document: &Document, locator: &mut Locator) -> (Uri, lsp::Diagnostic) {
    let mut labels = diagnostic.labels.iter().filter_map(|label| {
        Some(lsp::DiagnosticRelatedInformation {
            location: locator.locate(&label.place)?,
            message: label.text.clone(),
        })
    });
    let (location, label) = labels.next().map(|first| (first.location, first.message)).unzip();
    let location = location.unwrap_or(lsp::Location { uri: document.uri.clone(), range: Default::default() });
    let paragraphs =
        [&diagnostic.message].into_iter().chain(&label).chain(&diagnostic.notes).chain(&diagnostic.help);
    let severity =
        if diagnostic.is_error() { lsp::DiagnosticSeverity::Error } else { lsp::DiagnosticSeverity::Warning };
    let shown = lsp::Diagnostic {
        range: location.range,
        severity: Some(severity),
        source: Some("astarte".into()),
        message: lsp::Message::String(paragraphs.cloned().collect::<Vec<_>>().join("\n")),
        related_information: Some(labels.collect()),
        ..Default::default()
    };
    (location.uri, shown)
}
