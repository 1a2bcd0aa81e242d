"""Runs action.yml under act. The API and the release's download page are on loopback."""

import hashlib
import json
import platform
import shutil
import subprocess
import tomllib
from pathlib import Path

from agent_work import agent_commit
from forge import MARKER, REPOSITORY, Reply, Request, empty_thread, serve
from harness import BINARY, ROOT, Machine, expect, scratch

TARGET = f"{platform.machine()}-unknown-linux-musl"
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
WORKFLOW = """\
on: pull_request
jobs:
  decide:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - id: decide
        uses: ./action
        with: {transcripts: true, max-calls: 50, author: "$(exit 1) bot"}
      - env:
          OUTPUTS: ${{ toJSON(steps.decide.outputs) }}
          REPORT: ${{ steps.decide.outputs.report }}
        run: test -s "$REPORT" && echo "$OUTPUTS" > "$RESULT"
"""
# act would fetch the real cache action from github.com.
NO_CACHE = (
    "name: cache\ninputs: {path: {}, key: {}}\nruns: {using: composite, steps: [{run: ':', shell: bash}]}\n"
)
# A real build takes minutes, so this one only puts the binary where cargo would.
CARGO = f'#!/bin/sh\nwhile [ "$1" != --root ]; do shift; done\ncp "{BINARY}" "$2/bin/"\n'


def repository(machine: Machine) -> tuple[Path, dict[str, object]]:
    """A repository that holds the action, and the event of a pull request that cost $1.20."""
    clone = machine.folder / "app"
    machine.git("init", "--quiet", clone)
    (clone / ".github/workflows").mkdir(parents=True)
    (clone / ".github/workflows/decide.yml").write_text(WORKFLOW)
    for name in ("action.yml", "scripts/action.sh", "Cargo.toml", "Cargo.lock", "points.json", "src/main.rs"):
        (clone / "action" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / "action" / name)
    machine.git("add", ".", cwd=clone)
    machine.git("commit", "--quiet", "--message", "Start", "--date", "2026-01-01T00:00:00Z", cwd=clone)
    base = machine.git("rev-parse", "HEAD", cwd=clone)
    machine.git("switch", "--quiet", "--create", "feature", cwd=clone)
    head = agent_commit(machine, clone, "parser", "2026-03-02T09", 12)
    machine.git("config", "decide.path", clone, cwd=clone)
    machine.git("clone", "--quiet", "--bare", clone, machine.folder / "origin.git")
    machine.git("remote", "add", "origin", machine.folder / "origin.git", cwd=clone)
    pull = {"number": 1, "head": {"sha": head, "ref": "feature"}, "base": {"sha": base, "ref": "main"}}
    return clone, {"action": "opened", "pull_request": pull, "repository": {"default_branch": "main"}}


def act(machine: Machine, clone: Path, origin: str) -> subprocess.CompletedProcess[str]:
    cache = next(word for word in (ROOT / "action.yml").read_text().split() if "actions/cache@" in word)
    variables = {
        "GITHUB_API_URL": origin,
        "GITHUB_SERVER_URL": origin,
        "GITHUB_REPOSITORY": REPOSITORY,
        "RESULT": machine.folder / "result.json",
    }
    command = [
        *("act", "pull_request", "--eventpath", str(machine.folder / "event.json")),
        *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
        *("--no-cache-server", "--action-offline-mode", "--secret", "GITHUB_TOKEN=token-for-act"),
        *("--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"),
        *("--local-repository", f"{cache}={machine.folder / 'cache'}"),
        *(f"--env={name}={value}" for name, value in variables.items()),
    ]
    env = {"ACT_DISABLE_VERSION_CHECK": "1", "PATH": f"{machine.folder / 'bin'}:{machine.env['PATH']}"}
    return machine.run(command, clone, env, status=None)


def private_release(request: Request, files: dict[str, bytes]) -> Reply:
    """Serves `files` as GitHub does for a private repository: through the API, and to a token."""
    route = request.path.removeprefix(f"/repos/{REPOSITORY}/releases/")
    if request.headers.get("Authorization") == "Bearer token-for-act":
        if route == f"tags/v{VERSION}":
            assets = [{"id": 70 + at, "name": name, "uploader": {"id": 1}} for at, name in enumerate(files)]
            return 200, json.dumps({"id": 5, "name": VERSION, "assets": assets}, indent=2).encode()
        if route.startswith("assets/") and request.headers.get("Accept") == "application/octet-stream":
            return 200, list(files.values())[int(route.removeprefix("assets/")) - 70]
    return empty_thread(request)


def main(folder: Path) -> None:
    machine = Machine(folder)
    clone, event = repository(machine)
    for name, text in {
        "event.json": json.dumps(event),
        "cache/action.yml": NO_CACHE,
        "bin/cargo": CARGO,
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (folder / "bin/cargo").chmod(0o755)
    machine.run([ROOT / "scripts/package.sh", BINARY, TARGET, folder], env={"GZIP": "-1"})
    name = f"git-decide-{TARGET}.tar.gz"
    archive = (folder / name).read_bytes()
    sums = f"{hashlib.sha256(archive).hexdigest()}  {name}\n".encode()

    for case, release in {
        "a release": {name: archive, "SHA256SUMS": sums},
        "a damaged release": {name: archive + b"\0", "SHA256SUMS": sums},
        "a private release": {name: archive, "SHA256SUMS": sums},
        "no release": {},
    }.items():

        def answer(request: Request, release: dict[str, bytes] = release, case: str = case) -> Reply:
            if case == "a private release":
                return private_release(request, release)
            asset = release.get(request.path.removeprefix(f"/{REPOSITORY}/releases/download/v{VERSION}/"))
            return (200, asset) if asset else empty_thread(request)

        (folder / "result.json").unlink(missing_ok=True)
        with serve(answer) as (origin, seen):
            done = act(machine, clone, origin)
        log = done.stdout + done.stderr
        posted = [json.loads(request.body)["body"] for request in seen if request.method == "POST"]
        expect(("Main Build git-decide" in log) == (not release), f"{case}: the wrong source\n{log}")
        if case == "a damaged release":
            expect(done.returncode != 0 and "does not match" in log and not posted, f"{case} ran\n{log}")
        else:
            expect(done.returncode == 0, f"{case} failed\n{log}")
            expect(len(posted) == 1 and posted[0].startswith(MARKER), f"{case} posted {posted}\n{log}")
            outputs = json.loads((folder / "result.json").read_text())
            expect(outputs["cost"] == "1.20", f"{case} gave {outputs}\n{log}")
        print(f"ok: {case}")


with scratch() as scratch_folder:
    main(scratch_folder)
