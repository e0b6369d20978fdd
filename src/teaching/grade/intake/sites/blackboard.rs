//! Blackboard names a file `<title>_<user>_attempt_2026-10-05-14-03-22_<file>`.
//!
//! Each attempt also has a receipt, whose name ends in `.txt` in place of `_<file>`. Its first line,
//! `Name: Ada Quill (aquill)`, gives the student's name, and shows where the title stops.

use std::collections::{BTreeSet, HashMap};

use regex::regex;

use super::super::names::is_number;
use super::super::reader::as_text;
use super::{Attempt, Claim, Claims, Content, Entry, Origin, Student};

const MOST_RECEIPT_BYTES: u64 = 1 << 20;

struct FileName<'a> {
    title_and_user: &'a str,
    /// `attempt`, in the course's language.
    attempt_word: &'a str,
    date: &'a str,
    /// A receipt has none.
    own_name: Option<&'a str>,
}

pub fn claims(entries: &[Entry]) -> Claims {
    let mut names: Vec<Option<FileName>> =
        entries.iter().map(|entry| if let [name] = &entry.path[..] { parse(name) } else { None }).collect();
    // If the word before the date varies, it is more likely to be each student's name.
    if names.iter().flatten().map(|name| name.attempt_word).collect::<BTreeSet<_>>().len() > 1 {
        names.fill_with(|| None);
    }
    let receipts: HashMap<&str, Student> =
        entries.iter().zip(&names).filter_map(|(entry, name)| read_receipt(entry, name.as_ref()?)).collect();
    let title = shared_title(names.iter().flatten().map(|name| name.title_and_user).collect());
    let claim = |name: &FileName| {
        let student = receipts.get(name.title_and_user).cloned();
        let user = name.title_and_user.get(title.len()..).unwrap_or_default();
        let is_guess = student.is_none() && name.title_and_user.matches('_').count() > 1;
        Claim {
            student: student.unwrap_or_else(|| Student::new(user, Some(user))),
            origin: Origin::Blackboard,
            attempt: Attempt { time: name.date.replace('-', "").parse().ok(), date: name.date.to_owned() },
            content: name.own_name.map_or(Content::Packaging, |name| Content::Work(vec![name.to_owned()])),
            doubt: is_guess.then_some("There is no receipt, so the user name may have been misread."),
            ..Claim::default()
        }
    };
    names.iter().map(|name| name.as_ref().map(claim)).collect()
}

pub fn fits(file_name: &str) -> bool {
    parse(file_name).is_some()
}

fn parse(file_name: &str) -> Option<FileName<'_>> {
    let found =
        regex!(r"^(.+?_.+?)_([^_0-9]+)_([0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(.+))$").captures(file_name)?;
    let part = |number| found.get(number).map(|part| part.as_str());
    Some(FileName { title_and_user: part(1)?, attempt_word: part(2)?, date: part(3)?, own_name: part(4) })
}

fn read_receipt<'a>(entry: &Entry, name: &FileName<'a>) -> Option<(&'a str, Student)> {
    let bytes = name.own_name.is_none().then(|| entry.read(MOST_RECEIPT_BYTES))?.ok()?;
    let text = as_text(&bytes);
    let (_label, person) = text.lines().next()?.split_once([':', '：'])?;
    let (full_name, user) = person.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    let is_theirs = name.title_and_user.ends_with(&format!("_{user}"));
    is_theirs.then(|| (name.title_and_user, Student::new(full_name.trim(), Some(user))))
}

/// The title and the `_` after it. Both it and a user's name may hold more of those.
fn shared_title(titles_and_users: BTreeSet<&str>) -> &str {
    let (Some(first), Some(last)) = (titles_and_users.first(), titles_and_users.last()) else { return "" };
    let mut titles = first.match_indices('_').map(|(at, _)| &first[..=at]);
    if first != last {
        return titles.rfind(|title| last.starts_with(title)).unwrap_or_default();
    }
    // With nothing to compare, cut off as little as could be a title, such as `Week 1_` or `week_1_`.
    let shortest = titles.next().unwrap_or_default();
    titles.rfind(|title| title.rsplit('_').nth(1).is_some_and(is_number)).unwrap_or(shortest)
}
