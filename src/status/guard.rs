//! Holds a dear prompt back once, to tell the person its price and the cheaper way.
//!
//! Any doubt lets the prompt through. An agent gives a hook's plain output to the model, so the
//! only thing that is ever printed is a refusal, which the agent keeps from it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::checkpoint::file_for;
use super::{Input, Status, Subject, live, text};
use crate::agents::{Caller, Personal, Process};
use crate::analysis::Hint;
use crate::config::Config;
use crate::git::Repo;
use crate::report::sources;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "fish", "ksh"];
const MAX_HEADER_BYTES: u64 = 1 << 20;

struct Warning {
    /// It is given once for each of these.
    occasion: String,
    words: String,
}

/// The hook's answer, if the prompt is to be held.
pub fn check(
    repo: Option<&Repo>,
    config: &Config,
    personal: &Personal,
    input: &Input,
) -> Option<Value> {
    let subject = Subject::named_by(input)?;
    // An agent wraps the prompts that it sends to itself in a tag.
    if std::env::var_os("CI").is_some() || input.prompt().starts_with('<') {
        return None;
    }
    let caller = Caller {
        event: &input.0,
        variable: &|name| std::env::var(name).ok(),
        process: &agent_process,
        header: &|| {
            subject
                .transcript
                .as_deref()
                .and_then(header)
                .unwrap_or_default()
        },
    };
    if !(personal.is_attended)(&caller) {
        return None;
    }
    let live = live::status(repo, config, &subject);
    if live
        .status
        .session
        .as_ref()
        .is_some_and(|it| it.prompts_itself)
    {
        return None;
    }
    let cold = cold_cache(&live.status, personal, Timestamp::now()).filter(|_| live.is_current);
    let limit = repo.and_then(|repo| over_limit(&live.status, repo));
    let new = cold
        .into_iter()
        .chain(limit)
        .filter(|it| is_first_time(&it.occasion));
    let words = Vec::from_iter(new.map(|warning| warning.words));
    let reason = format!(
        "git-decide: {} To go ahead, send it again.",
        words.join(" ")
    );
    (!words.is_empty()).then(|| json!({"decision": personal.refusal, "reason": reason}))
}

fn cold_cache(status: &Status, personal: &Personal, now: Timestamp) -> Option<Warning> {
    let session = status.session.as_ref()?;
    let outlook = session.outlook.as_ref()?;
    let Hint::Cold { next, saving } = outlook.hint(now)? else {
        return None;
    };
    Some(Warning {
        occasion: format!("cold {} {}", session.key, outlook.after),
        words: format!(
            "After {} the cache is cold, so this prompt pays {next} to send {} tokens again. If it \
             starts a new task, {} first saves {saving}.",
            text::span(now.duration_since(outlook.after)),
            sources::tokens(outlook.tokens),
            personal.clear,
        ),
    })
}

fn over_limit(status: &Status, repo: &Repo) -> Option<Warning> {
    let branch = status.branch.as_ref()?;
    let limit = branch.passed_limit()?;
    Some(Warning {
        occasion: format!("limit {:?} {:?} {limit}", repo.raw().path(), branch.name),
        words: format!(
            "This branch has cost {}, over the limit of {limit}. `git decide status` shows what \
             each request carries; further work could go in a pull request of its own.",
            branch.cost(),
        ),
    })
}

/// False too if it cannot be written down, since the prompt would then be held every time.
fn is_first_time(occasion: &str) -> bool {
    file_for(occasion).is_some_and(|file| {
        let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
        folder.and_then(|()| File::create_new(file)).is_ok()
    })
}

fn header(transcript: &Path) -> Option<Value> {
    let file = File::open(transcript).ok()?.take(MAX_HEADER_BYTES);
    serde_json::from_str(&BufReader::new(file).lines().next()?.ok()?).ok()
}

/// Our nearest ancestor that is not a shell. `None` where there is no `ps`.
fn agent_process() -> Option<Process> {
    let mut id = std::process::id().to_string();
    for generation in 0..5 {
        let mut ps = Command::new("ps");
        ps.args(["-ww", "-o", "ppid=", "-o", "tty=", "-o", "args=", "-p", &id]);
        let listing = ps.stdin(Stdio::null()).output().ok()?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        let mut words = listing.split_whitespace();
        let parent = words.next()?.to_owned();
        let has_terminal = !words.next()?.starts_with('?');
        let program = words.next()?.rsplit(['/', '-']).next()?;
        if generation > 0 && !SHELLS.contains(&program) {
            let input = fs::read_link(format!("/proc/{id}/fd/0"));
            let is_piped = input.is_ok_and(|it| !it.starts_with("/dev") || it.ends_with("null"));
            return Some(Process {
                is_at_terminal: has_terminal && !is_piped,
                arguments: words.map(str::to_owned).collect(),
            });
        }
        id = parent;
    }
    None
}
