//! What the search page is given to show. `tests/browser/tree.test.js` tests how it shows it.

use std::path::Path;

use astarte_kit::search_page::tree;
use astarte_lang::limits::{DEFAULT_TREE_NODES, MAX_TREE_STEPS_IN_A_ROW};
use astarte_lang::world::Buffers;
use astarte_lang::{Host, MemoryHost, Options, Settings};
use serde::Deserialize;

use crate::support::{self, FolderHost};

const FAILED: u64 = 1;
const RESULT: u64 = 2;
const STORED: u64 = 8;
const COUNTED: u64 = 16;
const UNFINISHED: u64 = 32;
const CHOICE: u64 = 3;

#[derive(Deserialize)]
pub struct Page {
    pub nodes: Vec<Node>,
    steps: Vec<Vec<usize>>,
    texts: Vec<String>,
    scopes: Vec<Vec<usize>>,
    places: Vec<serde_json::Value>,
    pub output: String,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Node {
    kind: u64,
    level: usize,
    flags: u64,
    all_flags: u64,
    pub choices: u64,
    pub calls: u64,
    pub failures: u64,
    pub results: u64,
    own_results: u64,
    leaves: u64,
    height: u64,
}

impl Page {
    pub fn read(html: &str) -> Self {
        let data = html.split_once("application/json\">").unwrap().1;
        serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
    }

    pub fn of_file(path: &Path, input: &str, most_nodes: usize) -> Self {
        Self::of(&mut FolderHost::beside(path), support::file_name(path), input, most_nodes)
    }

    fn of_code(code: &str, most_nodes: usize) -> Self {
        let mut host = MemoryHost::default();
        host.add_file("p.ast", code);
        Self::of(&mut host, "p.ast".as_ref(), "", most_nodes)
    }

    fn of(host: &mut dyn Host, path: &Path, input: &str, most_nodes: usize) -> Self {
        let program = astarte_lang::compile(host, path, &Options::traced()).program.expect("it compiles");
        let tree = tree(&program, Settings::default(), &mut Buffers::reading(input), "", most_nodes);
        serde_json::from_str(&tree.data).unwrap()
    }

    pub fn steps(&self, kind: &str) -> impl Iterator<Item = &Vec<usize>> {
        self.steps.iter().filter(move |step| self.texts[step[0]] == kind)
    }

    /// The first detail of each step of a kind: what was chosen, or collected.
    pub fn details(&self, kind: &str) -> Vec<&str> {
        self.steps(kind).map(|step| &*self.texts[step[6]]).collect()
    }

    /// The flags of the choices of the first fork, each with those of all below it.
    fn first_marks(&self) -> Vec<u64> {
        let level = self.nodes.iter().find(|it| it.kind == CHOICE).unwrap().level;
        self.nodes.iter().filter(|it| it.kind == CHOICE && it.level == level).map(|it| it.all_flags).collect()
    }

    /// Shows `look` the node of each step that can be stopped at, and the contents of all boxes there.
    fn each_state(&self, mut look: impl FnMut(&str, &Node, &[&str])) {
        let mut contents: Vec<&str> = Vec::new();
        let mut stop = &self.steps[0];
        for step in &self.steps {
            if step[3] != 0 {
                look(&self.texts[stop[0]], &self.nodes[stop[1]], &contents);
                stop = step;
            }
            match &*self.texts[step[0]] {
                "name" if step[6] == contents.len() => {
                    contents.extend(step[11..].iter().map(|&it| &*self.texts[it]))
                }
                "forget" => contents.truncate(step[6]),
                "assign" | "restore" | "keep" | "update" => contents[step[6]] = &self.texts[step[7]],
                _ => {}
            }
        }
    }
}

#[test]
fn a_branch_that_leaves_something_behind_is_not_dead() {
    let flags = |body: &str| {
        let code = format!("Execute Var best := 0. Try Let x = each [1, 2]. {body} %Try %Execute");
        Page::of_code(&code, 100).first_marks()
    };
    assert_eq!(flags("If x == 2 then Assign best := x. %If {x > 5}"), [FAILED, FAILED | STORED]);
    assert_eq!(flags("{x == 2} Assign best := x. {false}"), [FAILED, RESULT | STORED]);
    assert_eq!(flags("{x == 2} Increment best. {false}"), [FAILED, RESULT | COUNTED]);
    assert_eq!(flags("Assign best := !best + 1. {x > 5}"), [FAILED | COUNTED; 2]);
    assert_eq!(
        flags("Var own := 0; row(2) all := 0. Assign own := x. Assign row#1 := x. {false}"),
        [FAILED; 2]
    );
    assert_eq!(flags("{2 _div_ (2 - x) > 5}"), [FAILED, UNFINISHED]);
    assert_eq!(flags("Try {x > 5} %Try {x == 2}"), [FAILED, RESULT]);
}

#[test]
fn the_results_of_a_collection_do_not_save_the_thread_that_asked_for_them() {
    let page = Page::of_code("Execute Let x = each [1, 2]. {length [: each [x, x] :] == x} %Execute", 100);
    let choices = page.nodes.iter().filter(|it| it.level == 2).map(|it| (it.results, it.own_results));
    assert_eq!(Vec::from_iter(choices), [(2, 0), (3, 1)]);
}

#[test]
fn however_few_nodes_are_kept_the_counts_cover_the_run_and_every_board_is_real() {
    let whole = Page::of_file(crate::QUEENS.as_ref(), "7", usize::MAX);
    for most_nodes in [0, 1, 9, 60, 400, usize::MAX] {
        let page = Page::of_file(crate::QUEENS.as_ref(), "7", most_nodes);
        assert_eq!((page.nodes[0].choices, page.nodes[0].failures, page.nodes[0].results), (3584, 3033, 40));
        assert_eq!(page.output, whole.output);
        assert!(page.steps("choose").count() <= most_nodes);
        let failed: u64 = page.places.iter().map(|it| it["failed"].as_u64().unwrap()).sum();
        assert_eq!(failed, 3033);

        let mut counts_at_results = Vec::new();
        page.each_state(|kind, node, contents| {
            let Some((found, board)) = contents.split_first() else { return };
            let queens =
                Vec::from_iter(board.chunks(7).map(|row| row.iter().filter(|&&it| it == "true").count()));
            assert!(queens.is_sorted_by(|a, b| a >= b) && queens.iter().all(|&it| it <= 1), "{queens:?}");
            if kind == "fail" && node.flags & RESULT != 0 {
                assert_eq!(queens, [1; 7]);
                counts_at_results.push(found.parse::<u32>().unwrap());
            }
        });
        if most_nodes >= 400 {
            assert_eq!((counts_at_results.first(), counts_at_results.last()), (Some(&1), Some(&40)));
        }
    }
}

#[test]
fn a_path_that_is_too_deep_to_keep_is_still_counted() {
    let page = Page::of_code("Define up ?n = Stream n then up(n + 1) %Stream. Execute {up 1 == 5000}.", 20);
    let Node { choices, failures, results, leaves, height, .. } = page.nodes[0];
    assert_eq!([choices, failures, results, leaves, height], [9999, 4999, 1, 5000, 5001]);
    assert!(page.nodes.len() <= 60);

    let code = "Execute For ? from 1 _upto_ 30 do Ignore each [1]. %For Ignore [: each [1, 2] :]. %Execute";
    let run = &Page::of_code(code, 5).nodes[0];
    assert_eq!((run.results, run.own_results), (3, 1));
}

#[test]
fn neither_a_top_level_value_nor_a_long_loop_uses_up_the_page() {
    let code = "Define table = [: each(1 _upto_ 5000) :].
        Execute
          Var{nonshared} sum := 0.
          For ?n from table do Assign sum := n. %For
          Try Assign sum := 1. Let x = each [7, 8]. Assign sum := x. {x > 9} %Try
          Writeln[$(!sum)].
        %Execute";
    let page = Page::of_code(code, 50);
    assert!(page.details("choose").ends_with(&["x = 7", "x = 8"]));
    assert_eq!(page.steps("assign").count() as u64, MAX_TREE_STEPS_IN_A_ROW + 2);
    let mut sums = Vec::new();
    page.each_state(|kind, _, contents| {
        sums.extend(contents.first().filter(|_| ["choose", "print"].contains(&kind)).map(|it| it.to_string()))
    });
    assert_eq!(sums, ["1", "1", "5000"]);
}

#[test]
fn a_step_has_the_names_that_are_in_scope_there_and_no_others() {
    let code = "Execute
          Var{nonshared} row(2) all := 0.
          Let a = 1; cell = row#2; long = 1 _upto_ 100.
          If true then Let inner = 2. Ignore inner. %If
          Try Let tried = 3. {tried > 5} else Let a = 4. Assign cell := each [a, length long]. %Try
        %Execute";
    let page = Page::of_code(code, DEFAULT_TREE_NODES);
    let scope = &page.scopes[page.steps("choose").next().unwrap()[4]];
    let long = format!("[{}]", Vec::from_iter((1..=100).map(|it| it.to_string())).join(","));
    assert_eq!(
        Vec::from_iter(scope.iter().map(|&it| &page.texts[it])),
        ["cell", "row#2", "long", &long, "a", "4"]
    );
}
