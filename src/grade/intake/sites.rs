//! Reads whose work a file is from the way that Canvas, Moodle and Gradescope name their downloads.

use super::Student;

/// What a course site's path says.
#[derive(Debug, PartialEq)]
pub struct Claim {
    pub student: Student,
    pub late: bool,
    pub upload: u64,
    /// The path as the student uploaded it. It is empty for what is not work: a text entry or a link.
    pub path: Vec<String>,
}

/// `<name>[_LATE]_<user id>_<file id>_<file>`, where the name may be `[LATE_]anon`.
pub fn canvas(path: &[String]) -> Option<Claim> {
    let [file_name] = path else { return None };
    let words: Vec<&str> = file_name.split('_').collect();
    let is_wrapper = |rest: &[&str]| matches!(rest, ["text.html" | "link.html"]);
    let (before, id, upload, rest) = (1..words.len()).find_map(|at| match &words[at..] {
        [id, upload, rest @ ..] if is_number(id) && is_number(upload) && !rest.is_empty() => {
            Some((&words[..at], *id, upload.parse().unwrap_or(u64::MAX), rest))
        }
        [id, rest @ ..] if is_number(id) && is_wrapper(rest) => Some((&words[..at], *id, 0, rest)),
        _ => None,
    })?;
    if before.contains(&"assignsubmission") {
        // Moodle's, and the numbers are in the student's own name for the file.
        return None;
    }
    let name: Vec<&str> = before.iter().copied().filter(|word| *word != "LATE").collect();
    Some(Claim {
        student: Student::new(&name.join("_"), id),
        late: name.len() < before.len(),
        upload,
        path: if is_wrapper(rest) { Vec::new() } else { vec![rest.join("_")] },
    })
}

/// `<Full Name>_<id>_assignsubmission_<kind>`, as a folder or at the start of a file's name.
pub fn moodle(path: &[String]) -> Option<Claim> {
    path.iter().enumerate().find_map(|(index, part)| {
        let (owner, rest) = part.split_once("_assignsubmission_")?;
        let (name, id) = owner.rsplit_once('_').filter(|(_, id)| is_number(id))?;
        let (kind, flat_name) = rest.split_once('_').unwrap_or((rest, ""));
        let flat_name = Some(flat_name.to_owned()).filter(|name| !name.is_empty());
        let inner = flat_name.into_iter().chain(path[index + 1..].iter().cloned());
        let path = if kind == "file" { inner.collect() } else { Vec::new() };
        Some(Claim { student: Student::new(name, id), late: false, upload: 0, path })
    })
}

/// `submission_<n>/<file>`. The student is named after the folder, until the metadata says more.
pub fn gradescope(path: &[String]) -> Option<Claim> {
    let [folder, inner @ ..] = path else { return None };
    let number =
        folder.strip_prefix("submission_").filter(|number| is_number(number) && !inner.is_empty())?;
    Some(Claim { student: Student::new(folder, number), late: false, upload: 0, path: inner.to_vec() })
}

/// A file's name without the `-2` that Canvas, or the ` (2)` that a browser, adds to a later copy; and that number.
pub fn without_copy_number(name: &str) -> (String, u64) {
    let mut number = 0;
    let pieces: Vec<&str> = name
        .split('.')
        .map(|piece| {
            let suffixed =
                piece.strip_suffix(')').and_then(|piece| piece.rsplit_once('(')).or(piece.rsplit_once('-'));
            let Some((stem, digits)) = suffixed.filter(|(_, digits)| is_number(digits)) else { return piece };
            number = digits.parse().unwrap_or(u64::MAX);
            stem.trim_end()
        })
        .collect();
    (pieces.join("."), number)
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(site: fn(&[String]) -> Option<Claim>, path: &str) -> Option<String> {
        let Claim { student, late, path, .. } = site(&path.split('/').map(String::from).collect::<Vec<_>>())?;
        Some(format!("{}|{}|{late}|{}", student.name, student.id?, path.join("/")))
    }

    #[test]
    fn canvas_names() {
        for (path, expected) in [
            ("student_11_90_my_2_3_work.ast", Some("student|11|false|my_2_3_work.ast")),
            ("group_one_LATE_11_90_a.ast", Some("group_one|11|true|a.ast")),
            ("LATE_anon_11_90_a.ast", Some("anon|11|true|a.ast")),
            ("student_11_text.html", Some("student|11|false|")),
            ("student_LATE_11_90_link.html", Some("student|11|true|")),
            ("week_1_a.ast", None),
            ("S_7_assignsubmission_file_week_1_2_a.ast", None),
        ] {
            assert_eq!(read(canvas, path).as_deref(), expected);
        }
    }

    #[test]
    fn moodle_names() {
        for path in [
            "Student_One Ö_7_assignsubmission_file/a_b.ast",
            "Student_One Ö_7_assignsubmission_file_/a_b.ast",
            "course/Student_One Ö_7_assignsubmission_file_a_b.ast",
        ] {
            assert_eq!(read(moodle, path).as_deref(), Some("Student_One Ö|7|false|a_b.ast"));
        }
        assert_eq!(read(moodle, "S_7_assignsubmission_onlinetext/t.html").as_deref(), Some("S|7|false|"));
    }

    #[test]
    fn copy_numbers() {
        for (name, number) in
            [("a.ast.html", 0), ("a-1.ast.html", 1), ("a.ast-2.html", 2), ("a.ast (3).html", 3)]
        {
            assert_eq!(without_copy_number(name), ("a.ast.html".into(), number));
        }
    }
}
