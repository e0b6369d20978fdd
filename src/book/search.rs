//! Rebuilds mdBook's search index. Its own drops `Let`, `For` and `each` as words too common to
//! search for, and takes `each(1` for one word. Ours also leads from a name to its definition.

use elasticlunr::lang::English;
use elasticlunr::{IndexBuilder, Language, Pipeline};
use maud::html;
use mdbook_core::errors::{Error, Result};
use serde_json::Value;

use super::chapters::Page;
use super::contents::Chapter;
use crate::weave::Term;
use crate::weave::folds::without_folds;

pub const INDEX: &str = "searchindex.js";

const FIELDS: [&str; 3] = ["title", "body", "breadcrumbs"];
/// The index has a level of JSON for each letter of a word.
const MAX_WORD_BYTES: usize = 40;

/// Takes and gives the text of [`INDEX`].
pub fn rebuild(script: &str, chapters: &[Chapter], pages: &[Page]) -> Result<String> {
    let unknown = || Error::msg("mdBook's search index has an unknown form");
    let quoted = script.split_once('\'').and_then(|(_, rest)| rest.rsplit_once('\'')).ok_or_else(unknown)?.0;
    let mut search: Value = serde_json::from_str(&unquote(quoted))?;
    let sections = search["index"]["documentStore"]["docs"].as_object().ok_or_else(unknown)?;

    let builder = IndexBuilder::with_language(Box::new(EveryWord));
    let mut index = builder.add_fields(FIELDS).build();
    for (id, section) in sections {
        let field = |name: &str| section[name].as_str().unwrap_or_default();
        // mdBook's script puts the breadcrumbs into the page as HTML.
        index.add_doc(
            id,
            [field("title"), &without_folds(field("body")), &html! { (field("breadcrumbs")) }.0],
        );
    }
    let urls = search["doc_urls"].as_array_mut().ok_or_else(unknown)?;
    for (chapter, page) in chapters.iter().zip(pages) {
        for Term { name, id, summary } in &page.terms {
            let (spellings, breadcrumbs) = (format!("{name} _{name}_"), html! { (page.title) " » " (name) });
            index.add_doc(&urls.len().to_string(), [spellings, summary.replace('\n', " – "), breadcrumbs.0]);
            urls.push(format!("{}#{id}", chapter.page).into());
        }
    }
    search["index"] = serde_json::to_value(index)?;
    Ok(format!("Object.assign(window.search, JSON.parse({}));\n", Value::from(search.to_string())))
}

/// English, with no word left out.
struct EveryWord;

impl Language for EveryWord {
    fn name(&self) -> String {
        English::new().name()
    }

    fn code(&self) -> String {
        English::new().code()
    }

    /// `collect/sort` is found whole and by its parts, and `_upto_` also as `upto`.
    fn tokenize(&self, text: &str) -> Vec<String> {
        let mut words = Vec::new();
        for whole in English::new().tokenize(text) {
            let parts = whole.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
            let mut forms: Vec<&str> = parts.clone().collect();
            let is_compound = forms.len() > 1;
            forms.extend(parts.filter_map(|part| part.strip_prefix('_')?.strip_suffix('_')));
            forms.extend(is_compound.then_some(&*whole));
            words.extend(forms.into_iter().filter(|form| form.len() <= MAX_WORD_BYTES).map(str::to_owned));
        }
        words
    }

    fn make_pipeline(&self) -> Pipeline {
        let mut pipeline = English::new().make_pipeline();
        pipeline.queue.retain(|step| step.name() != "stopWordFilter");
        pipeline
    }
}

/// The content of a JavaScript string in which only `\` and `'` are escaped.
fn unquote(quoted: &str) -> String {
    let mut characters = quoted.chars();
    std::iter::from_fn(|| characters.next().and_then(|c| if c == '\\' { characters.next() } else { Some(c) }))
        .collect()
}
