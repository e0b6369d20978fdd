use std::io::{Cursor, Read};

use super::*;

const GRADEBOOK: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Week 10 (70),Week 1 (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,5.00,(read only)
\"Quill, Ada\",101,007,aq,A,9.00,,90
\"Marsh, Bo\",102,008,bm,A,8.00,3.00,80
=Cy,103,009,cr,A,,EX,
\"Roe, Di\",104,010,dr,A,7.00,2.00,70
\"Student, Test\",105,,t,A,,,
";

const WORKSHEET: &str = "\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments
Participant 12,Ada Quill,Submitted,Blue,,5.00,Yes,-,- mine
Participant 13,Bo Marsh,Submitted,R&D_1,,5.00,Yes,-,
Participant 14,Cy Reed,Submitted,R&D_1,,5.00,No,-,
Participant 15,Di Roe,Submitted,Default group,,5.00,Yes,-,
";

type Work = (Student, Origin, Option<f64>);

fn canvas(name: &str, id: &str, score: Option<f64>) -> Work {
    let origin =
        Origin::Canvas { name_prefix: name.into(), attachment_id: Some(900), anonymous: name == "anon" };
    (Student { name: name.into(), id: Some(id.into()), email: None }, origin, score)
}

fn moodle(name: &str, id: Option<&str>, score: f64) -> Work {
    let owner = id.map_or(name.to_owned(), |id| format!("{name}_{id}"));
    let folder_prefix = format!("{owner}_assignsubmission_file/");
    let student = Student { name: name.into(), id: id.map(String::from), email: None };
    (student, Origin::Moodle { folder_prefix, known_group: id.is_none() }, Some(score))
}

/// For an exercise out of 5. Each student's feedback is their name.
fn uploads(roster: &str, title: &str, class: &[Work]) -> Result<Uploads, String> {
    let class: Vec<Returned> = class
        .iter()
        .map(|(student, origin, score)| Returned { student, origin, score: *score, feedback: &student.name })
        .collect();
    Roster::read(roster.as_bytes())?.uploads(title, 5.0, &class)
}

fn lines(uploads: &Uploads) -> Vec<&str> {
    str::from_utf8(&uploads.csv).unwrap().lines().collect()
}

/// Each file of the zip as `name: text`.
fn feedback(uploads: &Uploads) -> Vec<String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(&uploads.zip)).unwrap();
    let count = zip.len();
    let file = |index| {
        let mut file = zip.by_index(index).unwrap();
        let mut line = format!("{}: ", file.name().unwrap());
        file.read_to_string(&mut line).unwrap();
        line
    };
    (0..count).map(file).collect()
}

#[test]
fn canvas_gets_one_column_with_no_empty_cell() {
    let class = [
        canvas("team_1", "101", Some(4.5)),
        canvas("marshbo", "102", None),
        canvas("cy", "103", Some(1.0)),
        canvas("gone", "999", None),
        moodle("Di Roe", Some("104"), 5.0),
    ];
    let uploads = uploads(GRADEBOOK, "week1", &class).unwrap();
    assert_eq!(
        lines(&uploads),
        [
            "Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (71)",
            "Points Possible,,,,,5",
            "\"Quill, Ada\",101,007,aq,A,4.5"
        ]
    );
    assert_eq!(feedback(&uploads), ["cy_103_900_feedback.txt: cy", "team1_101_900_feedback.txt: team_1"]);
    assert_eq!(uploads.absent, ["Roe, Di (104)"]);
    assert_eq!(
        uploads.unmatched,
        ["gone (999): no row of the roster has this id", "Di Roe (104): this work did not come from Canvas"]
    );
    assert_eq!(uploads.warnings, ["excused in Canvas, and left so: =Cy (103)"]);
}

#[test]
fn canvas_keeps_its_own_maximum() {
    let uploads = uploads(GRADEBOOK, "Week 10", &[canvas("ada", "101", Some(4.0))]).unwrap();
    assert_eq!(lines(&uploads)[1..], ["Points Possible,,,,,10", "\"Quill, Ada\",101,007,aq,A,8"]);
    assert!(uploads.warnings[0].contains("each mark was scaled"));
    assert!(uploads.warnings[1].ends_with("a different mark in Canvas for: Quill, Ada (101)"));
}

#[test]
fn a_canvas_assignment_is_never_guessed() {
    let new = uploads(GRADEBOOK, "Week", &[canvas("cy", "103", Some(4.0))]).unwrap();
    assert!(lines(&new)[0].ends_with("Section,Week") && lines(&new)[2] == "'=Cy,103,009,cr,A,4");
    assert!(new.warnings[0].starts_with("the roster has no assignment \"Week\""));
    let error = uploads(&GRADEBOOK.replace("Week 10", "Week 1"), "Week 1", &[]).unwrap_err();
    assert!(error.starts_with("row 1, column G: \"Week 1 (71)\" has the same title as row 1, column F"));
}

#[test]
fn an_anonymous_id_gets_feedback_but_nobodys_mark() {
    let uploads = uploads(GRADEBOOK, "Week 1", &[canvas("anon", "00101", Some(4.0))]).unwrap();
    assert_eq!((lines(&uploads).len(), uploads.unmatched.len(), uploads.absent.len()), (2, 1, 0));
    assert_eq!(feedback(&uploads), ["anon_00101_900_feedback.txt: anon"]);
}

#[test]
fn a_moodle_team_is_joined_by_its_name_and_not_its_number() {
    let class =
        [moodle("RD 1", Some("12"), 6.0), moodle("Default group", None, 2.0), moodle("Red", Some("12"), 1.0)];
    let uploads = uploads(WORKSHEET, "", &class).unwrap();
    assert_eq!(
        lines(&uploads)[1..],
        [
            "Participant 13,Bo Marsh,Submitted,R&D_1,5,5.00,Yes,-,",
            "Participant 14,Cy Reed,Submitted,R&D_1,5,5.00,No,-,",
            "Participant 15,Di Roe,Submitted,Default group,2,5.00,Yes,-,",
        ]
    );
    assert_eq!(feedback(&uploads), ["RD 1_12_assignsubmission_file/feedback.txt: RD 1"]);
    assert_eq!(uploads.absent, ["Ada Quill (12)"]);
    assert!(uploads.unmatched.len() == 1 && uploads.unmatched[0].starts_with("Red (12): "));
    let warned: Vec<&str> = uploads.warnings.iter().map(|it| it.rsplit(": ").next().unwrap()).collect();
    assert_eq!(warned, ["Bo Marsh (13); Cy Reed (14)", "Cy Reed (14)", "Di Roe (15)"]);
}

#[test]
fn a_moodle_comment_is_kept_and_a_contested_row_is_left_alone() {
    let ada = || moodle("Quill, Ada", Some("12"), 4.0);
    let alone = uploads(WORKSHEET, "", &[ada()]).unwrap();
    assert_eq!(lines(&alone)[1..], ["Participant 12,Ada Quill,Submitted,Blue,4,5.00,Yes,-,- mine"]);
    let contested = uploads(WORKSHEET, "", &[ada(), moodle("Blue", Some("3"), 1.0)]).unwrap();
    assert_eq!((lines(&contested).len(), contested.unmatched.len(), feedback(&contested).len()), (1, 2, 0));
}

#[test]
fn a_worksheet_in_another_language_is_read_by_its_order() {
    let worksheet = "Woche 1;;;;;;;\n\
        ID;Vollständiger Name;Matrikel;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert\n\
        Teilnehmer/in7;Zoë O'Neil;123;Abgegeben;10,00;10,00;Ja;-\n";
    let named = uploads(worksheet, "", &[moodle("Zoe\u{308} ONeil", Some("7"), 2.25)]).unwrap();
    assert_eq!(lines(&named)[1..], ["Teilnehmer/in7,Zoë O'Neil,123,Abgegeben,4.5,\"10,00\",Ja,-"]);
    let blind = uploads(worksheet, "", &[moodle("Teilnehmerin", Some("7"), 2.25)]).unwrap();
    assert_eq!(blind.csv, named.csv);
}

#[test]
fn a_sheet_that_the_site_would_not_take_is_refused() {
    for (roster, expected) in [
        ("name,id\nAda,1".to_owned(), "this is neither"),
        (String::new(), "this is neither"),
        (WORKSHEET.replace("5.00,No", "9,No"), "row 4, column F: \"9\" must be the maximum grade"),
        (GRADEBOOK.replace(",102,", ",101.0,"), "row 5, column B: \"101.0\" is in row 4 too"),
        (GRADEBOOK.replace(",102,", ",1.2E+15,"), "row 5, column B: \"1.2E+15\" is not a Canvas id"),
        (
            WORKSHEET.replace("Maximum Grade", "Scale").replace("5.00", "Pass"),
            "this Moodle worksheet has no column",
        ),
        (WORKSHEET.replace("Last modified (grade)", "When"), "Moodle needs the column"),
    ] {
        let error = uploads(&roster, "", &[]).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}
