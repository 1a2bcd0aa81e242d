"""What `git decide ci` costs for a pull request of five commits, against a ledger of a million rows."""

import json
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import large_ledger
from agent_work import agent_commit
from forge import Job, Reply, Request, empty_thread, serve
from harness import BINARY, Machine, Measurement, expect, figure, scratch

ROWS = 1_000_000
ROWS_A_DAY = 1000


def pull_request(machine: Machine, origin: Path, ledger: Path) -> dict[str, dict[str, str] | int]:
    """Five commits on the ledger's last five days, each with its session in the ledger."""
    clone = machine.folder / "app"
    machine.git("clone", "--quiet", origin, clone)
    large_ledger.lend(machine, ledger, clone / ".git")
    machine.git("commit", "--allow-empty", "--message", "Start", "--date", "2020-01-01T00:00:00Z", cwd=clone)
    base = machine.git("rev-parse", "HEAD", cwd=clone)
    machine.git("switch", "--create", "feature", cwd=clone)
    for age in reversed(range(5)):
        head = agent_commit(machine, clone, f"part{age}", f"{large_ledger.LAST_DAY - timedelta(age)}T09", 20)
    machine.decide("run", "--since", str(large_ledger.LAST_DAY), cwd=clone)
    machine.git("push", "--quiet", "origin", "main", "feature", large_ledger.REF, cwd=clone)
    return {"number": 1, "head": {"sha": head, "ref": "feature"}, "base": {"sha": base, "ref": "main"}}


@dataclass(frozen=True)
class Outcome:
    measured: Measurement
    fetched_bytes: int
    api_calls: int


def run_ci(folder: Path, ledger: Path) -> Outcome:
    machine = Machine(folder / "dev")
    origin = folder / "origin.git"
    machine.git("init", "--quiet", "--bare", origin)
    machine.git("config", "uploadpack.allowFilter", "true", cwd=origin)
    large_ledger.lend(machine, ledger, origin)
    pull = pull_request(machine, origin, ledger)

    def answer(request: Request) -> Reply:
        return (200, json.dumps(pull).encode()) if "/pulls/" in request.path else empty_thread(request)

    job = Job(folder, origin.as_uri(), "feature")
    packs = folder / "packs"
    with serve(answer) as (api, calls):
        env = job.variables("pull_request", {"pull_request": pull, "repository": {"default_branch": "main"}})
        env |= {"GITHUB_API_URL": api, "GITHUB_SERVER_URL": api, "GITHUB_TOKEN": "token"}
        env["GIT_TRACE_PACKFILE"] = str(packs)
        measured = job.machine.once([BINARY, "ci"], job.workspace, env)
    expect(b"Agent cost: $10.00" in calls[-1].body, f"the comment is wrong: {calls[-1]}")
    return Outcome(measured, packs.stat().st_size, len(calls))


def main(folder: Path) -> None:
    ledger = large_ledger.cached(Machine(folder / "dev"), ROWS, ROWS_A_DAY)
    outcome = run_ci(folder, ledger)
    whole = sum(pack.stat().st_size for pack in ledger.glob("objects/pack/*.pack"))
    fetched = outcome.fetched_bytes
    print(
        f"ci fetched {fetched / 1e6:.1f} MB; the ledger is {whole / 1e6:.0f} MB, at {ROWS_A_DAY} rows a day"
    )
    figure("ci: share of the ledger's bytes fetched", fetched / whole, 0.2)
    figure("ci: API calls", outcome.api_calls, 6)


if __name__ == "__main__":
    with scratch() as place:
        main(place)
