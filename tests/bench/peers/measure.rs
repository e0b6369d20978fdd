//! What a process costs.

use std::io::Write;
use std::process::{Command, Stdio};

use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// Processor time, user and system.
    pub milliseconds: f64,
    /// The most that was resident.
    pub megabytes: f64,
}

/// Runs the commands in turn, `rounds` times over, so that a busy moment slows them all alike.
pub fn median_costs(mut commands: Vec<Command>, rounds: usize, is_right: impl Fn(&str) -> bool) -> Vec<Cost> {
    let mut costs = vec![Vec::new(); commands.len()];
    for _ in 0..rounds {
        commands.iter_mut().zip(&mut costs).for_each(|(command, costs)| costs.push(cost(command, &is_right)));
    }
    let median = |mut costs: Vec<Cost>| {
        costs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        costs[costs.len() / 2]
    };
    costs.into_iter().map(median).collect()
}

/// A program that asks for a size gets 4.
fn cost(command: &mut Command, is_right: impl Fn(&str) -> bool) -> Cost {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(b"4\n");
    let output = std::io::read_to_string(child.stdout.take().unwrap()).unwrap();
    let ended = child.wait4().unwrap();
    assert!(ended.status.success() && is_right(&output), "{command:?} printed {output:?}");
    Cost {
        milliseconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3,
        megabytes: ended.rusage.maxrss as f64 / 1e6,
    }
}
