//! A program written against the first release of the two crates, which must compile and pass with every later one.
//!
//! It uses each documented item in every way that the release allowed. Add to it when an item is added. If a
//! change to the crates needs a change to what is here, that change breaks users' programs too.

use std::collections::VecDeque;
use std::error::Error;
use std::fmt::Debug;
use std::hash::Hash;
use std::io;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

use astarte_lang::{
    Compilation, FileId, Host, Input, Limit, Limits, Machine, MemoryHost, Options, Place, Program, Settings,
    Sources, Stats, Status, Task, check, compile,
};
use astarte_tangle::{
    Code, Diagnostic, Document, Format, Label, MAX_DOCUMENT_BYTES, MAX_EXPANSION_BYTES, OutputFile, Severity,
    Strings,
};

/// Compiles only if each of the types has all of the traits.
macro_rules! have_traits {
    ($($kind:ty),+ => $($traits:tt)+) => {
        const _: () = {
            const fn has<T: $($traits)+>() {}
            $(has::<$kind>();)+
        };
    };
}

// A private field can take these away without any change to a signature.
have_traits!(
    Compilation, FileId, Input, Limit, Limits, Machine, MemoryHost, Options, Place, Program, Settings, Sources,
    Stats, Task, astarte_lang::Diagnostic, Code, Diagnostic, Document, Format, Label<Place>, OutputFile,
    Severity, Strings
    => Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static
);
have_traits!(Status => Send + Sync + Unpin + Debug + 'static);
have_traits!(Machine, Program => Clone);
have_traits!(Document, OutputFile => Debug);
have_traits!(Strings => Copy + Debug);
have_traits!(Code, MemoryHost, Options, Settings, Sources => Clone + Debug + Default);
have_traits!(Input, Label<Place> => Clone + Debug + Eq);
have_traits!(Format, Limit, Severity, Stats, Task => Copy + Debug + Eq);
have_traits!(Limits => Copy + Debug + Default + Eq);
have_traits!(Place => Clone + Debug + Eq + Hash);
have_traits!(FileId => Copy + Debug + Default + Ord + Hash);
have_traits!(Diagnostic, Diagnostic<()>, astarte_lang::Diagnostic => Clone + Eq + Error);
have_traits!(MemoryHost => Host);

const _: fn(&mut dyn Host, &Path, &Options) -> Compilation = compile;
const _: fn(&mut dyn Host, &Path, &Options) -> Compilation = check;
const _: fn(&Program, Task, Settings) -> Machine = Machine::new;
const _: fn(&Machine, Task) -> Machine = Machine::then;
const _: fn(&mut Machine, &mut dyn Host, u64) -> Status = Machine::run;
const _: fn(&Machine) -> Stats = Machine::stats;
const _: fn(&Program) -> usize = Program::example_count;
const _: fn(&Program) -> Vec<Place> = Program::example_places;
const _: fn(&Program) -> bool = Program::has_execute;
const _: fn(&Sources, FileId) -> &str = Sources::name;
const _: fn(&Sources, FileId) -> &str = Sources::text;
const _: fn(&Sources, FileId, usize) -> (usize, usize) = Sources::line_column;
const _: fn(&Sources, &Diagnostic<Place>, bool) -> String = Sources::render;
const _: fn(&MemoryHost) -> &str = MemoryHost::output;
const _: fn(&Path) -> Format = Format::of_path;
const _: fn(&[u8], Format, &Strings) -> Result<Document, Diagnostic> = Document::read;
const _: fn(&Document) -> &str = Document::text;
const _: fn(&Document) -> &[Diagnostic] = Document::diagnostics;
const _: fn(&Document) -> Vec<Diagnostic> = Document::unused_chunks;
const _: fn(&Document) -> Result<Code, Diagnostic> = Document::tangle;
const _: fn(&Document, &str) -> Result<Code, Diagnostic> = Document::tangle_chunk;
const _: fn(&Document) -> Result<Vec<OutputFile>, Diagnostic> = Document::tangle_files;
const _: fn(&Code) -> &str = Code::text;
const _: fn(&Code, Range<usize>) -> Range<usize> = Code::range_in_document;
const _: () = assert!(MAX_DOCUMENT_BYTES >= 16 << 20 && MAX_EXPANSION_BYTES >= 16 << 20);

const STRINGS: Strings =
    Strings::quoted_by(&['"']).escape('\\').character_quote('\'').line_comment("//").line_string("%\"");

/// Has only the method that a host must have. It borrows, and cannot be sent to another thread.
struct OneFile<'a>(&'a std::cell::Cell<&'a str>);

impl Host for OneFile<'_> {
    fn read_file(&mut self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.get().into())
    }
}

/// Has every method. Its files' names are the same in any letter case.
#[derive(Default)]
struct Console {
    files: MemoryHost,
    input: VecDeque<Input>,
    output: String,
    is_closed: bool,
}

impl Host for Console {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.identify(path);
        self.files.read_file(&path)
    }

    fn identify(&mut self, path: &Path) -> PathBuf {
        self.files.identify(path).to_string_lossy().to_lowercase().into()
    }

    fn write_output(&mut self, text: &str) -> io::Result<()> {
        self.output += text;
        if self.is_closed { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }

    fn read_input(&mut self) -> Input {
        self.input.pop_front().unwrap_or(Input::End)
    }
}

fn compiled(code: &str) -> Compilation {
    compile(&mut OneFile(&code.into()), Path::new("main.ast"), &Options::default())
}

fn machine(code: &str, task: Task, settings: Settings) -> Machine {
    Machine::new(&compiled(code).program.unwrap(), task, settings)
}

/// `Status` may gain variants, and `Limit` may not.
fn name_of(status: Status) -> &'static str {
    match status {
        Status::Finished => "finished",
        Status::Failed(Diagnostic { .. }) => "failed",
        Status::Faulted(Diagnostic { .. }) => "faulted",
        Status::LimitReached(limit, Diagnostic { .. }) => match limit {
            Limit::Steps => "steps",
            Limit::Memory => "memory",
            Limit::Output => "output",
        },
        Status::OutputFailed(error) if error.kind() == io::ErrorKind::BrokenPipe => "closed",
        Status::NeedsInput => "needs input",
        Status::Paused => "paused",
        _ => "other",
    }
}

#[test]
fn a_memory_host_runs_every_thread_with_its_input_and_arguments() {
    let mut host = MemoryHost::default();
    host.add_file(PathBuf::from("lib/ten.ast"), b"Let ten = 10.".to_vec());
    let main = "Import \"lib/ten\". Execute Extract [$(?n)] from bxStdin. Write[$(n + each [1, ten]), head commandLine]. %Execute";
    host.add_file("main.ast", main);
    host.set_input("5\n");
    let (mut options, mut settings) = (Options::default(), Settings::default());
    options.unoptimised = true;
    (settings.all_threads, settings.arguments) = (true, vec![";".to_owned()]);

    let Compilation { program, diagnostics, sources: Sources { .. }, .. } =
        compile(&mut host, "main.ast".as_ref(), &options);
    assert_eq!(diagnostics, []);
    assert_eq!(
        name_of(Machine::new(&program.unwrap(), Task::Execute, settings).run(&mut host, u64::MAX)),
        "finished"
    );
    assert_eq!(host.output(), "6;15;");
}

#[test]
fn a_host_of_ones_own_names_files_and_makes_a_run_wait() {
    let mut console = Console::default();
    console.files.add_file("main.ast", "Import \"ASK\". Execute Write[ask()]. %Execute");
    console.files.add_file("ask.ast", "Define ask() = readLine bxStdin.");
    console.input.extend([Input::Pending, Input::Bytes(b"yes\n".to_vec())]);
    let program = compile(&mut console, "Main.ast".as_ref(), &Options::default()).program.unwrap();
    let mut waiting = Machine::new(&program, Task::Execute, Settings::default());
    assert_eq!(name_of(waiting.run(&mut console, u64::MAX)), "needs input");

    let mut copy = waiting.clone();
    assert_eq!(name_of(waiting.run(&mut console, u64::MAX)), "finished");
    assert_eq!(console.output, "yes");
    (console.input, console.is_closed) = ([Input::Bytes(b"no\n".to_vec())].into(), true);
    assert_eq!(name_of(copy.run(&mut console, u64::MAX)), "closed");

    let length = |input| match input {
        Input::Bytes(bytes) => bytes.len(),
        Input::Pending | Input::End => 0,
    };
    assert_eq!(length(OneFile(&"".into()).read_input()), 0);
}

#[test]
fn each_way_to_end_has_its_status() {
    let mut settings = Settings::default();
    settings.limits = Limits { steps: Some(3_000_000), memory: 1 << 20, output: Some(10) };
    for (code, end) in [
        ("Execute {false} %Execute", "failed"),
        ("Execute Ignore 1 _div_ 0. %Execute", "faulted"),
        ("Execute While true do %While %Execute", "steps"),
        ("Define up ?n = n :: up(n + 1). Execute Ignore length(up 0). %Execute", "memory"),
        ("Execute While true do Writeln. %While %Execute", "output"),
    ] {
        let (mut machine, mut host) = (machine(code, Task::Execute, settings.clone()), MemoryHost::default());
        assert_eq!(name_of(machine.run(&mut host, u64::MAX)), end);
        assert_eq!(name_of(machine.run(&mut host, u64::MAX)), "finished");
    }
    let Limits { steps, memory, output } = Limits::default();
    assert!(steps.is_none() && output.is_none() && memory > 0);
}

#[test]
fn a_paused_run_goes_on_in_another_thread() {
    let code =
        "Define sum ?n = If n == 0 then 0 else n + sum(n - 1) %If. Execute Write[$(sum 1000)]. %Execute";
    let mut sliced = machine(code, Task::Execute, Settings::default());
    let (mut whole, mut host) = (sliced.clone(), MemoryHost::default());
    assert_eq!(name_of(sliced.run(&mut host, 100)), "paused");
    let finish = move || (name_of(sliced.run(&mut host, u64::MAX)), sliced.stats(), host);
    let (end, Stats { steps, memory, .. }, host) = std::thread::spawn(finish).join().unwrap();
    assert_eq!((end, host.output()), ("finished", "500500"));

    whole.run(&mut MemoryHost::default(), u64::MAX);
    assert!(whole.stats().steps == steps && memory > 0_u64);
}

#[test]
fn examples_start_from_one_prepared_machine() {
    let Compilation { program, sources, .. } = compiled("Let two = 2.\nExample two == 2.\nExample two == 3.");
    let (program, mut host) = (program.unwrap(), MemoryHost::default());
    assert_eq!((program.has_execute(), program.example_count()), (false, 2));
    let Place { file, range } = program.example_places().remove(1);
    assert_eq!((sources.name(file), sources.line_column(file, range.start).0), ("main.ast", 3));

    let mut prepared = Machine::new(&program, Task::Prepare, Settings::default());
    assert_eq!(name_of(prepared.run(&mut host, u64::MAX)), "finished");
    let ends = [0, 1, 2].map(|index| name_of(prepared.then(Task::Example(index)).run(&mut host, u64::MAX)));
    assert_eq!(ends, ["finished", "failed", "finished"]);
}

#[test]
fn a_mistake_has_its_place_in_the_document() {
    let document = "<pre>\n%+ Let a = &#49; + nothing.\n</pre>";
    let checked = check(&mut OneFile(&document.into()), "a.ast.html".as_ref(), &Options::default());
    let (sources, mistake) = (&checked.sources, &checked.diagnostics[0]);
    let Label { place: Place { file, range }, .. } = mistake.labels[0].clone();
    assert!(checked.program.is_none() && mistake.is_error());
    assert_eq!(&sources.text(file)[range.clone()], "nothing");
    assert!(sources.render(mistake, false).contains("a.ast.html:2:20"));

    let own = astarte_lang::Diagnostic::warning("mine").label(Place { file, range }, "just here");
    assert!(sources.render(&own, true).contains("just here"));
}

#[test]
fn a_diagnostic_is_built_taken_apart_and_thrown() {
    let mut built = Diagnostic::error(String::from("wrong")).label(1, "here").note("since").help("do");
    assert!(built.is_error());
    built.severity = match built.severity {
        Severity::Error => Severity::Warning,
        Severity::Warning => Severity::Error,
    };
    assert!(Box::<dyn Error + Send + Sync>::from(built.clone()).to_string().contains("wrong"));

    let Diagnostic { severity, message, labels, notes, help, .. } = built.map_places::<char>(char::from);
    assert_eq!((severity, message, labels[0].place), (Severity::Warning, "wrong".to_owned(), '\u{1}'));
    assert_eq!((&*labels[0].text, notes, help), ("here", vec!["since".to_owned()], Some("do".to_owned())));
}

#[test]
fn a_document_of_another_language_tangles() -> Result<(), Diagnostic> {
    let text =
        "%+ main(a < b)\n\n%+ <<file: x.c>>=\n%+ <<body>>\n\n%+ <<body>>=\n%+ go();\n\n%+ <<spare>>=\n%+ z\n";
    let document = Document::read(
        format!("<pre>\n{}</pre>", text.replace('<', "&lt;")).as_bytes(),
        Format::Html,
        &STRINGS,
    )?;
    assert_eq!((document.diagnostics().len(), document.unused_chunks().len()), (0, 1));
    let code = document.tangle()?;
    assert_eq!((code.text(), &document.text()[code.range_in_document(7..8)]), ("main(a < b)\n", "&lt;"));
    assert_eq!(document.tangle_chunk("body")?.text(), "go();\n");
    assert!(document.tangle_chunk("absent").is_err());
    let OutputFile { path, place, code, .. } = document.tangle_files()?.remove(0);
    assert_eq!((&*path, code.text()), ("x.c", "go();\n"));
    assert!(document.text()[place].contains("x.c"));

    let formats = ["a.html", "a.md", "a.txt", "a.ast"].map(|name| Format::of_path(name.as_ref()));
    assert_eq!(formats, [Format::Html, Format::Markdown, Format::Text, Format::Source]);
    assert!(Document::read(b"%PDF-1.4\0", Format::Text, &Strings::NONE).is_err());
    Ok(())
}
