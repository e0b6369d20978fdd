//! Start-up, and how time and memory grow with the size of the job.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::ASTARTE;
use crate::measure::median_costs;

pub fn report(filter: &str, scratch: &Path) {
    let queens =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nqueens/nqueens.ast.html"))
            .unwrap();
    let assigning = "Execute Var{nonshared} b := 0. Try For ?i from 1 _upto_ 50000000 do Assign b := i. %For %Try %Execute";
    let keeping =
        "Execute Var b := []. Try Let i = each(1 _upto_ 10000000). Assign b := [i, i]. {false} %Try %Execute";
    let measures = [
        ("start-up: the n-queens page at n = 4", "run", "ast.html", 41, vec![queens]),
        (
            "check 10,000 lines, and 100,000",
            "check",
            "ast",
            7,
            vec![long_program(10_000), long_program(100_000)],
        ),
        (
            "collector: keep 300,000 lists, and 3,000,000",
            "run",
            "ast",
            5,
            vec![hoarder(300_000), hoarder(3_000_000)],
        ),
        (
            "space: assign a nonshared box 50,000,000 times in a `Try`",
            "run",
            "ast",
            1,
            vec![assigning.into()],
        ),
        ("space: keep a new list in each of 10,000,000 threads", "run", "ast", 1, vec![keeping.into()]),
    ];
    println!("| measure | ms | MB |\n| --- | ---: | ---: |");
    for (name, subcommand, ending, rounds, programs) in
        measures.into_iter().filter(|it| it.0.contains(filter))
    {
        let commands = programs.iter().enumerate().map(|(index, program)| {
            let path = scratch.join(format!("program-{index}.{ending}"));
            fs::write(&path, program).unwrap();
            let mut command = Command::new(ASTARTE);
            command.arg(subcommand).arg(path);
            command
        });
        let costs = median_costs(commands.collect(), rounds, |_| true);
        let list = |figures: Vec<String>| figures.join(", ");
        let times = list(costs.iter().map(|it| format!("{:.1}", it.milliseconds)).collect());
        println!(
            "| {name} | {times} | {} |",
            list(costs.iter().map(|it| format!("{:.0}", it.megabytes)).collect())
        );
    }
}

/// Functions of ten lines each, with cases, a fork, a loop and a lambda.
fn long_program(lines: usize) -> String {
    let function = |index: usize| {
        let previous = index - 1;
        format!(
            "Define
  case f{index}(?n, []) = f{previous}(n, [n])
  case f{index}(?n, ?x :: ?rest) =
    Let k = each(1 _upto_ n).
    {{k * x =/= {index} and not k _in_ rest}}
    Var total := 0.
    For ?y from map (?z => z + k) rest do Assign total := !total + y. %For
    If !total > n then f{index}(n - 1, rest) else sum rest %If
%Define\n\n"
        )
    };
    let functions: String = (1..=lines / 10).map(function).collect();
    format!("Import \"collect/listfun\".\nDefine f0(?n, ?xs) = n + length xs.\n{functions}")
}

/// Keeps `count` short lists, and makes ten times as much garbage meanwhile.
fn hoarder(count: usize) -> String {
    format!(
        "Execute Var kept := []. For ?i from 1 _upto_ {count} do Assign kept := [length(dup 20 i)] :: !kept. %For %Execute"
    )
}
