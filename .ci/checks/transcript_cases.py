"""Each golden case and real sample gives its session count and token totals, cold and cached."""

import json
import shutil
from pathlib import Path

from harness import BINARY, SHARED, TOOLS, Corpus, Machine, expect, scratch

BUCKETS = ("input", "output", "cache_read", "cache_write")

# Where each sample would lie, and its requests and tokens as the samples' README gives them.
SAMPLES = {
    "gemini/session.json": (".gemini/tmp/project/chats/session-a.json", 6, [16477, 817, 34456, 0]),
    "gemini/session-lines.jsonl": (".gemini/tmp/project/chats/session-b.jsonl", 0, [0, 0, 0, 0]),
    "codex/rollout.jsonl": (".codex/sessions/2026/01/01/rollout-a.jsonl", 0, [0, 0, 0, 0]),
    "opencode/opencode.db": (".local/share/opencode/opencode.db", 1, [10, 20, 0, 0]),
    "pi/tool.jsonl": (".pi/agent/sessions/--demo--/a.jsonl", 0, [0, 0, 0, 0]),
    "pi/other-entries.jsonl": (".pi/agent/sessions/--demo--/b.jsonl", 0, [0, 0, 0, 0]),
}


def totals(machine: Machine) -> tuple[int, int, list[int]]:
    """Sessions, requests and tokens."""
    cold, warm = (machine.decide("sessions", "--all", "--json") for _ in range(2))
    expect(cold == warm, f"{machine.folder.name}: the cache changed the result")
    rows = [json.loads(line) for line in cold.splitlines()]
    tokens = [sum(row["tokens"][bucket] for row in rows) for bucket in BUCKETS]
    return len(rows), sum(row["calls"] for row in rows), tokens


def check_case(case: Path, folder: Path) -> None:
    """Some cases also give dollars, or must draw no warning."""
    shutil.copytree(case / "home", folder / case.name / "home")
    machine = Machine(folder / case.name)
    sessions, _, tokens = totals(machine)
    done = machine.run([BINARY, "sessions", "--all", "--json"])
    usd = sum(json.loads(line)["cost"]["total"] for line in done.stdout.splitlines())
    found: dict[str, object] = {"sessions": sessions, "tokens": dict(zip(BUCKETS, tokens, strict=True))}
    found |= {"usd": round(usd, 6), "quiet": not done.stderr}
    expected = json.loads((case / "expected.json").read_text())
    expect(found | expected == found, f"{case.name}: {found}, not {expected}")


def check_sample(name: str, folder: Path) -> None:
    place, requests, tokens = SAMPLES[name]
    machine = Machine(folder / name.replace("/", "-"))
    (machine.home / place).parent.mkdir(parents=True)
    shutil.copyfile(SHARED / "real-transcripts" / name, machine.home / place)
    found = totals(machine)[1:]
    expect(found == (requests, tokens), f"{name}: {found}, not {(requests, tokens)}")


def check_corpus(folder: Path) -> None:
    machine = Machine(folder / "corpus")
    machine.env["CLAUDE_CONFIG_DIR"] = str(Corpus(folder).projects.parent)
    peer = machine.run(
        [TOOLS / "ccusage/node_modules/.bin/ccusage", "claude", "daily", "--offline", "--json"]
    )
    sums = json.loads(peer.stdout)["totals"]
    expected = [sums[f"{name}Tokens"] for name in ("input", "output", "cacheRead", "cacheCreation")]
    _, requests, tokens = totals(machine)
    expect(tokens == expected, f"the corpus: {tokens}, but ccusage has {expected}")
    print(f"the corpus: {requests} requests, and the same tokens as ccusage: {tokens}")


def main() -> None:
    cases = []
    for kind in ("transcript-cases", "cases/counting"):
        found = sorted(path.parent for path in SHARED.glob(f"{kind}/*/expected.json"))
        expect(found, f"found no cases in {kind}")
        cases += found
    with scratch() as folder:
        for case in cases:
            check_case(case, folder)
        for name in SAMPLES:
            check_sample(name, folder)
        check_corpus(folder)
    print(f"{len(cases)} cases and {len(SAMPLES)} samples give their totals")


if __name__ == "__main__":
    main()
