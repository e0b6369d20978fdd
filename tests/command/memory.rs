//! A computer with less memory than the limit allows.

use std::process::Command;

use crate::scratch::{Ran, Scratch};

const ADDRESS_SPACE_KIB: u32 = 400 << 10;
const ENDLESS_SUM: &str = "Define sumFrom(?n) = n + sumFrom(n + 1).";

fn on_small_computer(scratch: &Scratch, arguments: &str, input: &str) -> Ran {
    let mut command = Command::new("sh");
    command.current_dir(scratch.path("")).env("NO_COLOR", "1").env("XDG_STATE_HOME", scratch.path(""));
    // glibc would set 64 MiB of the address space aside for each thread.
    command.env("MALLOC_ARENA_MAX", "1");
    let script = format!("ulimit -v {ADDRESS_SPACE_KIB} && exec \"$0\" {arguments}");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_astarte")]);
    Ran::of(command, input)
}

#[test]
fn whatever_piles_up_ends_the_run_at_its_line() {
    let ways = [
        "Define f ?n = n + f(n + 1).",
        "Var kept := []. Define f ?n = Assign kept := dup 99 n :: !kept. f n %Define",
        "Define f ?n = Stream f(n + 1) then 0 %Stream.",
        "Define{memo} f ?n = f(n + 1).",
        "Define f ?n = length(dup (10 ^ 8) n).",
        "Define f ?n = shiftLeft(n, 10 ^ 9).",
        "Define f ?n = (n + 2) ^ 10 ^ 9.",
    ];
    for way in ways {
        let program =
            format!("Import \"collect/bits\".\n{way}\nExecute Write[\"so far\"]. Ignore f 1. %Execute");
        let scratch = Scratch::with(&[("p.ast", &program)]);
        let (output, said) = on_small_computer(&scratch, "run p.ast", "").ended(3);
        assert_eq!(output, "so far");
        let parts = ["this computer", "p.ast:2:", "short of its limit of 2 GiB", "help:"];
        assert!(parts.iter().all(|part| said.contains(part)), "{way}\n{said}");
    }
}

#[test]
fn the_prompt_and_the_examples_go_on() {
    let scratch =
        Scratch::with(&[("p.ast", &format!("{ENDLESS_SUM}\nExample sumFrom 1 = 0.\nExample 1 = 1."))]);
    let (output, said) = on_small_computer(&scratch, "test p.ast", "").ended(3);
    assert!(output.contains("1 of 2 passed") && said.contains("calls deep"), "{output}{said}");
    let entries = format!("{ENDLESS_SUM}\nsumFrom 1\n6 * 7\n");
    assert_eq!(on_small_computer(&scratch, "repl", &entries).ended(3).0, "42\n");
}

#[test]
fn the_graders_want_of_memory_is_no_students_zero() {
    let manifest = "format = 2\ntitle = 'Sums'\ndocument = 'sums.ast'\n\
                    [[test]]\nname = 'one'\nexpression = 'sumFrom 1 == 1'\npoints = 1\nlimits = { memory_mib = 2048, steps = 1000000000 }";
    let scratch = Scratch::with(&[
        ("sums/exercise.toml", manifest),
        ("sums/sums.ast", "%% BEGIN SOLUTION\nDefine sumFrom(?n) = n.\n%% END SOLUTION"),
        ("ada.ast", ENDLESS_SUM),
    ]);
    let ran = on_small_computer(&scratch, "grade sums ada.ast --format json", "");
    assert!(
        ran.stdout.contains("\"not_graded\"") && !ran.stdout.contains("memory_limit"),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
}

#[test]
fn a_refusal_outside_a_run_gets_a_message_too() {
    let scratch = Scratch::with(&[("p.ast", &"1 ".repeat(8_000_000))]);
    let said = on_small_computer(&scratch, "check p.ast", "").ended(3).1;
    assert!(said.starts_with("error: this computer has no more memory"), "{said}");
}

#[test]
fn a_limit_past_the_most_is_refused() {
    let scratch = Scratch::with(&[("p.ast", "Execute Write[]. %Execute")]);
    scratch.run(&["run", "p.ast", "--max-memory", "24G"]).succeeded();
    assert!(scratch.run(&["run", "p.ast", "--max-memory", "24577M"]).refused().contains("at most 24G"));
}
