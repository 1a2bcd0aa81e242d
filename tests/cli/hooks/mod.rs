//! `init`, `uninstall`, `doctor` and the hooks, under the real git.

#![cfg(unix)]

mod doctor;
mod init;
mod neighbours;
mod remotes;
mod running;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use crate::ledger::{remote, sessions, tip};
use crate::support::{LEDGER, Repo, Run, Sandbox, Transcript, rows};

fn clone_of(remote: &Repo) -> Repo {
    Sandbox::new().clone_repo(remote, "app")
}

fn script(repo: &Repo, file: &str, content: &str) {
    repo.write(file, content);
    fs::set_permissions(repo.path.join(file), fs::Permissions::from_mode(0o755)).unwrap();
}

fn read(repo: &Repo, file: &str) -> String {
    fs::read_to_string(repo.path.join(file)).unwrap_or_default()
}

/// Waits for what a background process brings about. The limit only ends a failing test.
#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    for _ in 0..600 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("it never came about");
}
