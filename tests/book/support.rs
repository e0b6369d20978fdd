//! A scratch folder to run the command in, and ways to read the pages that it writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use percent_encoding::percent_decode_str;
use scraper::{Html, Selector};
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Scratch(TempDir);

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| scratch.write(name, content));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn page(&self, name: &str) -> Html {
        Html::parse_document(&self.read(name))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_astarte"));
        command.current_dir(self.0.path()).args(args);
        command
    }

    /// Standard output and standard error.
    #[track_caller]
    pub fn run(&self, args: &[&str], status: i32) -> (String, String) {
        let output = self.command(args).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(status), "{args:?}: {stderr}");
        (stdout, stderr)
    }

    /// Builds the folder `course` into `_book`.
    #[track_caller]
    pub fn builds(&self) {
        assert_eq!(self.run(&["book", "build", "course"], 0).1, "");
        assert_links_hold(&self.path("_book"));
    }

    /// Fails to build the folder `course`, with a message that has each of `parts`.
    #[track_caller]
    pub fn refuses(&self, parts: &[&str]) {
        let (_, message) = self.run(&["book", "build", "course", "--out", "refused"], 2);
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
        assert!(!self.path("refused").exists());
    }
}

pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The text of each element that `selector` finds.
pub fn texts(page: &Html, selector: &str) -> Vec<String> {
    page.select(&Selector::parse(selector).unwrap()).map(|it| it.text().collect()).collect()
}

pub fn attributes(page: &Html, selector: &str, name: &str) -> Vec<String> {
    page.select(&Selector::parse(selector).unwrap())
        .filter_map(|it| it.attr(name).map(str::to_owned))
        .collect()
}

/// Every file under a folder, as text.
pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, String> {
    let files = WalkDir::new(folder).into_iter().map(|it| it.unwrap().into_path()).filter(|it| it.is_file());
    files
        .map(|it| (it.canonicalize().unwrap(), String::from_utf8_lossy(&fs::read(it).unwrap()).into()))
        .collect()
}

/// Follows every address in the finished pages, the frame's and the weaver's own too.
pub fn assert_links_hold(folder: &Path) {
    let pages = files_under(folder).into_iter().filter(|(path, _)| {
        path.extension().is_some_and(|it| it == "html")
            && !path.starts_with(folder.canonicalize().unwrap().join("files"))
    });
    let pages: BTreeMap<_, _> = pages.map(|(path, text)| (path, Html::parse_document(&text))).collect();
    let ids: BTreeMap<_, _> =
        pages.iter().map(|(path, page)| (path, attributes(page, "[id]", "id"))).collect();
    for (path, page) in &pages {
        let loaded = [attributes(page, "[src]", "src"), attributes(page, "link", "href")].concat();
        let followed = attributes(page, "a", "href").into_iter().filter(|it| !it.starts_with("https://"));
        for address in followed.chain(loaded) {
            let address = percent_decode_str(&address).decode_utf8().unwrap();
            let (file, id) = address.split_once('#').unwrap_or((&address, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let target = target.canonicalize().unwrap_or_else(|_| panic!("{}: {address}", path.display()));
            assert!(id.is_empty() || ids[&target].iter().any(|it| it == id), "{}: {address}", path.display());
        }
    }
}
