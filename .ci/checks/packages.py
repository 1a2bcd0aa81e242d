"""Each package runs the main job outside the checkout, with neither Rust nor git-decide on PATH."""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent_work import agent_commit, clone_with_remote, eventually, has_row
from forge import answers, free_port, started
from harness import BINARY, ROOT, TOOLS, Command, Machine, expect, scratch
from package_registries import CRATE, PLATFORMS

HOOKS = ("post-commit", "post-rewrite", "pre-push")
HOST = next(it for it in PLATFORMS if it.target.startswith(f"{platform.machine()}-unknown-linux"))


def write_archives(machine: Machine, archives: Path) -> None:
    """The other platforms' archives hold a script that fails, so a wrong choice of package shows."""
    content = machine.folder / "content"
    content.mkdir()
    machine.run(["strip", "-o", content / "git-decide", BINARY])
    package: Command = [ROOT / "scripts/package.sh", content / "git-decide", HOST.target, archives]
    machine.run(package, env={"GZIP": "-1"})
    shutil.unpack_archive(archives / HOST.archive, content)
    for other in set(PLATFORMS) - {HOST}:
        for name in ("git-decide", other.binary):
            (content / name).write_text(f"#!/bin/sh\necho {other.target} >&2\nexit 9\n")
        kind = "zip" if other.archive.endswith(".zip") else "gztar"
        shutil.make_archive(str(archives / f"git-decide-{other.target}"), kind, content)


@contextmanager
def npm_registry(folder: Path) -> Iterator[str]:
    """An empty registry on loopback, which asks no other."""
    address = f"127.0.0.1:{free_port()}"
    config = {
        "storage": str(folder / "registry"),
        "max_body_size": "200mb",
        "packages": {"**": {"access": "$all", "publish": "$all"}},
    }
    (folder / "registry.yaml").write_text(json.dumps(config))
    verdaccio = TOOLS / "registry/node_modules/.bin/verdaccio"
    command: Command = [verdaccio, "--config", folder / "registry.yaml", "--listen", address]
    with started(command, f"http://{address}", "/-/ping", env=Machine(folder).env):
        yield address


def newcomer(folder: Path, registry: str, packages: Path) -> Machine:
    machine = Machine(folder)
    node = folder / "node"
    node.mkdir()
    for program in ("node", "npm", "npx"):
        (node / program).symlink_to(shutil.which(program) or sys.exit(f"{program} is not installed"))
    path = [machine.home / ".local/bin", TOOLS / "packages/bin", node, "/usr/bin", "/bin"]
    (machine.home / ".npmrc").write_text(
        f"registry=http://{registry}\n//{registry}/:_authToken=anyone\nprefix={machine.home}/.local\n"
        "audit=false\nupdate-notifier=false\n"
    )
    machine.env |= {
        "PATH": os.pathsep.join(map(str, path)),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": f"{packages / 'pypi'} {TOOLS / 'packages/wheels'}",
        "PIPX_DEFAULT_BACKEND": "pip",
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": str(packages / "pypi"),
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
        "GIT_DECIDE_LEDGER_PUSH_WAIT": "60",
    }
    for program in ("cargo", "rustc", "git-decide"):
        expect(not shutil.which(program, path=machine.env["PATH"]), f"{program} is on PATH")
    return machine


def reports(machine: Machine, command: Command) -> Path:
    clone, _ = clone_with_remote(machine)
    agent_commit(machine, clone, "one", "2026-03-02T09", requests=3)
    report = json.loads(machine.run([*command, "--format", "json"], clone).stdout)
    expect(round(report["total_usd"], 2) == 0.3, f"{command} reports {report['total_usd']}")
    machine.run([*command, "--no-such-flag"], clone, status=2)
    return clone


def hooks_outlive(machine: Machine, command: Command, clone: Path, cache: Path) -> None:
    machine.run([*command, "init", "--local", "--no-workflow"], clone)
    shutil.rmtree(cache)
    commit = agent_commit(machine, clone, "two", "2026-03-03T09")
    eventually(lambda: has_row(machine, clone, "link", commit), f"a hook has recorded without {cache}")


def through_npx(machine: Machine) -> None:
    command = ["npx", "--yes", "git-decide"]
    clone = reports(machine, command)
    installed = [it.name for it in machine.home.glob(".npm/_npx/*/node_modules/@git-decide/*")]
    expect(installed == [f"{HOST.node_os}-{HOST.node_cpu}"], f"npx installed {installed}")
    hooks_outlive(machine, command, clone, machine.home / ".npm")


def through_uvx(machine: Machine) -> None:
    command = ["uvx", "git-decide"]
    hooks_outlive(machine, command, reports(machine, command), machine.home / ".cache")


def through_pipx_run(machine: Machine) -> None:
    command = ["pipx", "run", "git-decide"]
    hooks_outlive(machine, command, reports(machine, command), machine.home / ".cache")


def through_pipx(machine: Machine) -> None:
    machine.run(["pipx", "install", "git-decide"])
    reports(machine, ["git", "decide"])
    expect((machine.home / ".local/share/man/man1/git-decide.1").is_file(), "pipx gave no man page")


def through_npm(machine: Machine) -> None:
    machine.run(["npm", "install", "--global", "git-decide"])
    reports(machine, ["git", "decide"])
    policy = machine.run(["git-decide", "policy", "check", "-"], stdin="test(outlier) ; act(label)")
    expect("label" in policy.stdout, "the launcher does not pass stdin on")

    address = f"127.0.0.1:{free_port()}"
    serve = ["git-decide", "serve", "--quiet", "--listen", address]
    with subprocess.Popen(serve, env=machine.env, cwd=machine.folder, stdout=subprocess.DEVNULL) as server:
        eventually(lambda: answers(f"http://{address}", "/health"), "the server answers")
        server.terminate()
        server.wait(timeout=60)
    expect(not answers(f"http://{address}", "/health"), "the launcher does not pass a signal on")

    shutil.rmtree(machine.home / ".local/lib/node_modules/git-decide/node_modules")
    refusal = machine.run(["git-decide"], status=1).stderr
    expect(HOST.npm_name in refusal, f"without its binary, the launcher says: {refusal}")


def through_pre_commit(machine: Machine) -> None:
    clone, remote = clone_with_remote(machine)
    source = copy_of_checkout(machine)
    hooks = [{"id": f"git-decide-{hook}", "language": "python"} for hook in HOOKS]
    listed = {"repo": str(source), "rev": machine.git("rev-parse", "HEAD", cwd=source), "hooks": hooks}
    (clone / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [listed]}))
    machine.git("add", "--all", cwd=clone)
    machine.git("config", "decide.ledger.share", "true", cwd=clone)
    machine.run(["pre-commit", "install", "--install-hooks", *(f"-t{hook}" for hook in HOOKS)], clone)
    commit = agent_commit(machine, clone, "one", "2026-03-02T09")
    eventually(lambda: has_row(machine, clone, "link", commit), "post-commit has recorded")
    machine.git("push", cwd=clone)
    expect(has_row(machine, remote, "link", commit), "pre-push shared nothing")


def copy_of_checkout(machine: Machine) -> Path:
    """The tracked files as they are now, in a repository of their own."""
    copy = machine.folder / "source"
    for name in machine.git("-c", "safe.directory=*", "ls-files", cwd=ROOT).splitlines():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    for command in (["init"], ["add", "--all"], ["commit", "--message", "Copy"]):
        machine.git(*command, cwd=copy)
    return copy


def formula_fits(archives: Path, formula: str) -> None:
    pairs = dict(re.findall(r'url "(.+)"\n +sha256 "(.+)"', formula))
    release = f"{CRATE['repository']}/releases/download/v{CRATE['version']}"
    sums = {
        f"{release}/{it.name}": hashlib.sha256(it.read_bytes()).hexdigest() for it in archives.glob("*.gz")
    }
    expect(pairs == sums, f"the formula has {pairs}, and the release {sums}")
    listing = subprocess.check_output(["tar", "-tf", archives / HOST.archive], text=True).split()
    for file in re.findall(r'\.install "(.+?)"', formula):
        expect(file in listing, f"the formula installs {file}, which the archive lacks")


def renaming_leaves_no_trace(machine: Machine) -> None:
    copy = copy_of_checkout(machine)
    old = CRATE["repository"].removeprefix("https://github.com/")
    new = "some-team/agent.costs"
    machine.run([copy / "scripts/set_repository.sh", f"https://github.com/{new}"], status=2)
    machine.run([copy / "scripts/set_repository.sh", new])
    left = machine.run(["git", "grep", "-F", "-e", f"github.com/{old}", "-e", f"{old}@"], copy, status=None)
    expect(not left.stdout, f"the old name is left in:\n{left.stdout}")
    expect(f"uses: {new}@v" in (copy / "src/ci/workflow.yml").read_text(), "init would write the old name")


def main(folder: Path) -> None:
    archives = folder / "archives"
    packages = folder / "packages"
    with npm_registry(folder) as registry:
        maker = newcomer(folder / "maker", registry, packages)
        write_archives(maker, archives)
        maker.run([sys.executable, ROOT / "scripts/package_registries.py", archives, packages])
        maker.run(["twine", "check", "--strict", *(packages / "pypi").iterdir()])
        formula_fits(archives, (packages / "git-decide.rb").read_text())
        renaming_leaves_no_trace(maker)
        publish = [ROOT / "scripts/publish_npm.sh", packages / "npm"]
        maker.run(publish)
        expect("+ " not in maker.run(publish).stdout, "a second run published again")
        ways = (through_npx, through_npm, through_uvx, through_pipx_run, through_pipx, through_pre_commit)
        for way in ways:
            way(newcomer(folder / way.__name__, registry, packages))
            print(f"{way.__name__}: ok", flush=True)


if __name__ == "__main__":
    with scratch() as top:
        main(top)
