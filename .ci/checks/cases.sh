#!/usr/bin/env bash
# Ordinary life in real repositories, with Git LFS and jj, loses no dollar and harms nothing.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_shared
need_conda git git git-lfs jujutsu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cases=$(cd "$SHARED/cases" && pwd)
path=$(dirname "$DECIDE_BIN"):$PATH:$TOOLS/git/bin

failed=0
for script in "$cases"/git/${1:-*}/case.sh "$cases"/ledger/${1:-*}/case.py; do
  [[ -f $script ]] || continue
  [[ $script == *.sh ]] && program=bash || program=python3
  printf '%s: ' "$(basename "$(dirname "$script")")"
  (cd "$scratch" && env -i PATH="$path" HOME="$scratch" PYTHONPATH="$cases" PYTHONDONTWRITEBYTECODE=1 \
    "$program" "$script") || failed=1
done
exit "$failed"
