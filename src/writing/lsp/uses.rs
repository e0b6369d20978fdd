//! Finds the files that can see a name, open or not, and where each writes it.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use astarte_lang::analysis::{Definition, Kind, Occurrence, Occurrences, occurrences, words};
use astarte_lang::world::FileSystem;
use astarte_lang::{FileId, Sources, library};
use astarte_tangle::Format;
use gen_lsp_types as lsp;
use walkdir::{DirEntry, WalkDir};

use super::lines::Lines;
use super::workspace::{Document, Workspace, identity};

/// How many files and folders a search looks at. The editor may have a whole disk open.
pub const MAX_ENTRIES: usize = 200_000;

/// The name under the cursor.
pub struct Target<'run> {
    pub document: &'run Document,
    pub range: lsp::Range,
    names: Occurrences,
    definition: usize,
}

impl<'run> Target<'run> {
    pub fn at(workspace: &'run Workspace, cursor: &lsp::TextDocumentPositionParams) -> Option<Self> {
        let document = workspace.document(&cursor.text_document.uri)?;
        let names = occurrences(&mut workspace.trial_host(None), &document.path)?;
        let lines = Lines::of(&document.text);
        let is_one_name = |it: &&Occurrence| it.assumed_names.is_empty() || it.meanings.len() == 1;
        let occurrence = names.at(lines.offset(cursor.position)).filter(is_one_name)?;
        // If several definitions must be renamed together, the search starts from the one that most files can
        // see.
        let definition = names.tied_to(vec![occurrence.meanings[0]]).into_iter().max_by_key(|&index| {
            (names.definitions[index].package.is_some(), names.definitions[index].kind != Kind::Local, index)
        })?;
        Some(Self { document, range: lines.range(&occurrence.range()), names, definition })
    }

    pub fn definition(&self) -> &Definition {
        &self.names.definitions[self.definition]
    }

    /// The file that defines it.
    fn home(&self) -> &Path {
        self.names.sources.name(self.definition().place.file).as_ref()
    }
}

pub struct Uses {
    /// In the order of their paths.
    pub files: Vec<File>,
    /// False if the search stopped at [`MAX_ENTRIES`].
    pub is_complete: bool,
}

/// A file that defines the name, or imports the one that does.
pub struct File {
    pub path: PathBuf,
    pub names: Occurrences,
    /// The indices of the name's definition in `names`, and of those that are tied to it.
    pub meanings: HashSet<usize>,
}

impl File {
    pub fn occurrences(&self) -> impl Iterator<Item = &Occurrence> {
        self.names.all.iter().filter(|it| it.meanings.iter().any(|index| self.meanings.contains(index)))
    }
}

impl Uses {
    /// Leaves out the files whose code has none of `spellings`.
    pub fn of(workspace: &Workspace, target: &Target, spellings: &[&str]) -> Self {
        let (wanted, home) = (target.definition(), identity(target.home()));
        let mut paths = VecDeque::from([target.document.path.clone()]);
        let is_shared = wanted.kind != Kind::Local;
        let mut is_complete = true;
        if is_shared {
            paths.extend(workspace.documents().map(|document| document.path.clone()));
            let home = wanted.package.is_none().then(|| target.home().to_owned());
            paths.extend(home);
            is_complete = add_documents_on_disk(workspace, &mut paths);
        }

        let (mut host, mut seen, mut files) = (workspace.trial_host(None), HashSet::new(), Vec::new());
        while let Some(path) = paths.pop_front() {
            let real = identity(&path);
            let Some(code) = seen.insert(real.clone()).then(|| code_of(&mut host, &path)).flatten() else {
                continue;
            };
            let has_word = spellings.iter().any(|word| code.contains(word));
            let may_see_it = has_word && (real == home || wanted.package.is_some());
            // A file without the word is still compiled if it imports others. One of those may have an unusual
            // ending, and so be missed by the search of the disk.
            let is_relevant = may_see_it || imports_a_file(&code);
            let Some(names) = is_relevant.then(|| occurrences(&mut host, &path)).flatten() else { continue };
            let imports = names.imports.iter().map(|&file| PathBuf::from(names.sources.name(file)));
            paths.extend(imports.filter(|_| is_shared));

            let is_home = |file: FileId| identity(names.sources.name(file).as_ref()) == home;
            let sees_it =
                wanted.package.is_some() || real == home || names.imports.iter().any(|&it| is_home(it));
            if has_word && sees_it {
                let found = names.definitions.iter().position(|it| {
                    it.name == wanted.name && it.place.range == wanted.place.range && is_home(it.place.file)
                });
                let meanings = names.tied_to(found.into_iter().collect()).into_iter().collect();
                files.push(File { path, names, meanings });
            }
        }
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Self { files, is_complete }
    }
}

/// Adds the documents beside those in `paths`, and all under the editor's folders. False if there are too many.
fn add_documents_on_disk(workspace: &Workspace, paths: &mut VecDeque<PathBuf>) -> bool {
    let near: BTreeSet<PathBuf> = paths.iter().filter_map(|path| Some(path.parent()?.to_owned())).collect();
    let walks = near.iter().map(|folder| WalkDir::new(folder).max_depth(1));
    let walks = walks.chain(workspace.folders.iter().map(WalkDir::new));
    let is_users = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && name != "node_modules"
    };
    let mut entries = walks.flat_map(|walk| walk.min_depth(1).into_iter().filter_entry(is_users));
    let found = entries.by_ref().take(MAX_ENTRIES).flatten().map(DirEntry::into_path);
    paths.extend(found.filter(|path| {
        Format::of_path(path) != Format::Text
            || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("txt"))
    }));
    entries.next().is_none()
}

/// All of a file's code, in the order written. This costs far less than compiling it.
fn code_of(host: &mut impl FileSystem, path: &Path) -> Option<String> {
    let bytes = host.read_file(path).ok()?;
    let document = Sources::default().add_document(&path.to_string_lossy(), &bytes).1.ok()?;
    Some(document.as_written().code.text().to_owned())
}

/// Whether an `Import` in `code` may name something other than a package of the library.
fn imports_a_file(code: &str) -> bool {
    let mut rest = words(code).map(|(_, word)| &code[word]);
    while rest.any(|word| word == "Import") {
        let mut inside = rest.by_ref().take_while(|&word| word != "." && word != "%Import");
        if inside.any(|word| word.strip_prefix('"').is_some_and(|path| !path.starts_with(library::PREFIX))) {
            return true;
        }
    }
    false
}
