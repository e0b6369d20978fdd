//! Has mdBook put its frame around the woven pages: contents, themes and the page for printing.

use std::fs;
use std::path::Path;

use maud::{DOCTYPE, html};
use mdbook_core::book::{Book, BookItem, Chapter, SectionNumber};
use mdbook_core::config::Config;
use mdbook_core::errors::{Error, Result};
use mdbook_html::HtmlHandlebars;
use mdbook_renderer::{RenderContext, Renderer};
use walkdir::WalkDir;

use super::chapters::{Page, WovenBook};
use super::contents::{Contents, Entry};
use super::{Site, search};
use crate::publishing::weave;
use crate::publishing::weave::playground;
use crate::system::{files, interrupt};
use crate::web;

const CONFIG: &str = r#"
[output.html]
additional-css = ["astarte.css"]
additional-js = ["astarte.js"]
hash-files = false
input-404 = ""
playground.runnable = false
"#;

/// mdBook reads Markdown. In that, `<?` opens a block of HTML that a blank line does not end.
const ALL_HTML: &str = "<?woven>\n";

pub fn render(contents: &Contents, woven: WovenBook) -> Result<Site> {
    let (_hold, scratch) = (interrupt::hold(), tempfile::tempdir()?);
    let (root, out) = (scratch.path(), scratch.path().join("out"));
    fs::create_dir(root.join("src"))?;
    let styles = weave::STYLES.into_iter().chain(["book/book.css"]).chain(playground::STYLES);
    fs::write(root.join("astarte.css"), Vec::from_iter(styles.map(web::file)).join("\n"))?;
    let scripts = [&weave::SCRIPTS[..], &["book/keys.js", "book/search.js", "book/loader.js"]].concat();
    fs::write(root.join("astarte.js"), web::script(&scripts))?;

    let mut config: Config = CONFIG.parse()?;
    config.book.title = Some(contents.title.clone());
    config.book.language =
        contents.language.clone().or(woven.pages[0].language.clone()).or(config.book.language);
    let book = Book::new_with_items(items(contents, &woven.pages));
    HtmlHandlebars::new().render(&RenderContext::new(root, book, config, &out))?;

    let mut site = woven.files;
    site.extend(read_folder(&out)?);
    let index = search::index(&contents.chapters, &woven.pages).map_err(Error::msg)?;
    site.insert(search::INDEX.to_owned(), index.into());
    // mdBook's front page is a copy of the first chapter, whose links work only from its own folder.
    let first = &contents.chapters[0].page;
    if first.contains('/') && contents.chapters.iter().all(|chapter| chapter.page != "index.html") {
        let page = html! {
            (DOCTYPE) meta charset="utf-8"; meta http-equiv="refresh" content={ "0; url=" (first) };
            a href=(first) { "The first chapter" }
        };
        site.insert("index.html".to_owned(), page.into_string().into());
    }
    Ok(site)
}

fn items(contents: &Contents, pages: &[Page]) -> Vec<BookItem> {
    let mut items = Vec::new();
    for entry in &contents.entries {
        let (name, index, number) = match entry {
            Entry::Chapter { name, index, number } => (name, index, number),
            Entry::Part(title) => {
                items.push(BookItem::PartTitle(title.clone()));
                continue;
            }
            Entry::Rule => {
                items.push(BookItem::Separator);
                continue;
            }
        };
        let (mut siblings, mut parents) = (&mut items, Vec::new());
        for _ in 1..number.len() {
            let is_chapter = |item: &BookItem| matches!(item, BookItem::Chapter(_));
            let Some(index) = siblings.iter().rposition(is_chapter) else { break };
            let BookItem::Chapter(parent) = &mut siblings[index] else { unreachable!("it was just found") };
            parents.push(parent.name.clone());
            siblings = &mut parent.sub_items;
        }
        let mut chapter = Chapter::new_draft(name.as_deref().unwrap_or_default(), parents);
        chapter.number = (!number.is_empty()).then(|| SectionNumber::new(number.clone()));
        if let Some(index) = *index {
            chapter.name = name.as_ref().unwrap_or(&pages[index].title).clone();
            chapter.content = ALL_HTML.to_owned() + &pages[index].html.0;
            chapter.path = Some(contents.chapters[index].page.clone().into());
        }
        siblings.push(BookItem::Chapter(chapter));
    }
    items
}

fn read_folder(folder: &Path) -> Result<Site> {
    let mut site = Site::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            site.insert(files::with_slashes(entry.path().strip_prefix(folder)?), fs::read(entry.path())?);
        }
    }
    Ok(site)
}
