"""Makes a ledger of any size, for benchmarks. The same arguments give the same rows.

Usage: large_ledger.py FOLDER ROWS [ROWS_A_DAY]

A fifth of the rows are sessions. Each has two links, to made-up commits, and two answers.
Every day is one ledger commit, and the newest day is LAST_DAY however many there are.
"""

import hashlib
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from harness import TOOLS, Machine

REF = "refs/decide/ledger"
LAST_DAY = date(2026, 6, 30)
ROWS_A_SESSION = 5
ROWS_A_FILE = 100


def work(chance: random.Random) -> tuple[str, int, float]:
    """A segment's figures as JSON, its requests and its dollars."""
    requests = int(chance.lognormvariate(3, 0.8)) + 1
    read, written, output = (requests * chance.randint(low, 2 * low) for low in (40_000, 1500, 300))
    costs = read * 0.5e-6, written * 6.25e-6, output * 25e-6
    usd = sum(costs)
    figures = (
        f'{{"prompts":{requests // 8 + 1},"requests":{requests},'
        f'"tokens":{{"output":{output},"cache_read":{read},"cache_write_5m":{written}}},'
        f'"cost":{{"output":{costs[2]:.6f},"cache_read":{costs[0]:.6f},"cache_write":{costs[1]:.6f}}},'
        f'"drivers":{{"requests":{requests},"context":{read + written},'
        f'"context_uncached":{(read + written) * 5e-6:.6f},"output":{costs[2]:.6f}}},'
        f'"savings":{{"rec-compact-earlier":{{"low":{usd / 20:.4f},"high":{usd / 8:.4f}}}}}}}'
    )
    return figures, requests, usd


def session_rows(day: date, chance: random.Random) -> Iterator[str]:
    def digits(count: int) -> str:
        return f"{chance.getrandbits(4 * count):0{count}x}"

    name, hour, minute = digits(32), chance.randrange(22), chance.randrange(60)
    start, middle, end = (f"{day}T{hour + later:02}:{minute:02}:00Z" for later in range(3))
    key, session = f"claude-code/{name}", f'{{"harness":"claude-code","id":"{name}"}}'
    first, second = work(chance), work(chance)
    requests, usd = first[1] + second[1], first[2] + second[2]
    yield (
        f'{{"v":1,"kind":"session","key":"{key}","session":{session},"source":"transcript",'
        f'"records":{requests * 3},"parser":2,"prices":"2026-06-01","cost_basis":"list_price",'
        f'"user":"{chance.randrange(12):012x}","start":"{start}","end":"{end}","active_minutes":90.0,'
        f'"errors":0,"retries":0,"models":{{"claude-opus-4-6":{{"requests":{requests},"usd":{usd:.6f}}}}},'
        f'"tools":{{"Bash":{first[1]},"Edit":{second[1]}}},'
        f'"segments":[{{"end":"{middle}","work":{first[0]}}},{{"end":"{end}","work":{second[0]}}}]}}'
    )
    for cut in (middle, end):
        sha, state, lines = digits(40), digits(16), chance.randint(5, 300)
        yield (
            f'{{"v":1,"kind":"link","key":"{key}/{sha}","session":{session},"session_day":"{day}",'
            f'"session_records":{requests * 3},"linker":1,"commit":{{"sha":"{sha}","authored":"{cut}",'
            f'"patch_id":"{digits(16)}","author_key":"{digits(16)}"}},"files":2,"added":{lines},'
            f'"deleted":0,"cut":"{cut}","evidence":{{"committed_by_session":true,"lines":{lines},'
            f'"lines_from_session":{lines},"files":2,"files_from_session":2}},"p":0.99}}'
        )
        yield (
            f'{{"v":1,"kind":"answer","key":"commit_link/{state}/local/local/native","point":"commit_link",'
            f'"subject":"{name}:{digits(8)}","state_sha":"{state}","day":"{day}","vendor":"local",'
            f'"requested_model":"local","method":"native","model":"local","generation":0,'
            f'"probabilities":{{"yes":0.99,"no":0.01}},"choice":"yes"}}'
        )


def commit_of(day: date, rows_a_day: int) -> bytes:
    """One day's rows, in the language of `git fast-import`."""
    chance = random.Random(day.toordinal())
    rows = [row for _ in range(rows_a_day // ROWS_A_SESSION) for row in session_rows(day, chance)]
    seconds = int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())
    parts = [f"commit {REF}\ncommitter git-decide <git-decide@invalid> {seconds} +0000\ndata 5\nRows\n"]
    for first in range(0, len(rows), ROWS_A_FILE):
        batch = "\n".join(sorted(rows[first : first + ROWS_A_FILE])) + "\n"
        name = hashlib.sha256(batch.encode()).hexdigest()[:32]
        parts.append(f"M 100644 inline v1/{day:%Y/%m/%d}/{name}.jsonl\ndata {len(batch)}\n{batch}")
    return "".join(parts).encode()


def write(machine: Machine, repository: Path, rows: int, rows_a_day: int = 100) -> None:
    """Gives a repository that has no ledger one of `rows` rows."""
    command = ["git", "-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0"]
    with subprocess.Popen(command, cwd=repository, env=machine.env, stdin=subprocess.PIPE) as git:
        assert git.stdin
        for age in reversed(range(rows // rows_a_day)):
            git.stdin.write(commit_of(LAST_DAY - timedelta(days=age), rows_a_day))
    if git.returncode:
        sys.exit("git fast-import failed")


def cached(machine: Machine, rows: int, rows_a_day: int = 100) -> Path:
    """A bare repository that holds only such a ledger. It is kept between runs, so never change it."""
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    folder = TOOLS / "ledgers" / f"{rows}-{rows_a_day}-{version}.git"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        machine.git("init", "--quiet", "--bare", draft)
        write(machine, draft, rows, rows_a_day)
        draft.rename(folder)
    return folder


def lend(machine: Machine, ledger: Path, git_folder: Path) -> None:
    """Makes a cached ledger another repository's, without copying it."""
    (git_folder / "objects/info/alternates").write_text(f"{ledger / 'objects'}\n")
    machine.git("update-ref", REF, machine.git("rev-parse", REF, cwd=ledger), cwd=git_folder)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    write(Machine(TOOLS / "ledgers"), Path(sys.argv[1]), *map(int, sys.argv[2:]))
