//! What the search page is given to show. `tests/browser/tree.test.js` tests how it shows it.

use std::collections::BTreeMap;
use std::path::Path;

use astarte_kit::search_page::{Extent, tree};
use astarte_lang::limits::{DEFAULT_TREE_NODES, MAX_TREE_STEPS_IN_A_ROW};
use astarte_lang::search::{How, Tracing};
use astarte_lang::world::Buffers;
use astarte_lang::{Host, MemoryHost, Options, Program, Settings};
use serde::Deserialize;

use crate::support::{self, FolderHost};

/// Where a node's numbers have each thing. Its endings follow, each with its number of threads.
const LEVEL: usize = 1;
const ALL_FLAGS: usize = 3;
const CHOICES: usize = 4;
const CALLS: usize = 5;
const LEAVES: usize = 6;
const HEIGHT: usize = 7;
const ENDINGS: usize = 8;

const PRINTED: u64 = 1;
const UNFINISHED: u64 = 2;
const GOT_THROUGH: u64 = 4;

#[derive(Deserialize)]
pub struct Page {
    nodes: Vec<Vec<u64>>,
    endings: Vec<Ending>,
    has_pick: bool,
    steps: Vec<Vec<usize>>,
    texts: Vec<String>,
    lists: Vec<Vec<usize>>,
    places: Vec<serde_json::Value>,
    lines: Vec<(String, usize, String)>,
    pub output: String,
}

#[derive(Deserialize)]
struct Ending {
    how: usize,
    place: usize,
    threads: u64,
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
        let program = astarte_lang::compile(host, path, &Options::traced(Tracing::Steps)).program;
        Self::of_program(&program.expect("it compiles"), Settings::default(), input, most_nodes)
    }

    pub fn of_program(program: &Program, settings: Settings, input: &str, most_nodes: usize) -> Self {
        serde_json::from_str(
            &tree(program, settings, &mut Buffers::reading(input), "", Extent::of_nodes(most_nodes)).data,
        )
        .unwrap()
    }

    pub fn choices(&self) -> u64 {
        self.nodes[0][CHOICES]
    }

    pub fn calls(&self) -> u64 {
        self.nodes[0][CALLS]
    }

    pub fn threads(&self, is_counted: impl Fn(How) -> bool) -> u64 {
        self.endings.iter().filter(|it| is_counted(How::ALL[it.how])).map(|it| it.threads).sum()
    }

    pub fn endings_by_line(&self) -> BTreeMap<(usize, How), u64> {
        let mut endings = BTreeMap::new();
        for it in &self.endings {
            let line = self.lines[self.places[it.place]["line"].as_u64().unwrap() as usize].1;
            *endings.entry((line, How::ALL[it.how])).or_default() += it.threads;
        }
        endings
    }

    /// The ending on which it opens, with its code and its number of threads.
    pub fn pick(&self) -> Option<(How, &str, u64)> {
        let it = self.endings.first().filter(|_| self.has_pick)?;
        Some((How::ALL[it.how], self.places[it.place]["excerpt"].as_str()?, it.threads))
    }

    /// The nodes must have every thread that is listed. So must the steps, each in its own node, if none is cut.
    pub fn assert_consistent(&self, is_whole: bool) {
        let (mut in_nodes, mut in_steps) = (vec![0; self.endings.len()], vec![0; self.endings.len()]);
        for pair in self.nodes.iter().flat_map(|node| node[ENDINGS..].chunks(2)) {
            in_nodes[pair[0] as usize] += pair[1];
        }
        for step in self.steps("fail").chain(self.steps("succeed")) {
            in_steps[step[6]] += 1;
            let mut own = self.nodes[step[1]][ENDINGS..].iter().step_by(2);
            assert!(!is_whole || own.any(|&it| it == step[6] as u64));
        }
        assert_eq!(in_nodes, Vec::from_iter(self.endings.iter().map(|it| it.threads)));
        assert!(!is_whole || in_steps == in_nodes);
    }

    pub fn steps(&self, kind: &str) -> impl Iterator<Item = &Vec<usize>> {
        self.steps.iter().filter(move |step| self.texts[step[0]] == kind)
    }

    /// The last detail of each step of a kind: what was chosen, or collected.
    pub fn details(&self, kind: &str) -> Vec<&str> {
        self.steps(kind).map(|step| &*self.texts[step[step.len() - 1]]).collect()
    }

    /// The flags of the choices of an `Execute`'s first fork, each with those of all below it.
    fn first_flags(&self) -> Vec<u64> {
        let flags = self.nodes.iter().filter(|it| it[LEVEL] == 2).map(|it| it[ALL_FLAGS]);
        flags.map(|it| it & (PRINTED | UNFINISHED | GOT_THROUGH)).collect()
    }

    /// Shows `look` the kind and the details of each step that can be stopped at, and the contents of all boxes there.
    fn each_state(&self, mut look: impl FnMut(&str, &[usize], &[&str])) {
        let mut contents: Vec<&str> = Vec::new();
        let mut stop = &self.steps[0];
        for step in &self.steps {
            if step[3] != 0 {
                look(&self.texts[stop[0]], &stop[6..], &contents);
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
fn a_choice_is_known_by_what_came_of_it_and_not_of_its_collections() {
    let flags = |body: &str| {
        Page::of_code(&format!("Execute Let x = each [1, 2]. {body} %Execute"), 100).first_flags()
    };
    assert_eq!(flags("If x == 2 then Writeln[$x]. %If {x > 5}"), [0, PRINTED]);
    assert_eq!(flags("{2 _div_ (2 - x) > 5}"), [0, UNFINISHED]);
    assert_eq!(flags("Try {x > 5} %Try {x == 2}"), [0, GOT_THROUGH]);
    assert_eq!(flags("{length [: each [x, x] :] == x}"), [0, GOT_THROUGH]);
}

#[test]
fn the_page_opens_on_the_ending_that_the_manual_says() {
    let subsets = "Let a = each [0, 12]; b = each [0, 8]; c = each [0, 5]; sum = a + b + c.";
    let check = |body: &str, wanted| {
        let code = format!("Var count := 0. Execute {} %Execute", body.replace("SUBSETS", subsets));
        assert_eq!(Page::of_code(&code, 100).pick(), wanted, "{code}");
    };
    let [finished, no_choice] =
        [How::Finished, How::FinishedWithNoChoice].map(|how| Some((how, "Execute", 1)));
    let printed = Some((How::FailedAfterPrinting, "{false}", 1));
    check("SUBSETS If sum =/= 17 then Increment count. {false} %If", finished);
    check("Try SUBSETS Increment count. If sum == 17 then Writeln[$sum]. %If {false} %Try", printed);
    check("Try SUBSETS Writeln[\"trying\"]. {sum == 17} Writeln[$sum]. {false} %Try", printed);
    check("Try SUBSETS {sum > 15} Assign count := sum. {false} %Try", Some((How::Failed, "{false}", 3)));
    check("Try SUBSETS If sum =/= 1 then {false} %If %Try", no_choice);
    check("Try SUBSETS {length [: each [a, b] :] == 3} else Writeln[\"none\"]. %Try", no_choice);
    check(
        "Ignore each [1]. Ignore [: SUBSETS sum :].",
        Some((How::Collected, "[: Let a = each [0, 12]; b = each [0, 8]; c = each ...", 8)),
    );
    check("Ignore [: each [1, 2] :]. SUBSETS {sum == 17}", finished);
    check("SUBSETS {sum == 1}", None);
}

#[test]
fn however_few_nodes_are_kept_the_counts_cover_the_run_and_every_board_is_real() {
    let whole = Page::of_file(crate::QUEENS.as_ref(), "7", usize::MAX);
    for most_nodes in [0, 1, 9, 60, 400, usize::MAX] {
        let page = Page::of_file(crate::QUEENS.as_ref(), "7", most_nodes);
        assert_eq!((page.choices(), page.threads(How::is_failure)), (3584, 3073));
        assert_eq!(page.pick(), Some((How::FailedAfterPrinting, "{false}", 40)));
        assert_eq!(page.output, whole.output);
        assert!(page.steps("choose").count() <= most_nodes);
        let failed: u64 = page.places.iter().map(|it| it["failed"].as_u64().unwrap()).sum();
        assert_eq!(failed, 3073);
        page.assert_consistent(most_nodes == usize::MAX);

        let mut counts_at_results = Vec::new();
        page.each_state(|kind, details, contents| {
            let Some((found, board)) = contents.split_first() else { return };
            let queens =
                Vec::from_iter(board.chunks(7).map(|row| row.iter().filter(|&&it| it == "true").count()));
            assert!(queens.is_sorted_by(|a, b| a >= b) && queens.iter().all(|&it| it <= 1), "{queens:?}");
            if kind == "fail" && details == [0] {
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
    assert_eq!([CHOICES, LEAVES, HEIGHT].map(|it| page.nodes[0][it]), [9999, 5000, 5001]);
    assert_eq!((page.threads(How::is_failure), page.pick()), (4999, Some((How::Finished, "Execute", 1))));
    page.assert_consistent(false);
    assert!(page.nodes.len() <= 60);

    let code = "Execute For ? from 1 _upto_ 30 do Ignore each [1]. %For Ignore [: each [1, 2] :]. %Execute";
    let page = Page::of_code(code, 5);
    assert_eq!(page.endings_by_line(), [((1, How::Collected), 2), ((1, How::Finished), 1)].into());
    page.assert_consistent(false);
}

#[test]
fn a_search_with_no_end_is_stopped_by_its_choices_and_its_page_stays_small() {
    let mut host = MemoryHost::default();
    host.add_file("p.ast", "Execute Let x = each(1 _upto_ 10 ^ 15). Write[$x, \" \"]. {x < 0} %Execute");
    let program =
        astarte_lang::compile(&mut host, "p.ast".as_ref(), &Options::traced(Tracing::Steps)).program;
    let extent = Extent { most_choices: 20_000, most_nodes: 50 };
    let data = tree(&program.unwrap(), Settings::default(), &mut Buffers::default(), "", extent).data;
    let page: Page = serde_json::from_str(&data).unwrap();
    assert!((20_000..21_000).contains(&page.choices()) && page.nodes.len() < 100);
    // The second run stops where the first did.
    assert!(page.choices() - page.output.split_whitespace().count() as u64 <= 1);
    page.assert_consistent(false);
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
    let scope = &page.lists[page.steps("choose").next().unwrap()[4]];
    let long = format!("[{}]", Vec::from_iter((1..=100).map(|it| it.to_string())).join(","));
    assert_eq!(
        Vec::from_iter(scope.iter().map(|&it| &page.texts[it])),
        ["cell", "row#2", "long", &long, "a", "4"]
    );
}
