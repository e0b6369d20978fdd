//! Runs each workload here and in every peer that is installed, and prints how they compare.
//!
//! `cargo bench --bench peers`. A word after `--` picks the workloads, or the table, whose name contains it.

#[path = "../measure.rs"]
mod measure;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use measure::{Cost, Trial, median_costs};

/// Workloads that run beside the same peers.
struct Table {
    title: &'static str,
    peers: &'static [&'static str],
    /// Each one's name, its argument, and the last line that it must print. Its peers must print the same.
    workloads: &'static [(&'static str, &'static str, &'static str)],
}

const TABLES: [Table; 5] = [
    Table {
        title: "compilers",
        peers: &["interpreter", "stats", "Lua 5.4", "LuaJIT", "C"],
        workloads: &[
            ("queens_boxes", "11", "2680"),
            ("queens_list", "12", "14200"),
            ("triples", "800", "680"),
            ("sendmore", "3", "1"),
            ("minimax", "5", "549946 0"),
            ("fib", "37", "24157817"),
            ("langford", "11", "35584"),
            ("knight", "7", "1682"),
            ("knapsack", "10000", "24504"),
            ("orbits", "800", "165196"),
        ],
    },
    Table {
        title: "backtrackers",
        peers: &["interpreter", "GNU Prolog", "SWI-Prolog", "Icon", "CPython"],
        workloads: &[
            ("queens_boxes", "9", "352"),
            ("queens_list", "11", "2680"),
            ("triples", "500", "386"),
            ("sendmore", "1", "1"),
            ("minimax", "1", "549946 0"),
            ("fib", "32", "2178309"),
        ],
    },
    Table {
        title: "everyday",
        peers: &["interpreter", "stats", "Node", "CPython"],
        workloads: &[
            ("dpll", "80", "SAT 75 61957"),
            (
                "ida15",
                "130",
                "50 9907663 [11,10,3,15,8,14,7,2,12,1,15,7,1,9,4,15,7,8,14,5,2,1,8,14,6,3,10,7,14,10,7,11,15,14,9,4,13,12,4,8,5,2,1,4,8,9,10,6,2,1]",
            ),
            ("interp", "80", "541200"),
            ("pidigits", "3000", "511470"),
            ("dijkstra", "600", "3334"),
            (
                "wordfreq",
                "400000",
                "aest aets aset atse east eats etas saet stae stea taes tase teas tsae tsea",
            ),
        ],
    },
    Table {
        title: "libraries",
        peers: &["interpreter", "SWI-Prolog", "CPython"],
        workloads: &[
            ("slide", "24", "140135"),
            ("rewrite", "24", "578 13896"),
            ("edit_distance", "700", "376"),
            ("reachable", "500", "250000"),
            ("reachable_table", "500", "250000"),
            ("queens_constraint", "11", "2680"),
            ("queens_first", "100", "89"),
        ],
    },
    Table {
        title: "constraints",
        peers: &["interpreter", "GNU Prolog"],
        workloads: &[
            ("golomb", "", "55"),
            ("jobshop", "", "55"),
            ("sequence", "", MAGIC_SEQUENCE),
            ("squares", "", "7040"),
            ("tour", "", "200"),
            ("pythagoras", "", "1981"),
            ("latin", "", "161280"),
            ("roster", "", "5184"),
        ],
    },
];

const MAGIC_SEQUENCE: &str = "[116,2,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,\
    0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,\
    0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0]";

const ROUNDS: usize = 3;

/// Workloads that differ from another only in our program, each with the one whose peers it shares.
const BORROWED_PEERS: [(&str, &str); 1] = [("reachable_table", "reachable")];

/// In its commands, `SOURCE` is the workload's file and `BUILT` is what it is compiled to.
struct Peer {
    name: &'static str,
    ending: &'static str,
    build: &'static [&'static str],
    run: &'static [&'static str],
}

const ASTARTE: &str = env!("CARGO_BIN_EXE_astarte");

/// A version manager's `python3` can take longer to start than a workload does to run.
const PYTHON: &str = if cfg!(unix) { "/usr/bin/python3" } else { "python" };

const PEERS: [Peer; 11] = [
    Peer { name: "astarte", ending: "ast", build: &[], run: &[ASTARTE, "run", "SOURCE", "--"] },
    Peer {
        name: "interpreter",
        ending: "ast",
        build: &[],
        run: &[ASTARTE, "run", "--interpret", "SOURCE", "--"],
    },
    Peer { name: "stats", ending: "ast", build: &[], run: &[ASTARTE, "run", "--stats", "SOURCE", "--"] },
    Peer {
        name: "GNU Prolog",
        ending: "pro",
        build: &["gplc", "--no-top-level", "-o", "BUILT", "SOURCE"],
        run: &["BUILT"],
    },
    Peer { name: "Lua 5.4", ending: "lua", build: &[], run: &["lua5.4", "SOURCE"] },
    Peer { name: "SWI-Prolog", ending: "pl", build: &[], run: &["swipl", "-O", "SOURCE"] },
    Peer {
        name: "Icon",
        ending: "icn",
        build: &["icont", "-s", "-u", "-o", "BUILT", "SOURCE"],
        run: &["BUILT"],
    },
    Peer { name: "CPython", ending: "py", build: &[], run: &[PYTHON, "SOURCE"] },
    Peer { name: "Node", ending: "js", build: &[], run: &["node", "SOURCE"] },
    Peer { name: "LuaJIT", ending: "lua", build: &[], run: &["luajit", "SOURCE"] },
    Peer { name: "C", ending: "c", build: &["gcc", "-O2", "-o", "BUILT", "SOURCE"], run: &["BUILT"] },
];

fn main() {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let scratch = tempfile::tempdir().unwrap();
    println!("Processor time of the whole process. A peer's figure is its time divided by ours.");
    for table in &TABLES {
        let is_wanted = |name: &str| table.title.contains(&filter) || name.contains(&filter);
        let workloads = Vec::from_iter(table.workloads.iter().copied().filter(|it| is_wanted(it.0)));
        if !workloads.is_empty() {
            println!("\n## {}\n", table.title);
            let peers =
                PEERS.iter().filter(|peer| peer.name == "astarte" || table.peers.contains(&peer.name));
            print_table(&Vec::from_iter(peers), &workloads, scratch.path());
        }
    }
}

/// The first of the peers is ourselves.
fn print_table(peers: &[&Peer], workloads: &[(&str, &str, &str)], scratch: &Path) {
    print_heading(&["ms", "MB"], &peers[1..]);
    let (mut ratios, mut memory_rows) = (vec![Vec::new(); peers.len() - 1], Vec::new());
    for &(name, argument, answer) in workloads {
        let costs = compare(peers, name, argument, answer, scratch);
        let ours = costs[0].expect("astarte runs every workload");
        let row =
            Vec::from_iter(costs[1..].iter().map(|cost| cost.map(|it| it.milliseconds / ours.milliseconds)));
        println!(
            "| {name} | {:.0} | {:.0} | {} |",
            ours.milliseconds,
            ours.megabytes,
            cells(row.iter().copied())
        );
        ratios.iter_mut().zip(row).for_each(|(all, ratio)| all.extend(ratio));
        let megabytes = costs.iter().map(|cost| cost.map_or("-".into(), |it| format!("{:.0}", it.megabytes)));
        memory_rows.push(format!("| {name} | {} |", megabytes.collect::<Vec<_>>().join(" | ")));
    }
    let mean = |all: &Vec<f64>| {
        (all.len() == workloads.len())
            .then(|| (all.iter().map(|it| it.ln()).sum::<f64>() / all.len() as f64).exp())
    };
    println!("| geometric mean | | | {} |\n", cells(ratios.iter().map(mean)));

    println!("Peak memory in the same runs, in MB.\n");
    print_heading(&[], peers);
    println!("{}", memory_rows.join("\n"));
}

fn print_heading(first: &[&str], peers: &[&Peer]) {
    let columns: Vec<&str> = first.iter().copied().chain(peers.iter().map(|peer| peer.name)).collect();
    println!("| workload | {} |\n| --- |{}", columns.join(" | "), " ---: |".repeat(columns.len()));
}

fn cells(ratios: impl Iterator<Item = Option<f64>>) -> String {
    ratios
        .map(|ratio| ratio.map_or("-".into(), |it| format!("{it:.*}", if it < 1.0 { 2 } else { 1 })))
        .collect::<Vec<_>>()
        .join(" | ")
}

/// What the workload costs each peer; None for one that lacks it or is not installed.
fn compare(peers: &[&Peer], name: &str, argument: &str, answer: &str, scratch: &Path) -> Vec<Option<Cost>> {
    let commands: Vec<Option<Command>> =
        peers.iter().map(|peer| prepare(peer, name, argument, scratch)).collect();
    let is_there: Vec<bool> = commands.iter().map(Option::is_some).collect();
    let first_output = &OnceCell::new();
    let trials = commands.into_iter().flatten().map(|mut command| -> Trial {
        Box::new(move || {
            let (cost, output) = measure::cost(&mut command);
            let is_right = output.lines().last() == Some(answer)
                && *first_output.get_or_init(|| output.clone()) == output;
            assert!(is_right, "{command:?} printed {output}");
            cost
        })
    });
    let mut costs = median_costs(trials.collect(), ROUNDS).into_iter();
    is_there.into_iter().map(|is_there| if is_there { costs.next() } else { None }).collect()
}

fn prepare(peer: &Peer, name: &str, argument: &str, scratch: &Path) -> Option<Command> {
    let lender = BORROWED_PEERS.iter().find(|(borrower, _)| *borrower == name && peer.ending != "ast");
    let name = lender.map_or(name, |(_, lender)| lender);
    let source = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("tests/bench/workloads/{name}/{name}.{}", peer.ending));
    let command = |words: &[&str]| {
        let mut words = words.iter().map(|&word| match word {
            "SOURCE" => source.clone(),
            "BUILT" => scratch.join(format!("{name}-{}", peer.ending)),
            _ => PathBuf::from(word),
        });
        let mut command = Command::new(words.next()?);
        command.args(words).current_dir(scratch);
        Some(command)
    };
    let tool = peer.build.first().unwrap_or(&peer.run[0]);
    if !source.exists() || Command::new(tool).arg("--version").output().is_err() {
        return None;
    }
    if let Some(mut build) = command(peer.build) {
        assert!(build.status().unwrap().success(), "{build:?} failed");
    }
    let mut run = command(peer.run)?;
    run.arg(argument);
    if peer.run.contains(&"--stats") {
        run.stderr(Stdio::null());
    }
    Some(run)
}
