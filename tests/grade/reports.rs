//! What `--out` writes, and what a terminal shows.

use crate::support::{MASTER, Scratch, assert_holds, program, tree, zip};

#[test]
fn names_and_output_stay_text_everywhere() {
    let scratch = Scratch::new();
    let program = |body| MASTER.replace("secret + secret.", &format!("Let n = secret. {body} %Define"));
    let markup = program("Writeln[\"<script>\", [char 27], \"[2J\"]. n");
    let download = zip(&[
        ("=1+1_1_assignsubmission_file/double.ast", program("2 * n").as_bytes()),
        ("<img src=x>\u{1b}, é_2_assignsubmission_file/double.ast", markup.as_bytes()),
    ]);
    let table =
        scratch.write("class.zip", download).run(&["grade", "ex", "class.zip", "--out", "marks"]).succeeded();

    assert_eq!(
        scratch.read("marks/gradebook.csv"),
        "\u{feff}name,id,email,score,max_score,late,status,file,notes,test: twice,test: small,test: large 7391\r\n\
         \"<img src=x>\\u{1b}, é\",2,,0,7,,graded,\"<img src=x>\\u{1b}, é_2_assignsubmission_file/double.ast\",,0,0,0\r\n\
         '=1+1,1,,7,7,,graded,'=1+1_1_assignsubmission_file/double.ast,,1,2,4\r\n"
    );
    let page = scratch.read("marks/summary.html");
    assert!(!page.contains("<script") && !page.contains("<img"));
    assert_holds(&page, "&lt;script&gt;");
    let files = tree(&scratch.path("marks"));
    assert!(files.iter().map(|(_, text)| text).chain([&table]).all(|text| !text.contains('\u{1b}')));
    for (name, _) in files.iter().filter(|(name, _)| name.starts_with("feedback/")) {
        assert_holds(&page, &format!("href=\"{name}\""));
    }
}

#[test]
fn namesakes_each_get_their_own_feedback() {
    let scratch = Scratch::new();
    scratch.write("a/Work.ast", program("2 * n")).write("b/work.ast", program("n"));
    scratch.run(&["grade", "ex", "a/Work.ast", "b/work.ast", "--out", "marks"]).succeeded();
    assert_holds(&scratch.read("marks/feedback/Work.txt"), "Score: 7 / 7\n");
    assert_holds(&scratch.read("marks/feedback/work_2.txt"), "Score: 0 / 7\n");
}

#[test]
fn a_report_never_replaces_a_submission() {
    let scratch = Scratch::new();
    scratch.write("summary.html", "<pre>%+ Execute.</pre>");
    assert_holds(&scratch.run(&["grade", "ex", "summary.html", "--out", "."]).refused(), "would overwrite");
    assert_eq!(scratch.read("summary.html"), "<pre>%+ Execute.</pre>");
}

#[test]
fn the_command_in_the_feedback_runs_that_test_again() {
    let scratch = Scratch::new();
    let feedback =
        scratch.write("work.ast", program("n")).run(&["grade", "ex", "work.ast", "--public"]).succeeded();
    assert_holds(&feedback, "Score: 0 / 3 on the public tests\n");
    let command = feedback.lines().filter_map(|line| line.strip_prefix("  astarte ")).next_back().unwrap();
    insta::assert_snapshot!(scratch.run(&command.split(' ').collect::<Vec<_>>()).succeeded());
}
