//! The detached process that does a hook's work.
//!
//! At most one waits for a burst of commits to end. It stops counting as the one that waits just
//! before it reads the repository, so every commit is seen either by it or by the next.

use std::fs;
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use super::rewrites;
use super::run_log::{self, Task};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::files;
use crate::git::Repo;
use crate::git::program::HOOK_VARIABLES;
use crate::ledger::{Ledger, Lock, SyncOptions, Team};
use crate::run;
use crate::ui::Ui;

/// Set for all that the background process starts, so that none of it sets off a hook of ours.
const INSIDE: &str = "GIT_DECIDE_INSIDE_HOOK";
const WAITING: &str = "waiting";
const RUNNING: &str = "background";
/// Touched by each request.
const REQUEST: &str = "requested";
/// Holds a path under `/proc` that leads to the lock of the process that waits.
const WAITER: &str = "waiter";

/// A burst is over after this long with no commit.
const QUIET: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(super) fn is_inside() -> bool {
    std::env::var_os(INSIDE).is_some()
}

pub fn is_running(repo: &Repo) -> bool {
    matches!(Lock::attempt(repo, RUNNING), Ok(None))
}

pub(super) fn request_record(repo: &Repo) -> Result<()> {
    let nobody_waits = Lock::attempt(repo, WAITING)?.is_some();
    let request = repo.state_folder().join(REQUEST);
    fs::File::create(&request)
        .and_then(|file| file.set_modified(SystemTime::now()))
        .map_err(|cause| Error::writing(&request, cause))?;
    if nobody_waits {
        start(repo, &[], Stdio::null())?;
    }
    Ok(())
}

/// `request_record` in shell builtins, for a commit in a burst: starting a program would cost it
/// more. It fails unless a live process waits, which a process id alone would not prove. It also
/// fails in a linked worktree, and where there is no `/proc`.
pub(super) fn request_in_shell() -> String {
    format!(
        "{{ read -r git_decide_lock <.git/decide/{WAITER} &&\n  \
         [ \"$git_decide_lock\" -ef .git/decide/{WAITING}.mutex ] &&\n  \
         echo >.git/decide/{REQUEST}; }} 2>/dev/null"
    )
}

/// Starts `record_and_share`, and waits until it ends or says that it has nothing to send. Whether
/// or not that comes in time, it keeps its own account.
pub(super) fn share_within(repo: &Repo, limit: Duration) -> Result<()> {
    let mut child = start(repo, &["--share"], Stdio::piped())?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = child.stdout.take().map(|mut said| said.read(&mut [0]));
        sender.send(())
    });
    let _ = receiver.recv_timeout(limit);
    Ok(())
}

/// The body of the process that `request_record` starts.
pub fn record_when_quiet(
    repo: &Repo,
    config: impl FnOnce() -> Result<Config>,
    ui: &Ui,
) -> Result<()> {
    let Some(waiting) = Lock::attempt(repo, WAITING)? else {
        return Ok(());
    };
    let waiter = repo.state_folder().join(WAITER);
    // Failing only costs the short cut.
    #[cfg(target_os = "linux")]
    let _ = fs::write(&waiter, waiting.path_while_held() + "\n");
    let since = Instant::now();
    let request = repo.state_folder().join(REQUEST);
    let age = || fs::metadata(&request).ok()?.modified().ok()?.elapsed().ok();
    while let Some(left) = age().and_then(|age| QUIET.checked_sub(age))
        && since.elapsed() < LONGEST_WAIT
    {
        std::thread::sleep(left);
    }
    let _running = Lock::wait(repo, RUNNING)?;
    files::remove(&waiter)?;
    drop(waiting);
    run_log::keep(repo, Task::Record, || record(repo, &config()?, ui))
}

/// The body of the process that `pre-push` starts.
pub fn record_and_share(repo: &Repo, config: &Config, ui: &Ui) -> Result<()> {
    let running = Lock::wait(repo, RUNNING)?;
    // What was recorded earlier is worth sending even if this fails.
    let recorded = run_log::keep(repo, Task::Record, || record(repo, config, ui));
    drop(running);
    let unsent = || Ledger::open(repo, config)?.unsynced(&Team::of(repo, config)?);
    if unsent().is_ok_and(|outgoing| outgoing.rows == 0) {
        // The push need not wait for what is only a fetch.
        let _ = ui.print("\n");
    }
    share(repo, config).and(recorded)
}

/// Syncs, with nobody watching, if the user has chosen to share.
pub fn share(repo: &Repo, config: &Config) -> Result<()> {
    if config.ledger.share != Some(true) {
        return Ok(());
    }
    run_log::keep(repo, Task::Sync, || {
        let team = Team::of(repo, config)?;
        Ledger::open(repo, config)?
            .sync(&team, &SyncOptions::default())
            .map(drop)
    })
}

fn record(repo: &Repo, config: &Config, ui: &Ui) -> Result<()> {
    rewrites::record(repo, config)?;
    let outcome = run::record(repo, config, &run::Options::default(), ui)?;
    outcome.failure.map_or(Ok(()), Err)
}

fn start(repo: &Repo, flags: &[&str], stdout: Stdio) -> Result<Child> {
    let cannot = |cause| {
        Error::new(
            "hooks.cannot_start",
            format!("cannot start the background run: {cause}"),
        )
        .with_hint("run `git decide` yourself; `git decide init` renews the hooks")
    };
    let mut command = Command::new(std::env::current_exe().map_err(cannot)?);
    command
        .args(["hook", "background"])
        .args(flags)
        .env(INSIDE, "1");
    // Git sets these to the author of the commit at hand, who need not be the user.
    let author = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"];
    for variable in HOOK_VARIABLES.into_iter().chain(author) {
        command.env_remove(variable);
    }
    if let Some(root) = repo.work_tree() {
        command.current_dir(root);
    }
    if repo
        .work_tree()
        .is_none_or(|root| !root.join(".git").exists())
    {
        command.env("GIT_DIR", repo.raw().path());
        command.envs(repo.work_tree().map(|root| ("GIT_WORK_TREE", root)));
    }
    // A caller that captures git's output waits for every process that holds one of its streams.
    command
        .stdin(Stdio::null())
        .stdout(stdout)
        .stderr(Stdio::null());
    crate::process::own_group(&mut command);
    command.spawn().map_err(cannot)
}
