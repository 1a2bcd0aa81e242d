//! Child processes: detaching them, and waiting for them no longer than we mean to.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const DEFAULT_LIMIT: Duration = Duration::from_secs(300);

/// How long a child may take.
#[derive(Debug, Clone, Copy)]
pub enum TimeLimit {
    /// Nobody is watching: it may not prompt, and is stopped at this time.
    Until(Instant),
    /// A person at a terminal can type a password, or interrupt.
    Attended,
}

impl Default for TimeLimit {
    fn default() -> Self {
        Self::Until(Instant::now() + DEFAULT_LIMIT)
    }
}

impl TimeLimit {
    pub fn allows(self, wait: Duration) -> bool {
        match self {
            Self::Until(deadline) => Instant::now() + wait < deadline,
            Self::Attended => true,
        }
    }
}

/// Takes a child out of reach of the terminal's signals, and lets us stop all that it starts.
pub fn own_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const NEW_PROCESS_GROUP_WITHOUT_WINDOW: u32 = 0x0800_0200;
        std::os::windows::process::CommandExt::creation_flags(
            command,
            NEW_PROCESS_GROUP_WITHOUT_WINDOW,
        );
    }
}

/// The result of a read from another process, unless it takes longer than `limit`.
pub fn within<T: Send + 'static>(
    limit: Duration,
    read: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let reader = std::thread::Builder::new().spawn(move || sender.send(read()).is_ok());
    reader.ok().and_then(|_| receiver.recv_timeout(limit).ok())
}

/// Waits for a child for as long as `time_limit` lasts. `None`: it is still running.
pub fn wait_a_while(child: &mut Child, time_limit: TimeLimit) -> io::Result<Option<ExitStatus>> {
    let mut pause = Duration::from_millis(1);
    loop {
        match child.try_wait()? {
            None if time_limit.allows(Duration::ZERO) => std::thread::sleep(pause),
            status => return Ok(status),
        }
        pause = (pause + pause / 4).min(Duration::from_millis(25));
    }
}

/// The same, and then stops it.
pub fn wait_or_stop(mut child: Child, time_limit: TimeLimit) -> io::Result<Option<ExitStatus>> {
    let status = wait_a_while(&mut child, time_limit)?;
    if status.is_none() {
        // Git's network helpers are in its group. TERM lets it remove its lock files.
        let stop = Command::new("sh")
            .args(["-c", &format!("kill -TERM -{}", child.id())])
            .stderr(Stdio::null())
            .status();
        let grace = TimeLimit::Until(Instant::now() + Duration::from_millis(200));
        if stop.is_err() || wait_a_while(&mut child, grace)?.is_none() {
            child.kill()?;
            child.wait()?;
        }
    }
    Ok(status)
}
