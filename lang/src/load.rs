//! Reads and parses a program's files, following its imports.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::source::{Span, Tangled};
use crate::syntax::ast::{Declaration, Name, Package};
use crate::wording::{nearest, reason};
use crate::world::FileSystem;
use crate::{Diagnostic, FileId, Problem, Sources, library, syntax};

/// What an `Import` may leave out.
const ENDINGS: [&str; 3] = [".ast", ".ast.md", ".ast.html"];

/// What a file's name may end in beyond what was typed. Windows hides the last, and Notepad adds `txt`.
const ADDED_ENDINGS: [&str; 6] = ["ast", "ast.md", "ast.html", "md", "html", "txt"];

/// Where Astarte 0.8 keeps the parts of its library that are not under `collect/`.
const ORIGINAL_FOLDERS: [&str; 3] = ["misc/", "numeric/", "logic/"];

#[derive(Default)]
pub struct Loaded {
    pub sources: Sources,
    /// The library's first package, then each of the others after those that it imports.
    pub units: Vec<Unit>,
    pub diagnostics: Vec<Diagnostic>,
    pub problems: Vec<Problem>,
    /// Whether declarations have been dropped, and with them perhaps the message for a mistake that is left.
    pub is_sliced: bool,
}

/// One file's package.
#[derive(Clone)]
pub struct Unit {
    pub file: FileId,
    pub package: Rc<Package>,
    pub imports: Vec<Import>,
    pub role: Role,
    /// Whether the file, or one that it imports, could not be read.
    pub is_incomplete: bool,
    /// For a probe, the names of its subject that it does not see.
    pub unseen: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Import {
    /// An index of [`Loaded::units`].
    pub unit: usize,
    pub span: Span,
    /// Whether it brings in the names that the unit does not export, too.
    pub sees_all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Library,
    Program,
    /// It sees all the names of the unit with this index.
    Probe {
        subject: usize,
    },
    /// Typed at the prompt. It sees all that the entries before it, and the unit of the prompt's file, have or see.
    Entry {
        file: Option<usize>,
    },
}

/// Plain source that sees every top-level definition of the program, exported or not. Its
/// `Example`s and `Execute`s take the place of the program's own.
#[derive(Clone, Debug)]
pub struct Probe {
    /// What messages call it.
    pub name: String,
    /// Its code.
    pub code: String,
    /// Names that mean the library's here, even if the program has its own. Any other name of the library stands
    /// for something that the program should define, and is refused. None if the names are not known.
    pub library_names: Option<Vec<String>>,
    /// Whether to leave out all of the program that it does not need, mistakes included.
    pub slices: bool,
}

/// What was typed at the prompt. It is parsed once, though every later entry loads it again.
#[derive(Clone)]
pub struct PromptEntry {
    pub code: Rc<str>,
    pub parsed: Option<Rc<Package>>,
}

pub fn load(files: &mut dyn FileSystem, path: &Path, probe: Option<&Probe>) -> Loaded {
    let mut loader = Loader::new(files);
    if let (Some(subject), Some(probe)) = (loader.main(path), probe) {
        let role = Role::Probe { subject };
        loader.root(&path.with_file_name(&probe.name), &Tangled::plain(&probe.name, &probe.code), role);
        if let Some(unit) = loader.loaded.units.last_mut() {
            unit.unseen = probe.library_names.clone().unwrap_or_default();
            loader.loaded.sources.probe = Some(unit.file);
        }
    }
    loader.loaded
}

/// Loads what has been typed at the prompt, after the file that it was started with.
pub fn load_session(files: &mut dyn FileSystem, file: Option<&Path>, entries: &mut [PromptEntry]) -> Loaded {
    let mut loader = Loader::new(files);
    let file = file.and_then(|path| loader.main(path));
    for (index, entry) in entries.iter_mut().enumerate() {
        // Imports are found from the current folder. No file has this path.
        let path = PathBuf::from(format!("\0{index}"));
        loader.parsed_already = entry.parsed.take();
        loader.root(&path, &Tangled::plain("prompt", &entry.code), Role::Entry { file });
        entry.parsed = loader.loaded.units.last().map(|unit| Rc::clone(&unit.package));
    }
    loader.loaded
}

/// The same units, but that the last has other code. No file is read: it keeps the ones that it imported.
pub fn with_code(sources: &Sources, units: &[Unit], code: String) -> Loaded {
    let (old, earlier) = units.split_last().expect("the file has a unit");
    let mut no_files = &mut crate::MemoryHost::default() as &mut dyn crate::Host;
    let mut loader = Loader::after(
        &mut no_files,
        Loaded { sources: sources.clone(), units: earlier.to_vec(), ..Loaded::default() },
    );
    loader.loaded.sources.edit(old.file, code);
    let mut unit = loader.parse(old.file, Vec::new(), old.role);
    loader.import_from_library(&mut unit);
    let files = old.imports.iter().filter(|it| units[it.unit].role != Role::Library);
    let others = imports_of(&unit.package).filter(|it| library_named(&it.text).is_none()).count();
    unit.is_incomplete = old.is_incomplete || others > files.clone().count();
    unit.imports.extend(files.map(|&it| Import { span: unit.package.start, ..it }));
    loader.loaded.units.push(unit);
    loader.loaded
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Library(&'static str),
    File(PathBuf),
}

/// A package whose imports are still being loaded.
struct Open {
    unit: Unit,
    path: PathBuf,
    identity: Identity,
    imports: std::vec::IntoIter<Name>,
    /// The `Import` that asked for it.
    asked_at: Span,
}

struct Loader<'files> {
    files: &'files mut dyn FileSystem,
    loaded: Loaded,
    /// The index of each unit; None while it is open.
    finished: FxHashMap<Identity, Option<usize>>,
    /// Each imports the next. A chain of imports can be any length, so this is not the host's stack.
    open: Vec<Open>,
    /// The tree of the file that is added next.
    parsed_already: Option<Rc<Package>>,
}

impl<'files> Loader<'files> {
    fn new(files: &'files mut dyn FileSystem) -> Self {
        let mut loader = Self::after(files, Loaded::default());
        loader.library_package(library::PRELUDE);
        loader
    }

    /// One that goes on from what is loaded, and knows the library's packages among it.
    fn after(files: &'files mut dyn FileSystem, loaded: Loaded) -> Self {
        let in_library = loaded.units.iter().enumerate().filter(|(_, unit)| unit.role == Role::Library);
        let finished = in_library.filter_map(|(index, unit)| {
            let package = library::packages().find(|it| it.file_name() == loaded.sources.name(unit.file))?;
            Some((Identity::Library(package.name), Some(index)))
        });
        Self { files, finished: finished.collect(), loaded, open: Vec::new(), parsed_already: None }
    }

    /// Loads the file that was asked for, and gives the index of its unit if it could be read.
    fn main(&mut self, path: &Path) -> Option<usize> {
        match self.files.read_tangled(path) {
            // Only as part of the library does such a document have its built-in names.
            Ok(tangled) if let Some(package) = library::with_document(tangled.text().as_bytes()) => {
                self.library_package(package);
            }
            Ok(tangled) => self.root(path, &tangled, Role::Program),
            Err(error) => {
                let is_missing = error.kind() == ErrorKind::NotFound;
                let error = Diagnostic::error(format!("cannot read {}: {}", path.display(), reason(&error)));
                let renamed = ADDED_ENDINGS.iter().map(|ending| path.with_added_extension(ending));
                let near = renamed.filter(|_| is_missing).find(|it| self.files.read_file(it).is_ok());
                let help = near.map(|near| format!("There is a {}. Did you mean that?", near.display()));
                self.loaded.diagnostics.push(help.into_iter().fold(error, Diagnostic::help));
                return None;
            }
        }
        Some(self.loaded.units.len() - 1)
    }

    fn root(&mut self, path: &Path, tangled: &Tangled, role: Role) {
        let identity = Identity::File(self.files.identify(path));
        let (file, diagnostics) = self.loaded.sources.add(tangled);
        self.start(file, diagnostics, path, identity, role, Span::default());
        while let Some(current) = self.open.last_mut() {
            match current.imports.next() {
                Some(import) => self.import(&import),
                None => self.finish(),
            }
        }
    }

    fn start(
        &mut self,
        file: FileId,
        diagnostics: Vec<Diagnostic>,
        path: &Path,
        identity: Identity,
        role: Role,
        asked_at: Span,
    ) {
        let unit = self.parse(file, diagnostics, role);
        let imports = imports_of(&unit.package).cloned().collect::<Vec<_>>().into_iter();
        self.finished.insert(identity.clone(), None);
        self.open.push(Open { unit, path: path.to_owned(), identity, imports, asked_at });
    }

    fn parse(&mut self, file: FileId, diagnostics: Vec<Diagnostic>, role: Role) -> Unit {
        let is_incomplete = diagnostics.iter().any(Diagnostic::is_error);
        self.loaded.diagnostics.extend(diagnostics);
        let parse = if let Role::Entry { .. } = role { syntax::parse_entry } else { syntax::parse };
        let package = self.parsed_already.take().unwrap_or_else(|| {
            Rc::new(parse(file, self.loaded.sources.code(file), &mut self.loaded.problems))
        });
        Unit { file, package, imports: Vec::new(), role, is_incomplete, unseen: Vec::new() }
    }

    fn finish(&mut self) {
        let Some(Open { unit, identity, asked_at, .. }) = self.open.pop() else { return };
        let index = self.add(unit, identity);
        self.link(index, asked_at);
    }

    fn add(&mut self, unit: Unit, identity: Identity) -> usize {
        self.finished.insert(identity, Some(self.loaded.units.len()));
        self.loaded.units.push(unit);
        self.loaded.units.len() - 1
    }

    /// Records that the innermost open package imports `unit`.
    fn link(&mut self, unit: usize, span: Span) {
        if let Some(importer) = self.open.last_mut() {
            importer.unit.imports.push(Import { unit, span, sees_all: false });
        }
    }

    fn import(&mut self, import: &Name) {
        let outcome = if import.text.starts_with(library::PREFIX) {
            self.import_library(import)
        } else {
            self.import_file(import)
        };
        if let (Err(problem), Some(importer)) = (outcome, self.open.last_mut()) {
            importer.unit.is_incomplete = true;
            self.loaded.problems.push(*problem);
        }
    }

    fn import_library(&mut self, import: &Name) -> Result<(), Box<Problem>> {
        let name = without_ending(&import.text);
        let Some(package) = library_named(name) else {
            let owner = library::owner(name);
            let names = || library::PACKAGES.iter().map(|package| package.name);
            let problem = Problem::error("the library has no such package").label(import.span, "not found");
            // All the names start alike, so only the rest says how many letters may differ.
            let allowed = (owner.trim_start_matches(library::PREFIX).len() / 3).clamp(1, 3);
            return Err(Box::new(
                match nearest(owner, names()).filter(|near| strsim::osa_distance(near, owner) <= allowed) {
                    Some(near) => {
                        renamed_import(problem, import, near).help(format!("Did you mean \"{near}\"?"))
                    }
                    None => {
                        problem.help(format!("Its packages are {}.", names().collect::<Vec<_>>().join(", ")))
                    }
                },
            ));
        };
        let imports = self.library_imports(package, import.span);
        if let Some(importer) = self.open.last_mut() {
            importer.unit.imports.extend(imports);
        }
        Ok(())
    }

    /// What an `Import` of `package` at `span` stands for.
    fn library_imports(&mut self, package: &'static library::Package, span: Span) -> Vec<Import> {
        let sees_all = package.is_inner_page();
        package.with_included().map(|it| Import { unit: self.library_package(it), span, sees_all }).collect()
    }

    /// Library packages import only each other, so this recursion is shallow.
    fn library_package(&mut self, package: &'static library::Package) -> usize {
        let identity = Identity::Library(package.name);
        if let Some(&Some(index)) = self.finished.get(&identity) {
            return index;
        }
        let (file, diagnostics) = self.loaded.sources.add_library(package);
        let mut unit = self.parse(file, diagnostics, Role::Library);
        self.import_from_library(&mut unit);
        self.add(unit, identity)
    }

    fn import_from_library(&mut self, unit: &mut Unit) {
        for import in imports_of(&unit.package) {
            let mut pages = library::INNER_PAGES.iter().filter(|_| unit.role == Role::Library);
            if let Some(package) =
                library_named(&import.text).or_else(|| pages.find(|it| *it.name == *import.text))
            {
                unit.imports.extend(self.library_imports(package, import.span));
            }
        }
    }

    fn import_file(&mut self, import: &Name) -> Result<(), Box<Problem>> {
        let folder =
            self.open.last().and_then(|importer| importer.path.parent()).unwrap_or(Path::new("")).to_owned();
        let candidates =
            ENDINGS.iter().chain(&[""]).map(|ending| folder.join(format!("{}{ending}", import.text)));
        for path in candidates {
            let identity = Identity::File(self.files.identify(&path));
            match self.finished.get(&identity) {
                Some(&Some(unit)) => self.link(unit, import.span),
                Some(None) => return Err(Box::new(self.cycle(&identity, import.span))),
                None => match self.files.read_tangled(&path) {
                    Ok(tangled) => {
                        let (file, diagnostics) = self.loaded.sources.add(&tangled);
                        self.start(file, diagnostics, &path, identity, Role::Program, import.span);
                    }
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    Err(error) => {
                        let problem =
                            Problem::error(format!("cannot read {}: {}", path.display(), reason(&error)));
                        return Err(Box::new(problem.label(import.span, "imported here")));
                    }
                },
            }
            return Ok(());
        }
        Err(Box::new(no_such_file(import, &folder)))
    }

    fn cycle(&self, identity: &Identity, span: Span) -> Problem {
        const LONGEST_SHOWN: usize = 8;
        let members = &self.open[self.open.iter().position(|open| open.identity == *identity).unwrap_or(0)..];
        let mut names: Vec<&str> =
            members.iter().take(LONGEST_SHOWN).map(|open| self.loaded.sources.name(open.unit.file)).collect();
        names.extend((members.len() > LONGEST_SHOWN).then_some("..."));
        names.push(names[0]);
        Problem::error("these imports go round in a circle")
            .label(span, "this closes the circle")
            .note(names.join(" imports "))
            .help("Move what they both need into a package of its own.")
    }
}

/// The path without the ending that an `Import` may leave out.
pub fn import_name(path: &Path) -> PathBuf {
    without_ending(&path.to_string_lossy()).into()
}

fn no_such_file(import: &Name, folder: &Path) -> Problem {
    let problem = Problem::error("there is no such file to import").label(import.span, "not found");
    if let Some(package) = library_named(&format!("{}{}", library::PREFIX, import.text)) {
        let help = format!("For the library's package, write \"{}\".", package.name);
        return renamed_import(problem, import, package.name).help(help);
    } else if ORIGINAL_FOLDERS.iter().any(|it| import.text.starts_with(it)) {
        return Problem::error("this package belongs to Astarte 0.8, and this language does not have it")
            .label(import.span, "there is no file of this name either")
            .help("Leave it out. The library is under \"collect/\", and a test is an `Example`: `Example double 2 = 4.`");
    }
    problem.help(format!(
        "I looked for {}, as it stands and ending in .ast, .ast.md or .ast.html.",
        folder.join(&*import.text).display()
    ))
}

fn library_named(name: &str) -> Option<&'static library::Package> {
    library::PACKAGES.iter().find(|package| package.name == without_ending(name))
}

fn renamed_import(problem: Problem, import: &Name, package: &str) -> Problem {
    problem.fix(format!("Import \"{package}\""), import.span, format!("\"{package}\""))
}

fn without_ending(name: &str) -> &str {
    ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

fn imports_of(package: &Package) -> impl Iterator<Item = &Name> {
    package
        .declarations
        .iter()
        .filter_map(|it| if let Declaration::Import(path) = it { Some(path) } else { None })
}
