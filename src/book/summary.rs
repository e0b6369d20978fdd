//! Reads the list of chapters in `SUMMARY.md`, and says on which line it is wrong.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use astarte_lang::tidy;
use mdbook_summary::Summary;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::shelf::Shelf;

/// How deeply chapters may nest. mdBook reads the lists by recursion.
pub const MAX_DEPTH: usize = 16;

/// Each link in the result names a different file that is there.
pub fn read(shelf: &Shelf, path: &Path) -> Result<Summary, String> {
    let text = shelf.read_text(path)?;
    check(shelf, path, &text).map_err(|(offset, why)| {
        let before = &text[..offset];
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        format!("{}:{}:{column}: {why}", path.display(), before.matches('\n').count() + 1)
    })?;
    mdbook_summary::parse_summary(&text).map_err(|error| format!("{}: {error:#}", path.display()))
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

/// The error has the offset of the first mistake.
fn check(shelf: &Shelf, path: &Path, text: &str) -> Result<(), (usize, String)> {
    let (mut depth, mut listed, mut is_aside) = (0, HashSet::new(), false);
    for (event, range) in Parser::new(text).into_offset_iter() {
        let mistake = match event {
            Event::Start(Tag::List(_)) => {
                depth += 1;
                (depth > MAX_DEPTH)
                    .then(|| format!("the chapters nest more than the limit of {MAX_DEPTH} deep"))
            }
            Event::End(TagEnd::List(_)) => {
                (depth, is_aside) = (depth - 1, false);
                None
            }
            // A link in a title is no chapter, nor is a second one in an item.
            Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_)) | Event::End(TagEnd::Link) => {
                is_aside = depth > 0 || event != Event::End(TagEnd::Link);
                None
            }
            Event::Start(Tag::Item) | Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock) => {
                is_aside = false;
                None
            }
            _ if is_aside => None,
            Event::Start(Tag::Link { dest_url: link, .. }) if !link.is_empty() => {
                let source = source(shelf, &path.with_file_name(""), &link);
                match link.split_once('#') {
                    _ if shelf.has(&source) => (!listed.insert(source.clone()))
                        .then(|| format!("{} is listed twice", source.display())),
                    Some((file, anchor)) => Some(format!(
                        "a chapter is a whole file, so its link cannot have the anchor `#{anchor}`; write `{file}`"
                    )),
                    None => Some(format!("the chapter is {}, and there is no such file", source.display())),
                }
            }
            Event::Text(_) if text[range.start..].starts_with("](") => spaced_link(&text[range.start + 2..]),
            _ => None,
        };
        mistake.map_or(Ok(()), |why| Err((range.start, why)))?;
    }
    Ok(())
}

/// `rest` follows a `](` that Markdown has not taken for a link.
fn spaced_link(rest: &str) -> Option<String> {
    let link = rest.split([')', ']', '\n']).next().filter(|link| link.contains(' '))?;
    Some(format!(
        "this is no link, because its path has a space; write `{}`",
        link.trim().replace(' ', "%20")
    ))
}
