#!/usr/bin/env bash
# Runs `git decide issue` on the golden issues, and answers its prompts on a real terminal.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_shared
python3 "$ROOT/.ci/checks/issue_cases.py"
