//! Any bytes as a class's download: somebody gets a row, and every submission opens or says why not.
#![no_main]

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use astarte::exercise::Exercise;
use astarte::teaching::grade::intake::Intake;
use astarte_fuzz::scratch_file;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// A checksum refuses nearly every changed zip, so other input is a listing to make one from:
/// `name=content;` for each file, and `name:content,` in a zip within it.
fn zipped(listing: &[u8], signs: &[[u8; 2]]) -> Vec<u8> {
    let [[is, and], inner_signs @ ..] = signs else { return listing.to_vec() };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for file in listing.split(|byte| byte == and) {
        let mut parts = file.splitn(2, |byte| byte == is);
        let (name, content) = (String::from_utf8_lossy(parts.next().unwrap()), parts.next().unwrap_or(&[]));
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        if zip.start_file(name.trim(), options).is_ok() {
            let signs = if name.ends_with(".zip") { inner_signs } else { &[] };
            zip.write_all(&zipped(content, signs)).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static EXERCISE: LazyLock<Exercise> = LazyLock::new(|| {
        Exercise::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples/change").as_ref()).unwrap()
    });
    let zip = if bytes.starts_with(b"PK") { bytes.to_vec() } else { zipped(bytes, &[*b"=;", *b":,"]) };
    let intake = Intake { document: EXERCISE.document(), one_student_each: false, reports: None };
    let class = intake.find(&scratch_file("class.zip", &zip)).unwrap();
    assert!(!class.is_empty());
    for mut submission in class {
        if let Ok(opened) = submission.open(&EXERCISE) {
            assert!(opened.programs.iter().all(|program| opened.files.contains_key(&program.own_name)));
        }
    }
});
