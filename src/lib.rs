//! The `astarte` command, as a library for its own `main`, its tests and its fuzzer. Nothing here is promised to
//! other programs, which should use the crates `astarte-lang` and `astarte-tangle`.
//!
//! Each folder uses only those that come after it in this list.
//!
//! | Folder | Job |
//! | --- | --- |
//! | `teaching/` | handing an exercise out, and grading a class: `assign` and `grade` |
//! | `publishing/` | making pages and books: `weave` and `book` |
//! | `writing/` | writing and running a program: `run`, `check`, `test`, `tree`, the prompt and the editor server |
//! | `exercise/` | what an exercise is: its tests, its solution and its handout |
//! | `web/` | the scripts and styles of every page |
//! | `system/` | files, the terminal and Ctrl-C |

mod command;
#[doc(hidden)]
pub mod exercise;
#[doc(hidden)]
pub mod publishing;
#[doc(hidden)]
pub mod system;
#[doc(hidden)]
pub mod teaching;
#[doc(hidden)]
pub mod web;
mod writing;

pub use command::main;
