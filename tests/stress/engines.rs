//! Native code must do just what the interpreter does: the same output, messages, steps and memory.

use astarte_lang::{Engine, Limit, Limits, Machine, Options, Program, Task};

use crate::sample;
use crate::support::{self, End, FolderHost, Mode, Outcome};

const STRESSED: Mode = Mode::ALL[2];

/// Runs a sample of the programs in both engines: its examples if it has any, and else its `Execute`s.
fn compare_folder(folder: &str, mode: Mode) {
    for path in support::programs(folder).into_iter().step_by(8 / sample::size(8) as usize) {
        let Some(compilation) = support::compile_unless_refused(&path, &Options::default()) else { continue };
        let examples = support::program(&compilation).example_count();
        for task in (0..examples).map(Task::Example).chain((examples == 0).then_some(Task::Execute)) {
            let [native, interpreted] = [mode.native(), mode].map(|mode| {
                let mut host = FolderHost::beside(&path);
                let outcome = support::run(&compilation, task, &mut host, mode, Limits::default());
                (outcome, host.streams.output().to_owned())
            });
            assert_eq!(native, interpreted, "{}", path.display());
        }
    }
}

#[test]
fn semantics() {
    compare_folder("language/semantics", STRESSED);
}

#[test]
fn engine() {
    compare_folder("language/engine", STRESSED);
}

#[test]
fn programs() {
    compare_folder("language/programs", Mode::USUAL);
}

/// Each operation at the edges where native code must hand over to the interpreter.
#[test]
fn numbers_at_the_edges() {
    let code = r#"Import "collect/bits".
        Let wholes = [: each [1, -1] * 2 ^ each [0, 31, 53, 61, 62] + each [-1, 0, 1] :].
        Let reals = [: each [1.0, -1.0] * each [0.0, 0.5, 2.5, 2.0 ^ (-127), 2.0 ^ (-128), 2.0 ^ 53, 2.0 ^ 128, 2.0 ^ 129] :].
        Execute
          For ?a from wholes do
            Writeln[$(-a, abs a, a + 1, a - 1, a * 3, real a, bitCount(abs a), a < 5, a == 0)].
            For ?b from wholes do
              Writeln[$(a + b, a - b, a * b, a < b, a == b, a _bitXor_ b, a _shiftLeft_ b _mod_ 70, a _shiftRight_ b _mod_ 70)].
              If b =/= 0 then Writeln[$(a _div_ b, a _mod_ b, a / b)]. %If
            %For
          %For
          For ?x from reals do
            Writeln[$(-x, abs x, floor x, sqrt(abs x))].
            For ?y from reals do Writeln[$(x + y, x - y, x * y, x / (y + 9.0), x < y, x == y, min(x, y), [x] < [y])]. %For
          %For
          Ignore lfold(2.0, ((?x, ?) => x * x)) wholes.
        %Execute"#;
    let message = assert_same_in_both_engines(code, None).message;
    assert!(message.as_ref().is_some_and(|it| it.contains("too large for a Real")), "{message:?}");
}

/// Native code has quicker ways with a constant, and with an operand that it knows to be small.
#[test]
fn arithmetic_with_what_is_known() {
    let code = r#"Let wholes = [: each [1, -1] * 2 ^ each [0, 31, 39, 40, 55, 56, 57, 61, 62] + each [-1, 0, 1] :].
        Execute
          For ?a from wholes do
            Writeln[$(3 * a + 3 * a + 3 * a + 3 * a + 3 * a + 3 * a, 524287 * a * 524287, -7 * a - 7 * a)].
            Writeln[$(a _div_ 1, a _div_ 8, a _mod_ 8, a _div_ 7, a _mod_ 7, a _div_ (2 ^ 61 + 1), a _mod_ (2 ^ 61 - 1))].
            If a > 0 then Writeln[$(a - 2, a + 1, -a - 2, a * a)]. else Writeln[$(a - 1, a + 2, -a)]. %If
            For ?b from wholes do
              Let low = min(a + 0, b); rest = a _mod_ (abs b + 1).
              If a + 1 < b then Writeln[$(a + 2, a + 3, b - 1, b - 3)]. else Writeln[$(a + 2, b - 1)]. %If
              If 0 <= a and 0 <= b then Writeln[$(a - b, a + b, a * b)]. %If
              Writeln[$(low + 1, low - 1, rest + rest, rest - 1, a _div_ 1 + 1)].
            %For
          %For
        %Execute"#;
    assert_eq!(assert_same_in_both_engines(code, None).message, None);
}

#[test]
fn a_formula_faults_where_it_first_overflows() {
    for formula in ["x * x * 0.0 + 1.0", "(x + x) - (x + x)", "1.0 + x * 4.0 * x"] {
        let code = format!("Execute For ?x from [2.0, 1.0e308] do Writeln[$({formula})]. %For %Execute");
        assert!(assert_same_in_both_engines(&code, None).message.is_some(), "{formula}");
    }
}

#[test]
fn lists_and_lines_of_a_matrix_at_every_step_limit() {
    let code = r#"Import "collect/matrix".
        Execute
          For (?high, ?wide) from [(1, 1), (1, 3), (3, 1), (2, 4), (4, 2), (2, 0), (1, 1100)] do
            Let m = matrix(map (?i => map (?j => 10 * i + j) (1 _upto_ wide)) (1 _upto_ high)).
            For ?i from 1 _upto_ high do
              Writeln[$(length(row i m), [: head(reverse(0 :: row i m)) :])].
              For ?j from 1 _upto_ min(wide, 4) do Writeln[$(column j m, diagLR (i, j) m, diagRL (i, j) m)]. %For
            %For
          %For
          Ignore row 2 (matrix [[1]]).
        %Execute"#;
    assert!(assert_same_in_both_engines(code, None).message.is_some_and(|it| it.contains("no row 2")));
    for steps in 100..124 {
        assert_eq!(assert_same_in_both_engines(code, Some(steps)).end, End::Limit(Limit::Steps));
    }
}

fn assert_same_in_both_engines(code: &str, steps: Option<u64>) -> Outcome {
    let limits = Limits { steps, ..Limits::default() };
    let [native, interpreted] =
        [Mode::USUAL.native(), Mode::USUAL].map(|mode| support::run_code(code, mode, limits));
    assert_eq!(native, interpreted);
    interpreted.0
}

/// More variables than there are registers, more than a set of slots can have, and more arguments than go in registers.
#[test]
fn large_frames() {
    for count in [5, 9, 20, 140] {
        let each =
            |write: &dyn Fn(usize) -> String, between| Vec::from_iter((0..count).map(write)).join(between);
        let (wholes, reals) = (each(&|it| format!("a{it}"), ", "), each(&|it| format!("x{it}"), ", "));
        let lets = each(&|it| format!("Let a{it} = n * {it}; x{it} = real a{it} / 3.0."), " ");
        let code = format!(
            "Define turn(?k, {}) = If k == 0 then [{wholes}] else turn(k - each [1, 1], {}) %If.
             Execute For ?n from [1, 2 ^ 58, 3] do
               {lets}
               Var{{nonshared}} sum := 0.0.
               For ?i from 1 _upto_ 3 do Assign sum := !sum * real i + {}. %For
               Writeln[$([: turn(2, {wholes}) :], [{reals}], !sum)].
             %For %Execute",
            each(&|it| format!("?a{it}"), ", "),
            each(&|it| format!("a{} + k", (it + 1) % count), ", "),
            each(&|it| format!("x{it} * real a{it}"), " + "),
        );
        assert_eq!(assert_same_in_both_engines(&code, None).message, None);
    }
}

const HAS_NATIVE_ENGINE: bool =
    cfg!(all(feature = "native", any(target_arch = "x86_64", target_arch = "aarch64")));

fn gets_compiled(code: &str, engine: Engine) -> bool {
    let (compilation, mut host) = support::compile_code(code, Mode::USUAL);
    let settings = Mode { engine, ..Mode::USUAL }.settings(Limits::default());
    let mut machine = Machine::new(support::program(&compilation), Task::Execute, settings);
    machine.run(&mut host, u64::MAX);
    machine.is_native()
}

#[test]
fn a_short_run_is_not_compiled() {
    let counting =
        |rounds| format!("Execute Var n := 0. For ? from 1 _upto_ {rounds} do Increment n. %For %Execute");
    assert!(!gets_compiled(&counting(100), Engine::Native));
    assert_eq!(gets_compiled(&counting(1_000_000), Engine::Native), HAS_NATIVE_ENGINE);
    assert!(!gets_compiled(&counting(1_000_000), Engine::Interpreter));
}

#[test]
fn a_routine_may_call_a_later_one() {
    let code = "Define up ?n = If n < 2 then 1 else down(n - 1) + up(n - 2) %If.
                Define down ?n = If n < 2 then 0 else up(n - 1) * 2 + down(n - 2) %If.
                Execute Writeln[$(up 12)]. %Execute";
    assert_eq!(gets_compiled(code, Engine::EagerNative), HAS_NATIVE_ENGINE);
    assert_eq!(assert_same_in_both_engines(code, None).message, None);
}

/// Programs that use the crate may share these between threads, whatever the native engine holds.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Program>();
    is_shareable::<Machine>();
};
