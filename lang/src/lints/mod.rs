//! Warnings about programs that are legal but probably not what was meant.

mod marks;
mod slips;
mod unreachable;
mod unused;

pub use marks::forgotten_marks;
pub use slips::likely_slips;
pub use unused::unused_names;
