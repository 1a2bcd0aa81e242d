#!/usr/bin/env bash
# Runs the main job on the corpus, then the blocks of docs/exports.md on its export with DuckDB.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_shared
need_python duckdb duckdb==1.4.1
"$TOOLS/duckdb/bin/python" "$ROOT/.ci/checks/query_exports.py"
