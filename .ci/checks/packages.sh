#!/usr/bin/env bash
# Packs the built binary as a release does, and runs it through npm, uv, pipx and pre-commit.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_npm registry verdaccio@6.8.0
need_python packages wheel==0.46.3 twine==7.0.0 uv==0.13.8 pipx==1.18.4 pre-commit==4.7.0
# The check installs from no index, and pipx and pre-commit need these for their environments.
[[ -d $TOOLS/packages/wheels ]] ||
  "$TOOLS/packages/bin/pip" download --quiet --dest "$TOOLS/packages/wheels" 'pip>=26.1' setuptools==80.9.0
"$TOOLS/packages/bin/python" "$ROOT/.ci/checks/packages.py"
