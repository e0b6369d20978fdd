//! Any bytes, in every format: each place that the tangler gives lies in the document.
#![no_main]

use astarte_tangle::{Document, Format, Strings};

const STRINGS: Strings = Strings::quoted_by(&['"']).escape('\\').character_quote('\'').line_comment("%%");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Html, Format::Markdown, Format::Text, Format::Source] {
        let Ok(document) = Document::read(bytes, format, &STRINGS) else { continue };
        let told = [document.diagnostics(), &document.unused_chunks()].concat();
        let mut places: Vec<_> = told.into_iter().flat_map(|it| it.labels).map(|it| it.place).collect();
        places.extend(document.unmarked_neighbours().iter().map(|(place, _)| place.clone()));
        let written = document.as_written();
        places.extend(written.lines.into_iter().filter_map(|it| it.place).chain(written.markup.to_vec()));
        let files = document.tangle_files().unwrap_or_default().into_iter().map(|file| file.code);
        for code in files.chain(document.tangle()) {
            let characters = code.text().char_indices().take(bytes.len());
            places.extend(characters.map(|(at, it)| code.range_in_document(at..at + it.len_utf8())));
        }
        for place in places {
            assert!(document.text().get(place.clone()).is_some(), "{place:?} as {format:?}");
        }
    }
});
