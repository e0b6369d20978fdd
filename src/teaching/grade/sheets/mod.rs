//! The sheets that people edit: `adjustments.csv`, and a course site's roster.
//!
//! Nothing here reads or writes a file. An error names a cell as a spreadsheet shows it, and the caller
//! puts the file's name in front.

mod adjustments;
mod cells;
mod gradebook;
mod roster;
mod sheet;

pub use adjustments::{Adjustment, Adjustments, Field, Matched};
pub use cells::{LARGEST_NUMBER, as_text};
pub use gradebook::{Gradebook, GradebookRow, HEADINGS, TEST_PREFIX};
pub use roster::{Returned, Roster, Uploads};
