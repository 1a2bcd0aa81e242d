#!/usr/bin/env bash
# The golden transcripts and the real samples give their totals, and the corpus gives ccusage's.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_shared
need_npm ccusage ccusage@20.0.24
python3 "$ROOT/.ci/checks/transcript_cases.py"
