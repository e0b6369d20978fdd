//! Each course site's download, and the layouts and archives that can be misread.
//!
//! The zips in `downloads/` are made-up classes for the exercise `downloads/week1`.

use std::fs;
use std::io::Cursor;

use serde_json::Value;
use zip::ZipArchive;

use crate::class::{grade_zip, right_and_wrong};
use crate::scratch::repository;
use crate::support::{Scratch, assert_holds, program, zip};

/// Each row as `name|id|score`.
fn marks(class: &[Value]) -> Vec<String> {
    let row = |row: &Value| {
        let [name, id] = ["name", "id"].map(|key| row[key].as_str().unwrap_or("-"));
        format!("{name}|{id}|{}", row["score"])
    };
    class.iter().map(row).collect()
}

fn sample(name: &str) -> String {
    repository(&format!("tests/grade/downloads/{name}"))
}

/// The rows for `argument`, some of which must be `not_graded`.
fn grade_with_our_fault(scratch: &Scratch, argument: &str) -> Vec<Value> {
    let (printed, _) = scratch.run(&["grade", "ex", argument, "--format", "json"]).ended(1);
    serde_json::from_str::<Value>(&printed).unwrap()["submissions"].as_array().unwrap().clone()
}

/// Changes a zip's bytes, to write what the zip library will not.
fn patched(mut bytes: Vec<u8>, changes: &[(&str, &[u8])]) -> Vec<u8> {
    for (old, new) in changes {
        while let Some(at) = bytes.windows(old.len()).position(|window| window == old.as_bytes()) {
            bytes[at..at + old.len()].copy_from_slice(new);
        }
    }
    bytes
}

const SAMPLES: [(&str, &[&str]); 8] = [
    ("blackboard", &["Ada Quill|aquill|5.0", "Bo Marsh|bmarsh|5.0", "Cy Reed|20261234|0.0"]),
    ("brightspace-folders", &["Ada Quill|10001|5.0", "Bo Marsh|10002|5.0"]),
    ("canvas-anon-import", &["anon|Kp3xZ|5.0", "anon|w9RdA|0.0"]),
    ("canvas-deflate64", &["bzip2|101|5.0", "deflate64|100|5.0", "lzma|102|5.0"]),
    ("canvas-eighth", &["ada|101|5.0", "bo|102|5.0", "cy|103|5.0"]),
    ("canvas-groups", &["lab1_team_1|109|5.0", "team_1|106|5.0", "team_2|107|0.0", "team_3|108|5.0"]),
    ("gathered-numeric", &["hw_1_20261234_ada|-|5.0", "hw_1_20261235_bo|-|0.0", "hw_1_20261236_cy|-|0.0"]),
    ("moodle-groups", &["Default group|-|5.0", "Team Blue|13|0.0", "Team Red|12|5.0"]),
];

#[test]
fn each_sample_is_read_zipped_or_unzipped_in_a_wrapper() {
    for (name, expected) in SAMPLES {
        let (scratch, download) = (Scratch::new(), sample(&format!("{name}.zip")));
        let mut archive = ZipArchive::new(Cursor::new(fs::read(&download).unwrap())).unwrap();
        archive.extract(scratch.path("class/submissions")).unwrap();
        scratch.write("class/__MACOSX/submissions/._week1.ast.md", "\0");
        for argument in [&download, "class"] {
            assert_eq!(marks(&scratch.grade(&[&sample("week1"), argument])), expected, "{argument}");
        }
    }
}

#[test]
fn an_old_code_page_merges_no_students() {
    let class = marks(&Scratch::new().grade(&[&sample("week1"), &sample("windows-names.zip")]));
    assert_eq!((class.len(), class.iter().filter(|row| row.ends_with("|5.0")).count()), (8, 7));
    assert!(class.contains(&"Paweł|-|5.0".into()));
}

#[test]
fn names_that_a_code_page_made_alike_stay_apart() {
    let (right, wrong) = right_and_wrong();
    let download = zip(&[
        ("Zoë/double.ast", &right),
        ("Zo1/double.ast", &wrong),
        ("x1/double.ast", &wrong),
        ("x2/double.ast", &right),
        ("x3/double.ast", &right),
    ]);
    let changes: [(&str, &[u8]); 4] =
        [("Zo1/", b"Zo\x89/"), ("x1/d", b"??/d"), ("x2/d", b"??/d"), ("x3/d", b"\x83~/d")];
    let scratch = Scratch::new();
    scratch.write("class.zip", patched(download, &changes));
    assert_eq!(
        marks(&grade_with_our_fault(&scratch, "class.zip")),
        ["(2) ??|-|null", "(2) Zoë|-|7.0", "??|-|7.0", "Zoë|-|0.0", "â~|-|7.0"]
    );
}

#[test]
fn a_download_may_have_one_student() {
    let (right, wrong) = right_and_wrong();
    let importing = "Import \"mine\".\n".to_owned() + &program("two * n");
    let check =
        |entries: &[(&str, &[u8])], expected: &str| assert_eq!(marks(&grade_zip(entries)), [expected]);
    check(
        &[("ada_101_900_main.ast", importing.as_bytes()), ("ada_101_901_mine.ast", b"Let two = 2.")],
        "ada|101|7.0",
    );
    check(&[("Quill, Ada_5_assignsubmission_file/x.ast", &right)], "Quill, Ada|5|7.0");
    check(&[("week_1_a_quill_Versuch_2026-10-05-14-03-22_1_2_x.ast", &right)], "a_quill|a_quill|7.0");
    check(&[("1-9 - Zoë A - B - Oct 5, 2026 1022 AM/x.ast", &right)], "Zoë A - B|1|7.0");
    check(
        &[
            ("index.html", b"<html>"),
            ("1-9 - Ada - Sep 30, 2026 11_59 PM - double.ast", &wrong),
            ("1-9 - Ada - Oct 1, 2026 12_05 AM - double.ast", &wrong),
            ("1-9 - Ada - Oct 1, 2026 9_00 AM - my - work.ast", &right),
        ],
        "Ada|1|7.0",
    );
}

#[test]
fn blackboard_counts_the_latest_attempt_even_if_it_is_worse() {
    let (right, wrong) = right_and_wrong();
    let class = grade_zip(&[
        ("hw_1_2_a_li_attempt_2026-10-05-14-03-22_double.ast", &right),
        ("hw_1_2_a_li_attempt_2026-10-06-09-00-00_other.ast", &wrong),
        ("hw_1_2_a_li_attempt_2026-10-06-09-00-00.txt", b"Name: An (Ann) Li (a_li)\r\n%+ Execute"),
        ("hw_1_2_b_li_attempt_2026-10-05-14-03-22_double.ast", &right),
    ]);
    assert_eq!(marks(&class), ["An (Ann) Li|a_li|0.0", "b_li|b_li|7.0"]);
    assert_holds(&class[0]["notes"].to_string(), "Of 2 attempts, only the latest");
}

#[test]
fn names_that_only_look_like_a_sites_merge_nobody() {
    let (right, _) = right_and_wrong();
    for names in [
        &["cs_101_2001_ada.ast", "cs_101_2002_bo.ast"][..],
        &["cs_101_2001_double.ast", "cs_101_2002_double.ast"],
        &["hw_1_101_ada.ast", "hw_1_102_bo.ast", "hw_2_103_cy.ast", "lab_3_104_di.ast"],
        &["cs_hw_ada_2026-10-05-14-03-22_double.ast", "cs_hw_bo_2026-10-05-14-03-22_double.ast"],
        &["ada.ast", "ada.ast.txt"],
    ] {
        let class = grade_zip(&names.iter().map(|name| (*name, &*right)).collect::<Vec<_>>());
        assert_eq!(class.len(), names.len(), "{names:?}");
        assert!(class.iter().all(|row| row["id"].is_null()) && class[0]["name"] != class[1]["name"]);
    }
    let class = grade_zip(&[("cs_101_2001_ada.ast", &right), ("cs_101_2002_bo.ast", &right)]);
    assert_holds(&class[0]["notes"].to_string(), "Each file was taken for one student's");
}

#[test]
fn a_zip_named_as_canvas_names_them_may_be_a_class() {
    let (right, wrong) = right_and_wrong();
    let scratch = Scratch::new();
    scratch.write("cs_101_2026_all.zip", zip(&[("a/double.ast", &right), ("b/double.ast", &wrong)]));
    scratch.write("ada_102_9001_mine.zip", zip(&[("main.ast", &right), ("other.ast", b"Let two = 2.")]));
    let class = scratch.grade(&["ex", "cs_101_2026_all.zip", "ada_102_9001_mine.zip"]);
    assert_eq!(marks(&class), ["a|-|7.0", "b|-|0.0", "ada|102|7.0"]);
}

#[test]
fn downloads_side_by_side_are_one_class() {
    let (right, wrong) = right_and_wrong();
    let section = zip(&[("ada_101_900_double.ast", &right), ("bo_102_901_double.ast", &wrong)]);
    let class = grade_zip(&[
        ("one.zip", &section),
        ("two/cy_103_902_double.ast", &right),
        ("two/di_104_903_double.ast", &right),
    ]);
    assert_eq!(marks(&class), ["ada|101|7.0", "bo|102|0.0", "cy|103|7.0", "di|104|7.0"]);
}

#[test]
fn an_archive_that_we_cannot_open_is_not_a_zero() {
    let (right, _) = right_and_wrong();
    let whole = zip(&[("a/double.ast", &right), ("b/double.ast", &right)]);
    let mut unknown_method = zip(&[("double.ast", &right)]);
    let directory = unknown_method.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    (unknown_method[8], unknown_method[directory + 10]) = (97, 97);
    let scratch = Scratch::new();
    scratch.write("cut.zip", &whole[..whole.len() / 2]).write("class.7z", b"7z\xbc\xaf\x27\x1c\0");
    for argument in ["cut.zip", "class.7z"] {
        assert_eq!(grade_with_our_fault(&scratch, argument)[0]["status"], "not_graded");
    }
    scratch.write("class/a.zip", unknown_method).write("class/b.zip", b"Rar!\x1a\x07\0");
    scratch.write("class/c.tar.gz", b"\x1f\x8b\x08\0");
    scratch.write("class/d/double.ast", &right).write("class/d/old.rar", b"Rar!\x1a\x07\0");
    let class = grade_with_our_fault(&scratch, "class");
    assert_eq!(marks(&class), ["a|-|null", "b|-|null", "c|-|null", "d|-|7.0"]);
    assert_holds(&class[0].to_string(), "Cannot unpack a.zip/double.ast");
}

#[test]
fn a_folder_made_for_the_marks_is_no_student() {
    let scratch = Scratch::new();
    scratch.write("class/a.ast", program("2 * n")).write("class/b.ast", program("n"));
    for _ in 0..2 {
        assert_eq!(
            marks(&scratch.grade(&["ex", "class", "--out", "class/out/marks"])),
            ["a|-|7.0", "b|-|0.0"]
        );
    }
}
