//! Ways to build a book, and to read its pages.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use scraper::{Html, Selector};
use walkdir::WalkDir;

pub use crate::scratch::{Scratch, repository};

impl Scratch {
    pub fn page(&self, name: &str) -> Html {
        Html::parse_document(&self.read(name))
    }

    /// Builds the folder `course` into `_book`.
    #[track_caller]
    pub fn builds(&self) {
        assert_eq!(self.run(&["book", "build", "course"]).ended(0).1, "");
        assert_links_hold(&self.path("_book"));
    }

    /// Fails to build the folder `course`, with a message that has each of `parts`.
    #[track_caller]
    pub fn refuses(&self, parts: &[&str]) {
        let (_, message) = self.run(&["book", "build", "course", "--out", "refused"]).ended(2);
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
        assert!(!self.path("refused").exists());
    }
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
