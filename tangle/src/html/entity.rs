//! Character references, such as `&lt;` and `&#60;`.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use htmlize::{ENTITIES, ENTITY_MAX_LENGTH};

/// The references that people leave the `;` off, and still mean.
const MEANT_WITHOUT_SEMICOLON: [&str; 5] = ["&lt", "&gt", "&amp", "&quot", "&nbsp"];

/// What the reference at the start of `text` stands for, and its length.
pub fn decode(text: &str) -> Option<(Cow<'static, str>, usize)> {
    if let Some(number) = text.strip_prefix("&#") {
        let (character, rest) = numeric(number)?;
        return Some((character.to_string().into(), text.len() - rest.len()));
    }
    let name = name_at(text);
    let spelling = match text[name.len()..].starts_with(';') {
        true => &text[..=name.len()],
        false => MEANT_WITHOUT_SEMICOLON.contains(&name).then_some(name)?,
    };
    let value = str::from_utf8(ENTITIES.get(spelling.as_bytes())?).ok()?;
    Some((value.into(), spelling.len()))
}

/// Whether a browser finds a reference at the start of `text` though it lacks a `;`, as in `&copy=2`.
pub fn browser_decodes(text: &str) -> bool {
    let name = name_at(text).as_bytes();
    (2..=name.len()).any(|length| ENTITIES.contains_key(&name[..length]))
}

/// The `&` that starts `text`, with the letters and digits after it.
fn name_at(text: &str) -> &str {
    let letters = text.bytes().skip(1).take(ENTITY_MAX_LENGTH).take_while(u8::is_ascii_alphanumeric).count();
    &text[..=letters]
}

fn numeric(text: &str) -> Option<(char, &str)> {
    let (radix, text) = text.strip_prefix(['x', 'X']).map_or((10, text), |digits| (16, digits));
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()));
    if digits.is_empty() {
        return None;
    }
    let character = match u32::from_str_radix(digits, radix) {
        // Browsers read these as Windows-1252, and old word processors rely on it.
        Ok(code @ 0x80..=0x9f) => WINDOWS_1252.decode_without_bom_handling(&[code as u8]).0.chars().next(),
        Ok(0) | Err(_) => None,
        Ok(code) => char::from_u32(code),
    };
    Some((character.unwrap_or(char::REPLACEMENT_CHARACTER), rest.strip_prefix(';').unwrap_or(rest)))
}
