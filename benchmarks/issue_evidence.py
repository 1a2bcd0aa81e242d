"""Times `git decide issue` on 10,000 files against one `git grep` for the same names."""

import json
import random
import shutil
from pathlib import Path

from harness import BINARY, TOOLS, Machine, expect, figure

FILES = 10_000
FUNCTIONS_PER_FILE = 40
VERBS = "load save parse render merge fetch check build sort send".split()
NOUNS = "order invoice berth cargo route tariff crew permit manifest voyage".split()


def name(number: int) -> str:
    return f"{VERBS[number % 10]}_{NOUNS[number // 10 % 10]}_{number // 100}"


# Two names are in no file. Each of the others is on about 40 lines.
OPTIONS = {
    "A": [name(17), name(4242), name(999), "ShardedLedger"],
    "B": [name(3), name(12345), name(808), name(19001)],
    "C": [name(555), name(7070), name(16384), "stream_everything"],
}


def generate(machine: Machine, repo: Path) -> None:
    shutil.rmtree(repo, ignore_errors=True)
    machine.git("init", "--quiet", repo)
    draw = random.Random(1)
    for number in range(FILES):
        file = repo / ("tests" if number % 5 == 0 else "src") / f"part{number // 100}/module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            "".join(
                f"def {name(draw.randrange(20_000))}(request, options):\n"
                f'    """Hands the request on, and returns whatever comes back."""\n'
                f"    return {name(draw.randrange(20_000))}(request.payload, retries={draw.randrange(9)})\n\n"
                for _ in range(FUNCTIONS_PER_FILE)
            )
        )
    machine.git("add", ".", cwd=repo)
    machine.git("commit", "--quiet", "--message", "Generate", cwd=repo)


def main() -> None:
    machine = Machine(TOOLS / "issue-evidence")
    repo = machine.folder / "repo"
    if not (repo / ".git/refs/heads/main").exists():
        generate(machine, repo)
    options = [f"**Option {label}**: Use `{'`, `'.join(names)}`." for label, names in OPTIONS.items()]
    (repo / "issue.md").write_text("\n\n".join(["## Proposed Solution", *options, "We prefer Option B.\n"]))

    patterns = [part for names in OPTIONS.values() for each in names for part in ("-e", each)]
    # Perl patterns are git's fastest way to look for several names, where it was built with them.
    greps = [["git", "grep", "-nwI", kind, *patterns] for kind in ("-F", "-P")]
    greps = [grep for grep in greps if machine.run(grep, repo, status=None).returncode == 0]
    arguments = ["issue", "issue.md", "--auto", "--dry-run"]

    for option in json.loads(machine.decide(*arguments, "--json", cwd=repo))["options"]:
        found = option["evidence"]["existing"][0]
        lines = machine.git("grep", "-nwF", found["name"], cwd=repo).split("\n")
        expect(1 + found["uses"]["count"] + found["tests"]["count"] == len(lines), "the counts differ")
        place = f"{found['at']['file']}:{found['at']['line']}:"
        expect(any(line.startswith(place) for line in lines), f"git grep does not find {place}")

    ours = machine.measure([BINARY, *arguments], repo, runs=9).seconds
    theirs = min(machine.measure(grep, repo, runs=5).seconds for grep in greps)
    print(f"git decide issue: {ours * 1000:.0f} ms; git grep: {theirs * 1000:.0f} ms")
    figure("time against git grep", ours / theirs, 2, "x")


if __name__ == "__main__":
    main()
