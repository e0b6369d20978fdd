//! Ctrl-C: one line, no output lost, and no file left half written.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{process, thread};

use crate::system::stdout;

/// How often a running program asks [`is_pressed`]. A slow machine takes this many well within the grace.
pub const STEPS_BETWEEN_LOOKS: u64 = 500_000;
/// How long a running program has to say where it was. One that waits for input never does.
const GRACE: Duration = Duration::from_millis(300);
/// How long whoever reads the output has to take what is left of it.
const LONGEST_FLUSH: Duration = Duration::from_secs(1);
/// A write to a disk that has gone away may never end.
const LONGEST_HOLD: Duration = Duration::from_secs(30);

static IS_PRESSED: AtomicBool = AtomicBool::new(false);
static IS_POLLED: AtomicBool = AtomicBool::new(false);
static IS_QUIET: AtomicBool = AtomicBool::new(false);
/// How many [`Hold`]s there are.
static HOLDS: Mutex<usize> = Mutex::new(0);
static RELEASED: Condvar = Condvar::new();

/// While one lives, Ctrl-C waits.
pub struct Hold(());

/// Takes over Ctrl-C. If the system refuses, it just ends the process.
pub fn catch() {
    let _ = ctrlc::set_handler(|| {
        IS_PRESSED.store(true, Ordering::Relaxed);
        if IS_QUIET.load(Ordering::Relaxed) {
            thread::sleep(GRACE + GRACE / 2);
            end_with("");
        } else if IS_POLLED.load(Ordering::Relaxed) {
            thread::sleep(GRACE);
        }
        end_with("error: stopped by Ctrl-C\n")
    });
}

/// Whoever asks gets a moment, once it is true, to call [`end_with`] with better words.
pub fn is_pressed() -> bool {
    IS_POLLED.store(true, Ordering::Relaxed);
    IS_PRESSED.load(Ordering::Relaxed)
}

/// Says whether a child is running, which gets the Ctrl-C too and so has the last word.
pub fn leave_to_child(is_running: bool) {
    IS_QUIET.store(is_running, Ordering::Relaxed);
}

pub fn hold() -> Hold {
    *holds() += 1;
    Hold(())
}

/// Ends the process as Ctrl-C would, once nothing is being written.
pub fn end_with(message: &str) -> ! {
    const STATUS_AFTER_CTRL_C: i32 = 130;
    // The lock is kept, so that no other write starts and nobody else says a last word.
    let _closed = RELEASED.wait_timeout_while(holds(), LONGEST_HOLD, |count| *count > 0);
    stdout::flush_within(LONGEST_FLUSH);
    // The terminal has echoed `^C` on this line.
    let line_end = if io::stderr().is_terminal() && !message.is_empty() { "\n" } else { "" };
    let _ = io::stderr().write_all([line_end, message].concat().as_bytes());
    // A shell leaves a loop only if the command died of the signal.
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
    process::exit(STATUS_AFTER_CTRL_C)
}

impl Drop for Hold {
    fn drop(&mut self) {
        *holds() -= 1;
        RELEASED.notify_all();
    }
}

fn holds() -> MutexGuard<'static, usize> {
    HOLDS.lock().unwrap_or_else(PoisonError::into_inner)
}
