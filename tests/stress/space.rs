//! What values take, and what the collector must keep or free. Each program runs in both engines.

use astarte_lang::Limits;

use crate::support::{Mode, run_code};

#[track_caller]
fn prints_within(mebibytes: u64, code: &str, expected: &str) {
    let code = format!("Import \"collect/array\"; \"collect/listfun\"; \"collect/matrix\". {code}");
    let limits = Limits { memory: mebibytes << 20, ..Limits::default() };
    let [(native, output), interpreted] =
        [Mode::USUAL.native(), Mode::USUAL].map(|mode| run_code(&code, mode, limits));
    assert_eq!((&native.message, &*output), (&None, expected));
    assert_eq!((native, output), interpreted);
}

#[test]
fn an_array_of_boxes_takes_one_word_for_each() {
    for (sizes, kind, index) in [("1000000", "array", "1000000"), ("1000, 1000", "matrix", "(1000, 1000)")] {
        for mode in ["shared", "nonshared"] {
            let code = format!(
                "Execute Var{{{mode}}} cells({sizes}) all := 0. Let a = {kind} cells. Assign a#{index} := 7. Write[$(!a#{index})]. %Execute"
            );
            prints_within(9, &code, "7");
        }
    }
}

#[test]
fn a_box_outlives_the_array_that_it_came_from() {
    let code = "Execute
        Ignore length(1 _upto_ 50000).
        Let b = (Var{nonshared} cells(9) all := [0]. (array cells)#5).
        Write[$[: Assign b := [each [1, 2]]. For ?i from 1 _upto_ 9 do Ignore length(1 _upto_ 50000). %For !b :], $(!b)].
      %Execute";
    prints_within(4, code, "[[1],[2]][0]");
}

#[test]
fn a_waiting_call_keeps_nothing_that_only_another_case_needs() {
    let code = "Define f(?n, ?big) = Choose case n == 0 => [] case odd? n => n :: f(n - 1, big + 1) else => f(n - 1, big + 1) %Choose.
                Execute Write[$(length(f(2000, 2 ^ 100000)))]. %Execute";
    prints_within(2, code, "1000");
}

#[test]
fn the_library_builds_a_list_with_no_stack_and_no_range() {
    prints_within(17, "Execute Write[$(length(map (?x => x + 1) (1 _upto_ 1000000)))]. %Execute", "1000000");
}

/// Each list grows old while it is being built. One thread then keeps it, and another fails before its end.
#[test]
fn a_list_that_is_built_across_collections_stays_whole() {
    let code = "Execute
        Let lists = [: Let k = each [1, 0, 2, 0, 3]. map (?x => ({k > 0 or x < 90000} [k * x])) (1 _upto_ 100000) :].
        Write[$(map (?xs => sum(flatten xs)) lists)].
      %Execute";
    prints_within(64, code, "[5000050000,10000100000,15000150000]");
}

#[test]
fn equal_members_are_found_in_time_in_proportion_to_their_number() {
    let code = "Import \"collect/listfun\". Execute
        Var cells(20000) all := 0.
        Write[$(length(removeDups(cells ++ cells)), distinct?(map (?x => [x]) (1 _upto_ 20000)), tally [0.0, -0.0])].
      %Execute";
    let (_, output) = run_code(code, Mode::USUAL, Limits { steps: Some(1_000_000), ..Limits::default() });
    assert_eq!(output, "(20000,true,[(0.0,2)])");
}
