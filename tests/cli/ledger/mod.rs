//! The ledger in a real repository, and between clones.

mod damage;
mod foreign;
mod place;
mod sync;

use std::collections::BTreeSet;

use crate::support::{LEDGER, Repo, Run, Sandbox, lines_at, report, rows};

/// A remote with one commit.
pub fn remote() -> Repo {
    let server = Sandbox::new();
    let (remote, seed) = (server.bare_repo("remote.git"), server.repo("seed"));
    seed.commit("2026-03-01T08:00:00Z", "Start", &[("README", "Hello\n")]);
    seed.git(&["push", "-q", &remote.url(), "main"]);
    remote
}

/// A clone, on a machine of its own, whose owner has chosen to share.
pub fn teammate(remote: &Repo, name: &str) -> Repo {
    let clone = Sandbox::of(&format!("{name}@example.com")).clone_repo(remote, "app");
    clone.git(&["config", "decide.ledger.share", "true"]);
    clone
}

/// Records a session of $0.30, and returns its commit.
pub fn record(repo: &Repo, session: &str, hour: &str) -> String {
    let commit = repo.agent_commit(session, hour, 3);
    repo.decide(&["run"]).success();
    commit
}

pub fn tip(repo: &Repo, reference: &str) -> String {
    repo.git(&["for-each-ref", "--format=%(objectname)", reference])
}

/// The ids of the sessions that have a row.
pub fn sessions(repo: &Repo) -> Vec<String> {
    let rows = rows(repo, "session");
    let ids = rows.iter().filter_map(|row| row["session"]["id"].as_str());
    BTreeSet::from_iter(ids)
        .into_iter()
        .map(Into::into)
        .collect()
}

/// Commits changes to the ledger as another program would, in `git fast-import`'s language.
pub fn tamper(repo: &Repo, changes: &str) {
    let parent = tip(repo, LEDGER);
    let commit =
        format!("commit {LEDGER}\ncommitter O <o@example.com> 1 +0000\ndata 0\nfrom {parent}\n");
    let mut import = repo.git_command(&["fast-import", "--quiet"]);
    import.run_with_input(commit + changes).success();
}

pub fn plant(repo: &Repo, path: &str, content: &str) {
    tamper(
        repo,
        &format!(
            "M 100644 inline {path}\ndata {}\n{content}\n",
            content.len()
        ),
    );
}
