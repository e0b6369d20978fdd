use astarte_tangle::Format::{Source, Text};

use crate::{check, check_told, neighbours, read, wording};

#[test]
fn one_space_after_the_mark_belongs_to_it() {
    check(Text, "%+a\n%+ b\n%+  c\n%+\td\n%+\n%+\u{a0}e", "a\nb\n c\n\td\n\ne\n");
}

#[test]
fn a_mark_may_follow_indentation_and_markers() {
    check(Text, "\t %+ a\n> > %+ b\n12. %+ c\n• %+ d\n\u{a0}\u{feff}%+ e\n>- %+ f", "a\nb\nc\nd\ne\nf\n");
}

#[test]
fn a_mention_is_not_code() {
    check(Text, "Start with %+ here\n\"%+\" is the mark\n-%+\n5 %+ 3\n%+ a", "a\n");
}

#[test]
fn every_line_end_ends_a_line() {
    check(Text, "%+ a\r%+ b\r\n%+ c\n%+ d\u{2028}e", "a\nb\nc\nd\u{2028}e\n");
}

#[test]
fn a_no_break_space_is_kept_only_in_literals() {
    let tilde = |text: &str| text.replace('~', "\u{a0}");
    check(Text, tilde(r#"%+ a~"b~\"~"~'~'~n'~'"'~%% "~"#), &tilde("a \"b~\\\"~\" '~' n' '\"' %% \" \n"));
    check(Source, tilde("a~%\"b~c"), &tilde("a %\"b~c\n"));
}

#[test]
fn source_has_no_marks_or_chunks() {
    check(Source, "%+ a\r\n<<b>>\r\n\r\nc", "%+ a\n<<b>>\n\nc\n");
}

#[test]
fn no_code_is_an_error() {
    for (document, format) in [("", Text), ("prose", Text), ("%+\n%+  \n", Text), (" \n", Source)] {
        assert!(wording(&read(document, format).diagnostics()[0]).starts_with("Error: there is no code"));
    }
}

#[test]
fn neighbours_touch_a_marked_line() {
    assert_eq!(
        neighbours("far\n  above\n%+ a\nbetween\n%+ b\n\nfar\n\n%+ c\n> below\nfar", Text),
        ["above", "between", "below"]
    );
}

#[test]
fn the_end_of_the_code_is_the_end_of_its_last_line() {
    let code = read("%+ ab\nprose", Text).tangle().unwrap();
    assert_eq!([2..3, 3..3, 9..12].map(|range| code.range_in_document(range)), [5..6, 5..5, 5..5]);
}

#[test]
fn a_web_page_under_another_name_gets_a_warning() {
    check_told(Text, "\n<HTML><pre>\n%+ &lt;", "&lt;\n", &[("`.html`", "<HTML")]);
}
