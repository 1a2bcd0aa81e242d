"""How much longer `git commit` and `git push` take with our hooks than with an empty one.

The two take turns, so that both meet the same noise. Between rounds the background run ends, so
each commit is the first of a burst and pays for starting one.
"""

import statistics
import time
from pathlib import Path

from agent_work import agent_commit, clone_with_remote, eventually, has_row
from harness import Machine, figure, scratch

ROUNDS = 30
BURST = 100
PUSHES = 11


def commit_seconds(machine: Machine, clone: Path) -> float:
    (clone / "counter").write_text(f"{time.time()}\n")
    started = time.perf_counter()
    machine.git("commit", "--quiet", "--all", "-m", "Count", cwd=clone)
    return time.perf_counter() - started


def prepare(folder: Path) -> tuple[Machine, Path]:
    machine = Machine(folder)
    clone, _ = clone_with_remote(machine)
    (clone / "counter").touch()
    machine.git("add", "counter", cwd=clone)
    agent_commit(machine, clone, "before", "2026-03-02T09")
    return machine, clone


def push_seconds(machine: Machine, clone: Path) -> float:
    """Pushes a commit that no session made, so the ledger has nothing new."""
    commit_seconds(machine, clone)
    time.sleep(1.3)
    machine.git("status", cwd=clone)
    started = time.perf_counter()
    machine.git("push", "--quiet", cwd=clone)
    return time.perf_counter() - started


def pushes(plain: tuple[Machine, Path], hooked: tuple[Machine, Path]) -> list[list[float]]:
    rounds = [[push_seconds(*side) for side in (plain, hooked)] for _ in range(PUSHES)]
    return [list(times) for times in zip(*rounds, strict=True)]


def main(folder: Path) -> None:
    plain, hooked = prepare(folder / "plain"), prepare(folder / "hooked")
    for hook in ("post-commit", "pre-push"):
        empty = plain[1] / ".git/hooks" / hook
        empty.write_text("#!/bin/sh\n")
        empty.chmod(0o755)
    hooked[0].decide("init", "--local", cwd=hooked[1])

    alone: tuple[list[float], list[float]] = ([], [])
    for _ in range(ROUNDS):
        for times, side in zip(alone, (plain, hooked), strict=True):
            # An idle processor is slow to wake, so each side is warmed alike.
            side[0].git("status", cwd=side[1])
            times.append(commit_seconds(*side))
        time.sleep(1.3)
    burst = tuple([commit_seconds(*side) for _ in range(BURST)] for side in (plain, hooked))

    last = agent_commit(*hooked, "after", "2026-03-03T09")
    eventually(lambda: has_row(*hooked, "link", last), "the hooks have recorded")
    local = pushes(plain, hooked)
    hooked[0].git("config", "decide.ledger.share", "true", cwd=hooked[1])
    hooked[0].decide("sync", cwd=hooked[1])
    results = {
        "a single commit": alone,
        "a commit in a burst": burst,
        "a push, with sharing off": local,
        "a push, with sharing on": pushes(plain, hooked),
    }
    for name, samples in results.items():
        without, with_ours = map(statistics.median, samples)
        print(f"{name}: {with_ours * 1000:.1f} ms, against {without * 1000:.1f} ms with an empty hook")
        figure(f"{name}, over an empty hook", with_ours / without, 1.5, "x")


if __name__ == "__main__":
    with scratch() as place:
        main(place)
