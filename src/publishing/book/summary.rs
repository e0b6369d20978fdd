//! Reads the list of chapters in `SUMMARY.md`, and says on which line it is wrong.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use astarte_lang::tidy;
use mdbook_summary::{Summary, SummaryItem};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::shelf::Shelf;
use crate::system::files::place_in;

/// How deeply chapters may nest. mdBook reads the lists by recursion.
pub const MAX_DEPTH: usize = 16;

/// Each link in the result names a different file that is there.
pub fn read(shelf: &Shelf, path: &Path) -> Result<Summary, String> {
    let text = shelf.read_text(path)?;
    let at = |offset: usize, why: String| format!("{}: {why}", place_in(path, &text, offset));
    let places = links_in(&text).map_err(|(offset, why)| at(offset, why))?;
    let summary =
        mdbook_summary::parse_summary(&text).map_err(|error| format!("{}: {error:#}", path.display()))?;

    let parts = [&summary.prefix_chapters, &summary.numbered_chapters, &summary.suffix_chapters];
    let (mut unchecked, mut listed) = (Vec::from_iter(parts.into_iter().flatten().rev()), HashSet::new());
    while let Some(item) = unchecked.pop() {
        let SummaryItem::Link(chapter) = item else { continue };
        unchecked.extend(chapter.nested_items.iter().rev());
        let Some(link) = chapter.location.as_deref().map(Path::to_string_lossy) else { continue };
        let source = source(shelf, &path.with_file_name(""), &link);
        let why = match (shelf.has(&source), link.split_once('#')) {
            (true, _) if listed.insert(source.clone()) => continue,
            (true, _) => format!("{} is listed twice", source.display()),
            (false, Some((_, anchor))) => {
                format!("a chapter is a whole file, so its link cannot have the anchor `#{anchor}`")
            }
            (false, None) => {
                format!("the chapter {:?} is {}, and there is no such file", chapter.name, source.display())
            }
        };
        return Err(at(places.get(&*link).copied().unwrap_or_default(), why));
    }
    Ok(summary)
}

/// The file that a link names. A name that has a `%` of its own may be written as it is.
pub fn source(shelf: &Shelf, root: &Path, link: &str) -> PathBuf {
    let as_written = tidy(&root.join(link));
    if shelf.has(&as_written) {
        as_written
    } else {
        tidy(&root.join(&*percent_decode_str(link).decode_utf8_lossy()))
    }
}

/// The offset of each link, by its path as mdBook spells that. The error has the offset of a mistake
/// that mdBook would not explain.
fn links_in(text: &str) -> Result<HashMap<String, usize>, (usize, String)> {
    // `opens_with_bracket` holds from a `[` that starts a line up to that line's first link.
    let (mut places, mut depth, mut starts_line, mut opens_with_bracket) = (HashMap::new(), 0, false, false);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if std::mem::take(&mut starts_line) {
            opens_with_bracket = text[range.start..].starts_with('[');
        }
        match event {
            Event::Start(Tag::List(_)) if depth == MAX_DEPTH => {
                return Err((
                    range.start,
                    format!("the chapters nest more than the limit of {MAX_DEPTH} deep"),
                ));
            }
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Item | Tag::Paragraph) | Event::SoftBreak => starts_line = true,
            Event::Start(Tag::Link { dest_url, .. }) => {
                places.entry(dest_url.replace("%20", " ")).or_insert(range.start);
                opens_with_bracket = false;
            }
            Event::Text(_)
                if opens_with_bracket && let Some(rest) = text[range.start..].strip_prefix("](") =>
            {
                let link = rest.split([')', ']', '\n']).next().unwrap_or_default().trim();
                if link.contains(' ') {
                    let why = format!(
                        "this is no link, because its path has a space; write `{}`",
                        link.replace(' ', "%20")
                    );
                    return Err((range.start, why));
                }
            }
            _ => {}
        }
    }
    Ok(places)
}
