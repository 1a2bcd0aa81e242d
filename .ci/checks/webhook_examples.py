"""Runs `git decide ci` on GitHub's example payloads. It may lack their commits, but nothing else."""

import json
import re

from forge import REPOSITORY, empty_thread, serve
from harness import BINARY, TOOLS, Machine, expect, scratch

EVENTS = ("pull_request", "issue_comment", "push", "workflow_dispatch")
EXAMPLES = TOOLS / "webhooks/node_modules/@octokit/webhooks-examples/api.github.com/index.json"

with scratch() as folder, serve(empty_thread) as (origin, _):
    machine = Machine(folder)
    machine.git("init", "--quiet", "app")
    examples = {event["name"]: event["examples"] for event in json.loads(EXAMPLES.read_text("utf-8"))}
    for name in EVENTS:
        for payload in examples[name]:
            (folder / "event.json").write_text(json.dumps(payload))
            env = {
                "GITHUB_EVENT_NAME": name,
                "GITHUB_EVENT_PATH": str(folder / "event.json"),
                "GITHUB_REPOSITORY": REPOSITORY,
                "GITHUB_API_URL": origin,
                "GITHUB_SERVER_URL": origin,
                "GITHUB_TOKEN": "token",
            }
            done = machine.run([BINARY, "ci"], folder / "app", env, status=None)
            errors = re.findall(r"error\[(.+?)\]", done.stderr)
            expect(done.returncode == 0 or errors == ["ci.missing_commits"], f"{name}: {done.stderr}")
        print(f"ok: {len(examples[name])} examples of {name}")
