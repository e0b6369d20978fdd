use astarte_tangle::Format::{Html, Markdown, Text};
use astarte_tangle::{Document, MAX_DOCUMENT_BYTES};

use crate::{STRINGS, check, check_told};

fn refusal(bytes: &[u8]) -> String {
    Document::read(bytes, Html, &STRINGS).unwrap_err().message
}

#[test]
fn a_byte_order_mark_decides() {
    let text = "\u{feff}%+ é♛𝄞";
    check(Text, text, "é♛𝄞\n");
    check(Text, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "é♛𝄞\n");
    check(Text, text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), "é♛𝄞\n");
}

#[test]
fn a_declared_charset_is_used() {
    check(Html, b"<META CHARSET=koi8-r>%+ \xc4\xc1", "да\n");
    check(Html, b"<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>%+ \x82\xa0", "あ\n");
    check(Html, b"<?xml version='1.0' encoding='ISO-8859-2'?>%+ \xb3", "ł\n");
}

#[test]
fn what_only_looks_like_a_declaration_is_not_used() {
    for decoy in [
        "<!-- <meta charset=iso-8859-2> -->",
        "<script>'<meta charset=iso-8859-2>'</script>",
        "<meta name=description content='charset=iso-8859-2'><link charset=iso-8859-2>",
        "<meta http-equiv=content-type content=charset>",
    ] {
        check(Html, [decoy.as_bytes(), b"<meta charset=koi8-r>%+ \xc4\xc1"].concat(), "да\n");
    }
    check(Markdown, b"Write `<meta charset=koi8-r>`.\n\n%+ \xe9", "é\n");
}

#[test]
fn a_stale_declaration_gives_way() {
    check(Html, "<meta charset=iso-8859-1>%+ é", "é\n");
    check(Html, b"<meta charset=utf-8>%+ \xe9", "é\n");
    check(Html, b"<meta charset=utf-16>%+ \xe9", "é\n");
}

#[test]
fn the_encoding_of_other_text_is_guessed() {
    check(Text, b"%+ \x93caf\xe9\x94 for 3 \x80\r\n\x1a", "“café” for 3 €\n");
    check(Text, b"%+ padded\x1a\x1a\x1a", "padded\n");
    check(Text, b"%+ \"\xd5\xee\xf0\xee\xf8\xee\"", "\"Хорошо\"\n");
    check(Text, b"%+ \"\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd\"", "\"こんにちは\"\n");
}

#[test]
fn damage_is_pointed_at() {
    check_told(Text, b"\xef\xbb\xbf%+ \xc3\xa9 \xe0", "é \u{fffd}\n", &[("UTF-8", "\u{fffd}")]);
    check_told(Text, b"\xff\xfe%\0+\0a\0\0\xd8", "a\u{fffd}\n", &[("UTF-16", "\u{fffd}")]);
}

#[test]
fn other_files_are_told_what_they_are() {
    let files: [(&[u8], &str); 9] = [
        (b"PK\x03\x04\x14\0word/document.xml", "Word document"),
        (b"PK\x03\x04\x14\0mimetypeapplication/vnd.oasis.opendocument.text", "OpenDocument"),
        (b"PK\x03\x04\x14\0queens.ast", "zip archive"),
        (b"%PDF-1.7\n%+ a", "PDF"),
        (b"{\\rtf1\\ansi\n%+ a}", "RTF"),
        (b"MIME-Version: 1.0\nContent-Transfer-Encoding: quoted-printable\n\n%+ a =3D b", "MHTML"),
        (b"%\0+\0 \0a\0", "UTF-16 without"),
        (b"\xff\xfe\0\0%\0\0\0", "UTF-32"),
        (b"%+ a\n\0\0\0", "binary data"),
    ];
    for (bytes, kind) in files {
        assert!(refusal(bytes).contains(kind), "{kind}: {}", refusal(bytes));
    }
}

#[test]
fn the_size_limit_holds_from_both_sides() {
    let mut bytes = b"%+ ".to_vec();
    bytes.resize(MAX_DOCUMENT_BYTES, b'a');
    assert_eq!(crate::read(&bytes, Text).tangle().unwrap().text().len(), MAX_DOCUMENT_BYTES - 2);
    bytes.push(b'a');
    assert!(refusal(&bytes).contains("16 MiB"));
}
