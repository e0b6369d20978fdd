//! Finds the chunks that only solutions use. They are part of the solution, wherever they are defined.
//!
//! A chunk is secret if a region leads to it, directly or through other chunks, and no code that students get does.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use astarte_lang::Tangled;
use astarte_tangle::Format;
use astarte_tangle::written::{ChunkName, Line, Written};
use regex::bytes::regex;

use super::bytes::with_its_lines;
use super::cut::Cut;
use super::delimiters::STARTER;

/// How far from a chunk the edges of its block are looked for.
const EDGE_BYTES: usize = 200;

/// The cuts that take the secret chunks out of `master`, in order. The `regions` are in order too.
pub fn cuts(master: &[u8], format: Format, regions: &[Cut]) -> Vec<Cut> {
    // It is read as the compiler reads it, to which a name in a string or a comment is no use of a chunk.
    let master = match format {
        Format::Source => return Vec::new(),
        Format::Html => Tangled::new("master.html", master),
        Format::Markdown => Tangled::new("master.md", master),
        _ => Tangled::new("master.txt", master),
    };
    let Some(master) = master.document() else { return Vec::new() };
    let (written, text) = (master.as_written(), master.text().as_bytes());
    let region_of = |line: &Line| {
        let place = line.place.as_ref()?;
        let next = regions.get(regions.partition_point(|region| region.span.end <= place.start))?;
        (next.span.start < place.end).then_some(&next.span)
    };
    let secret = secret_chunks(&written, |line| region_of(line).is_some());

    let mut spans: Vec<Range<usize>> = Vec::new();
    for line in written.lines.iter().filter(|line| written.owner(line).is_some_and(|it| secret.contains(it)))
    {
        let Some(place) = line.place.clone() else { continue };
        let span = match region_of(line) {
            // A region that opens in a secret chunk goes with it, and leaves no hole.
            Some(region) if place.start <= region.start => place.start..region.end.max(place.end),
            Some(_) => continue,
            None => with_its_lines(text, place),
        };
        match spans.last_mut() {
            Some(last) if text.get(last.end..span.start).is_none_or(|gap| gap.trim_ascii().is_empty()) => {
                last.end = last.end.max(span.end);
            }
            _ => spans.push(span),
        }
    }
    let cut = |span: Range<usize>| match with_its_block(text, &span) {
        Some(block) => Cut { span: with_its_lines(text, block), replacement: Vec::new() },
        None => Cut { replacement: tags_in(text, &span, written.markup), span },
    };
    spans.into_iter().map(cut).collect()
}

fn secret_chunks(written: &Written, is_in_region: impl Fn(&Line) -> bool) -> BTreeSet<ChunkName> {
    // Each chunk's uses of others: all of them, and those that the handout keeps. `None` is the main program.
    let (mut all, mut kept) = (Uses::new(), Uses::new());
    let mut in_regions = Vec::new();
    for line in &written.lines {
        let owner = written.owner(line);
        all.entry(owner).or_default().extend(line.uses().cloned());
        if is_in_region(line) {
            in_regions.extend(line.uses().cloned());
            kept.entry(owner).or_default().extend(named_by_starter(&written.code.text()[line.code.clone()]));
        } else {
            kept.entry(owner).or_default().extend(line.uses().cloned());
        }
    }
    let of_solutions = reached(in_regions, &all);
    let roots = kept.iter().filter(|(owner, _)| owner.is_none_or(|it| !of_solutions.contains(it)));
    &of_solutions - &reached(roots.flat_map(|(_, used)| used.clone()).collect(), &kept)
}

type Uses<'a> = BTreeMap<Option<&'a ChunkName>, Vec<ChunkName>>;

fn reached(mut pending: Vec<ChunkName>, uses: &Uses) -> BTreeSet<ChunkName> {
    let mut found = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if found.insert(name.clone()) {
            pending.extend(uses.get(&Some(&name)).into_iter().flatten().cloned());
        }
    }
    found
}

/// A starter is a comment in the master, so the tangler sees no use of a chunk there.
fn named_by_starter(line: &str) -> impl Iterator<Item = ChunkName> {
    let code = str::from_utf8(STARTER).ok().and_then(|it| line.split_once(it)).map_or("", |(_, code)| code);
    let names = code.split("<<").skip(1).filter_map(|rest| Some(rest.split_once(">>")?.0));
    names.map(|name| ChunkName(Vec::from_iter(name.split_whitespace()).join(" ")))
}

/// The fence or `<pre>` that holds nothing but `span`.
fn with_its_block(text: &[u8], span: &Range<usize>) -> Option<Range<usize>> {
    let opening =
        regex!(r"(?iR-u)(?:(?m:^) *(?:```+|~~~+)[^`\r\n]*\s|<pre\b[^<>]*>\s*(?:<code\b[^<>]*>)?)\s*\z");
    let closing = regex!(r"(?iR-u)\A\s*(?:(?:```+|~~~+) *(?m:$)|(?:</code>)?\s*</pre>)");
    let start = opening.find_at(&text[..span.start], span.start.saturating_sub(EDGE_BYTES))?.start();
    let after = &text[span.end..text.len().min(span.end + EDGE_BYTES)];
    Some(start..span.end + closing.find(after)?.end())
}

/// The page's own tags among the lines, without which it might not be well formed.
fn tags_in(text: &[u8], span: &Range<usize>, markup: &[Range<usize>]) -> Vec<u8> {
    let later = &markup[markup.partition_point(|tag| tag.start < span.start)..];
    let tags = later.iter().take_while(|tag| tag.end <= span.end).map(|tag| &text[tag.clone()]);
    tags.filter(|tag| !tag.starts_with(b"<!--")).flatten().copied().collect()
}
