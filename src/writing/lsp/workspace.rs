//! The documents that are open, which the compiler sees in place of their files.
//!
//! What has been worked out about a document is kept until one of the files that were read for it changes.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use astarte_lang::analysis::{Analysis, analyse, analyse_library};
use astarte_lang::world::{FileSystem, tidy};
use astarte_lang::{Compilation, FileId, Options, Place, Sources, check_from, library};
use gen_lsp_types::{DidChangeTextDocumentParams, Location, TextDocumentContentChangeEvent as Change, Uri};
use tempfile::TempDir;

use super::addresses::{path_of, uri_of};
use super::lines::Lines;
use crate::system::files;

#[derive(Default)]
pub struct Workspace {
    /// By the [`identity`] of each one's path.
    documents: BTreeMap<PathBuf, Document>,
    /// The folders that the editor has open.
    pub folders: BTreeSet<PathBuf>,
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
    read: Reads,
}

/// Every file that was read or looked for, by the path that the compiler asked for.
type Reads = RefCell<BTreeMap<PathBuf, Read>>;

struct Read {
    identity: PathBuf,
    /// How the file stood on disk. None if an open document was read in its place.
    on_disk: Option<files::Stamp>,
}

/// Texts that stand in for files, by their [`identity`].
pub type EditedTexts = BTreeMap<PathBuf, String>;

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

    /// Forgets the findings that depend on a file which has changed on disk. The files in `reported` count as
    /// changed even if their modification time is the same.
    pub fn notice_disk(&mut self, reported: &[Uri]) {
        let reported: BTreeSet<PathBuf> = reported.iter().map(|uri| identity(&path_of(uri))).collect();
        self.forget_where(|path, read| {
            read.on_disk.is_some_and(|old| reported.contains(&read.identity) || old != files::stamp(path))
        });
    }

    /// The files on disk that were read or looked for, each by the path asked for and by its real one.
    pub fn files_relied_on(&self) -> BTreeSet<PathBuf> {
        let mut paths = BTreeSet::new();
        for document in self.documents() {
            for (path, read) in document.findings.read.borrow().iter().filter(|(_, it)| it.on_disk.is_some())
            {
                paths.extend([as_the_editor_knows(path), read.identity.clone()]);
            }
        }
        paths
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

    pub fn is_open(&self, path: &Path) -> bool {
        self.documents.contains_key(&identity(path))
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
        Overlay { documents: &self.documents, edited_texts: None, read: Some(&document.findings.read) }
    }

    /// A host for work that is not kept, on which `edited_texts` hide even the open documents.
    pub fn trial_host<'run>(&'run self, edited_texts: Option<&'run EditedTexts>) -> impl FileSystem {
        Overlay { documents: &self.documents, edited_texts, read: None }
    }

    pub fn locator<'run>(&'run self, sources: &'run Sources) -> Locator<'run> {
        Locator { workspace: self, sources, files: HashMap::new() }
    }

    fn forget_readers_of(&mut self, file: &Path) {
        self.has_changed = true;
        self.forget_where(|_, read| read.identity == file);
    }

    fn forget_where(&mut self, is_stale: impl Fn(&Path, &Read) -> bool) {
        for document in self.documents.values_mut() {
            if document.findings.read.get_mut().iter().any(|(path, read)| is_stale(path, read)) {
                (document.findings, self.has_changed) = (Findings::default(), true);
            }
        }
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
            None => as_the_editor_knows(name.as_ref()),
        };
        Some(self.documents.get(&identity(&path)).map_or_else(|| uri_of(&path), |open| open.uri.clone()))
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
pub fn identity(path: &Path) -> PathBuf {
    let in_real_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// `path` without its `..`s. Its links are left, since to an editor the real path is another file: on Windows,
/// that of `Z:\a.ast` may be `\\server\share\a.ast`.
fn as_the_editor_knows(path: &Path) -> PathBuf {
    let (tidied, real) = (tidy(path), identity(path));
    if real == path || identity(&tidied) == real { tidied } else { real }
}

struct Overlay<'run> {
    documents: &'run BTreeMap<PathBuf, Document>,
    edited_texts: Option<&'run EditedTexts>,
    read: Option<&'run Reads>,
}

impl FileSystem for Overlay<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let identity = identity(path);
        let edited = self.edited_texts.and_then(|texts| texts.get(&identity));
        let text = edited.or_else(|| Some(&self.documents.get(&identity)?.text));
        if let Some(read) = self.read {
            // If the file is read again, its first stamp is kept, because earlier findings depend on that
            // version.
            let on_disk = text.is_none().then(|| files::stamp(path));
            read.borrow_mut().entry(path.to_owned()).or_insert(Read { identity, on_disk });
        }
        text.map_or_else(|| files::read_regular(path), |text| Ok(text.clone().into()))
    }

    fn identify(&mut self, path: &Path) -> PathBuf {
        identity(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_to_a_file_that_was_read_calls_for_another_check() {
        let folder = TempDir::new().unwrap();
        let [main, imported, other] = ["a.ast", "b.ast", "c.ast"].map(|name| folder.path().join(name));
        fs::write(&imported, "Let n = 1.").unwrap();
        let mut workspace = Workspace::default();
        workspace.open(uri_of(&main), 1, "Import \"b\".".into());
        workspace.check(workspace.document(&uri_of(&main)).unwrap());
        workspace.take_change();

        for (path, matters) in [(other, false), (main, false), (imported, true)] {
            fs::write(&path, "Let n = 2.").unwrap();
            workspace.notice_disk(&[uri_of(&path)]);
            assert_eq!(workspace.take_change(), matters, "{path:?}");
        }
    }
}
