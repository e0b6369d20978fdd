//! What a process costs.

use std::process::{Command, Stdio};

use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    /// Processor time, user and system.
    pub milliseconds: f64,
    /// The most that was resident.
    pub megabytes: f64,
}

pub type Trial<'a> = Box<dyn FnMut() -> Cost + 'a>;

/// Runs the trials in turn, `rounds` times over, so that a busy moment slows them all alike.
pub fn median_costs(mut trials: Vec<Trial>, rounds: usize) -> Vec<Cost> {
    let mut costs = vec![Vec::new(); trials.len()];
    for _ in 0..rounds {
        trials.iter_mut().zip(&mut costs).for_each(|(trial, costs)| costs.push(trial()));
    }
    let median = |mut costs: Vec<Cost>| {
        costs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        costs[costs.len() / 2]
    };
    costs.into_iter().map(median).collect()
}

/// Runs a command that must succeed, and also gives what it printed.
pub fn cost(command: &mut Command) -> (Cost, String) {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let output = std::io::read_to_string(child.stdout.take().unwrap()).unwrap();
    let ended = child.wait4().unwrap();
    assert!(ended.status.success(), "{command:?} failed, and printed {output:?}");
    let milliseconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3;
    (Cost { milliseconds, megabytes: ended.rusage.maxrss as f64 / 1e6 }, output)
}
