//! Whether a run really searched, and how much.

use crate::driver::drive;
pub use crate::runtime::tracer::Backtracking;
use crate::runtime::tracer::Detail;
use crate::world::Buffers;
use crate::{Machine, Program, Settings, Status, Task};

/// Plays a run again until it has done all that is `wanted`, and says what it did. None if the run was
/// cut short first, by a limit or because `goes_on` said no.
pub fn backtracking(
    traced: &Program,
    task: Task,
    settings: Settings,
    input: &[u8],
    wanted: Backtracking,
    goes_on: impl Fn() -> bool,
) -> Option<Backtracking> {
    let mut machine = Machine::new(traced, task, settings);
    machine.runtime.tracer.detail = Detail::Counts;
    let status = drive(&mut machine, &mut Buffers::unheard(input), super::STEPS_PER_BATCH, |machine, _| {
        !machine.runtime.tracer.backtracking.covers(wanted) && goes_on()
    });
    let done = machine.runtime.tracer.backtracking;
    (done.covers(wanted) || matches!(status, Status::Finished)).then_some(done)
}
