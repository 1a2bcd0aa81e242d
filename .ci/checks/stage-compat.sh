#!/usr/bin/env bash
# Holds `git decide stage` to the bytes that OpenTokenMini's decide stage writes.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_shared
python3 "$ROOT/.ci/checks/stage_compat.py"
