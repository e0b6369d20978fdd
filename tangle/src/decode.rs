//! Turns bytes into text, and back. Every file that astarte reads as text comes through [`decode`].

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

pub use crate::binary::{NotText, not_text};
use crate::html::Page;
use crate::{Format, markdown};

/// ISO-2022-JP switches to Japanese with this byte.
const ESCAPE: u8 = 0x1b;

/// A file's text, and how it was stored.
#[derive(Clone, Debug)]
pub struct Decoded {
    pub text: String,
    pub storage: Storage,
    /// Whether some bytes were not of the encoding. Each such place has become U+FFFD.
    pub is_damaged: bool,
}

/// How a file's text is stored, so that changed text can be stored in the same way.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub encoding: &'static Encoding,
    pub has_byte_order_mark: bool,
    format: Format,
}

/// The encoding is the first of these that applies: that of a byte order mark; UTF-8, if the bytes are valid
/// UTF-8; one that a page declares; chardetng's guess.
pub fn decode(bytes: &[u8], format: Format) -> Decoded {
    let (encoding, start) = Encoding::for_bom(bytes).unwrap_or_else(|| (encoding_of(bytes, format), 0));
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[start..]);
    // DOS tools end a file with Ctrl-Z, or pad it with several.
    let text = text.trim_end_matches('\x1a').to_owned();
    Decoded { text, storage: Storage { encoding, has_byte_order_mark: start > 0, format }, is_damaged }
}

fn encoding_of(bytes: &[u8], format: Format) -> &'static Encoding {
    // An editor that saves a page in another encoding leaves its declaration as it was. So the bytes overrule
    // a declaration about UTF-8, either way. Only ISO-2022-JP is valid UTF-8 without being meant so.
    if str::from_utf8(bytes).is_ok() {
        let is_japanese = bytes.contains(&ESCAPE) && declared_encoding(bytes, format) == Some(ISO_2022_JP);
        return if is_japanese { ISO_2022_JP } else { UTF_8 };
    }
    declared_encoding(bytes, format).filter(|&declared| declared != UTF_8).unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    })
}

impl Storage {
    /// UTF-8 with a byte order mark, which no program takes for anything else.
    pub const MARKED_UTF_8: Self = Self { encoding: UTF_8, has_byte_order_mark: true, format: Format::Text };
    /// What Windows calls "Unicode".
    pub const UTF_16: Self = Self { encoding: UTF_16LE, ..Self::MARKED_UTF_8 };

    /// Stores `text` in this way. If it would then be read as other text, it is stored as [`Self::MARKED_UTF_8`].
    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        let bytes = match self.encoding {
            encoding if encoding == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ if self.has_byte_order_mark => return marked.into_bytes(),
            encoding => encoding.encode(text).0.into_owned(),
        };
        if decode(&bytes, self.format).text == text { bytes } else { marked.into_bytes() }
    }
}

/// Whether a browser, too, would read any character that is written into the document.
pub(crate) fn is_plainly_unicode(bytes: &[u8], storage: Storage) -> bool {
    let browser_reads_utf8 = match declared_encoding(bytes, storage.format) {
        Some(declared) => declared == UTF_8,
        None => !bytes.is_ascii() || storage.format != Format::Html,
    };
    storage.has_byte_order_mark || browser_reads_utf8 && storage.encoding == UTF_8
}

/// The encoding that a `<meta>` tag or an XML declaration names.
fn declared_encoding(bytes: &[u8], format: Format) -> Option<&'static Encoding> {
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
