//! Stands in for the native engine in a build without it.

use crate::interpreter;
use crate::runtime::trap::Trap;
use crate::runtime::{Position, Runtime};
use crate::world::Streams;

#[derive(Clone, Default)]
pub struct Native {}

impl Native {
    pub fn run(&self, runtime: &mut Runtime, position: Position, streams: &mut dyn Streams) -> Trap {
        interpreter::run(runtime, position, streams)
    }

    pub fn is_compiled(&self) -> bool {
        false
    }
}
