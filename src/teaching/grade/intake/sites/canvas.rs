//! Canvas names a file `<name>[_LATE]_<user id>_<attachment id>_<file>`, or, when marking is anonymous,
//! `[LATE_]anon_<id>_<attachment id>_<file>`.
//!
//! People name files like that too. Taken for Canvas's, `hw_1_20261234_ada.ast` and
//! `hw_1_20261235_bo.ast` would be two uploads by one student, so the names must also make sense together.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::super::names::{has_program_name, is_named_as, is_number};
use super::super::reader::as_text;
use super::{Claim, Claims, Content, Entry, Origin, Student};

/// A number with no more digits than this is likelier to count teams, weeks or days than to be an id.
const SMALL_DIGITS: usize = 2;
/// How many more digits an attachment's id can be expected to have than a user's.
const MOST_EXTRA_DIGITS: usize = 3;
/// The id of a user from another of Canvas's databases is longer than this, since it starts with the
/// database's number. Its length says nothing of an attachment's.
const MOST_LOCAL_DIGITS: usize = 13;
/// One student hardly ever uploads more programs than this without the exercise's document.
const MOST_PROGRAMS: usize = 4;
const MOST_PROGRAM_BYTES: u64 = 1 << 20;

/// The files that have one name and id.
type Uploads<'a> = Vec<(&'a Entry, &'a Claim)>;

pub fn claims(entries: &[Entry], document: &str) -> Claims {
    let mut claims: Claims = entries.iter().map(claim_of).collect();
    let mut students: BTreeMap<_, Uploads> = BTreeMap::new();
    for (entry, claim) in entries.iter().zip(&claims) {
        if let Some(claim @ Claim { student, .. }) = claim {
            students.entry((&student.id, &student.name)).or_default().push((entry, claim));
        }
    }
    let (mixed, single): (Vec<Uploads>, Vec<Uploads>) =
        students.into_values().partition(|uploads| may_be_several_people(uploads, document));
    if !claims.iter().flatten().any(is_unmistakable) && !is_believable(&single, &mixed) {
        return entries.iter().map(|_| None).collect();
    }
    let doubted: HashSet<Option<String>> = mixed.iter().map(|it| it[0].1.student.id.clone()).collect();
    for claim in claims.iter_mut().flatten().filter(|claim| doubted.contains(&claim.student.id)) {
        claim.doubt =
            Some("These files were taken for one student's uploads to Canvas. Check that they are.");
    }
    claims
}

pub fn fits(file_name: &str) -> bool {
    claim(file_name).is_some()
}

/// A note for the students of a class that is not Canvas's, if most of its names look so.
pub fn resemblance(entries: &[Entry]) -> Option<&'static str> {
    (2 * entries.iter().filter_map(claim_of).count() > entries.len()).then_some(
        "The files are named as Canvas's are, but the numbers do not look like its ids. \
         Each file was taken for one student's.",
    )
}

fn claim_of(entry: &Entry) -> Option<Claim> {
    if let [file_name] = &entry.path[..] { claim(file_name) } else { None }
}

fn claim(file_name: &str) -> Option<Claim> {
    let words: Vec<&str> = file_name.split('_').collect();
    let anonymous_at = match words[..] {
        ["anon", ..] => Some(1),
        ["LATE", "anon", ..] => Some(2),
        _ => None,
    }
    .filter(|at| words.get(at + 1..).is_some_and(follows_an_id));
    let (before, [id, after @ ..]) = words.split_at(anonymous_at.or_else(|| place_of_id(&words))?) else {
        return None;
    };
    let (attachment_id, file) = match after {
        [number, file @ ..] if !file.is_empty() => (Some(number.parse().ok()?), file),
        _ => (None, after),
    };
    let name = before.iter().copied().filter(|word| *word != "LATE").collect::<Vec<_>>().join("_");
    Some(Claim {
        student: Student::new(&name, Some(id)),
        origin: Origin::Canvas { name_prefix: name, attachment_id, anonymous: anonymous_at.is_some() },
        late: before.contains(&"LATE"),
        upload: attachment_id.unwrap_or(0),
        content: if is_text_entry(file) { Content::TextEntry } else { Content::Work(vec![file.join("_")]) },
        ..Claim::default()
    })
}

/// Which word is the user's id. Of three numbers in a row, the first may end a group's name, as in
/// `team_1_106_9010_a.ast`, or the last may start the file's, as in `ada_106_9010_1_a.ast`.
fn place_of_id(words: &[&str]) -> Option<usize> {
    let is_id = |at: usize| is_number(words[at]) && follows_an_id(&words[at + 1..]);
    let first = (1..words.len()).find(|at| is_id(*at))?;
    if words[first - 1] == "LATE" || !is_id(first + 1) {
        return Some(first);
    }
    let [one, two, three] = [0, 1, 2].map(|offset| words[first + offset].len());
    let is_small = one <= SMALL_DIGITS && one < two;
    let ends_name = match is_text_entry(&words[first + 2..]) {
        _ if one > MOST_LOCAL_DIGITS => false,
        _ if two > MOST_LOCAL_DIGITS => three > SMALL_DIGITS,
        true => is_small,
        false => (is_small || one > two) && (two..=two + MOST_EXTRA_DIGITS).contains(&three),
    };
    Some(first + usize::from(ends_name))
}

fn follows_an_id(words: &[&str]) -> bool {
    is_text_entry(words) || matches!(words, [attachment, _, ..] if is_number(attachment))
}

fn is_text_entry(words: &[&str]) -> bool {
    matches!(words, ["text.html" | "link.html"])
}

/// Whether the name has something in it that only Canvas writes.
fn is_unmistakable(claim: &Claim) -> bool {
    claim.late || claim.work().is_none() || matches!(claim.origin, Origin::Canvas { anonymous: true, .. })
}

/// Whether most files go with one person, who has an id of their own that looks like one.
fn is_believable(single: &[Uploads], mixed: &[Uploads]) -> bool {
    let mut names_with: HashMap<_, usize> = HashMap::new();
    for uploads in single.iter().chain(mixed) {
        *names_with.entry(&uploads[0].1.student.id).or_default() += 1;
    }
    let is_sound = |uploads: &&Uploads| {
        let claim = uploads[0].1;
        let shares_name = mixed.iter().any(|other| other[0].1.student.name == claim.student.name);
        names_with[&claim.student.id] == 1 && !shares_name && !has_unlikely_numbers(claim)
    };
    let sound = single.iter().filter(is_sound).count();
    // Counting spare files, and not students, keeps a few odd names from outvoting a whole class.
    let spare_files: usize = mixed.iter().map(|uploads| uploads.len() - 1).sum();
    sound >= single.len() - sound + spare_files
}

/// A small number beside a much longer one is a week and a student's number, or a year and a month.
fn has_unlikely_numbers(claim: &Claim) -> bool {
    let id = claim.student.id.as_ref().map_or(0, String::len);
    let attachment = claim.upload.to_string().len();
    (id <= SMALL_DIGITS && attachment > SMALL_DIGITS + MOST_EXTRA_DIGITS)
        || (attachment <= SMALL_DIGITS && (attachment + 2..=MOST_LOCAL_DIGITS).contains(&id))
}

/// One student's uploads have different names, and one of them is plainly the main program.
fn may_be_several_people(uploads: &Uploads, document: &str) -> bool {
    let mut programs: Vec<(&Entry, &str)> =
        uploads.iter().filter_map(|(entry, claim)| Some((*entry, claim.work()?[0].as_str()))).collect();
    programs.retain(|(entry, name)| has_program_name(name) || entry.is_zip());
    let names: HashSet<&str> = programs.iter().map(|(_, name)| *name).collect();
    if names.len() < programs.len() {
        return true;
    }
    if programs.len() < 2 || names.iter().any(|name| is_named_as(name, document)) {
        return false;
    }
    let is_main = |entry: &Entry| {
        entry.is_zip()
            || entry.read(MOST_PROGRAM_BYTES).is_ok_and(|bytes| as_text(&bytes).contains("Execute"))
    };
    programs.len() > MOST_PROGRAMS || programs.iter().filter(|(entry, _)| is_main(entry)).count() != 1
}

#[cfg(test)]
mod tests {
    use super::claim;

    #[test]
    fn names() {
        for (name, expected) in [
            ("student_11_90_my_2_3_work.ast", "student|11|my_2_3_work.ast"),
            ("group_one_LATE_11_90_a.ast", "group_one|11|a.ast|late"),
            ("LATE_anon_Kp3xZ_90_1_2_a.ast", "anon|Kp3xZ|1_2_a.ast|late"),
            ("anon_Kp3xZ_link.html", "anon|Kp3xZ|"),
            ("student_11_text.html", "student|11|"),
            ("team_1_106_text.html", "team_1|106|"),
            ("team_12_106_9010_a.ast", "team_12|106|a.ast"),
            ("class_2026_106_9010_a.ast", "class_2026|106|a.ast"),
            ("team_3_LATE_10_900_1000_a.ast", "team_3|10|1000_a.ast|late"),
            ("ada_106_9010_1_a.ast", "ada|106|1_a.ast"),
            ("ada_106_9010_20261234_a.ast", "ada|106|20261234_a.ast"),
            ("pia_12340000000004103_8800130_20261234_a.ast", "pia|12340000000004103|20261234_a.ast"),
            ("team_1_12340000000004103_8800130_a.ast", "team_1|12340000000004103|a.ast"),
            ("class_2026_12340000000004103_text.html", "class_2026|12340000000004103|"),
            ("ada_106_12340000008800130_1_a.ast", "ada|106|1_a.ast"),
            ("ada_16_901_20261234_a.ast", "ada|16|20261234_a.ast"),
        ] {
            assert_eq!(claim(name).unwrap().summary(), expected);
        }
        for name in ["week_1_a.ast", "anon", "anon_", "LATE_anon", "a_1_2", "_"] {
            assert!(claim(name).is_none(), "{name}");
        }
    }
}
