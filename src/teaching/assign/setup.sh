#!/bin/sh
# Gradescope runs this once, to build the autograder. There is nothing to install, so it only shows
# now, and not at the first submission, whether the grader runs on this machine.
set -eu

package=$(dirname "$0")
[ -f "$package/astarte" ] || package=/autograder/source
chmod +x "$package/astarte"
"$package/astarte" --version
