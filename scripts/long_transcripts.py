"""Writes made-up Claude Code transcripts with the bulk of real ones: long results, mostly code.

The text is the Python standard library's source, so its quotes and escapes are those of real code.
"""

import json
import random
import sysconfig
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

SESSIONS, REQUESTS, PROJECTS = 270, 19_000, 9
# Every id holds it, so that another copy of the set is one replacement away.
BATCH = "b00000"


class Writer:
    def __init__(self, number: int, lines: list[str]) -> None:
        self.random = random.Random(number)
        self.lines = lines
        self.id = f"{number:08x}-0000-4000-8000-{BATCH}000000"
        self.folder = f"/demo/project-{number % PROJECTS}"
        self.clock = datetime(2026, 2, 1, tzinfo=UTC) + timedelta(hours=2 * number)
        self.records: list[str] = []
        self.context = 20_000

    def code(self, typical_lines: int) -> list[str]:
        length = min(2000, 1 + int(typical_lines * self.random.lognormvariate(0, 1)))
        start = self.random.randrange(len(self.lines) - length)
        return self.lines[start : start + length]

    def record(self, kind: str, **fields: Any) -> None:
        self.clock += timedelta(seconds=self.random.randrange(1, 9))
        shared = {
            "parentUuid": f"{len(self.records):08x}{self.id[8:]}",
            "isSidechain": False,
            "userType": "external",
            "cwd": self.folder,
            "sessionId": self.id,
            "version": "2.1.40",
            "gitBranch": "feature/rates",
            "type": kind,
            "uuid": f"{self.id[:8]}-{len(self.records):04x}{self.id[13:]}",
            "timestamp": self.clock.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        }
        self.records.append(json.dumps(shared | fields, separators=(",", ":"), ensure_ascii=False))

    def tool(self) -> tuple[str, dict[str, str], str, dict[str, Any]]:
        """A call's name and input, its result, and the detail that is stored beside it."""
        path, choice = f"{self.folder}/src/file_{self.random.randrange(40)}.py", self.random.random()
        if choice < 0.35:
            lines = self.code(135)
            shown = "\n".join(f"{number:6}→{line}" for number, line in enumerate(lines, 1))
            return (
                "Read",
                {"file_path": path},
                shown,
                {"file": {"filePath": path, "content": "\n".join(lines)}},
            )
        if choice < 0.6:
            old, new = self.code(6), self.code(10)
            patch = [{"lines": [f"-{line}" for line in old] + [f"+{line}" for line in new]}]
            edit = {"file_path": path, "old_string": "\n".join(old), "new_string": "\n".join(new)}
            detail = {"filePath": path, "originalFile": "\n".join(self.code(490)), "structuredPatch": patch}
            return "Edit", edit, f"The file {path} has been updated.", detail
        output = "\n".join(self.code(35))
        return (
            "Bash",
            {"command": "make test"},
            output,
            {"stdout": output, "stderr": "", "interrupted": False},
        )

    def request(self, number: int) -> None:
        if number % 8 == 0:
            self.record("user", message={"role": "user", "content": " ".join(self.code(3))})
        name, arguments, result, detail = self.tool()
        id = f"{self.id[:8]}{BATCH}{number:06}"
        blocks = [
            {"type": "thinking", "thinking": " ".join(self.code(5)), "signature": "c2ln" * 120},
            {"type": "text", "text": " ".join(self.code(2))},
            {"type": "tool_use", "id": f"toolu_{id}", "name": name, "input": arguments},
        ][self.random.randrange(3) :]
        written = len(result) // 4
        for block in blocks:
            usage = {
                "input_tokens": 3,
                "cache_creation_input_tokens": written,
                "cache_read_input_tokens": self.context,
                "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": written},
                "output_tokens": 200 if block is blocks[-1] else 2,
                "service_tier": "standard",
            }
            message = {"model": "claude-opus-4-6", "id": f"msg_{id}", "role": "assistant", "content": [block]}
            self.record("assistant", message=message | {"usage": usage}, requestId=f"req_{id}")
        self.context = 20_000 if self.context > 160_000 else self.context + written
        self.record(
            "progress", data={"type": "hook_progress", "hookEvent": "PostToolUse"}, toolUseID=f"toolu_{id}"
        )
        content = [{"tool_use_id": f"toolu_{id}", "type": "tool_result", "content": result}]
        self.record("user", message={"role": "user", "content": content}, toolUseResult=detail)


def source_lines() -> list[str]:
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return [line for source in sources for line in source.read_text(errors="replace").splitlines()]


def write(projects: Path) -> None:
    lines = source_lines()
    sizes = random.Random(0)
    weights = [sizes.lognormvariate(0, 1) for _ in range(SESSIONS)]
    for number, weight in enumerate(weights):
        writer = Writer(number, lines)
        for request in range(max(1, round(REQUESTS * weight / sum(weights)))):
            writer.request(request)
        path = projects / writer.folder.replace("/", "-") / f"{writer.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(writer.records) + "\n", encoding="utf-8")


def multiply(projects: Path, target: Path, times: int) -> None:
    """Writes the set `times` over, each with ids of its own."""
    for path in projects.glob("*/*.jsonl"):
        content = path.read_bytes()
        for batch in (f"b{number:05}" for number in range(times)):
            copy = target / path.parent.name / path.name.replace(BATCH, batch)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content.replace(BATCH.encode(), batch.encode()))
