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

/// A worksheet with one participant, who has the mark 1.
fn german(maximum: &str, date: &str, comment: &str) -> String {
    format!(
        "ID,Name,Status,Bewertung,Bestwertung,Änderbar,Geändert,Feedback als Kommentar\n\
         Teilnehmer/in7,Ada Quill,Abgegeben,\"1,000\",\"{maximum}\",Ja,\"{date}\",\"{comment}\"\n"
    )
}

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

fn by_mail(name: &str) -> Work {
    (Student { name: name.into(), id: None, email: None }, Origin::NoSite, Some(4.0))
}

/// For an exercise out of 5. Each student's feedback is their name.
fn uploads(roster: &str, title: &str, class: &[Work]) -> Result<Uploads, String> {
    let class: Vec<Returned> = class
        .iter()
        .map(|(student, origin, score)| Returned {
            student,
            origin,
            score: *score,
            feedback: &student.name,
            late_penalty: None,
        })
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
    assert!(uploads.absent.is_empty(), "Di may be in team 1");
    assert!(uploads.steps[2].ends_with("if their group handed in: Roe, Di (104)"));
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
fn a_canvas_heading_with_wide_brackets_goes_back_with_plain_ones() {
    let roster = GRADEBOOK.replace(" (71)", " （71）");
    let sent = uploads(&roster, "Week 1", &[canvas("quillada", "101", Some(4.0))]).unwrap();
    assert!(lines(&sent)[0].ends_with("Section,Week 1 (71)"));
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
            "Participant 13,Bo Marsh,Submitted,R&D_1,5,-",
            "Participant 14,Cy Reed,Submitted,R&D_1,5,-",
            "Participant 15,Di Roe,Submitted,Default group,2,-",
        ]
    );
    assert_eq!(feedback(&uploads), ["RD 1_12_assignsubmission_file/feedback.txt: RD 1"]);
    assert_eq!(uploads.absent, ["Ada Quill (12)"]);
    assert!(uploads.unmatched.len() == 1 && uploads.unmatched[0].starts_with("Red (12): "));
    let warned: Vec<&str> = uploads.warnings.iter().map(|it| it.rsplit(": ").next().unwrap()).collect();
    assert_eq!(warned, ["Bo Marsh (13); Cy Reed (14)", "Di Roe (15)"]);
    assert!(uploads.steps[0].starts_with("Unlock") && uploads.steps[0].ends_with(": Cy Reed (14)"));
}

#[test]
fn a_moodle_comment_stays_on_the_site_and_a_contested_row_is_left_alone() {
    let ada = || moodle("Quill, Ada", Some("12"), 4.0);
    let alone = uploads(WORKSHEET, "", &[ada()]).unwrap();
    assert_eq!(
        lines(&alone),
        [
            "Identifier,Full name,Status,Group,Grade,Last modified (grade)",
            "Participant 12,Ada Quill,Submitted,Blue,4,-"
        ]
    );
    let contested = uploads(WORKSHEET, "", &[ada(), moodle("Blue", Some("3"), 1.0)]).unwrap();
    assert_eq!((lines(&contested).len(), contested.unmatched.len(), feedback(&contested).len()), (1, 2, 0));
}

#[test]
fn a_worksheet_in_another_language_is_read_by_its_order() {
    let worksheet = "Woche 1;;;;;;;\n\
        ID;Vollständiger Name;Matrikel;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert\n\
        Teilnehmer/in7;Zoë O'Neil;123;Abgegeben;10,00;10,00;Ja;-\n";
    let named = uploads(worksheet, "", &[moodle("Zoe\u{308} ONeil", Some("7"), 2.25)]).unwrap();
    assert_eq!(lines(&named)[1..], ["Teilnehmer/in7,Zoë O'Neil,123,Abgegeben,4.5,-"]);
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
        (german("5", "bald", ""), "Moodle needs the column"),
    ] {
        let error = uploads(&roster, "", &[]).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn in_any_language_the_date_goes_back_and_the_comment_does_not() {
    for (date, must_tick) in [
        ("-", false),
        ("Monday, 5 October 2026, 10:22 AM", false),
        ("Montag, 5. Oktober 2026, 10:22", true),
        ("maanantai 5. lokakuuta 2026, 10.22", true),
        ("2026年 10月 5日(月曜日) 10:22", true),
        ("دوشنبه، ۱۳ مهر ۱۴۰۵، ۱۰:۲۲", true),
        ("05.10.26 10:22", true),
    ] {
        for comment in ["", "Gut.", "A1: 2, A2: 10", "=1+1"] {
            let sent =
                uploads(&german("5", date, comment), "", &[moodle("Ada Quill", Some("7"), 4.0)]).unwrap();
            assert_eq!(lines(&sent)[0], "ID,Name,Status,Bewertung,Geändert");
            assert!(lines(&sent)[1].contains(date));
            assert_eq!(sent.steps[0].contains("Tick"), must_tick, "{date}");
        }
    }
}

#[test]
fn a_maximum_is_read_as_its_site_writes_it() {
    for (maximum, mark) in [("5,000", ",4,"), ("5.000", ",4,"), ("2٫500", ",2,"), ("1000,00", ",800,")] {
        let sent = uploads(&german(maximum, "-", ""), "", &[moodle("Ada Quill", Some("7"), 4.0)]).unwrap();
        assert!(lines(&sent)[1].contains(mark), "{maximum}");
    }
    for maximum in ["\"1,000.00\"", "\"1.000,00\""] {
        let sent =
            uploads(&GRADEBOOK.replace("10.00", maximum), "Week 10", &[canvas("quillada", "101", Some(4.0))]);
        assert!(lines(&sent.unwrap())[2].ends_with(",800"));
    }
}

#[test]
fn a_group_is_known_however_moodle_has_escaped_its_name() {
    for (group, folder) in [("A & B", "A amp; B"), ("A &amp; B", "A & B"), ("A > B...", "A gt; B")] {
        let sent =
            uploads(&WORKSHEET.replace("R&D_1", group), "", &[moodle(folder, Some("31"), 4.0)]).unwrap();
        assert_eq!((lines(&sent).len(), sent.absent.len()), (3, 2), "{group}");
    }
    let class = [moodle("RD 1", Some("31"), 4.0), moodle("Default group", None, 2.0)];
    let sent = uploads(&WORKSHEET.replace("Blue", "RD 1"), "", &class).unwrap();
    assert_eq!((sent.unmatched.len(), sent.absent.len()), (1, 0));
}

#[test]
fn work_from_no_site_goes_by_the_id_in_its_name() {
    for name in ["102", "marshbo_102", "Bo Marsh (102)", "bo102", "week1-marsh-0102", "bm", "Marsh 008"] {
        let sent = uploads(GRADEBOOK, "Week 1", &[by_mail(name)]).unwrap();
        assert_eq!(lines(&sent)[2..], ["\"Marsh, Bo\",102,008,bm,A,4"], "{name}");
        assert_eq!(sent.warnings[0], format!("matched by the id in its name: {name} to Marsh, Bo (102)"));
        assert_eq!(sent.absent.len(), 3);
    }
    for (name, why) in [
        ("quillada_102", "the id of Marsh, Bo, but nothing of that name"),
        ("week1 (102)", "but nothing of that name"),
        ("Bo Marsh", "no id from the roster"),
        ("quill_101_marsh_102", "fits several rows of the roster"),
    ] {
        assert!(uploads(GRADEBOOK, "Week 1", &[by_mail(name)]).unwrap_err().ends_with(why), "{name}");
    }
    let sent = uploads(&german("5", "-", ""), "", &[by_mail("Ada (7)")]).unwrap();
    assert_eq!(lines(&sent)[1], "Teilnehmer/in7,Ada Quill,Abgegeben,4,-");
    assert_eq!(feedback(&sent), ["Participant_7_assignsubmission_file/feedback.txt: Ada (7)"]);
    let among_teams = uploads(WORKSHEET, "", &[by_mail("Participant 12")]).unwrap();
    assert_eq!((lines(&among_teams).len(), feedback(&among_teams).len()), (2, 0));
}

#[test]
fn a_roster_must_match_somebody_though_no_mark_need_go_up() {
    for roster in [GRADEBOOK, WORKSHEET] {
        for work in [canvas("gone", "999", Some(1.0)), moodle("Gone", Some("999"), 1.0)] {
            assert!(
                uploads(roster, "Week 1", &[work]).unwrap_err().starts_with("this roster matches nobody")
            );
        }
    }
    let held = uploads(GRADEBOOK, "Week 1", &[canvas("quillada", "101", None)]).unwrap();
    assert_eq!((lines(&held).len(), held.absent.len(), held.steps.len()), (2, 3, 0));
    let (student, origin, _) = moodle("Ada Quill", Some("12"), 0.0);
    let held = uploads(WORKSHEET, "", &[(student, origin, None)]).unwrap();
    assert_eq!((lines(&held).len(), held.absent.len(), held.steps.len()), (1, 3, 0));
}

#[test]
fn a_long_canvas_id_goes_back_whole() {
    let class = [canvas("quillada", "12340000000004103", Some(4.0))];
    let sent =
        uploads(&GRADEBOOK.replace("101,007,aq,A,9.00,", "12340000000004103,,,A,,N/A"), "Week 1", &class);
    let sent = sent.unwrap();
    assert_eq!((lines(&sent)[2], sent.warnings.len()), ("\"Quill, Ada\",12340000000004103,,,A,4", 0));
    let error = uploads(&GRADEBOOK.replace("101", "12340000000004100"), "Week 1", &class).unwrap_err();
    assert!(error.contains("a spreadsheet has rounded this id"));
}

#[test]
fn no_cell_goes_up_as_a_formula() {
    let worksheet = "Identifier,Full name,=Status,Grade,Maximum grade,Online text,Last modified (grade)\n\
        @P 7,Ada,+1,,5,=1+1,=2+2\n";
    let sent = uploads(worksheet, "", &[moodle("Ada", Some("7"), 4.0)]).unwrap();
    assert_eq!(
        lines(&sent),
        ["Identifier,Full name,'=Status,Grade,Last modified (grade)", "'@P 7,Ada,'+1,4,'=2+2"]
    );
}

#[test]
fn a_zero_is_typed_by_hand_unless_moodle_has_it() {
    let class = [moodle("Ada Quill", Some("7"), 0.0)];
    let steps = |worksheet: &str| uploads(worksheet, "", &class).unwrap().steps;
    let worksheet = german("5", "-", "");
    assert!(steps(&worksheet)[2].starts_with("Type 0") && steps(&worksheet)[2].ends_with(": Ada Quill (7)"));
    assert_eq!(steps(&worksheet.replace("1,000", "0,000")).len(), 2);
}

#[test]
fn a_draft_is_known_by_the_brackets_in_its_status() {
    let drafts = |roster: &str, class: &[Work]| {
        let class = Vec::from_iter(class.iter().map(|(student, origin, _)| (student, origin)));
        Roster::read(roster.as_bytes()).unwrap().drafts(&class)
    };
    let class = [moodle("Ada Quill", Some("7"), 1.0), by_mail("7")];
    for (status, is_draft) in [
        ("Draft (not submitted) -  - ", true),
        ("Entwurf (nicht abgegeben)", true),
        ("草稿（尚未繳交） - 已評分", true),
        ("Zur Bewertung abgegeben", false),
        ("提出済み - 延長 10月 5日(月曜日)", false),
    ] {
        let worksheet = german("5", "-", "").replace("Abgegeben", status);
        assert_eq!(drafts(&worksheet, &class), [is_draft, false], "{status}");
    }
    let teams = [moodle("RD 1", Some("31"), 1.0), moodle("Blue (Mon)", Some("32"), 1.0)];
    let english = WORKSHEET.replace("Submitted,R", "Draft (not submitted),R").replace("Blue", "Blue (Mon)");
    let other = english.replace("Grade", "Note").replace("Last modified", "Stand");
    assert_eq!([drafts(&english, &teams), drafts(&other, &teams)], [[true, false]; 2]);
    assert_eq!(drafts(GRADEBOOK, &[canvas("quillada", "101", None)]), [false]);
}
