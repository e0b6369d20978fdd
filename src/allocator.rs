//! The system's allocator, with two changes: a refusal ends the command with a message instead of an abort,
//! and large blocks get huge pages on Linux.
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
        with_huge_pages(granted(unsafe { System.alloc(layout) }), layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        with_huge_pages(granted(unsafe { System.realloc(block, layout, size) }), size)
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

/// A program with a large heap otherwise spends as long on page faults as on its work.
#[cfg(target_os = "linux")]
#[inline]
fn with_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    /// A smaller block would gain little, and could leave much of a huge page unused.
    const LARGE: usize = 8 << 20;
    const PAGE: usize = 4096;
    if size >= LARGE && !block.is_null() {
        // From the start of its first page, so that the block stays one mapping, which can grow in place.
        let before = block.addr() % PAGE;
        // SAFETY: this advice changes no byte, and a refusal changes nothing.
        unsafe { libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    }
    block
}

#[cfg(not(target_os = "linux"))]
fn with_huge_pages(block: *mut u8, _: usize) -> *mut u8 {
    block
}
