//! A damaged program gets a message with a place, or runs. It never makes the toolchain panic.
//!
//! Each test tries a seeded sample. With `ASTARTE_SAMPLE=all` it tries every line and every word.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs, panic};

use astarte_lang::{Diagnostic, MemoryHost, Sources, analysis};
use fastrand::Rng;

use crate::{fixes, invariants, sample, support};

const FULL_SAMPLE: u32 = 250;

struct Example {
    name: PathBuf,
    text: String,
    /// Those beside it, which it may import.
    files: MemoryHost,
}

fn examples() -> Vec<Example> {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").read_dir().unwrap();
    let mut examples = Vec::new();
    for folder in folders.map(|folder| folder.unwrap().path()) {
        let paths = support::programs_in(&folder);
        let mut files = MemoryHost::default();
        paths.iter().for_each(|path| files.add_file(support::file_name(path), fs::read(path).unwrap()));
        examples.extend(paths.iter().map(|path| Example::at(path, files.clone())));
    }
    examples.sort_by(|one, other| one.name.cmp(&other.name));
    assert!(examples.len() > 10);
    examples
}

impl Example {
    fn at(path: &Path, files: MemoryHost) -> Self {
        Self { name: support::file_name(path).to_owned(), text: fs::read_to_string(path).unwrap(), files }
    }

    /// Where each word of its code stands in the document.
    fn words(&self) -> Vec<Range<usize>> {
        let document =
            Sources::default().add_document(&self.name.to_string_lossy(), self.text.as_bytes()).1.unwrap();
        let code = document.as_written().code;
        analysis::words(code.text()).map(|(_, word)| code.range_in_document(word)).collect()
    }

    /// Gives the errors of the damaged program.
    fn survives(&self, replaced: Range<usize>, with: &str) -> Vec<Diagnostic> {
        let damaged = [&self.text[..replaced.start], with, &self.text[replaced.end..]].concat();
        let mut files = self.files.clone();
        files.add_file(&self.name, damaged.clone());
        let outcome = panic::catch_unwind(|| {
            let mut errors = invariants::checks_cleanly(&files, &self.name).diagnostics;
            errors.retain(Diagnostic::is_error);
            errors.iter().take(1).for_each(|it| drop(fixes::assert_works(&files, &self.name, &damaged, it)));
            if errors.is_empty() {
                invariants::runs_cleanly(&files, &self.name, false);
            }
            invariants::analyses_cleanly(&files, &self.name);
            errors
        });
        outcome.unwrap_or_else(|_| panic!("{} with {with:?} for the bytes {replaced:?}", self.name.display()))
    }
}

fn sampled<T>(all: impl Iterator<Item = T>, size: u32) -> Vec<T> {
    match env::var("ASTARTE_SAMPLE").as_deref() {
        Ok("all") => all.collect(),
        _ => Rng::with_seed(1).choose_multiple(all, size as usize),
    }
}

#[test]
fn examples_cut_short_at_a_line() {
    let examples = examples();
    let cuts = examples.iter().flat_map(|it| it.text.match_indices('\n').map(move |(at, _)| (it, at + 1)));
    for (example, end) in sampled(cuts, sample::size(FULL_SAMPLE)) {
        example.survives(end..example.text.len(), "");
    }
}

#[test]
fn examples_with_a_word_deleted_nearly_always_have_one_error_at_most() {
    let examples = examples();
    let words = examples.iter().flat_map(|it| it.words().into_iter().map(move |word| (it, word)));
    // A smaller sample could not measure a rate of three in a hundred.
    let (words, mut cascades) = (sampled(words, FULL_SAMPLE), Vec::new());
    for (example, word) in &words {
        let errors = example.survives(word.clone(), "");
        if errors.len() > 1 {
            let line =
                example.text[example.text[..word.start].rfind('\n').map_or(0, |at| at + 1)..].lines().next();
            let messages: Vec<_> = errors.iter().map(|it| &it.message).collect();
            cascades.push(format!(
                "{} from {}: {messages:?}",
                &example.text[word.clone()],
                line.unwrap_or_default()
            ));
        }
    }
    println!("{}\n{} of {} have more than one error", cascades.join("\n"), cascades.len(), words.len());
    assert!(cascades.len() * 100 < words.len() * 3);
}

#[test]
fn programs_with_one_word_for_another() {
    let paths =
        ["language/programs", "language/semantics", "messages/syntax"].map(support::programs).concat();
    let programs: Vec<Example> = paths.iter().map(|path| Example::at(path, MemoryHost::default())).collect();
    let mut random = Rng::with_seed(2);
    let swaps = programs.iter().flat_map(|program| {
        let words = program.words();
        Vec::from_iter(
            words.iter().map(|word| (program, word.clone(), random.choice(&words).unwrap().clone())),
        )
    });
    for (program, word, other) in sampled(swaps, sample::size(FULL_SAMPLE)) {
        program.survives(word, &program.text[other]);
    }
}
