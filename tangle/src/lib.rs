//! Takes the code out of a literate document.

mod diagnostic;

pub use diagnostic::{Diagnostic, Label, Severity};
