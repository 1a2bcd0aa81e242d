"""Usage: llama_cpp_check.py LLAMA_SERVER MODEL_FILE"""

import http.client
import json
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from forge import free_port
from harness import BINARY, Machine, expect, scratch

QUESTION = ["Commit: Fix crash when the config file is empty", "What kind of change is this?"]
OPTIONS = ["bug fix", "new feature", "documentation"]


def wait_until_loaded(server: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as health:
            health.request("GET", "/health")
            if health.getresponse().status == 200:
                return
        time.sleep(0.3)
    expect(False, "llama-server did not start")


def check(machine: Machine, url: str, model: Path) -> None:
    machine.git("config", "--global", "decide.vendors.openai-compatible.baseUrl", f"{url}/v1")
    ask: list[str | Path] = [BINARY, "ask", "--vendor", "openai-compatible", "--trace"]

    done = machine.run([*ask, *QUESTION, *OPTIONS])
    response = json.loads(done.stdout)
    (answer,) = response["answers"]
    coverage = response["trace"]["entries"][0]["detail"]["coverage"]
    print(f"{answer['outcome']}: {answer['distribution']}, coverage {coverage:.2f}")
    expect((answer["method"], answer["model"]) == ("logprobs", model.name), f"provenance: {answer}")
    expect(list(answer["distribution"]) == OPTIONS, "the options changed")
    expect(all(0 < p < 1 for p in answer["distribution"].values()), "these are not a model's figures")
    expect("Spent 3 remote calls" in done.stderr, f"not one call for each rotation: {done.stderr}")

    overflow = machine.run([*ask, "word " * 3000, "Is it long?"], status=1)
    expect("vendor.too_large" in overflow.stderr, f"an overflow is not named: {overflow.stderr}")

    # This server speaks Anthropic's format too, but ignores the schema: a real malformed reply.
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "unused"}
    config = machine.home / ".config/git-decide/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text("[vendors.anthropic]\nextra_body = { max_tokens = 8 }\n")
    prose = machine.run([BINARY, "ask", "--vendor", "anthropic", *QUESTION, *OPTIONS], env=env, status=1)
    expect("vendor.no_answer" in prose.stderr, f"prose was not refused: {prose.stderr}")


def main(program: str, model: str) -> None:
    port = free_port()
    command = [program, "--model", model, "--host", "127.0.0.1", "--port", str(port), "--offline"]
    command += ["--ctx-size", "1024", "--parallel", "1", "--threads", "1", "--no-webui", "--log-disable"]
    with scratch() as folder:
        machine = Machine(folder)
        with subprocess.Popen(command, env=machine.env, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until_loaded(server, port)
                check(machine, f"http://127.0.0.1:{port}", Path(model))
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
