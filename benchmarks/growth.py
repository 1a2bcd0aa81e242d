"""The main job with ten times the sessions, the commits or the refs in the same 30 days."""

from pathlib import Path

import busy_repository
from harness import BINARY, Machine, figure, scratch
from main_job import first_run, one_new_commit

SMALL = {"sessions": 300, "commits": 1000, "refs": 300}
# A session needs a commit, so the sessions cannot grow alone.
LARGER = {
    "sessions and commits": {"sessions": 3000, "commits": 10_000},
    "commits": {"commits": 10_000},
    "refs": {"refs": 3000},
}


def measure(folder: Path, sizes: dict[str, int]) -> dict[str, float]:
    machine = Machine(folder)
    clone = busy_repository.write(machine, **sizes)
    return {
        "a first run": first_run(machine, clone).seconds,
        "nothing new": machine.measure([BINARY], clone).seconds,
        "one new commit": one_new_commit(machine, clone).seconds,
    }


def main(folder: Path) -> None:
    small = measure(folder / "small", SMALL)
    print(", ".join(f"{run} {seconds * 1000:.0f} ms" for run, seconds in small.items()))
    for index, (name, sizes) in enumerate(LARGER.items()):
        for run, seconds in measure(folder / str(index), SMALL | sizes).items():
            figure(f"ten times the {name}, {run}", seconds / small[run], 12, "x")


if __name__ == "__main__":
    with scratch() as place:
        main(place)
