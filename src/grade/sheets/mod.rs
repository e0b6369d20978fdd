//! The sheets that people edit: `adjustments.csv`, and a course site's roster.
//!
//! Nothing here reads or writes a file. An error names a cell as a spreadsheet shows it, and the caller
//! puts the file's name in front.

mod adjustments;
mod cells;
mod gradebook;
mod roster;
mod sheet;

pub use adjustments::{Adjustment, Adjustments};
pub use cells::as_text;
pub use gradebook::{Gradebook, GradebookRow, HEADINGS, TEST_PREFIX};
pub use roster::{Returned, Roster, Uploads};

use super::intake::Student;

/// A student as messages name them: `Ada Quill (501)`.
fn who(student: &Student) -> String {
    match &student.id {
        Some(id) => format!("{} ({id})", student.name),
        None => student.name.clone(),
    }
}
