"""Runs each golden case and compares stdout, both output files, and what a vendor is sent."""

import json
import re
from pathlib import Path

from fake_jev import fake_jev
from harness import SHARED, Machine, expect, read_jsonl, scratch


def flags(case: Path, out: Path, own_tables: bool = True) -> list[str | Path]:
    tables = [f"--{name}={case / name}.json" for name in ("points", "metrics", "prices") if own_tables]
    return ["stage", "--in", case, "--out", out, "--config", case / "config.json", *tables]


def without_times(decisions: Path) -> bytes:
    return re.sub(rb'"ts": "\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"', b'"ts": ""', decisions.read_bytes())


def check_files(machine: Machine, case: Path, own_tables: bool) -> None:
    out, expected = machine.folder / f"files-{own_tables}", case / "expected"
    stdout = machine.decide(*flags(case, out, own_tables))
    expect(stdout == (expected / "stdout.json").read_text(), f"{case.name}: stdout is {stdout}")
    for name, read in (("decisions.jsonl", without_times), ("analysis.decided.json", Path.read_bytes)):
        expect(read(out / name) == read(expected / name), f"{case.name}: {name} differs")


def check_series(machine: Machine, case: Path) -> None:
    for number, series in enumerate(read_jsonl(case / "expected/runs.jsonl")):
        for run in series:
            stdout = machine.decide(*flags(case, machine.folder / f"series-{number}"), *run["args"])
            expect(stdout == json.dumps(run["stdout"]) + "\n", f"{case.name}: {run} printed {stdout}")


def check_requests(machine: Machine, case: Path) -> None:
    """One request at a time, so that they arrive in asking order."""
    with fake_jev() as vendor:
        env = {**vendor.env, "GIT_DECIDE_VENDORS_CONCURRENCY": "1"}
        machine.decide(*flags(case, machine.folder / "jev"), "--vendor", "jev", env=env)
    sent = [
        (
            body["state"],
            question["instructions"],
            question["type"],
            list(question.get("criteria", {}).items()),
        )
        for body in vendor.bodies
        for question in body["questions"].values()
    ]
    items = [
        (it["state"], it["question"], it["kind"], list(it["options"].items()) if it["kind"] != "noul" else [])
        for it in read_jsonl(case / "expected/items.jsonl")
    ]
    expect(sent == items, f"{case.name}: the states and questions differ")
    if (bodies := case / "expected/jev-requests.jsonl").exists():
        expect(vendor.bodies == read_jsonl(bodies), f"{case.name}: the request bodies differ")


def main() -> None:
    cases = sorted(path.parent for path in (SHARED / "compat").glob("*/expected"))
    expect(cases, "there are no golden cases")
    for case in cases:
        inputs = {path: path.read_bytes() for path in case.glob("*.json*")}
        with scratch() as folder:
            machine = Machine(folder)
            check_requests(machine, case)
            check_files(machine, case, own_tables=True)
            check_series(machine, case)
            if case.name == "real":  # Its tables are the built-in ones.
                check_files(machine, case, own_tables=False)
        expect(inputs == {path: path.read_bytes() for path in case.glob("*.json*")}, "an input changed")
        print(f"{case.name}: matches")


if __name__ == "__main__":
    main()
