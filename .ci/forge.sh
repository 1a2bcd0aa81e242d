# shellcheck shell=bash
# Sourced by the checks of the Action. Puts a forge, a runner and the workflow linters on PATH.

# shellcheck source=.ci/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
need_conda forge actionlint=1.7.12 zizmor=1.23.1 act=0.2.87 gitea=1.25.5
export PATH="$PATH:$TOOLS/forge/bin"
