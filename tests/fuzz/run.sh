#!/usr/bin/env bash
# Fuzzes one target, starting from the project's own documents: `tests/fuzz/run.sh TARGET [SECONDS]`.
# It needs `cargo install cargo-fuzz`. What it finds goes into tests/fuzz/.crate/artifacts.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=$1
crate=tests/fuzz/.crate

TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
seeds=$TMPDIR/seeds
mkdir -p "$seeds" "$crate/corpus/$target"

case $target in
    book | class | playground | save) patterns=("tests/fuzz/seeds/$target/*") ;;
    marks) patterns=('tests/fuzz/seeds/marks/*' 'tests/grade/stored/*.csv' 'tests/grade/stored/*.json') ;;
    exercise) patterns=('*/exercise.toml' 'tests/fuzz/seeds/exercise/*' 'src/writing/new/exercise.*') ;;
    run) patterns=('tests/language/*.ast' 'tests/search/*.ast' 'tests/messages/*.ast') ;;
    front_end) patterns=('*.ast' '*.ast.*') ;;
    *) patterns=('*.ast.*' 'tangle/tests/*.html' 'book/src/*.md') ;;
esac
git ls-files -z "${patterns[@]}" | xargs -0 cp --backup=numbered --target-directory "$seeds"
[ "$target" != class ] || git archive --format=zip --output "$seeds/real.zip" HEAD:examples/change
# Each paragraph is a program with one slip, which sets the mender to work.
[ "$target" != front_end ] ||
    awk -v RS= -v stem="$seeds/slip-" '{ print > (stem NR); close(stem NR) }' tests/slips/*.txt

# Debug assertions check every access of the machine's one unsafe file, so no sanitizer is needed.
cargo fuzz run --fuzz-dir $crate --sanitizer none --debug-assertions --codegen-units 16 \
    "$target" "$crate/corpus/$target" "$seeds" -- \
    -max_total_time="${2:-600}" -max_len=4096 -timeout=20 -fork=1 -ignore_crashes=1
