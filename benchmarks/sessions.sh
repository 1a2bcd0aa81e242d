#!/usr/bin/env bash
# Installs the peer that benchmarks/sessions.py runs beside.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../.ci/tools.sh"

need_npm ccusage ccusage@20.0.24
