#!/usr/bin/env bash
# Real agents read a file of a known size, and the bill by source must give it its known cost.
set -euo pipefail
AGENTS_CHECK=real_sources.py exec bash "$(dirname "$0")/real-agents.sh" "$@"
