use astarte_tangle::Format::Text;
use astarte_tangle::MAX_EXPANSION_BYTES;

use crate::{check, check_told, read, wording};

#[test]
fn chunks_come_in_any_order_and_in_parts() {
    check(
        Text,
        "%+ <<a>>=\n%+ 1\n%+ <<b>>=\n%+ 2\n\n%+ <<b>>\n%+ <<a>>\n\n%+ <<a>>=\n%+ 3\n%+ <<*>>=\n%+ 4",
        "2\n1\n3\n4\n",
    );
}

#[test]
fn indentation_adds_up_and_spares_empty_lines() {
    check(
        Text,
        "%+   <<a>>\n%+ z\n%+ <<a>>=\n%+ \t<<b>>\n%+ y\n%+ <<b>>=\n%+ w\n%+\n%+  x",
        "  \tw\n\n  \t x\n  y\nz\n",
    );
}

#[test]
fn spaces_in_a_name_count_once() {
    check(Text, "%+ << a  b >> \n%+ <<a b>> = \n%+ x", "x\n");
}

#[test]
fn other_uses_of_angles_are_code() {
    check(
        Text,
        "%+ a <<b>> c\n%+ <<>>\n%+ <<a>> <<b>>\n%+  @<<a>>=",
        "a <<b>> c\n<<>>\n<<a>> <<b>>\n <<a>>=\n",
    );
}

#[test]
fn an_undefined_chunk_is_an_error_with_the_near_name() {
    let told = [
        ("Error: there is no chunk named `<<Gret>>` Did you mean `<<greet>>`?", "<<Gret>>"),
        ("never used", "<<greet>>="),
    ];
    check_told(Text, "%+ a\n%+ <<Gret>>\n%+ <<greet>>=\n%+ b", "a\n", &told);
    assert!(wording(&read("%+ a", Text).tangle_chunk("other").unwrap_err()).contains("Define it"));
}

#[test]
fn a_cycle_is_an_error_even_where_nothing_uses_it() {
    check_told(
        Text,
        "%+ x\n%+ <<a>>=\n%+ <<b>>\n%+ <<b>>=\n%+ <<a>>",
        "x\n",
        &[("Error: the chunk `<<a>>` contains", "<<a>>")],
    );
    check_told(Text, "%+ <<a>>\n%+ <<a>>=\n%+ x\n%+ <<a>>", "x\n", &[("contains itself", "<<a>>")]);
}

#[test]
fn a_name_within_a_line_stands_for_its_chunk() {
    let chunks = "\n%+ <<a>>=\n%+ 1\n%+ <<it's \"b>>=\n%+ x,\n%+\n%+ g(<<c>>)\n%+ <<c>>=\n%+ y\n%+ z\n%+ <<d>>=\n%+ <<c>>";
    for (line, code) in [
        ("int n = <<a>>;", "int n = 1;"),
        ("<<a>><<a>> <<<a>>> '<<a>>'", "11 <1> '1'"),
        ("\tf(<<it's \"b>>, <<a>>)", "\tf(x,\n\n\t  g(y\n\t    z), 1)"),
        ("é <<d>>.", "é y\n  z."),
        ("a << a >> c <<else>>", "a << a >> c <<else>>"),
        ("\"@<<a>>\" @<<a>> @<< 2 %% <<a>>", "\"<<a>>\" <<a>> @<< 2 %% <<a>>"),
    ] {
        let document = read(format!("%+ {line}{chunks}"), Text);
        assert_eq!(document.diagnostics(), []);
        assert_eq!(document.tangle().unwrap().text(), format!("{code}\n"));
    }
    check(Text, "%+ f(<< a >>)\n%+ << a >>=\n%+ 1", "f(1)\n");
    check_told(Text, "%+ <<a>>\n%+ <<a>>=\n%+ f(<<a>>)", "f()\n", &[("contains itself", "<<a>>")]);
}

#[test]
fn a_chunk_within_a_line_maps_back_to_its_own_place() {
    let document = read("%+ f(<<a>>);\n%+ <<a>>=\n%+ x\n%+ y\n", Text);
    let code = document.tangle().unwrap();
    assert_eq!(code.text(), "f(x\n  y);\n");
    let starts = Vec::from_iter((0..code.text().len()).map(|at| code.range_in_document(at..at + 1).start));
    assert_eq!(starts, [3, 4, 26, 27, 5, 5, 31, 10, 11, 12]);
}

#[test]
fn a_name_in_a_string_explains_why_its_chunk_is_unused() {
    check_told(
        Text,
        "%+ \"<<a>>\"\n%+ <<a>>=\n%+ 1",
        "\"<<a>>\"\n",
        &[("inside a string", "<<a>>"), ("never used", "<<a>>=")],
    );
}

#[test]
fn an_empty_chunk_gets_a_warning() {
    check_told(
        Text,
        "%+ <<a>>\n%+ <<a>>=\n\n%+ x",
        "x\n",
        &[("Warning: the chunk `<<a>>` is empty", "<<a>>=")],
    );
}

#[test]
fn files_are_roots() {
    let document = read("%+ <<file:b>>=\n%+ 1\n%+ <<file: a>>=\n%+ 2\n%+ <<file: b>>=\n%+ 3", Text);
    let files = document.tangle_files().unwrap();
    let contents: Vec<_> = files.iter().map(|file| (file.path.as_str(), file.code.text())).collect();
    assert_eq!(contents, [("b", "1\n3\n"), ("a", "2\n")]);
    assert_eq!(document.unused_chunks(), []);
    assert_eq!(document.tangle_chunk("<<file: a>>").unwrap().text(), "2\n");
    assert!(wording(&document.tangle().unwrap_err()).contains("--out-dir"));
}

#[test]
fn a_range_that_runs_into_an_earlier_chunk_keeps_its_first_line() {
    let document = read("%+ <<a>>=\n%+ x\n\n%+ first\n%+ <<a>>", Text);
    assert_eq!(&document.text()[document.tangle().unwrap().range_in_document(0..7)], "first");
}

#[test]
fn depth_needs_no_stack() {
    let chain: String = (0..100_000).map(|n| format!("%+ <<{n}>>=\n%+ <<{}>>\n", n + 1)).collect();
    check(Text, format!("%+ <<0>>\n{chain}%+ <<100000>>=\n%+ x"), "x\n");
}

#[test]
fn doubling_stops_at_the_limit_though_it_makes_no_code() {
    let name = |n: usize| format!("<<{n:0200}>>");
    let doubling: String =
        (0..80).map(|n| format!("%+ {}=\n%+ {1}\n%+ {1}\n", name(n), name(n + 1))).collect();
    let document = read(format!("%+ {}\n{doubling}", name(0)), Text);
    assert!(document.tangle().unwrap_err().message.contains("16 MiB"));
}

#[test]
fn the_expansion_limit_holds_from_both_sides() {
    let uses = "%+ <<a>>\n".repeat(32);
    let line = "x".repeat(MAX_EXPANSION_BYTES / 32 - "<<a>>\n".len());
    let document = |more: &str| read(format!("{more}{uses}%+ <<a>>=\n%+ {line}"), Text);
    assert_eq!(document("").tangle().unwrap().text().len(), 32 * (line.len() + 1));
    assert!(document("%+\n").tangle().unwrap_err().message.contains("16 MiB"));
}
