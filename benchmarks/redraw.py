"""A redraw of `git decide status --line` beside one of `ccusage statusline`, after each new request."""

import json
import shutil
import statistics
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import long_transcripts
from harness import BINARY, Command, Machine, expect, figure, scratch
from sessions import generated, peer

OURS: Command = [BINARY, "status", "--line"]
REDRAWS = 41


class Session:
    """A live session in `repo`, beside a month of others."""

    def __init__(self, machine: Machine, repo: Path, requests: int) -> None:
        self.machine = machine
        self.requests = requests
        self.flushed = 0
        self.writer = long_transcripts.Writer(1000 + requests, long_transcripts.source_lines())
        self.writer.folder = str(repo)
        self.writer.clock = datetime.now(UTC) - timedelta(days=2)
        self.path = machine.home / f".claude/projects/shop/{self.writer.id}.jsonl"
        self.path.parent.mkdir(exist_ok=True)
        for number in range(requests):
            self.writer.request(number)
        self.flush()
        self.event = {
            "session_id": self.writer.id,
            "transcript_path": str(self.path),
            "cwd": str(repo),
            "model": {"id": "claude-opus-4-6", "display_name": "Opus 4.6"},
            "workspace": {"current_dir": str(repo), "project_dir": str(repo)},
        }

    def flush(self) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(f"{record}\n" for record in self.writer.records[self.flushed :])
        self.flushed = len(self.writer.records)

    def grow(self) -> None:
        self.writer.request(self.requests)
        self.requests += 1
        self.flush()

    def draw(self, command: Command) -> tuple[float, str]:
        event = json.dumps(self.event).encode()
        started = time.perf_counter()
        done = subprocess.run(command, input=event, env=self.machine.env, capture_output=True, check=True)
        return time.perf_counter() - started, done.stdout.decode().strip()


def main() -> None:
    theirs: Command = [peer()[0], "statusline", "--offline"]
    with scratch() as folder:
        machine = Machine(folder)
        machine.env["TMPDIR"] = str(folder)
        shutil.copytree(generated() / "projects", machine.home / ".claude/projects")
        repo = folder / "shop"
        machine.git("init", "--quiet", repo)
        machine.git("commit", "--quiet", "--allow-empty", "-m", "Start", cwd=repo)
        machine.git("checkout", "--quiet", "-b", "feature/rates", cwd=repo)
        # One of the month's nine projects is this repository.
        machine.git("config", "decide.path", "/demo/project-0", cwd=repo)
        machine.decide("run", cwd=repo)

        medians = {}
        for requests in (300, 3000):
            session = Session(machine, repo, requests)
            first, _ = session.draw(OURS)
            ours, peers = [], []
            for _ in range(REDRAWS):
                session.grow()
                seconds, line = session.draw(OURS)
                ours.append(seconds)
            whole = json.loads(machine.decide("status", "--json", cwd=repo))
            for part in ("session", "branch"):
                expect(f"${whole[part]['usd']:,.2f} {part}" in line, f"{line}, but {whole}")
            for _ in range(REDRAWS // 4):
                session.grow()
                peers.append(session.draw(theirs)[0])
            medians[requests] = statistics.median(ours), statistics.median(peers)
            shown = [f"{1000 * it:.1f} ms" for it in (*medians[requests], max(ours), first)]
            print("{} requests: {}, ccusage {}; our slowest {}, and first {}".format(requests, *shown))
        figure("a redraw, share of ccusage's time", medians[300][0] / medians[300][1], 0.03)
        figure("ten times the session, growth in time", medians[3000][0] / medians[300][0], 1.2, "x")


if __name__ == "__main__":
    main()
