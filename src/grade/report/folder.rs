//! Writes the folder that `--out` names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::feedback::{self, Rerun};
use super::{data, summary};
use crate::exercise::Exercise;
use crate::grade::GRADEBOOK;
use crate::grade::marks::Marked;
use crate::{files, terminal};

/// How many characters of a name or an id go into a file's name.
const LONGEST_NAME: usize = 25;

/// Writes the gradebook, the summary and each student's feedback, over none of `arguments`.
pub fn write_folder(
    folder: &Path,
    exercise: &Exercise,
    class: &[Marked],
    arguments: &[PathBuf],
) -> Result<(), String> {
    let feedback_files = feedback_files(class);
    let mut outputs = vec![
        // Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        (GRADEBOOK, format!("\u{feff}{}", data::gradebook(exercise, class))),
        ("summary.html", summary::page(exercise, class, &feedback_files)),
    ];
    for (file, marked) in feedback_files.iter().zip(class) {
        outputs.push((file, feedback::feedback(exercise, marked, &Rerun::in_handout(exercise, marked))));
    }
    let outputs: Vec<_> =
        outputs.into_iter().map(|(name, text)| (folder.join(name), text.into_bytes())).collect();
    files::write_all(&outputs, &[&exercise.sources(), arguments].concat())?;
    if let [first, rest @ ..] = &files::strays(&folder.join("feedback"), &outputs)[..] {
        let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        terminal::report_warning(format!(
            "feedback is left from an earlier grading: {}{more}",
            first.display()
        ));
    }
    Ok(())
}

/// A name for each student's file that is safe in a link and on any system, and like no other.
fn feedback_files(class: &[Marked]) -> Vec<String> {
    let (mut taken, mut copies) = (HashSet::new(), HashMap::new());
    let file = |marked: &Marked| {
        let student = &marked.student;
        let parts = [Some(&student.name), student.id.as_ref()].into_iter().flatten();
        let safe = |c: char| if c.is_alphanumeric() { c } else { '-' };
        let parts: Vec<String> =
            parts.map(|part| part.chars().take(LONGEST_NAME).map(safe).collect()).collect();
        let stem = parts.join("_").trim_matches(['-', '_']).to_owned();
        let stem = if stem.is_empty() || is_device(&stem) { format!("student-{stem}") } else { stem };
        let (mut name, copies) = (stem.clone(), copies.entry(stem.to_lowercase()).or_insert(1));
        while !taken.insert(name.to_lowercase()) {
            *copies += 1;
            name = format!("{stem}_{copies}");
        }
        format!("feedback/{name}.txt")
    };
    class.iter().map(file).collect()
}

/// Windows keeps these names for itself.
fn is_device(stem: &str) -> bool {
    let stem = stem.to_lowercase();
    matches!(
        stem.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    )
}
