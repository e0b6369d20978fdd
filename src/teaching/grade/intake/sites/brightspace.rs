//! Brightspace names each attempt `10001-500001 - Ada Quill - Oct 5, 2026 1022 AM`, where the first number
//! is the student's. That is a folder, or is followed by ` - <file>`.

use regex::regex;

use super::super::names::is_number;
use super::{Attempt, Claim, Content, Entry, Origin, Student, Submission, share_out};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub fn read_download(entries: &[Entry]) -> Option<Vec<Submission>> {
    let work: Vec<Entry> = entries.iter().filter(|entry| entry.path != ["index.html"]).cloned().collect();
    share_out(&work, work.iter().map(|entry| claim(&entry.path)).collect())
}

pub fn claim(path: &[String]) -> Option<Claim> {
    (0..path.len()).find_map(|index| {
        let pieces: Vec<&str> = path[index].split(" - ").collect();
        let (id, _) =
            pieces[0].split_once('-').filter(|(user, folder)| is_number(user) && is_number(folder))?;
        // A name may have ` - ` in it too.
        let (at, attempt) = (2..pieces.len()).find_map(|at| Some((at, attempt(pieces[at])?)))?;
        let flat_name = Some(pieces[at + 1..].join(" - ")).filter(|name| !name.is_empty());
        Some(Claim {
            student: Student::new(&pieces[1..at].join(" - "), Some(id)),
            origin: Origin::Brightspace,
            attempt,
            content: Content::at(flat_name.into_iter().chain(path[index + 1..].iter().cloned()).collect()),
            ..Claim::default()
        })
    })
}

/// It is an attempt if `text` has a year and ends in a time, even in a language that we cannot read.
fn attempt(text: &str) -> Option<Attempt> {
    let found =
        regex!(r"(?i)^(.*[0-9]{4}.*)\s([0-9]{1,2})[:_.h]?([0-9]{2})\s*(?:([ap])\.?m\.?)?$").captures(text)?;
    let (hour, minute): (u64, u64) = (found[2].parse().ok()?, found[3].parse().ok()?);
    let hour = match found.get(4).map(|half| half.as_str()) {
        Some("a" | "A") => hour % 12,
        Some(_) => hour % 12 + 12,
        None => hour,
    };
    Some(Attempt {
        time: day(&found[1]).map(|day| day * 10_000 + hour * 100 + minute),
        date: text.to_owned(),
    })
}

/// `Oct 5, 2026`, `5 October 2026` or `2026-10-05`, as 20261005. `05-10-2026` could be either of two days.
fn day(date: &str) -> Option<u64> {
    let date = date.to_lowercase();
    let words = date.split(|character: char| !character.is_alphanumeric());
    let numbers: Vec<u64> =
        words.clone().filter_map(|word| word.parse::<u16>().ok().map(u64::from)).collect();
    let month = words.rev().find_map(|word| (1..).zip(MONTHS).find(|(_, month)| word.starts_with(month)));
    let (year, month, day) = match (month, &numbers[..]) {
        (Some((month, _)), &[day @ ..=31, year] | &[year, day @ ..=31]) => (year, month, day),
        (None, &[year @ 1000..=9999, month, day]) => (year, month, day),
        _ => return None,
    };
    Some(year * 10_000 + month * 100 + day)
}

#[cfg(test)]
mod tests {
    use super::attempt;

    #[test]
    fn times() {
        for (text, expected) in [
            ("Oct 5, 2026 1022 AM", Some(202610051022)),
            ("Oct 5, 2026 901 PM", Some(202610052101)),
            ("Sept 30, 2026 12:05 AM", Some(202609300005)),
            ("5 October, 2026 12_05\u{202f}p.m.", Some(202610051205)),
            ("2026-10-05 2359", Some(202610052359)),
            ("05-10-2026 1022", None),
            ("5 août 2026 1022", None),
        ] {
            assert_eq!(attempt(text).unwrap().time, expected, "{text}");
        }
    }
}
