//! Learns the text of some exercises, to know a copy of a solution or of a hidden test, and a student's work.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use astarte_tangle::decode::decode;
use astarte_tangle::{Document, Format, Strings};
use regex::regex;

use super::index::{Index, squeezed, without_markup};
use crate::exercise::handout;
use crate::exercise::manifest::Manifest;
use crate::system::files::with_slashes;

// These count bytes other than white space. A text could have fewer in common with a secret by chance.
/// For a file that holds a hidden test's input or output, and nothing else.
const SHORTEST_WHOLE_FILE: usize = 4;
/// For half or more of an input, an output, a solution or its prose, among other text.
const SHORTEST_PASSAGE: usize = 20;
/// For half or more of one of a solution's several parts. A lesson may well show a line or two of that.
const SHORTEST_PART: usize = 120;

/// An exercise to learn from.
pub struct Source<'a> {
    pub manifest: Manifest,
    pub folder: PathBuf,
    pub read: &'a dyn Fn(&Path) -> io::Result<Vec<u8>>,
}

/// What some exercises keep from readers.
#[derive(Default)]
pub struct Secrets {
    /// The folder of each exercise whose master is at hand, by its title and its document's name.
    masters: HashMap<(String, String), PathBuf>,
    passages: Vec<Passage>,
    passage_index: Index,
    /// What each hidden input or output is, by its squeezed text.
    whole_files: HashMap<String, String>,
    handouts: Vec<Handout>,
    /// Each handout's code, and then its prose.
    handout_index: Index,
    /// The squeezed lines of the documents that readers get with the exercises.
    public_lines: HashSet<String>,
}

struct Passage {
    /// What it is and how to go on, for a message.
    what: String,
    lines: Vec<String>,
    shortest: usize,
}

struct Handout {
    title: String,
    document: String,
    code: Vec<String>,
    prose: Vec<String>,
}

impl Secrets {
    pub fn of(sources: &[Source]) -> Self {
        let masters = sources.iter().filter(|it| it.manifest.generated_for.is_none());
        let masters = masters.map(|it| (key(&it.manifest), it.folder.clone())).collect();
        let (mut secrets, mut public) = (Self { masters, ..Self::default() }, Vec::new());
        for source in sources {
            // Beside its master, a handout's folder is only a copy, which a student may have filled in.
            if secrets.master_of(&source.manifest).is_none() {
                secrets.learn_tests(source, &mut public);
                secrets.learn_document(source, &mut public);
            }
        }
        public.iter().for_each(|text| drop(secrets.whole_files.remove(&squeezed(text))));
        secrets.passage_index = Index::new(secrets.passages.iter().map(|passage| &passage.lines), &public);
        secrets.handout_index = Index::new(secrets.handouts.iter().flat_map(|it| [&it.code, &it.prose]), &[]);
        secrets
    }

    pub fn has_exercises(&self) -> bool {
        !self.masters.is_empty() || !self.handouts.is_empty()
    }

    /// The folder of the exercise from which `assign` wrote this manifest, if it is at hand.
    pub fn master_of(&self, manifest: &Manifest) -> Option<&Path> {
        manifest.generated_for.and(self.masters.get(&key(manifest))).map(PathBuf::as_path)
    }

    /// Why the file is taken for a student's work, if it is. `path` starts from the book's folder.
    pub fn students_work(&self, path: &Path, bytes: &[u8]) -> Option<String> {
        if !self.has_exercises() {
            return None;
        }
        let (name, format) = (with_slashes(path), Format::of_file(path, bytes));
        let download = regex!(
            r"(?x) _\d+_assignsubmission_                    # Moodle
            | _attempt_\d{4}-\d\d-                           # Blackboard
            | (?:^|/) \d+-\d+\ -\ .+\ -\ .*\d{4},?\ \d       # Brightspace
            | (?:^|/) submission_\d+/                        # Gradescope
            | _\d{3,}_\d{3,}_[^/]*\.ast\b                    # Canvas"
        );
        if download.is_match(&name) {
            return Some("it is named as a course site names a student's work".into());
        }
        let document = Document::read(bytes, format, &Strings::NONE).ok()?;
        let code = code_lines(&document);
        let is_given = |line: &String| line.trim().is_empty() || self.public_lines.contains(&squeezed(line));
        if code.is_empty() || code.iter().chain(&prose_lines(&document)).all(is_given) {
            return None;
        }
        let shares = self.handout_index.shares_in(&format!("{}\n{}", document.text(), code.join("\n")));
        let has = |passage, percent| shares.get(&passage).is_some_and(|share| share.is_at_least(percent));
        let filled_in = shares.keys().map(|passage| passage / 2).find(|&index| {
            let (code, prose) = (2 * index, 2 * index + 1);
            let is_named_alike = name.to_lowercase().ends_with(&self.handouts[index].document.to_lowercase());
            // A lesson may show the given code too, but it has prose of its own around it.
            let signs =
                [has(code, 50), has(prose, 50), is_named_alike, format == Format::Source && has(code, 75)];
            signs.into_iter().filter(|&sign| sign).count() >= 2
        })?;
        Some(format!(
            "it is the handout of {:?} filled in, as a student's work is",
            self.handouts[filled_in].title
        ))
    }

    pub(super) fn check_text(&self, path: &Path, bytes: &[u8], text: &str) -> Result<(), String> {
        if !self.has_exercises() {
            return Ok(());
        }
        let copied = self.passage_index.shares_in(text).into_iter().find_map(|(index, share)| {
            let passage = &self.passages[index];
            (share.is_at_least(50) && share.found >= passage.shortest).then_some(&passage.what)
        });
        match self.whole_files.get(&squeezed(text)).or(copied) {
            Some(what) => Err(format!("it holds {what}")),
            None => self.students_work(path, bytes).map_or(Ok(()), Err),
        }
    }

    fn learn_tests(&mut self, Source { manifest, folder, read }: &Source, public: &mut Vec<String>) {
        let text_of =
            |name: &String| read(&folder.join(name)).ok().map(|bytes| decode(&bytes, Format::Text).text);
        let title = &manifest.title;
        public.extend(
            manifest.given.iter().chain(&manifest.checker).filter_map(text_of).chain(manifest.setup.clone()),
        );
        if let Some(setup) = &manifest.hidden_setup {
            let what = format!("the `hidden_setup` of {title:?}; take that out");
            self.add(what, setup.lines().map(String::from).collect(), SHORTEST_PASSAGE);
        }
        for test in manifest.tests.iter().map(|test| test.get_ref()) {
            let parts = [
                ("input", test.input.clone().or_else(|| text_of(test.input_file.as_ref()?))),
                ("output", test.expected.clone().or_else(|| text_of(test.expected_file.as_ref()?))),
                ("expression", test.expression.clone()),
            ];
            for (part, text) in parts.into_iter().filter_map(|(part, text)| Some((part, text?))) {
                if !test.hidden {
                    public.push(text);
                    continue;
                }
                let name = &test.name;
                let what = format!(
                    "the {part} of the hidden test {name:?} of {title:?}; take that out, or change the test"
                );
                let whole = squeezed(&text);
                let size = whole.len();
                self.whole_files.extend((size >= SHORTEST_WHOLE_FILE).then(|| (whole, what.clone())));
                // A line that is most of the text gives it away alone. A shorter one, such as a row of a board, does not.
                let main_line = text.lines().find(|line| 2 * squeezed(line).len() >= size);
                self.add(what.clone(), Vec::from_iter(main_line.map(String::from)), SHORTEST_PASSAGE);
                self.add(what, vec![text], SHORTEST_PASSAGE);
            }
        }
    }

    fn learn_document(
        &mut self,
        Source { manifest, folder, read }: &Source,
        public: &mut Vec<String>,
    ) -> Option<()> {
        let (format, title) = (Format::of_path(manifest.document.as_ref()), &manifest.title);
        let master = read(&folder.join(&manifest.document)).ok()?;
        let handout = Document::read(&handout::cut(&master, format).ok()?, format, &Strings::NONE).ok()?;
        let master = Document::read(&master, format, &Strings::NONE).ok()?;

        let shown = if manifest.show_solution { &master } else { &handout };
        public.extend([shown.text().to_owned(), shown.as_written().code.text().to_owned()]);
        let lines = [shown, &handout].into_iter().flat_map(|it| [code_lines(it), prose_lines(it)]).flatten();
        self.public_lines.extend(lines.map(|line| squeezed(&line)));
        // A chunk that is used within a line makes a line that the document does not have.
        self.public_lines.extend(
            handout.tangle().iter().flat_map(|it| it.text().lines()).map(without_comment).map(squeezed),
        );

        let (code, prose) = (code_lines(&handout), prose_lines(&handout));
        if !manifest.show_solution {
            let advice = "take that out, or set `show_solution = true` in the exercise";
            let what = format!("the solution of {title:?}; {advice}");
            let parts = runs_without(code_lines(&master), &code);
            self.add(what.clone(), parts.concat(), SHORTEST_PASSAGE);
            parts.into_iter().for_each(|part| self.add(what.clone(), part, SHORTEST_PART));
            for paragraph in runs_without(prose_lines(&master), &prose) {
                self.add(
                    format!("prose from the solution of {title:?}; {advice}"),
                    paragraph,
                    SHORTEST_PASSAGE,
                );
            }
        }
        self.handouts.push(Handout {
            title: title.clone(),
            document: manifest.document.clone(),
            code,
            prose,
        });
        Some(())
    }

    fn add(&mut self, what: String, lines: Vec<String>, shortest: usize) {
        self.passages.push(Passage { what, lines, shortest });
    }
}

fn key(manifest: &Manifest) -> (String, String) {
    (manifest.title.clone(), manifest.document.clone())
}

/// Without their comments or the names of chunks, which a copy may well lack.
fn code_lines(document: &Document) -> Vec<String> {
    let lines = document.as_written().code.text().lines().map(without_comment);
    lines.filter(|line| !line.trim_start().starts_with("<<")).map(String::from).collect()
}

fn without_comment(line: &str) -> &str {
    line.split_once("%%").map_or(line, |(code, _)| code)
}

fn prose_lines(document: &Document) -> Vec<String> {
    if document.format() == Format::Source {
        return Vec::new();
    }
    let lines = document.text().split(['\r', '\n']).filter(|line| !line.contains("%+"));
    // A region of prose may begin and end within a line.
    let parts = lines.flat_map(|line| line.split("<!--")).flat_map(|part| part.split("-->"));
    let is_prose = |part: &&str| !part.trim().is_empty() && !handout::has_delimiters(part.as_bytes());
    parts.filter(is_prose).map(without_markup).collect()
}

/// The stretches of `lines` that `others` lacks.
fn runs_without(lines: Vec<String>, others: &[String]) -> Vec<Vec<String>> {
    let others: HashSet<&String> = others.iter().collect();
    lines.split(|line| others.contains(line)).filter(|run| !run.is_empty()).map(<[_]>::to_vec).collect()
}
