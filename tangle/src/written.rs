//! A document's code in the order written, and the chunk that each line belongs to.

use std::collections::HashMap;
use std::ops::Range;

use crate::listing::Listing;
use crate::strings::Within;
use crate::{Code, Strings};

/// noweb's name for the main program, which is the code outside all other chunks.
pub(crate) const MAIN_NAME: &str = "*";
pub(crate) const MAIN_HEADER: &str = "<<*>>=";
pub(crate) const FILE_PREFIX: &str = "file:";

/// Every line of a document's code, with no chunk filled in.
pub struct Written<'a> {
    /// The lines without their marks, and the map back to the document.
    pub code: &'a Code,
    pub lines: Vec<Line>,
    /// The tags in marked lines that belong to the page. Without them it may not be well formed.
    pub markup: &'a [Range<usize>],
    /// Where the marks start that would run if a reader could see them.
    pub hidden_marks: &'a [usize],
}

#[derive(Debug)]
pub struct Line {
    /// Its bytes in [`Written::code`], without the line end.
    pub code: Range<usize>,
    /// Its bytes in the document, from the mark on. `None` in plain source.
    pub place: Option<Range<usize>>,
    /// Whether it is the first of a run of consecutive marked lines. A chunk ends with its run.
    pub starts_run: bool,
    /// The index of the `<<name>>=` line that opens its chunk. `None` in the main program.
    pub header: Option<usize>,
    pub kind: LineKind,
    /// The chunks' names that stand among its code.
    pub mentions: Vec<Mention>,
    /// What stands among its code and looks like a chunk's name, but is taken as typed.
    pub(crate) strays: Vec<(Range<usize>, Stray)>,
}

#[derive(Debug)]
pub(crate) enum Stray {
    /// No chunk has this name.
    Unknown(String),
    InString,
    /// The line would be a header, but for a `>>` in its name.
    Header,
}

/// `<<name>>` or `@<<name>>` within a line.
#[derive(Clone, Debug)]
pub struct Mention {
    /// Its bytes in [`Written::code`].
    pub code: Range<usize>,
    /// `None` after an `@`, which makes code of the rest.
    pub chunk: Option<ChunkName>,
}

/// A line in an editor.
pub(crate) struct Row<'a> {
    pub text: &'a str,
    /// For the empty row between two runs, the index of the second one's first line.
    pub before_run: Option<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum LineKind {
    Code,
    /// A line such as `@<<name>>`, which is code once its first `@` is dropped.
    Escaped,
    /// `<<name>>=`.
    Header(ChunkName),
    /// `<<name>>`.
    Use(ChunkName),
}

/// Equal for all the spellings of one chunk's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChunkName(pub String);

impl Line {
    /// Whether this is a *spacer*: an empty line that ends a named chunk, with a header straight after it.
    ///
    /// An editor shows the gap between two runs as such a line (see [`Written::as_one_run`]). A spacer is left
    /// out where its chunk is named within a line, so that the `)` of `f(<<a>>)` follows the chunk's last line
    /// of code, in the editor as in the document.
    pub(crate) fn is_spacer(&self, next: Option<&Line>) -> bool {
        let is_header = |next: &Line| !next.starts_run && matches!(next.kind, LineKind::Header(_));
        self.code.is_empty() && self.header.is_some() && next.is_some_and(is_header)
    }

    /// The chunks that are filled in on it.
    pub fn uses(&self) -> impl Iterator<Item = &ChunkName> {
        let whole = if let LineKind::Use(name) = &self.kind { Some(name) } else { None };
        whole.into_iter().chain(self.mentions.iter().filter_map(|mention| mention.chunk.as_ref()))
    }
}

impl ChunkName {
    pub fn is_main(&self) -> bool {
        self.0 == MAIN_NAME
    }
}

impl<'a> Written<'a> {
    /// Whether any code stands outside the named chunks.
    pub fn has_main_program(&self) -> bool {
        self.lines.iter().any(|line| line.header.is_none() && !matches!(line.kind, LineKind::Header(_)))
    }

    /// The chunk that a line belongs to. `None` in the main program.
    pub fn owner(&self, line: &Line) -> Option<&ChunkName> {
        let LineKind::Header(name) = &self.lines[line.header?].kind else { return None };
        Some(name)
    }

    /// Some lines as an editor shows them: as a single run, which tangles as they do.
    pub fn as_one_run(&self, lines: Range<usize>) -> String {
        self.rows(lines).iter().map(|row| row.text).collect::<Vec<_>>().join("\n")
    }

    /// The rows of an editor. An empty row stands for the gap between two runs. In the document that gap also
    /// ends a chunk, so here a row `<<*>>=` follows it, unless the next run starts with a header of its own.
    pub(crate) fn rows(&self, lines: Range<usize>) -> Vec<Row<'a>> {
        let added = |text| Row { text, before_run: None };
        let mut rows = Vec::new();
        for (index, line) in lines.clone().zip(&self.lines[lines]) {
            let is_header = matches!(line.kind, LineKind::Header(_));
            if rows.is_empty() {
                rows.extend(line.header.filter(|_| !is_header).map(|header| added(self.text(header))));
            } else if line.starts_run {
                rows.push(Row { text: "", before_run: Some(index) });
                rows.extend(
                    (self.lines[index - 1].header.is_some() && !is_header).then(|| added(MAIN_HEADER)),
                );
            }
            rows.push(added(self.text(index)));
        }
        rows
    }

    pub(crate) fn text(&self, line: usize) -> &'a str {
        &self.code.text()[self.lines[line].code.clone()]
    }

    pub(crate) fn of(listing: &'a Listing, strings: &Strings) -> Self {
        Self {
            code: &listing.code,
            lines: lines(listing, strings).collect(),
            markup: &listing.markup,
            hidden_marks: &listing.hidden_marks,
        }
    }
}

pub(crate) fn lines(listing: &Listing, strings: &Strings) -> impl Iterator<Item = Line> {
    let defined = defined_names(listing);
    let (mut end, mut header) = (0, None);
    listing.code.text().split_terminator('\n').enumerate().map(move |(index, text)| {
        let start = end;
        end += text.len() + 1;
        let place = listing.places.get(index).cloned();
        let starts_run = listing.run_starts.binary_search(&start).is_ok();
        let kind =
            if listing.run_starts.is_empty() { LineKind::Code } else { kind_of(text.trim(), &defined) };
        header = match &kind {
            LineKind::Header(name) => (!name.is_main()).then_some(index),
            _ => header.filter(|_| !starts_run),
        };
        let may_mention = kind == LineKind::Code && place.is_some() && text.contains("<<");
        let mut line = Line {
            code: start..end - 1,
            place,
            starts_run,
            header,
            kind,
            mentions: Vec::new(),
            strays: Vec::new(),
        };
        if may_mention {
            line.find_mentions(text, &defined, strings);
        }
        line
    })
}

/// The name of each chunk, and whether a header pads it, as in `<< name >>=`.
fn defined_names(listing: &Listing) -> HashMap<String, bool> {
    let mut defined = HashMap::new();
    for name in listing.code.text().lines().filter_map(|line| name_in_header(line.trim())) {
        *defined.entry(normalise(name)).or_default() |= name != name.trim();
    }
    defined.remove(MAIN_NAME);
    defined
}

impl Line {
    /// `a << b >> c` names no chunk, unless one is defined as `<< b >>=`.
    fn find_mentions(&mut self, text: &str, defined: &HashMap<String, bool>, strings: &Strings) {
        // The latest two `<<`, since a name may have one in it; each with what it stands in.
        let (mut within, mut openers, offset) = (Within::Code, [None; 2], self.code.start);
        for (at, character) in text.char_indices() {
            let end = at + character.len_utf8();
            within = within.after(&text[..end], strings);
            if text[..end].ends_with("<<") {
                openers = [Some((end - "<<".len(), within)), openers[0]];
            } else if text[..end].ends_with(">>") {
                let named =
                    std::mem::take(&mut openers).into_iter().flatten().filter_map(|(start, around)| {
                        let typed = name_in_use(&text[start..end])?;
                        let (name, is_padded) = (normalise(typed), typed != typed.trim());
                        let is_chunk =
                            defined.get(&name).is_some_and(|&may_be_padded| may_be_padded || !is_padded);
                        (is_chunk || !is_padded).then_some((start, around, name, is_chunk))
                    });
                let Some((start, around, name, is_chunk)) = named.min_by_key(|&(.., is_chunk)| !is_chunk)
                else {
                    continue;
                };
                let (code, is_escaped) = (offset + start..offset + end, text[..start].ends_with('@'));
                let is_code = !around.is_string_or_comment();
                if is_escaped && (is_code || is_chunk && around != Within::Comment) {
                    self.mentions.push(Mention { code: code.start - "@".len()..code.end, chunk: None });
                } else if is_code && is_chunk {
                    self.mentions.push(Mention { code, chunk: Some(ChunkName(name)) });
                } else {
                    let stray = if is_code { Stray::Unknown(name) } else { Stray::InString };
                    self.strays
                        .extend((is_code || is_chunk && around != Within::Comment).then_some((code, stray)));
                    continue;
                }
                // A quote in a chunk's name, as in `<<don't stop>>`, neither opens a string nor closes one.
                within = around;
            }
        }
        if self.mentions.is_empty() && text.trim_start().starts_with("<<") && text.trim_end().ends_with(">>=")
        {
            self.strays = vec![(self.code.clone(), Stray::Header)];
        }
    }
}

fn kind_of(line: &str, defined: &HashMap<String, bool>) -> LineKind {
    // A line such as `<< a << b<c<d>>` may go on with an expression of C++.
    let is_name = |name: &&str| !name.contains("<<") || defined.contains_key(&normalise(name));
    match (name_in_header(line), name_in_use(line).filter(is_name)) {
        (Some(name), _) => LineKind::Header(ChunkName(normalise(name))),
        (_, Some(name)) => LineKind::Use(ChunkName(normalise(name))),
        _ if is_escaped(line) => LineKind::Escaped,
        _ => LineKind::Code,
    }
}

pub(crate) fn name_in_use(line: &str) -> Option<&str> {
    let name = line.strip_prefix("<<")?.strip_suffix(">>")?;
    (!name.trim().is_empty() && !name.contains(">>")).then_some(name)
}

fn name_in_header(line: &str) -> Option<&str> {
    name_in_use(line.strip_suffix('=')?.trim_end())
}

/// Whether the line is `@<<name>>` or `@<<name>>=`, which as in noweb is code once its `@` is gone.
fn is_escaped(line: &str) -> bool {
    line.strip_prefix('@').is_some_and(|rest| name_in_use(rest).or(name_in_header(rest)).is_some())
}

/// Collapses the white space in a name, as a browser does, because editors wrap and pad lines.
pub(crate) fn normalise(name: &str) -> String {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    match name.strip_prefix(FILE_PREFIX) {
        Some(path) => format!("{FILE_PREFIX} {}", path.trim_start()),
        None => name,
    }
}
