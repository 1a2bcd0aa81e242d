//! Finds the commits that a session's own `git commit` made.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};

use super::changes::Change;
use crate::git::{Commit, Repo};
use crate::usage::{CommitCall, Session, fingerprint};

/// Git's clock has whole seconds.
const SLACK: SignedDuration = SignedDuration::from_secs(2);
/// A person who stops the agent's command may still commit with its message this much later.
const MESSAGE_REUSED: SignedDuration = SignedDuration::from_mins(30);
/// How long a command with no result yet is taken to run: hooks may be slow.
const STILL_RUNNING: SignedDuration = SignedDuration::from_mins(10);

/// For each change, the sessions that committed it, and when each last did.
pub fn find(
    repo: &Repo,
    sessions: &[&Session],
    changes: &[Change],
) -> Vec<BTreeMap<usize, Timestamp>> {
    let mut by_subject: HashMap<u64, Vec<(usize, &Commit)>> = HashMap::new();
    let mut by_id = HashMap::new();
    let mut by_time = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        for copy in &change.copies {
            let subject = fingerprint::subject(&copy.subject);
            by_subject.entry(subject).or_default().push((index, copy));
            by_id.insert(copy.id, index);
            by_time.push((copy.committed, false, index));
        }
        by_time.push((change.authored(), true, index));
    }
    by_time.sort_unstable();

    let made_by = |call: &CommitCall| -> Vec<usize> {
        let printed = call.printed.iter().filter_map(|id| repo.commit_by_id(id));
        let mut made: Vec<usize> = printed
            .filter_map(|c| by_id.get(&c.id()).copied())
            .collect();
        // The printed commit may since have been rewritten, or the command may still be running.
        if made.len() < call.printed.len().max(1) {
            for subject in &call.subjects {
                let alike = by_subject.get(subject).into_iter().flatten();
                let fitting = alike.filter(|(_, commit)| has_message_of(commit, call));
                let nearest =
                    fitting.min_by_key(|(_, c)| c.keys.authored.duration_since(call.time).abs());
                made.extend(nearest.map(|&(index, _)| index));
            }
        }
        // The message came from a file or a variable, or an amend kept the old one.
        if made.is_empty() && call.printed.is_empty() && !call.failed {
            let first =
                by_time.partition_point(|(time, ..)| call.time.duration_since(*time) >= SLACK);
            let ran = match call.finished {
                Some(finished) => finished.duration_since(call.time) + SLACK,
                None if call.subjects.is_empty() => STILL_RUNNING,
                None => return made,
            };
            let during = by_time[first..]
                .iter()
                .take_while(|(time, ..)| time.duration_since(call.time) < ran);
            let mut new = during.filter(|&&(_, authored, _)| authored != call.amends);
            made.extend(new.next().map(|&(.., index)| index));
        }
        made
    };

    let mut own = vec![BTreeMap::new(); changes.len()];
    for (index, session) in sessions.iter().enumerate() {
        for call in &session.commit_calls {
            for change in made_by(call) {
                own[change].insert(index, call.time);
            }
        }
    }
    own
}

/// Whether a commit with the call's subject was made at a time that fits the call.
fn has_message_of(commit: &Commit, call: &CommitCall) -> bool {
    if call.amends {
        return commit.keys.authored <= call.time
            && call.time.duration_since(commit.committed) < SLACK;
    }
    let authored = commit.keys.authored;
    call.time.duration_since(authored) < SLACK
        && authored.duration_since(call.finished.unwrap_or(call.time)) <= MESSAGE_REUSED
}
