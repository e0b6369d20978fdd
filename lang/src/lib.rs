//! The compiler and machine of astarte, a small typed backtracking language.
//!
//! This crate does no input or output of its own. Files, input and output come through a [`Host`].
//!
//! ```
//! use astarte_lang::{Machine, MemoryHost, Options, Settings, Status, Task, compile};
//!
//! let mut host = MemoryHost::default();
//! host.add_file("pairs.ast", "Execute Writeln[$[: 10 * each [1, 2] + each [3, 4] :]]. %Execute");
//!
//! let compilation = compile(&mut host, "pairs.ast".as_ref(), &Options::default());
//! let program = compilation.program.expect("it has no errors");
//! let status = Machine::new(&program, Task::Execute, Settings::default()).run(&mut host, u64::MAX);
//!
//! assert!(matches!(status, Status::Finished));
//! assert_eq!(host.output(), "[13,14,23,24]\n");
//! ```

#[doc(hidden)]
pub mod analysis;
mod bytecode;
mod compile;
mod host;
mod ir;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod limits;
mod lints;
mod load;
mod names;
mod program;
mod report;
#[doc(hidden)]
pub mod search;
#[doc(hidden)]
pub mod session;
mod source;
mod syntax;
mod types;
mod value;
mod vm;
#[doc(hidden)]
pub mod wording;

#[doc(hidden)]
pub use compile::Probe;
pub use compile::{Compilation, Options, check, compile};
#[doc(hidden)]
pub use host::tidy;
pub use host::{Host, Input, MemoryHost};
#[doc(hidden)]
pub use load::import_name;
pub use program::Program;
pub use source::{Diagnostic, FileId, Place, Sources};
pub use vm::{Limit, Limits, Machine, Settings, Stats, Status, Task};

/// A diagnostic whose places are still in the tangled code.
type Problem = astarte_tangle::Diagnostic<source::Span>;
