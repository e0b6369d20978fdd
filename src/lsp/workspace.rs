//! The documents that are open, which the compiler sees in place of their files.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use astarte_lang::analysis::{Analysis, analyse, analyse_library};
use astarte_lang::world::FileSystem;
use astarte_lang::{Compilation, FileId, Options, Place, Sources, check_from, library};
use gen_lsp_types::{DidChangeTextDocumentParams, Location, TextDocumentContentChangeEvent as Change, Uri};
use tempfile::TempDir;

use super::addresses::{path_of, uri_of};
use super::lines::Lines;
use crate::files;

#[derive(Default)]
pub struct Workspace {
    /// By the [`identity`] of each one's path.
    documents: BTreeMap<PathBuf, Document>,
    /// Whether anything has changed since [`Workspace::take_change`].
    has_changed: bool,
    /// The library's documents as files, for an editor to open.
    library: OnceCell<Option<TempDir>>,
}

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// Without a byte order mark, as the compiler has it.
    pub text: String,
    /// What the compiler is asked for.
    pub path: PathBuf,
    findings: Findings,
}

/// What has been worked out about a document. It holds until one of `read` changes.
#[derive(Default)]
struct Findings {
    check: OnceCell<Compilation>,
    analysis: OnceCell<Analysis>,
    /// Every file that was read or looked for.
    read: RefCell<BTreeSet<PathBuf>>,
}

impl Workspace {
    pub fn open(&mut self, uri: Uri, version: i32, text: String) {
        let path = path_of(&uri);
        let text = text.strip_prefix('\u{FEFF}').map(str::to_owned).unwrap_or(text);
        self.forget_readers_of(&identity(&path));
        self.documents.retain(|_, document| document.uri != uri);
        self.documents
            .insert(identity(&path), Document { uri, version, text, path, findings: Findings::default() });
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let uri = params.text_document.text_document_identifier.uri;
        let Some(mut text) = self.document(&uri).map(|document| document.text.clone()) else { return };
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let lines = Lines::of(&text);
                    let (start, end) = (lines.offset(part.range.start), lines.offset(part.range.end));
                    text.replace_range(start..end.max(start), &part.text);
                }
            }
        }
        self.open(uri, params.text_document.version, text);
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.retain(|_, document| document.uri != *uri);
        self.forget_readers_of(&identity(&path_of(uri)));
    }

    /// For when any file may have changed on disk.
    pub fn forget_all(&mut self) {
        self.has_changed = true;
        self.documents.values_mut().for_each(|document| document.findings = Findings::default());
    }

    pub fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values()
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents().find(|document| document.uri == *uri)
    }

    /// What `astarte check` says of the document.
    pub fn check<'doc>(&self, document: &'doc Document) -> &'doc Compilation {
        document
            .findings
            .check
            .get_or_init(|| check_from(&mut self.host(document), &document.path, &Options::default()))
    }

    pub fn analysis<'doc>(&self, document: &'doc Document) -> &'doc Analysis {
        document.findings.analysis.get_or_init(|| match library::with_document(document.text.as_bytes()) {
            Some(package) => analyse_library(package),
            None => analyse(&mut self.host(document), &document.path),
        })
    }

    /// The host on which to compile for `document`.
    pub fn host<'run>(&'run self, document: &'run Document) -> impl FileSystem {
        Overlay { documents: &self.documents, read: &document.findings.read }
    }

    pub fn locator<'run>(&'run self, sources: &'run Sources) -> Locator<'run> {
        Locator { workspace: self, sources, files: HashMap::new() }
    }

    fn forget_readers_of(&mut self, file: &Path) {
        self.has_changed = true;
        let readers = self.documents.values_mut().filter(|it| it.findings.read.borrow().contains(file));
        readers.for_each(|document| document.findings = Findings::default());
    }

    /// The address of the file that the compiler calls `name`.
    fn uri_of_source(&self, name: &str) -> Option<Uri> {
        let path = match library::packages().find(|package| package.file_name() == name) {
            Some(package) => {
                let folder = self.library.get_or_init(|| TempDir::with_prefix("astarte-library-").ok());
                let path = folder.as_ref()?.path().join(name);
                files::write_atomically(&path, package.text.as_bytes()).ok()?;
                identity(&path)
            }
            None => identity(name.as_ref()),
        };
        Some(self.documents.get(&path).map_or_else(|| uri_of(&path), |document| document.uri.clone()))
    }
}

/// Turns the places of one compilation into an editor's.
pub struct Locator<'run> {
    workspace: &'run Workspace,
    sources: &'run Sources,
    files: HashMap<FileId, Option<(Uri, Lines<'run>)>>,
}

impl Locator<'_> {
    pub fn locate(&mut self, &Place { file, ref range }: &Place) -> Option<Location> {
        let Self { workspace, sources, files } = self;
        let find = || Some((workspace.uri_of_source(sources.name(file))?, Lines::of(sources.text(file))));
        let (uri, lines) = files.entry(file).or_insert_with(find).as_ref()?;
        Some(Location { uri: uri.clone(), range: lines.range(range) })
    }
}

/// One path for all that lead to a file, even if the file has not been saved yet.
fn identity(path: &Path) -> PathBuf {
    let in_real_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

struct Overlay<'run> {
    documents: &'run BTreeMap<PathBuf, Document>,
    read: &'run RefCell<BTreeSet<PathBuf>>,
}

impl FileSystem for Overlay<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let file = identity(path);
        let open = self.documents.get(&file);
        self.read.borrow_mut().insert(file);
        match open {
            Some(document) => Ok(document.text.clone().into()),
            None => files::read_regular(path),
        }
    }

    fn identify(&mut self, path: &Path) -> PathBuf {
        identity(path)
    }
}
