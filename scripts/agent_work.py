"""Made-up agent sessions in a scratch clone, for checks and benchmarks."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from harness import Machine, expect

REF = "refs/decide/ledger"


def clone_with_remote(machine: Machine) -> tuple[Path, Path]:
    """A clone with one pushed commit, and its remote."""
    clone, remote = machine.folder / "app", machine.folder / "remote.git"
    machine.git("init", "--quiet", "--bare", remote)
    machine.git("clone", "--quiet", remote, clone)
    machine.git("commit", "--allow-empty", "-m", "Start", cwd=clone, env=clock("2026-01-01T08:00:00Z"))
    machine.git("push", "--quiet", "--set-upstream", "origin", "main", cwd=clone)
    return clone, remote


def clock(moment: str) -> dict[str, str]:
    return {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}


def agent_commit(
    machine: Machine, clone: Path, name: str, hour: str, requests: int = 1, file: str = ""
) -> str:
    """A Claude Code session of `requests` requests at $0.10 each writes a file, which is then committed."""
    path = clone / (file or f"{name}.rs")
    code = "".join(f'const VALUE_{line}: &str = "{name}";\n' for line in range(12))
    usage = {"input_tokens": 0, "output_tokens": 2000, "cache_read_input_tokens": 100_000}
    write = {
        "type": "tool_use",
        "id": name,
        "name": "Write",
        "input": {"file_path": str(path), "content": code},
    }
    blocks: list[object] = [{"type": "text", "text": "Done."} for _ in range(requests - 1)]
    records: list[dict[str, object]] = [{"type": "user", "message": {"role": "user", "content": "Add it"}}]
    for index, block in enumerate([*blocks, write]):
        message = {"id": f"{name}-{index}", "model": "claude-opus-4-6", "content": [block], "usage": usage}
        records.append({"type": "assistant", "message": message | {"role": "assistant"}})
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": name, "content": "Created"}]}
    detail = {"type": "create", "filePath": str(path), "content": code}
    records.append({"type": "user", "message": result, "toolUseResult": detail})
    branch = machine.git("branch", "--show-current", cwd=clone)
    for index, record in enumerate(records):
        moment = f"{hour}:{index * 5 // 60:02}:{index * 5 % 60:02}Z"
        record.update(
            uuid=f"{name}-{index}", sessionId=name, timestamp=moment, cwd=str(clone), gitBranch=branch
        )
    project = "".join(letter if letter.isalnum() else "-" for letter in str(clone))
    transcript = machine.home / ".claude/projects" / project / f"{name}.jsonl"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    transcript.write_text("".join(json.dumps(record) + "\n" for record in records))

    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(code)
    machine.git("add", "--", path, cwd=clone)
    machine.git("commit", "--quiet", "--message", f"Add {name}", cwd=clone, env=clock(f"{hour}:30:00Z"))
    return machine.git("rev-parse", "HEAD", cwd=clone)


def ledger_lines(machine: Machine, repository: Path) -> set[str]:
    found = machine.run(["git", "grep", "-h", "", REF], repository, status=None)
    return set(found.stdout.splitlines())


def has_row(machine: Machine, repository: Path, kind: str, part_of_key: str) -> bool:
    rows = map(json.loads, ledger_lines(machine, repository))
    return any(row["kind"] == kind and part_of_key in row["key"] for row in rows)


def eventually(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        expect(time.monotonic() < deadline, f"timed out waiting until {what}")
        time.sleep(0.2)
