#!/usr/bin/env bash
# Real agents, at a terminal, draw the status line and heed the guard, and their model sees neither.
set -euo pipefail
if ! command -v tmux >/dev/null; then
  echo "skipped: needs tmux"
  exit 0
fi
AGENTS_CHECK=status_line.py exec bash "$(dirname "$0")/real-agents.sh" "$@"
