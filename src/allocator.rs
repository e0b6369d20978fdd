//! Asks Linux for huge pages under large blocks. A program with a large heap otherwise spends as long on
//! page faults as on its work.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// A smaller block would gain little, and could leave much of a huge page unused.
const LARGE: usize = 8 << 20;
const PAGE: usize = 4096;

#[global_allocator]
static ALLOCATOR: WithHugePages = WithHugePages;

struct WithHugePages;

// SAFETY: every request goes to the system's allocator as it is.
unsafe impl GlobalAlloc for WithHugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() {
        // From the start of its first page, so that the block stays one mapping, which can grow in place.
        let before = block.addr() % PAGE;
        // SAFETY: this advice changes no byte, and a refusal changes nothing.
        unsafe { libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    }
    block
}
