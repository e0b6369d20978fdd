//! Random well-typed programs must do on the machine what a small, plain evaluator says that they do.
//!
//! `PROPTEST_CASES=100000 cargo test --release --test differential` tries more of them.

mod generate;
mod reference;
#[path = "../support/mod.rs"]
mod support;
mod tree;

use astarte_lang::Limits;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{End, Mode};

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 2000, ..ProptestConfig::default() })]

    #[test]
    fn the_machine_agrees_with_the_reference(choices in proptest::collection::vec(any::<u8>(), 0..600)) {
        let program = generate::program(&choices);
        let code = format!("Execute Try Writeln[$({program})]. {{false}} %Try %Execute");
        let Some(expected) = reference::output(&program) else { return Err(TestCaseError::reject("it runs too long")) };
        for mode in Mode::ALL {
            let (outcome, output) = support::run_code(&code, mode, Limits::default());
            prop_assert_eq!((outcome.end, &output), (End::Finished, &expected), "{:?}\n{}", mode, code);
        }
    }
}
