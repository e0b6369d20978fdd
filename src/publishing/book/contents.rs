//! Which chapters a book has, in what order, and what their pages are called.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use astarte_lang::tidy;
use astarte_tangle::Format;
use mdbook_summary::{Summary, SummaryItem};

use super::reference;
use super::settings::Settings;
use super::shelf::{Shelf, is_passed_over, on_disk};
use super::summary::{self, MAX_DEPTH};
use crate::publishing::weave::html::title;
use crate::publishing::weave::maths::Formula;
use crate::publishing::weave::maths::markdown::SetAside;
use crate::publishing::weave::page::RUNNABLE_TAG;
use crate::system::files;
use crate::system::files::cannot_read;

const SUMMARY: &str = "SUMMARY.md";
/// The pages that mdBook writes for itself.
pub const RESERVED: [&str; 2] = ["print.html", "toc.html"];

#[derive(Default)]
pub struct Contents {
    pub title: String,
    pub language: Option<String>,
    /// In reading order.
    pub entries: Vec<Entry>,
    pub chapters: Vec<Chapter>,
    /// The folder that pages are named from.
    pub root: PathBuf,
    /// Whether the author listed the chapters, or they are whatever was found.
    pub is_listed: bool,
    /// What was found, and is no chapter because it is for or from a student.
    pub students_copies: Vec<PathBuf>,
}

pub enum Entry {
    Part(String),
    Rule,
    Chapter {
        /// `None` takes the document's own title.
        name: Option<String>,
        /// Of [`Contents::chapters`]. `None` for a chapter that is not written yet.
        index: Option<usize>,
        /// Empty for a chapter with no number.
        number: Vec<u32>,
    },
}

pub struct Chapter {
    pub source: PathBuf,
    /// Its path in the site.
    pub page: String,
}

/// Hands out paths of the site that differ in more than letter case, and that need no escaping.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Contents {
    pub fn read(shelf: &Shelf) -> Result<Self, String> {
        let folder = &shelf.folder;
        let shown = on_disk(folder).display();
        if shelf.has(folder) {
            return Err(format!(
                "a book is made of a folder, and {shown} is a file; `astarte weave` makes a page of one"
            ));
        }
        let (settings, src) = Settings::read(shelf)?;
        let summary = [folder.join(SUMMARY), src.join(SUMMARY)].into_iter().find(|it| shelf.has(it));
        let root = summary.as_deref().and_then(Path::parent).unwrap_or(folder).to_owned();
        let real = shelf.real_path(folder).map_err(|error| cannot_read(on_disk(folder), &error))?;
        let title = real.file_name().unwrap_or_default().display().to_string();
        let (language, is_listed) = (settings.language, summary.is_some());
        let mut contents = Self { title, language, root, is_listed, ..Self::default() };
        match summary {
            Some(path) => {
                contents.follow(shelf, summary::read(shelf, &path)?);
                shelf.learn_secrets(contents.chapters.iter().map(|chapter| &*chapter.source));
            }
            None => {
                shelf.learn_secrets([]);
                contents.discover(shelf, folder, &[]).map_err(|why| cannot_read(on_disk(folder), &why))?
            }
        }
        contents.title = settings.title.unwrap_or(contents.title);
        if contents.chapters.is_empty() {
            return Err(format!("{shown} has no chapters: those are Markdown, HTML or `.ast` files"));
        }
        let mut names = Names(RESERVED.map(str::to_owned).into());
        for chapter in &mut contents.chapters {
            chapter.page = names.take(&page_path(&contents.root, &chapter.source), "html");
        }
        if shelf.has_reference {
            contents.add_reference(&mut names);
        }
        Ok(contents)
    }

    fn add_reference(&mut self, names: &mut Names) {
        let first_number = |entry: &Entry| match entry {
            Entry::Chapter { number, .. } => number.first().copied(),
            _ => None,
        };
        let last = self.entries.iter().filter_map(first_number).max().unwrap_or(0);
        self.entries.push(Entry::Part(reference::TITLE.into()));
        for (source, mut number) in reference::chapters(&self.root) {
            number[0] += last;
            let page = names.take(&format!("{}/{}", reference::PAGES, stem(&source)), "html");
            self.entries.push(Entry::Chapter { name: None, index: Some(self.chapters.len()), number });
            self.chapters.push(Chapter { source, page });
        }
    }

    /// The documents beside the chapters that are neither listed nor included.
    pub fn left_out(&self, shelf: &Shelf) -> Vec<PathBuf> {
        let mut all = Self::default();
        // What cannot be looked through is no part of the book either way.
        let _ = all.discover(shelf, &self.root, &[]);
        let listed: HashSet<_> =
            self.chapters.iter().filter_map(|it| shelf.real_path(&it.source).ok()).collect();
        let is_listed = |path: &PathBuf| shelf.real_path(path).is_ok_and(|real| listed.contains(&real));
        let found = all.chapters.into_iter().map(|chapter| chapter.source);
        found.filter(|it| !is_listed(it) && !it.ends_with(SUMMARY) && !shelf.was_included(it)).collect()
    }

    fn follow(&mut self, shelf: &Shelf, summary: Summary) {
        if let Some(title) = summary.title.filter(|title| title != "Summary") {
            self.title = title;
        }
        let parts = [summary.prefix_chapters, summary.numbered_chapters, summary.suffix_chapters];
        parts.into_iter().for_each(|items| self.add_items(shelf, items));
    }

    fn add_items(&mut self, shelf: &Shelf, items: Vec<SummaryItem>) {
        for item in items {
            let link = match item {
                SummaryItem::Link(link) => link,
                SummaryItem::PartTitle(title) => {
                    self.entries.push(Entry::Part(plain_name(&title)));
                    continue;
                }
                _ => {
                    self.entries.push(Entry::Rule);
                    continue;
                }
            };
            let source =
                link.location.map(|link| summary::source(shelf, &self.root, &link.to_string_lossy()));
            let number = link.number.map(|it| it.to_vec()).unwrap_or_default();
            self.add(Some(plain_name(&link.name)), source, number);
            self.add_items(shelf, link.nested_items);
        }
    }

    /// Adds what is in `folder`, numbered under `above`. A folder's `README` or `index` stands for it.
    fn discover(&mut self, shelf: &Shelf, folder: &Path, above: &[u32]) -> io::Result<()> {
        if above.len() >= MAX_DEPTH {
            return Err(io::Error::other(format!("folders nest more than the limit of {MAX_DEPTH} deep")));
        }
        if let Some(manifest) = shelf.manifest_in(folder)? {
            let document = tidy(&folder.join(&manifest.document));
            match shelf.is_second_copy(&manifest)
                || manifest.generated_for.is_some() && shelf.is_students_work(&document)
            {
                true => self.students_copies.push(folder.to_owned()),
                false => self.add(None, Some(document), above.to_vec()),
            }
            return Ok(());
        }
        let mut found = Vec::new();
        for entry in fs::read_dir(on_disk(folder))? {
            let entry = entry?;
            // A link is not followed, since it may lead out of the book or round in a circle.
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
            if (kind.is_dir() || kind.is_file() && is_document(&path) && !is_runnable_page(&path))
                && !is_passed_over(&path)
            {
                found.push((path, kind.is_dir()));
            }
        }
        found.sort_by_cached_key(|(path, is_dir)| (*is_dir || !is_front_page(path), natural_order(path)));
        let mut work =
            Vec::from_iter(found.extract_if(.., |(path, is_dir)| !*is_dir && shelf.is_students_work(path)));
        // A student may rewrite the handout past knowing, but the file still lies among the others.
        if work.len() > found.iter().filter(|(_, is_dir)| !is_dir).count() && !above.is_empty() {
            work.extend(found.extract_if(.., |(_, is_dir)| !*is_dir));
        }
        self.students_copies.extend(work.into_iter().map(|(path, _)| path));
        let (entries, chapters) = (self.entries.len(), self.chapters.len());
        let has_front = found.first().is_some_and(|(path, is_dir)| !is_dir && is_front_page(path));
        if has_front || !above.is_empty() && matches!(found[..], [(_, false)]) {
            self.add(None, Some(found.remove(0).0), above.to_vec());
        } else if !above.is_empty() {
            self.add(folder.file_name().map(|name| name.display().to_string()), None, above.to_vec());
        }
        let mut number = [above, &[1]].concat();
        for (path, is_dir) in found {
            let before = self.chapters.len();
            match is_dir {
                true => self.discover(shelf, &path, &number)?,
                false => self.add(None, Some(path), number.clone()),
            }
            number[above.len()] += u32::from(self.chapters.len() > before);
        }
        if self.chapters.len() == chapters {
            self.entries.truncate(entries);
        }
        Ok(())
    }

    fn add(&mut self, name: Option<String>, source: Option<PathBuf>, number: Vec<u32>) {
        let index = source.is_some().then_some(self.chapters.len());
        self.chapters.extend(source.map(|source| Chapter { source, page: String::new() }));
        self.entries.push(Entry::Chapter { name, index, number });
    }
}

impl Names {
    pub fn take(&mut self, stem: &str, ending: &str) -> String {
        let ending = if ending.is_empty() { String::new() } else { format!(".{ending}") };
        let mut name = format!("{stem}{ending}");
        let mut count = 1;
        while !self.0.insert(name.to_lowercase()) {
            count += 1;
            name = format!("{stem}-{count}{ending}");
        }
        name
    }
}

/// The contents show only text, so a formula in a name becomes text.
fn plain_name(name: &str) -> String {
    let formulas = SetAside::from(&title([name]));
    formulas.put_back(&formulas.markdown, Formula::as_text)
}

/// `path` as seen from `root`, without the steps up and with only plain characters.
pub fn site_path(root: &Path, path: &Path) -> String {
    let shared = root.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let plain = |c: char| if c.is_alphanumeric() || "._-".contains(c) { c } else { '-' };
    let parts = path.components().skip(shared).filter(|part| matches!(part, Component::Normal(_)));
    let parts = parts.map(|part| part.as_os_str().to_string_lossy().chars().map(plain).collect::<String>());
    parts.collect::<Vec<_>>().join("/")
}

/// The page's path without its ending. It has no dot, since mdBook takes any `.md` in a link for an ending.
fn page_path(root: &Path, source: &Path) -> String {
    let stem = if is_front_page(source) { "index".into() } else { stem(source) };
    site_path(root, &source.with_file_name(stem)).replace('.', "-")
}

/// The file's name without `.ast.md` or the like.
pub fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_suffix(".ast").filter(|rest| !rest.is_empty()).unwrap_or(&stem).to_owned()
}

pub fn is_front_page(path: &Path) -> bool {
    ["readme", "index"].contains(&&*stem(path).to_lowercase())
}

fn is_document(path: &Path) -> bool {
    Format::of_path(path) != Format::Text
        || path.file_stem().is_some_and(|stem| Format::of_path(stem.as_ref()) == Format::Source)
}

/// Such a page, as `assign` writes, is whole as it is. A chapter may link to it.
fn is_runnable_page(path: &Path) -> bool {
    const HEAD_BYTES: u64 = 256;
    files::read_past(path, HEAD_BYTES).is_ok_and(|head| String::from_utf8_lossy(&head).contains(RUNNABLE_TAG))
}

/// A key by which `week2` comes before `week10`.
fn natural_order(path: &Path) -> (String, PathBuf) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let characters: Vec<char> = name.chars().collect();
    let runs = characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter);
    let padded = runs
        .map(|run| if run.starts_with(|c: char| c.is_ascii_digit()) { format!("{run:0>20}") } else { run });
    (padded.collect(), path.to_owned())
}
