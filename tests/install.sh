#!/usr/bin/env bash
# Installs the command by one route, and uses it far from the checkout:
# `tests/install.sh packages|git|standalone`. The git route takes what is committed.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
target=${CARGO_TARGET_DIR:-$checkout/target}

far=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$far"' EXIT
mkdir "$far/bin"

case $1 in
    packages)
        cargo package --workspace --locked --allow-dirty --no-verify --quiet
        version=$(cargo pkgid | sed 's/.*[#@]//')
        mkdir "$far/crates"
        for crate in astarte astarte-kit astarte-lang astarte-tangle; do
            tar -xzmf "$target/package/$crate-$version.crate" -C "$far/crates"
        done
        # Run from here, it has the checkout's flags, and so reuses the dependencies that are built.
        cargo build --quiet --manifest-path "$far/crates/astarte-$version/Cargo.toml" --target-dir "$target" \
            --config "patch.crates-io.astarte-kit.path = '$far/crates/astarte-kit-$version'" \
            --config "patch.crates-io.astarte-lang.path = '$far/crates/astarte-lang-$version'" \
            --config "patch.crates-io.astarte-tangle.path = '$far/crates/astarte-tangle-$version'"
        cp "$target/debug/astarte" "$far/bin"
        rm -r "$far/crates"
        ;;
    git)
        cargo install --quiet --locked --git "file://$checkout" --root "$far" --target-dir "$target/git"
        ;;
    standalone)
        cargo standalone
        cp target/standalone/bin/astarte "$far/bin"
        ;;
    *) exit 2 ;;
esac

cd "$far"
PATH=$far/bin:$PATH
has() { grep --fixed-strings "$1"; }

astarte new nqueens --example
echo 8 | astarte nqueens/nqueens.ast.html | has "There are 92 solutions."
astarte grade nqueens nqueens/nqueens.ast.html | has "Score: 100 / 100"
astarte grade nqueens nqueens/handout/nqueens.ast.html | has "Score: 0 / 100"

if [ "$1" = standalone ]; then
    astarte assign nqueens --out release
    [ "$(wc -c < release/nqueens-handout.html)" -lt 2500000 ]
fi

mkfifo said
astarte book serve --port 0 > said &
server=$!
read -r line < said
address=$(echo "$line" | grep --only-matching 'http://[^ ]*')
curl --silent --fail --noproxy '*' "${address}examples/nqueens/nqueens.html" | has 'id="def-PlaceQueens"' > /dev/null
echo "The $1 route works."
