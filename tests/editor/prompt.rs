//! The prompt, through a pipe.

use crate::support::Scratch;

/// Gives standard error.
#[track_caller]
fn check(lines: &[&str], printed: &[&str], status: i32) -> String {
    let (output, errors) =
        Scratch::with(&[]).feed(&["repl", "--max-steps", "1000000"], lines.join("\n")).ended(status);
    assert_eq!(output.lines().collect::<Vec<_>>(), printed, "{errors}");
    errors
}

#[test]
fn results_are_plain_and_a_semicolon_gives_the_next() {
    check(
        &["each [1,2,3]", ";", ";", ";", "\"\"", "1 + 2.", "Let x = 1. x"],
        &["1", "2", "3", "\"\"", "3", "1"],
        0,
    );
    check(
        &["Let x = each [1,2]. {x < 2} x", ";", ":type map", ":q", "5"],
        &["1", "(`a -> `b) -> [`a] -> [`b]"],
        0,
    );
}

#[test]
fn an_entry_goes_on_until_it_is_closed() {
    let lines = [
        "Define",
        "  case f 0 = 1",
        "",
        "  case f ?n = n * f(n - 1)",
        "%Define",
        "[f 3,",
        " f 4]",
        "1 +",
        "1",
    ];
    check(&lines, &["[6,24]", "2"], 0);
    assert!(check(&["(1,"], &[], 2).contains("this `(` is not closed"));
}

#[test]
fn declarations_last_and_a_later_one_hides_an_earlier() {
    let lines = [
        "Let n = 1.",
        "Define f() = n.",
        "Let n = \"two\".",
        "(f(), n)",
        "Import \"collect/sort\".",
        "sort [2,1]",
    ];
    check(&lines, &["(1,\"two\")", "[1,2]"], 0);
    check(
        &["Species T = a | b(T).", "b a", "Assume z: Real.", ":t (?z => z + z)"],
        &["b(a)", "Real -> Real"],
        0,
    );
}

#[test]
fn an_expectation_holds_for_the_next_definition() {
    let lines = ["Expect f: Real -> Real.", "Define f ?x = x + x.", "f 1.5", ":type Writeln"];
    check(&lines, &["3.0", "[String] -> ()"], 0);
    check(&["Expect f: Natural -> Natural.", "Define f ?x = x.", "f(-1)", "Let f = 1.", "f"], &["1"], 1);
}

#[test]
fn boxes_keep_what_the_language_says_they_do() {
    let both = "Increment s. Increment n.";
    let (fails, forks) = (format!("{both} <false>"), format!("Let x = each [1,2,3]. {both} x"));
    let lines = ["Var s := 0.", "Var{nonshared} n := 0.", &fails, "(!s, !n)", &forks, ";", "(!s, !n)"];
    check(&lines, &["(1,0)", "1", "2", "(3,1)"], 1);
    let counter = "Let next = Var c := 0. (() => Increment c. !c).";
    check(&[counter, "next()", "Execute Ignore next(). %Execute", "next()"], &["1", "3"], 0);
}

#[test]
fn a_mistake_changes_nothing() {
    let lines = [
        "Var b := 0.",
        "Increment b. 1 _div_ 0",
        "While true do Increment b. %While",
        "Let b = head [] + 1.",
        "Let b = nothing.",
        ":nothing",
        "!b",
    ];
    let errors = check(&lines, &["0"], 2);
    assert_eq!(errors.matches("error: ").count(), 5, "{errors}");
    assert!(errors.contains("prompt:1:14"), "{errors}");
}

#[test]
fn output_input_and_warnings_come_only_once() {
    let asks = "Let n = Writeln[\"n?\"]. Extract [$(?k)] from bxStdin. k.";
    let errors = check(&[asks, "41", "Expect f: Integer.", "n + 1", "n"], &["n?", "42", "41"], 0);
    assert_eq!(errors.matches("warning: ").count(), 1, "{errors}");
}

#[test]
fn a_value_is_made_only_once() {
    // Any two of these together would go past the limit on steps.
    let slow = |name: &str, more: &str| format!("Let {name} = lfold({more}, max) (1 _upto_ 300000).");
    check(
        &[&slow("a", "0"), &slow("b", "a"), &slow("c", "b + 1"), "(a, b, c)"],
        &["(300000,300000,300001)"],
        0,
    );
}

#[test]
fn values_of_every_kind_last_while_the_program_grows() {
    let lines = [
        "Import \"collect/array\"; \"collect/hashtable\".",
        "Species T = t(Integer -> Integer, Real).",
        "Expect add: Natural -> Natural -> Integer.",
        "Define add ?a = (?b => a + b).",
        "Let things = [t(add 1, 0.0), t((?n => n * 2 ^ 70), 1.0e300), t(abs, 0.5)]; both = map (add 2).",
        "Let cells = (Var{nonshared} c(2) all := \"a\". array c); seen = sharedTable().",
        "Assign cells#2 := \"b\". Put seen, (1, \"x\"), both.",
        "Import \"collect/sort\".",
        "Define other ?n = sortBy (?x => -x) (map (add n) [1, 2]).",
        "(map (t(?f, ?r) => (f 1, r)) things, other 1, map (!) (elements cells), (seen _get_ (1, \"x\")) [1])",
    ];
    let shown = "([(2,0.0),(1180591620717411303424,1.0e300),(1,0.5)],[3,2],[\"a\",\"b\"],[3])";
    check(&lines, &[shown], 0);
}

#[test]
fn doc_gives_a_type_and_a_description() {
    let lines = [
        "Expect f: Real -> Real \"halves\".",
        "Define f ?x = x / 2.0; g = f.",
        ":doc f",
        ":d g",
        ":doc _div_",
    ];
    let div = ["div : (Integer, Integer) -> Integer", "  the quotient, rounded down"];
    check(&lines, &["f : Real -> Real", "  halves", "g : Real -> Real", div[0], div[1]], 0);
    let sort = [
        "sort : [`a] -> [`a]",
        "  the members from least to greatest",
        "  It needs: Import \"collect/sort\".",
    ];
    check(&[":doc sort", "sort []"], &sort, 2);
    assert!(check(&[":doc nothing"], &[], 2).contains("`nothing` is not defined"));
    assert!(check(&[":doc 1 + 2"], &[], 2).contains("needs one name"));
}

#[test]
fn a_file_lends_its_names_and_its_imports_but_does_not_run() {
    let program = "Import \"collect/sort\".\nDefine hidden(?x) = x.\nExecute Writeln[\"ran\"]. %Execute";
    let scratch =
        Scratch::with(&[("a.ast", &format!("export implementation {program}")), ("bad.ast", "Let x = y.")]);
    assert_eq!(scratch.feed(&["repl", "a.ast"], "hidden (sort [2,1])").ended(0).0, "[1,2]\n");
    assert_eq!(scratch.feed(&["repl", "bad.ast"], "1").ended(2).0, "");
}

#[test]
fn deep_nesting_is_an_error() {
    assert!(check(&[&"(".repeat(100_000), "1"], &["1"], 2).contains("nested more than"));
}

#[test]
fn another_prompts_way_out_leads_to_ours_unless_it_is_defined() {
    let (output, said) = Scratch::with(&[]).feed(&["repl"], "exit()\nLet exit = 3.\nexit\n").ended(2);
    assert_eq!((&*output, &*said), ("3\n", "error: commands start with a colon: type `:quit`\n"));
}

#[test]
fn a_later_import_hides_no_definition_and_assumptions_last() {
    check(
        &["Define sum ?xs = 7.", "Import \"collect/listfun\".", "(sum [1], take 1 [2, 3])"],
        &["(7,[2])"],
        0,
    );
    let said = check(&["Assume n: Natural.", "Let other = 1.", "Let n = -1."], &[], 1);
    assert!(said.contains("must be a Natural"), "{said}");
}

#[test]
fn a_later_entry_that_decides_a_type_changes_no_earlier_value() {
    check(&["Var b := [].", "Let s = $(!b).", "Assign b := \"a\".", "s"], &["\"[]\""], 0);
}

#[test]
fn what_is_remembered_drawn_or_put_in_a_table_lasts_from_one_entry_to_the_next() {
    let lines = ["Define{memo} double ?n = Writeln[\"working\"]. 2 * n %Define", "double 2", "double 2 + 1"];
    check(&lines, &["working", "4", "5"], 0);
    check(&["Import \"collect/random\".", "random 1000", "random 1000"], &["589", "410"], 0);
    let lines = [
        "Import \"collect/hashtable\".",
        "Let t = sharedTable().",
        "Put t, 1, \"a\".",
        "entries t",
        ":type t",
    ];
    check(&lines, &["[(1,\"a\")]", "HashTable(Integer, String)"], 0);
}

#[test]
fn named_parts_are_there_for_later_entries() {
    let lines = ["Species P = p(x: Integer, y: Char).", "Let a = p(1, 'a').", "a{x :=", " 2}", ":type y"];
    check(&lines, &["p(2,'a')", "P -> Char"], 0);
}
