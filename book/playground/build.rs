//! A module's stack is fixed when it is linked, and the usual 1 MiB is too small for the compiler.

/// Enough for the deepest nesting that the compiler allows, which a browser test tries.
const STACK_BYTES: usize = 16 << 20;

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size={STACK_BYTES}");
    }
}
