//! What one cell means, after a spreadsheet has had its way with it.

use astarte_lang::wording::printable_line;
use regex::regex;
use unicode_normalization::UnicodeNormalization;

use crate::teaching::grade::intake::is_number;

const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];
/// Excel saves a longer number as `1.23457E+11`.
const MOST_DIGITS_KEPT: usize = 11;
/// Far above any mark, and so far below infinity that no sum or scaling of marks reaches that.
pub const LARGEST_NUMBER: f64 = 1e12;

/// Text as one line of a cell. A spreadsheet would run text that starts like a formula, so that gets an
/// apostrophe before it.
pub fn as_text(text: &str) -> String {
    format!("{}{}", guard_for(text), printable_line(text))
}

fn guard_for(text: &str) -> &'static str {
    if text.trim_start().starts_with(FORMULA_STARTS) { "'" } else { "" }
}

/// As [`as_text`], for a name or an id that must be known again. A spreadsheet would save `1-2` or
/// `Mar 5` as a date, and `12e34` as a number.
pub fn as_label(text: &str) -> String {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let letters: String = text.to_lowercase().chars().filter(|character| character.is_alphabetic()).collect();
    let could_be_value =
        matches!(&*letters, "" | "e" | "am" | "pm") || MONTHS.iter().any(|it| letters.starts_with(it));
    let is_kept = text.len() <= MOST_DIGITS_KEPT && is_number(text);
    match could_be_value && !is_kept && text.contains(|character: char| character.is_ascii_digit()) {
        true => format!("'{}", printable_line(text)),
        false => as_text(text),
    }
}

/// Without the space around it, or the apostrophe that keeps it text.
pub fn bare(cell: &str) -> &str {
    cell.trim_start_matches(|first: char| first == '\'' || first.is_whitespace()).trim_end()
}

/// Text of any number of lines, as [`prose`] reads it back.
pub fn as_prose(text: &str) -> String {
    format!("{}{}", guard_for(text), text.trim())
}

/// Typed prose, in which an apostrophe at the start may be a quotation mark.
pub fn prose(cell: &str) -> String {
    let text = if bare(cell).starts_with(FORMULA_STARTS) { bare(cell) } else { cell.trim() };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// For comparing headers and names: in lower case, with no spaces or underscores, and one spelling of
/// each accent.
pub fn folded(cell: &str) -> String {
    bare(cell).to_lowercase().nfkc().filter(|it| !it.is_whitespace() && *it != '_').collect()
}

/// An id without the zeros before it, which a spreadsheet drops, or a `.0` after it, which one adds.
pub fn plain_id(cell: &str) -> &str {
    let id = bare(cell);
    let whole = match id.split_once(['.', ',']) {
        Some((whole, zeros)) if zeros.len() <= 2 && zeros.bytes().all(|digit| digit == b'0') => whole,
        _ => id,
    };
    if is_number(whole) { &whole[whole.find(|digit| digit != '0').unwrap_or(whole.len() - 1)..] } else { id }
}

/// A number with either decimal mark, or `None` for an empty cell. The error completes "`cell` ...".
///
/// `1,500` has two meanings, so it is read only if `,` is the sheet's `decimal_sign`; and so for `1.500`.
pub fn number(cell: &str, decimal_sign: char) -> Result<Option<f64>, String> {
    let text = bare(cell);
    if text.is_empty() {
        return Ok(None);
    }
    let (sign, size) = match text.strip_prefix(['-', '−', '–']) {
        Some(size) => (-1.0, size.trim_start()),
        None => (1.0, text.strip_prefix('+').unwrap_or(text).trim_start()),
    };
    let size = &*without_grouping(size);
    // A cell in scientific format is saved as `3.5E+00`.
    let (digits, exponent) = size.split_once('E').unwrap_or((size, "0"));
    let (whole, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
    let value = format!("{whole}.{fraction}e{exponent}").parse::<f64>().ok();
    let Some(value) = value.filter(|value| value.is_finite() && is_number(&[whole, fraction].concat()))
    else {
        return Err("is not a number".into());
    };
    if value > LARGEST_NUMBER {
        return Err("is too large for a mark".into());
    }
    let could_be_thousands = fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    if could_be_thousands && digits == size && !size.contains(decimal_sign) {
        return Err(format!("could be {whole}{fraction} or {value}; write {whole}{fraction} or {size}0"));
    }
    // Adding zero turns -0 into 0.
    Ok(Some(sign * value + 0.0))
}

/// `1,000.50`, `1.000,50` or `1 000,50` without the signs between its thousands. The decimal mark, which is
/// another sign, shows what they are.
fn without_grouping(size: &str) -> String {
    let grouped = regex!(r"^([1-9][0-9]{0,2}(?:[.,'’\s][0-9]{3})+)([.,])([0-9]+)$").captures(size);
    match grouped.map(|found| found.extract().1) {
        Some([whole, mark, fraction]) if !whole.contains(mark) => {
            whole.replace(|it: char| !it.is_ascii_digit(), "") + mark + fraction
        }
        _ => size.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(["=1+1", " @x", "\t=1\n", "Ada"].map(as_text), ["'=1+1", "' @x", "'\\t=1\\n", "Ada"]);
        for label in ["1-2", "Mar 5", "12e34", "123456789012", "=1"] {
            assert_eq!(as_label(label), format!("'{label}"));
        }
        for label in ["007", "Mary", "Team 1", "Kp3xZ", ""] {
            assert_eq!(as_label(label), label);
        }
    }

    #[test]
    fn numbers() {
        for (cell, value) in [
            ("+2", 2.0),
            ("3,5E+01", 35.0),
            (" '-1,5 ", -1.5),
            ("− .5", -0.5),
            ("1.125", 1.125),
            ("0,125", 0.125),
            ("1,000.50", 1000.5),
            ("1.000,500", 1000.5),
            ("1\u{202f}000,50", 1000.5),
        ] {
            assert_eq!(number(cell, '.'), Ok(Some(value)));
        }
        for cell in ["NaN", "inf", "1e3", "10%", "-", ".", "1.2.3", "3/4", "--1", "1,500", &"9".repeat(400)] {
            assert!(number(cell, '.').is_err(), "{cell}");
        }
        assert_eq!(number("-1E12", '.'), Ok(Some(-LARGEST_NUMBER)));
        assert_eq!(number("-1E308", '.'), Err("is too large for a mark".into()));
    }

    #[test]
    fn ids() {
        assert_eq!(
            ["007", "'7.0", "7,00", "000", "0a", "7.5"].map(plain_id),
            ["7", "7", "7", "0", "0a", "7.5"]
        );
    }
}
