//! Turns a stall or a panic, while the instructor's own code is compiled or run, into a message.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// As much as a main thread has. The compiler makes sure of its own.
const STACK_BYTES: usize = 8 << 20;

/// Runs `job` on a thread of its own. When `clock` runs out, the job's flag is set and nobody waits
/// for it. An error completes the sentence "The job ...".
pub fn run<T: Send + 'static>(
    clock: Duration,
    job: impl FnOnce(&AtomicBool) -> T + Send + 'static,
) -> Result<T, String> {
    let stop = Arc::new(AtomicBool::new(false));
    let (sender, receiver) = mpsc::channel();
    let flag = Arc::clone(&stop);
    let worker = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || sender.send(job(&flag)).is_ok())
        .map_err(|error| format!("could not be started: {error}"))?;
    match receiver.recv_timeout(clock) {
        Ok(result) => {
            // Joining lets the next job reuse this thread's memory.
            worker.join().ok();
            Ok(result)
        }
        Err(RecvTimeoutError::Disconnected) => Err("met a bug in astarte".into()),
        Err(RecvTimeoutError::Timeout) => {
            stop.store(true, Ordering::Relaxed);
            Err(format!("was stopped by the clock after {} s", clock.as_secs()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error() {
        assert_eq!(run::<()>(Duration::MAX, |_| panic!("on purpose")), Err("met a bug in astarte".into()));
    }

    #[test]
    fn a_stalled_job_is_left_and_told_to_stop() {
        let (sender, stopped) = mpsc::channel();
        let result = run(Duration::ZERO, move |stop| {
            while !stop.load(Ordering::Relaxed) {
                thread::yield_now();
            }
            sender.send(()).unwrap();
        });
        assert_eq!(result, Err("was stopped by the clock after 0 s".into()));
        assert_eq!(stopped.recv(), Ok(()));
    }
}
