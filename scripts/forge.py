"""What the Action's checks and benchmark share: servers on loopback, and a job as a runner sets it up."""

import base64
import itertools
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness import BINARY, Command, Machine, expect

REPOSITORY = "owner/app"
MARKER = "<!-- git-decide -->"


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes


Reply = tuple[int, bytes]


def send(origin: str, request: Request) -> Reply:
    derived = ("host", "content-length")
    headers = {name: value for name, value in request.headers.items() if name.lower() not in derived}
    built = urllib.request.Request(
        origin + request.path, request.body or None, headers, method=request.method
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(built, timeout=60) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read()


@contextmanager
def serve(answer: Callable[[Request], Reply]) -> Iterator[tuple[str, list[Request]]]:
    """A server's origin, and the requests that it has had."""
    seen: list[Request] = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(self.command, self.path, dict(self.headers), body)
            seen.append(request)
            status, content = answer(request)
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PATCH = do_DELETE = respond

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def empty_thread(request: Request) -> Reply:
    """An API whose pull request has no comments, and which accepts any."""
    if request.method == "POST":
        return 201, b"{}"
    return (200, b"[]") if "/comments" in request.path else (404, b"{}")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def started(command: Command, origin: str, probe: str, **options: Any) -> Iterator[None]:
    """Runs a server until the block ends. The block starts once the server answers at `probe`."""
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 120
            while not answers(origin, probe):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    sys.exit(f"{command} did not start\n{log.read()}")
                time.sleep(0.2)
            yield
        finally:
            server.kill()
            server.wait()


def answers(origin: str, path: str) -> bool:
    try:
        send(origin, Request("GET", path, {}, b""))
    except OSError:
        return False
    return True


@dataclass(frozen=True)
class Gitea:
    origin: str
    tokens: dict[str, str]

    def call(self, user: str, method: str, route: str, body: object = None) -> Reply:
        headers = {"Authorization": f"Bearer {self.tokens[user]}", "Content-Type": "application/json"}
        content = b"" if body is None else json.dumps(body).encode()
        return send(self.origin, Request(method, f"/api/v1/{route}", headers, content))

    def api(self, user: str, method: str, route: str, body: object = None) -> Any:
        status, reply = self.call(user, method, route, body)
        expect(status < 300, f"{method} {route} gave {status}: {reply!r}")
        return json.loads(reply or "null")

    def url(self, user: str, repository: str = REPOSITORY) -> str:
        return self.origin.replace("//", f"//{user}:{self.tokens[user]}@") + f"/{repository}.git"


@contextmanager
def gitea(users: list[str]) -> Iterator[Gitea]:
    with tempfile.TemporaryDirectory(prefix="git-decide-gitea-") as folder:
        port = free_port()
        origin = f"http://127.0.0.1:{port}"
        options: dict[str, Any] = {"cwd": folder, "env": {"HOME": folder, "PATH": os.environ["PATH"]}}
        Path(folder, "app.ini").write_text(
            f"WORK_PATH = {folder}\n"
            f"[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {origin}/\n"
            "DISABLE_SSH = true\nOFFLINE_MODE = true\n"
            "[database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 30000\n"
            "[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n"
        )
        if os.geteuid() == 0:  # Gitea will not run as root.
            options |= {"user": "nobody", "extra_groups": []}
            for path in (folder, f"{folder}/app.ini"):
                shutil.chown(path, "nobody")
        program = [shutil.which("gitea") or "gitea", "--config", f"{folder}/app.ini"]

        def manage(*args: str) -> str:
            done = subprocess.run([*program, *args], capture_output=True, text=True, **options)
            expect(done.returncode == 0, f"gitea {args}: {done.stdout}{done.stderr}")
            return str(done.stdout)

        manage("migrate")
        password = os.urandom(12).hex()
        account = ["--username", "admin-user", "--password", password, "--email", "admin@example.com"]
        manage("admin", "user", "create", "--admin", "--must-change-password=false", *account)
        with started([*program, "web"], origin, "/api/healthz", **options):

            def post(user: str, route: str, body: object) -> Any:
                basic = base64.b64encode(f"{user}:{password}".encode()).decode()
                headers = {"Authorization": f"Basic {basic}", "Content-Type": "application/json"}
                status, reply = send(origin, Request("POST", route, headers, json.dumps(body).encode()))
                expect(status == 201, f"{route} gave {status}: {reply!r}")
                return json.loads(reply)

            tokens = {}
            for user in users:
                details = {"username": user, "email": f"{user}@example.com", "password": password}
                post("admin-user", "/api/v1/admin/users", details | {"must_change_password": False})
                token = post(user, f"/api/v1/users/{user}/tokens", {"name": "check", "scopes": ["all"]})
                tokens[user] = token["sha1"]
            yield Gitea(origin, tokens)


class Job:
    """A fresh runner with one commit checked out, as `actions/checkout` leaves it with no credentials."""

    run_ids = itertools.count(1)

    def __init__(self, folder: Path, origin: str, revision: str, fetch_from: str | None = None) -> None:
        self.run_id = next(self.run_ids)
        self.machine = Machine(folder / f"job-{self.run_id}", "runner@example.com")
        self.workspace = self.machine.folder / "workspace"
        self.machine.git("init", "--quiet", self.workspace)
        for args in (
            ["remote", "add", "origin", origin],
            ["fetch", "--quiet", "--depth=1", fetch_from or origin, revision],
            ["checkout", "--quiet", "--detach", "FETCH_HEAD"],
        ):
            self.machine.git(*args, cwd=self.workspace)

    def variables(self, event: str, payload: Mapping[str, object]) -> dict[str, str]:
        folder = self.machine.folder
        (folder / "event.json").write_text(json.dumps(payload))
        return {
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_OUTPUT": str(folder / "outputs"),
            "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": str(self.run_id),
            "RUNNER_TEMP": str(folder),
        }

    def run(self, event: str, payload: Mapping[str, object], env: Mapping[str, str]) -> dict[str, str]:
        """Runs `git decide ci`, which must warn of nothing and show no token, and returns its outputs."""
        done = self.machine.run(
            [BINARY, "-v", "ci"], self.workspace, {**self.variables(event, payload), **env}
        )
        expect("warning[" not in done.stderr, f"{event} warned:\n{done.stderr}")
        expect(env["GITHUB_TOKEN"] not in done.stdout + done.stderr, "the token is in the log")
        outputs = self.machine.folder / "outputs"
        lines = outputs.read_text().splitlines() if outputs.exists() else []
        return dict(line.split("=", 1) for line in lines)
