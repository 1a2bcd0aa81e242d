"""Makes a repository with any number of sessions, commits and refs in its last 30 days."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from harness import Machine

LAST_SECOND = 1_772_442_000
MONTH = 30 * 24 * 3600
FILES = 400
REQUESTS = 20


def record(session: str, clone: Path, second: int, role: str, message: Mapping[str, object]) -> str:
    fields = {
        "type": role,
        "uuid": f"{session}-{second}-{role}",
        "sessionId": session,
        "cwd": str(clone),
        "gitBranch": "main",
        "timestamp": datetime.fromtimestamp(second, UTC).isoformat(),
        "message": {"role": role, **message},
    }
    return json.dumps(fields) + "\n"


def work(machine: Machine, clone: Path, session: str, end: int, path: str, content: str) -> None:
    """Adds to a Claude Code session a turn that reads for a while, and writes one file at `end`."""
    records = [record(session, clone, end - REQUESTS, "user", {"content": "Go on"})]
    for second in range(end - REQUESTS + 1, end + 1):
        call: dict[str, object] = {"type": "tool_use", "id": f"{session}-{second}"}
        if second == end:
            call |= {"name": "Write", "input": {"file_path": str(clone / path), "content": content}}
        else:
            call |= {"name": "Read", "input": {"file_path": str(clone / path_of(second))}}
        usage = {"input_tokens": 10, "output_tokens": 300, "cache_read_input_tokens": 60_000}
        reply = {"id": f"msg-{call['id']}", "model": "claude-opus-4-6", "content": [call], "usage": usage}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": content * 10}
        records.append(record(session, clone, second, "assistant", reply))
        records.append(record(session, clone, second, "user", {"content": [result]}))
    transcript = machine.home / ".claude/projects/repo" / f"{session}.jsonl"
    transcript.parent.mkdir(parents=True, exist_ok=True)
    with transcript.open("a") as file:
        file.writelines(records)


def path_of(number: int) -> str:
    return f"src/{number % 20}/{number % FILES}.rs"


def code(number: int) -> str:
    return "".join(f"const VALUE_{line}: u64 = {number};\n" for line in range(12))


def commit(ref: str, second: int, path: str, content: str, parent: str = "") -> str:
    """In the language of `git fast-import`."""
    start = f"from {parent}\n" if parent else ""
    return (
        f"commit {ref}\nmark :{second}\ncommitter Dev <dev@example.com> {second} +0000\ndata 5\nWork\n"
        f"{start}M 100644 inline {path}\ndata {len(content)}\n{content}\n"
    )


def write(machine: Machine, sessions: int, commits: int, refs: int = 0) -> Path:
    """The sessions are spread evenly among the commits, and each further ref has a commit of its own."""
    clone = machine.folder / "repo"
    machine.git("init", "--quiet", clone)
    seconds = [LAST_SECOND - MONTH + MONTH * (number + 1) // commits for number in range(commits)]
    stream = [commit("refs/heads/main", it, path_of(place), code(it)) for place, it in enumerate(seconds)]
    for number in range(refs):
        fork = seconds[number % commits]
        second = fork + 1 + number // commits
        stream.append(commit(f"refs/heads/topic-{number}", second, "notes.md", code(second), f":{fork}"))
    machine.run(["git", "fast-import", "--quiet"], clone, stdin="".join(stream))
    machine.git("pack-refs", "--all", cwd=clone)
    for number in range(sessions):
        place = number * commits // sessions
        work(machine, clone, f"session-{number}", seconds[place] - 30, path_of(place), code(seconds[place]))
    return clone
