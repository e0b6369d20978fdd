//! Each limit from both sides, and the promises about space.

use astarte_lang::limits::{MAX_ERRORS, MAX_LITERAL_DIGITS, MAX_NESTING, MAX_TYPE_DEPTH, MAX_TYPE_PARTS};
use astarte_lang::{Limit, Limits};

use crate::support::{self, End, Mode, compile_code, reports, run_code};

const MEBIBYTE: u64 = 1 << 20;
const BOTH_WAYS: [Mode; 2] = [Mode::ALL[0], Mode::ALL[1]];

fn memory(bytes: u64) -> Limits {
    Limits { memory: bytes, ..Limits::default() }
}

#[track_caller]
fn prints(code: &str, limits: Limits, expected: &str) {
    for mode in BOTH_WAYS {
        let (outcome, output) = run_code(code, mode, limits);
        assert_eq!((outcome.message, &*output), (None, expected), "{mode:?}");
    }
}

#[track_caller]
fn reaches(limit: Limit, code: &str, limits: Limits) {
    assert_eq!(run_code(code, Mode::USUAL, limits).0.end, End::Limit(limit), "{code}");
}

#[track_caller]
fn is_refused(code: &str, why: &str) {
    let (compilation, _) = compile_code(code, Mode::USUAL);
    let said = reports(&compilation);
    assert!(compilation.diagnostics.len() == 1 && said.contains(why), "{said}");
}

fn showing(expression: &str) -> String {
    format!(
        "Import \"collect/listfun\"; \"collect/sort\"; \"collect/string\". Execute Write[$({expression})]. %Execute"
    )
}

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

#[test]
fn steps_are_limited_exactly() {
    let code = "Define f ?n = If n == 0 then 0 else 1 + f(n - 1) %If. Execute Ignore [: f(each [50, 60]) :]. Write[]. %Execute";
    let steps = run_code(code, Mode::USUAL, Limits::default()).0.stats.steps;
    let allowing = |steps| Limits { steps: Some(steps), ..Limits::default() };
    assert_eq!(run_code(code, Mode::USUAL, allowing(steps)).0.end, End::Finished);
    reaches(Limit::Steps, code, allowing(steps - 1));
    let in_tiny_slices = Mode { stressed: true, ..Mode::USUAL };
    assert_eq!(run_code(code, in_tiny_slices, Limits::default()).0.stats.steps, steps);
}

#[test]
fn output_is_limited_exactly() {
    let code = "Execute Write[\"abc\", \"é\"]. %Execute";
    prints(code, Limits { output: Some(5), ..Limits::default() }, "abcé");
    let (outcome, output) = run_code(code, Mode::USUAL, Limits { output: Some(4), ..Limits::default() });
    assert_eq!((outcome.end, &*output), (End::Limit(Limit::Output), "abc"));
}

#[test]
fn memory_counts_what_is_alive() {
    prints(&showing("sum [: length(1 _upto_ 60000 + each(1 _upto_ 3)) :]"), memory(MEBIBYTE), "180006");
    reaches(Limit::Memory, &showing("length(1 _upto_ 70000)"), memory(MEBIBYTE));
    for piling_up in ["1 + f(n + 1)", "Stream f(n + 1) then 0 %Stream"] {
        reaches(
            Limit::Memory,
            &format!("Define f ?n = {piling_up}. Execute Ignore f 0. %Execute"),
            memory(MEBIBYTE),
        );
    }
}

#[test]
fn huge_work_is_refused_before_it_starts() {
    let huge = [
        "7 ^ (10 ^ 11)",
        "dup (10 ^ 12) 0",
        "1 _upto_ 10 ^ 30",
        "1 $$ 10 ^ 12",
        "fixed (10 ^ 12) 1.0",
        "Var b(10 ^ 6, 10 ^ 6) all := 0. 1",
        "Var b(10 ^ 20) all := 0. 1",
    ];
    for expression in huge {
        reaches(Limit::Memory, &showing(expression), Limits::default());
    }
    let shared_parts = "Let big = dup 1000 (dup 1000 (dup 1000 (dup 1000 0))).";
    for expression in [
        "7 ^ (10 ^ 8)",
        "dup (10 ^ 7) 0",
        &format!("{shared_parts} big == big"),
        &format!("{shared_parts} big"),
    ] {
        reaches(Limit::Steps, &showing(expression), Limits { steps: Some(100_000), ..Limits::default() });
    }
}

#[test]
fn recursion_goes_ten_million_calls_deep() {
    prints(
        "Define f ?n = If n == 0 then 0 else 1 + f(n - 1) %If. Execute Write[$(f 10000000)]. %Execute",
        Limits::default(),
        "10000000",
    );
}

#[test]
fn values_of_a_million_members_compare_print_and_sort() {
    let list = "Let xs = 1000000 _downto_ 1. (sort xs == reverse xs, xs < xs ++ [0], length $xs)";
    assert_eq!(run_code(&showing(list), Mode::USUAL, Limits::default()).1, "(true,true,6888897)");
    let nested = "Let nest ?n = lfold(end, ((?inner, ?i) => link(inner, i))) (1 _upto_ n).
                  Let a = nest 1000000. (a == nest 1000000, length $a, head(sort [a, nest 999999]) == a)";
    let code = format!("Species Chain = end | link(Chain, Integer). {}", showing(nested));
    assert_eq!(run_code(&code, Mode::USUAL, Limits::default()).1, "(true,12888899,false)");
}

#[test]
fn loops_take_no_space() {
    let bodies = [
        "Try For ?i from 1 _upto_ 1000000 do Assign b := i. %For %Try",
        "Try While !b < 1000000 do Try Increment b. {true} %Try Ignore <:% [!b] %:>. %While %Try",
        "Try For ?i from 1 _upto_ 1000000 do Let own = <:% 0 %:>. Assign own := i. Assign b := !own. %For %Try",
        "For ?i from 1 _upto_ 1000000 do Let x = each [0, i]. {x > 0} Assign b := x. %For",
        "Try Let i = each(1 _upto_ 1000000). Assign kept := [i, i]. {false} %Try Assign b := head !kept.",
        "Let i = count 1. {i == 1000000} Assign b := i.",
        "Assign b := even 1000000.",
    ];
    let definitions = "Var{nonshared} b := 0. Var kept := [0].
        Define count ?n = Stream n then count(n + 1) %Stream.
        Define even ?n = Try {n > 0} then odd(n - 1) else 1000000 %Try; odd ?n = (?k => even k) (n - 1).";
    for body in bodies {
        prints(
            &format!("{definitions} Execute {body} Write[$(!b)]. %Execute"),
            memory(MEBIBYTE / 4),
            "1000000",
        );
    }
}

#[test]
fn nesting_is_limited() {
    let wrappers = [("(", ")"), ("- ", ""), ("If true then ", " else 0 %If"), ("(Let f ?x = ", ". f 0)")];
    for (open, close) in wrappers {
        let levels_each = if open.contains("Let") { 2 } else { 1 };
        let nested = |levels: usize| {
            showing(&format!("{}0{}", open.repeat(levels / levels_each), close.repeat(levels / levels_each)))
        };
        // The frame of `showing` takes five levels.
        prints(&nested(MAX_NESTING - 5), Limits::default(), "0");
        is_refused(&nested(MAX_NESTING - 4), "nested more than");
        is_refused(&nested(100_000), "nested more than");
    }
    let every_precedence =
        "false or true and 1 == length([] ++ 1 _upto_ 1 + 1 * 1 ^ [1]#If ".repeat(MAX_NESTING / 2 - 3);
    let closers = " then 1 else 1 %If) - 1".repeat(MAX_NESTING / 2 - 3);
    prints(&showing(&format!("{every_precedence}true{closers}")), Limits::default(), "true");
    is_refused(&format!("Assume f: {}Integer.", "Integer -> ".repeat(100_000)), "nested more than");
}

#[test]
fn long_flat_code_is_not_nesting() {
    const LONG: usize = 100_000;
    let chain = |operand: &str, operator| {
        format!("Let x = head [1]. {}", joined(LONG, operator, |_| operand.to_owned()))
    };
    let cases = [
        (format!("Let x = head [1]. length [{}]", joined(LONG, ",", |it| format!("x + {it}"))), "100000"),
        (format!("Let x = head [0]. {} x", "Let x = x + 1. ".repeat(LONG)), "100000"),
        (
            format!(
                "Var n := 0. {} !n",
                "Let x = each [1, 2]. If x > 0 then Increment n. %If ".repeat(LONG / 2)
            ),
            "50000",
        ),
        (chain("x", " + "), "100000"),
        (chain("x", " ^ "), "1"),
        (chain("x > 0", " and "), "true"),
        (format!("length({} :: [])", chain("x", " :: ")), "100000"),
        (format!("Match {} :: ?rest = dup {LONG} 0. rest", joined(LONG, " :: ", |_| "0".into())), "[]"),
        (
            format!(
                "Choose matching head [99999] {} %Choose",
                joined(LONG, " ", |it| format!("case {it} => {it}"))
            ),
            "99999",
        ),
    ];
    for (expression, expected) in cases {
        assert_eq!(run_code(&showing(&expression), Mode::USUAL, Limits::default()).1, expected);
    }
}

#[test]
fn chains_of_definitions_can_be_any_length() {
    let top_level = joined(20_000, "\n", |it| format!("Define f{it} ?x = 1 + f{} x.", it + 1));
    prints(
        &format!("{top_level} Define f20000 ?x = x. Execute Write[$(f0 0)]. %Execute"),
        Limits::default(),
        "20000",
    );
    let local =
        joined(5000, "\n", |it| format!("Let x{it} = head [1]. Let f{}() = f{it}() + x{it}.", it + 1));
    prints(&showing(&format!("Let f0() = 0. {local} f5000()")), Limits::default(), "5000");
}

#[test]
fn types_are_limited() {
    let deep = |levels| showing(&format!("Let x = 1. {} length x", "Let x = [x]. ".repeat(levels)));
    prints(&deep(MAX_TYPE_DEPTH - 10), Limits::default(), "1");
    is_refused(&deep(MAX_TYPE_DEPTH + 1), "too large to check");

    let doubled = |times| showing(&format!("Let x = 1. {} 1", "Let x = (x, x). ".repeat(times)));
    let most = MAX_TYPE_PARTS.ilog2() as usize - 1;
    prints(&doubled(most), Limits::default(), "1");
    is_refused(&doubled(most + 1), "too large to check");
    is_refused(
        &doubled(most).replace(" 1)]", &format!("{} 1)]", "Ignore x. ".repeat(1000))),
        "too large to check",
    );
}

#[test]
fn literals_are_limited() {
    prints(&showing(&format!("{} _mod_ 10", "7".repeat(MAX_LITERAL_DIGITS))), Limits::default(), "7");
    is_refused(&showing(&"7".repeat(MAX_LITERAL_DIGITS + 1)), "digits");
}

#[test]
fn source_is_limited() {
    let padded = |bytes: usize| showing("1") + &" ".repeat(bytes - showing("1").len());
    assert!(compile_code(&padded(astarte_tangle::MAX_DOCUMENT_BYTES), Mode::USUAL).0.program.is_some());
    is_refused(&padded(astarte_tangle::MAX_DOCUMENT_BYTES + 1), "larger than the limit");
}

#[test]
fn errors_are_limited() {
    for mistake in ["Define f# = 1 + true.", "Define f# = unknown#.", "Define f# = 1 + ."] {
        let reported = |count| {
            compile_code(&joined(count, "\n", |it| mistake.replace('#', &it.to_string())), Mode::USUAL).0
        };
        assert_eq!(reported(MAX_ERRORS).diagnostics.len(), MAX_ERRORS);
        assert!(
            reports(&reported(crate::sample::size(5000) as usize))
                .ends_with(&format!("only the first {MAX_ERRORS} errors are shown\n"))
        );
    }
}

/// Unchecked, each takes time or memory that doubles with a line, or grows with the square of the lines.
#[test]
fn small_programs_cannot_make_the_compiler_work_for_ever() {
    for opening in ["If true then", "  Writeln ("] {
        let code = format!("Execute\n{}\n)\n%Execute", joined(100, "\n", |_| opening.into()));
        assert!(compile_code(&code, Mode::USUAL).0.program.is_none());
    }
    let doubling = joined(100, "\n", |it| format!("Define f{} ?x = f{it}(f{it} x).", it + 1));
    let (outcome, output) = run_code(
        &format!("Define f0 ?x = x. {doubling} {}", showing("f100 1")),
        Mode::USUAL,
        Limits::default(),
    );
    assert_eq!((outcome.message, &*output), (None, "1"));

    let wide = joined(14, "\n", |it| format!("Abbrev N{} = (N{it}, N{it}).", it + 1));
    let checking = |cases| {
        let cases = joined(cases, " ", |it| format!("case f ? {it} = {it}"));
        format!("Abbrev N0 = Natural. {wide} Expect f: N14 -> Integer -> Integer. Define {cases}. Let g = f.")
    };
    assert!(compile_code(&checking(2), Mode::ALL[1]).0.program.is_some());
    is_refused(&checking(5000), "grows too large");
    let [parts, patterns] = ["Char", "c ?x"].map(|it| joined(10_000, ",", |_| it.into()));
    is_refused(
        &format!("Species W = c({parts}). Execute Match [{patterns}] = []. %Execute"),
        "grows too large",
    );
}

/// Each case rules out one way to set three of 60 Booleans, so to find a missed value is to solve a hard formula.
#[test]
fn the_search_for_a_missed_value_gives_up_in_silence() {
    let cases = joined(260, " ", |case| {
        let mut random = fastrand::Rng::with_seed(case as u64);
        let mut row = ["?"; 60];
        (0..3).for_each(|_| row[random.usize(..60)] = if random.bool() { "true" } else { "false" });
        format!("case f({}) = 1", row.join(", "))
    });
    let (compilation, _) = compile_code(&format!("Define {cases}."), Mode::ALL[1]);
    assert!(compilation.program.is_some() && !reports(&compilation).contains("has no case"));
}

#[test]
fn a_mistake_is_never_skipped_in_silence() {
    let warnings = joined(MAX_ERRORS + 1, "", |_| "%% a %+ b\n".into());
    for code in [
        "Execute\n  Choose matching 1\n    case Red = Writeln[].\n  %Choose\n%Execute",
        "Define Foo Foo = 1.",
        &format!("{warnings}Execute\n  Writeln[\"a\" & \"b\"].\n%Execute"),
    ] {
        let (compilation, _) = compile_code(code, Mode::USUAL);
        assert!(compilation.diagnostics.iter().any(|it| it.is_error() && !it.labels.is_empty()), "{code}");
    }
}

#[test]
fn tables_that_share_their_nodes_are_walked_within_the_limits() {
    let nested = "Import \"collect/table\". Species T = leaf | inner(Table(Integer, T)).
        Let wide = table(map (?i => (i, leaf)) (1 _upto_ 20000)).
        Define nest(?n, ?t) = If n == 0 then t else nest(n - 1, inner(insert(0, t, wide))) %If.";
    let limits = Limits { steps: Some(2_000_000), ..memory(64 * MEBIBYTE) };
    reaches(Limit::Steps, &format!("{nested} {}", showing("nest(20000, leaf)")), limits);
    prints(&format!("{nested} {}", showing("nest(9000, leaf) == nest(9001, leaf)")), limits, "false");
}

#[test]
fn work_on_big_numbers_is_paid_for_wherever_they_stand() {
    let steps = |work: &str| {
        let code = format!("Let x = 3 ^ 40000. Execute Write[take 0 ({work})]. %Execute");
        run_code(&format!("Import \"collect/listfun\". {code}"), Mode::USUAL, Limits::default()).0.stats.steps
    };
    assert!(steps("$[x]") >= steps("$x"));
    assert!(steps("$(0.5 ^ x)") > steps("$(0.5 ^ 9)") + 900);
}

#[test]
fn a_check_of_a_natural_leaves_a_tail_call_one() {
    let count =
        "Expect count: Natural -> Integer. Let count = (?n => If n == 0 then 0 else count(n - 1) %If).";
    prints(&format!("{count} {}", showing("count 1000000")), memory(MEBIBYTE), "0");
}

#[test]
fn a_front_is_not_copied_for_a_guard_that_does_not_use_it() {
    let few_steps = Limits { steps: Some(500_000), ..Limits::default() };
    prints(&showing("length(head(words(dup 20000 'a' ++ \" b\")))"), few_steps, "20000");
}

#[test]
fn the_book_gives_each_limit_as_it_is() {
    use astarte_lang::limits::*;
    let page = include_str!("../../book/src/reference/limits.md").replace(',', "");
    let rows = [
        ("nesting of brackets", MAX_NESTING.to_string()),
        ("digits in a literal", MAX_LITERAL_DIGITS.to_string()),
        ("parts in one type", MAX_TYPE_PARTS.to_string()),
        ("nesting of a type", MAX_TYPE_DEPTH.to_string()),
        ("parts of types that the checker", MAX_TYPE_WORK.to_string()),
        ("statements and operands", MAX_PARTS_OF_CODE.to_string()),
        ("errors that are shown", format!("{MAX_ERRORS} of each")),
        ("size of a document", format!("{} MiB", astarte_tangle::MAX_DOCUMENT_BYTES >> 20)),
        (
            "`--max-memory`",
            format!("{} GiB; at most {} GiB", DEFAULT_MEMORY_BYTES >> 30, MAX_MEMORY_BYTES >> 30),
        ),
        ("boxes that are followed", MAX_TRACED_BOXES.to_string()),
        ("steps that are played again", MAX_EXPLANATION_STEPS.to_string()),
        ("nodes of a tree", DEFAULT_TREE_NODES.to_string()),
        ("steps for a tree", MAX_TREE_STEPS.to_string()),
        ("choices for a tree", MAX_TREE_CHOICES.to_string()),
        ("steps in a row", MAX_TREE_STEPS_IN_A_ROW.to_string()),
        ("size of the steps", format!("{} MiB", MAX_TREE_BYTES >> 20)),
        ("names that a tree", MAX_TREE_NAMES.to_string()),
        ("bytes of a value", MAX_TREE_VALUE_BYTES.to_string()),
    ];
    for (start, limit) in rows {
        let is_its_row =
            |row: &str| row.starts_with(&format!("| {start}")) && row.ends_with(&format!("| {limit} |"));
        assert!(page.lines().any(is_its_row), "{start}: {limit}");
    }
}

#[test]
fn the_optimiser_grows_a_whole_program_only_so_far() {
    let calls = format!("{}n{}", "step(".repeat(48), ")".repeat(48));
    let mut code =
        "Define step(?n) = If n > 5 then n * 3 + 1 else If n < 0 then 0 - n else n * n + 2 %If %If.\n"
            .to_owned();
    code.extend((0..600).map(|index| format!("Define f{index}(?n) = {calls}.\nLet v{index} = f{index}.\n")));
    let instructions = |mode| support::compile_code(&code, mode).0.program.unwrap().listing().lines().count();
    assert!(instructions(Mode::USUAL) < 150_000 + 2 * instructions(Mode { optimised: false, ..Mode::USUAL }));
}

fn with_tables(body: &str) -> String {
    format!("Import \"collect/hashtable\". Execute Let t = nonsharedTable(). {body} %Execute")
}

fn steps(most: u64) -> Limits {
    Limits { steps: Some(most), ..Limits::default() }
}

#[test]
fn keys_that_collide_or_share_their_parts_are_paid_for() {
    // The hash mixes a pair's second member into what it has made of the first, so the second can cancel that.
    let mix = |word: u64| {
        let product = word.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ product >> 32
    };
    let cancelling =
        (0..).map(|first: u64| (first, mix(mix(0) ^ first << 1))).filter(|(_, mixed)| mixed & 0x7f == 0);
    let putting = |pairs: Vec<(u64, u64)>| {
        let keys = joined(pairs.len(), ",", |it| format!("({}, {})", pairs[it].0, pairs[it].1 as i64 >> 1));
        with_tables(&format!("For ?key from [{keys}] do Put t, key, 0. %For Write[$(entryCount t)]."))
    };
    prints(&putting((0..2000).map(|it| (it, 0)).collect()), steps(100_000), "2000");
    reaches(Limit::Steps, &putting(cancelling.take(2000).collect()), steps(1_000_000));

    let doubled = "Species T = leaf | node(T, T).
        Define big ?n = If n == 0 then leaf else Let half = big(n - 1). node(half, half) %If %Define";
    reaches(Limit::Steps, &format!("{doubled} {}", with_tables("Put t, big 80, 0.")), steps(1_000_000));
}

/// Each thread takes the table over the point at which it grows, or at which it drops its deleted entries.
#[test]
fn backtracking_does_not_make_a_hash_table_repeat_its_costly_work() {
    let filled = "For ?i from 1 _upto_ 4096 do Put t, i, i. %For";
    let growing = format!("{filled} Write[$(length [: Put t, -each(1 _upto_ 5000), 0. :])].");
    prints(&with_tables(&growing), steps(200_000), "5000");
    let clearing = format!(
        "{filled} For ?i from 1 _upto_ 2049 do Delete t, i. %For
        Write[$(length [: Ignore each(1 _upto_ 5000). For ?i from 3001 _upto_ 3004 do Delete t, i. %For :])]."
    );
    prints(&with_tables(&clearing), steps(500_000), "5000");
}

#[test]
fn a_hash_table_takes_space_only_for_what_is_in_it() {
    let sliding =
        "For ?i from 1 _upto_ 200000 do Put t, i, [i]. Delete t, i - 10. %For Write[$(entryCount t)].";
    prints(&with_tables(sliding), memory(MEBIBYTE), "10");
    let undone = "Try Put t, $(each(1 _upto_ 200000)), 0. {false} %Try Write[$(entryCount t)].";
    prints(&with_tables(undone), memory(MEBIBYTE), "0");
}

#[test]
fn remembering_and_shifting_stop_at_the_memory_limit() {
    reaches(
        Limit::Memory,
        &format!("Define{{memo}} f ?n = f(n + 1) + 1. {}", showing("f 0")),
        memory(4 * MEBIBYTE),
    );
    reaches(
        Limit::Memory,
        &format!("Import \"collect/bits\". {}", showing("1 _shiftLeft_ 10 ^ 30")),
        Limits::default(),
    );
}
