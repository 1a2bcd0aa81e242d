"""Has one binary store a ledger and the other read it. The argument is the released binary."""

import json
import sys
from pathlib import Path
from typing import Any

from agent_work import agent_commit, clone_with_remote
from harness import BINARY, SHARED, Corpus, Machine, expect, scratch

NAMES = {Path(sys.argv[1]): "the release", BINARY: "this version"}
RELEASED = next(iter(NAMES))
TOTALS = ("total_usd", "unattributed_usd", "requests", "unpriced_requests", "tokens")


def figures(machine: Machine, binary: Path, clone: Path) -> dict[str, Any]:
    report = json.loads(machine.run([binary, "report", "--format", "json"], clone).stdout)
    expect(not report["partial"], f"{NAMES[binary]} calls the report partial: {report['skipped']}")
    return {name: report[name] for name in TOTALS} | {
        "commits": {commit["sha"]: commit["usd"] for commit in report["commits"]},
        "sessions": {session["session_id"]: session["usd"] for session in report["sessions"]},
    }


def compare(machine: Machine, clone: Path, what: str) -> dict[str, Any]:
    old = figures(machine, RELEASED, clone)
    new = figures(machine, BINARY, clone)
    expect(old["commits"], f"{what}: no commit has a cost")
    for name in old:
        expect(old[name] == new[name], f"{what}: {name} is {old[name]} in the release, and {new[name]} now")
    print(f"{what}: both read ${new['total_usd']:.2f} in {len(new['sessions'])} sessions")
    return new


def demo(folder: Path, writer: Path) -> None:
    machine = Machine(folder)
    machine.run([writer, "demo", "--keep", folder / "demo"])
    compare(machine, folder / "demo", f"The demo, stored by {NAMES[writer]}")


def team(folder: Path) -> None:
    """One teammate has upgraded and one has not. Then the second upgrades too."""
    ann = Machine(folder / "ann", "ann@example.com")
    bob = Machine(folder / "bob", "bob@example.com")
    anns, remote = clone_with_remote(ann)
    bobs = bob.folder / "app"
    bob.git("clone", "--quiet", remote, bobs)
    for machine, binary, clone, hour in ((ann, RELEASED, anns, "09"), (bob, BINARY, bobs, "11")):
        machine.git("config", "decide.ledger.share", "true", cwd=clone)
        machine.git("pull", "--quiet", cwd=clone)
        agent_commit(machine, clone, machine.folder.name, f"2026-03-02T{hour}", requests=10)
        machine.git("push", "--quiet", cwd=clone)
        machine.run([binary, "run"], clone)
        machine.run([binary, "sync"], clone)
    ann.git("pull", "--quiet", cwd=anns)
    ann.run([RELEASED, "sync"], anns)
    before = compare(ann, anns, "A team of both")
    expect(list(before["commits"].values()) == [1.0, 1.0], f"the commits cost {before['commits']}")
    ann.run([BINARY, "run"], anns)
    expect(compare(ann, anns, "After an upgrade") == before, "recording again changed a figure")


def real_sessions(corpus: Corpus, writer: Path) -> None:
    machine, clone = corpus.checkout(NAMES[writer], corpus.people[:1])
    machine.run([writer, "run"], clone)
    compare(machine, clone, f"Real sessions, stored by {NAMES[writer]}")


expect(len(NAMES) == 2, "the two binaries are one")
for binary in NAMES:
    with scratch() as root:
        demo(root, binary)
with scratch() as root:
    team(root)
if SHARED.is_dir():
    with scratch() as root:
        unpacked = Corpus(root)
        for binary in NAMES:
            real_sessions(unpacked, binary)
