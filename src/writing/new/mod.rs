//! `astarte new`: a small program or exercise to start from.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use astarte_tangle::{Document, Format, Strings};

use crate::exercise::manifest::FILE_NAME;
use crate::system::terminal::{self, Exit};
use crate::system::{files, interrupt, manual};

const EXAMPLES: &str = "\
Examples:
  astarte new triples                 writes triples.ast.md
  astarte new triples --html          writes triples.ast.html
  astarte new week1 --exercise        writes the folder week1
  astarte new nqueens --example       copies one of the manual's examples";

/// Write a small literate program, or an exercise, to start from
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to call it. Nothing of that name is overwritten
    name: PathBuf,

    /// Write HTML, not Markdown
    #[arg(long)]
    html: bool,

    /// Write a folder that holds an exercise, with its solution and its tests
    #[arg(long)]
    exercise: bool,

    /// Copy the folder of the manual's example of this name
    #[arg(long, conflicts_with_all = ["html", "exercise"])]
    example: bool,
}

pub fn run(args: Args) -> Exit {
    let written = if args.example { copy_example(&args.name) } else { write(&args) };
    terminal::finish(written)
}

fn copy_example(folder: &Path) -> Result<(), String> {
    let names = manual::example_names();
    let name = names.iter().find(|name| folder.file_name() == Some(name.as_ref()));
    let name =
        name.ok_or_else(|| format!("there is no such example; the examples are {}", names.join(", ")))?;
    let copy = || {
        let contents = manual::files_under(&Path::new(manual::EXAMPLES).join(name))?;
        // Our own book shows the solution. A course that starts from the copy has not decided to.
        let manifest = contents.iter().find(|(name, _)| name == Path::new(FILE_NAME));
        let lines = manifest.map_or(&[][..], |(_, bytes)| bytes).split_inclusive(|&byte| byte == b'\n');
        let manifest = lines.filter(|line| !line.starts_with(b"show_solution")).collect::<Vec<_>>().concat();
        let kept = |(name, bytes): (PathBuf, _)| {
            (name.clone(), if name == Path::new(FILE_NAME) { &manifest[..] } else { bytes })
        };
        create_folder(folder, &contents.into_iter().map(kept).collect::<Vec<_>>())
    };
    copy().map_err(|error| refusal(folder, &error))?;
    terminal::say(format!("Wrote the folder {}.", folder.display()));
    if folder.join(FILE_NAME).exists() {
        let typed = terminal::shell_word(&folder.display().to_string());
        terminal::say(format!(
            "It holds the solution. `astarte assign {typed} --out work` writes the task alone, in work/handout."
        ));
    }
    Ok(())
}

fn write(args: &Args) -> Result<(), String> {
    let name = args.name.file_name().and_then(|name| name.to_str());
    let name = name
        .filter(|name| !name.trim().is_empty() && !args.name.to_string_lossy().contains(char::is_control))
        .ok_or("that will not do as a name; give one such as `triples`")?;
    let (title, document, is_html) = match Format::of_path(name.as_ref()) {
        Format::Html | Format::Markdown | Format::Source if args.exercise => {
            return Err(format!("an exercise is a folder, so leave the ending off `{name}`"));
        }
        Format::Markdown if args.html => return Err(format!("`{name}` is a name for Markdown, not HTML")),
        Format::Source if args.html => return Err(format!("`{name}` is a name for plain source, not HTML")),
        Format::Source => (name, name.to_owned(), false),
        format @ (Format::Html | Format::Markdown) => {
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            (stem.strip_suffix(".ast").unwrap_or(stem), name.to_owned(), format == Format::Html)
        }
        _ => (name, format!("{name}.ast.{}", if args.html { "html" } else { "md" }), args.html),
    };
    let text = match (args.exercise, is_html) {
        _ if Format::of_path(document.as_ref()) == Format::Source => plain_source(),
        (false, false) => include_str!("program.md").replacen("TITLE", &escape_markdown(title), 1),
        (false, true) => include_str!("program.html").replace("TITLE", &escape_text(title)),
        (true, false) => include_str!("exercise.md").replacen("TITLE", &escape_markdown(title), 1),
        (true, true) => include_str!("exercise.html").replace("TITLE", &escape_text(title)),
    };
    let (path, written, command) = if args.exercise {
        let [title, document_name] = [title, &document].map(toml::Value::from);
        let manifest = format!(
            "format = 2\ntitle = {title}\ndocument = {document_name}\n{}",
            include_str!("tests.toml")
        );
        let written = create_folder(
            &args.name,
            &[(document.into(), text.as_bytes()), (FILE_NAME.into(), manifest.as_bytes())],
        );
        (args.name.clone(), written, "assign")
    } else {
        let path = args.name.with_file_name(document);
        let written = files::write_new(&path, text.as_bytes());
        (path, written, "run")
    };
    written.map_err(|error| refusal(&path, &error))?;
    let typed = terminal::shell_word(&path.display().to_string());
    let out = if args.exercise { " --out release" } else { "" };
    terminal::say(format!("Wrote {}. Try it with `astarte {command} {typed}{out}`.", path.display()));
    Ok(())
}

fn refusal(path: &Path, error: &io::Error) -> String {
    if error.kind() == ErrorKind::AlreadyExists && path.symlink_metadata().is_ok() {
        return format!("{} is there already, and was left as it is; choose another name", path.display());
    }
    files::cannot_write(path, error)
}

fn create_folder(path: &Path, contents: &[(PathBuf, &[u8])]) -> io::Result<()> {
    let _hold = interrupt::hold();
    if path.symlink_metadata().is_ok() {
        return Err(ErrorKind::AlreadyExists.into());
    }
    contents.iter().try_for_each(|(name, bytes)| files::write_new(&path.join(name), bytes))
}

/// The code of the Markdown program, without its prose and marks.
fn plain_source() -> String {
    let document = Document::read(include_bytes!("program.md"), Format::Markdown, &Strings::NONE);
    document.and_then(|document| document.tangle()).expect("a test runs it").text().to_owned()
}

/// A title must not start with what a reader would see as a mark.
fn escape_text(title: &str) -> String {
    maud::html! { (title) }.0.replace("%+", "% +")
}

fn escape_markdown(title: &str) -> String {
    let needs_escape = |it: char| "\\`*_[]<>&#~".contains(it);
    let characters = title.chars().flat_map(|it| needs_escape(it).then_some('\\').into_iter().chain([it]));
    characters.collect::<String>().replace("%+", "% +")
}
