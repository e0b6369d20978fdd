//! [`Playground`] as a WebAssembly module. It imports nothing, so it can reach nothing.
//!
//! The caller writes a request where [`reserve`] says, and calls [`answer`].

#![expect(unsafe_code, reason = "a function is exported by name only with `unsafe(no_mangle)`")]

use std::cell::RefCell;

use astarte_kit::playground::{LIMITS, Playground, STAMP};

static PLAYGROUND: Playground = Playground::new(LIMITS);

thread_local! {
    /// The request, and then its answer.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a request of `length` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    // Or the linker would drop it.
    std::hint::black_box(STAMP);
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = vec![0; length];
        buffer.as_mut_ptr()
    })
}

/// Answers the request. The answer ends at a zero byte, which JSON never holds.
#[unsafe(no_mangle)]
pub extern "C" fn answer() -> *const u8 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = PLAYGROUND.answer(buffer).into_bytes();
        buffer.push(0);
        buffer.as_ptr()
    })
}
