//! The short programs that stand whole in a block of prose, and the blocks of input and output after them.

use std::io;
use std::path::{Path, PathBuf};

use astarte_lang::{Diagnostic, Host, Input, Limits, Machine, Options, Settings, Sources, Status, Task};
use ego_tree::NodeId;
use scraper::{ElementRef, Html};

use super::prose::OPEN;
use super::{Markup, Setting};

/// What one run may use, so that a build always ends.
const LIMITS: Limits = Limits { steps: Some(200_000_000), memory: 256 << 20, output: Some(1 << 20) };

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
    Output(String, Option<Markup>),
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

/// Runs a program and then its examples.
pub fn run(files: &mut Files, input: &str, markup: Option<Markup>) -> Run {
    // By its bare name, so that the messages in a page do not depend on where its folder was.
    let name = PathBuf::from(files.path.file_name().unwrap_or_default());
    files.folder = files.path.parent().unwrap_or(&name).to_owned();
    let compilation = astarte_lang::compile(files, &name, &Options::default());
    let mut run =
        Run { output: String::new(), errors: compilation.diagnostics, sources: compilation.sources };
    run.errors.retain(Diagnostic::is_error);
    let Some(program) = &compilation.program else { return run };
    for task in [Task::Execute].into_iter().chain((0..program.example_count()).map(Task::Example)) {
        let is_main = matches!(task, Task::Execute);
        files.input = Some(input.to_owned()).filter(|input| is_main && !input.is_empty());
        let mut settings = Settings::default();
        settings.limits = LIMITS;
        settings.arguments.extend(markup.map(|markup| markup.name().to_owned()));
        let status = Machine::new(program, task, settings).run(files, u64::MAX);
        let output = std::mem::take(&mut files.output);
        if is_main {
            run.output = output;
        }
        if let Status::Failed(why) | Status::Faulted(why) | Status::LimitReached(_, why) = status {
            run.errors.push(why);
            break;
        }
    }
    run
}

/// The first line at which two outputs differ, for a message. Space at the ends of lines is not seen.
pub fn difference(shown: &str, printed: &str) -> Option<String> {
    let (mut shown, mut printed) = (shown.trim_end().lines(), printed.trim_end().lines());
    let quote = |line: Option<&str>| line.map_or("nothing".to_owned(), |line| format!("{line:?}"));
    for number in 1.. {
        match (shown.next().map(str::trim_end), printed.next().map(str::trim_end)) {
            (None, None) => break,
            (shown, printed) if shown == printed => {}
            (shown, printed) => {
                let (shown, printed) = (quote(shown), quote(printed));
                return Some(format!(
                    "On line {number} the page has {shown}, and the program prints {printed}."
                ));
            }
        }
    }
    None
}

/// The host of a program in a page: its own text, and the files of its setting.
pub struct Files<'a> {
    setting: &'a dyn Setting,
    path: PathBuf,
    /// What the compiler's paths start from.
    folder: PathBuf,
    content: &'a [u8],
    /// The other files that were read, as paths from the folder of `path`.
    pub imports: Vec<PathBuf>,
    input: Option<String>,
    output: String,
}

impl<'a> Files<'a> {
    pub fn new(setting: &'a dyn Setting, path: &Path, content: &'a [u8]) -> Self {
        Self {
            setting,
            path: path.to_owned(),
            folder: PathBuf::new(),
            content,
            imports: Vec::new(),
            input: None,
            output: String::new(),
        }
    }
}

impl Host for Files<'_> {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.folder.join(path);
        if path == self.path {
            return Ok(self.content.to_vec());
        }
        let bytes = self.setting.read(&path)?;
        self.imports.push(path.strip_prefix(self.path.with_file_name("")).unwrap_or(&path).to_owned());
        Ok(bytes)
    }

    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.output.push_str(text);
        Ok(())
    }

    fn read_input(&mut self) -> Input {
        self.input.take().map_or(Input::End, |input| Input::Bytes(input.into()))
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
        "output" => Some(Block::Output(text, Markup::ALL.into_iter().find(|it| tags.contains(&it.name())))),
        _ => None,
    }
}
