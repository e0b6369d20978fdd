//! Tells cargo what the command embeds, and with the feature `wasm` builds the WebAssembly module for it.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

const PLATFORM: &str = "wasm32-unknown-unknown";

fn main() {
    // The compiler alone would not notice a file that is added to these.
    watch(&["book/src", "examples", "src/web"]);
    let module = if cfg!(feature = "wasm") {
        fs::read(build_module()).expect("the module was built")
    } else {
        Vec::new()
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("module.wasm"), module).expect("cargo's folder can be written");
}

fn watch(paths: &[&str]) {
    paths.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
}

/// Gives the module's path.
fn build_module() -> PathBuf {
    watch(&["book/playground", "lang", "tangle", "Cargo.toml", "Cargo.lock"]);
    if cfg!(unix) {
        return run("bash", &["book/playground/build.sh"]).trim_end().into();
    }
    run("rustup", &["target", "add", PLATFORM]);
    let what = ["build", "--locked", "--package", "astarte-playground", "--profile", "playground"];
    run("cargo", &[&what[..], &["--target", PLATFORM, "--target-dir", "target/playground"]].concat());
    format!("target/playground/{PLATFORM}/playground/astarte_playground.wasm").into()
}

/// Gives what the program prints.
fn run(program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    // These are meant for the command's own platform.
    for setting in ["CARGO_ENCODED_RUSTFLAGS", "RUSTC", "RUSTC_WORKSPACE_WRAPPER"] {
        command.env_remove(setting);
    }
    match command.args(arguments).stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => String::from_utf8_lossy(&output.stdout).into_owned(),
        _ => panic!("cannot build the WebAssembly module: `{program} {}` failed", arguments.join(" ")),
    }
}
