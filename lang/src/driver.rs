//! The one loop by which every tool runs a program, or goes through its examples.

use std::collections::VecDeque;

use crate::bytecode::Address;
use crate::ir::{Entry, Purpose};
use crate::machine::{Machine, Task};
use crate::program::Program;
use crate::runtime::settings::{Settings, Status};
use crate::world::Streams;

/// Runs `slice` steps at a time, and after each slice, the last too, asks `goes_on` whether to run
/// another. That is where a tool shows output or looks for Ctrl-C. If it says no, the status is `Paused`.
pub fn drive<S: Streams>(
    machine: &mut Machine,
    streams: &mut S,
    slice: u64,
    mut goes_on: impl FnMut(&mut Machine, &mut S) -> bool,
) -> Status {
    loop {
        let status = machine.run_slice(streams, slice);
        if !goes_on(machine, streams) || !matches!(status, Status::Paused) {
            return status;
        }
    }
}

/// A program's `Example`s. The top-level values are made once, and each example runs on a copy of them.
pub struct Examples {
    prepared: Machine,
    waiting: VecDeque<Entry<Address>>,
    running: Option<Machine>,
}

impl Examples {
    pub fn new(program: &Program, settings: Settings) -> Self {
        let waiting = program.entries(Purpose::Example).collect();
        Self { prepared: Machine::new(program, Task::Prepare, settings), waiting, running: None }
    }

    /// Examples that start from whatever `prepared` has made.
    pub(crate) fn after(mut prepared: Machine, waiting: Vec<Entry<Address>>) -> Self {
        prepared.abandon();
        Self { prepared, waiting: waiting.into(), running: None }
    }

    /// [Drives](drive) the next example, or the same one again after a pause. None when none is left.
    /// If a top-level value cannot be made, its status stands for all the examples.
    pub fn drive_next<S: Streams>(
        &mut self,
        streams: &mut S,
        slice: u64,
        mut goes_on: impl FnMut(&mut Machine, &mut S) -> bool,
    ) -> Option<Status> {
        if self.running.is_none() && !self.waiting.is_empty() {
            match drive(&mut self.prepared, streams, slice, &mut goes_on) {
                Status::Finished => {
                    self.running.insert(self.prepared.clone()).take_up(self.waiting.pop_front()?, false)
                }
                status => {
                    self.waiting.retain(|_| status.can_go_on());
                    return Some(status);
                }
            }
        }
        let status = drive(self.running.as_mut()?, streams, slice, goes_on);
        self.running.take_if(|_| !status.can_go_on());
        Some(status)
    }
}
