//! Compares the names on a roster with those of files and folders, which keep only some of their characters.

use std::collections::BTreeSet;

use regex::regex;
use unicode_normalization::UnicodeNormalization;

use super::super::cells::{folded, plain_id};

/// What one row of a roster calls a student.
pub struct Person {
    pub row: usize,
    pub name: String,
    pub ids: Vec<String>,
}

/// Whether `in_file` is what a site makes of the name `on_roster`.
pub fn is_same_name(on_roster: &str, in_file: &str) -> bool {
    // Saving in an old code page spoils the letters outside ASCII, so then only the rest are compared.
    let is_spoilt = on_roster.contains('?');
    let letters = |text: &str| {
        let mut letters: Vec<char> = folded(text).chars().collect();
        letters.retain(|letter| letter.is_alphabetic() && (letter.is_ascii() || !is_spoilt));
        // A site can put the family name first in one place and last in another.
        letters.sort_unstable();
        letters
    };
    letters(on_roster) == letters(in_file)
}

/// A group's name without what Moodle changes in a folder's name. It escapes the name as HTML and then
/// drops each `&`, so `Ina & Oto` becomes `Ina amp; Oto`.
pub fn as_in_folder(name: &str) -> String {
    let is_kept = |character: &char| !character.is_whitespace() && !"_&<>\"`|':\\/*?".contains(*character);
    let kept: String = name.nfc().filter(is_kept).collect();
    regex!(r"(?:amp|lt|gt|quot|apos|nbsp|#0?39);|\.\.+").replace_all(&kept, "").into_owned()
}

/// The row for work that came from no site, and is named as `102`, `bakerbob_102` or `Bob Baker (102)`.
///
/// Any letters beside the id must hold a part of that student's name. Otherwise a mistyped id, or the
/// copy's number in `week1 (2)`, would give one student another's mark.
pub fn row_by_id_in(file_name: &str, people: &[Person]) -> Result<usize, String> {
    let words = words(file_name);
    let (mut rows, mut stranger) = (BTreeSet::new(), None);
    for person in people {
        for rest in person.ids.iter().filter_map(|id| without(&words, id)) {
            if rest.is_empty() || holds_part_of(&rest, &person.name) {
                rows.insert(person.row);
            } else {
                stranger = Some(&person.name);
            }
        }
    }
    match (Vec::from_iter(rows).as_slice(), stranger) {
        ([row], _) => Ok(*row),
        ([], Some(name)) => Err(format!("its name has the id of {name}, but nothing of that name")),
        ([], None) => Err("it came from no site, and its name has no id from the roster".into()),
        _ => Err("its name fits several rows of the roster".into()),
    }
}

/// The runs of letters and of digits, in lower case and without leading zeros.
fn words(text: &str) -> Vec<String> {
    let text: String = text.to_lowercase().nfkc().collect();
    regex!(r"[0-9]+|[\p{L}\p{M}]+").find_iter(&text).map(|word| plain_id(word.as_str()).to_owned()).collect()
}

/// The other words run together, if `id` is among them.
fn without(all: &[String], id: &str) -> Option<String> {
    let id = Some(words(id)).filter(|id| !id.is_empty())?;
    let at = all.windows(id.len()).position(|run| run == id)?;
    Some(all[..at].concat() + &all[at + id.len()..].concat())
}

fn holds_part_of(text: &str, name: &str) -> bool {
    /// A shorter part, such as an initial or `de`, is in too many other words.
    const FEWEST_BYTES: usize = 3;
    let unaccented = |text: &str| text.nfd().filter(|it| it.is_alphanumeric()).collect::<String>();
    let (text, name_as_one) = (unaccented(text), unaccented(name));
    let mut parts = words(name).into_iter().map(|part| unaccented(&part));
    is_same_name(&name_as_one, &text)
        || parts.any(|part| part == text || part.len() >= FEWEST_BYTES && text.contains(&part))
}
