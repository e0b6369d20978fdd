//! Moodle names a folder, or starts a file's name with, `<Full Name>_<id>_assignsubmission_<kind>`.
//!
//! For a team, the name and the id are the group's. Those who are in no group have a folder with no id.

use super::super::names::is_number;
use super::{Claim, Claims, Content, Entry, Origin, Student};

const INFIX: &str = "_assignsubmission_";

pub fn claims(entries: &[Entry]) -> Claims {
    let mut claims: Claims = entries.iter().map(|entry| claim(&entry.path)).collect();
    // An assignment is for teams or it is not, so one group shows that all are.
    let has_teams = claims.iter().flatten().any(|claim| claim.student.id.is_none());
    for claim in claims.iter_mut().flatten() {
        if let Origin::Moodle { known_group, .. } = &mut claim.origin {
            *known_group = has_teams;
        }
    }
    claims
}

pub fn claim(path: &[String]) -> Option<Claim> {
    let (index, (owner, rest)) =
        path.iter().enumerate().find_map(|(index, part)| Some((index, part.split_once(INFIX)?)))?;
    let student = match owner.rsplit_once('_') {
        Some((name, id)) if is_number(id) => Student::new(&unescaped(name), Some(id)),
        _ => Student::new(owner, None),
    };
    let (kind, flat_name, ending) = match rest.split_once('_') {
        // Someone has zipped the student's folder.
        None if rest.starts_with("file.") => ("file", Some(rest.to_owned()), "/"),
        None => (rest, None, "/"),
        Some((kind, "")) => (kind, None, "_/"),
        Some((kind, name)) => (kind, Some(name.to_owned()), "_"),
    };
    let own_path = flat_name.into_iter().chain(path[index + 1..].iter().cloned()).collect();
    let folder_prefix = format!("{owner}{INFIX}file{ending}");
    Some(Claim {
        origin: Origin::Moodle { folder_prefix, known_group: student.id.is_none() },
        student,
        content: if kind == "file" { Content::at(own_path) } else { Content::TextEntry },
        ..Claim::default()
    })
}

/// Moodle escapes a group's name as HTML, and then drops each `&`.
fn unescaped(name: &str) -> String {
    name.replace("amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::{Origin, claim};

    #[test]
    fn names() {
        for (path, expected, prefix) in [
            ("A_B Ö_7_assignsubmission_file/a_b.ast", "A_B Ö|7|a_b.ast", "A_B Ö_7_assignsubmission_file/"),
            ("A_7_assignsubmission_file_/x/a.ast", "A|7|x/a.ast", "A_7_assignsubmission_file_/"),
            ("course/A_7_assignsubmission_file_1_2_a.ast", "A|7|1_2_a.ast", "A_7_assignsubmission_file_"),
            ("A_7_assignsubmission_file.zip", "A|7|file.zip", "A_7_assignsubmission_file/"),
            ("A_7_assignsubmission_onlinetext/t.html", "A|7|", "A_7_assignsubmission_file/"),
            ("Ramp;D_7_assignsubmission_file/a.ast", "R&D|7|a.ast", "Ramp;D_7_assignsubmission_file/"),
            ("No group_assignsubmission_file/a.ast", "No group|-|a.ast", "No group_assignsubmission_file/"),
        ] {
            let claim = claim(&path.split('/').map(String::from).collect::<Vec<_>>()).unwrap();
            assert_eq!(claim.summary(), expected);
            let known_group = claim.student.id.is_none();
            assert_eq!(claim.origin, Origin::Moodle { folder_prefix: prefix.into(), known_group });
        }
    }
}
