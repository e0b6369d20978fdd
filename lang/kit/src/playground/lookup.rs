//! What a reader can look up: the names that fit at the caret, the meaning of a name, and the library.

use serde::Serialize;
use serde_json::{Value, json};

use super::program::{Assembly, Stretch};
use astarte_lang::analysis::{self, Definition, Ending, Kind, RESERVED_WORDS};
use astarte_lang::{catalogue, library};

/// A name, a reserved word or a package.
#[derive(Default, Serialize)]
pub struct Entry {
    name: String,
    signature: Option<String>,
    description: Option<String>,
    /// The library's package that defines it.
    package: Option<&'static str>,
    example: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Completions {
    /// The end of the line, which an entry is to replace.
    typed: String,
    /// The likeliest first.
    entries: Vec<Entry>,
}

/// What the word before the caret is the start of, in either letter case. None in a comment or a string.
pub fn complete(assembly: &Assembly, caret: &Stretch, forbid: &[String]) -> Option<Completions> {
    let offset = assembly.offset(caret)?;
    let line = assembly.text[..offset].rsplit('\n').next()?;
    let word = |name: &str| Entry { name: name.into(), ..Entry::default() };
    let (typed, mut entries): (_, Vec<_>) = match Ending::of(line) {
        Ending::Package(path) => (path, library::PACKAGES.iter().map(|package| word(package.name)).collect()),
        Ending::Word(typed) => {
            let mut names = analysis::in_scope(&mut assembly.files.reads(), &assembly.main, offset)?;
            names.retain(|it| it.package.is_none() || !forbid.contains(&it.name));
            names.sort_by_key(|it| (it.kind != Kind::Local, it.package.is_some()));
            (typed, names.into_iter().map(Entry::from).chain(RESERVED_WORDS.map(word)).collect())
        }
    };
    let start = typed.to_lowercase();
    entries.retain(|entry| entry.name.to_lowercase().starts_with(&start));
    entries.sort_by_key(|entry| (entry.name != typed, !entry.name.starts_with(typed)));
    Some(Completions { typed: typed.into(), entries })
}

/// The name that has the character at the start of `place`.
pub fn describe(assembly: &Assembly, place: &Stretch) -> Option<Entry> {
    let offset = assembly.offset(place)?;
    let mut analysis = analysis::analyse(&mut assembly.files.reads(), &assembly.main);
    let mention = analysis.mentions.iter().find(|mention| mention.range.contains(&offset))?;
    Some(analysis.definitions.swap_remove(mention.definition).into())
}

/// Each package, with what all its pages offer.
pub fn library() -> Value {
    let described = |package: &'static library::Package| {
        let entries = catalogue::offers().filter(|offer| offer.package == package.name).map(|offer| Entry {
            name: offer.name.clone(),
            signature: Some(offer.signature.clone()),
            description: offer.description.clone(),
            package: Some(package.name),
            example: offer.example(),
        });
        json!({ "name": package.name, "includes": package.includes, "entries": Vec::from_iter(entries) })
    };
    [library::PRELUDE].into_iter().chain(library::PACKAGES).map(described).collect()
}

impl From<Definition> for Entry {
    fn from(Definition { name, signature, description, package, .. }: Definition) -> Self {
        Self { name, signature, description, package: package.map(library::owner), example: None }
    }
}
