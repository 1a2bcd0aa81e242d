"""A year's ledger of 20 people and of 200, at five sessions a person a day.

Arguments choose the sizes. The peer is the first release, if $RELEASED names its binary.
"""

import os
import shutil
import sys
from itertools import count
from pathlib import Path

import large_ledger
from agent_work import agent_commit, clone_with_remote
from ci_fetch import run_ci
from harness import BINARY, Machine, Measurement, expect, figure, scratch

ROWS_A_PERSON = 5 * large_ledger.ROWS_A_SESSION
MEMORY_TARGETS = {20: 400, 200: 1000}


def show(name: str, measured: Measurement) -> None:
    print(
        f"  {name}: {measured.seconds:.2f} s, {measured.cpu_seconds:.2f} s of CPU, {measured.peak_mb:.0f} MB",
        flush=True,
    )


def main(folder: Path, people: int) -> None:
    print(f"{people} people")
    machine = Machine(folder / "dev")
    clone, _ = clone_with_remote(machine)
    ledger = large_ledger.cached(machine, 365 * people * ROWS_A_PERSON, people * ROWS_A_PERSON)
    large_ledger.lend(machine, ledger, clone / ".git")
    hours = count()

    def commit() -> None:
        hour = next(hours)
        agent_commit(machine, clone, f"s{hour}", f"{large_ledger.LAST_DAY}T{hour:02}")

    def record() -> None:
        commit()
        machine.decide("hook", "background", cwd=clone)

    show("a hook, after a commit", machine.once([BINARY, "hook", "background"], clone, before=commit))
    show("a hook, with nothing new", machine.once([BINARY, "hook", "background"], clone))
    show("git decide", machine.once([BINARY], clone))
    first = machine.once([BINARY, "report"], clone)
    show("the first whole report", first)
    later = machine.once([BINARY, "report"], clone, before=record)
    show("the whole report, after a commit", later)
    expect(f"{365 * people * 5 + 2} sessions" in machine.decide("report", cwd=clone), "the report is wrong")
    show("export", machine.once([BINARY, "export", folder / "export"], clone))
    shutil.rmtree(folder / "export")
    figure(
        "  the whole report, peak memory", max(first.peak_mb, later.peak_mb), MEMORY_TARGETS[people], " MB"
    )
    if released := os.environ.get("RELEASED"):
        theirs = machine.once([released, "report"], clone)
        show("the release's whole report", theirs)
        figure("  the whole report, share of the release's time", later.seconds / theirs.seconds, 0.1)
    ci = run_ci(folder / "ci", ledger).measured
    show("ci", ci)
    figure("  ci, peak memory", ci.peak_mb, 200, " MB")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or MEMORY_TARGETS):
        with scratch() as place:
            main(place, size)
