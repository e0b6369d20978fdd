//! Finding each student's work in what a course site gives.

use serde_json::Value;

use crate::support::{Scratch, assert_holds, program, zip};

/// Each row as `name|id|score|file`, with `|late` if it is.
pub fn rows(class: &[Value]) -> Vec<String> {
    let row = |row: &Value| {
        let [name, id, file] =
            ["name", "id", "file"].map(|key| row[key].as_str().unwrap_or("-").replace('\\', "/"));
        format!("{name}|{id}|{}|{file}{}", row["score"], if row["late"] == true { "|late" } else { "" })
    };
    class.iter().map(row).collect()
}

pub fn grade_zip(entries: &[(&str, &[u8])]) -> Vec<Value> {
    Scratch::new().write("class.zip", zip(entries)).grade(&["ex", "class.zip"])
}

pub fn right_and_wrong() -> (Vec<u8>, Vec<u8>) {
    (program("2 * n").into(), program("n").into())
}

#[test]
fn canvas() {
    let (right, wrong) = right_and_wrong();
    let importing = "Import \"mine\".\n".to_owned() + &program("two * n");
    let class = grade_zip(&[
        ("student_11_900_double.ast", &wrong),
        ("student_11_1000_double-1.ast", &right),
        ("student_LATE_12_902_double.ast", &wrong),
        (
            "LATE_anon_13_903_work.zip",
            &zip(&[("work/double.ast", &right), ("__MACOSX/work/._double.ast", b"\0")]),
        ),
        ("text_14_text.html", b"<p>%+ Execute.</p>"),
        ("upload_15_905_double.pdf", b"%PDF-1.7 %+"),
        ("vendor_16_906_main.ast", importing.as_bytes()),
        ("vendor_16_907_mine-2.ast", b"Define two = 2."),
    ]);
    assert_eq!(
        rows(&class),
        [
            "anon|13|7.0|LATE_anon_13_903_work.zip/work/double.ast|late",
            "student|11|7.0|student_11_1000_double-1.ast",
            "student|12|0.0|student_LATE_12_902_double.ast|late",
            "text|14|0.0|-",
            "upload|15|0.0|-",
            "vendor|16|7.0|vendor_16_906_main.ast",
        ]
    );
    assert_eq!(class[4]["status"], "unreadable");
    assert_eq!(
        class[4]["message"],
        "Expected double.ast, and found double.pdf (not text). Hand in the document itself, not a Word or PDF file made from it."
    );
}

#[test]
fn moodle() {
    let (right, wrong) = right_and_wrong();
    let class = grade_zip(&[
        ("Student Á_21_assignsubmission_file/double.ast", &right),
        ("Student B_22_assignsubmission_file_/mine.ast", &wrong),
        ("Student C_23_assignsubmission_file_double.ast", &right),
        ("Student D_24_assignsubmission_onlinetext/onlinetext.html", b"hello"),
    ]);
    assert_eq!(
        rows(&class),
        [
            "Student B|22|0.0|Student B_22_assignsubmission_file_/mine.ast",
            "Student C|23|7.0|Student C_23_assignsubmission_file_double.ast",
            "Student D|24|0.0|-",
            "Student Á|21|7.0|Student Á_21_assignsubmission_file/double.ast",
        ]
    );
}

#[test]
fn gradescope() {
    let (right, wrong) = right_and_wrong();
    let metadata = "---
submission_1:
  :submitters:
  - :name: 'Student: A'
    :sid: '0031'
    :email: a@example.edu
  - :name: Student B
    :sid: 32
  :history:
  - :submitters:
    - :name: Not this one
submission_3:
  :submitters:
  - :name: Student C
    :sid:
";
    let class = grade_zip(&[
        ("assignment_5_export/submission_1/double.ast", &right),
        ("assignment_5_export/submission_2/double.ast", &wrong),
        ("assignment_5_export/submission_metadata.yml", metadata.as_bytes()),
    ]);
    assert_eq!(
        rows(&class),
        [
            "Student B|32|7.0|assignment_5_export/submission_1/double.ast",
            "Student C|-|0.0|-",
            "Student: A|0031|7.0|assignment_5_export/submission_1/double.ast",
            "submission_2|2|0.0|assignment_5_export/submission_2/double.ast",
        ]
    );
    assert_eq!(class[2]["email"], "a@example.edu");
}

#[test]
fn a_folder_is_a_class_or_one_student() {
    let (right, wrong) = right_and_wrong();
    let scratch = Scratch::new();
    scratch.write("class/a/double.ast", &right).write("class/a/old.ast", &wrong).write("class/b.ast", &wrong);
    scratch.write("class/c.zip", "not a zip").write("class/README.md", "For the marker.");
    std::fs::create_dir(scratch.path("class/d")).unwrap();
    let expected = ["a|-|7.0|class/a/double.ast", "b|-|0.0|class/b.ast", "c|-|0.0|-", "d|-|0.0|-"];
    for _ in 0..2 {
        assert_eq!(rows(&scratch.grade(&["ex", "class", "--out", "class/marks"])), expected);
    }
    assert_eq!(rows(&scratch.grade(&["ex", "class/a"])), expected[..1]);
    assert_eq!(rows(&scratch.grade(&["ex", "class/a/double.ast", "class/b.ast"])), expected[..2]);
}

#[test]
fn a_hostile_zip_costs_only_its_owner() {
    let (right, _) = right_and_wrong();
    let nested = (0..5).fold(zip(&[("double.ast", &right)]), |inner, _| zip(&[("again.zip", &inner)]));
    let names: Vec<String> = (0..1500).map(|number| format!("{number}.txt")).collect();
    let crowd: Vec<(&str, &[u8])> =
        names.iter().map(|name| (&**name, &b""[..])).chain([("z.ast", &*right)]).collect();
    let scratch = Scratch::new();
    let download = zip(&[
        ("big/double.ast", &vec![b' '; 9 << 20]),
        ("crowd/work.zip", &zip(&crowd)),
        ("deep/work.zip", &nested),
        ("../../escape/double.ast", &right),
    ]);
    let class = scratch.write("class.zip", download).grade(&["ex", "class.zip", "--out", "marks"]);
    assert_eq!(
        rows(&class),
        [
            "big|-|0.0|-",
            "crowd|-|7.0|crowd/work.zip/z.ast",
            "deep|-|0.0|-",
            "escape|-|7.0|../../escape/double.ast"
        ]
    );
    assert_holds(&class[0]["notes"].to_string(), "double.ast (too large)");
    assert_holds(&class[1]["notes"].to_string(), "502 further files");
    assert_holds(&class[2]["notes"].to_string(), "inside too many zips");
}

#[test]
fn of_two_entries_with_one_path_the_last_is_graded() {
    let (right, wrong) = right_and_wrong();
    let mut download = zip(&[("a/double.ast", &wrong), ("A/double.ast", &right), ("b/double.ast", &wrong)]);
    // The library will not write a name twice.
    while let Some(at) = download.windows(8).position(|window| window == b"A/double") {
        download[at] = b'a';
    }
    let class = Scratch::new().write("class.zip", download).grade(&["ex", "class.zip"]);
    assert_eq!(rows(&class), ["a|-|7.0|a/double.ast", "b|-|0.0|b/double.ast"]);
    assert_holds(&class[0]["notes"].to_string(), "more than once");
}

#[test]
fn damage_to_the_download_is_not_a_zero() {
    let (right, _) = right_and_wrong();
    let mut download = zip(&[("a/double.ast", &right), ("b/double.ast", &right)]);
    download[60] ^= 0xff;
    let ran =
        Scratch::new().write("class.zip", download).run(&["grade", "ex", "class.zip", "--format", "csv"]);
    assert_eq!(ran.status, 1);
    assert_holds(&ran.stdout, "\na,,,,7,,not_graded,");
    assert_holds(&ran.stdout, "\nb,,,7,7,,graded,");
}

#[cfg(unix)]
#[test]
fn a_link_to_the_solution_is_not_followed() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("a")).unwrap();
    std::os::unix::fs::symlink("../ex/double.ast", scratch.path("a/double.ast")).unwrap();
    assert_eq!(rows(&scratch.grade(&["ex", "a"])), ["a|-|0.0|-"]);
}

#[test]
fn a_class_is_not_taken_for_one_student() {
    let scratch = Scratch::new();
    for name in ["double.ast", "one.ast", "two.ast"] {
        scratch.write(&format!("class/{name}"), program("2 * n"));
    }
    assert_holds(&scratch.run(&["grade", "ex", "class"]).refused(), "could be a class or one student's work");
    assert_holds(&scratch.run(&["grade", "ex", "class", "--out", "m"]).refused(), "could be a class");
}

#[test]
fn the_instructor_sees_whose_zero_is_a_slip() {
    let scratch = Scratch::new();
    scratch.write("class/slip.ast", program("2 * nn")).write("class/wrong.ast", program("n"));
    let table = scratch.run(&["grade", "ex", "class", "--out", "marks"]).succeeded();
    assert_eq!(table.matches("[does not compile]").count(), 1);
    assert_holds(&scratch.read("marks/gradebook.csv"), "It does not compile: `nn` is not defined.");
}

#[test]
fn a_zip_of_very_deep_folders_is_read() {
    let name = "a/".repeat(30_000) + "double.ast";
    assert_eq!(grade_zip(&[(&name, program("2 * n").as_bytes())])[0]["score"], 7.0);
}

#[test]
fn a_date_in_a_name_merges_no_students() {
    let (right, wrong) = right_and_wrong();
    let class = grade_zip(&[("one_2026_12_24.ast", &right), ("two_2026_12_25.ast", &wrong)]);
    assert_eq!(
        rows(&class),
        ["one_2026_12_24|-|7.0|one_2026_12_24.ast", "two_2026_12_25|-|0.0|two_2026_12_25.ast"]
    );
}

#[test]
fn marks_are_not_written_among_the_work() {
    let scratch = Scratch::new();
    scratch.write("class/summary.html", "mine");
    assert_holds(&scratch.run(&["grade", "ex", "class", "--out", "class"]).refused(), "a folder of its own");
    assert_eq!(scratch.read("class/summary.html"), "mine");
}

#[test]
fn a_student_cannot_stand_in_for_a_given_file() {
    let manifest = "format = 1\ntitle = 'T'\ndocument = 'p.ast'\ngiven = ['judge.ast.md']\nsetup = 'Import \"judge\".'\n\
                    [[test]]\nname = 'n'\npoints = 1\nexpression = 'good? answer'";
    let (lenient, wrong) = ("Define good? ?x = true.", "Let answer = 0.");
    let scratch = Scratch::with(&[
        ("ex/exercise.toml", manifest),
        ("ex/judge.ast.md", "%+ Define good? ?x = x == 7."),
        ("ex/p.ast", "Let answer = 7."),
        ("class/file/p.ast", wrong),
        ("class/file/judge.ast", lenient),
        ("class/name/p.ast", &format!("{lenient} {wrong}")),
    ]);
    let scores: Vec<Value> = scratch.grade(&["ex", "class"]).iter().map(|row| row["score"].clone()).collect();
    assert_eq!(scores, [0.0, 0.0]);
}
