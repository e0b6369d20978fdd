//! The compiler and the machine under random, damaged and very large programs.
//!
//! These share one binary because cargo runs binaries one at a time, and a long test that is alone in its binary
//! leaves the other cores idle.

mod damage;
mod differential;
mod engines;
#[path = "../support/fixes.rs"]
mod fixes;
#[path = "../support/invariants.rs"]
mod invariants;
mod limits;
mod sample;
mod space;
#[path = "../support/mod.rs"]
mod support;
