//! From bytes to types: every message has a place.
#![no_main]

use astarte_fuzz::{invariants, mutate_code, name_for};
use astarte_lang::MemoryHost;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = MemoryHost::default();
    files.add_file(name_for(bytes), bytes);
    invariants::checks_cleanly(&files, name_for(bytes));
    // It takes two more compilations.
    if bytes.len().is_multiple_of(8) {
        invariants::analyses_cleanly(&files, name_for(bytes));
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_code(data, size, max_size, seed)
});
