//! What the instructor must do, in order, so that a site neither skips a mark nor changes it.

use super::Uploads;

const SCORES: &str = Uploads::SCORES;
const FEEDBACK: &str = Uploads::FEEDBACK;

/// The students whose marks Moodle would not simply take.
#[derive(Default)]
pub struct Moodle {
    pub locked: Vec<String>,
    pub zeros: Vec<String>,
    /// Whether a row has a date that Moodle wrote, and cannot read back.
    pub has_unreadable_date: bool,
}

impl Moodle {
    pub fn in_order(&self, has_feedback: bool) -> Vec<String> {
        const BOX: &str = "\"Allow updating records that have been modified more recently in Moodle than in \
            the spreadsheet\"";
        let dates = match self.has_unreadable_date {
            true => format!("Tick {BOX}: Moodle reads back only English dates, and skips the other rows."),
            // The worksheet shows no date for a grade that has been opened and left empty.
            false => format!("If the preview skips a row as modified more recently, go back and tick {BOX}."),
        };
        let steps = [
            about("Unlock these grades in the gradebook, or Moodle will skip them", &self.locked),
            Some(format!("Give {SCORES} to \"Upload grading worksheet\". {dates}")),
            has_feedback.then(|| {
                format!(
                    "Only then give {FEEDBACK} to \"Upload multiple feedback files in a zip\", since it makes \
                     the worksheet out of date."
                )
            }),
            about("Type 0 for these by hand, since a recent Moodle passes over a mark of 0", &self.zeros),
        ];
        steps.into_iter().flatten().collect()
    }
}

/// The students whose marks Canvas would change, or decide by a setting that the roster does not show.
#[derive(Default)]
pub struct Canvas {
    /// Late, with the exercise's penalty already taken.
    pub penalised: Vec<String>,
    /// Late, with nothing taken.
    pub late: Vec<String>,
    /// Those with no work of their own, in a class that has groups.
    pub possible_members: Vec<String>,
}

impl Canvas {
    /// There are no steps if the two files can go up in any order, and nothing else needs doing.
    pub fn in_order(&self, has_feedback: bool) -> Vec<String> {
        const REMEDY: &str = "If the course has a late policy, change the status from Late to None in the \
            gradebook for these, or Canvas will";
        let before = [
            about(&format!("{REMEDY} take its penalty on top of the exercise's"), &self.penalised),
            about(&format!("{REMEDY} show less than their feedback says"), &self.late),
        ];
        let after = about(
            "The download names one member of each group, and Canvas passes the mark to the rest unless the \
             assignment grades them individually. Check that each of these has a mark, if their group handed in",
            &self.possible_members,
        );
        if before.iter().all(Option::is_none) && after.is_none() {
            return Vec::new();
        }
        let uploads = [
            Some(format!("Give {SCORES} to the gradebook's Import.")),
            has_feedback.then(|| format!("Give {FEEDBACK} to the assignment's \"Re-Upload Submissions\".")),
        ];
        before.into_iter().chain(uploads).chain([after]).flatten().collect()
    }
}

fn about(step: &str, students: &[String]) -> Option<String> {
    (!students.is_empty()).then(|| format!("{step}: {}", students.join("; ")))
}
