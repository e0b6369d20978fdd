#!/bin/sh
# Gradescope runs this for each submission, from a copy in /autograder.
set -u

cd "$(dirname "$0")" || exit 1
[ -d source ] || cd .. || exit 1
mkdir -p results

# This stands if the grader is killed. It has no score, so it cannot be taken for a zero.
cat > results/results.json <<'END'
{"output": "The grader could not finish. This is not a mark: tell your instructor.", "output_format": "text"}
END

source/astarte grade source/exercise submission --format gradescope > results/new.json
status=$?
if [ "$status" -le 1 ] && [ -s results/new.json ]; then
    mv results/new.json results/results.json
fi
exit "$status"
