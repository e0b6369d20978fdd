//! Gives a name another spelling everywhere, unless the program would then mean something else.
//!
//! This file knows no rule of scope. It makes the edits on copies, compiles each file that could be affected,
//! and compares the compiler's `Reading` of it before and after.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;

use astarte_lang::Place;
use astarte_lang::analysis::{
    Definition, Difference, Kind, Occurrences, RESERVED_WORDS, is_plain_name, occurrences,
};
use gen_lsp_types as lsp;

use super::uses::{File, MAX_ENTRIES, Target, Uses};
use super::workspace::{EditedTexts, Workspace, identity};

/// Bytes of a document's text, and what takes their place.
type Edit = (Range<usize>, String);

pub fn prepare(
    workspace: &Workspace,
    params: lsp::PrepareRenameParams,
) -> Result<lsp::PrepareRenamePlaceholder, String> {
    let target = target(workspace, &params.text_document_position_params)?;
    Ok(lsp::PrepareRenamePlaceholder { range: target.range, placeholder: target.definition().name.clone() })
}

/// The edits, and perhaps something that the user should know about them.
pub fn rename(
    workspace: &Workspace,
    params: lsp::RenameParams,
) -> Result<(lsp::WorkspaceEdit, Option<lsp::ShowMessageParams>), String> {
    let target = target(workspace, &params.text_document_position_params)?;
    let (old, new) = (target.definition().name.as_str(), params.new_name.trim());
    check_form(target.definition(), new)?;
    if old == new {
        return Ok(Default::default());
    }
    let Uses { files, is_complete } = Uses::of(workspace, &target, &[old, new]);
    if !is_complete {
        return Err(format!("The open folder has over {MAX_ENTRIES} files to search. Open a smaller one."));
    }

    let (mut edited_texts, mut changes) = (EditedTexts::new(), HashMap::new());
    for file in &files {
        check_file(workspace, file, [old, new])?;
        let edits = edits(file, new);
        edited_texts.insert(identity(&file.path), edited(file.names.sources.text(file.names.main), &edits));
        let mut locator = workspace.locator(&file.names.sources);
        for (range, new_text) in edits {
            let Some(place) = locator.locate(&Place { file: file.names.main, range }) else { continue };
            let edit = lsp::TextEdit { range: place.range, new_text };
            changes.entry(place.uri).or_insert_with(Vec::new).push(edit);
        }
    }
    if let Some(why) = files.iter().find_map(|file| objection(workspace, file, &edited_texts)) {
        return Err(format!("`{old}` cannot become `{new}`: {why}."));
    }
    let may_print =
        target.definition().kind == Kind::Variant && files.iter().any(|it| it.names.reading.makes_text);
    let caution = may_print.then(|| lsp::ShowMessageParams {
        kind: lsp::MessageType::Warning,
        message: format!("`$` shows a variant by its name, so output that had `{old}` will have `{new}`."),
    });
    Ok((lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }, caution))
}

fn target<'run>(
    workspace: &'run Workspace,
    cursor: &lsp::TextDocumentPositionParams,
) -> Result<Target<'run>, String> {
    let target =
        Target::at(workspace, cursor).ok_or("Only a name that your program defines can be renamed.")?;
    match target.definition() {
        Definition { package: Some(_), name, .. } => {
            Err(format!("`{name}` belongs to the library, so it cannot be renamed."))
        }
        _ => Ok(target),
    }
}

fn check_form(old: &Definition, new: &str) -> Result<(), String> {
    let is_capitalised = |name: &str| name.starts_with(char::is_uppercase);
    let fault = match (is_capitalised(&old.name), is_capitalised(new)) {
        _ if RESERVED_WORDS.contains(&new) => "is a reserved word",
        _ if !is_plain_name(new) => {
            "is not a name. A name is a letter, then letters, digits and inner `_`, and may end in `'` or `?`"
        }
        (true, false) if old.kind == Kind::Type => "needs a capital first, as the name of a type",
        (true, false) => "needs a capital first, as the name of a procedure",
        (false, true) => "starts with a capital, which is only for procedures and types",
        _ => return Ok(()),
    };
    Err(format!("`{new}` {fault}."))
}

/// Refuses a file in which a mention might be missed, or which an editor might damage.
fn check_file(workspace: &Workspace, file: &File, names: [&str; 2]) -> Result<(), String> {
    for name in names {
        if let Some(&offset) = file.names.unresolved.get(name) {
            let place = line(file, &file.names, offset);
            return Err(format!("An error hides what `{name}` means {place}. Put that right first."));
        }
    }
    let is_edited_unseen = !workspace.is_open(&file.path) && file.occurrences().next().is_some();
    if is_edited_unseen && fs::read_to_string(&file.path).is_err() {
        return Err(format!("{} uses this name, and is not in UTF-8. Open it first.", file_name(file)));
    }
    Ok(())
}

/// In the document's order.
fn edits(file: &File, new: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for occurrence in file.occurrences().filter(|it| it.assumed_names.iter().all(|name| name != new)) {
        if occurrence.meanings.iter().all(|index| file.meanings.contains(index)) {
            let texts = [new].into_iter().chain(std::iter::repeat("")).map(String::from);
            edits.extend(occurrence.pieces.iter().cloned().zip(texts));
        } else {
            // This `Assume` also gives its type to bindings that keep the old name, so it has to list both
            // names.
            let end = occurrence.range().end;
            edits.push((end..end, format!(", {new}")));
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    edits
}

fn edited(text: &str, edits: &[Edit]) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        result.extend([&text[copied..range.start], replacement]);
        copied = range.end;
    }
    result + &text[copied..]
}

/// How `file` would change its meaning if `edited_texts` were the files' texts.
fn objection(workspace: &Workspace, file: &File, edited_texts: &EditedTexts) -> Option<String> {
    let after = occurrences(&mut workspace.trial_host(Some(edited_texts)), &file.path)?;
    let line = |offset| line(file, &after, offset);
    Some(match after.reading.difference(&file.names.reading)? {
        Difference::Error(message) => format!("{} would have an error: {message}", file_name(file)),
        Difference::Meaning(at) => {
            format!("that name is taken, and would be mixed up with this one {}", line(at))
        }
        Difference::Assumption(at) => format!("an `Assume` would change the type of a name {}", line(at)),
        Difference::Structure(at) => format!("the code {} would be read in another way", line(at)),
    })
}

fn line(file: &File, names: &Occurrences, offset: usize) -> String {
    format!("on line {} of {}", names.sources.line_column(names.main, offset).0, file_name(file))
}

fn file_name(file: &File) -> impl std::fmt::Display {
    file.path.file_name().unwrap_or_default().display()
}
