//! Sends marks and feedback back to a course site, by way of the sheet of students that the site exports.
//!
//! An upload has rows only for the students whom we mark, so that it cannot wipe anyone else's mark.

mod canvas;
mod moodle;
mod names;
mod steps;
#[cfg(test)]
mod tests;
mod worksheet;

use std::collections::{BTreeMap, HashMap};

use super::sheet::{self, Row, Sheet};
use crate::system::archive::zipped;
use crate::teaching::grade::intake::{Origin, Student};

const NOT_A_ROSTER: &str = "this is neither a Canvas gradebook export, whose columns start with Student, ID and \
    Section, nor a Moodle grading worksheet, whose rows start with an identifier such as \"Participant 501\"";

/// A course site's sheet of students.
pub struct Roster(Site);

enum Site {
    Canvas(canvas::Gradebook),
    Moodle(worksheet::Worksheet),
}

/// What goes back to one student or group.
pub struct Returned<'a> {
    pub student: &'a Student,
    pub origin: &'a Origin,
    /// With none, the site's mark is left alone, and no feedback is sent.
    pub score: Option<f64>,
    pub feedback: &'a str,
    /// If the site counts the work as late, the points that the score has lost for that, which may be 0.
    pub late_penalty: Option<f64>,
}

#[derive(Debug)]
pub struct Uploads {
    /// The marks.
    pub csv: Vec<u8>,
    /// The feedback.
    pub zip: Vec<u8>,
    /// Who is on the roster and handed in nothing.
    pub absent: Vec<String>,
    /// Each student who has no row of their own on the roster, with the reason.
    pub unmatched: Vec<String>,
    pub warnings: Vec<String>,
    /// What to do, in order, so that the site takes every mark as it is.
    pub steps: Vec<String>,
}

impl Uploads {
    pub const SCORES: &str = "upload.csv";
    pub const FEEDBACK: &str = "upload.zip";
}

impl Returned<'_> {
    fn is_anonymous(&self) -> bool {
        matches!(self.origin, Origin::Canvas { anonymous: true, .. })
    }
}

impl Roster {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        if let Some(sheet) = Sheet::read(bytes, canvas::find_header)? {
            return Ok(Self(Site::Canvas(canvas::Gradebook::new(sheet)?)));
        }
        let sheet = Sheet::read(bytes, worksheet::find_header)?.ok_or(NOT_A_ROSTER)?;
        Ok(Self(Site::Moodle(worksheet::Worksheet::new(sheet)?)))
    }

    /// The files to upload for the exercise `title`, whose scores are out of `max_score`.
    pub fn uploads(&self, title: &str, max_score: f64, class: &[Returned]) -> Result<Uploads, String> {
        let upload = match &self.0 {
            Site::Canvas(gradebook) => gradebook.fill_in(title, max_score, class)?,
            Site::Moodle(worksheet) => moodle::fill_in(worksheet, max_score, class)?,
        };
        let UploadBuilder { rows, feedback, absent, unmatched, warnings, steps } = upload;
        let zip = zipped(&feedback, &[])?;
        Ok(Uploads { csv: sheet::to_csv(&rows, b',').into_bytes(), zip, absent, unmatched, warnings, steps })
    }

    /// For each piece of work, whether the roster says that it is a draft. Only Moodle has drafts.
    pub fn drafts(&self, class: &[(&Student, &Origin)]) -> Vec<bool> {
        match &self.0 {
            Site::Canvas(_) => vec![false; class.len()],
            Site::Moodle(worksheet) => moodle::drafts(worksheet, class),
        }
    }
}

/// [`Uploads`], before its files are turned into bytes.
#[derive(Default)]
struct UploadBuilder<'a> {
    rows: Vec<Row>,
    /// By its name in the zip.
    feedback: BTreeMap<String, &'a str>,
    absent: Vec<String>,
    unmatched: Vec<String>,
    warnings: Vec<String>,
    steps: Vec<String>,
}

/// For each row of the roster that someone's work claims: that work, or `None` if several claim the row.
type Owners<'a> = HashMap<usize, Option<&'a Returned<'a>>>;

impl<'a> UploadBuilder<'a> {
    /// Matches the class to the roster, and names those who cannot be. `rows_of` gives a reason if not.
    ///
    /// Fails if nobody matches, which means that the roster is another course's or another site's.
    fn assign_rows(
        &mut self,
        class: &'a [Returned],
        rows_of: impl Fn(&Returned) -> Result<Vec<usize>, String>,
    ) -> Result<Owners<'a>, String> {
        let found: Vec<_> = class.iter().map(|work| (work, rows_of(work))).collect();
        let mut owners = Owners::new();
        for (work, rows) in &found {
            for row in rows.iter().flatten() {
                owners.entry(*row).and_modify(|owner| *owner = None).or_insert(Some(*work));
            }
        }
        for (work, rows) in found {
            let why = match rows {
                Ok(rows) if rows.iter().all(|row| owners[row].is_some()) => continue,
                Ok(_) => "other work matches the same row of the roster".into(),
                Err(why) => why,
            };
            self.unmatched.push(format!("{}: {why}", work.student));
        }
        match self.unmatched.first() {
            // No roster has anonymous ids, and their feedback needs none.
            Some(first) if owners.is_empty() && !class.iter().any(Returned::is_anonymous) => Err(format!(
                "this roster matches nobody in the class; export it from the course and the assignment that \
                 the work is for. The first is {first}"
            )),
            _ => Ok(owners),
        }
    }

    /// An id in a file's name was typed by a person, so the instructor sees whom it led to.
    fn warn_if_gathered(&mut self, work: &Returned, who: &str) {
        if *work.origin == Origin::NoSite {
            self.warn_of("matched by the id in its name", format!("{} to {who}", work.student));
        }
    }

    /// What to multiply a score by, so that it is the same share of the site's maximum as of ours.
    fn scale(&mut self, site: &str, our_max: f64, site_max: f64) -> f64 {
        if our_max <= 0.0 || (our_max - site_max).abs() < 0.005 {
            return 1.0;
        } else if site_max <= 0.0 {
            self.warnings.push(format!("{site} gives this no points, so the marks stay out of {our_max}"));
            return 1.0;
        }
        self.warnings.push(format!(
            "the exercise is out of {our_max} and {site}'s assignment is out of {site_max}, so each mark was \
             scaled; the feedback still says {our_max}"
        ));
        site_max / our_max
    }

    /// The students for whom `what` is true share one warning.
    fn warn_of(&mut self, what: &str, student: String) {
        match self.warnings.iter_mut().find(|warning| warning.starts_with(what)) {
            Some(warning) => *warning += &format!("; {student}"),
            None => self.warnings.push(format!("{what}: {student}")),
        }
    }
}

/// Moodle stores five decimal places. Both sites read a decimal point in every language.
fn score_text(points: f64) -> String {
    ((points * 1e5).round() / 1e5 + 0.0).to_string()
}

/// Whether `points` differs from what was read in a cell. The sites export two decimal places.
fn replaces_score(old: Result<Option<f64>, String>, points: f64) -> bool {
    old.map_or(true, |old| old.is_some_and(|old| (old - points).abs() > 0.006))
}

/// Two rows with one id would leave it to the site to choose between them.
fn rows_by_id<'a>(
    sheet: &Sheet,
    ids: impl Iterator<Item = (usize, &'a str)>,
    column: usize,
) -> Result<HashMap<String, usize>, String> {
    let mut rows = HashMap::new();
    for (row, id) in ids {
        sheet.check_alignment(row)?;
        if let Some(earlier) = rows.insert(id.to_owned(), row) {
            return Err(sheet.complaint(row, column, format!("is in row {} too; keep one", earlier + 1)));
        }
    }
    Ok(rows)
}
