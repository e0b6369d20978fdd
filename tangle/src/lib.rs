//! Takes the code out of a literate document, with an exact map back.
//!
//! A document is HTML, Markdown or plain text. A line is code if the first thing that a reader sees
//! on it is the mark `%+`. Code may be cut into named chunks, as in noweb. The crate does no I/O and
//! knows no programming language: its caller says how [`Strings`] look.
//!
//! ```
//! use astarte_tangle::{Document, Format, Strings};
//!
//! let page = "<p>Compare them.</p>\n<pre>%+ print(a &lt; b)</pre>";
//! let document = Document::read(page.as_bytes(), Format::Html, &Strings::quoted_by(&['"']))?;
//! assert!(document.diagnostics().is_empty());
//!
//! let code = document.tangle()?;
//! assert_eq!(code.text(), "print(a < b)\n");
//! assert_eq!(&document.text()[code.range_in_document(8..9)], "&lt;");
//! # Ok::<(), astarte_tangle::Diagnostic>(())
//! ```

mod binary;
mod chunks;
mod code;
#[doc(hidden)]
pub mod decode;
mod diagnostic;
mod document;
#[doc(hidden)]
pub mod edit;
mod format;
mod html;
mod listing;
mod markdown;
#[doc(hidden)]
pub mod parser;
mod strings;
mod text;
#[doc(hidden)]
pub mod written;

pub use chunks::OutputFile;
pub use code::Code;
pub use diagnostic::{Diagnostic, Label, Severity};
pub use document::Document;
pub use format::Format;
pub use strings::Strings;

/// The size of the largest document that [`Document::read`] takes.
pub const MAX_DOCUMENT_BYTES: usize = 16 << 20;

/// The most that chunks may expand to in one call. Each use of a chunk's name counts too, every
/// time it is reached, so this also bounds the work.
pub const MAX_EXPANSION_BYTES: usize = 16 << 20;
