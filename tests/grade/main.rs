//! `astarte grade` and `astarte assign`, run as instructors and students run them.

mod assign;
mod class;
mod downloads;
mod exercise;
mod marks;
mod queens;
mod reports;
#[path = "../support/scratch.rs"]
mod scratch;
mod support;
mod variants;
