#!/usr/bin/env bash
# Large diffs, a long session and a team's year cost no more than they should.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_shared
# The cases have time limits that only an optimised build keeps.
if [[ $DECIDE_BIN == */debug/git-decide ]]; then
  cargo build --release --quiet --manifest-path "$ROOT/Cargo.toml"
  DECIDE_BIN=${DECIDE_BIN%/debug/git-decide}/release/git-decide
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cases=$(cd "$SHARED/cases" && pwd)

failed=0
for script in "$cases"/scale/${1:-*}/case.py; do
  printf '%s: ' "$(basename "$(dirname "$script")")"
  (cd "$scratch" && env -i PATH="$(dirname "$DECIDE_BIN"):$PATH" HOME="$scratch" PYTHONPATH="$cases" \
    PYTHONDONTWRITEBYTECODE=1 python3 "$script") || failed=1
done
exit "$failed"
