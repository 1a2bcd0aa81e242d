"""Holds the replays against real sessions: `replays.py [FOLDER...]`, or the corpus by default.

Each real compaction is predicted from the requests before it, by the rules of docs/verdicts.md.
Each subagent on a smaller model is predicted from the earlier runs on a premium one.
"""

import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from harness import Corpus, scratch

KEPT, LIKELY, CAUTIOUS = 10_000, 15_000, 25_000
SPAN = 20
SMALL = ("sonnet", "haiku")


@dataclass(frozen=True)
class Call:
    time: str
    model: str
    context: int


def call_in(record: Any, codex_model: str) -> tuple[str, Any, Call] | None:
    """Its thread, its id and the request, for Claude Code and Codex."""
    time, thread = record.get("timestamp", ""), record.get("agentId", "")
    if record.get("type") == "progress" and isinstance(record["data"].get("message"), dict):
        thread, record = record["data"].get("agentId", ""), record["data"]["message"]
    message, info = record.get("message"), (record.get("payload") or {}).get("info")
    if isinstance(message, dict) and "input_tokens" in (message.get("usage") or {}):
        usage = message["usage"]
        context = sum(count for name, count in usage.items() if name.endswith("input_tokens"))
        return thread, message.get("id"), Call(time, message.get("model", ""), context)
    if info and "last_token_usage" in info:
        call = Call(time, codex_model, info["last_token_usage"]["input_tokens"])
        return "", info["total_token_usage"]["total_tokens"], call
    return None


def threads(folder: Path) -> Iterator[tuple[str, list[Call]]]:
    for path in sorted(folder.rglob("*.jsonl")):
        found: dict[str, dict[Any, Call]] = defaultdict(dict)
        model = ""
        for line in path.read_text(errors="replace").split("\n"):
            if "usage" not in line and "turn_context" not in line:
                continue
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if record.get("type") == "turn_context":
                model = record["payload"].get("model", "")
            if (one := call_in(record, model)) and one[2].context:
                found[one[0]][one[1]] = one[2]
        yield from ((name, list(calls.values())) for name, calls in found.items())


def compactions(calls: list[Call]) -> Iterator[tuple[Call, list[float]]]:
    """The tokens that the next requests were spared: really, and by the two predictions."""
    for index in range(SPAN, len(calls) - SPAN):
        before, after = calls[index - SPAN : index], calls[index : index + SPAN]
        is_steady = all(b.context > 0.8 * a.context for run in (before, after) for a, b in pairwise(run))
        if is_steady and after[0].context < before[-1].context / 2 and before[-1].context > 80_000:
            growth = (before[-1].context - before[0].context) / (SPAN - 1)
            uncompacted = before[-1].context + growth * SPAN
            dropped = before[-1].context + growth - min(call.context for call in calls[:index]) - KEPT
            yield after[0], [uncompacted - after[-1].context, dropped - LIKELY, dropped - CAUTIOUS]


def report(folder: Path) -> None:
    found = list(threads(folder))
    spared = dict(one for name, calls in found if not name for one in compactions(calls)).values()
    if spared:
        real, likely, cautious = (sum(column) for column in zip(*spared, strict=True))
        miss = statistics.median(abs(row[1] / row[0] - 1) for row in spared)
        print(
            f"{len(spared)} compactions: the tokens spared were predicted {likely / real - 1:+.0%} (likely)"
        )
        print(f"  and {cautious / real - 1:+.0%} (cautious); one compaction's median error is {miss:.0%}")
    runs = sorted({(c[0].time, c[0].model, sum(x.context for x in c)) for name, c in found if name})
    premium: list[int] = []
    pairs = []
    for _, model, tokens in runs:
        if not any(name in model for name in SMALL):
            premium.append(tokens)
        elif premium:
            pairs.append((statistics.mean(premium), tokens))
    if pairs:
        error = sum(pair[0] for pair in pairs) / sum(pair[1] for pair in pairs) - 1
        print(f"{len(pairs)} runs on a smaller model: their tokens were predicted {error:+.0%}")


def main() -> None:
    with scratch() as folder:
        for transcripts in [Path(name) for name in sys.argv[1:]] or [Corpus(folder).projects]:
            report(transcripts)


if __name__ == "__main__":
    main()
