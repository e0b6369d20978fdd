//! Weaves the chapters, takes in the files that they name, and checks every link.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::path::{Path, PathBuf};

use astarte_lang::wording::reason;
use astarte_lang::{Diagnostic, Sources, Tangled, library, tidy};
use maud::{Markup, html};

use super::contents::{Chapter, Contents, Names, RESERVED, is_front_page, site_path, stem};
use super::shelf::{Public, Shelf, on_disk};
use super::{MAIN_SCRIPT, Options, Site, handout, styles};
use crate::exercise::Exercise;
use crate::publishing::weave::playground::{self, Home, Import, Playground, Route};
use crate::publishing::weave::{
    self, Broken, Manuscript, NOWHERE, Origin, Outputs, Purpose, Report, Setting, Term, Woven,
};
use crate::system::files::cannot_read;
use crate::web;

/// The folder of the site that holds pictures and downloads.
pub const FILES: &str = "files/";

pub struct WovenBook {
    /// One for each chapter, unless there was an error.
    pub pages: Vec<Page>,
    pub files: Site,
}

pub struct Page {
    pub title: String,
    pub language: Option<String>,
    pub html: Markup,
    pub terms: Vec<Term>,
}

pub fn weave(shelf: &Shelf, contents: &Contents, options: Options, report: &mut Report) -> WovenBook {
    let (mut book, route) = (Book::new(shelf, contents, options), options.route);
    let mut pages = Vec::new();
    let mut woven = Vec::new();
    for (index, Chapter { source, .. }) in contents.chapters.iter().enumerate() {
        book.current = index;
        let public = shelf.read(source).map_err(|error| report.error(cannot_read(source, &error)));
        woven.push(public.ok().and_then(|public| {
            let outputs = if public.is_handout { Outputs::Trust } else { Outputs::Check };
            let master = public.unsolved.is_some().then_some(&*public.bytes);
            let manuscript = Manuscript { path: source, bytes: public.handout(), master, outputs };
            let (chapter, text) = weave::weave(manuscript, &mut book, report)?;
            pages.push(book.page(&chapter, &public, route, report));
            Some((chapter.ids, text))
        }));
    }
    for PlaceLink { from, to, fragment } in &book.place_links {
        if let (Some((_, text)), Some((ids, _))) = (&woven[*from], &woven[*to])
            && !ids.contains(fragment)
            && fragment != "top"
        {
            let label = format!("{} has no heading or id like this", contents.chapters[*to].source.display());
            report.add_at(text, &format!("#{fragment}"), &label, book.broken("this link is broken"));
        }
    }
    book.files.extend(route.map(|_| (MAIN_SCRIPT.to_owned(), web::playground_script().into())));
    let scripts =
        book.shared.take().into_values().map(|(number, text)| playground::import_script(number, &text));
    book.files.extend(scripts.map(|(path, script)| (path, script.into())));
    WovenBook { pages, files: book.files }
}

/// The setting of each chapter in turn.
struct Book<'a> {
    shelf: &'a Shelf,
    contents: &'a Contents,
    options: Options,
    current: usize,
    /// The chapters, by the real paths of their documents.
    by_path: HashMap<PathBuf, usize>,
    /// The chapters, by the other absolute paths that stand for them: their pages and their folders.
    by_alias: HashMap<PathBuf, usize>,
    /// The chapters that are packages of the library, by the packages' names.
    by_package: HashMap<&'static str, usize>,
    /// The real paths of the folders whose files a chapter may name.
    folders: Vec<PathBuf>,
    files: Site,
    /// The paths in `files`, by real path.
    taken_in: HashMap<PathBuf, String>,
    names: Names,
    place_links: Vec<PlaceLink>,
    /// Each chapter may import all those before it, so a file is tangled once for each name that it goes by, and its
    /// text stands in the site once.
    tangled: RefCell<HashMap<(PathBuf, String), Tangled>>,
    shared: RefCell<HashMap<PathBuf, (usize, String)>>,
}

/// A link to a place in a chapter, which can be checked only when all are woven.
struct PlaceLink {
    from: usize,
    to: usize,
    fragment: String,
}

impl<'a> Book<'a> {
    fn new(shelf: &'a Shelf, contents: &'a Contents, options: Options) -> Self {
        let (mut by_path, mut by_alias, mut by_package) = (HashMap::new(), HashMap::new(), HashMap::new());
        let mut folders = Vec::from_iter(shelf.real_path(&shelf.folder));
        let mut names = Names::default();
        for (index, Chapter { source, page }) in contents.chapters.iter().enumerate() {
            names.take(page, "");
            by_path.extend(shelf.real_path(source).map(|real| (real, index)));
            let mut aliases = vec![source.with_file_name(stem(source) + ".html"), contents.root.join(page)];
            if is_front_page(source) {
                aliases.extend(["", "index.html", "index.md"].map(|name| source.with_file_name(name)));
            }
            for alias in aliases {
                by_alias.entry(absolute(&alias)).or_insert(index);
            }
            folders.extend(source.parent().and_then(|folder| shelf.real_path(folder).ok()));
            let package = shelf.read(source).ok().and_then(|file| library::with_document(&file.bytes));
            by_package.extend(package.map(|package| (package.name, index)));
        }
        // The book opens with its first chapter.
        for front in ["", "index.html"] {
            by_alias.entry(absolute(&contents.root.join(front))).or_insert(0);
        }
        let (current, files, taken_in, place_links, tangled, shared) = Default::default();
        Self {
            shelf,
            contents,
            options,
            current,
            by_path,
            by_alias,
            by_package,
            folders,
            files,
            taken_in,
            names,
            place_links,
            tangled,
            shared,
        }
    }

    fn chapter(&self) -> &'a Chapter {
        &self.contents.chapters[self.current]
    }

    fn page(&mut self, woven: &Woven, public: &Public, route: Option<Route>, report: &mut Report) -> Page {
        let source = &self.chapter().source;
        let title = woven.title.clone().unwrap_or_else(|| stem(source));
        let scope = format!("chapter-{}", self.current);
        let has_downloads = woven.has_code && library::with_document(&public.bytes).is_none();
        let exercise = has_downloads.then(|| self.exercise(report)).flatten();
        let downloads = has_downloads.then(|| self.downloads(public, exercise.as_ref(), report));
        let playground = route.filter(|_| !woven.programs.is_empty()).map(|route| {
            let import = |path: &Path| self.share(path).map(Import::Shared);
            let playground = Playground {
                path: source,
                document: public.handout(),
                exercise: exercise.as_ref(),
                import: &import,
            };
            playground.element(&woven.programs, route, Home::Chapter(&self.chapter().page), report)
        });
        let html = html! {
            div class=(scope) {
                (styles::scoped(&woven.styles, &scope))
                @if !woven.has_main_heading { h1 { (title) } }
                (woven.body) (downloads.unwrap_or_default()) (playground.unwrap_or_default())
            }
        };
        Page { title, language: woven.language.clone(), html, terms: woven.terms.clone() }
    }

    /// The exercise whose document the chapter is. Without its tests, the chapter can still be read.
    fn exercise(&self, report: &mut Report) -> Option<Exercise> {
        let source = &self.chapter().source;
        self.shelf.public_exercise(source).unwrap_or_else(|why| {
            let message = format!("{}: a reader does not get the public tests: {why}", source.display());
            report.add(&Sources::default(), Diagnostic::warning(message));
            None
        })
    }

    /// Links to the chapter's document, to the files that its exercise gives, and to all its handout.
    fn downloads(&mut self, public: &Public, exercise: Option<&Exercise>, report: &mut Report) -> Markup {
        let source = &self.chapter().source;
        let mut reported = |address: Result<String, String>| {
            address.map_err(|why| report.error(format!("{}: {why}", source.display()))).ok()
        };
        let name = |file: &Path| file.file_name().unwrap_or_default().display().to_string();
        let files = [source].into_iter().chain(&public.given);
        let links =
            Vec::from_iter(files.filter_map(|file| Some((name(file), reported(self.take_in(file))?))));
        let zip = exercise.and_then(|exercise| {
            let path = source.with_file_name(exercise.handout_name() + ".zip");
            let added = handout::zipped(exercise, public.handout()).map(|zip| self.add_file(&path, zip));
            Some((name(&path), reported(added.map(|added| self.file_address(&added)))?))
        });
        html! {
            p.downloads {
                "Download:" @for (name, href) in links { " " a download=(name) href=(href) { (name) } }
                @if let Some((name, href)) = zip {
                    br; "The handout with its public tests, for a terminal: " a download=(name) href=(href) { (name) }
                }
            }
        }
    }

    /// The number of an imported file's script.
    fn share(&self, path: &Path) -> Result<usize, String> {
        let mut shared = self.shared.borrow_mut();
        if !shared.contains_key(path) {
            let script = (shared.len(), playground::text_of(path, &self.read_inside(path)?.bytes)?);
            shared.insert(path.to_owned(), script);
        }
        Ok(shared[path].0)
    }

    /// Reads a file that is to be published.
    fn read_inside(&self, path: &Path) -> Result<Public, String> {
        let real = self.shelf.real_path(path).map_err(|error| unreadable(path, &error))?;
        if !self.may_take(&real) {
            return Err(format!("{} lies outside the book's folder", path.display()));
        }
        self.shelf.read(path).map_err(|error| unreadable(path, &error))
    }

    /// The chapter that a path names: by its document, its page, or the folder that it stands for.
    fn chapter_at(&self, path: &Path) -> Option<usize> {
        let real = self.shelf.real_path(path).ok();
        if let Some(&index) = real.as_ref().and_then(|real| self.by_path.get(real)) {
            return Some(index);
        }
        self.by_alias.get(&absolute(path)).copied().filter(|_| !self.shelf.has(path))
    }

    /// Whether a path is neither among the pages nor a file that the book may take in.
    fn is_outside(&self, path: &Path) -> bool {
        let is_at_hand =
            self.shelf.has(path) && self.shelf.real_path(path).is_ok_and(|real| self.may_take(&real));
        let (path, own_folder) = (absolute(path), absolute(&self.chapter().source.with_file_name("")));
        !is_at_hand && !path.starts_with(absolute(&self.contents.root)) && !path.starts_with(own_folder)
    }

    fn may_take(&self, real: &Path) -> bool {
        self.folders.iter().any(|folder| real.starts_with(folder))
    }

    /// Copies a file into the site, and gives its address.
    fn take_in(&mut self, path: &Path) -> Result<String, String> {
        let real = self.shelf.real_path(path).map_err(|error| unreadable(path, &error))?;
        if !self.taken_in.contains_key(&real) {
            let bytes = self.read_inside(path)?.handout().to_vec();
            let name = self.add_file(path, bytes);
            self.taken_in.insert(real.clone(), name);
        }
        Ok(self.file_address(&self.taken_in[&real]))
    }

    /// Puts a file in the site, as near to `path` as is free, and gives its path there.
    fn add_file(&mut self, path: &Path, bytes: Vec<u8>) -> String {
        let wanted = format!("{FILES}{}", site_path(&self.contents.root, path));
        let (stem, ending) =
            wanted.rsplit_once('.').filter(|(_, it)| !it.contains('/')).unwrap_or((&wanted, ""));
        let name = self.names.take(stem, ending);
        self.files.insert(name.clone(), bytes);
        name
    }

    fn file_address(&self, name: &str) -> String {
        // mdBook would turn a `.md` into `.html`.
        self.relative(name).replace(".md", "%2Emd")
    }

    /// The address of a path of the site, from the current page.
    fn relative(&self, path: &str) -> String {
        "../".repeat(self.chapter().page.matches('/').count()) + path
    }
}

impl Setting for Book<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.shelf.read(&tidy(path))?.bytes)
    }

    fn import(&self, path: &Path, name: &str) -> io::Result<Tangled> {
        match self.tangled.borrow_mut().entry((path.to_owned(), name.to_owned())) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(new) => Ok(new.insert(Tangled::new(name, &self.read(path)?)).clone()),
        }
    }

    fn include(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.shelf.read_included(path)
    }

    fn address(
        &mut self,
        path: &str,
        fragment: Option<&str>,
        purpose: Purpose,
    ) -> Result<Option<String>, Broken> {
        if path.starts_with(['/', '\\']) {
            return Err("a book must read from any folder, so its links do not start with `/`".into());
        }
        let source = &self.chapter().source;
        let target = tidy(&source.parent().unwrap_or(source).join(path));
        let chapter = if path.is_empty() { Some(self.current) } else { self.chapter_at(&target) };
        let address = match chapter.filter(|_| purpose == Purpose::Link) {
            Some(to) => {
                let link = fragment.map(|it| PlaceLink { from: self.current, to, fragment: it.to_owned() });
                self.place_links.extend(link);
                if path.is_empty() {
                    return Ok(None);
                }
                self.relative(&self.contents.chapters[to].page)
            }
            None if self.shelf.in_reference(source).is_some() => return Ok(Some(NOWHERE.into())),
            None if purpose == Purpose::Link && self.is_outside(&target) => {
                let why =
                    format!("{} lies outside the book, so this is not checked", on_disk(&target).display());
                return Err(Broken { why, leaves_book: true });
            }
            None => match RESERVED.into_iter().find(|page| self.contents.root.join(page) == target) {
                Some(page) if !self.shelf.has(&target) => self.relative(page),
                _ => self.take_in(&target)?,
            },
        };
        Ok(Some(fragment.into_iter().fold(address, |address, fragment| format!("{address}#{fragment}"))))
    }

    fn broken(&self, message: &str) -> Diagnostic {
        match self.options.allows_broken_links {
            true => Diagnostic::warning(message),
            false => Diagnostic::error(message).note("With `--allow-broken-links`, this is only a warning."),
        }
    }

    fn page_of(&self, origin: Origin) -> Option<String> {
        let index = match origin {
            Origin::Library(package) => self.by_package.get(package),
            Origin::File(path) => self.by_path.get(&self.shelf.real_path(path).ok()?),
        };
        Some(self.relative(&self.contents.chapters[*index?].page))
    }
}

/// With no link followed, since the file need not be there.
fn absolute(path: &Path) -> PathBuf {
    tidy(&std::path::absolute(on_disk(path)).unwrap_or_default())
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => format!("there is no {}", path.display()),
        _ => format!("cannot take {}: {}", path.display(), reason(error)),
    }
}
