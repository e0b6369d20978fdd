//! The index that ends a woven program: its names, its chunks, and the names that it imports.

use astarte_lang::analysis::{Definition, Kind};
use astarte_lang::library;
use maud::{Markup, html};

use super::Origin;
use super::listing::{Listings, chunk_id, summary, top_level_id};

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

/// Call it after all the listings are written. `None` if there is nothing to list.
pub fn index(listings: &mut Listings) -> Option<Markup> {
    let (mut own, mut imported) = (Vec::new(), Vec::new());
    if let Some(analysis) = listings.analysis {
        for definition in
            analysis.definitions.iter().filter(|it| analysis.defines(it) && it.kind != Kind::Local)
        {
            let href = format!("#{}", listings.id(definition));
            own.push((&definition.name, entry(definition, None, Some(&href), "")));
        }
        for definition in listings.borrowed.iter().map(|&index| &analysis.definitions[index]) {
            let origin = match Origin::of(definition, analysis) {
                Origin::Library(package) if package != library::PRELUDE.name => {
                    library::owner(package).into()
                }
                Origin::File(path) => path.file_name().unwrap_or_default().to_string_lossy(),
                _ => "".into(),
            };
            let id = format!("import-{}", top_level_id(definition));
            imported.push((&definition.name, entry(definition, Some(&id), None, &origin)));
            listings.ids.push(id);
        }
    }
    let mut chunks = Vec::new();
    for (name, chunk) in listings.chunks.iter().filter(|(name, _)| !name.is_main()) {
        let Some(&line) = chunk.headers.first() else { continue };
        chunks.push((&name.0, html! { a.chunk href={ "#" (chunk_id(line)) } { "<<" (name.0) ">>" } }));
    }

    let mut parts = vec![("Defined here", own), ("Chunks", chunks), ("Defined elsewhere", imported)];
    parts.retain(|(_, entries)| !entries.is_empty());
    parts.iter_mut().for_each(|(_, entries)| entries.sort_by_cached_key(|(name, _)| name.to_lowercase()));
    let index = html! {
        @for (caption, entries) in &parts {
            p.index-part { (caption) } "\n"
            ul.index { "\n" @for (_, entry) in entries { li { (entry) } "\n" } } "\n"
        }
    };
    (!parts.is_empty()).then_some(index)
}

fn entry(definition: &Definition, id: Option<&str>, href: Option<&str>, origin: &str) -> Markup {
    let signature =
        definition.signature.as_deref().unwrap_or(if definition.kind == Kind::Type { "a type" } else { "" });
    let description = definition.description.as_deref().unwrap_or_default();
    html! {
        a.entry id=[id] href=[href] { (definition.name) }
        @for (class, text) in [("signature", signature), ("origin", origin), ("description", description)] {
            @if !text.is_empty() { " " span class=(class) { (text) } }
        }
    }
}
