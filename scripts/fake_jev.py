"""A System One vendor on loopback, for checks and benchmarks, and `git decide serve` as a process."""

import json
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness import BINARY, Machine


class FakeJev(ThreadingHTTPServer):
    """Gives 0.9 to yes, or to the first option, after `latency` seconds. Keeps each request's body."""

    request_queue_size = 128

    def __init__(self, latency: float) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.latency = latency
        self.bodies: list[Any] = []
        self.env = {"TYPESAFE_BASE_URL": f"http://127.0.0.1:{self.server_port}", "TYPESAFE_API_KEY": "fake"}


class Handler(BaseHTTPRequestHandler):
    server: FakeJev

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.bodies.append(body)
        time.sleep(self.server.latency)
        answers = {name: answer(question) for name, question in body["questions"].items()}
        reply = json.dumps({"model": "fake", "answers": answers}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: object) -> None:
        pass


def answer(question: Mapping[str, Any]) -> dict[str, Any]:
    if question["type"] == "noul":
        return {"type": "noul", "noul": 0.9}
    criteria = question["criteria"]
    first, *rest = criteria if question["type"] == "choice" else map(str, range(len(criteria)))
    return {"type": question["type"], "probabilities": {**dict.fromkeys(rest, 0.1 / len(rest)), first: 0.9}}


@contextmanager
def fake_jev(latency: float = 0.0) -> Iterator[FakeJev]:
    with FakeJev(latency) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def serving(machine: Machine, *args: str, env: Mapping[str, str] | None = None) -> Iterator[tuple[str, int]]:
    """The address and the process id of a running `git decide serve`."""
    command = [str(BINARY), "serve", "--quiet", "--listen", "127.0.0.1:0", *args]
    variables = {**machine.env, **(env or {})}
    with subprocess.Popen(command, cwd=machine.folder, env=variables, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().decode().strip(), server.pid
        finally:
            server.terminate()
