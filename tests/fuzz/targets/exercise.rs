//! Any bytes as `exercise.toml`, and as a master document. What `assign` would write reads back.
#![no_main]

use std::sync::Once;

use astarte::exercise::manifest::{Audience, FILE_NAME, Manifest};
use astarte::exercise::{Exercise, handout};
use astarte_fuzz::scratch_file;
use astarte_tangle::Format;

/// The files that the seeds name.
fn write_neighbours() {
    for name in ["change.ast.md", "numbers.ast", "nqueens.ast.html", "in.txt", "out.txt"] {
        scratch_file(name, b"%+ Let one = 1.\n");
    }
    scratch_file("explain.ast", include_bytes!("../../../examples/nqueens/explain.ast"));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static NEIGHBOURS: Once = Once::new();
    NEIGHBOURS.call_once(write_neighbours);

    if handout::is_master(bytes, Format::Markdown) {
        let _ = handout::of(bytes, Format::Html);
    }
    let _ = handout::cut(bytes, Format::Text);
    match Exercise::load(&scratch_file(FILE_NAME, bytes)) {
        Ok(exercise) => {
            let files = exercise.export(Audience::Gradescope, b"").unwrap();
            let copy = Manifest::parse(str::from_utf8(&files[0].1).unwrap());
            assert_eq!(copy.map(|it| it.tests.len()).map_err(|it| it.message), Ok(exercise.tests.len()));
        }
        Err(error) => assert!(error.contains(FILE_NAME), "{error}"),
    }
});
