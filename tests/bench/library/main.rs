//! Times each function of the library on 1,000 and on 100,000 members.
//!
//! `cargo bench --bench library [-- PART_OF_A_NAME]`
//!
//! A time is for each member, so it stays about level for a job that grows in proportion to its size, and is a
//! hundred times as long for one that grows with the square. The larger job also pays for fresh memory, and for missing
//! the processor's cache, so the same ratio is given for its steps.

use std::time::Instant;

use astarte_lang::analysis::{Class, words};
use astarte_lang::{Engine, Machine, MemoryHost, Options, Settings, Status, Task, compile, library};

/// The values that the jobs are given. Each of its `Example`s is a job, which has one line.
const JOBS: &str = include_str!("jobs.ast");
const SIZES: [usize; 2] = [1000, 100_000];
const ROUNDS: usize = 5;

fn main() {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let missing = Vec::from_iter(names().filter(|name| !mentions(name)));
    assert!(missing.is_empty(), "jobs.ast should time {missing:?}, or list them as having no size");

    let machines = SIZES.map(prepared);
    println!(
        "| job | ns for each of {} | of {} | ratio | in steps |\n| --- | ---: | ---: | ---: | ---: |",
        SIZES[0], SIZES[1]
    );
    let jobs = JOBS.lines().filter_map(|line| line.strip_prefix("Example done(")?.strip_suffix(")."));
    for (number, job) in jobs.enumerate().filter(|(_, job)| job.contains(&filter)) {
        let [small, large] = [0, 1].map(|it| cost(&machines[it], number).map(|all| all / SIZES[it] as f64));
        let [time, steps] = [0, 1].map(|it| large[it] / small[it]);
        println!("| `{job}` | {:.1} | {:.1} | {time:.1} | {steps:.1} |", small[0], large[0]);
    }
}

/// The names that the library offers.
fn names() -> impl Iterator<Item = &'static str> {
    let offered = library::packages().filter_map(|it| it.text.split("%+ implementation").next());
    let lines = offered.flat_map(str::lines).filter_map(|line| line.strip_prefix("%+"));
    let named = lines.filter_map(|line| Some(line.trim().trim_start_matches("Expect ").split_once(": ")?.0));
    named.filter(|name| matches!(Vec::from_iter(words(name))[..], [(Class::Name, _)]))
}

fn mentions(name: &str) -> bool {
    JOBS.split(|it: char| !it.is_alphanumeric() && it != '?').any(|word| word == name)
}

fn prepared(size: usize) -> Machine {
    let mut host = MemoryHost::default();
    host.add_file("jobs.ast", JOBS);
    let compilation = compile(&mut host, "jobs.ast".as_ref(), &Options::default());
    let program = compilation.program.unwrap_or_else(|| panic!("{:#?}", compilation.diagnostics));
    let mut settings = Settings::new(Default::default(), vec![size.to_string()]);
    settings.engine = Engine::EagerNative;
    let mut machine = Machine::new(&program, Task::Prepare, settings);
    assert!(matches!(machine.run(&mut host, u64::MAX), Status::Finished));
    machine
}

/// The nanoseconds and the steps of the quickest of several runs, each from a fresh copy of the values.
fn cost(prepared: &Machine, job: usize) -> [f64; 2] {
    let run = |_| {
        let (mut machine, start) = (prepared.then(Task::Example(job)), Instant::now());
        let status = machine.run(&mut MemoryHost::default(), u64::MAX);
        assert!(matches!(status, Status::Finished), "{status:?}");
        [start.elapsed().as_nanos() as f64, (machine.stats().steps - prepared.stats().steps) as f64]
    };
    (0..ROUNDS).map(run).min_by(|one, other| one[0].total_cmp(&other[0])).unwrap()
}
