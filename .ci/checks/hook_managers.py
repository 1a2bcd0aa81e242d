"""Each manager runs a hook of its own on all three events. Ours must run too, and leave no trace."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from agent_work import agent_commit, clone_with_remote, eventually, has_row
from harness import BINARY, ROOT, TOOLS, Machine, expect, scratch

HOOKS = ("post-commit", "post-rewrite", "pre-push")
Manager = Callable[[Machine, Path], None]


def husky(machine: Machine, clone: Path) -> None:
    machine.run(["husky"], clone)
    for hook in HOOKS:
        (clone / ".husky" / hook).write_text(f"echo {hook} >>.git/theirs\n")


def lefthook(machine: Machine, clone: Path) -> None:
    config = {hook: {"commands": {"theirs": {"run": f"echo {hook} >>.git/theirs"}}} for hook in HOOKS}
    (clone / "lefthook.yml").write_text(json.dumps(config))
    machine.run(["lefthook", "install"], clone)


def pre_commit(machine: Machine, clone: Path, *others: object) -> None:
    always = {"language": "system", "always_run": True, "pass_filenames": False}
    hooks = [
        {"id": hook, "name": hook, "entry": f"sh -c 'echo {hook} >>.git/theirs'", "stages": [hook], **always}
        for hook in HOOKS
    ]
    config = {"repos": [{"repo": "local", "hooks": hooks}, *others]}
    (clone / ".pre-commit-config.yaml").write_text(json.dumps(config))
    machine.run(["pre-commit", "install", *(f"--hook-type={hook}" for hook in HOOKS)], clone)


def prepare(folder: Path) -> tuple[Machine, Path, Path]:
    machine = Machine(folder)
    tools = [TOOLS / "hook-managers/node_modules/.bin", TOOLS / "pre-commit/bin", machine.env["PATH"]]
    machine.env |= {"PATH": os.pathsep.join(map(str, tools)), "GIT_DECIDE_LEDGER_PUSH_WAIT": "60"}
    return machine, *clone_with_remote(machine)


def work(machine: Machine, clone: Path, remote: Path, hears_rewrites: bool = True) -> None:
    old = agent_commit(machine, clone, "one", "2026-03-02T09")
    eventually(lambda: has_row(machine, clone, "link", old), "post-commit has recorded")
    machine.git("commit", "--amend", "-m", "Reworded", cwd=clone)
    last = agent_commit(machine, clone, "two", "2026-03-03T09")
    machine.git("push", cwd=clone)
    expect(has_row(machine, remote, "link", last), "pre-push shared nothing")
    expect(not hears_rewrites or has_row(machine, remote, "rewrite", old), "post-rewrite recorded nothing")
    expect(set((clone / ".git/theirs").read_text().split()) == set(HOOKS), "the manager's own hooks stopped")
    expect("are installed" in machine.decide("doctor", cwd=clone), "doctor does not see the hooks")


def beside(manager: Manager, ours_first: bool) -> None:
    with scratch() as folder:
        machine, clone, remote = prepare(folder)
        if ours_first:
            machine.decide("init", "--yes", "--no-workflow", cwd=clone)
        manager(machine, clone)
        machine.git("add", "--all", cwd=clone)
        if ours_first:
            # Only pre-commit goes on running a hook that it displaces.
            machine.run([BINARY, "doctor"], clone, status=0 if manager is pre_commit else 1)
        machine.git("-c", "core.hooksPath=/dev/null", "commit", "-m", "Manage hooks", cwd=clone)
        before = machine.git("status", "--porcelain", "--ignored", cwd=clone)
        for _ in range(2):
            machine.decide("init", "--yes", "--no-workflow", cwd=clone)
        work(machine, clone, remote)

        machine.decide("uninstall", cwd=clone)
        expect(
            machine.git("status", "--porcelain", "--ignored", cwd=clone) == before, "the work tree changed"
        )
        left = [hook for hook in (clone / ".git/hooks").iterdir() if "git_decide" in hook.read_text()]
        expect(not left, f"uninstall left {left}")
    print(f"{manager.__name__}, installed {'after' if ours_first else 'before'} git-decide: ok")


def as_a_pre_commit_repository() -> None:
    with scratch() as folder:
        machine, clone, remote = prepare(folder)
        source = folder / "source"
        machine.git("init", source)
        shutil.copy(ROOT / ".pre-commit-hooks.yaml", source)
        machine.git("add", "--all", cwd=source)
        machine.git("commit", "-m", "Hooks", cwd=source)
        hooks = [{"id": f"git-decide-{hook}"} for hook in HOOKS]
        revision = machine.git("rev-parse", "HEAD", cwd=source)
        pre_commit(machine, clone, {"repo": str(source), "rev": revision, "hooks": hooks})
        machine.git("add", "--all", cwd=clone)
        machine.git("config", "decide.ledger.share", "true", cwd=clone)
        work(machine, clone, remote, hears_rewrites=False)
    print(".pre-commit-hooks.yaml: ok")


if __name__ == "__main__":
    for each in (husky, lefthook, pre_commit):
        beside(each, ours_first=False)
        beside(each, ours_first=True)
    as_a_pre_commit_repository()
