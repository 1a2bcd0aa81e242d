"""`git decide` beside `ccusage daily --offline`: a first run, nothing new, and one new commit.

It runs on a generated set, on the corpus, and on each field set in the folder that $FIELD names.
Arguments choose among them by name.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import busy_repository
from harness import BINARY, SHARED, Corpus, Machine, Measurement, expect, figure, scratch
from sessions import ccusage

LEDGER = "refs/decide/ledger"
RUNS = 7


def first_run(machine: Machine, clone: Path, program: Path = BINARY) -> Measurement:
    def forget() -> None:
        machine.git("update-ref", "-d", LEDGER, cwd=clone)
        for folder in (machine.home / ".cache", clone / ".git/decide"):
            shutil.rmtree(folder, ignore_errors=True)

    return machine.measure([program], clone, runs=3, before=forget)


def one_new_commit(machine: Machine, clone: Path) -> Measurement:
    """Before each run, a session that is under way does one more turn, which is then committed."""
    branch = machine.git("symbolic-ref", "HEAD", cwd=clone)
    author = f"<{machine.git('config', 'user.email', cwd=clone)}>"
    newest = int(machine.git("log", "--branches", "-1", "--format=%ct", cwd=clone))
    seconds = count(newest + 24 * 3600, 600)

    def work() -> None:
        second = next(seconds)
        path, content = f"added/{second}.rs", busy_repository.code(second)
        busy_repository.work(machine, clone, "under-way", second - 30, path, content)
        commit = busy_repository.commit(branch, second, path, content, f"{branch}^0")
        machine.run(
            ["git", "fast-import", "--quiet"], clone, stdin=commit.replace("<dev@example.com>", author)
        )

    work()
    machine.decide(cwd=clone)
    measured = machine.measure([BINARY], clone, runs=RUNS, before=work)
    shown = json.loads(machine.decide("report", "HEAD~1..HEAD", "--format", "json", cwd=clone))
    expect(shown["total_usd"] > 0, "the new commit was not linked")
    return measured


def field_set(source: Path, folder: Path) -> tuple[Machine, Path]:
    """The machine of the set's first person."""
    person = json.loads((source / "authors.json").read_text())[0]
    shutil.copytree(source / person["home"], folder / "home")
    machine = Machine(folder, *person["emails"][:1])
    clone = folder / "repo"
    machine.git("clone", "--quiet", "--bare", source / "repo.git", clone / ".git")
    machine.git("config", "core.bare", "false", cwd=clone)
    for key, values in (("path", person["cwds"]), ("email", person["emails"])):
        for value in values:
            machine.git("config", "--add", f"decide.{key}", value, cwd=clone)
    return machine, clone


def sets(folder: Path, names: list[str]) -> Iterator[tuple[str, Machine, Path]]:
    def is_wanted(name: str) -> bool:
        return not names or name in names

    if is_wanted("generated"):
        machine = Machine(folder / "generated")
        yield ("generated", machine, busy_repository.write(machine, sessions=300, commits=1000, refs=100))
    if SHARED.is_dir() and is_wanted("corpus"):
        corpus = Corpus(folder)
        yield "corpus", *corpus.checkout("corpus", corpus.people)
    for source in sorted(Path(os.environ["FIELD"]).glob("*/repo.git") if "FIELD" in os.environ else []):
        if is_wanted(name := source.parent.name):
            yield name, *field_set(source.parent, folder / name)


def main(folder: Path) -> None:
    for name, machine, clone in sets(folder, sys.argv[1:]):
        theirs = machine.measure([ccusage(), "daily", "--offline"], runs=RUNS)
        first = first_run(machine, clone)
        again = machine.measure([BINARY], clone, runs=RUNS)
        hook = machine.measure([BINARY, "hook", "background"], clone, runs=RUNS)
        grown = one_new_commit(machine, clone)
        runs = {
            "ccusage": theirs,
            "first": first,
            "nothing new": again,
            "its hook": hook,
            "one commit": grown,
        }
        print(f"{name}: " + ", ".join(f"{label} {it.seconds * 1000:.0f} ms" for label, it in runs.items()))
        figure("  a first run, over ccusage", first.seconds / theirs.seconds, 3, "x")
        figure("  nothing new, over ccusage", again.seconds / theirs.seconds, 0.5, "x")
        figure("  one new commit, over nothing new", grown.seconds / again.seconds, 2, "x")


if __name__ == "__main__":
    with scratch() as place:
        main(place)
