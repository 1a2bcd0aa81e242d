"""Runs the main job for each person of the corpus, and scores the exported links."""

import re
import shutil
import subprocess
import sys

import harness

MIN_PRECISION = 0.95
MIN_F1 = 0.95
MAX_UNLABELLED = 40
LEDGER = "refs/decide/ledger"


def main() -> None:
    with harness.scratch() as folder:
        corpus = harness.Corpus(folder)
        predictions = folder / "predictions.jsonl"
        rows = ""
        for person in corpus.people:
            machine, clone = corpus.checkout(person["person"], [person])
            machine.decide("run", cwd=clone)
            ledger = machine.git("rev-parse", LEDGER, cwd=clone)
            shutil.rmtree(clone / ".git/decide")
            machine.decide("run", cwd=clone)
            harness.expect(machine.git("rev-parse", LEDGER, cwd=clone) == ledger, "a second run wrote rows")
            machine.decide("export", machine.folder / "export", cwd=clone)
            rows += (machine.folder / "export/impact.jsonl").read_text()
        predictions.write_text(rows)
        score = subprocess.check_output(
            [sys.executable, corpus.source / "score.py", corpus.source / "truth.jsonl", predictions],
            text=True,
        )
    print(score, end="")
    _, precision, _, _, _, f1 = score.splitlines()[-1].split()
    (unlabelled,) = re.findall(r"(\d+) links to unlabelled", score)
    harness.expect(float(precision) >= MIN_PRECISION, f"precision is below {MIN_PRECISION}")
    harness.expect(float(f1) >= MIN_F1, f"F1 is below {MIN_F1}")
    harness.expect(int(unlabelled) <= MAX_UNLABELLED, f"over {MAX_UNLABELLED} links to unlabelled changes")


if __name__ == "__main__":
    main()
