//! `astarte weave` and `astarte book`, as their users meet them.

mod course;
mod exercises;
mod manual;
mod mdbook;
mod prose;
mod running;
#[path = "../support/scratch.rs"]
mod scratch;
mod secrets;
mod serve;
mod support;
mod weave;
