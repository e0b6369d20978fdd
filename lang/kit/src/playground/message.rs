//! A diagnostic as a page shows it, with the edits that would put it right.

use serde::Serialize;

use super::program::{Assembly, Stretch};
use astarte_lang::{Diagnostic, Place, Sources};

#[derive(Serialize)]
pub struct Message {
    pub is_error: bool,
    pub text: String,
    /// Its first place in a listing.
    place: Option<Stretch>,
    fix: Option<Fix>,
}

#[derive(Serialize)]
struct Fix {
    title: String,
    /// Each with the text to put there.
    edits: Vec<(Stretch, String)>,
}

impl Message {
    pub fn new(assembly: &Assembly, sources: &Sources, diagnostic: &Diagnostic) -> Self {
        Self {
            is_error: diagnostic.is_error(),
            text: sources.render(diagnostic, false),
            place: diagnostic.labels.iter().find_map(|label| assembly.stretch(sources, &label.place)),
            fix: Fix::of(assembly, sources, diagnostic),
        }
    }
}

impl Fix {
    /// None unless each edit lies within one listing, where a reader could have made it.
    fn of(assembly: &Assembly, sources: &Sources, diagnostic: &Diagnostic) -> Option<Self> {
        let fix = diagnostic.fix.as_ref()?;
        let listing_at =
            |place: &Place, offset| assembly.listing_at(sources.line_column(place.file, offset).0);
        let mut edits = Vec::new();
        for (place, text) in &fix.edits {
            let edit = (assembly.stretch(sources, place)?, text.clone());
            if listing_at(place, place.range.start) != listing_at(place, place.range.end) {
                return None;
            }
            // A chunk that is used twice has its mistake twice.
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
        Some(Self { title: fix.title.clone(), edits })
    }
}
