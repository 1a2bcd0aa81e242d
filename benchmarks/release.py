"""This build beside the first release, whose binary $RELEASED names, and one ever longer session."""

import os
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

import busy_repository
from harness import BINARY, Machine, figure, scratch
from main_job import first_run, sets
from sessions import generated, machine_with

TURNS = 100


def listing(folder: Path, released: Path) -> None:
    machine = machine_with(generated(), folder)
    cache = machine.home / ".cache"
    for label, forgets in (("with no cache", True), ("with nothing changed", False)):

        def before(forgets: bool = forgets) -> None:
            if forgets:
                shutil.rmtree(cache, ignore_errors=True)

        def seconds(program: Path, before: Callable[[], None] = before) -> float:
            return machine.measure([program, "sessions", "--all", "--json"], runs=3, before=before).seconds

        # The two take turns, so that both meet the same noise.
        ratio = statistics.median(seconds(BINARY) / seconds(released) for _ in range(9))
        figure(f"sessions {label}, over the release", ratio, 1, "x")


def long_session(folder: Path, turns: int) -> None:
    machine = Machine(folder)
    clone = busy_repository.write(machine, sessions=0, commits=1)
    for turn in range(turns):
        end = busy_repository.LAST_SECOND + 60 * turn
        busy_repository.work(machine, clone, "long", end, "a.rs", busy_repository.code(end))
    megabytes = sum(path.stat().st_size for path in machine.home.rglob("*.jsonl")) / 1e6
    measured = first_run(machine, clone)
    requests = turns * busy_repository.REQUESTS
    print(f"{requests} requests, {megabytes:.0f} MB: {measured.seconds:.2f} s, {measured.peak_mb:.0f} MB")


def main(folder: Path) -> None:
    for turns in (TURNS, 10 * TURNS):
        long_session(folder / f"long-{turns}", turns)
    if "RELEASED" not in os.environ:
        print("skipped the rest: $RELEASED names no binary")
        return
    released = Path(os.environ["RELEASED"])
    listing(folder / "listing", released)
    for name, machine, clone in sets(folder, []):
        ours, theirs = (first_run(machine, clone, program).seconds for program in (BINARY, released))
        figure(f"{name}: a first run, over the release", ours / theirs, 1.25, "x")


if __name__ == "__main__":
    with scratch() as place:
        main(place)
