//! What the tests of interactive commands share.

use std::time::Duration;

pub use crate::scratch::Scratch;

/// How long to wait for something that should come at once, before calling it a hang.
pub const PATIENCE: Duration = Duration::from_secs(60);
