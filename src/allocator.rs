//! The system's allocator, with one change: a refusal ends the command with a message instead of an abort.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::process;

use astarte::system::stdout;
use astarte::system::terminal::Exit;

/// For a refusal that the machine does not deal with itself, such as one while compiling.
const OUT_OF_MEMORY: &str = "\
error: this computer has no more memory for astarte
help: Close other programs, or try a smaller input. If a program was running, a lower `--max-memory` shows
      the line at which it needs so much.
";

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

struct Allocator;

// SAFETY: every request goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() && !astarte_lang::refusal_is_expected() {
        end_for_want_of_memory();
    }
    block
}

/// Nothing here allocates.
#[cold]
fn end_for_want_of_memory() -> ! {
    stdout::flush_unless_in_use();
    let _ = io::stderr().write_all(OUT_OF_MEMORY.as_bytes());
    process::exit(Exit::LimitReached.status().into())
}
