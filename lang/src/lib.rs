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

// Modules that are public but hidden serve our own crates, and are not promised.
#[doc(hidden)]
pub mod analysis;
mod builtin;
mod bytecode;
#[doc(hidden)]
pub mod catalogue;
mod compile;
mod deeds;
#[doc(hidden)]
pub mod driver;
mod host;
mod idle;
mod interpreter;
mod ir;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod limits;
mod lints;
mod load;
mod machine;
mod mend;
mod names;
#[cfg(all(feature = "native", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod native;
#[cfg(not(all(feature = "native", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "native/absent.rs"]
mod native;
mod program;
mod report;
#[doc(hidden)]
pub mod rules;
mod runtime;
#[doc(hidden)]
pub mod search;
#[doc(hidden)]
pub mod session;
mod slice;
mod source;
mod splits;
mod syntax;
mod types;
mod value;
#[doc(hidden)]
pub mod wording;
#[doc(hidden)]
pub mod world;

pub use compile::{Compilation, Options, check, compile};
pub use host::{Host, MemoryHost};
pub use machine::{Machine, Task};
pub use program::Program;
pub use runtime::settings::{Limit, Limits, Settings, Stats, Status};
pub use source::{Diagnostic, FileId, Place, Sources};
#[doc(inline)]
pub use world::Input;
#[doc(hidden)]
pub use {
    compile::{check_from, compile_from, dump_ir},
    load::{Probe, import_name},
    runtime::{refusal::refusal_is_expected, settings::Engine},
    source::{Listing, Tangled},
    world::tidy,
};

/// A diagnostic whose places are still in the tangled code.
type Problem = astarte_tangle::Diagnostic<source::Span>;
