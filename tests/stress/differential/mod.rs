//! Random well-typed programs must do on the machine what a small, plain evaluator says that they do,
//! however the run is cut into slices, and with either engine. Nor may optimising change what the tracer counts.
//!
//! `PROPTEST_CASES=100000 cargo test --release --test stress differential` tries more of them.

mod generate;
mod machine;
mod reference;
mod tree;
mod types;

use astarte_lang::Engine;
use astarte_lang::search::Tracing;
use machine::{Run, Runner};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sample;

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: sample::size(256),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 2000,
        // A few programs in a hundred do too much, which must not end a long run.
        max_global_rejects: u32::MAX,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_machine_agrees_with_the_reference(
        choices in proptest::collection::vec(any::<u8>(), 0..1600),
        small_budget in 2..40_u64,
        percent_of_steps in 0..100_u64,
    ) {
        let program = generate::program(&choices);
        let code = tree::source(&program);
        let Some((end, output)) = reference::run(&program) else {
            return Err(TestCaseError::reject("it does too much"));
        };
        for runner in Runner::in_every_mode(&code) {
            let whole = run_in_any_slices(&runner, None, small_budget)?;
            prop_assert_eq!((whole.end, &whole.output), (end, &output), "{}", runner);

            let step_limit = whole.stats.steps * percent_of_steps / 100;
            let limited = run_in_any_slices(&runner, Some(step_limit), small_budget)?;
            prop_assert!(output.starts_with(&limited.output), "{:?}\n{}", limited, runner);

            let native = runner.native();
            prop_assert_eq!(native.run(None, u64::MAX), whole, "{}", native);
            prop_assert_eq!(native.run(Some(step_limit), small_budget), limited, "budget {}, {}", small_budget, native);
        }

        // The first is not optimised. The others leave more and more watches out.
        let as_written = machine::count(&code, Tracing::Calls, Engine::Interpreter);
        for (tracing, engine) in [(Tracing::Steps, Engine::EagerNative), (Tracing::Threads, Engine::EagerNative)] {
            prop_assert_eq!(&machine::count(&code, tracing, engine), &as_written, "{:?}\n{}", tracing, code);
        }
    }
}

/// The slow path has to wrap the operands, and may then find that the slice is over.
#[test]
fn an_operation_on_reals_that_is_paused_leaves_nothing_on_the_heap() {
    let code = "Execute For ?x from [2.0 ^ 62, 2.0 ^ 200] do Write[$(floor x > 0)]. %For %Execute";
    for runner in Runner::in_every_mode(code) {
        assert_eq!(run_in_any_slices(&runner, None, 2).unwrap().output, "truetrue");
    }
}

/// Runs in one slice, and checks that shorter slices give the same run.
fn run_in_any_slices(
    runner: &Runner,
    step_limit: Option<u64>,
    small_budget: u64,
) -> Result<Run, TestCaseError> {
    let unbroken = runner.run(step_limit, u64::MAX);
    for budget in [1, small_budget] {
        let sliced = runner.run(step_limit, budget);
        prop_assert_eq!(&sliced, &unbroken, "budget {}, step limit {:?}, {}", budget, step_limit, runner);
    }
    Ok(unbroken)
}
