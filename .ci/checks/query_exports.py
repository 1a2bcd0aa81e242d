"""The main job on real transcripts, and the documented queries on what it exports."""

import json
import os
import re
import shutil

import duckdb
from harness import BINARY, ROOT, Corpus, expect, scratch


def blocks(language: str) -> list[str]:
    page = (ROOT / "docs/exports.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def main() -> None:
    with scratch() as folder:
        corpus = Corpus(folder)
        machine, clone = corpus.checkout("team", corpus.people)
        untouched = [["status", "--porcelain"], ["rev-parse", "HEAD"], ["ls-files", "--stage"]]
        before = [machine.git(*command, cwd=clone) for command in untouched]

        report = json.loads(machine.decide("--format", "json", cwd=clone))
        expect(len(report["sessions"]) == 162, f"{len(report['sessions'])} sessions of 162")
        parts = sum(commit["usd"] for commit in report["commits"]) + report["unattributed_usd"]
        expect(abs(parts - report["total_usd"]) < 1e-6, "commits and unattributed are not the total")
        again = machine.run([BINARY], clone).stderr
        expect("asked nothing, committed nothing" in again, f"the second run said: {again}")
        expect([machine.git(*command, cwd=clone) for command in untouched] == before, "the clone changed")

        shutil.copytree(clone, machine.folder / "billing")
        clone.rename(machine.folder / "shop")
        machine.run(["bash", "-ec", blocks("sh")[0]])
        os.chdir(machine.folder)
        months, branches = (duckdb.sql(query).fetchall() for query in blocks("sql"))

    expect({project for project, _, _ in months} == {"shop", "billing"}, f"projects: {months}")
    total = sum(usd for project, _, usd in months if project == "shop")
    expect(abs(total - report["total_usd"]) < 0.02, f"DuckDB has {total}, the report {report['total_usd']}")
    expect(branches[0][1] == report["branches"][0]["name"], f"the dearest branch: {branches[0]}")
    print(f"The corpus cost ${total:.2f} in the report and in DuckDB; a second run changed nothing.")


if __name__ == "__main__":
    main()
