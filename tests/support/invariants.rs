//! What must hold for any document at all. The damage tests and the fuzz targets both check it.

use std::path::Path;

use astarte_kit::search_page::{Extent, tree};
use astarte_lang::driver::drive;
use astarte_lang::search::Tracing;
use astarte_lang::world::Buffers;
use astarte_lang::{
    Compilation, Diagnostic, Engine, Limits, Machine, MemoryHost, Options, Program, Settings, Sources, Stats,
    Status, Task, analysis, check, compile,
};

const LIMITS: Limits = Limits { steps: Some(3000), memory: 1 << 20, output: Some(4000) };
const INPUT: &str = "4 2\n1 x\n";

/// Every message points at text that is there. A mistake with no message trips a debug assertion.
pub fn checks_cleanly(files: &MemoryHost, path: &Path) -> Compilation {
    let checked = check(&mut files.clone(), path, &Options::default());
    checked.diagnostics.iter().for_each(|it| assert_located(&checked.sources, it));
    checked
}

/// What an editor asks gets an answer, whatever the mistakes.
pub fn analyses_cleanly(files: &MemoryHost, path: &Path) {
    let analysis = analysis::analyse(&mut &mut files.clone(), path);
    if let Some(last) = analysis.mentions.last() {
        assert!(analysis.sources.text(analysis.main.unwrap()).get(last.range.clone()).is_some());
        analysis::in_scope(&mut &mut files.clone(), path, last.range.end);
    }
}

/// A program ends within its limits, and does the same whether it is optimised and its collector
/// stressed, or traced. With `tries_native`, native code must take the same steps too.
pub fn runs_cleanly(files: &MemoryHost, path: &Path, tries_native: bool) {
    let compiled = |options| compile(&mut files.clone(), path, &options);
    let Compilation { program: Some(optimised), sources, .. } = compiled(Options::default()) else { return };
    let traced = compiled(Options::traced(Tracing::Steps)).program.expect("tracing adds no error");
    for task in [Task::Execute].into_iter().chain((0..optimised.example_count().min(3)).map(Task::Example)) {
        let (fast, stats) = run(&optimised, &sources, task, settings(true));
        let (slow, _) = run(&traced, &sources, task, settings(false));
        if tries_native {
            let mut native = settings(true);
            native.engine = Engine::EagerNative;
            assert_eq!(run(&optimised, &sources, task, native), (fast.clone(), stats));
        }
        // The two take different numbers of steps, so only one may have reached a limit.
        if fast.is_some() && slow.is_some() {
            assert_eq!(fast, slow);
        }
    }
    tree(&traced, settings(false), &mut Buffers::reading(INPUT), "", Extent::of_nodes(100));
}

/// How it ended and what it printed, unless it reached a limit; and what it used.
fn run(
    program: &Program,
    sources: &Sources,
    task: Task,
    settings: Settings,
) -> (Option<(String, String)>, Stats) {
    let mut streams = Buffers::reading(INPUT);
    let mut machine = Machine::new(program, task, settings);
    let status = drive(&mut machine, &mut streams, 97, |_, _| true);
    let end = match &status {
        Status::Finished => "finished",
        Status::Failed(_) => "failed",
        Status::Faulted(why) => &why.message,
        Status::LimitReached(_, why) => {
            sources.render(why, false);
            return (None, machine.stats());
        }
        other => panic!("unexpected {other:?}"),
    };
    status.why().inspect(|why| assert_located(sources, why));
    (Some((end.to_owned(), streams.output)), machine.stats())
}

fn settings(is_stressed: bool) -> Settings {
    let mut settings = Settings::default();
    (settings.limits, settings.stress_collector) = (LIMITS, is_stressed);
    settings
}

/// An error names a place in a file, or else the file.
fn assert_located(sources: &Sources, diagnostic: &Diagnostic) {
    let shown = sources.render(diagnostic, false);
    assert!(!diagnostic.is_error() || shown.contains(".ast"), "{shown}");
    assert!(!shown.contains(|it: char| it.is_control() && it != '\n'), "{shown:?}");
    for label in &diagnostic.labels {
        assert!(sources.text(label.place.file).get(label.place.range.clone()).is_some(), "{diagnostic:?}");
    }
}
