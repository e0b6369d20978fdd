//! mdBook's `{{#include file}}`, which puts another file, or a part of it, into a Markdown document's prose.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use astarte_lang::wording::reason;
use astarte_lang::{Diagnostic, tidy};
use astarte_tangle::{Document, Format, Strings};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::regex;

use super::html::Address;
use super::prose::{CLOSE, OPEN};
use super::{Report, Setting, Source};
use crate::system::files;

/// How deeply included files may include others. It is mdBook's limit too.
const MAX_DEPTH: usize = 10;
/// The limit on all that one document includes. A file counts whole each time that it is named.
const MAX_INCLUDED_MIB: usize = 64;

/// `prose` is that of the document at `path`, with stand-ins for its marked lines.
pub fn expand(
    prose: &str,
    path: &Path,
    source: &Source,
    setting: &dyn Setting,
    report: &mut Report,
) -> String {
    let (files, bytes_left) = (HashMap::new(), Some(MAX_INCLUDED_MIB << 20));
    let mut includes = Includes { document: path, source, setting, report, files, bytes_left };
    let expanded = includes.expand(prose, path, None, 0);
    let has_marks = |it: Document| !it.as_written().lines.is_empty();
    if !includes.files.is_empty()
        && Document::read(expanded.as_bytes(), Format::Markdown, &Strings::NONE).is_ok_and(has_marks)
    {
        let warning = Diagnostic::warning("marked lines that are included are shown, but do not run")
            .help("Use `Import` for their code, or include them in a fence that is tagged `ignore`.");
        report.add_at(source, "#include", "this or a later file has marked lines", warning);
    }
    expanded
}

struct Includes<'a> {
    document: &'a Path,
    source: &'a Source,
    setting: &'a dyn Setting,
    report: &'a mut Report,
    files: HashMap<PathBuf, Rc<str>>,
    /// `None` once a limit has been reported.
    bytes_left: Option<usize>,
}

impl Includes<'_> {
    /// `text` is from the file at `path`. `outermost` is the document's own directive that led there.
    fn expand(&mut self, text: &str, path: &Path, outermost: Option<&str>, depth: usize) -> String {
        let replace = |found: &regex::Captures| {
            let (whole, argument) = (found.get_match(), found[3].trim());
            match &found[2] {
                _ if found.get(1).is_some() => return whole.as_str()[1..].to_owned(),
                _ if self.bytes_left.is_none() => return String::new(),
                "title" => return String::new(),
                _ => {}
            }
            let shown = outermost.unwrap_or(whole.as_str());
            let target = argument.split_whitespace().next().unwrap_or_default();
            let (name, part) = target.split_once(':').unwrap_or((target, ""));
            let file = tidy(&path.with_file_name("").join(name));
            match self.read(&file, depth) {
                Ok(content) => {
                    let lines = select(&content, part).unwrap_or_else(|| {
                        let why = format!("{} has no `ANCHOR: {part}`", file.display());
                        self.report.add_at(
                            self.source,
                            shown,
                            &why,
                            Diagnostic::warning("this includes nothing"),
                        );
                        String::new()
                    });
                    let lines = self.with_addresses_moved(&lines, &file);
                    let lines = self.expand(&lines, &file, Some(shown), depth + 1);
                    if &found[2] == "playground" { format!("```rust\n{lines}\n```") } else { lines }
                }
                Err(why) => {
                    // Prose may quote a directive, with a name that it has made up.
                    if !text[..whole.start()].ends_with('`') || self.bytes_left.is_none() {
                        self.report.add_at(
                            self.source,
                            shown,
                            &why,
                            self.setting.broken("cannot include this"),
                        );
                    }
                    whole.as_str().to_owned()
                }
            }
        };
        let directive = regex!(r"(\\)?\{\{\s*#(include|rustdoc_include|playground|title)\s+([^{}\n]+)\}\}");
        directive.replace_all(text, replace).into_owned()
    }

    /// An address in included text starts from the document, as in mdBook. But if it leads nowhere from there, and to
    /// a file from beside the included `file`, that is the one that is meant.
    fn with_addresses_moved(&self, text: &str, file: &Path) -> String {
        let [home, folder] = [self.document, file].map(|it| tidy(&it.with_file_name("")));
        let moved = |found: &regex::Captures| {
            let Address::Local { path, .. } = Address::parse(&found[2]) else { return None };
            let is_there = |folder: &Path| self.setting.read(&folder.join(&path)).is_ok();
            (folder != home && is_there(&folder) && !is_there(&home)).then(|| {
                let shared = home.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
                let down = files::with_slashes(&PathBuf::from_iter(folder.components().skip(shared)));
                let down = down.split('/').filter(|it| !it.is_empty());
                let down = down.map(|it| format!("{}/", utf8_percent_encode(it, NON_ALPHANUMERIC)));
                let up = "../".repeat(home.components().count() - shared);
                format!("{}{up}{}{}", &found[1], String::from_iter(down), &found[2])
            })
        };
        let address = regex!(r#"(\]\(|\]: +|\b(?:src|href)=["'])([^\s)"'<>#][^\s)"'<>]*)"#);
        address
            .replace_all(text, |found: &regex::Captures| moved(found).unwrap_or_else(|| found[0].into()))
            .into_owned()
    }

    fn read(&mut self, file: &Path, depth: usize) -> Result<Rc<str>, String> {
        let left = self.bytes_left.take().unwrap_or_default();
        if depth == MAX_DEPTH {
            return Err(format!("files include each other more than the limit of {MAX_DEPTH} deep"));
        }
        let content = self.files.get(file).cloned().map_or_else(|| self.decode(file), Ok);
        self.bytes_left = left.checked_sub(content.as_ref().map_or(0, |it| it.len()));
        self.bytes_left
            .ok_or_else(|| format!("the document includes more than the limit of {MAX_INCLUDED_MIB} MiB"))?;
        content
    }

    fn decode(&mut self, file: &Path) -> Result<Rc<str>, String> {
        let failed = |why: String| format!("{}: {why}", file.display());
        let bytes = self.setting.include(file).map_err(|error| failed(reason(&error)))?;
        let text = Rc::<str>::from(files::text_of(&bytes).map_err(failed)?.text.replace([OPEN, CLOSE], ""));
        self.files.insert(file.to_owned(), text.clone());
        Ok(text)
    }
}

/// The lines that `part` names: all, `3`, `3:5`, `3:`, `:5`, or an anchor. `None` if there is no such anchor.
fn select(text: &str, part: &str) -> Option<String> {
    let (first, last) = part.split_once(':').unwrap_or((part, part));
    let lines: Vec<&str> = if let Ok(first) = if first.is_empty() { Ok(1) } else { first.parse::<usize>() } {
        text.lines().take(last.parse().unwrap_or(usize::MAX)).skip(first.saturating_sub(1)).collect()
    } else {
        let anchor = regex!(r"ANCHOR(_END)?:\s*([\w-]+)");
        let is_anchor = |line: &str, ends: bool| {
            anchor.captures(line).is_some_and(|found| found.get(1).is_some() == ends && &found[2] == first)
        };
        let mut lines = text.lines();
        lines.find(|line| is_anchor(line, false))?;
        lines.take_while(|line| !is_anchor(line, true)).filter(|line| !anchor.is_match(line)).collect()
    };
    Some(lines.join("\n"))
}
