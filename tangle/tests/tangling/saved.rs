//! One program, as tools save it. LibreOffice, Pygments and Chromium wrote their files; the others
//! imitate their tools.

use std::fs;
use std::path::Path;

use astarte_tangle::Format;

const CODE: &str = r#"Execute
  Writeln["<td>café  &lt;</td>", "a string long enough to be wrapped"]. %% and a remark
  If a<b and c>d then
    <false>
  %If
%Execute
"#;

macro_rules! saved_by {
    ($($test:ident: $file:literal,)*) => {$(
        #[test]
        fn $test() {
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tangling/saved").join($file);
            crate::check(Format::of_path(&path), fs::read(&path).unwrap(), CODE);
        }
    )*};
}

saved_by! {
    text_editor: "clean.txt",
    chromium: "chromium.html",
    google_docs: "google-docs.html",
    libreoffice: "libreoffice.html",
    pygments: "pygments.html",
    textedit: "textedit.html",
    vs_code: "vs-code.html",
    word: "word.html",
}
