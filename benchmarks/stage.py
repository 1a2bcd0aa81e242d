"""`git decide stage`: on 100 times the real golden case, and against a slow vendor."""

import json
import shutil
import sys
from pathlib import Path

from fake_jev import fake_jev
from harness import BINARY, SHARED, Machine, expect, figure, read_jsonl, scratch

REAL = SHARED / "compat/real"
COPIES = 100
LATENCY = 0.1
# The same work as OpenTokenMini's stage does before its first question.
PARSE = """
import json
analysis = json.load(open("analysis.json"))
rows = [[json.loads(line) for line in open(name)] for name in ("sessions.jsonl", "impact.jsonl")]
"""


def multiply(target: Path) -> None:
    """Each copy has its own ids, and one figure moved, so that its questions are distinct."""
    analysis = json.loads((REAL / "analysis.json").read_text())
    analysis["outliers"] = [
        {**outlier, "session_id": f"{outlier['session_id']}.{copy}", "n": outlier["n"] + copy}
        for copy in range(COPIES)
        for outlier in analysis["outliers"]
    ]
    (target / "analysis.json").write_text(json.dumps(analysis, indent=1) + "\n")
    for name in ("sessions.jsonl", "impact.jsonl"):
        rows = read_jsonl(REAL / name)
        with (target / name).open("w") as file:
            for copy in range(COPIES):
                for row in rows:
                    moved = {"turns": row["turns"] + copy} if "turns" in row else {}
                    print(
                        json.dumps({**row, **moved, "session_id": f"{row['session_id']}.{copy}"}), file=file
                    )


def main() -> None:
    with scratch() as folder:
        machine, out = Machine(folder), folder / "out"
        multiply(folder)

        def start_cold() -> None:
            shutil.rmtree(out, ignore_errors=True)

        stage: list[str | Path] = [BINARY, "stage", "--out", out, "--max-calls", "1000000"]
        python = machine.measure([sys.executable, "-c", PARSE])
        print(f"Python parses the inputs in {python.seconds:.3g} s ({python.cpu_seconds:.3g} s of CPU)")
        for vendor in ("stub", "local"):
            ours = machine.measure([*stage, "--in", folder, "--vendor", vendor], before=start_cold)
            name = f"stage, {len(read_jsonl(out / 'decisions.jsonl'))} questions to {vendor}"
            figure(f"{name}, {ours.cpu_seconds:.3g} s of CPU", ours.seconds, round(python.seconds, 3), " s")
            figure(f"{name}, peak memory", ours.peak_mb, 100, " MB")

        with fake_jev(LATENCY) as jev:
            slow = machine.measure([*stage, "--in", REAL], env=jev.env, before=start_cold)
        questions = len(read_jsonl(REAL / "expected/items.jsonl"))
        expect(len(read_jsonl(out / "decisions.jsonl")) == questions, "some questions were not answered")
        figure(f"stage, {questions} questions at 100 ms each", slow.seconds, questions * LATENCY / 5, " s")


if __name__ == "__main__":
    main()
