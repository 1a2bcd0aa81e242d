"""Holds the bills of other teams' sessions against ccusage, a second script, and the first release.

FIELD names a folder of sets that `field/make_field_set.py` wrote, and RELEASED the first release's binary.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

import harness
from dearest_files import file_costs
from harness import Machine

LEDGER = "refs/decide/ledger"
BUCKETS = {"input": "input", "output": "output", "cache_read": "cacheRead", "cache_write": "cacheCreation"}


def compare_tokens(machine: Machine) -> None:
    ours: dict[str, Counter[str]] = {}
    for row in map(json.loads, machine.decide("sessions", "--all", "--json").splitlines()):
        sums = ours.setdefault(row["harness"].removesuffix("-code"), Counter())
        sums.update({bucket: row["tokens"][bucket] for bucket in BUCKETS})
    for agent, sums in sorted(ours.items()):
        ccusage = harness.TOOLS / "ccusage/node_modules/.bin/ccusage"
        totals = (
            json.loads(machine.run([ccusage, agent, "daily", "--offline", "--json"]).stdout)["totals"] or {}
        )
        # For some agents ccusage leaves reasoning out of the output, but not out of the total.
        rest = sum(totals.get(f"{name}Tokens", 0) for name in BUCKETS.values() if name != "output")
        totals["outputTokens"] = totals.get("totalTokens", 0) - rest
        gaps = {bucket: sums[bucket] - totals.get(f"{name}Tokens", 0) for bucket, name in BUCKETS.items()}
        words = ", ".join(f"{bucket} {gap:+,}" for bucket, gap in gaps.items() if gap)
        print(f"  {agent}: {sum(sums.values()):,} tokens; beside ccusage: {words or 'equal'}")


def compare_files(machine: Machine, rows: list[Any], tracked: set[str]) -> None:
    theirs: Counter[str] = Counter()
    for path, cost in file_costs(machine.home).items():
        parts = path.replace("\\", "/").split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        if name := next((ending for ending in endings if ending in tracked), None):
            theirs[name] += cost
    ours = [row["name"] for row in rows if row["kind"] == "file" and row["name"] in tracked]
    if theirs:
        dearest = [name for name, _ in theirs.most_common(5)]
        print(f"  of the script's five dearest files, {len(set(dearest) & set(ours[:5]))} are among ours")


def check_privacy(machine: Machine, clone: Path, rows: list[Any], tracked: set[str]) -> None:
    """No path of the repository, and no script that the local report names, may be in the ledger."""
    ledger = machine.git("grep", "-h", "", LEDGER, cwd=clone)
    words = set(re.findall(r"[\w./-]+", ledger))
    named = {row["name"] for row in rows if row["kind"] in ("file", "command")}
    private = {name for name in named | tracked if re.search("[./]", name)}
    leaked = {name for name in private if name in words} - {"AGENTS.md", "CLAUDE.md", "GEMINI.md"}
    harness.expect(not leaked, f"the ledger names {leaked}")
    print(f"  none of {len(private)} paths and scripts is in the ledger")


def bytes_for_sources(row: Any) -> int:
    parts = [(row, "sources")] + [(segment, "sources") for segment in row["segments"]]
    parts += [(segment["work"], "instruction_rate") for segment in row["segments"]]
    return sum(len(json.dumps({key: it[key]}, separators=(",", ":"))) - 1 for it, key in parts if key in it)


def compare_rows(machine: Machine, clone: Path, released: str) -> None:
    def rows() -> dict[str, str]:
        found = machine.git("grep", "-h", '"kind":"session"', LEDGER, cwd=clone).splitlines()
        return {json.loads(row)["key"]: row for row in found}

    now = rows()
    machine.git("update-ref", "-d", LEDGER, cwd=clone)
    machine.run(["rm", "-r", clone / ".git/decide", machine.home / ".cache"])
    machine.run([released], clone)
    then = rows()
    both = now.keys() & then.keys()
    before = sum(len(then[key]) for key in both)
    growth = sum(len(now[key]) for key in both) / before
    harness.figure("  a session's row, beside the first release's", growth, 1.5, " times")
    print(f"  sources add {sum(bytes_for_sources(json.loads(now[key])) for key in both) / before:.0%}")


def examine(machine: Machine, clone: Path) -> None:
    compare_tokens(machine)
    machine.decide(cwd=clone)
    report = json.loads(machine.decide("report", "--by", "source", "--format", "json", cwd=clone))
    rows = report["groups"]["rows"]
    print(f"  ${report['total_usd']:,.2f}; unpriced: {', '.join(report['unpriced_models']) or 'none'}")
    other = sum(row["usd"] for row in rows if row["kind"] == "other")
    harness.figure("  other", 100 * other / report["total_usd"], 15, "%")
    changed = machine.git("log", "--remotes", "--name-only", "--no-renames", "--format=", cwd=clone)
    tracked = set(changed.splitlines())
    compare_files(machine, rows, tracked)
    check_privacy(machine, clone, rows, tracked)
    plan = report["plan"]
    print(f"  the plan's cautious saving: {plan['saving_usd']['low'] / plan['spent_usd'] if plan else 0:.0%}")
    if released := os.environ.get("RELEASED"):
        compare_rows(machine, clone, released)


def main() -> None:
    for source in harness.field_sets():
        print(source.name)
        with harness.scratch() as folder:
            examine(*harness.field_checkout(folder, source))


if __name__ == "__main__":
    main()
