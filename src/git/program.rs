//! Runs the `git` program, for all that needs the network or that libgit2 cannot do.
//!
//! libgit2 knows nothing of the user's SSH set-up, credential helpers or extra headers.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use git2::Oid;
use regex::Regex;

use super::Repo;
use crate::error::{Error, Result};
use crate::http::{self, Secret};
use crate::process::{TimeLimit, own_group, wait_or_stop};
use crate::text;

/// What git sets for a hook about the command under way, and no later command may inherit.
pub const HOOK_VARIABLES: [&str; 10] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// A fetch that touches nothing but what it names.
pub const QUIET_FETCH: [&str; 6] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--recurse-submodules=no",
];

/// Every way in which git, SSH or a credential manager would ask a person.
const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
];

#[derive(Debug, Clone)]
pub struct Remote {
    /// A remote's name, or a URL. Pass it to git after `--`.
    pub location: String,
    /// A GitHub token. With none, git uses the user's own credentials.
    pub token: Option<Secret>,
}

impl Remote {
    pub fn new(location: impl Into<String>, token: Option<Secret>) -> Self {
        let location = location.into();
        Self { location, token }
    }

    /// The URL behind a name.
    pub fn url(&self, repo: &Repo) -> String {
        let named = repo.raw().find_remote(&self.location).ok();
        named.map_or_else(
            || self.location.clone(),
            |named| String::from_utf8_lossy(named.url_bytes()).into_owned(),
        )
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&without_credentials(&self.location))
    }
}

/// One run of git: `Git::new(repo).to(&remote).run(&["fetch", …])?.success()?`.
pub struct Git<'r> {
    repo: &'r Repo,
    settings: Vec<(String, String)>,
    input: String,
    time_limit: TimeLimit,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    stderr: String,
}

impl<'r> Git<'r> {
    /// With no prompts, and five minutes to finish.
    pub fn new(repo: &'r Repo) -> Self {
        let git = Self {
            repo,
            settings: Vec::new(),
            input: String::new(),
            time_limit: TimeLimit::default(),
        };
        git.setting("maintenance.auto", "false")
            .setting("gc.auto", "0")
    }

    /// Sends the remote's token, if it has one, to its URL and to no other.
    #[must_use]
    pub fn to(self, remote: &Remote) -> Self {
        let url = remote.url(self.repo);
        let Some(token) = remote.token.as_ref().filter(|_| url.starts_with("http")) else {
            return self;
        };
        let key = format!("http.{url}.extraheader");
        let basic = BASE64_STANDARD.encode(format!("x-access-token:{}", token.expose()));
        // The empty value drops a header that a checkout has stored: servers refuse two.
        self.setting(&key, "")
            .setting(&key, &format!("Authorization: Basic {basic}"))
    }

    /// Settings travel in the environment, since other users can read a command line.
    #[must_use]
    pub fn setting(mut self, key: &str, value: &str) -> Self {
        self.settings.push((key.to_owned(), value.to_owned()));
        self
    }

    #[must_use]
    pub fn input(self, input: String) -> Self {
        Self { input, ..self }
    }

    #[must_use]
    pub fn time_limit(self, time_limit: TimeLimit) -> Self {
        Self { time_limit, ..self }
    }

    /// Fails only if git cannot be started or runs out of time.
    pub fn run(self, args: &[&str]) -> Result<Output> {
        let verb = args.first().copied().unwrap_or_default();
        tracing::debug!(
            command = without_credentials(&args.join(" ")),
            "running git"
        );
        match self.execute(args) {
            Ok(Some(output)) => Ok(output),
            Ok(None) => Err(
                Error::new("git.timeout", format!("`git {verb}` ran out of time"))
                    .with_hint("check the network and the remote, then try again"),
            ),
            Err(cause) => Err(cannot_run(cause)),
        }
    }

    /// Runs a command that only reads local files, and so needs no time limit.
    pub fn read(self, args: &[&str]) -> Result<Output> {
        let output = self.command().args(args).output().map_err(cannot_run)?;
        Ok(Output {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }

    /// Fetches those of `ids` that a partial clone lacks, in one request.
    pub fn fetch_objects(self, remote: &Remote, ids: &[Oid]) -> Result<()> {
        let objects = self.repo.raw().odb()?;
        objects.refresh()?;
        let is_here = |id: &&Oid| objects.exists_ext(**id, git2::OdbLookupFlags::NO_REFRESH);
        let missing = ids.iter().filter(|id| !is_here(id));
        let missing: String = missing.map(|id| format!("{id}\n")).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let extent = ["--filter=blob:none", "--stdin", "--", &remote.location];
        let git = self.setting("fetch.negotiationAlgorithm", "noop");
        let output = git
            .input(missing)
            .run(&[&QUIET_FETCH[..], &extent].concat())?;
        output.success().map(drop)
    }

    // The streams are files, since a shared SSH connection outlives git and would hold a pipe open.
    fn execute(&self, args: &[&str]) -> io::Result<Option<Output>> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(self.input.as_bytes())?;
        stdin.rewind()?;
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        let mut command = self.command();
        command.args(args).stdin(stdin);
        command
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let Some(status) = wait_or_stop(command.spawn()?, self.time_limit)? else {
            return Ok(None);
        };
        Ok(Some(Output {
            code: status.code(),
            stdout: read_back(stdout)?,
            stderr: read_back(stderr)?,
        }))
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        for variable in HOOK_VARIABLES {
            command.env_remove(variable);
        }
        let git_folder = self.repo.raw().path();
        command.env("GIT_DIR", git_folder);
        command.current_dir(self.repo.work_tree().unwrap_or(git_folder));

        let inherited = http::env("GIT_CONFIG_COUNT").and_then(|count| count.parse::<u16>().ok());
        let inherited = usize::from(inherited.unwrap_or(0));
        for (index, (key, value)) in (inherited..).zip(&self.settings) {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.env(
            "GIT_CONFIG_COUNT",
            (inherited + self.settings.len()).to_string(),
        );

        if let TimeLimit::Until(_) = self.time_limit {
            command.envs(NO_PROMPTS);
            own_group(&mut command);
        }
        command
    }
}

impl Output {
    /// What git printed, or why it failed.
    pub fn success(self) -> Result<String> {
        if self.code == Some(0) {
            return Ok(self.stdout);
        }
        Err(Error::new("git.remote_failed", self.complaint())
            .with_hint("check the network, the remote's address and your access to it"))
    }

    /// The gist of git's messages, on one line.
    pub fn complaint(&self) -> String {
        let rejections = self.stdout.lines().filter(|line| line.starts_with('!'));
        let rejections = rejections.filter_map(|line| line.rsplit('\t').next());
        let lines = self.stderr.lines().map(str::trim);
        let lines = lines.take_while(|line| !line.starts_with("Please make sure"));
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("hint:"));
        let gist: Vec<&str> = rejections.chain(lines).collect();
        text::shorten(&without_credentials(&gist.join("; ")), 400).into_owned()
    }
}

/// `text` without the `user:password@` of any HTTP address in it.
pub fn without_credentials(text: &str) -> String {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new("(https?://)[^/ ]*@").unwrap());
    LOGIN.replace_all(text, "$1").into_owned()
}

/// Whether git, started in `root`, agrees to use the repository at `git_folder`. It checks the
/// owner only of a repository that it finds by itself.
pub(super) fn accepts(root: &Path, git_folder: &Path) -> bool {
    let mut command = Command::new("git");
    for variable in HOOK_VARIABLES {
        command.env_remove(variable);
    }
    command.args(["rev-parse", "--absolute-git-dir"]);
    command.current_dir(root).output().is_ok_and(|output| {
        let found = String::from_utf8_lossy(&output.stdout);
        Path::new(found.trim_end_matches('\n')) == git_folder
    })
}

fn cannot_run(cause: io::Error) -> Error {
    Error::new("git.cannot_run", format!("cannot run git: {cause}"))
        .with_hint("check that git is on PATH, and that the temporary folder has room")
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_lose_their_credentials() {
        let said = "to https://me:p@ss@example.com/a@b and ssh://git@example.com/c";
        let shown = "to https://example.com/a@b and ssh://git@example.com/c";
        assert_eq!(without_credentials(said), shown);
    }
}
