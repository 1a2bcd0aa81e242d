#!/usr/bin/env bash
# Installs what benchmarks/links.py is measured against.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../.ci/tools.sh"

need_npm ccusage ccusage@20.0.26
