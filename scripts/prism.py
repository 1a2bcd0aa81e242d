"""Checks requests against GitHub's published OpenAPI description, with Prism."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from forge import Request, free_port, send, started
from harness import TOOLS, expect

MODULES = TOOLS / "prism/node_modules"
REPO = "/repos/{owner}/{repo}"

# Every call that git-decide makes to GitHub's REST API.
CALLS = [
    ("GET", "/user"),
    ("GET", f"{REPO}/pulls"),
    ("GET", f"{REPO}/pulls/{{pull_number}}"),
    ("GET", f"{REPO}/commits/{{commit_sha}}/pulls"),
    ("GET", f"{REPO}/collaborators/{{username}}/permission"),
    ("GET", f"{REPO}/issues"),
    ("POST", f"{REPO}/issues"),
    ("PATCH", f"{REPO}/issues/{{issue_number}}"),
    ("GET", f"{REPO}/issues/{{issue_number}}/comments"),
    ("POST", f"{REPO}/issues/{{issue_number}}/comments"),
    ("PATCH", f"{REPO}/issues/comments/{{comment_id}}"),
    ("POST", f"{REPO}/issues/comments/{{comment_id}}/reactions"),
    ("POST", f"{REPO}/issues/{{issue_number}}/labels"),
    ("DELETE", f"{REPO}/issues/{{issue_number}}/labels/{{name}}"),
    ("POST", f"{REPO}/statuses/{{sha}}"),
]


def description() -> dict[str, Any]:
    """Our routes and the components that they refer to. Prism takes minutes to load them all."""
    whole = json.loads((MODULES / "@octokit/openapi/generated/api.github.com.json").read_text("utf-8"))
    paths = {route: whole["paths"][route] for _, route in CALLS}
    components: dict[str, dict[str, Any]] = {}
    unread = [paths]
    while unread:
        for kind, name in re.findall(r'"\$ref": "#/components/([^/]+)/([^"]+)"', json.dumps(unread.pop())):
            if name not in components.setdefault(kind, {}):
                components[kind][name] = whole["components"][kind][name]
                unread.append(components[kind][name])
    return {"openapi": whole["openapi"], "info": whole["info"], "paths": paths, "components": components}


def check(requests: list[Request], folder: Path) -> None:
    """Each request must be valid, and together they must make every call."""
    for method, route in CALLS:
        pattern = re.sub(r"\{\w+\}", "[^/?]+", route) + r"(\?.*)?"
        made = any(request.method == method and re.fullmatch(pattern, request.path) for request in requests)
        expect(made, f"nothing called {method} {route}")

    (folder / "github.json").write_text(json.dumps(description()))
    port = str(free_port())
    origin = f"http://127.0.0.1:{port}"
    command = ["node", MODULES / ".bin/prism", "mock", folder / "github.json", "-h", "127.0.0.1", "-p", port]
    with started([str(part) for part in command], origin, "/user"):
        for request in requests:
            status, reply = send(origin, request)
            expect(status < 300, f"Prism gave {status} for {request.method} {request.path}: {reply!r}")
        post = next(request for request in requests if request.path.endswith("/comments") and request.body)
        expect(send(origin, replace(post, body=b'{"text": ""}'))[0] == 422, "Prism accepts a wrong body")
