//! The commands of an instructor: handing an exercise out, and grading what comes back.

pub mod assign;
pub mod grade;
