//! Any bytes as a sheet that a person edits, or as a class's record. What we write back means what was read.
#![no_main]

use std::collections::HashSet;
use std::io::Cursor;
use std::sync::LazyLock;

use astarte::exercise::Exercise;
use astarte::teaching::grade::choice;
use astarte::teaching::grade::grader::Grader;
use astarte::teaching::grade::intake::{Origin, Student, Unopened};
use astarte::teaching::grade::record::{Entry, Record};
use astarte::teaching::grade::report;
use astarte::teaching::grade::sheets::{Adjustments, Gradebook, Returned, Roster};
use astarte_fuzz::scratch_file;

/// Names and ids that a spreadsheet would change, and two namesakes.
const CLASS: [(&str, &str); 6] = [
    ("Ada Quill", "101"),
    ("Bo Marsh", "102"),
    ("Bo Marsh", "007"),
    ("=Cy", "12e34"),
    ("Zoë; \"Z\"", ""),
    ("Blue", ""),
];

/// The exercise that the stored folders of marks are for.
const MANIFEST: &str = r#"format = 1
title = "Doubling"
document = "double.ast"
test = [
    { name = "twice", points = 1, expression = "twice 4 == 8" },
    { name = "small", points = 2, input = "3", expected = "6" },
    { name = "large 7391", points = 4, input = "7391", expected = "14782", hidden = true },
]"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"{") {
        return check_record(bytes);
    }
    let class = CLASS.map(|(name, id)| Student {
        name: name.into(),
        id: (!id.is_empty()).then(|| id.into()),
        email: None,
    });
    check_adjustments(bytes, &class.each_ref());
    check_roster(bytes, &class);
    if let Ok(gradebook) = Gradebook::read(bytes) {
        assert!(
            gradebook.rows.iter().all(|row| row.tests.values().chain(&row.score).all(|it| it.is_finite()))
        );
    }
});

/// Adding the rows and columns that it lacks changes nobody's marks, and is needed only once.
fn check_adjustments(bytes: &[u8], class: &[&Student]) {
    let manual_tests = [("style".to_owned(), 3.0), ("comment".to_owned(), 1.5)];
    let Ok(typed) = Adjustments::read(bytes, &manual_tests, &[]) else { return };
    let (Ok(before), Some(extended)) = (typed.for_class(class), typed.extended(class)) else { return };
    let extended = Adjustments::read(&extended, &manual_tests, &[]).unwrap();
    let after = extended.for_class(class).unwrap();
    assert_eq!((before.each, before.unmatched), (after.each, after.unmatched));
    assert_eq!(extended.extended(class), None);
}

/// The upload is a table that a site can take, and its feedback stays inside the zip's folder.
fn check_roster(bytes: &[u8], class: &[Student]) {
    let Ok(roster) = Roster::read(bytes) else { return };
    let on_canvas = |student: &Student| Origin::Canvas {
        name_prefix: student.name.clone(),
        attachment_id: Some(900),
        anonymous: false,
    };
    let on_moodle = |Student { name, id, .. }: &Student| Origin::Moodle {
        folder_prefix: format!("{name}_{}_assignsubmission_file/", id.as_deref().unwrap_or_default()),
        known_group: id.is_none(),
    };
    for origins in [Vec::from_iter(class.iter().map(on_canvas)), class.iter().map(on_moodle).collect()] {
        let returned = |(student, origin)| Returned {
            student,
            origin,
            score: Some(3.5),
            feedback: "Good.",
            late_penalty: Some(1.0),
        };
        let returned = Vec::from_iter(class.iter().zip(&origins).map(returned));
        let Ok(uploads) = roster.uploads("Week 1", 7.0, &returned) else { continue };
        let mut seen = HashSet::new();
        for row in csv::Reader::from_reader(&uploads.csv[..]).into_records() {
            let row = Vec::from_iter(row.unwrap().iter().map(String::from));
            let is_typed = |word: &str| bytes.windows(word.len()).any(|it| it == word.as_bytes());
            assert!(
                ["inf", "NaN"].iter().all(|word| is_typed(word) || !row.iter().any(|it| it == word)),
                "{row:?}"
            );
            assert!(seen.insert(row), "a row is there twice");
        }
        let mut zip = zip::ZipArchive::new(Cursor::new(uploads.zip)).unwrap();
        assert!((0..zip.len()).all(|index| zip.by_index(index).unwrap().enclosed_name().is_some()));
    }
}

/// A record that opens is written as one that opens, and makes a gradebook with a row for each student.
fn check_record(bytes: &[u8]) {
    static EXERCISE: LazyLock<Exercise> = LazyLock::new(|| {
        scratch_file("double.ast", b"Define twice(?n) = 2 * n.");
        Exercise::load(&scratch_file("exercise.toml", MANIFEST.as_bytes())).unwrap()
    });
    let open = |bytes: &[u8]| {
        let path = scratch_file("marks/record/class.json", bytes);
        Record::open(path.ancestors().nth(2).unwrap(), &EXERCISE)
    };
    let Ok(record) = open(bytes) else { return };
    let mut grader = Grader::new(&EXERCISE);
    let assessment = |entry: &Entry| {
        let graded = serde_json::from_value(entry.grading["graded"].clone());
        let unopened = || choice::grade(&mut grader, None, &Err(Unopened::Ours(String::new())), None);
        entry.assessment(&EXERCISE, graded.ok().unwrap_or_else(unopened))
    };
    let class = Vec::from_iter(record.class.students.iter().map(assessment));
    let stems = Vec::from_iter(record.class.students.iter().map(|entry| entry.stem.as_str()));
    let files = HashSet::<String>::from_iter(stems.iter().map(|stem| stem.to_lowercase()));
    assert_eq!(files.len(), class.len(), "two students would share their feedback");
    let class = Vec::from_iter(&class);
    report::text(&EXERCISE, &class, "exercise".as_ref());
    let gradebook = Gradebook::read(report::gradebook(&EXERCISE, &class).as_bytes()).unwrap();
    assert!(gradebook.rows.iter().map(|row| row.score).eq(class.iter().map(|it| it.scorecard.score())));

    let (_, written) = record.write_with(Ok).unwrap();
    drop(record);
    assert_eq!(open(&written).unwrap().class.students.len(), class.len());
}
