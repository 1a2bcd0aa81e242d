#!/usr/bin/env bash
# Tries our requests, `serve` and `mcp` against the official TypeSafe and MCP SDKs.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"

need_python engine-sdks typesafe-sdk==0.7.6 mcp==2.4.1 openapi-spec-validator==0.7.2
"$TOOLS/engine-sdks/bin/python" "$ROOT/.ci/checks/engine_clients.py"
