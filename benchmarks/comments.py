"""Renders the comment of every merged pull request of the corpus and the field sets, and counts its lines.

FIELD names a folder of field sets. With COMMENTS, each comment is saved in that folder, to be read.
SHARE_FILES=true records as a team does that has turned on `ledger.share_files`.
"""

import json
import os
import re
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness

MERGE = re.compile(r"^Merge pull request #(\d+)|\(#(\d+)\)$")
FOLD = re.compile(r"(<details>.*?</summary>).*</details>", re.DOTALL)
DOLLARS = re.compile(r"\$(?:[\d,.]+-)?(\d[\d,]*(?:\.\d+)?)")
# These figures say that they are not the pull request's own.
NOT_ITS_OWN = re.compile(r"\S+ a month|cost another \S+|an estimated \S+|would add about \S+")


@dataclass(frozen=True)
class Comment:
    text: str

    @property
    def visible(self) -> list[str]:
        """The fold's own line counts, and so does the rule under a table's header."""
        return [line for line in FOLD.sub(r"\1", self.text).splitlines() if line]

    @property
    def cost(self) -> float | None:
        found = re.match(r"### Agent cost: <?\$([\d,]+\.\d\d)", self.text)
        return float(found[1].replace(",", "")) if found else None

    @property
    def is_dear(self) -> bool:
        multiple = re.search(r"([\d.]+)× the usual", self.visible[0])
        return "| Largest sources | |" in self.visible or bool(multiple and float(multiple[1]) > 2)

    @property
    def names_a_source(self) -> bool:
        return any(line.startswith("| ") and "`" in line for line in self.visible)

    @property
    def has_advice(self) -> bool:
        return any(line.startswith("✅") for line in self.visible)

    @property
    def has_forecast(self) -> bool:
        return any(line.startswith(("📈", "📉")) for line in self.visible)

    @property
    def is_impossible(self) -> bool:
        """Savings are rounded to whole dollars, and rows to cents that add up."""
        figures = DOLLARS.findall(NOT_ITS_OWN.sub("", self.text))
        slack = [(float(it.replace(",", "")), 0.011 if "." in it else 0.5) for it in figures]
        return self.cost is not None and any(figure > self.cost + more for figure, more in slack)


def record(machine: harness.Machine, clone: Path, person: dict[str, Any]) -> None:
    for key, values in (("path", person["cwds"]), ("email", person["emails"])):
        for value in values:
            machine.git("config", "--global", "--add", f"decide.{key}", value)
    machine.git("config", "--global", "decide.ledger.shareFiles", os.environ.get("SHARE_FILES", "false"))
    machine.decide("run", "--quiet", cwd=clone)


def teams(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each team's name, and a clone whose ledger holds all its people's sessions."""
    git = harness.Machine(folder / "git").git
    corpus = harness.Corpus(folder)
    clone = folder / "corpus"
    git("clone", "--quiet", corpus.source / "repo.bundle", clone)
    for number, person in enumerate(corpus.people):
        machine = harness.Machine(folder / f"corpus-{number}", person["emails"][0])
        for project in person["project_dirs"]:
            shutil.copytree(corpus.projects / project, machine.home / ".claude/projects" / project)
        record(machine, clone, person)
    yield "corpus", clone

    for source in harness.field_sets():
        clone = folder / source.name
        git("clone", "--quiet", source / "repo.git", clone)
        for person in json.loads((source / "authors.json").read_text()):
            own = folder / f"{source.name}-{person['person']}"
            shutil.copytree(source / person["home"], own / "home")
            record(harness.Machine(own, next(iter(person["emails"]), "dev@example.com")), clone, person)
            shutil.rmtree(own)
        yield source.name, clone


def render(machine: harness.Machine, name: str, clone: Path) -> Iterator[Comment]:
    # Within a branch, `(#12)` is as likely to name an issue, so only merges count there.
    logs = [machine.git("log", only, "--format=%s", cwd=clone) for only in ("--first-parent", "--merges")]
    subjects = "\n".join(logs).splitlines()
    for number in sorted({int(found[1] or found[2]) for it in subjects if (found := MERGE.search(it))}):
        text = machine.decide("report", f"#{number}", "--format", "markdown", cwd=clone)
        if saved := os.environ.get("COMMENTS"):
            Path(saved).mkdir(parents=True, exist_ok=True)
            Path(saved, f"{name}-{number}.md").write_text(text)
        yield Comment(text)


def describe(name: str, comments: list[Comment]) -> None:
    priced = [it for it in comments if it.cost is not None]
    if not priced:
        print(f"{name}: {len(comments)} merged, none with a cost")
        return
    lines = [len(it.visible) for it in priced]
    dear = [it for it in priced if it.is_dear]
    print(
        f"{name}: {len(comments)} merged, {len(priced)} with a cost; of those, "
        f"median {statistics.median(lines):g} lines, most {max(lines)}, "
        f"{sum(count <= 3 for count in lines)} quiet, {len(dear)} dear "
        f"({sum(it.names_a_source for it in dear)} name a source, {sum(it.has_advice for it in dear)} "
        f"have advice); {sum(it.has_forecast for it in comments)} of all have a forecast",
        flush=True,
    )


def main() -> None:
    comments: list[Comment] = []
    with harness.scratch() as folder:
        reviewer = harness.Machine(folder / "reviewer")
        for name, clone in teams(folder):
            own = list(render(reviewer, name, clone))
            describe(name, own)
            comments += own
    describe("all", comments)
    priced = [len(it.visible) for it in comments if it.cost is not None]
    harness.figure("median visible lines, where there is a cost", statistics.median(priced), 3)
    harness.figure("most visible lines", max(len(it.visible) for it in comments), 14)
    vague = [it for it in comments if it.is_dear and not (it.names_a_source or it.has_advice)]
    harness.figure("dear comments that name no source and no change", len(vague), 0)
    harness.figure("comments with a figure above their cost", sum(it.is_impossible for it in comments), 0)


if __name__ == "__main__":
    main()
