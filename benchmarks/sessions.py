"""`git decide sessions --all --json` beside `ccusage claude daily`.

With `--quick`, the run at ten times the size (3.5 GB of scratch files) is left out.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import long_transcripts
from harness import BINARY, SHARED, TOOLS, Command, Corpus, Machine, Measurement, expect, figure, scratch

OURS: Command = [BINARY, "sessions", "--all", "--json"]
# These runs are short, so one disturbance moves a median of few.
RUNS = 25


def ccusage() -> Path:
    """The native program itself, so that the start of Node is not counted against it."""
    program = next((TOOLS / "ccusage/node_modules").glob("@ccusage/*/bin/ccusage"))
    program.chmod(0o755)
    return program


def peer() -> Command:
    return [ccusage(), "claude", "daily", "--offline", "--json"]


def generated() -> Path:
    folder = TOOLS / "long-transcripts"
    recipe = Path(long_transcripts.__file__).read_bytes()
    if not (folder / "recipe").exists() or (folder / "recipe").read_bytes() != recipe:
        shutil.rmtree(folder, ignore_errors=True)
        long_transcripts.write(folder / "projects")
        (folder / "recipe").write_bytes(recipe)
        os.sync()
    return folder


def machine_with(claude: Path, folder: Path) -> Machine:
    machine = Machine(folder)
    machine.env["CLAUDE_CONFIG_DIR"] = str(claude)
    return machine


def cold(machine: Machine, runs: int = RUNS) -> Measurement:
    cache = machine.home / ".cache"
    return machine.measure(OURS, runs=runs, before=lambda: shutil.rmtree(cache, ignore_errors=True))


@contextmanager
def restored(path: Path) -> Iterator[None]:
    size = path.stat().st_size
    try:
        yield
    finally:
        os.truncate(path, size)


def grown(machine: Machine, claude: Path) -> Measurement:
    """Before each run, the largest session gains a request."""
    path = max(claude.glob("projects/*/*.jsonl"), key=lambda path: path.stat().st_size)
    reply = next(line for line in path.read_bytes().split(b"\n") if b'"type":"assistant"' in line)
    numbers = count()

    def grow() -> None:
        with path.open("ab") as file:
            file.write(reply.replace(b'"msg_', b'"msg_%d' % next(numbers)) + b"\n")

    with restored(path):
        return machine.measure(OURS, runs=RUNS, before=grow)


def compare(name: str, claude: Path, machine: Machine) -> dict[str, Measurement]:
    rows = [json.loads(line) for line in machine.run(OURS).stdout.splitlines()]
    output = json.loads(machine.run(peer()).stdout)["totals"]["outputTokens"]
    expect(sum(row["tokens"]["output"] for row in rows) == output, f"{name}: the two programs disagree")
    megabytes = sum(path.stat().st_size for path in claude.rglob("*.jsonl")) / 1e6
    print(f"{name}: {megabytes:.0f} MB, {len(rows)} sessions, {sum(row['calls'] for row in rows)} requests")
    results = {
        "ccusage": machine.measure(peer(), runs=RUNS),
        "no cache": cold(machine),
        "nothing changed": machine.measure(OURS, runs=RUNS),
        "one session grew": grown(machine, claude),
    }
    for label, result in results.items():
        print(
            f"  {label}: {result.seconds:.3f} s, {result.cpu_seconds:.2f} s of CPU, {result.peak_mb:.0f} MB"
        )
    return results


def main() -> None:
    with scratch() as folder:
        if SHARED.is_dir():
            claude = Corpus(folder).projects.parent
            compare("corpus", claude, machine_with(claude, folder / "corpus"))

        claude = generated()
        results = compare("generated", claude, machine_with(claude, folder / "generated"))
        theirs, first = results["ccusage"], results["no cache"]
        for label, target in (("no cache", 0.5), ("nothing changed", 0.05), ("one session grew", 0.05)):
            figure(f"{label}, share of ccusage's time", results[label].seconds / theirs.seconds, target)
        figure("peak memory, share of ccusage's", first.peak_mb / theirs.peak_mb, 1)

        if "--quick" not in sys.argv:
            long_transcripts.multiply(claude / "projects", folder / "tenfold/projects", 10)
            os.sync()
            tenfold = cold(machine_with(folder / "tenfold", folder / "large"), runs=3)
            figure("ten times the size, growth in time", tenfold.seconds / first.seconds, 11, "x")
            figure("ten times the size, peak memory", tenfold.peak_mb, 300, " MB")


if __name__ == "__main__":
    main()
