//! What must hold for any document at all. The damage tests and the fuzz targets both check it.

use std::path::Path;

use astarte_lang::{
    Compilation, Diagnostic, Limits, Machine, MemoryHost, Options, Program, Settings, Sources, Status, Task,
    analysis, check, compile,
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
/// stressed, or traced.
pub fn runs_cleanly(files: &MemoryHost, path: &Path) {
    let compiled = |traced| {
        let mut options = Options::default();
        options.traced = traced;
        compile(&mut files.clone(), path, &options)
    };
    let Compilation { program: Some(optimised), sources, .. } = compiled(false) else { return };
    let traced = compiled(true).program.expect("tracing adds no error");
    for task in [Task::Execute].into_iter().chain((0..optimised.example_count().min(3)).map(Task::Example)) {
        let (fast, slow) = (run(&optimised, &sources, task, true), run(&traced, &sources, task, false));
        // The two take different numbers of steps, so only one may have reached a limit.
        if fast.is_some() && slow.is_some() {
            assert_eq!(fast, slow);
        }
    }
    astarte_kit::search_page::tree(&traced, settings(false), &mut &mut host(), "", 100);
}

/// How it ended and what it printed, unless it reached a limit.
fn run(program: &Program, sources: &Sources, task: Task, is_stressed: bool) -> Option<(String, String)> {
    let (mut machine, mut host) = (Machine::new(program, task, settings(is_stressed)), host());
    let end = loop {
        match machine.run(&mut host, 97) {
            Status::Paused => {}
            Status::Finished => break "finished".to_owned(),
            Status::Failed(why) => {
                assert_located(sources, &why);
                break "failed".to_owned();
            }
            Status::Faulted(why) => {
                assert_located(sources, &why);
                break why.message;
            }
            Status::LimitReached(_, why) => {
                sources.render(&why, false);
                return None;
            }
            other => panic!("unexpected {other:?}"),
        }
    };
    Some((end, host.output().to_owned()))
}

fn settings(is_stressed: bool) -> Settings {
    let mut settings = Settings::default();
    (settings.limits, settings.stress_collector) = (LIMITS, is_stressed);
    settings
}

fn host() -> MemoryHost {
    let mut host = MemoryHost::default();
    host.set_input(INPUT);
    host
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
