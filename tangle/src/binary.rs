//! Tells a file that is not a document what it is.

use encoding_rs::{Encoding, UTF_8};

use crate::Diagnostic;

const SAVE_AS: &str = "Save it as a web page (HTML) or as plain text, and use that file.";
const USE_ORIGINAL: &str = "Use the HTML, Markdown or text file that it was made from.";
const UNPACK: &str = "Unpack it, and use the document inside.";
const SAVE_AS_HTML: &str = "Save the page as \"HTML only\" or \"Web Page, Filtered\", and use that file.";
const SAVE_AS_UTF8: &str = "Save it as UTF-8.";

/// How a kind of file starts, what to call it, and what to do about it.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"%PDF-", "a PDF document", USE_ORIGINAL),
    (b"%!PS", "a PostScript document", USE_ORIGINAL),
    (b"{\\rtf", "a rich text (RTF) document", SAVE_AS),
    (b"\xd0\xcf\x11\xe0", "a Word or other Office document (.doc)", SAVE_AS),
    (b"bplist0", "a Safari web archive or other property list", SAVE_AS_HTML),
    (b"From: <Saved by ", "a web archive (MHTML)", SAVE_AS_HTML),
    (b"\x1f\x8b", "a gzip archive", UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (b"Rar!\x1a", "a RAR archive", UNPACK),
    (b"\x89PNG", "a PNG image", USE_ORIGINAL),
    (b"\xff\xd8\xff", "a JPEG image", USE_ORIGINAL),
    (b"GIF87a", "a GIF image", USE_ORIGINAL),
    (b"GIF89a", "a GIF image", USE_ORIGINAL),
    (b"\x7fELF", "a compiled program", USE_ORIGINAL),
    (b"\xcf\xfa\xed\xfe", "a compiled program", USE_ORIGINAL),
    (b"MZ\x90\0", "a compiled program", USE_ORIGINAL),
    (b"\0\x05\x16\x07", "a macOS resource file", "Use the file of the same name without `._`."),
    (b"\xff\xfe\0\0", "text in UTF-32", SAVE_AS_UTF8),
    (b"\0\0\xfe\xff", "text in UTF-32", SAVE_AS_UTF8),
];

/// A name found inside a zip archive, and what that makes the archive.
const ZIP_MEMBERS: &[(&str, &str)] = &[
    ("word/document", "a Word document (.docx)"),
    ("opendocument.text", "an OpenDocument text (.odt)"),
    ("Index/Document.iwa", "a Pages document"),
];

/// What a file is, if it is not plain text.
pub struct NotText {
    /// Such as "a PDF document".
    pub kind: &'static str,
    help: &'static str,
    /// The line of the first zero byte, if that is all that is known.
    line_with_zero: Option<usize>,
}

/// `None` for a file that can be decoded as text.
pub fn not_text(bytes: &[u8]) -> Option<NotText> {
    by_signature(bytes).or_else(|| by_zeros(bytes))
}

impl NotText {
    pub(crate) fn into_error(self) -> Diagnostic {
        let error =
            Diagnostic::error(format!("this file is {}, which cannot be read as a program", self.kind));
        let note =
            self.line_with_zero.map(|line| format!("Line {line} holds a zero byte, which no text does."));
        note.into_iter().fold(error.help(self.help), Diagnostic::note)
    }
}

fn by_signature(bytes: &[u8]) -> Option<NotText> {
    let holds = |text: &str| memchr::memmem::find(bytes, text.as_bytes()).is_some();
    if bytes.starts_with(b"PK\x03\x04") {
        let document = ZIP_MEMBERS.iter().find(|(member, _)| holds(member));
        return Some(document.map_or(refusal("a zip archive", UNPACK), |(_, kind)| refusal(kind, SAVE_AS)));
    }
    if bytes.starts_with(b"MIME-Version:") && holds("quoted-printable") {
        return Some(refusal("a web archive (MHTML) or an email", SAVE_AS_HTML));
    }
    let (_, kind, help) = SIGNATURES.iter().find(|(signature, ..)| bytes.starts_with(signature))?;
    Some(refusal(kind, help))
}

/// No text holds the character zero.
fn by_zeros(bytes: &[u8]) -> Option<NotText> {
    if let Some((utf_16, _)) = Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != UTF_8) {
        return by_zeros(utf_16.decode_with_bom_removal(bytes).0.as_bytes());
    }
    let first = memchr::memchr(0, bytes)?;
    let pairs = bytes.chunks_exact(2).take(256);
    let half_zero = pairs.clone().filter(|pair| (pair[0] == 0) != (pair[1] == 0)).count();
    if half_zero * 10 > pairs.len() * 9 {
        return Some(refusal("text in UTF-16 without a byte order mark", SAVE_AS_UTF8));
    }
    let line_with_zero = Some(1 + memchr::memchr_iter(b'\n', &bytes[..first]).count());
    Some(NotText { line_with_zero, ..refusal("binary data", "Use an HTML, Markdown or text file.") })
}

fn refusal(kind: &'static str, help: &'static str) -> NotText {
    NotText { kind, help, line_with_zero: None }
}
