#!/usr/bin/env bash
# Real agents, at a terminal, draw the status line and heed the guard, and their model sees neither.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_conda tmux tmux
export PATH=$TOOLS/tmux/bin:$PATH
AGENTS_CHECK=status_line.py exec bash "$(dirname "$0")/real-agents.sh" "$@"
