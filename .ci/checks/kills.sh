#!/usr/bin/env bash
# `kill -9` at any moment of a run or a sync loses no committed row and blocks no later one.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

python3 "$ROOT/.ci/checks/kills.py"
