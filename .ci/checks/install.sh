#!/usr/bin/env bash
# Installs from the packaged crate and from a git URL, outside the checkout, and runs the main job.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# A copy of the build folder saves compiling the dependencies again, and leaves $DECIDE_BIN alone.
mkdir -p "$scratch/target/debug"
cp -a "$(dirname "$DECIDE_BIN")"/{.fingerprint,build,deps} "$scratch/target/debug"
export CARGO_TARGET_DIR=$scratch/target CARGO_INCREMENTAL=0

cargo package --quiet --no-verify --allow-dirty --manifest-path "$ROOT/Cargo.toml"
cd "$scratch"
tar -xzf target/package/git-decide-*.crate
cargo install --quiet --debug --locked --root from-crate --path git-decide-*/
git clone --quiet --bare "$ROOT" source.git
cargo install --quiet --debug --locked --root from-git --git "file://$scratch/source.git" git-decide

for root in from-crate from-git; do
  mkdir "$root/home"
  report=$(env -i HOME="$scratch/$root/home" PATH="$scratch/$root/bin:$PATH" git decide demo)
  grep 'Agent cost: \$' <<<"$report"
done
