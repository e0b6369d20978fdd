//! `astarte new`: a small program or exercise to start from.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use astarte_tangle::Format;

use crate::terminal::{self, Exit};
use crate::weave::html::escape;

const EXAMPLES: &str = "\
Examples:
  astarte new triples                 writes triples.ast.md
  astarte new triples --html          writes triples.ast.html
  astarte new week1 --exercise        writes the folder week1";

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
}

pub fn run(args: Args) -> ExitCode {
    match write(&args) {
        Ok((path, command)) => {
            terminal::say(format!("Wrote {}. Try it with `astarte {command}`.", path.display()));
            Exit::Fine
        }
        Err(reason) => {
            terminal::report_error(reason);
            Exit::BadInput
        }
    }
    .into()
}

/// Gives what was written, and the command with which to try it.
fn write(args: &Args) -> Result<(PathBuf, &'static str), String> {
    let name = args.name.file_name().and_then(|name| name.to_str());
    let name = name
        .filter(|name| !name.trim().is_empty() && !args.name.to_string_lossy().contains(char::is_control))
        .ok_or("that will not do as a name; give one such as `triples`")?;
    let (title, document, is_html) = match Format::of_path(name.as_ref()) {
        Format::Html | Format::Markdown | Format::Source if args.exercise => {
            return Err(format!("an exercise is a folder, so leave the ending off `{name}`"));
        }
        Format::Markdown if args.html => return Err(format!("`{name}` is a name for Markdown, not HTML")),
        Format::Source => return Err(format!("`{name}` is a name for plain source; leave the ending off")),
        format @ (Format::Html | Format::Markdown) => {
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            (stem.strip_suffix(".ast").unwrap_or(stem), name.to_owned(), format == Format::Html)
        }
        _ => (name, format!("{name}.ast.{}", if args.html { "html" } else { "md" }), args.html),
    };
    let text = match (args.exercise, is_html) {
        (false, false) => include_str!("program.md").replacen("TITLE", &escape_markdown(title), 1),
        (false, true) => include_str!("program.html").replace("TITLE", &escape_text(title)),
        (true, false) => include_str!("exercise.md").replacen("TITLE", &escape_markdown(title), 1),
        (true, true) => include_str!("exercise.html").replace("TITLE", &escape_text(title)),
    };
    let (path, written, command) = if args.exercise {
        let [title, document_name] = [title, &document].map(toml::Value::from);
        let manifest = format!(
            "format = 1\ntitle = {title}\ndocument = {document_name}\n{}",
            include_str!("tests.toml")
        );
        let written = create_folder(&args.name, [(&document, &text), ("exercise.toml", &manifest)]);
        (args.name.clone(), written, "assign")
    } else {
        let path = args.name.with_file_name(document);
        let written = create_file(&path, &text);
        (path, written, "run")
    };
    match written {
        Ok(()) => Ok((path, command)),
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.symlink_metadata().is_ok() => {
            Err(format!("{} is there already, and was left as it is; choose another name", path.display()))
        }
        Err(error) => Err(format!("cannot write {}: {error}", path.display())),
    }
}

/// The whole file appears at once, and only if nothing has its name.
fn create_file(path: &Path, text: &str) -> io::Result<()> {
    let folder = make_parent(path)?;
    // Opened by hand, since a temporary file is otherwise readable by its owner alone.
    let mut file = tempfile::Builder::new().prefix(".astarte-").make_in(folder, |it| File::create_new(it))?;
    file.write_all(text.as_bytes())?;
    file.persist_noclobber(path)?;
    Ok(())
}

fn create_folder(path: &Path, files: [(&str, &str); 2]) -> io::Result<()> {
    make_parent(path)?;
    fs::create_dir(path)?;
    files.iter().try_for_each(|(name, text)| create_file(&path.join(name), text))
}

fn make_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(parent).map(|()| parent)
}

/// A title must not start with what a reader would see as a mark.
fn escape_text(title: &str) -> String {
    escape(title).replace("%+", "% +")
}

fn escape_markdown(title: &str) -> String {
    let needs_escape = |it: char| "\\`*_[]<>&#~".contains(it);
    let characters = title.chars().flat_map(|it| needs_escape(it).then_some('\\').into_iter().chain([it]));
    characters.collect::<String>().replace("%+", "% +")
}
