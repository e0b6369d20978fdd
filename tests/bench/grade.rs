//! Grades a Canvas download of 300 n-queens submissions, twice over, and then one of them again.
//! A third have a slip, a tenth run away, and a fifth are wrong.
//!
//! `cargo bench --bench grade`

#[path = "../grade/variants.rs"]
mod variants;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use variants::{RIGHT, RUNAWAY, SLIPS, WRONG, page_with};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const STUDENTS: usize = 300;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let download = folder.path().join("submissions.zip");
    write_download(&download);
    let [first, second] = ["first", "second"].map(|name| grade(&download, &folder.path().join(name)));
    assert_eq!(first.lines().count(), 1 + STUDENTS);
    assert!(first == second, "the two gradebooks differ");
    println!("the same marks both times");
    let one = folder.path().join("student_7_7_nqueens.ast.html");
    fs::write(&one, page_with(WRONG[0].1)).unwrap();
    assert_eq!(grade(&one, &folder.path().join("first")).lines().count(), 1 + STUDENTS);
}

fn write_download(path: &Path) {
    let mut zip = ZipWriter::new(File::create(path).unwrap());
    for id in 0..STUDENTS {
        let kind = match id % 30 {
            0..3 => RUNAWAY,
            3..9 => WRONG,
            9..19 => SLIPS,
            _ => RIGHT,
        };
        let (_, edits) = kind[(id + id / 30) % kind.len()];
        zip.start_file(format!("student_{id}_{id}_nqueens.ast.html"), SimpleFileOptions::default()).unwrap();
        zip.write_all(page_with(edits).as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

/// Prints the time and the memory taken, and gives the gradebook.
fn grade(download: &Path, out: &Path) -> String {
    let start = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_astarte"));
    command.args(["grade", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nqueens")]).arg(download);
    let mut child = command.arg("--out").arg(out).stdout(Stdio::null()).spawn().unwrap();
    let mut peak = None;
    while child.try_wait().unwrap().is_none() {
        peak = peak.max(family_peak_kib(child.id()));
        thread::sleep(Duration::from_millis(10));
    }
    assert!(child.wait().unwrap().success());
    let memory = peak.map_or("memory not measured".into(), |kib| format!("{} MiB at most", kib / 1024));
    let cores = thread::available_parallelism().unwrap();
    let name = download.file_name().unwrap().display();
    println!("{name} on {cores} cores: {:.1} s, {memory}", start.elapsed().as_secs_f64());
    fs::read_to_string(out.join("gradebook.csv")).unwrap()
}

/// The sum for a process and its workers.
fn family_peak_kib(process: u32) -> Option<u64> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
    let children: String =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    Some(
        peak_kib(process)?
            + children.split_whitespace().filter_map(|it| peak_kib(it.parse().ok()?)).sum::<u64>(),
    )
}

/// Linux keeps a process's greatest resident size.
fn peak_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
