#!/usr/bin/env bash
# A team's pull requests on a real Gitea. Every API request is then checked by Prism.
set -euo pipefail
# shellcheck source=.ci/forge.sh
source "$(dirname "$0")/../forge.sh"
need_npm prism @stoplight/prism-cli@5.14.2 @octokit/openapi@24.0.0
python3 "$ROOT/.ci/checks/gitea_stories.py"
