//! The index that ends a woven program: its names, its chunks, and the names that it imports.

use std::fmt::Write;

use astarte_lang::analysis::{Definition, Kind};
use astarte_lang::library;

use super::Origin;
use super::html::escape;
use super::listing::{Listings, summary, top_level_id};

/// A name that the document defines and describes, which a search should lead to.
#[derive(Clone)]
pub struct Term {
    pub name: String,
    pub id: String,
    /// Its type and description.
    pub summary: String,
}

pub fn terms(listings: &Listings) -> Vec<Term> {
    let Some(analysis) = listings.analysis else { return Vec::new() };
    let described = analysis.definitions.iter().filter(|it| analysis.defines(it) && it.description.is_some());
    described.map(|it| Term { name: it.name.clone(), id: listings.id(it), summary: summary(it) }).collect()
}

/// Call it after all the listings are written. It is empty if there is nothing to list.
pub fn index(listings: &Listings) -> String {
    let (mut own, mut imported) = (Vec::new(), Vec::new());
    if let Some(analysis) = listings.analysis {
        for definition in
            analysis.definitions.iter().filter(|it| analysis.defines(it) && it.kind != Kind::Local)
        {
            let link = format!("href=\"#{}\"", escape(&listings.id(definition)));
            own.push((&definition.name, entry(definition, &link, "")));
        }
        for definition in listings.borrowed.iter().map(|&index| &analysis.definitions[index]) {
            let origin = match Origin::of(definition, analysis) {
                Origin::Library(package) if package != library::PRELUDE.name => package.into(),
                Origin::File(path) => path.file_name().unwrap_or_default().to_string_lossy(),
                _ => "".into(),
            };
            let id = format!("id=\"import-{}\"", escape(&top_level_id(definition)));
            imported.push((&definition.name, entry(definition, &id, &origin)));
        }
    }
    let mut chunks = Vec::new();
    for (name, chunk) in listings.chunks.iter().filter(|(name, _)| !name.is_main()) {
        let Some(line) = chunk.headers.first() else { continue };
        let link =
            format!("<a class=\"chunk\" href=\"#chunk-{line}\">&lt;&lt;{}&gt;&gt;</a>", escape(&name.0));
        chunks.push((&name.0, format!("<li>{link}</li>\n")));
    }

    let mut html = String::new();
    for (caption, mut entries) in [("Defined here", own), ("Chunks", chunks), ("Defined elsewhere", imported)]
    {
        entries.sort_by_cached_key(|(name, _)| name.to_lowercase());
        if !entries.is_empty() {
            let entries: String = entries.into_iter().map(|(_, entry)| entry).collect();
            let _ =
                write!(html, "<p class=\"index-part\">{caption}</p>\n<ul class=\"index\">\n{entries}</ul>\n");
        }
    }
    html
}

fn entry(definition: &Definition, attribute: &str, origin: &str) -> String {
    let mut entry = format!("<li><a class=\"entry\" {attribute}>{}</a>", escape(&definition.name));
    let signature =
        definition.signature.as_deref().unwrap_or(if definition.kind == Kind::Type { "a type" } else { "" });
    let description = definition.description.as_deref().unwrap_or_default();
    for (class, text) in [("signature", signature), ("origin", origin), ("description", description)] {
        if !text.is_empty() {
            let _ = write!(entry, " <span class=\"{class}\">{}</span>", escape(text));
        }
    }
    entry + "</li>\n"
}
