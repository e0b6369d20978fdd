//! The buffer for what a program prints. It belongs to the process, so that whatever ends a run early, on
//! whichever thread, can still send it on.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

const BUFFER_BYTES: usize = 1 << 16;

static BUFFER: OnceLock<Mutex<BufWriter<Stdout>>> = OnceLock::new();

pub fn buffer() -> MutexGuard<'static, BufWriter<Stdout>> {
    let new = || Mutex::new(BufWriter::with_capacity(BUFFER_BYTES, io::stdout()));
    BUFFER.get_or_init(new).lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives up after `patience`, since a full pipe may never be read.
pub fn flush_within(patience: Duration) {
    let (sender, flushed) = mpsc::channel();
    if BUFFER.get().is_some() && thread::Builder::new().spawn(move || sender.send(buffer().flush())).is_ok() {
        let _ = flushed.recv_timeout(patience);
    }
}

/// For a caller that may not allocate, and that may have been called from within a write.
pub fn flush_unless_in_use() {
    if let Some(Ok(mut buffer)) = BUFFER.get().map(Mutex::try_lock) {
        let _ = buffer.flush();
    }
}
