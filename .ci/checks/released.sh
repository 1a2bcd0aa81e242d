#!/usr/bin/env bash
# The first release and this version open each other's ledgers whole, with the same totals.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

commit=087cd5b
released=$TOOLS/released-$commit/git-decide

if [[ ! -x $released ]]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  git -C "$ROOT" archive "$commit" | tar -x -C "$scratch"
  # A copy of the build folder saves compiling the dependencies again, and leaves $DECIDE_BIN alone.
  mkdir -p "$scratch/target/debug" "$(dirname "$released")"
  cp -a "$(dirname "$DECIDE_BIN")"/{.fingerprint,build,deps} "$scratch/target/debug"
  CARGO_INCREMENTAL=0 cargo build --quiet --locked \
    --manifest-path "$scratch/Cargo.toml" --target-dir "$scratch/target"
  install "$scratch/target/debug/git-decide" "$released.part"
  mv "$released.part" "$released"
fi

python3 "$ROOT/.ci/checks/released.py" "$released"
