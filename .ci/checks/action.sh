#!/usr/bin/env bash
# Runs action.yml under act, with a release, a damaged one, a private one and none.
set -euo pipefail
# shellcheck source=.ci/forge.sh
source "$(dirname "$0")/../forge.sh"
python3 "$ROOT/.ci/checks/action_under_act.py"
