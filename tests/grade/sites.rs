//! From a course site's download back to its gradebook. What goes back is read as the site's importer reads it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::read_to_string;

use regex::Regex;

use crate::support::{Scratch, assert_holds, program, zip};

/// The small exercise, out of 10 with a manual test, and 1 off for late work.
fn course() -> Scratch {
    let scratch = Scratch::in_format_2();
    let keys = "late_penalty = 1\n[[test]]\nname = 'style'\npoints = 3\nmanual = true\n[[test]]";
    scratch.edit("ex/exercise.toml", "[[test]]", keys);
    scratch
}

fn uploaded_rows(scratch: &Scratch) -> (Vec<String>, Vec<Vec<String>>) {
    let text = scratch.read("marks/upload.csv");
    let mut sheet = csv::Reader::from_reader(text.as_bytes());
    let cells = |row: &csv::StringRecord| row.iter().map(String::from).collect();
    (cells(sheet.headers().unwrap()), sheet.records().map(|row| cells(&row.unwrap())).collect())
}

/// The score in each file of feedback, by what the site's `pattern` takes from its name.
fn uploaded_feedback(scratch: &Scratch, pattern: &str) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(File::open(scratch.path("marks/upload.zip")).unwrap()).unwrap();
    let count = zip.len();
    let file = |index| {
        let file = zip.by_index(index).unwrap();
        let name = String::from_utf8(file.name_raw().to_vec()).unwrap();
        let owner =
            Regex::new(pattern).unwrap().captures(&name).unwrap_or_else(|| panic!("{name}"))[1].to_owned();
        (owner, read_to_string(file).unwrap().lines().nth(1).unwrap().to_owned())
    };
    (0..count).map(file).collect()
}

fn pairs<const N: usize>(pairs: [(&str, &str); N]) -> BTreeMap<String, String> {
    pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).into()
}

#[test]
fn canvas() {
    let scratch = course();
    let (right, wrong) = (program("2 * n"), program("6"));
    let first = zip(&[
        ("quillada_101_9001_double.ast", right.as_bytes()),
        ("reedbo_102_9002_double.ast", wrong.as_bytes()),
    ]);
    let second = zip(&[
        ("quillada_101_9001_double.ast", right.as_bytes()),
        ("reedbo_LATE_102_9007_double-1.ast", right.as_bytes()),
        ("gonegus_199_9008_double.ast", right.as_bytes()),
    ]);
    scratch.write("first.zip", first).write("second.zip", second).regrade(&["first.zip"]);
    scratch.edit("marks/adjustments.csv", "quillada,101,,,,", "quillada,101,,3,-0.5,Name your variables.");
    scratch.regrade(&["second.zip"]);
    scratch.edit("marks/adjustments.csv", "reedbo,102,,,", "reedbo,102,,2,").write(
        "roster.csv",
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 0 (6),Doubling (7),Current Score\n\
         \x20   Points Possible,,,,,5.00,10.00,(read only)\n\
         \"Quill, Ada\",101,s1,ada,A,4.00,,80\n\"Reed, Bo\",102,s2,bo,A,5.00,,100\n\"Stone, Cy\",103,s3,cy,A,3.00,6.00,60\n",
    );
    let said = scratch.regrade(&["--roster", "roster.csv"]);
    assert_holds(&said, "1 student handed in nothing, and the upload leaves them alone:\n  Stone, Cy (103)");
    assert_holds(&said, "gonegus (199)");
    assert_holds(&said, "on top of the exercise's: Reed, Bo (102)\n  2. Give upload.csv");

    // Canvas takes each column after `Section` for an assignment, and an empty cell wipes a mark.
    let (header, rows) = uploaded_rows(&scratch);
    assert_eq!(header[..2], ["Student", "ID"]);
    assert_eq!(header[header.iter().position(|it| it == "Section").unwrap() + 1..], ["Doubling (7)"]);
    let students = rows.iter().filter(|row| row[0].trim() != "Points Possible");
    let marks: BTreeMap<_, _> = students.map(|row| (row[1].clone(), row[header.len() - 1].clone())).collect();
    assert_eq!(marks, pairs([("101", "9.5"), ("102", "8")]));
    let feedback = uploaded_feedback(&scratch, r"^[a-z]+_(\d+_\d+)_[^/]+$");
    assert_eq!(feedback["101_9001"], "Score: 9.5 / 10");
    assert_eq!(feedback["102_9007"], "Score: 8 / 10");
    assert_holds(&scratch.read("marks/feedback/reedbo_102.txt"), "Late: -1\n");
    scratch.regrade(&[]);
    assert_eq!(uploaded_rows(&scratch).1, rows);
    assert_holds(
        &scratch.edit("marks/adjustments.csv", "-0.5", "-1").regrade(&[]),
        "Removed upload.csv and upload.zip",
    );
}

#[test]
fn moodle() {
    let scratch = course();
    let (right, wrong) = (program("2 * n"), program("6"));
    let (ada, bo) =
        ("Ada Quill_501_assignsubmission_file/double.ast", "Bo Reed_502_assignsubmission_file/double.ast");
    scratch.write("first.zip", zip(&[(ada, wrong.as_bytes())])).regrade(&["first.zip"]);
    scratch.edit("marks/adjustments.csv", "Ada Quill,501,,,,", "Ada Quill,501,,3,2,A bonus.");
    scratch
        .write("second.zip", zip(&[(ada, right.as_bytes()), (bo, wrong.as_bytes())]))
        .regrade(&["second.zip"]);
    let row = |id, name| {
        format!("Participant {id},{name},,Submitted,,10.00,Yes,\"Monday, 5 October 2026, 2:03 PM\",-,\n")
    };
    let header = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
                  Last modified (submission),Last modified (grade),Feedback comments\n";
    scratch.write(
        "roster.csv",
        [header, &row(501, "Ada Quill"), &row(502, "Bo Reed"), &row(503, "Cy Stone")].concat(),
    );
    let said = scratch.regrade(&["--roster", "roster.csv", "--accept-doubts"]);
    assert_holds(&said, "Cy Stone (503)");
    assert_holds(&said, "\n  2. Only then give upload.zip");

    // Moodle needs these three columns, and skips a mark above its maximum.
    let (header, rows) = uploaded_rows(&scratch);
    let [id, grade, _] = ["Identifier", "Grade", "Last modified (grade)"]
        .map(|name| header.iter().position(|it| it == name).unwrap());
    let marks: BTreeMap<_, _> = rows.iter().map(|row| (row[id].clone(), row[grade].clone())).collect();
    assert_eq!(marks, pairs([("Participant 501", "10"), ("Participant 502", "2")]));
    let feedback = uploaded_feedback(&scratch, r"^[^_]+_(\d+)_assignsubmission_file/feedback\.txt$");
    assert_eq!(feedback, pairs([("501", "Score: 12 / 10"), ("502", "Score: 2 / 10")]));
}

#[test]
fn work_by_mail_joins_late_work_and_another_courses_roster_is_refused() {
    let scratch = Scratch::in_format_2();
    let roster =
        "Student,ID,Section,Doubling (7)\nPoints Possible,,,7\n\"Quill, Ada\",101,A,\n\"Stone, Cy\",103,A,\n";
    let right = program("2 * n");
    scratch.write("first.zip", zip(&[("quillada_LATE_101_9001_double.ast", right.as_bytes())]));
    scratch.write("stonecy (103).ast", &right).write("roster.csv", roster).regrade(&["first.zip"]);
    let said = scratch.regrade(&["stonecy (103).ast", "--roster", "roster.csv"]);
    assert_holds(&said, "show less than their feedback says: Quill, Ada (101)\n  2. ");
    assert_eq!(uploaded_rows(&scratch).1[2], ["Stone, Cy", "103", "A", "7"]);

    scratch.write("roster.csv", roster.replace(",10", ",20"));
    let refusal = scratch.run(&["grade", "ex", "--out", "marks", "--roster", "roster.csv"]).refused();
    assert_holds(&refusal, "roster.csv: this roster matches nobody");
}
