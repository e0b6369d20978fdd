//! The command embeds the manual, and the compiler alone would not notice a file that is added to it.

fn main() {
    println!("cargo::rerun-if-changed=book/src");
    println!("cargo::rerun-if-changed=examples");
    println!("cargo::rerun-if-changed=src/book/playground/modules");
}
