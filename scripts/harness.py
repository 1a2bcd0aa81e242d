"""What checks and benchmarks share: a hermetic machine, timing, and the corpus."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("SHARED", ROOT.parent / "shared")).resolve()
TOOLS = Path(os.environ.get("TOOLS", Path(tempfile.gettempdir()) / "git-decide-tools"))
BINARY = Path(os.environ.get("DECIDE_BIN", ROOT / "target/release/git-decide")).resolve()

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mb: float


class Machine:
    """A home folder and a cleared environment, so that no real transcript or key is in reach."""

    def __init__(self, folder: Path, email: str = "dev@example.com") -> None:
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / ".gitconfig").write_text(
            f"[user]\nname = Dev\nemail = {email}\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
        )
        self.env = {
            "PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "TZ": "UTC",
        }

    def run(
        self,
        command: Command,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        status: int | None = 0,
    ) -> subprocess.CompletedProcess[str]:
        """Ends the script unless the command exits with `status`; None accepts any."""
        done = subprocess.run(
            command,
            cwd=cwd or self.folder,
            env={**self.env, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        if status is not None and done.returncode != status:
            sys.exit(f"{command} exited {done.returncode}, not {status}\n{done.stdout}{done.stderr}")
        return done

    def decide(self, *args: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
        return self.run([BINARY, *args], cwd, env).stdout

    def git(self, *args: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
        return self.run(["git", *args], cwd, env).stdout.strip()

    def measure(
        self,
        command: Command,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        runs: int = 5,
        before: Callable[[], object] = lambda: None,
    ) -> Measurement:
        """The median of `runs`, and the memory of one run more. `before` comes, untimed, ahead of each."""

        def once(wrapper: Command) -> tuple[float, float]:
            before()
            started, cpu = time.perf_counter(), children_cpu_seconds()
            subprocess.run(
                [*wrapper, *command],
                cwd=cwd or self.folder,
                env={**self.env, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                check=True,
            )
            return time.perf_counter() - started, children_cpu_seconds() - cpu

        # A child of Python starts with Python's own peak memory, so GNU time stands between.
        # It adds milliseconds of its own, so that run is not timed.
        with tempfile.NamedTemporaryFile("r") as usage:
            once(["/usr/bin/time", "-o", usage.name, "-f", "%M"])
            peak_mb = float(usage.read()) / 1024
        seconds, cpu_seconds = sorted(once([]) for _ in range(runs))[runs // 2]
        return Measurement(seconds, cpu_seconds, peak_mb)

    def once(
        self,
        command: Command,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        before: Callable[[], object] = lambda: None,
    ) -> Measurement:
        """A single run, for a command that takes seconds or that cannot be repeated."""
        before()
        with tempfile.NamedTemporaryFile("r") as usage:
            self.run(["/usr/bin/time", "-o", usage.name, "-f", "%e %U %S %M", *command], cwd, env)
            seconds, user, system, kilobytes = map(float, usage.read().split())
        return Measurement(seconds, user + system, kilobytes / 1024)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@contextmanager
def scratch() -> Iterator[Path]:
    # A hook's background run may still be writing when the folder goes.
    with tempfile.TemporaryDirectory(prefix="git-decide-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def expect(holds: object, message: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {message}")


def figure(name: str, measured: float, target: float, unit: str = "") -> None:
    """Prints a benchmark's figure beside the most that it may be."""
    verdict = "met" if measured <= target else "MISSED"
    print(f"{name}: {measured:.3g}{unit} (target: at most {target:g}{unit}; {verdict})", flush=True)


def read_jsonl(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


class Corpus:
    """The linking corpus, unpacked into `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.source = SHARED / "corpus"
        self.people: list[dict[str, Any]] = json.loads((self.source / "authors.json").read_text())
        subprocess.run(["tar", "-xf", self.source / "transcripts.tar.xz", "-C", folder], check=True)
        self.projects = folder / "claude/projects"

    def checkout(self, name: str, people: Sequence[dict[str, Any]]) -> tuple[Machine, Path]:
        """A machine with these people's transcripts, and a clone set up with their folders and addresses."""
        machine = Machine(self.folder / name, people[0]["emails"][0])
        clone = machine.folder / "repo"
        machine.git("clone", "--quiet", self.source / "repo.bundle", clone)
        projects = machine.home / ".claude/projects"
        projects.mkdir(parents=True)
        for person in people:
            for project in person["project_dirs"]:
                subprocess.run(["cp", "-R", "--", self.projects / project, projects], check=True)
            for key, values in (("path", person["cwds"]), ("email", person["emails"])):
                for value in values:
                    machine.git("config", "--add", f"decide.{key}", value, cwd=clone)
        return machine, clone


def field_sets() -> list[Path]:
    """The sets that `field/make_field_set.py` wrote under $FIELD, if that is set."""
    folder = os.environ.get("FIELD")
    return sorted(path.parent for path in Path(folder).glob("*/authors.json")) if folder else []


def field_checkout(folder: Path, source: Path, people: Sequence[Any] = ()) -> tuple[Machine, Path]:
    """A machine with these people's transcripts, or everyone's, and a clone that is set up for them."""
    people = people or json.loads((source / "authors.json").read_text())
    machine = Machine(folder, next(iter(people[0]["emails"]), "dev@example.com"))
    machine.git("clone", "--quiet", "--shared", source / "repo.git", "repo")
    for person in people:
        shutil.copytree(source / "homes" / person["person"], machine.home, dirs_exist_ok=True)
        for key, values in (("path", person["cwds"]), ("email", person["emails"])):
            for value in values:
                machine.git("config", "--add", f"decide.{key}", value, cwd=folder / "repo")
    return machine, folder / "repo"
