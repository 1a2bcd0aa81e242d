"""Recording one commit and reporting five, on 1,000,000 ledger rows and on 10,000.

Both ledgers have the same rows a day. At 100 a day, even the small one is older than the period
that a report compares with. At 1,000 it is ten days old, so the large one has more to read.
"""

import json
from itertools import count
from pathlib import Path

import large_ledger
from agent_work import agent_commit, clone_with_remote
from harness import BINARY, Machine, Measurement, expect, figure, scratch

SMALL, LARGE = 10_000, 1_000_000
RUNS = 9


def measure(folder: Path, rows: int, rows_a_day: int) -> dict[str, Measurement]:
    machine = Machine(folder)
    clone, _ = clone_with_remote(machine)
    large_ledger.lend(machine, large_ledger.cached(machine, rows, rows_a_day), clone / ".git")
    hours = count()

    def commit() -> None:
        hour = 2 * next(hours)
        agent_commit(machine, clone, f"s{hour}", f"{large_ledger.LAST_DAY}T{hour:02}")

    # What a hook runs: `run` would go on to print a report.
    record = machine.measure([BINARY, "hook", "background"], clone, runs=RUNS, before=commit)
    report = machine.measure([BINARY, "report", "HEAD~5..HEAD"], clone, runs=RUNS)
    shown = json.loads(machine.decide("report", "HEAD~5..HEAD", "--format", "json", cwd=clone))
    expect(shown["total_usd"] == 0.5, "the five commits were not recorded")
    expect(not any(shown.get("skipped", {}).values()), "the made-up rows are not valid")
    return {"record a commit": record, "report 5 commits": report}


def main(folder: Path) -> None:
    for rows_a_day in (100, 1000):
        small, large = (measure(folder / f"{rows}-{rows_a_day}", rows, rows_a_day) for rows in (SMALL, LARGE))
        for job, result in large.items():
            name = f"{job}, {rows_a_day} rows a day"
            print(f"{name}: {result.seconds * 1000:.0f} ms, against {small[job].seconds * 1000:.0f} ms")
            figure(f"{name}, 1M rows over 10,000", result.seconds / small[job].seconds, 2, "x")
            figure(f"{name}, peak memory", result.peak_mb, 100, " MB")


if __name__ == "__main__":
    with scratch() as place:
        main(place)
