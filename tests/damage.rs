//! A damaged program gets a message with a place, or runs. It never makes the toolchain panic.

mod support;

use std::fs;

use astarte_lang::{Limits, Options, Task, check};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::Mode;

const LIMITS: Limits = Limits { steps: Some(5000), memory: 1 << 22, output: Some(1000) };

/// Cuts code into words, runs of white space and single signs.
fn pieces(code: &str) -> Vec<&str> {
    let class = |byte: &u8| (byte.is_ascii_alphanumeric() || !byte.is_ascii(), byte.is_ascii_whitespace());
    let runs = code.as_bytes().chunk_by(|a, b| class(a) == class(b) && class(a) != (false, false));
    runs.map(|run| str::from_utf8(run).unwrap()).collect()
}

fn survives(code: &str) {
    let (compilation, mut host) = support::compile_code(code, Mode::USUAL);
    if compilation.program.is_some() {
        check(&mut host, "test.ast".as_ref(), &Options::default());
        support::run(&compilation, Task::Execute, &mut host, Mode::USUAL, LIMITS);
    } else {
        let said = support::reports(&compilation);
        assert!(said.contains("error: ") && said.contains("test.ast"), "{code}\n{said}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn programs_with_words_dropped_swapped_or_cut_off(choices in proptest::collection::vec(any::<[prop::sample::Index; 4]>(), 8)) {
        let programs = ["language/programs", "language/semantics", "messages/syntax"].map(support::programs).concat();
        for [program, kind, at, from] in choices {
            let code = fs::read_to_string(program.get(&programs)).unwrap();
            let mut pieces = pieces(&code);
            let (at, other) = (at.index(pieces.len()), *from.get(&pieces));
            match kind.index(4) {
                0 => pieces[at] = "",
                1 => pieces[at] = other,
                2 => pieces.insert(at, other),
                _ => pieces.truncate(at + 1),
            }
            survives(&pieces.concat());
        }
    }
}
