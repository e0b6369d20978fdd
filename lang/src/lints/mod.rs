//! Warnings about programs that are legal but probably not what was meant.

mod marks;
mod unreachable;
mod unused;

pub use marks::forgotten_marks;
pub use unreachable::unreachable_cases;
pub use unused::{lets_meant_as_assignments, unused_names};
