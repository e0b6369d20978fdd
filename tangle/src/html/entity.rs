//! Character references, such as `&lt;` and `&#60;`.

use encoding_rs::WINDOWS_1252;
use html5ever::data::NAMED_ENTITIES;

/// The references that people leave the `;` off, and still mean.
const MEANT_WITHOUT_SEMICOLON: [&str; 5] = ["&lt", "&gt", "&amp", "&quot", "&nbsp"];
/// More than the longest name of a character has.
const MAX_NAME_BYTES: usize = 32;

/// What the reference at the start of `text` stands for, and its length.
pub fn decode(text: &str) -> Option<(String, usize)> {
    if let Some(number) = text.strip_prefix("&#") {
        let (character, rest) = numeric(number)?;
        return Some((character.to_string(), text.len() - rest.len()));
    }
    let name = name_at(text);
    let spelling = match text[name.len()..].starts_with(';') {
        true => &text[..=name.len()],
        false => MEANT_WITHOUT_SEMICOLON.contains(&name).then_some(name)?,
    };
    Some((named(spelling)?, spelling.len()))
}

/// Whether a browser finds a reference at the start of `text` though it lacks a `;`, as in `&copy=2`.
pub fn browser_decodes(text: &str) -> bool {
    let name = name_at(text);
    (2..=name.len()).any(|length| named(&name[..length]).is_some())
}

/// Looks up a name. html5ever's table also lists every prefix of a name, with the value zero, and those are
/// skipped.
fn named(spelling: &str) -> Option<String> {
    let &(first, second) = NAMED_ENTITIES.get(&spelling[1..]).filter(|(first, _)| *first != 0)?;
    [first, second].into_iter().filter(|&code| code != 0).map(char::from_u32).collect()
}

/// The `&` that starts `text`, with the letters and digits after it.
fn name_at(text: &str) -> &str {
    let letters = text.bytes().skip(1).take(MAX_NAME_BYTES).take_while(u8::is_ascii_alphanumeric).count();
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
