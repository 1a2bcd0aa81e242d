"""Two developers and their pull requests on a real Gitea, in a private repository."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import prism
from agent_work import agent_commit, eventually
from forge import MARKER, REPOSITORY, Gitea, Job, Reply, Request, gitea, send, serve
from harness import Machine, expect, scratch

REPO = f"repos/{REPOSITORY}"
LEDGER = "refs/decide/ledger"
# Gitea lets only an administrator look up others' permission.
ACCESS = {"ci": "admin", "ann": "write", "bob": "write", "stranger": "read"}


class Developer:
    def __init__(self, folder: Path, forge: Gitea, name: str) -> None:
        self.machine = Machine(folder / name, f"{name}@example.com")
        self.clone = self.machine.folder / "app"
        self.machine.git("clone", "--quiet", forge.url(name), self.clone)
        self.machine.decide("init", "--yes", "--no-workflow", cwd=self.clone)

    def git(self, *args: str) -> str:
        return self.machine.git(*args, cwd=self.clone)

    def start(self, branch: str, at: str) -> None:
        self.git("fetch", "--quiet")
        self.git("switch", "--quiet", "--no-track", "--force-create", branch, f"origin/{at}")

    def commit(self, file: str, content: str) -> None:
        (self.clone / file).parent.mkdir(parents=True, exist_ok=True)
        (self.clone / file).write_text(content)
        self.git("add", file)
        self.git("commit", "--quiet", "--message", f"Add {file}")

    def push(self) -> str:
        self.git("push", "--quiet", "--force", "origin", "HEAD")
        return self.git("rev-parse", "HEAD")

    def push_agents_work(self, name: str, hour: str, requests: int) -> str:
        """Commits and pushes. The hooks alone must bring the session to the team's ledger."""
        commit = agent_commit(self.machine, self.clone, name, hour, requests)
        self.push()

        def is_shared() -> bool:
            fetch = ["git", "fetch", "--quiet", "origin", f"+{LEDGER}:refs/seen"]
            self.machine.run(fetch, self.clone, status=None)
            grep = ["git", "grep", "--quiet", commit, "refs/seen"]
            return self.machine.run(grep, self.clone, status=None).returncode == 0

        eventually(is_shared, f"the session {name} is shared")
        return commit


@dataclass
class Team:
    folder: Path
    forge: Gitea
    api_origin: str

    def open_pull(self, user: str, branch: str) -> int:
        pull = {"title": branch, "head": branch, "base": "main"}
        return int(self.forge.api(user, "POST", f"{REPO}/pulls", pull)["number"])

    def pull(self, number: int) -> Any:
        return self.forge.api("owner", "GET", f"{REPO}/pulls/{number}")

    def run(self, event: str, revision: str, payload: dict[str, Any], **env: str) -> dict[str, str]:
        job = Job(self.folder, f"{self.forge.origin}/{REPOSITORY}.git", revision, self.forge.url("ci"))
        variables = {
            "GITHUB_API_URL": f"{self.api_origin}/api/v1",
            "GITHUB_SERVER_URL": self.forge.origin,
            "GITHUB_TOKEN": self.forge.tokens["ci"],
        }
        return job.run(event, payload | {"repository": {"default_branch": "main"}}, variables | env)

    def on_pull(self, number: int, head: str, **env: str) -> dict[str, str]:
        eventually(lambda: self.pull(number)["head"]["sha"] == head, "the pull request has its new head")
        return self.run(
            "pull_request", head, {"action": "synchronize", "pull_request": self.pull(number)}, **env
        )

    def on_comment(self, number: int, user: str, body: str, **env: str) -> dict[str, str]:
        comment = self.forge.api(user, "POST", f"{REPO}/issues/{number}/comments", {"body": body})
        issue = self.forge.api(user, "GET", f"{REPO}/issues/{number}")
        return self.run(
            "issue_comment", "main", {"action": "created", "issue": issue, "comment": comment}, **env
        )

    def comment(self, number: int) -> tuple[int, str]:
        comments = self.forge.api("owner", "GET", f"{REPO}/issues/{number}/comments")
        ours = [comment for comment in comments if comment["user"]["login"] == "ci"]
        expect(len(ours) == 1 and ours[0]["body"].startswith(MARKER), f"not one comment: {ours}")
        return ours[0]["id"], ours[0]["body"]

    def expect_comment(self, number: int, words: str) -> None:
        _, body = self.comment(number)
        expect(words in body, f"`{words}` is not in the comment:\n{body}")

    def expect_status(self, head: str, state: str, why: str) -> None:
        found = self.forge.api("owner", "GET", f"{REPO}/commits/{head}/status")["state"]
        expect(found == state, f"{why}: the status is {found}")


def cost_story(team: Team, ann: Developer, bob: Developer) -> None:
    ann.start("feature", "main")
    ann.push_agents_work("parser", "2026-03-02T09", 12)
    bob.start("feature", "feature")
    head = bob.push_agents_work("lexer", "2026-03-03T09", 8)
    number = team.open_pull("bob", "feature")
    team.on_pull(number, head)
    team.expect_comment(number, "Agent cost: $2.00")
    first = team.comment(number)

    ann.start("main", "main")
    ann.commit("NOTES", "Meanwhile\n")
    before = ann.push()
    bob.git("pull", "--quiet", "--rebase", "origin", "main")
    head = bob.push()
    expect(team.on_pull(number, head)["cost"] == "2.00", "the rebase changed the cost")
    second = team.comment(number)
    expect(second[0] == first[0] and head[:7] in second[1], f"the comment was not edited:\n{second}")

    merge = {"Do": "squash", "delete_branch_after_merge": True}
    eventually(
        lambda: team.forge.call("bob", "POST", f"{REPO}/pulls/{number}/merge", merge)[0] == 200, "it merges"
    )
    pull = team.pull(number)
    team.run("push", "main", {"ref": "refs/heads/main", "before": before, "after": pull["merge_commit_sha"]})
    team.run("pull_request", "main", {"action": "closed", "pull_request": pull})
    team.run("schedule", "main", {})
    ann.start("main", "main")
    ann.machine.decide("sync", cwd=ann.clone)
    on_main = json.loads(ann.machine.decide("report", "main", "--format", "json", cwd=ann.clone))
    found = [(commit["sha"], commit["usd"]) for commit in on_main["commits"]]
    expect(found == [(pull["merge_commit_sha"], 2.0)], f"after the squash: {found}")
    whole = json.loads(ann.machine.decide("report", "--format", "json", cwd=ann.clone))
    expect(whole["total_usd"] == whole["shipped_usd"] == 2.0, f"the cost is not there once: {whole}")
    print("ok: the cost holds through a rebase and a squash")


def guardrail_story(team: Team, ann: Developer) -> None:
    ann.commit(".decide.toml", '[review]\nlimit = "block over $1"\nmax_files = 2\n')
    ann.push()
    ann.start("dear", "main")
    head = ann.push_agents_work("printer", "2026-03-04T09", 30)
    number = team.open_pull("ann", "dear")
    team.forge.api("owner", "POST", f"{REPO}/labels", {"name": "agent-cost", "color": "#aa0000"})
    team.on_pull(number, head, GIT_DECIDE_REVIEW_LIMIT="label over $2")
    expect(team.pull(number)["labels"], "no label was added")
    team.on_pull(number, head, GIT_DECIDE_REVIEW_LIMIT="label over $200")
    expect(not team.pull(number)["labels"], "the label was not taken off")

    team.on_pull(number, head)
    team.expect_status(head, "failure", "over the limit")
    team.expect_comment(number, "Q1｜")

    team.on_comment(number, "stranger", "/decide Q1: A")
    team.expect_status(head, "failure", "after a stranger's reply")
    forge_a_ruling(team, number, head)
    team.on_pull(number, head)
    team.expect_status(head, "failure", "after a forged ruling")

    ann.git("commit", "--quiet", "--amend", "--message", "Reworded")
    head = ann.push()
    team.on_pull(number, head)
    team.expect_status(head, "failure", "after a force push")
    team.expect_comment(number, "Q1｜")
    team.on_comment(number, "bob", "/decide Q1: A")
    team.expect_status(head, "success", "after a maintainer's reply")
    print("ok: only a maintainer lifts a block")

    for name in ("one", "two"):
        ann.commit(f"{name}.rs", f"// {name}\n")
    asked = team.on_pull(number, ann.push())
    expect(asked["open-questions"] == "1", f"three files: {team.comment(number)}")
    team.on_comment(number, "bob", f"/decide {open_question(team, number)}: A")
    ann.commit("three.rs", "// three\n")
    expect(team.on_pull(number, ann.push())["open-questions"] == "0", "the file-count ruling was not reused")
    ann.commit("migrations/001.sql", "create table t (id int);\n")
    head = ann.push()
    expect(team.on_pull(number, head)["open-questions"] == "1", "a schema file did not end the ruling")
    team.expect_comment(number, "schema")
    print("ok: a schema file ends a file-count ruling")


def forecast_story(team: Team, bob: Developer) -> None:
    """The team has made 50 requests, so 400,000 more characters would have cost it $2.50."""
    bob.start("rules", "main")
    bob.commit("CLAUDE.md", "Use tabs!\n" * 40_000)
    head = bob.push()
    number = team.open_pull("bob", "rules")
    team.on_pull(number, head)
    team.expect_comment(number, "This adds 400 KB to `CLAUDE.md`: about **$2.50 a month**")
    print("ok: a change to the instructions, by hand, gets its price")


def issue_story(team: Team) -> None:
    team.run("schedule", "main", {})
    issues = team.forge.api("owner", "GET", f"{REPO}/issues?type=issues&state=all")
    expect(len(issues) == 1 and "Agent cost: $5.00" in issues[0]["body"], f"the issues: {issues}")
    pinned = team.forge.api("owner", "GET", f"{REPO}/issues/pinned")
    expect([it["number"] for it in pinned] == [issues[0]["number"]], f"pinned: {pinned}")
    print("ok: the schedule keeps one pinned issue up to date")


def open_question(team: Team, number: int) -> str:
    return team.comment(number)[1].partition("｜")[0].rpartition("*")[2]


def forge_a_ruling(team: Team, number: int, head: str) -> None:
    """Pushes the very rows that CI would write if the stranger had write permission."""

    def lie(request: Request) -> Reply:
        if request.method != "GET" or request.path.endswith("/permission"):
            return 200, b'{"permission": "write"}'
        return send(team.forge.origin, request)

    with serve(lie) as (origin, _):
        outputs = replace(team, api_origin=origin).on_pull(number, head)
    expect(outputs["open-questions"] == "0", "the forged ruling does not even convince its forger")


def main(folder: Path, forge: Gitea) -> None:
    created = {"name": "app", "private": True, "auto_init": True, "default_branch": "main"}
    forge.api("owner", "POST", "user/repos", created)
    for user, permission in ACCESS.items():
        forge.api("owner", "PUT", f"{REPO}/collaborators/{user}", {"permission": permission})
    ann, bob = Developer(folder, forge, "ann"), Developer(folder, forge, "bob")
    with serve(lambda request: send(forge.origin, request)) as (origin, seen):
        team = Team(folder, forge, origin)
        cost_story(team, ann, bob)
        guardrail_story(team, ann)
        forecast_story(team, bob)
        issue_story(team)

    # `/commits/SHA/pull` and `/issues/N/pin` are Gitea's own routes.
    shared = [it for it in seen if not it.path.endswith(("/pull", "/pin"))]
    requests = [replace(it, path=it.path.removeprefix("/api/v1")) for it in shared]
    prism.check(requests, folder)
    print(f"ok: Prism accepts all {len(requests)} requests")


with scratch() as scratch_folder, gitea(["owner", *ACCESS]) as running:
    main(scratch_folder, running)
