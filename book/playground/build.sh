#!/usr/bin/env bash
# Builds the WebAssembly module that runs programs in a page, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/../.."

platform=wasm32-unknown-unknown
out=${CARGO_TARGET_DIR:-$PWD/target}/playground

# Where rustup cannot add the platform, conda-forge has a compiler that comes with it.
if [ ! -d "$(rustc --print target-libdir --target "$platform")" ]; then
    conda=${XDG_CACHE_HOME:-$HOME/.cache}/astarte/rust-wasm
    if [ -x "$conda/bin/rustc" ] || ! rustup target add "$platform" >&2; then
        [ -x "$conda/bin/rustc" ] ||
            micromamba create --yes --quiet --prefix "$conda" --channel conda-forge \
                rust=1.96.0 "rust-std-$platform=1.96.0" >&2
        export RUSTC=$conda/bin/rustc
    fi
fi

cargo build --locked --package astarte-playground --profile playground --target "$platform" --target-dir "$out"
echo "$out/$platform/playground/astarte_playground.wasm"
