//! Compiles and runs under limits, with the collector stressed, and compares with a traced run and with native code.
#![no_main]

use astarte_fuzz::{invariants, mutate_code, name_for};
use astarte_lang::MemoryHost;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = MemoryHost::default();
    files.add_file(name_for(bytes), bytes);
    invariants::runs_cleanly(&files, name_for(bytes), true);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_code(data, size, max_size, seed)
});
