#!/usr/bin/env bash
# Scores the links on the corpus, then checks the model's calibration on it.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_shared
python3 "$ROOT/.ci/checks/score_links.py"
python3 "$ROOT/scripts/fit_links.py" --check
