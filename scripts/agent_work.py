"""Made-up agent sessions in a scratch clone, for the checks of hooks and the ledger."""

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


def agent_commit(machine: Machine, clone: Path, name: str, hour: str) -> str:
    """A session of $0.10 at `hour`, such as 2026-03-02T09, and the commit of the file that it wrote."""
    file = clone / f"{name}.py"
    code = "".join(f"VALUE_{line} = '{name}'\n" for line in range(12))
    call = {
        "type": "tool_use",
        "id": name,
        "name": "Write",
        "input": {"file_path": str(file), "content": code},
    }
    usage = {"input_tokens": 0, "output_tokens": 2000, "cache_read_input_tokens": 100_000}
    reply = {"id": name, "role": "assistant", "model": "claude-opus-4-6", "content": [call], "usage": usage}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": name, "content": "Done"}]}
    created = {"type": "create", "filePath": str(file), "content": code, "structuredPatch": []}
    records: list[dict[str, object]] = [
        {"type": "user", "message": {"role": "user", "content": "Add the constants"}},
        {"type": "assistant", "message": reply},
        {"type": "user", "message": result, "toolUseResult": created},
    ]
    shared = {"sessionId": name, "cwd": str(clone), "gitBranch": "main"}
    lines = (
        json.dumps({**record, **shared, "uuid": f"{name}-{index}", "timestamp": f"{hour}:0{index}:00Z"})
        + "\n"
        for index, record in enumerate(records)
    )
    project = "".join(letter if letter.isalnum() else "-" for letter in str(clone))
    transcript = machine.home / ".claude/projects" / project / f"{name}.jsonl"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    transcript.write_text("".join(lines))
    file.write_text(code)
    machine.git("add", file, cwd=clone)
    machine.git("commit", "--quiet", "-m", f"Add {name}", cwd=clone, env=clock(f"{hour}:30:00Z"))
    return machine.git("rev-parse", "HEAD", cwd=clone)


def ledger_lines(machine: Machine, repository: Path) -> set[str]:
    found = machine.run(["git", "grep", "-h", "", REF], repository, status=None)
    return set(found.stdout.splitlines())


def has_row(machine: Machine, repository: Path, kind: str, part_of_key: str) -> bool:
    rows = map(json.loads, ledger_lines(machine, repository))
    return any(row["kind"] == kind and part_of_key in row["key"] for row in rows)


def eventually(holds: Callable[[], bool], message: str) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        expect(time.monotonic() < deadline, message)
        time.sleep(0.2)
