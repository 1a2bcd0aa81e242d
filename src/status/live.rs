//! The status at once: the last checkpoint, and what the transcript has gained since.
//!
//! An agent kills a status line that is still running when the next is due. So a detached process
//! renews the checkpoint, and is waited for only while there is nothing right to show.

use std::io;
use std::process::{ChildStdout, Command, Stdio};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::checkpoint::{Advanced, Head, Store};
use super::session::describe;
use super::{Status, Subject, measure};
use crate::config::Config;
use crate::git::Repo;
use crate::process;
use crate::transcripts;
use crate::ui::Ui;
use crate::usage::Prices;

/// Other sessions, and teammates, add to the branch too. This is how late that may show.
const RENEWED_AFTER: SignedDuration = SignedDuration::from_mins(2);
/// A redraw reads all that is newer than the checkpoint, so this bounds its time.
const RENEWED_AFTER_BYTES: u64 = 1 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(3);

pub struct Live {
    pub status: Status,
    /// False if the transcript may hold requests that the status lacks.
    pub is_current: bool,
}

pub fn status(repo: Option<&Repo>, config: &Config, subject: &Subject) -> Live {
    let prices = config.prices.table().unwrap_or_default();
    let store = Store::of(repo, subject);
    let head = Head::of(repo);
    let id = subject.id.as_deref();
    let look = || Some(store.as_ref()?.load()?.advance(id, &prices));
    let mut seen = look();
    let must_wait = seen.as_ref().is_none_or(|it| is_wrong(it, &head, subject));
    if (must_wait || seen.as_ref().is_some_and(|it| is_old(it, &head, subject)))
        && store.as_ref().and_then(Store::try_lock).is_some()
        && let Some(mut output) = start_renewal(repo, subject)
        && must_wait
    {
        process::within(LONGEST_WAIT, move || io::copy(&mut output, &mut io::sink()));
        seen = look();
    }
    let Some(seen) = seen.filter(|seen| !lacks_transcript(seen, subject)) else {
        return session_alone(subject, &prices);
    };
    let mut status = seen.status;
    status.branch.take_if(|_| seen.head.branch != head.branch);
    if let Some(branch) = status.branch.as_mut().filter(|branch| !branch.is_default) {
        branch.limit = config.review.limit.map(|limit| limit.usd);
    }
    Live {
        status,
        is_current: seen.is_complete,
    }
}

/// The body of the detached process.
pub fn renew(repo: Option<&Repo>, config: &Config, subject: &Subject) {
    if let Some(_lock) = Store::of(repo, subject).as_ref().and_then(Store::try_lock) {
        // `git decide status` meets the same fault, and tells of it.
        let _ = measure(repo, config, subject, &Ui::new(true));
    }
}

/// Whether it is worth waiting for a renewal. A shell prompt had rather be a little behind.
fn is_wrong(seen: &Advanced, head: &Head, subject: &Subject) -> bool {
    let is_for_agent = subject.transcript.is_some();
    is_for_agent && (!seen.is_complete || seen.head.branch != head.branch)
        || lacks_transcript(seen, subject)
}

fn is_old(seen: &Advanced, head: &Head, subject: &Subject) -> bool {
    let has_aged = Timestamp::now().duration_since(seen.measured).abs() > RENEWED_AFTER;
    !seen.is_complete
        || seen.head != *head
        || seen.new_bytes > RENEWED_AFTER_BYTES
        || (has_aged && (seen.new_bytes > 0 || subject.id.is_none()))
}

/// An agent draws its line before it writes its transcript.
fn lacks_transcript(seen: &Advanced, subject: &Subject) -> bool {
    let written = || {
        let file = subject.transcript.as_ref()?.metadata().ok()?;
        // A file's clock runs up to a tick behind ours.
        Timestamp::try_from(file.modified().ok()? + Duration::from_millis(20)).ok()
    };
    !seen.has_files && written() > Some(seen.measured)
}

/// Returns the process's output, which is empty and ends when it does.
fn start_renewal(repo: Option<&Repo>, subject: &Subject) -> Option<ChildStdout> {
    let program = std::env::current_exe().ok()?;
    // Claude Code kills every descendant, whatever its group, so the shell leaves an orphan.
    let mut command = Command::new(if cfg!(unix) {
        "/bin/sh".as_ref()
    } else {
        program.as_os_str()
    });
    if cfg!(unix) {
        command.args(["-c", r#""$0" "$@" &"#]).arg(&program);
    }
    command.args(["hook", "status"]);
    command.args(subject.id.iter().map(|id| format!("--session={id}")));
    for (flag, path) in [
        ("--transcript", &subject.transcript),
        ("--folder", &subject.folder),
    ] {
        if let Some(path) = path {
            command.arg(flag).arg(path);
        }
    }
    match repo.map(|repo| repo.work_tree().unwrap_or(repo.raw().path())) {
        Some(root) => command.current_dir(root),
        None => command.arg("--no-repository"),
    };
    // The agent waits for every process that holds one of our streams.
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    process::own_group(&mut command);
    command.spawn().ok()?.stdout
}

/// What can be told with no checkpoint.
fn session_alone(subject: &Subject, prices: &Prices) -> Live {
    let sessions = subject.transcript.iter();
    let mut sessions = sessions.flat_map(|file| transcripts::read_alone(file, prices));
    let session = sessions.find(|it| Some(&it.id) == subject.id.as_ref());
    Live {
        status: Status {
            session: session.map(|session| describe(&session, None, prices)),
            branch: None,
        },
        is_current: true,
    }
}
