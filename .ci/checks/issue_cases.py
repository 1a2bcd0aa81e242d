"""Each golden issue gives its expected result and survives a second run; the prompts work."""

import json
import os
import pty
import select
import shutil
import subprocess
from pathlib import Path
from typing import Any

from harness import BINARY, SHARED, Machine, expect, read_jsonl, scratch

CASES = SHARED / "issue-cases"
BOM = b"\xef\xbb\xbf"
DOWN, ENTER, QUIT = b"j", b"\r", b"q"
HIDE_CURSOR, SHOW_CURSOR = b"\x1b[?25l", b"\x1b[?25h"


def fresh_copy(machine: Machine, name: str) -> Path:
    repo = machine.folder / "repo"
    shutil.rmtree(repo, ignore_errors=True)
    machine.git("init", "--quiet", repo)
    return Path(shutil.copyfile(CASES / name, repo / name))


def check_case(machine: Machine, expected: dict[str, Any]) -> None:
    name = expected["file"]
    issue = fresh_copy(machine, name)
    before = issue.read_bytes()
    result = json.loads(machine.decide("issue", name, "--auto", "--json", cwd=issue.parent))
    after = issue.read_bytes()

    result["labels"] = [option["label"] for option in result["options"]]
    actual = {key: result[key] for key in expected}
    expect(actual == expected, f"expected {expected}, got {actual}")
    expect((after != before) == expected["changed"], f"{name}: `changed` is untrue")
    expect(after.startswith(BOM) == before.startswith(BOM), f"{name}: the byte-order mark changed")
    crlf = after.count(b"\n") if b"\r\n" in before else 0
    expect(after.count(b"\r\n") == crlf, f"{name}: the line ends changed")

    machine.decide("issue", name, "--auto", cwd=issue.parent)
    expect(issue.read_bytes() == after, f"{name}: a second run changed it")


def answer_at_terminal(machine: Machine, name: str, prompt: bytes, keys: bytes) -> str:
    """Types `keys` once `prompt` shows, and returns the issue as it then is."""
    issue = fresh_copy(machine, name)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [BINARY, "issue", name],
        cwd=issue.parent,
        env={**machine.env, "TERM": "xterm"},
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
    ) as process:
        try:
            shown = b""
            for awaited, reply in ((prompt, keys), (b"## RESULT", b"")):
                while awaited not in shown:
                    expect(select.select([screen], [], [], 30)[0], f"no {awaited!r} in {shown!r}")
                    shown += os.read(screen, 4096)
                # Ctrl-C would leave it as it is now.
                expect(shown.rfind(HIDE_CURSOR) <= shown.rfind(SHOW_CURSOR), f"{name}: the cursor is hidden")
                os.write(screen, reply)
            expect(process.wait(30) == 0, f"{name} failed at a terminal: {shown!r}")
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
    return issue.read_text(encoding="utf-8")


def check_prompts(machine: Machine) -> None:
    undecided, recommended = "02-bold-labels.md", "01-headings.md"
    for name, prompt, keys, selected in (
        (undecided, b"single-select", DOWN + DOWN + ENTER, "Option B"),
        (undecided, b"single-select", ENTER + QUIT, None),
        (recommended, b"Write these edits?", b"y", "Option B"),
        (recommended, b"Write these edits?", ENTER + b"n", None),
    ):
        text = answer_at_terminal(machine, name, prompt, keys)
        if selected:
            expect(f"> **Selected:** {selected}" in text, f"{name}: {keys!r} did not choose {selected}")
        else:
            expect(text == (CASES / name).read_text(encoding="utf-8"), f"{name}: {keys!r} changed it")


def main() -> None:
    cases = read_jsonl(CASES / "expected.jsonl")
    expect(cases, "there are no cases")
    with scratch() as folder:
        machine = Machine(folder)
        for case in cases:
            check_case(machine, case)
        check_prompts(machine)
    print(f"{len(cases)} issues gave their expected results, and the prompts work")


if __name__ == "__main__":
    main()
