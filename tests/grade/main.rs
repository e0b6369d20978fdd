//! `astarte grade` and `astarte assign`, run as instructors and students run them.

mod assign;
mod class;
mod downloads;
mod exercise;
mod folder;
mod losses;
mod marking;
mod marks;
mod ownership;
mod queens;
mod remarks;
mod reports;
mod review;
mod rules;
#[path = "../stress/sample.rs"]
mod sample;
#[path = "../support/scratch.rs"]
mod scratch;
mod sites;
mod slips;
mod support;
mod trials;
mod variants;
