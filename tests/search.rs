//! Seeing the search: the trace, the statistics, the explanation of a failure, and the tree.

#[path = "support/scratch.rs"]
mod scratch;
mod support;

#[path = "search/examples.rs"]
mod examples;
#[path = "search/models.rs"]
mod models;
#[path = "search/page.rs"]
mod page;
#[path = "search/random.rs"]
mod random;

use std::fs;
use std::path::Path;

use astarte_kit::search_page::{Extent, tree};
use astarte_lang::search::{How, Trace, Tracing};
use astarte_lang::{Machine, MemoryHost, Options, Settings, Status, Task};
use scratch::Ran;
use support::FolderHost;

const QUEENS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nqueens/nqueens.ast.html");

/// The exit status, standard output and standard error of the command, run beside `program`.
fn astarte(subcommand: &str, program: &Path, flags: &[&str], input: &str) -> (i32, String, String) {
    let name = support::file_name(program).to_str().unwrap();
    let command = scratch::astarte(program.parent().unwrap(), &[&[subcommand, name], flags].concat());
    let Ran { status, stdout, stderr } = Ran::of(command, input);
    (status, stdout, stderr)
}

#[test]
fn the_events_of_n_queens_agree_with_an_independent_count() {
    for size in [4, 6] {
        let mut tally = models::Tally::default();
        models::queens(&mut tally, size, &[], false);
        let [tried, attacked, solved] =
            [tally.choices, tally.failures - tally.asked_for_more, tally.asked_for_more]
                .map(|it| it as usize);
        let (status, output, said) =
            astarte("run", QUEENS.as_ref(), &["--trace", "--stats"], &format!("{size}\n"));
        assert_eq!((status, &output), (0, &astarte("run", QUEENS.as_ref(), &[], &format!("{size}\n")).1));
        let lines = |words: &str| said.matches(words).count();
        assert_eq!(
            (lines("chose `j = "), lines("failed at `{not attacked?"), lines("failed at `{false}`")),
            (tried, attacked, solved)
        );
        assert_eq!(
            (lines("set to `true`"), lines("restored to `false`")),
            (tried - attacked, tried - attacked)
        );
        assert!(said.contains("kept at `1`"), "{said}");
        assert!(
            said.contains(&format!("choices:  {tried}\nfailures: {}\ndepth:    {size}\n", attacked + solved)),
            "{said}"
        );
    }
}

#[test]
fn traces_and_explanations_read_in_the_programs_terms() {
    insta::glob!("search/*.ast", |path| {
        let flags: &[&str] =
            if support::stem(path).starts_with("nothing-found") { &[] } else { &["--trace"] };
        let (_, _, said) = astarte("run", path, flags, "");
        insta::with_settings!({ snapshot_path => "search/snapshots", snapshot_suffix => "", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(support::stem(path), format!("{}\n-----\n\n{said}", fs::read_to_string(path).unwrap().trim_end()));
        });
    });
}

#[test]
fn a_run_stops_with_the_same_error_when_it_is_traced() {
    for path in support::programs("messages/running") {
        if support::stem(&path).starts_with("endless") {
            continue;
        }
        let [plain, traced] = [&[][..], &["--trace"]].map(|flags| {
            let (status, _, said) = astarte("run", &path, flags, "");
            assert!(!said.contains("panicked"), "{}: {said}", path.display());
            (status, said.lines().find(|it| it.starts_with("error")).map(str::to_owned))
        });
        assert_eq!(plain, traced, "{}", path.display());
    }
}

#[test]
fn a_trace_is_cut_by_depth_and_by_count() {
    let said = |flags| astarte("run", QUEENS.as_ref(), flags, "4\n").2;
    assert_eq!(said(&["--trace-depth", "1"]).matches("chose").count(), 4);
    let cut = said(&["--trace-lines", "5"]);
    assert_eq!((cut.matches("nqueens.ast.html:").count(), cut.matches("the trace is cut").count()), (5, 1));
}

#[test]
fn tracing_changes_no_program() {
    for path in [support::programs("language/engine"), support::programs("language/semantics")].concat() {
        let Some(compilation) = support::compile_unless_refused(&path, &Options::traced(Tracing::Steps))
        else {
            continue;
        };
        let (program, mut host) = (support::program(&compilation), FolderHost::beside(&path));
        if fs::read_to_string(&path).unwrap().contains("%% command: test") {
            continue;
        }
        let mut settings = Settings::default();
        settings.stress_collector = true;
        let (mut machine, mut trace) =
            (Machine::new(program, Task::Execute, settings), Trace::new(None, None));
        while let Status::Paused = machine.run(&mut host, 5) {
            assert!(!trace.lines(&mut machine).contains("collect/"), "{}", path.display());
        }
        assert_eq!(
            host.streams.output(),
            fs::read_to_string(support::sibling(&path, "out")).unwrap_or_default(),
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_long_search_is_explained_from_its_start_and_cut_in_the_tree() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.ast");
    fs::write(&path, "Execute Extract [$(?n)] from bxStdin. Let x = each(1 _upto_ n). {x < 0} %Execute")
        .unwrap();
    let (status, _, said) = astarte("run", &path, &[], "3000000");
    assert!(status == 1 && said.contains("Of the first") && said.contains("where x = 1"), "{said}");

    let (status, page, said) = astarte("tree", &path, &["--max-nodes", "50", "--interpret"], "30000");
    assert!(status == 0 && said.contains("Only 50 nodes have their steps"), "{said}");
    let page = page::Page::read(&page);
    assert_eq!((page.steps("choose").count(), page.threads(How::is_failure)), (49, 30000));
    assert_eq!(astarte("tree", &path, &["-o", "long.ast"], "1").0, 2);
    assert!(fs::read_to_string(&path).unwrap().starts_with("Execute"));
}

/// What `--stats` lists under `heading`: each share, with the place and the code.
fn listed(said: &str, heading: &str) -> Vec<(u32, String)> {
    let rows =
        said.split_once(heading).unwrap().1.lines().skip(1).map_while(|line| line.trim().split_once("%  "));
    rows.map(|(share, place)| (share.parse().unwrap(), place.to_owned())).collect()
}

#[test]
fn the_statistics_say_where_the_steps_went_though_nothing_forks() {
    let code = "Define spin ?n = If n == 0 then 0 else spin(n - 1) %If.
        Define far(?xs, ?i) =
          xs # i.
        Execute
          Let xs = 1 _upto_ 3000.
          For ?i from 1 _upto_ 200 do Ignore spin 1000 + far(xs, 3000). %For
        %Execute";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.ast");
    fs::write(&path, code).unwrap();
    let said = astarte("run", &path, &["--stats"], "").2;
    // A round takes a thousand steps in `spin`, and three thousand inside one `#`.
    let [(far, far_place), (spin, spin_place), ..] = &listed(&said, "steps were taken in")[..] else {
        panic!("{said}")
    };
    assert!((73..=77).contains(far) && (23..=27).contains(spin), "{said}");
    assert_eq!([far_place, spin_place], ["p.ast:2  far", "p.ast:1  spin"]);
    assert_eq!(listed(&said, "at these lines")[0], (*far, "p.ast:3  xs # i".into()));

    // Neither the engine nor the looking changes the steps.
    assert_eq!(astarte("run", &path, &["--stats", "--interpret"], "").2, said);
    let steps: u64 = said.lines().next().unwrap().trim_start_matches("steps:").trim().parse().unwrap();
    let status = |limit: u64| astarte("run", &path, &["--max-steps", &limit.to_string()], "").0;
    assert_eq!([status(steps), status(steps - 10)], [0, 3]);
}

#[test]
fn a_file_with_nothing_to_run_gets_a_page_that_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.ast");
    fs::write(&path, "Define twice ?n = 2 * n.").unwrap();
    let (status, page, said) = astarte("tree", &path, &[], "");
    assert!(
        status == 0 && said.contains("has no `Execute`") && page.contains("The program has no Execute"),
        "{said}"
    );
}

#[test]
fn a_programs_text_cannot_end_the_pages_script() {
    let mut host = MemoryHost::default();
    host.add_file("p.ast", "Execute Writeln[each [\"</script><!--\"]]. %Execute");
    let program =
        astarte_lang::compile(&mut host, "p.ast".as_ref(), &Options::traced(Tracing::Steps)).program.unwrap();
    let data = tree(&program, Settings::default(), &mut &mut host, "</script>", Extent::of_nodes(100)).data;
    let page = astarte::web::search_page(&data, "");
    assert_eq!((page.matches("</script>").count(), page.matches("<!--").count()), (2, 0));
}
