"""A first run on a long history, beside the same work on a short one."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import harness
from main_job import first_run

LAST_COMMIT = 1_772_442_000
COMMIT_EVERY = 1800
SESSIONS = 200


def change(age: int) -> tuple[int, str, str]:
    """The time, path and content of the commit that lies `age` commits before the last."""
    content = "".join(f"const VALUE_{line}: u32 = {age};\n" for line in range(12))
    return LAST_COMMIT - age * COMMIT_EVERY, f"src/{age % 20}/{age % 400}.rs", content


def history(machine: harness.Machine, commits: int) -> Path:
    """A repository whose newest commits are the same however many it has."""
    kept = harness.TOOLS / f"links-history-{commits}"
    if not kept.exists():
        stream = []
        for time, path, content in map(change, reversed(range(commits))):
            stream.append(
                f"commit refs/heads/main\ncommitter Dev <dev@example.com> {time} +0000\ndata 5\nWork\n"
                f"M 100644 inline {path}\ndata {len(content)}\n{content}\n"
            )
        made = machine.folder / "made"
        machine.git("init", "--quiet", made)
        machine.run(["git", "fast-import", "--quiet"], made, stdin="".join(stream))
        shutil.move(made, kept)
    machine.git("clone", "--quiet", kept, "repo")
    return machine.folder / "repo"


def write_sessions(machine: harness.Machine, clone: Path) -> None:
    project = machine.home / ".claude/projects/repo"
    project.mkdir(parents=True)
    for age in range(SESSIONS):
        time, path, content = change(age)
        write = {"file_path": str(clone / path), "content": content}
        request = {
            "id": f"request-{age}",
            "model": "claude-opus-4-6",
            "content": [{"type": "tool_use", "id": f"call-{age}", "name": "Write", "input": write}],
            "usage": {"input_tokens": 1000, "output_tokens": 200},
        }
        result = {"content": [{"type": "tool_result", "tool_use_id": f"call-{age}", "content": "Done"}]}
        shared = {
            "sessionId": f"session-{age}",
            "cwd": str(clone),
            "timestamp": datetime.fromtimestamp(time - 60, UTC).isoformat(),
        }
        records = [
            {"type": role, "uuid": f"{role}-{age}", "message": {"role": role, **message}, **shared}
            for role, message in (("assistant", request), ("user", result))
        ]
        (project / f"session-{age}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))


def history_run(folder: Path, commits: int) -> float:
    machine = harness.Machine(folder / str(commits))
    clone = history(machine, commits)
    write_sessions(machine, clone)
    seconds = first_run(machine, clone).seconds
    report = json.loads(machine.decide("report", "--format", "json", cwd=clone))
    harness.expect(len(report["commits"]) == SESSIONS, "some sessions were not linked")
    print(f"{SESSIONS} sessions on {commits:,} commits: {seconds:.3g} s")
    return seconds


def main() -> None:
    with harness.scratch() as folder:
        short, long = (history_run(folder, commits) for commits in (1_000, 100_000))
        harness.figure("time with 100 times the history", long / short, 1.5, " times")


if __name__ == "__main__":
    main()
