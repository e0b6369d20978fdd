//! Any edits, saved into any document: the file tangles to what was typed, and opens with the same edits.
//!
//! The input's parts are the document, what is typed into one listing, and an answer in prose.
#![no_main]

use std::ops::Range;

use astarte_fuzz::{name_for, parts};
use astarte_tangle::edit::{Edits, Template};
use astarte_tangle::{Document, Format, Strings};

const STRINGS: Strings = Strings::quoted_by(&['"']).escape('\\').character_quote('\'').line_comment("%%");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [handout, script, answer] = parts(bytes);
    let format = Format::of_path(name_for(handout));
    let Ok(document) = Document::read(handout, format, &STRINGS) else { return };
    let (listings, questions) = (listings_of(&document, script.len() % 2 + 1), ["Why <so>?".to_owned()]);
    if listings.is_empty() {
        return;
    }
    let template = Template::new(&document, handout, &listings, &questions).unwrap();
    let shown = listings.iter().map(|lines| document.as_written().as_one_run(lines.clone()));
    let mut edits = Edits { listings: shown.collect(), answers: vec![String::new()] };
    assert_eq!(template.save(&edits).unwrap(), handout);
    // A student may open any file at all.
    if let Ok(opened) = template.open(script) {
        assert_eq!(opened.edits.listings.len(), listings.len());
    }

    let edited = &mut edits.listings[answer.len() % listings.len()];
    *edited = typed(edited, &String::from_utf8_lossy(script));
    edits.answers[0] = String::from_utf8_lossy(answer).replace(['\0', '\r'], "").trim().to_owned();
    let Ok(saved) = template.save(&edits) else { return };
    let wanted = meaning_of_listings(&edits.listings, format);
    assert_eq!(meaning(&Document::read(&saved, format, &STRINGS).unwrap()), wanted);

    let Ok(opened) = template.open(&saved) else { return assert_eq!(wanted, Some(Vec::new())) };
    assert_eq!(meaning_of_listings(&opened.edits.listings, format), wanted);
    // With no answer, the handout's own prose may pass for one.
    assert!(edits.answers[0].is_empty() || opened.edits.answers == edits.answers, "{:?}", opened.edits);
});

/// Each has `runs` runs of marked lines.
fn listings_of(document: &Document, runs: usize) -> Vec<Range<usize>> {
    let lines = document.as_written().lines;
    let starts = (0..lines.len()).filter(|&line| line == 0 || lines[line].starts_run).step_by(runs);
    let bounds = Vec::from_iter(starts.chain([lines.len()]));
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// A line `=` of the script keeps the next line of the listing, `-` drops it, and any other is put in.
fn typed(listing: &str, script: &str) -> String {
    let (mut old, mut new) = (listing.split('\n'), Vec::new());
    for line in script.split(['\n', '\r']) {
        match line {
            "=" => new.extend(old.next()),
            "-" => _ = old.next(),
            _ => new.push(line),
        }
    }
    new.extend(old);
    new.join("\n")
}

fn meaning_of_listings(listings: &[String], format: Format) -> Option<Vec<String>> {
    let (format, mark) = if format == Format::Source { (format, "") } else { (Format::Text, "%+ ") };
    let marked =
        |listing: &String| String::from_iter(listing.split('\n').flat_map(|line| [mark, line, "\n"]));
    let text = format!("\u{feff}{}", Vec::from_iter(listings.iter().map(marked)).join("\n"));
    meaning(&Document::read(text.as_bytes(), format, &STRINGS).unwrap())
}

/// The lines that it tangles to. An empty one may stand for the gap between two runs, and a comment for an answer.
fn meaning(document: &Document) -> Option<Vec<String>> {
    if document.as_written().lines.is_empty() {
        return Some(Vec::new());
    }
    let code = document.tangle().ok()?;
    let lines = code.text().lines().filter(|line| !line.trim().is_empty() && !line.starts_with("%%"));
    Some(lines.map(String::from).collect())
}
