#!/usr/bin/env bash
# On the corpus: savings agree with an independent count, weak advice is not suggested, and answers last.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"
need_shared
python3 "$ROOT/.ci/checks/corpus_savings.py"
