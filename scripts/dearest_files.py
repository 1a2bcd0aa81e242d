"""Prices each file that Claude Code, Codex and Pi sessions read, with none of the product's code.

A result takes its share, by characters, of the growth that the next request measured. Every later
request of the thread pays for it again, until the context is compacted.
"""

import json
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import ROOT

PRICES = json.loads((ROOT / "src/usage/prices.json").read_text())["models"]
READERS = {"cat", "sed", "nl", "head", "tail"}


@dataclass
class Request:
    model: str
    cached: int
    written: int
    fresh: int
    output: int
    # The file, or None, and the characters of each result that came before it.
    results: list[tuple[str | None, int]]

    @property
    def context(self) -> int:
        return self.cached + self.written + self.fresh


@dataclass
class Thread:
    requests: dict[Any, Request] = field(default_factory=dict)
    calls: dict[str, str | None] = field(default_factory=dict)
    results: list[tuple[str | None, int]] = field(default_factory=list)
    model: str = ""

    def request(self, key: Any, model: str, counts: list[int]) -> None:
        if key in self.requests:
            self.requests[key].output = max(self.requests[key].output, counts[3])
        elif sum(counts[:3]):
            self.requests[key] = Request(model, counts[0], counts[1], counts[2], counts[3], self.results)
            self.results = []

    def result(self, call: str, content: Any) -> None:
        self.results.append((self.calls.get(call), len(json.dumps(content))))


def file_in(arguments: dict[str, Any]) -> str | None:
    """What a tool reads, if that is one file and nothing else."""
    command = arguments.get("cmd") or arguments.get("command")
    if not isinstance(command, str):
        return arguments.get("file_path") or arguments.get("path")
    try:
        steps = [shlex.split(step.split(" | ")[0]) for step in re.split(r"&&|;|\n", command)]
    except ValueError:
        return None
    files = {words[-1] if words[0] in READERS else None for words in steps if words and words[0] != "cd"}
    return files.pop() if len(files) == 1 else None


def take_message(thread: Thread, key: Any, message: dict[str, Any]) -> None:
    """One of Claude Code's or Pi's."""
    usage = message.get("usage") or {}
    for names in (
        ("cache_read_input_tokens", "cache_creation_input_tokens", "input_tokens", "output_tokens"),
        ("cacheRead", "cacheWrite", "input", "output"),
    ):
        if names[2] in usage:
            thread.request(message.get("id", key), message["model"], [usage.get(name, 0) for name in names])
    if message.get("role") == "toolResult":
        thread.result(message["toolCallId"], message["content"])
    for part in message["content"] if isinstance(message.get("content"), list) else []:
        if part.get("name", "").lower() in ("read", "bash"):
            thread.calls[part["id"]] = file_in(part.get("input") or part.get("arguments") or {})
        elif part.get("type") == "tool_result":
            thread.result(part["tool_use_id"], part.get("content"))


def take_payload(thread: Thread, payload: dict[str, Any], held: list[Any]) -> None:
    """One of Codex's. It counts a request after that request's own results, so those are held back."""
    thread.model = payload.get("model", thread.model)
    if payload.get("name") in ("exec_command", "shell_command"):
        thread.calls[payload["call_id"]] = file_in(json.loads(payload["arguments"]))
    elif str(payload.get("type")).endswith("call_output"):
        held.append((payload["call_id"], payload["output"]))
    elif usage := (payload.get("info") or {}).get("last_token_usage"):
        cached = usage["cached_input_tokens"]
        counts = [cached, 0, usage["input_tokens"] - cached, usage["output_tokens"]]
        thread.request(payload["info"]["total_token_usage"]["total_tokens"], thread.model, counts)
        while held:
            thread.result(*held.pop(0))


def threads(home: Path) -> Iterator[Thread]:
    for path in sorted(home.rglob("*.jsonl")):
        found: dict[str, Thread] = defaultdict(Thread)
        held: list[Any] = []
        for number, line in enumerate(path.read_text(errors="replace").split("\n")):
            try:
                record = json.loads(line)
            except ValueError:
                continue
            name = record.get("agentId", "")
            if record.get("type") == "progress" and isinstance(record["data"].get("message"), dict):
                name, record = record["data"].get("agentId", ""), record["data"]["message"]
            if isinstance(record.get("message"), dict):
                take_message(found[name], number, record["message"])
            elif isinstance(record.get("payload"), dict):
                take_payload(found[name], record["payload"], held)
        yield from found.values()


def file_costs(home: Path) -> Counter[str]:
    """Millionths of a dollar, by the path as the transcript has it."""
    costs: Counter[str] = Counter()
    seen = set()
    for thread in threads(home):
        held: list[tuple[str, float, float]] = []
        previous = None
        for key, request in thread.requests.items():
            if previous is None or request.context < previous.context / 2:
                held = []
            else:
                end = float(previous.context + previous.output)
                chars = sum(size for _, size in request.results)
                density = min(0.5, max(0, request.context - end) / max(chars, 1))
                for file, size in request.results:
                    held += [(file, end, size * density)] if file else []
                    end += size * density
            previous = request
            if (key, request.context) in seen:
                continue
            seen.add((key, request.context))
            model = PRICES.get(request.model) or PRICES.get(re.sub(r"-\d{8}$", "", request.model))
            fresh, _, read, write, _ = model["rates"] if model else [0] * 5
            for file, start, tokens in held:
                cached = min(tokens, max(0, request.cached - start))
                uncached_rate = write if request.written else fresh
                costs[file] += round(cached * read + (tokens - cached) * uncached_rate)
    return costs
