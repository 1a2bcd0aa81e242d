"""Kills `run` and `sync` 200 times at seeded moments, while a teammate keeps moving the remote.

Only a kill that finds the process alive counts. Rows that were ever in a ledger must stay there.
"""

import json
import random
import signal
import subprocess
import time
from datetime import date, timedelta
from pathlib import Path

from agent_work import agent_commit, clone_with_remote, ledger_lines
from harness import BINARY, Machine, expect, scratch

KILLS = 200
KILLS_A_CLONE = 25


def is_killed(machine: Machine, clone: Path, command: str, after: float) -> bool:
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        [BINARY, command], cwd=clone, env=machine.env, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE
    )
    time.sleep(after)
    process.kill()
    _, errors = process.communicate()
    expect(process.returncode in (0, -signal.SIGKILL), f"{command} failed after a kill: {errors!r}")
    return process.returncode != 0


def timed(machine: Machine, clone: Path, command: str) -> float:
    started = time.monotonic()
    machine.decide(command, cwd=clone)
    return time.monotonic() - started


def torment(folder: Path, chance: random.Random) -> None:
    machine, other = Machine(folder / "ann"), Machine(folder / "bob", "bob@example.com")
    clone, remote = clone_with_remote(machine)
    teammate = other.folder / "app"
    other.git("clone", "--quiet", remote, teammate)
    for each in (machine, other):
        each.env["GIT_DECIDE_LEDGER_SHARE"] = "true"
    commits: list[str] = []

    def work(who: Machine, where: Path) -> None:
        day = date(2026, 3, 1) + timedelta(days=len(commits))
        commits.append(agent_commit(who, where, f"s{len(commits)}", f"{day}T09"))

    committed: set[str] = set()
    shared: set[str] = set()
    kills = 0
    while kills < KILLS_A_CLONE:
        work(machine, clone)
        took = {command: timed(machine, clone, command) for command in ("run", "sync")}
        work(other, teammate)
        other.decide("run", cwd=teammate)
        other.decide("sync", cwd=teammate)
        for command in ("run", "sync") * 4:
            if command == "run":
                work(machine, clone)
            # Writing comes late in a command, so more of the kills do.
            kills += is_killed(machine, clone, command, took[command] * chance.random() ** 0.5)
            here, there = ledger_lines(machine, clone), ledger_lines(machine, remote)
            expect(committed <= here and shared <= there, f"a killed {command} lost rows")
            committed, shared = here, there

    for command in ("run", "sync"):
        machine.decide(command, cwd=clone)
    expect(committed <= ledger_lines(machine, remote) == ledger_lines(machine, clone), "rows are missing")
    linked = {
        row["commit"]["sha"] for row in map(json.loads, ledger_lines(machine, remote)) if "commit" in row
    }
    expect(set(commits) <= linked, "a commit was never linked")
    total = json.loads(machine.decide("report", "--format", "json", cwd=clone))["total_usd"]
    expect(round(total * 10) == len(commits), f"{len(commits)} sessions of $0.10 came to ${total}")
    for repository in (clone, remote):
        machine.git("fsck", "--strict", "--no-dangling", cwd=repository)
        locks = list(repository.rglob("*.lock"))
        expect(not locks, f"stale locks: {locks}")


if __name__ == "__main__":
    seeded = random.Random(9)
    for _ in range(KILLS // KILLS_A_CLONE):
        with scratch() as place:
            torment(place, seeded)
    print(f"At least {KILLS} kills: no row lost, no stale lock, and git fsck is clean.")
