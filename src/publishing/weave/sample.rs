//! The short programs that stand whole in a block of prose, and the blocks of input and output after them.

use std::io;
use std::path::{Path, PathBuf};

use astarte_lang::driver::{Examples, drive};
use astarte_lang::world::{Buffers, FileSystem};
use astarte_lang::{Compilation, Diagnostic, Limits, Machine, Options, Settings, Sources, Tangled, Task};
use ego_tree::NodeId;
use scraper::{ElementRef, Html};

use super::prose::OPEN;
use super::{OutputFormat, Setting};

/// What one run may use, so that a build always ends.
pub const LIMITS: Limits = Limits { steps: Some(200_000_000), memory: 256 << 20, output: Some(1 << 20) };

/// What messages call a sample.
pub const FILE_NAME: &str = "program.ast";

/// A `<pre>` that the weaver writes anew.
pub enum Block {
    /// A fence tagged `astarte`, with no marks.
    Sample {
        code: String,
        promise: Option<Promise>,
    },
    Input(String),
    Output(String, Option<OutputFormat>),
}

/// How a sample is said to end. One with no promise only illustrates, and is not run.
#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    Runs,
    Fails,
}

/// What a reader would see of a run.
pub struct Run {
    pub output: String,
    /// Why the program or one of its examples did not get to the end. Empty if all did.
    pub errors: Vec<Diagnostic>,
    pub sources: Sources,
}

/// The blocks of a page, in order.
pub fn blocks(page: &Html) -> Vec<(NodeId, Block)> {
    let elements = page.root_element().descendent_elements();
    elements.filter_map(|element| Some((element.id(), block(element)?))).collect()
}

pub fn compile(mut files: Files) -> Compilation {
    // By its bare name, so that the messages in a page do not depend on where its folder was.
    let name = PathBuf::from(files.path.file_name().unwrap_or_default());
    files.folder = files.path.parent().unwrap_or(&name).to_owned();
    astarte_lang::compile_from(&mut files, &name, &Options::default())
}

/// Runs a program and then its examples.
pub fn run(compilation: &Compilation, input: &str, format: Option<OutputFormat>) -> Run {
    let (errors, sources) = (compilation.diagnostics.clone(), compilation.sources.clone());
    let mut run = Run { output: String::new(), errors, sources };
    run.errors.retain(Diagnostic::is_error);
    let Some(program) = &compilation.program else { return run };
    let settings = Settings::new(LIMITS, format.iter().map(|format| format.name().to_owned()).collect());
    let (mut streams, mut examples) = (Buffers::reading(input), Examples::new(program, settings.clone()));
    let main =
        drive(&mut Machine::new(program, Task::Execute, settings), &mut streams, u64::MAX, |_, _| true);
    let examples =
        std::iter::from_fn(|| examples.drive_next(&mut Buffers::unheard(&[]), u64::MAX, |_, _| true));
    run.errors.extend([main].into_iter().chain(examples).find_map(|status| status.why().cloned()));
    Run { output: streams.output, ..run }
}

/// The first line at which two outputs differ, for a message. Space at the ends of lines is not seen.
pub fn difference(shown: &str, printed: &str) -> Option<String> {
    let (mut shown, mut printed) = (shown.trim_end().lines(), printed.trim_end().lines());
    let quote = |line: Option<&str>| line.map_or("nothing".to_owned(), |line| format!("{line:?}"));
    let pairs = std::iter::repeat_with(|| [shown.next(), printed.next()].map(|line| line.map(str::trim_end)));
    let mut numbered = (1..).zip(pairs.take_while(|pair| *pair != [None, None]));
    let (number, pair) = numbered.find(|(_, [shown, printed])| shown != printed)?;
    let [shown, printed] = pair.map(quote);
    Some(format!("On line {number} the page has {shown}, and the program prints {printed}."))
}

/// What a program in a page can read: its own text, and the files of its setting.
pub struct Files<'a> {
    setting: &'a dyn Setting,
    path: PathBuf,
    /// What the compiler's paths start from.
    folder: PathBuf,
    content: &'a [u8],
    /// The other files that were read, as paths from the folder of `path`.
    pub imports: Vec<PathBuf>,
}

impl<'a> Files<'a> {
    pub fn new(setting: &'a dyn Setting, path: &Path, content: &'a [u8]) -> Self {
        Self { setting, path: path.to_owned(), folder: PathBuf::new(), content, imports: Vec::new() }
    }
}

impl FileSystem for Files<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.setting.read(&self.folder.join(path))
    }

    fn read_tangled(&mut self, path: &Path) -> io::Result<Tangled> {
        let (name, path) = (path.display().to_string(), self.folder.join(path));
        if path == self.path {
            return Ok(Tangled::new(&name, self.content));
        }
        let tangled = self.setting.import(&path, &name)?;
        self.imports.push(path.strip_prefix(self.path.with_file_name("")).unwrap_or(&path).to_owned());
        Ok(tangled)
    }
}

fn block(pre: ElementRef) -> Option<Block> {
    if pre.value().name() != "pre" {
        return None;
    }
    let code = pre.child_elements().next().filter(|child| child.value().name() == "code").unwrap_or(pre);
    let tags: Vec<&str> = code.value().classes().collect();
    let language = tags.iter().find_map(|tag| tag.strip_prefix("language-"))?;
    let text = Some(pre.text().collect::<String>()).filter(|text| !text.contains(OPEN))?;
    let promises = [("run", Promise::Runs), ("fails", Promise::Fails)];
    let promise = promises.into_iter().find(|(tag, _)| tags.contains(tag)).map(|(_, promise)| promise);
    match language {
        "astarte" => Some(Block::Sample { code: text, promise }),
        "input" => Some(Block::Input(text)),
        "output" => {
            Some(Block::Output(text, OutputFormat::ALL.into_iter().find(|it| tags.contains(&it.name()))))
        }
        _ => None,
    }
}
