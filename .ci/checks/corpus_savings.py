"""Counts two figures straight from the corpus's transcripts, with none of the product's code."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness import Corpus, Machine, expect, scratch

TOLERANCE = 0.02
WEAK_ADVICE = ("rec-keep-sessions", "rec-shorter-replies", "rec-fix-mcp")
HELD_BACK = 2
MOST_ASKED_AGAIN = 3
# Dollars for a token of plain input. Reads cost 0.1 of it; writes 1.25, or 2 for an hour.
INPUT_PRICES = {"opus": 5e-6, "sonnet": 3e-6, "haiku": 1e-6}


@dataclass
class Call:
    session: str
    seconds: float
    model: str
    read: int
    written: int
    context: int
    for_an_hour: bool
    follows_compaction: bool

    @property
    def price(self) -> float:
        return next(price for family, price in INPUT_PRICES.items() if family in self.model)


def records(path: Path) -> Iterator[Any]:
    for line in path.read_text(encoding="utf-8").split("\n"):
        try:
            yield json.loads(line)
        except json.JSONDecodeError:
            continue


def last_time(path: Path) -> str:
    return max(str(record.get("timestamp", "")) for record in records(path))


def main_threads(projects: Path) -> list[list[Call]]:
    """Each session's own calls. A call that a resumed session repeats stays with the one that ended first."""
    calls: dict[str, Call] = {}
    for path in sorted(projects.rglob("*.jsonl"), key=last_time):
        compacted = False
        for record in records(path):
            compacted |= record.get("subtype") == "compact_boundary"
            if record["type"] != "assistant" or record.get("isSidechain"):
                continue
            message = record["message"]
            if message["model"] == "<synthetic>":
                continue
            usage = message["usage"]
            read, written = usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]
            call = Call(
                session=record["sessionId"],
                seconds=datetime.fromisoformat(record["timestamp"]).timestamp(),
                model=message["model"],
                read=read,
                written=written,
                context=read + written + usage["input_tokens"],
                for_an_hour=usage.get("cache_creation", {}).get("ephemeral_1h_input_tokens", 0) > 0,
                follows_compaction=compacted,
            )
            calls.setdefault(message["id"], call)
            compacted = False
    threads = defaultdict(list)
    for call in sorted(calls.values(), key=lambda call: call.seconds):
        threads[call.session].append(call)
    return list(threads.values())


def count(threads: list[list[Call]]) -> tuple[float, float]:
    """What idle rewrites cost, and what an hour's cache would have saved where it lived five minutes."""
    rewrites = saving = 0.0
    for thread in threads:
        saving -= sum(0.75 * call.price * call.written for call in thread if not call.for_an_hour)
        for before, call in pairwise(thread):
            lost = min(min(before.context, call.context) - call.read, call.written)
            pause = call.seconds - before.seconds
            missed = not call.follows_compaction and lost >= max(5000, before.context / 5)
            if not missed or call.model != before.model or pause <= (3600 if call.for_an_hour else 300):
                continue
            rewrites += lost * call.price * (1.9 if call.for_an_hour else 1.15)
            if pause <= 3600:
                # Neither the rewrite nor the surcharge on it would have been paid.
                saving += lost * call.price * (1.15 + 0.75)
    return rewrites, saving


def ledger_rows(machine: Machine, clone: Path, kind: str) -> list[Any]:
    lines = machine.git("grep", "-h", f'"kind":"{kind}"', "refs/decide/ledger", cwd=clone)
    return [json.loads(line) for line in lines.split("\n")]


def check_figures(machine: Machine, clone: Path, projects: Path) -> None:
    rows = sorted(ledger_rows(machine, clone, "session"), key=lambda row: (row["records"], row.get("rev", 0)))
    works = [
        segment["work"] for row in {row["key"]: row for row in rows}.values() for segment in row["segments"]
    ]
    ours = (
        sum(work.get("drivers", {}).get("idle_rewrites", 0) for work in works),
        sum(work.get("savings", {}).get("rec-cache-lifetime", {}).get("low", 0) for work in works),
    )
    names = ("idle cache rewrites", "saving of an hour's cache")
    for name, product, script in zip(names, ours, count(main_threads(projects)), strict=True):
        print(f"{name}: ${product:.2f} by the product, ${script:.2f} by this script")
        expect(script > 0 and abs(product - script) <= TOLERANCE * script, f"{name} differ")


def check_verdicts(report: Any) -> None:
    verdicts = {advice["id"]: advice["verdict"] for advice in report["recommendations"]}
    print("suggested:", ", ".join(name for name, verdict in verdicts.items() if verdict == "suggest"))
    expect(all(verdicts[name] != "suggest" for name in WEAK_ADVICE), f"weak advice is suggested: {verdicts}")
    expect("suggest" in verdicts.values(), "nothing is suggested")


def subjects_asked(machine: Machine, clone: Path) -> list[str]:
    return [row["subject"] for row in ledger_rows(machine, clone, "answer")]


def main() -> None:
    with scratch() as folder:
        corpus = Corpus(folder)
        machine, clone = corpus.checkout("team", corpus.people)
        projects = machine.home / ".claude/projects"
        newest = sorted(projects.rglob("*.jsonl"), key=last_time)[-HELD_BACK:]
        for path in newest:
            path.rename(path.with_suffix(".later"))
        machine.decide("run", cwd=clone)
        for path in newest:
            before = subjects_asked(machine, clone)
            path.with_suffix(".later").rename(path)
            machine.decide("run", cwd=clone)
            again = sum(subject in before for subject in subjects_asked(machine, clone)) - len(before)
            print(f"one more session asked {again} of {len(set(before))} earlier questions again")
            expect(again <= MOST_ASKED_AGAIN, "answers do not last")
        check_figures(machine, clone, projects)
        check_verdicts(json.loads(machine.decide("report", "--format", "json", cwd=clone)))


if __name__ == "__main__":
    main()
