//! The compiler and machine of astarte.

mod report;
mod source;

pub use source::{Diagnostic, FileId, Place, Sources};
