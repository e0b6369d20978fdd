//! The folder of marks as the class's record.

use sha2::{Digest, Sha256};

use crate::support::{MANIFEST, MASTER, Scratch, assert_holds, program, tree, zip};

/// Each row's name and score.
pub fn scores(gradebook: &str) -> Vec<String> {
    let mut rows = csv::Reader::from_reader(gradebook.as_bytes());
    rows.records().map(Result::unwrap).map(|row| format!("{} {}", &row[0], &row[3])).collect()
}

/// A class of two in `marks`, whose work is nowhere else any more.
pub fn graded() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("class/ada.ast", program("2 * n")).write("class/bo.ast", program("6"));
    scratch.run(&["grade", "ex", "class", "--out", "marks"]).succeeded();
    std::fs::remove_dir_all(scratch.path("class")).unwrap();
    scratch
}

impl Scratch {
    /// Grades into `marks`, and gives what is said on standard error.
    pub fn regrade(&self, arguments: &[&str]) -> String {
        self.run(&[&["grade", "ex", "--out", "marks"], arguments].concat()).ended(0).1
    }

    pub fn scores(&self) -> Vec<String> {
        scores(&self.read("marks/gradebook.csv"))
    }
}

#[test]
fn later_work_adds_to_the_class_and_one_student_has_one_row() {
    let scratch = graded();
    let said = scratch
        .write("bo.ast", program("n + n"))
        .write("cy.ast", program("n"))
        .regrade(&["bo.ast", "cy.ast"]);
    assert_holds(&said, "New work replaces the earlier for bo.");
    assert_eq!(scratch.scores(), ["ada 7", "bo 7", "cy 0"]);
    assert!(tree(&scratch.path("marks/record/work")).iter().any(|(_, text)| *text == program("6")));
}

#[test]
fn a_file_finds_its_student_by_either_way_of_writing_the_name() {
    for name in ["bo.ast", "bo (102).ast"] {
        let scratch = Scratch::new();
        let download = zip(&[("bo_102_9002_double.ast", program("n").as_bytes())]);
        scratch.write("submissions.zip", download).regrade(&["submissions.zip"]);
        scratch.write(name, program("n + n")).regrade(&[name]);
        assert_eq!(scratch.scores(), ["bo 7"], "{name}");
    }
}

#[test]
fn a_changed_exercise_grades_everyone_again() {
    let scratch = graded();
    scratch.edit("ex/exercise.toml", "input = \"3\"\nexpected = \"6\"", "input = \"4\"\nexpected = \"8\"");
    scratch.write("cy.ast", program("8")).regrade(&["cy.ast"]);
    assert_eq!(scratch.scores(), ["ada 7", "bo 0", "cy 3"]);
}

#[test]
fn namesakes_from_two_places_stay_two_people() {
    let scratch = Scratch::new();
    scratch.write("a/work.ast", program("2 * n")).write("b/work.ast", program("n"));
    scratch.regrade(&["a/work.ast", "b/work.ast"]);
    scratch.write("b/work.ast", program("6")).regrade(&["b/work.ast"]);
    assert_eq!(scratch.scores(), ["a/work.ast 7", "b/work.ast 2"]);

    let scratch = Scratch::new();
    for (name, body) in [("one/ada", "2 * n"), ("one/bo", "n"), ("two/ada", "6"), ("two/cy", "n")] {
        scratch.write(&format!("{name}.ast"), program(body));
    }
    let said = scratch.run(&["grade", "ex", "one", "two", "--out", "marks"]).refused();
    assert_holds(&said, "ada has work both in one and in two. If they are two people, rename one.");
    std::fs::rename(scratch.path("two/ada.ast"), scratch.path("two/ada (2).ast")).unwrap();
    scratch.regrade(&["one", "two"]);
    // Earlier releases numbered such a row themselves, so its file may still have the plain name.
    std::fs::remove_file(scratch.path("two/ada (2).ast")).unwrap();
    scratch.write("two/ada.ast", program("n")).regrade(&["two"]);
    assert_eq!(scratch.scores(), ["ada 7", "bo 0", "ada (2) 0", "cy 0"]);
}

#[test]
fn an_older_or_damaged_download_replaces_nothing() {
    let scratch = Scratch::new();
    let download =
        |upload, body| zip(&[(&format!("quillada_101_{upload}_double.ast"), program(body).as_bytes())]);
    scratch
        .write("new.zip", download(9002, "2 * n"))
        .write("old.zip", download(9001, "n"))
        .regrade(&["new.zip"]);
    assert_holds(&scratch.regrade(&["old.zip"]), "it is later than the one in this download");
    scratch.write("bad.zip", zip(&[("quillada_101_9003_work.7z", b"7z\xbc\xaf\x27\x1c\0\x04")]));
    assert_holds(&scratch.regrade(&["bad.zip"]), "the new work cannot be opened");
    scratch.write("pdf.zip", zip(&[("quillada_101_9004_why.pdf", b"%PDF-1.4\n\0")]));
    assert_holds(&scratch.regrade(&["pdf.zip"]), "the new work holds no program");
    assert_eq!(scratch.scores(), ["quillada 7"]);
}

#[test]
fn a_download_graded_again_undoes_no_regrade() {
    let scratch = Scratch::new();
    let download = |upload| zip(&[(&format!("quillada_101_{upload}_double.ast"), program("6").as_bytes())]);
    scratch.write("all.zip", download(9001)).regrade(&["all.zip"]);
    scratch.write("quillada.ast", program("2 * n")).regrade(&["quillada.ast"]);
    assert_holds(&scratch.regrade(&["all.zip"]), "it has already replaced the one in this download");
    assert_eq!(scratch.scores(), ["quillada 7"]);
    scratch.write("all.zip", download(9002)).regrade(&["all.zip"]);
    assert_eq!(scratch.scores(), ["quillada 2"]);
}

#[test]
fn copies_do_not_crowd_out_the_finished_file() {
    let scratch = Scratch::new();
    scratch.write("ada/double.ast", program("n")).write("ada/final.ast", program("2 * n"));
    let with_copies = |body: fn(usize) -> String| {
        (1..7).for_each(|copy| _ = scratch.write(&format!("ada/double ({copy}).ast"), program(&body(copy))));
        scratch.regrade(&["ada"]);
    };
    with_copies(|_| "n".into());
    assert_eq!(scratch.scores(), ["ada 7"]);
    with_copies(|copy| format!("n + 0 * {copy}"));
    assert_holds(&scratch.read("marks/gradebook.csv"), "and not double (1).ast, double.ast, final.ast.");
}

#[test]
fn an_edited_gradebook_is_never_overwritten() {
    let scratch = graded();
    let edited = scratch.edit("marks/gradebook.csv", "bo,,,2", "bo,,,5").read("marks/gradebook.csv");
    assert_holds(&scratch.write("cy.ast", program("n")).regrade(&["cy.ast"]), "has been edited");
    assert_eq!(scratch.read("marks/gradebook.csv"), edited);
    assert_eq!(scores(&scratch.read("marks/gradebook-new.csv")), ["ada 7", "bo 2", "cy 0"]);
}

#[test]
fn adjustments_last_and_show_everywhere() {
    let scratch = graded();
    scratch.edit("marks/adjustments.csv", "bo,,,,", "bo,,,1.5,Nearly <b>there</b>");
    scratch.write("bo/double.ast", program("6")).write("bo/other.ast", program("n")).regrade(&["bo"]);
    assert_eq!(scratch.scores(), ["ada 7", "bo 3.5"]);
    assert_holds(&scratch.read("marks/gradebook.csv"), ",1.5,,Nearly <b>there</b>\r\n");
    assert_holds(
        &scratch.read("marks/feedback/bo.txt"),
        "Score: 3.5 / 7\nAdjustment: +1.5\nComment: Nearly <b>",
    );
    for page in ["marks/summary.html", "marks/students/bo.html"] {
        assert_holds(&scratch.read(page), "Comment: Nearly &lt;b&gt;there");
    }
    scratch.edit("marks/adjustments.csv", "bo,,,", "bo,,Other.ast,").regrade(&[]);
    assert_eq!(scratch.scores(), ["ada 7", "bo 1.5"]);
}

#[test]
fn a_run_that_stops_changes_no_report() {
    let scratch = graded();
    let refusal = || {
        let before = tree(&scratch.path("marks"));
        let said =
            scratch.write("cy.ast", program("n")).run(&["grade", "ex", "cy.ast", "--out", "marks"]).refused();
        assert_eq!(tree(&scratch.path("marks")), before);
        said
    };
    scratch.edit("marks/adjustments.csv", "bo,,,,", "bo,,,two,");
    assert_holds(&refusal(), "adjustments.csv: row 3, column D: \"two\" is not a number");
    scratch.edit("marks/adjustments.csv", "bo,,,two,", "bo,,draft.ast,,");
    assert_holds(
        &refusal(),
        "row 3, column C: \"draft.ast\" does not name one of the programs of bo; they are bo.ast",
    );

    // The last of the files to be written cannot be, as on a full disk.
    scratch.edit("marks/adjustments.csv", "draft.ast", "");
    std::fs::remove_file(scratch.path("marks/summary.html")).unwrap();
    scratch.write("marks/summary.html/in the way", "");
    assert_holds(&refusal(), "cannot write");
}

#[test]
fn a_folder_serves_one_exercise_and_one_run_at_a_time() {
    let scratch = graded();
    let refusal = |folder| scratch.run(&["grade", "ex", "--out", folder]).refused();
    assert_holds(&refusal("nothing"), "holds no class yet");
    let lock = std::fs::File::open(scratch.path("marks/record/lock")).unwrap();
    lock.lock().unwrap();
    assert_holds(&refusal("marks"), "another astarte is grading");
    drop(lock);
    assert_holds(
        &scratch.run(&["grade", "ex", "--public", "--out", "marks"]).refused(),
        "count hidden tests",
    );
    assert_holds(
        &scratch.edit("ex/exercise.toml", "Doubling", "Twice").regrade(&[]),
        "is now graded for \"Twice\"",
    );
    scratch.edit("ex/exercise.toml", "Twice", "Other").edit("ex/exercise.toml", "double.ast", "other.ast");
    scratch.write("ex/other.ast", MASTER);
    assert_holds(&refusal("marks"), "holds the marks for \"Twice\"");
}

/// The files in `stored/` are as the releases that first had each format wrote them.
fn with_stored(folder: &str) -> Scratch {
    let (scratch, stored) =
        (Scratch::new(), crate::scratch::repository(&format!("tests/grade/stored/{folder}")));
    for (name, _) in tree(stored.as_ref()) {
        scratch.write(&format!("marks/{name}"), std::fs::read(format!("{stored}/{name}")).unwrap());
    }
    scratch
}

#[test]
fn a_folder_from_before_the_record_keeps_its_rows() {
    let scratch = with_stored("reports-only");
    let feedback = scratch.read("marks/feedback/quillada_101.txt");
    scratch.write("reedbo_102_9005_double.ast", program("2 * n")).regrade(&["reedbo_102_9005_double.ast"]);
    assert_eq!(scratch.scores(), ["quillada 7", "reedbo 7", "stonecy 0"]);
    assert_eq!(scratch.read("marks/feedback/quillada_101.txt"), feedback);
    assert_holds(&scratch.read("marks/feedback/reedbo_102.txt"), "Score: 7 / 7");

    let scratch = with_stored("reports-only");
    let edited =
        scratch.edit("marks/gradebook.csv", "stonecy,103,,0", "stonecy,103,,4").read("marks/gradebook.csv");
    scratch.regrade(&[]);
    assert_eq!(scratch.read("marks/gradebook.csv"), edited);
    assert_eq!(scores(&scratch.read("marks/gradebook-new.csv")), ["quillada 7", "reedbo 2", "stonecy 4"]);
}

#[test]
fn marks_without_their_work_serve_no_other_exercise_and_no_upload() {
    let scratch = with_stored("reports-only");
    scratch.write("roster.csv", "Student,ID,SIS User ID,SIS Login ID,Section\n\"Quill, Ada\",101,,,One\n");
    let refusal = |more: &[&str]| scratch.run(&[&["grade", "ex", "--out", "marks"], more].concat()).refused();
    assert_holds(&refusal(&["--roster", "roster.csv"]), "only the marks are on record for quillada");
    scratch.write("ex/exercise.toml", MANIFEST.replace("name = \"", "name = \"new "));
    assert_holds(&refusal(&[]), "holds the marks for other tests");
}

#[test]
fn an_earlier_row_with_no_program_stays_unreadable_and_gives_way_to_its_download() {
    let scratch = with_stored("reports-only");
    scratch.edit("marks/gradebook.csv", "graded,class/stonecy_103_9003_double.ast", "unreadable,");
    scratch.regrade(&[]);
    assert_holds(&scratch.read("marks/gradebook.csv"), "stonecy,103,,0,7,,unreadable,");

    scratch.write("class/quillada_101_9001_double.ast", program("2 * n"));
    scratch.write("class/reedbo_102_9002_double.ast", program("2 * n"));
    scratch.write("class/stonecy_103_9003_double.docx", b"PK\x03\x04");
    scratch.write("roster.csv", "Student,ID,SIS User ID,SIS Login ID,Section\n\"Quill, Ada\",101,,,One\n");
    scratch.regrade(&["class", "--roster", "roster.csv"]);
    assert_holds(&scratch.read("marks/upload.csv"), "101");
}

#[test]
fn an_earlier_row_whose_download_has_no_program_keeps_its_mark_and_can_be_uploaded() {
    let scratch = with_stored("reports-only");
    scratch.write("class/quillada_101_9005_double.docx", b"PK\x03\x04");
    scratch.write("class/reedbo_102_9002_double.ast", program("2 * n"));
    scratch.write("class/stonecy_103_9003_double.ast", program("2 * n"));
    scratch.write("roster.csv", "Student,ID,SIS User ID,SIS Login ID,Section\n\"Quill, Ada\",101,,,One\n");
    scratch.regrade(&["class", "--roster", "roster.csv", "--accept-doubts"]);
    assert_holds(&scratch.read("marks/upload.csv"), "101,,,One,7");

    // The work that earned the mark can still be added, though it is older.
    scratch.write("first/quillada_101_9001_double.ast", program("2 * n"));
    scratch.regrade(&["first"]);
    assert!(!scratch.read("marks/gradebook.csv").contains("Only the marks"));
}

#[test]
fn a_record_of_each_format_opens() {
    for folder in ["record-1", "record-2"] {
        let scratch = with_stored(folder);
        scratch.regrade(&[]);
        assert_eq!(scratch.scores(), ["quillada 7", "reedbo 3", "stonecy 0"]);
    }
}

#[test]
fn the_stored_edits_of_the_page_still_count() {
    let scratch = with_stored("record-2");
    scratch.edit("marks/adjustments.csv", "revision 1", "revision 0").edit("marks/adjustments.csv", "ok", "");
    assert_eq!(scratch.rows()[2]["doubts"], serde_json::json!([]));
    assert_holds(&scratch.read("marks/adjustments.csv"), "ok");
}

#[test]
fn a_folder_from_before_the_ledger_has_its_reports_replaced_but_not_an_edited_gradebook() {
    let old = "\u{feff}name,score\r\nada,1\r\n";
    let digest = String::from_iter(Sha256::digest(old).iter().map(|byte| format!("{byte:02x}")));
    for (gradebook, is_edited) in
        [(old, false), (&old.replace('\r', ""), false), (&old.replace('1', "2"), true)]
    {
        let scratch = with_stored("record-1");
        scratch.edit(
            "marks/record/class.json",
            "\"gradebooks\":[",
            &format!("\"gradebooks\":[\"{digest}\","),
        );
        scratch.write("marks/gradebook.csv", gradebook).write("marks/feedback/reedbo_102.txt", "old");
        scratch.write("marks/summary.html", "old").regrade(&[]);
        scratch.regrade(&[]);
        assert_eq!(scratch.read("marks/gradebook.csv") == gradebook, is_edited);
        assert_holds(&scratch.read("marks/feedback/reedbo_102.txt"), "Score: 3 / 7");
    }
}

#[test]
fn a_record_that_would_give_wrong_reports_is_refused() {
    let marks_only =
        r#""work":{"kind":"marks_only","score":1e308,"tests":{},"file":"","feedback":""},"was":{"#;
    for (old, new, flaw) in [
        (r#""stem":"reedbo_102""#, r#""stem":"Quillada_101""#, "two students would share a file"),
        (r#""work":{"#, marks_only, "a mark is too large"),
    ] {
        let scratch = with_stored("record-1");
        scratch.edit("marks/record/class.json", old, new);
        assert_holds(&scratch.run(&["grade", "ex", "--out", "marks"]).refused(), flaw);
    }
}

#[test]
fn a_students_page_and_code_set_their_own_work_apart() {
    let marked: String = MASTER.lines().map(|line| format!("%+ {line}\n")).collect();
    let master = format!("<p>Say why\nit works.</p>\n<pre>\n{marked}</pre>");
    let scratch = Scratch::new();
    scratch.edit("ex/exercise.toml", "double.ast", "double.html").write("ex/double.html", &master);
    let answer = "<p>Say\nwhy it works.</p><p onclick=x>Since 2 &lt; <i>3</i>.</p><script>alert(1)</script>";
    let work = master.replace("<p>Say why\nit works.</p>", answer).replace("secret + secret", "2 * secret");
    scratch.write("ada.html", work.replace("%+ %% BEGIN SOLUTION\n", "").replace("%+ %% END SOLUTION\n", ""));
    scratch.regrade(&["ada.html"]);

    assert_eq!(scratch.read("marks/code/ada.txt").trim(), "Define twice(?secret) = 2 * secret.");
    let page = scraper::Html::parse_document(&scratch.read("marks/students/ada.html"));
    let texts = |selector| {
        let selector = scraper::Selector::parse(selector).unwrap();
        page.select(&selector).map(|it| it.text().collect::<String>().trim().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(texts("blockquote"), ["Since 2 < 3."]);
    assert_eq!(texts(".own"), ["Define twice(?secret) = 2 * secret."]);
    assert_eq!((texts(".given").len(), texts("script, [onclick]").len()), (2, 0));
    assert_holds(&scratch.read("marks/summary.html"), "<a href=\"students/ada.html\">ada</a>");
}

#[test]
fn the_summary_groups_failures_and_leaves_none_out() {
    let scratch = Scratch::new();
    for student in 0..14 {
        scratch.write(&format!("class/a{student}.ast"), "\n".repeat(student) + &program("n _div_ 0"));
    }
    for student in 0..7 {
        scratch.write(&format!("class/b{student}.ast"), program(&(100 + student).to_string()));
    }
    scratch.write("class/c.ast", "Execute Writeln[\"6\"]. %Execute").regrade(&["class"]);
    let page = scratch.read("marks/summary.html");
    for wanted in ["<b>14 students:</b>", " and 2 more</p>", "And 3 more, in other ways:", "1 does not fit"] {
        assert_holds(&page, wanted);
    }
    assert!(!page.contains("compile error"));
}
