//! Start-up and bounded space; then each command at a large class's size, and at ten times that.
//!
//! `cargo bench --bench growth [-- PART_OF_A_NAME]`

mod jobs;
#[path = "../measure.rs"]
mod measure;

use std::fs;
use std::path::Path;

use jobs::{FIXED, GROWING};
use measure::{Cost, Trial, median_costs};

const ROUNDS: usize = 5;

fn main() {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    // First, since a child's peak memory is never less than this process's.
    println!("| run | ms | MB |\n| --- | ---: | ---: |");
    for (name, file, program, rounds) in FIXED.into_iter().filter(|it| it.0.contains(&filter)) {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), file, program);
        write(folder.path(), "input", "4\n");
        let Cost { milliseconds, megabytes } = measure(file, &[folder.path()], rounds)[0];
        println!("| {name} | {milliseconds:.1} | {megabytes:.0} |");
    }

    println!(
        "\n| command | job | ms | ten times the job: ms | ratio | MB |\n| --- | --- |{}",
        " ---: |".repeat(4)
    );
    for job in GROWING.iter().filter(|job| job.command.contains(&filter)) {
        let folders = [1, 10].map(|times| {
            let folder = tempfile::tempdir().unwrap();
            (job.files)(times * job.size).iter().for_each(|(name, text)| write(folder.path(), name, text));
            folder
        });
        let costs = measure(job.command, &folders.each_ref().map(|it| it.path()), ROUNDS);
        let [usual, tenfold] = [costs[0].milliseconds, costs[1].milliseconds];
        let name = job.command.split(' ').next().unwrap();
        let (ratio, megabytes) = (tenfold / usual, costs[1].megabytes);
        println!(
            "| `{name}` | {} {} | {usual:.0} | {tenfold:.0} | {ratio:.1} | {megabytes:.0} |",
            job.size, job.unit
        );
    }
}

/// The command reads the file `input`, if there is one, and starts with no folder `out`.
fn measure(command: &str, folders: &[&Path], rounds: usize) -> Vec<Cost> {
    let trials = folders.iter().map(|&folder| -> Trial {
        Box::new(move || {
            let _ = fs::remove_dir_all(folder.join("out"));
            let mut process = std::process::Command::new(env!("CARGO_BIN_EXE_astarte"));
            process.args(command.split(' ')).current_dir(folder).stderr(tempfile::tempfile().unwrap());
            if let Ok(input) = fs::File::open(folder.join("input")) {
                process.stdin(input);
            }
            measure::cost(&mut process).0
        })
    });
    median_costs(trials.collect(), rounds)
}

fn write(folder: &Path, name: &str, text: &str) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), text).unwrap();
}
