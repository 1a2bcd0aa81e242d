#!/usr/bin/env bash
# `git decide ci` must understand every example payload that GitHub publishes for its events.
set -euo pipefail
# shellcheck source=.ci/tools.sh
source "$(dirname "$0")/../tools.sh"
need_npm webhooks @octokit/webhooks-examples@7.6.1
python3 "$ROOT/.ci/checks/webhook_examples.py"
