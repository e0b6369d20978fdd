//! Counts of what a search did.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::replay;
use crate::runtime::tracer::{Detail, EventKind};
use crate::source::Span;
use crate::wording::printable_line;
use crate::{Program, Settings, Status, Task};

/// How many of the places where threads failed are listed.
const LISTED_PLACES: usize = 5;

/// Plays a run again, and says how often it forked and where it failed.
pub fn statistics(traced: &Program, settings: Settings, input: &[u8]) -> String {
    let (mut forks, mut choices, mut greatest_depth) = (0_u64, 0_u64, 0);
    let (mut worked_out, mut recalled) = (0_u64, 0_u64);
    let mut failures: FxHashMap<Span, u64> = FxHashMap::default();
    let status = replay(traced, Task::Execute, settings, input, Detail::Counts, |event| match event.kind {
        EventKind::Forked => forks += 1,
        EventKind::Chose(_) => (choices, greatest_depth) = (choices + 1, greatest_depth.max(event.depth + 1)),
        EventKind::Failed { .. } => *failures.entry(event.span).or_default() += 1,
        EventKind::Recalled { is_new: true, .. } => worked_out += 1,
        EventKind::Recalled { .. } => recalled += 1,
        _ => {}
    });

    let total: u64 = failures.values().sum();
    let mut text =
        format!("forks:    {forks}\nchoices:  {choices}\nfailures: {total}\ndepth:    {greatest_depth}\n");
    if worked_out > 0 {
        let _ = writeln!(text, "remembered calls: {worked_out} worked out, {recalled} recalled");
    }
    let mut places: Vec<(Span, u64)> = failures.into_iter().collect();
    places.sort_by_key(|&(span, times)| (std::cmp::Reverse(times), span));
    if !places.is_empty() {
        text += "most threads failed at:\n";
    }
    for (span, times) in places.into_iter().take(LISTED_PLACES) {
        let (file, line) = traced.line_of(span);
        let _ = writeln!(
            text,
            "{}",
            printable_line(&format!("{times:>10}  {file}:{line}  {}", traced.excerpt(span)))
        );
    }
    if let Some(Status::LimitReached(..) | Status::MemoryRefused(_)) = status {
        text += "(these counts stop where a limit was reached)\n";
    }
    text
}
