#!/usr/bin/env bash
# The hooks work beside the real husky, lefthook and pre-commit, whichever was installed first.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_npm hook-managers husky@9.1.7 lefthook@2.2.2
need_python pre-commit pre-commit==4.7.0
python3 "$ROOT/.ci/checks/hook_managers.py"
