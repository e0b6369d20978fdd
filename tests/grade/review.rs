//! What is in doubt is held back until a person has seen it, and the reports show each student's work truly.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_holds, program, zip};

const ROSTER: &str =
    "Student,ID,Section,Doubling (7)\nPoints Possible,,,7\n\"Quill, Ada\",101,A,\n\"Reed, Bo\",102,A,\n";
const QUESTION: &str = "\n[[test]]\nname = 'Cost'\npoints = 3\nmanual = true\n";

/// Ada's program is right, and Bo's does not compile.
pub fn class() -> Scratch {
    let scratch = Scratch::in_format_2();
    scratch.write("roster.csv", ROSTER);
    scratch.hand_in(&[("quillada_101_9001", &program("2 * n")), ("reedbo_102_9002", &program("2 * m * k"))]);
    scratch
}

impl Scratch {
    pub fn hand_in(&self, work: &[(&str, &str)]) -> String {
        let names = Vec::from_iter(work.iter().map(|(name, _)| format!("{name}_double.ast")));
        let entries =
            Vec::from_iter(names.iter().zip(work).map(|(name, (_, text))| (&**name, text.as_bytes())));
        self.write("in.zip", zip(&entries)).run(&["grade", "ex", "in.zip", "--out", "marks"]).ended(0).1
    }

    pub fn rows(&self) -> Vec<Value> {
        self.grade(&["ex", "--out", "marks"])
    }

    /// The ids and the marks that go up.
    fn upload(&self, flags: &[&str]) -> Vec<String> {
        self.run(&[&["grade", "ex", "--out", "marks", "--roster", "roster.csv"], flags].concat()).succeeded();
        let rows = csv::Reader::from_path(self.path("marks/upload.csv")).unwrap().into_records().skip(1);
        rows.map(|row| row.unwrap()).map(|row| format!("{} {}", &row[1], &row[3])).collect()
    }

    fn type_for_bo(&self, column: &str, text: &str) -> &Self {
        self.write("marks/adjustments.csv", format!("name,id,{column}\nreedbo,102,{text}\n"))
    }
}

#[test]
fn a_mark_in_doubt_goes_up_only_once_it_is_seen() {
    let scratch = class();
    let said = scratch.run(&["grade", "ex", "--out", "marks", "--roster", "roster.csv"]).ended(0).1;
    assert_holds(
        &said,
        "holds back 1 mark in doubt, until you settle that or give --accept-doubts:\n  reedbo (102): It does",
    );
    assert_holds(&said, "astarte mark ex marks");
    assert!(!said.contains("handed in nothing"), "{said}");
    assert_eq!(scratch.upload(&[]), ["101 7"]);
    assert_eq!(
        zip::ZipArchive::new(std::fs::File::open(scratch.path("marks/upload.zip")).unwrap()).unwrap().len(),
        1
    );
    assert_eq!(scratch.upload(&["--accept-doubts"]), ["101 7", "102 0"]);
    for (column, text, mark) in
        [("seen", " OK", "102 0"), ("adjustment", "1.5", "102 1.5"), ("small", "2", "102 2")]
    {
        assert_eq!(scratch.type_for_bo(column, text).upload(&[]), ["101 7", mark], "{column}");
    }
    assert_eq!(scratch.type_for_bo("comment", "Hm.").upload(&[]), ["101 7"]);
}

#[test]
fn seeing_lasts_until_the_work_or_the_doubts_change() {
    let scratch = class();
    scratch.type_for_bo("seen", "ok").hand_in(&[("reedbo_102_9003", &program("3 * m * k"))]);
    assert_eq!(scratch.upload(&[]), ["101 7"]);
    assert_holds(&scratch.read("marks/adjustments.csv"), "reedbo,102,,");
    assert_eq!(
        scratch.edit("marks/adjustments.csv", "reedbo,102,", "reedbo,102,ok").upload(&[]),
        ["101 7", "102 0"]
    );

    // A manual test waits all the same.
    scratch.write("ex/exercise.toml", scratch.read("ex/exercise.toml") + QUESTION);
    assert_eq!(scratch.rows()[1]["doubts"], json!(["It has yet to be marked by hand for \"Cost\"."]));
    assert_eq!(scratch.upload(&[]), [""; 0]);
}

#[test]
fn an_adjustment_does_not_settle_later_work() {
    let scratch = class();
    assert_eq!(scratch.type_for_bo("adjustment", "2").upload(&[]), ["101 7", "102 2"]);
    scratch.hand_in(&[("reedbo_102_9003", &program("2 * n"))]);
    assert_eq!(scratch.upload(&[]), ["101 7"]);
    assert_eq!(scratch.type_for_bo("adjustment,seen", "2,ok").upload(&[]), ["101 7", "102 9"]);
}

#[test]
fn a_draft_is_held_back() {
    let scratch = Scratch::in_format_2();
    let work = program("2 * n");
    scratch.write("in.zip", zip(&[("Ada Quill_501_assignsubmission_file/double.ast", work.as_bytes())]));
    scratch.write(
        "roster.csv",
        "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),\
         Last modified (grade)\nParticipant 501,Ada Quill,Draft (not submitted),,7.00,Yes,-,-\n",
    );
    let row = scratch.grade(&["ex", "in.zip", "--out", "marks", "--roster", "roster.csv"]).remove(0);
    assert_holds(&row["doubts"].to_string(), "a draft that was never submitted");
    assert_eq!(scratch.read("marks/upload.csv").lines().count(), 1);
}

#[test]
fn lateness_can_be_excused_or_added_and_a_row_dropped() {
    let scratch = class();
    scratch.edit("ex/exercise.toml", "title", "late_penalty = 2\ntitle");
    scratch.hand_in(&[("reedbo_LATE_102_9003", &program("2 * n"))]);
    let scores =
        || json!(Vec::from_iter(scratch.rows().iter().map(|row| json!([row["score"], row["late"]]))));
    assert_eq!(scores(), json!([[7.0, false], [5.0, true]]));
    scratch.write("marks/adjustments.csv", "name,late\nquillada,Yes\nreedbo,no\n");
    assert_eq!(scores(), json!([[5.0, true], [7.0, false]]));

    assert_eq!(scratch.type_for_bo("drop", "yes").upload(&[]), ["101 7"]);
    assert!(!scratch.path("marks/students/reedbo_102.html").exists());
    assert!(!(scratch.read("marks/summary.html") + &scratch.read("marks/gradebook.csv")).contains("reedbo"));
    assert_eq!(scratch.type_for_bo("drop", "").upload(&[]), ["101 7", "102 5"]);
    let refusal = scratch.type_for_bo("late", "3").run(&["grade", "ex", "--out", "marks"]).refused();
    assert_holds(&refusal, "row 2, column C: \"3\" is not ok, yes or no");
}

#[test]
fn a_regrade_says_who_changed_and_by_which_test() {
    let scratch = class();
    let said = scratch.hand_in(&[("reedbo_102_9003", &program("If n < 9 then 2 * n else 0 %If"))]);
    assert_holds(&said, "reedbo (102): 0 → 3, with new work (\"small\" 0 → 2, \"twice\" 0 → 1)");
    scratch.edit(
        "ex/exercise.toml",
        "input = \"7391\"\nexpected = \"14782\"",
        "input = \"5\"\nexpected = \"10\"",
    );
    let regrade = || scratch.run(&["grade", "ex", "--out", "marks"]).ended(0).1;
    assert_holds(&regrade(), "Grading has changed 1 mark:\n  reedbo (102): 3 → 7 (\"large 7391\" 0 → 4)\n");
    assert!(!regrade().contains("changed"));
    assert_holds(&scratch.read("marks/summary.html"), "3 → 7 (&quot;large 7391&quot; 0 → 4)");
}

const MASTER: &str = "# Doubling\n\nSay why.\n\n```\n%+ Expect twice: Integer -> Integer.\n%+ %% BEGIN SOLUTION\n\
    %+ Define twice(?n) = 2 * n.\n%+ %% END SOLUTION\n\
    %+ Execute Extract [$(?n)] from bxStdin. Writeln[$(twice n)]. %Execute\n```\n\n**Cost.** How much?\n\nThat is all.\n";

fn literate() -> Scratch {
    let scratch = Scratch::in_format_2();
    let manifest = scratch.read("ex/exercise.toml").replace("double.ast", "double.md") + QUESTION;
    scratch.write("ex/exercise.toml", manifest).write("ex/double.md", MASTER);
    scratch
}

#[test]
fn an_answer_stands_under_its_question_as_typed() {
    let scratch = literate();
    let answers = [
        ("ada", MASTER.replace("much?\n", "much?\n\n∞\n"), "∞"),
        ("bo", MASTER.replace("much?\n", "much?\n\nSay why.\n"), "Say why."),
        (
            "cy",
            MASTER.replace("much?\n", "much?\n\nOne,\n  two <b>\n\nthree\n"),
            "One,\n  two &lt;b&gt;\n\nthree",
        ),
        ("di", format!("{MASTER}\n### Answer: Cost\n\n    That is all.\n\n     ∞\n"), "That is all.\n\n ∞"),
    ];
    for (name, work, _) in &answers {
        scratch.write(&format!("in/{name}/double.md"), work.replace('\n', "\r\n"));
    }
    scratch
        .write("in/di/notes.txt", "More\n<i>here")
        .run(&["grade", "ex", "in", "--out", "marks"])
        .succeeded();
    for (name, _, shown) in answers {
        let (page, quotation) = (
            scratch.read(&format!("marks/students/{name}.html")),
            format!("<blockquote>{shown}</blockquote>"),
        );
        assert_holds(page.split_once(">Cost</a>").unwrap().1.split_once("<h2>").unwrap().0, &quotation);
        assert!(
            !page.contains("other prose") && !page.contains("<input") && !page.contains("<script"),
            "{page}"
        );
        assert_holds(&scratch.read("marks/questions/4.html"), &quotation);
    }
    assert_holds(&scratch.read("marks/students/di.html"), "notes.txt</h3><blockquote>More\n&lt;i&gt;here");
}

#[test]
fn code_has_the_documents_line_numbers_and_marks_an_error() {
    let scratch = literate();
    scratch
        .write("in/ada.md", MASTER.replace("2 * n", "true"))
        .write("in/bo.md", MASTER.replace("2 * n", "n div 0"));
    scratch.run(&["grade", "ex", "in", "--out", "marks"]).succeeded();
    for name in ["ada", "bo"] {
        let page = scratch.read(&format!("marks/students/{name}.html"));
        assert_holds(&page, "<div class=\"own faulty\" data-line=\"8\">Define twice");
        assert_holds(&page, "<div class=\"given\" data-line=\"10\">Execute");
    }
}

#[test]
fn what_most_of_the_class_has_is_nobodys_own() {
    let scratch = literate();
    let handed_out =
        MASTER.replace("Say why.", "Tell why.").replace("Writeln[$(twice n)]", "Writeln[\"\", $(twice n)]");
    for index in 0..5 {
        scratch
            .write(&format!("in/s{index}.md"), handed_out.replace("2 * n", &format!("n + n + 0 * {index}")));
    }
    scratch
        .edit("in/s0.md", "# Doubling", "# Doubling\n\nMine.")
        .run(&["grade", "ex", "in", "--out", "marks"])
        .succeeded();
    let page = scratch.read("marks/students/s0.html");
    assert_holds(&page, "<blockquote>Mine.</blockquote>");
    assert!(!page.contains("Given code is changed"), "{page}");
    assert!(!scratch.read("marks/code/s1.txt").contains("Execute"));
    assert_holds(&scratch.read("marks/code/s1.txt"), "0 * 1");
    let summary = scratch.read("marks/summary.html");
    assert_holds(&summary, "<b>5 of 5:</b> Given code is changed");
    assert_eq!(summary.matches("Given code is changed").count(), 1);
}
