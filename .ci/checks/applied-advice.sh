#!/usr/bin/env bash
# Real agents heed what `apply` writes, and the saving that is reported brackets the mock model's.
set -euo pipefail
AGENTS_CHECK=applied_advice.py exec bash "$(dirname "$0")/real-agents.sh" "$@"
