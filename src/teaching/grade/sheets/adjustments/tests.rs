use super::*;

fn student(name: &str, id: &str) -> Student {
    Student { name: name.into(), id: Some(id.to_owned()).filter(|id| !id.is_empty()), email: None }
}

fn read(text: impl AsRef<[u8]>) -> Result<Adjustments, String> {
    Adjustments::read(text.as_ref(), &[("style".into(), 4.0)], &[("speed".into(), 2.0)])
}

fn matched(text: impl AsRef<[u8]>, class: &[Student]) -> Result<Matched, String> {
    read(text)?.for_class(&class.iter().collect::<Vec<_>>())
}

fn extended(text: &str, class: &[Student]) -> Option<String> {
    let bytes = read(text).unwrap().extended(&class.iter().collect::<Vec<_>>())?;
    Some(String::from_utf8(bytes).unwrap())
}

/// Each student's points, from `rows` of name, id and points.
fn points(rows: &str, class: &[Student]) -> Vec<f64> {
    let matched = matched(format!("name,id,adjustment\n{rows}"), class).unwrap();
    matched.each.iter().map(|adjustment| adjustment.points).collect()
}

#[test]
fn a_spreadsheets_copy_is_read() {
    let text = b"Week 1;;\r\n;;\r\n; Name ;ID;File;STYLE;Adjustment;Comments\r\n;Zo\xeb;7.0;b.ast;3,5;'-1;'- late\r\n";
    let tests = [("style".to_owned(), 3.5)].into();
    let file = Some(ChosenFile { name: "b.ast".into(), place: "row 4, column D".into() });
    let expected =
        Adjustment { file, tests, points: -1.0, comment: "- late".into(), ..Adjustment::default() };
    let class = [student("Bo", "8"), student("Zoë", "007")];
    assert_eq!(matched(text, &class).unwrap().each, [Adjustment::default(), expected]);
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let class = [student("Ada", "1"), student("Bo", "2"), student("Bo", "3")];
    for (rows, expected) in [
        ("Ada,1,,two", "row 2, column D: \"two\" is not a number"),
        ("\nAda,1,4.5", "row 3, column C: \"4.5\" is not from 0 to 4, the points of \"style\""),
        ("Ada,1,-1", "row 2, column C: \"-1\" is not from 0 to 4"),
        ("Ada,1,,\"1,500\"", "row 2, column D: \"1,500\" could be 1500 or 1.5"),
        ("Ada,1,,1,5,", "row 2, column D: \"1\" is followed by \"5\""),
        ("Ada,1,,,good, but late", "row 2, column F: \"but late\" is past the last heading"),
        ("Ada,1,1\nAda,1,2", "rows 2 and 3 are both for \"Ada\", id \"1\""),
        ("Ada,1\nada,,2", "rows 2 and 3 are both for Ada (1)"),
        ("Bo,,1", "row 2 (\"Bo\") could be for \"Bo (2)\" or for \"Bo (3)\""),
        ("Ada,2,1", "row 2 (\"Ada\", id \"2\") could be for \"Bo (2)\" or for \"Ada (1)\""),
    ] {
        let error = matched(format!("name,id,style,adjustment,comment\n{rows}"), &class).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    for (header, expected) in [
        ("name,id,adjustmnet", "row 1, column C: \"adjustmnet\" should be \"adjustment\""),
        (
            "name,id,style,Style",
            "row 1, column D: \"Style\" repeats the heading at row 1, column C; keep one",
        ),
        ("Ada,1,,2", columns::NO_HEADER),
    ] {
        assert_eq!(matched(header, &class).unwrap_err(), expected);
    }
}

#[test]
fn students_may_share_a_name_or_an_id() {
    let class = [student("Ada", "12"), student("Red", "12"), student("Ada", "13"), student("Ada", "")];
    assert_eq!(points("Ada,,4\nAda,13,3\nred,12,2\nAda,12,1", &class), [1.0, 2.0, 3.0, 4.0]);
    let anonymous = [student("anon", "Kp3xZ"), student("anon", "kp3xz"), student("anon", "00123")];
    assert_eq!(points("anon,kp3xz,2\nanon,123,3", &anonymous), [0.0, 2.0, 3.0]);
}

#[test]
fn a_row_outlasts_a_changed_name() {
    let class = [student("quillada", "1"), student("Paweł", ""), student("0042", "")];
    assert_eq!(points("Ada Quill,1,1\nPawe?,,2\n42,,3", &class), [1.0, 2.0, 3.0]);
}

#[test]
fn a_row_that_is_nobodys_is_described_if_it_says_anything() {
    let matched = matched("name,id,comment\nAda,9,good\nGone,8,\n,,stray", &[student("Ada", "1")]).unwrap();
    assert_eq!(matched.each, [Adjustment::default()]);
    assert_eq!(matched.unmatched, ["row 2 (\"Ada\", id \"9\")", "row 4 (no name or id)"]);
}

#[test]
fn a_new_sheet_knows_its_students_again() {
    let class =
        [student("=1+1", "12e34"), student("Quill, \"A\"\n", ""), student("Bo", ""), student("Bo", "")];
    let text = extended("", &class).unwrap();
    assert_eq!(
        text,
        "\u{feff}name,id,file,style,adjustment,comment,seen,late,drop,revision 0\r\n'=1+1,'12e34,,,,,,,,\r\n\
         \"Quill, \"\"A\"\"\\n\",,,,,,,,,\r\nBo,,,,,,,,,\r\nBo,,,,,,,,,\r\n"
    );
    assert_eq!(extended(&text, &class), None);
    assert_eq!(extended(&text.replace('\'', ""), &class), None);
    assert!(matched(&text, &class).unwrap().unmatched.is_empty());
}

#[test]
fn extending_keeps_what_was_typed() {
    let text = "sep=;\nWeek 1\nID;Name;mine;adjustment\n7.0;Ada;\"=A1;\nx\"; 1,50\n";
    assert_eq!(
        extended(text, &[student("Ada", "007"), student("Bo", "8")]).unwrap(),
        "\u{feff}sep=;\r\nWeek 1\r\nID;Name;mine;adjustment;style\r\n7.0;Ada;\"=A1;\nx\"; 1,50;\r\n8;Bo;;;\r\n"
    );
}

#[test]
fn a_copy_of_the_header_gets_the_new_columns_too() {
    let class = [student("Ada", "1"), student("Bo", "2")];
    let text = extended("name,id,adjustment\nAda,1,2\nname,id,adjustment\nBo,2,3\n", &class).unwrap();
    let Matched { each, unmatched } = matched(text, &class).unwrap();
    assert_eq!((each[0].points, each[1].points, unmatched.len()), (2.0, 3.0, 0));
}

#[test]
fn a_test_may_be_named_as_another_column_is() {
    let tests = ["Comments", "a b", "A B"].map(|name| (name.to_owned(), 5.0));
    let new = Adjustments::read(b"", &tests, &[]).unwrap().extended(&[]).unwrap();
    let filled = [&new[..], b"Ada,,,1,2,3,,fine"].concat();
    let each =
        Adjustments::read(&filled, &tests, &[]).unwrap().for_class(&[&student("Ada", "")]).unwrap().each;
    assert_eq!(tests.map(|(name, _)| each[0].tests[&name]), [1.0, 2.0, 3.0]);
    assert_eq!(each[0].comment, "fine");
}

#[test]
fn a_sheet_in_an_old_code_page_is_read_and_written_back_in_it() {
    let text = b"name,id,style,comment\r\nAda,1,,\xd5\xee\xf0\xee\xf8\xee\r\n";
    let class = [student("Ada", "1"), student("Bo", "2")];
    assert_eq!(matched(text, &class).unwrap().each[0].comment, "Хорошо");
    let with = |student| read(text).unwrap().extended(&[&class[0], student]).unwrap();
    assert_eq!(with(&class[1]), [&text[..], b"Bo,2,,\r\n"].concat());
    let beyond_it = student("Zoë", "3");
    assert!(String::from_utf8(with(&beyond_it)).unwrap().ends_with("Хорошо\r\nZoë,3,,\r\n"));
}
