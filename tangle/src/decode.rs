//! Bytes to text.

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, WINDOWS_1252};

use crate::diagnostic::Findings;
use crate::html::Page;
use crate::{Diagnostic, Format, binary, markdown};

/// With which ISO-2022-JP leaves ASCII.
const ESCAPE: u8 = 0x1b;

pub fn decode(bytes: &[u8], format: Format, findings: &mut Findings) -> Result<String, Diagnostic> {
    if let Some(error) = binary::by_signature(bytes) {
        return Err(error);
    }
    let mut text = match encoding_of(bytes, format) {
        (encoding, bom) if encoding == UTF_8 => decode_mostly_utf8(&bytes[bom..], findings),
        (encoding, bom) => decode_as(encoding, &bytes[bom..], findings),
    };
    if let Some(error) = binary::by_zeros(text.as_bytes()) {
        return Err(error);
    }
    // DOS tools end a file with Ctrl-Z.
    if text.ends_with('\x1a') {
        text.pop();
    }
    Ok(text)
}

/// The encoding, and the length of its byte order mark. A file that is said to be UTF-8 may have stray bytes.
pub fn encoding_of(bytes: &[u8], format: Format) -> (&'static Encoding, usize) {
    // An editor that saves as UTF-8 leaves an older declaration standing, and text in another
    // encoding is hardly ever valid UTF-8. ISO-2022-JP always is.
    let is_utf8 = str::from_utf8(bytes).is_ok();
    let declared = || declared_encoding(bytes, format).filter(|&it| it == ISO_2022_JP || !is_utf8);
    let may_be_other = !is_utf8 || bytes.contains(&ESCAPE);
    Encoding::for_bom(bytes).unwrap_or_else(|| (may_be_other.then(declared).flatten().unwrap_or(UTF_8), 0))
}

fn decode_as(encoding: &'static Encoding, bytes: &[u8], findings: &mut Findings) -> String {
    let (text, malformed) = encoding.decode_without_bom_handling(bytes);
    if malformed && let Some((at, lost)) = text.match_indices(char::REPLACEMENT_CHARACTER).next() {
        findings.warn(|| {
            Diagnostic::warning(format!(
                "this file says that it is {}, but not all of it is",
                encoding.name()
            ))
            .label(at..at + lost.len(), "the first character that could not be read")
            .help("Type the character again, and save the file as UTF-8.")
        });
    }
    text.into_owned()
}

/// Reads as UTF-8 what is UTF-8, and the rest as Windows-1252. A file with both gets a warning.
fn decode_mostly_utf8(bytes: &[u8], findings: &mut Findings) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    let mut first_stray = None;
    let mut has_utf8 = false;
    for chunk in bytes.utf8_chunks() {
        has_utf8 |= !chunk.valid().is_ascii();
        text.push_str(chunk.valid());
        let start = text.len();
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
        first_stray.get_or_insert(start..text.len());
    }
    if has_utf8 && let Some(place) = first_stray {
        findings.warn(|| {
            Diagnostic::warning("this file mixes UTF-8 with another encoding")
                .label(place, "not UTF-8, so read as Windows-1252")
                .help("Check this character and others like it, and save the file as UTF-8.")
        });
    }
    text
}

/// The encoding that a `<meta>` tag or an XML declaration names.
pub fn declared_encoding(bytes: &[u8], format: Format) -> Option<&'static Encoding> {
    const HEAD_BYTES: usize = 16 << 10;
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let declared = match format {
        Format::Html => Page::encoding_of(&head),
        Format::Markdown => Page::encoding_of(&markdown::html_in(&head)),
        _ => return None,
    };
    let in_xml_declaration = || {
        let (_, value) =
            head.trim_start().strip_prefix("<?xml")?.split('>').next()?.split_once("encoding")?;
        Encoding::for_label_no_replacement(value.split(['"', '\'']).nth(1)?.as_bytes())
    };
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    Some(declared.or_else(in_xml_declaration)?.output_encoding())
}
