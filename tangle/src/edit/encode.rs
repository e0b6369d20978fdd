//! Makes changes to a document's text in its bytes, whatever their encoding.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Splice;
use crate::decode::{declared_encoding, decode, encoding_of};
use crate::diagnostic::Findings;
use crate::{Document, Format};

/// Whether a browser, too, would read any character that is written into the document.
pub fn is_plainly_unicode(bytes: &[u8], format: Format) -> bool {
    let is_utf8 = match declared_encoding(bytes, format) {
        Some(declared) => declared == UTF_8,
        None => !bytes.is_ascii() || format != Format::Html,
    };
    Encoding::for_bom(bytes).is_some() || is_utf8 && str::from_utf8(bytes).is_ok()
}

/// If the document's encoding cannot hold the new text, all of it becomes UTF-8.
pub fn spliced(bytes: &[u8], document: &Document, splices: &[Splice]) -> Vec<u8> {
    let (mut text, mut copied) = (String::new(), 0);
    for splice in splices {
        text.extend([&document.text()[copied..splice.range.start], &splice.text]);
        copied = splice.range.end;
    }
    text += &document.text()[copied..];
    let in_place = in_own_encoding(bytes, document.format, splices);
    match decode(&in_place, document.format, &mut Findings::default()) {
        Ok(read) if read == text => in_place,
        // The byte order mark outranks a charset that the document declares.
        _ => format!("\u{feff}{text}").into_bytes(),
    }
}

fn in_own_encoding(bytes: &[u8], format: Format, splices: &[Splice]) -> Vec<u8> {
    let (mut encoding, bom) = encoding_of(bytes, format);
    let has_only_strays =
        str::from_utf8(bytes).is_err() && bytes.utf8_chunks().all(|it| it.valid().is_ascii());
    if encoding == UTF_8 && has_only_strays {
        encoding = WINDOWS_1252;
    }
    let (mut lengths, mut read, mut decoded) = (decoded_lengths(&bytes[bom..], encoding), bom, 0);
    let mut byte_at = |offset: usize| {
        while decoded < offset
            && let Some(length) = lengths.next()
        {
            (read, decoded) = (read + 1, decoded + length);
        }
        read
    };
    let (mut saved, mut copied) = (Vec::new(), 0);
    for splice in splices {
        saved.extend(&bytes[copied..byte_at(splice.range.start)]);
        saved.extend(encoded(&splice.text, encoding));
        copied = byte_at(splice.range.end);
    }
    saved.extend(&bytes[copied..]);
    saved
}

/// For each byte, how many bytes of text decoding it adds.
fn decoded_lengths<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Box<dyn Iterator<Item = usize> + 'a> {
    let mut decoder =
        if encoding == UTF_8 { WINDOWS_1252 } else { encoding }.new_decoder_without_bom_handling();
    let mut length_of = move |byte: u8| decoder.decode_to_utf8(&[byte], &mut [0; 16], false).2;
    if encoding != UTF_8 {
        return Box::new(bytes.iter().copied().map(length_of));
    }
    Box::new(bytes.utf8_chunks().flat_map(move |chunk| {
        let strays: Vec<usize> = chunk.invalid().iter().map(|&byte| length_of(byte)).collect();
        std::iter::repeat_n(1, chunk.valid().len()).chain(strays)
    }))
}

fn encoded(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(text).0.into_owned(),
    }
}
