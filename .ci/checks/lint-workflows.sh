#!/usr/bin/env bash
# Runs actionlint and zizmor on our workflows, on the action, and on the workflow that `init` writes.
set -euo pipefail
# shellcheck source=.ci/forge.sh
source "$(dirname "$0")/../forge.sh"

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R "$ROOT/.github" "$ROOT/action.yml" "$copy"
cd "$copy"
git init --quiet
cp "$ROOT/src/ci/workflow.yml" .github/workflows/written-by-init.yml

actionlint
zizmor --offline --quiet --no-progress .
