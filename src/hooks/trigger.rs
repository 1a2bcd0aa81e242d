//! What runs while git waits. It hands the work on, and never fails.

use std::io::{IsTerminal, Read};
use std::sync::mpsc;
use std::time::Duration;

use super::run_log::{self, Task};
use super::{Hook, background, rewrites};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::program::without_credentials;
use crate::ledger::{self, Team};
use crate::text;
use crate::ui::Ui;

const DEFAULT_PUSH_WAIT: u16 = 5;
/// Git has its input ready. A hook manager may leave the stream open and send nothing.
const INPUT_WAIT: Duration = Duration::from_secs(1);

/// `config` is called only by the hook that needs it.
pub fn fire(
    repo: &Repo,
    hook: Hook,
    arguments: &[String],
    config: impl FnOnce() -> Result<Config>,
    ui: &Ui,
) {
    if background::is_inside() {
        return;
    }
    let outcome = match hook {
        // `post-rewrite` comes at the end of the rebase, and speaks for all of it.
        Hook::PostCommit if is_rebasing(repo) => Ok(()),
        Hook::PostCommit => background::request_record(repo),
        Hook::PostRewrite
            if arguments.first().is_some_and(|why| why == "amend") && is_rebasing(repo) =>
        {
            Ok(())
        }
        Hook::PostRewrite => {
            rewrites::note(repo, &input()).and_then(|()| background::request_record(repo))
        }
        Hook::PrePush => config().and_then(|config| before_push(repo, &config, arguments, ui)),
    };
    if let Err(error) = outcome {
        run_log::write(repo, Task::Record, Some(Err(&error)));
    }
}

fn before_push(repo: &Repo, config: &Config, arguments: &[String], ui: &Ui) -> Result<()> {
    let ledger = ledger::ref_name(config)?;
    let input = input();
    let url = arguments.get(1).map_or("", String::as_str);
    // Stdout is the one stream of ours that the script lets through.
    if let Some(warning) = leak_warning(repo, config, ledger, &input, url) {
        let hint = text::terminal(warning.hint().unwrap_or_default());
        let _ = ui.print(format!(
            "warning[{}]: {warning}\n  hint: {hint}\n",
            warning.code()
        ));
    }
    // A sync would move the ref that this very push is about to move, and so make it fail.
    let pushes_ledger = input.split_whitespace().any(|word| word == ledger);
    if config.ledger.share != Some(true) || pushes_ledger {
        return background::request_record(repo);
    }
    let wait = config.ledger.push_wait.unwrap_or(DEFAULT_PUSH_WAIT);
    background::share_within(repo, Duration::from_secs(wait.into()))
}

/// Speaks up if a push such as `--mirror` takes the ledger where the user did not choose to send it.
/// Each line of `input` is a local ref, its id, the remote's ref, and its id there.
fn leak_warning(
    repo: &Repo,
    config: &Config,
    ledger: &str,
    input: &str,
    url: &str,
) -> Option<Error> {
    let carried = input.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        let local = words.next()?;
        (local == ledger || local.starts_with("refs/decide/")).then_some(words.nth(1)?)
    });
    let carried = Vec::from_iter(carried);
    if carried.is_empty() || Team::of(repo, config).is_ok_and(|team| team.shares_with(repo, url)) {
        return None;
    }
    let remote = if url.is_empty() { "REMOTE" } else { url };
    let remote = without_credentials(remote);
    let undo = shell_words::join(
        ["git", "push", "--delete", &remote]
            .into_iter()
            .chain(carried),
    );
    let cause = "this push takes git-decide's ledger, with your hours and costs, to a remote that \
                 you did not choose to share it with";
    Some(Error::new("hooks.ledger_pushed", cause).with_hint(format!("to take it back: {undo}")))
}

fn is_rebasing(repo: &Repo) -> bool {
    let folders = ["rebase-merge", "rebase-apply/rebasing"];
    folders
        .iter()
        .any(|folder| repo.raw().path().join(folder).exists())
}

fn input() -> String {
    if std::io::stdin().is_terminal() {
        return String::new();
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = std::io::stdin().read_to_end(&mut bytes);
        sender.send(bytes)
    });
    let bytes = receiver.recv_timeout(INPUT_WAIT).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
