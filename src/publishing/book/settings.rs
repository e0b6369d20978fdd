//! What a book takes from mdBook's `book.toml`.

use std::path::PathBuf;

use astarte_lang::tidy;
use serde::Deserialize;

use super::shelf::Shelf;

const FILE_NAME: &str = "book.toml";

/// The table `[book]`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub title: Option<String>,
    pub language: Option<String>,
    src: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    book: Settings,
}

impl Settings {
    /// Those in the book's folder, or those beside it that name it as their `src`. Also gives that `src`.
    pub fn read(shelf: &Shelf) -> Result<(Self, PathBuf), String> {
        for (folder, is_own) in [(shelf.folder.clone(), true), (tidy(&shelf.folder.join("..")), false)] {
            let path = folder.join(FILE_NAME);
            if !shelf.has(&path) {
                continue;
            }
            let parse = |text: String| {
                toml::from_str::<File>(&text).map_err(|error| format!("{}: {error}", path.display()))
            };
            let settings = match shelf.read_text(&path).and_then(parse) {
                // It may well be another book's.
                Err(_) if !is_own => continue,
                file => file?.book,
            };
            let src = tidy(&folder.join(settings.src.as_deref().unwrap_or("src".as_ref())));
            if is_own || shelf.real_path(&src).ok() == shelf.real_path(&shelf.folder).ok() {
                return Ok((settings, src));
            }
        }
        Ok((Self::default(), shelf.folder.join("src")))
    }
}
