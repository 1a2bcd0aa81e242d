//! Warns of commits that could not be linked, where the user can fix the cause.

use jiff::SignedDuration;

use super::changes::Change;
use super::comparison::Comparison;
use crate::error::Error;
use crate::git::{Node, Repo};
use crate::text;

/// A commit this soon after an edit to one of its files is probably the user's own.
const SOON: SignedDuration = SignedDuration::from_mins(30);

pub fn find(repo: &Repo, comparison: &Comparison<'_>) -> impl Iterator<Item = Error> {
    let warnings = [
        missing_history(repo, comparison),
        unknown_author(repo, comparison),
    ];
    warnings.into_iter().flatten()
}

fn missing_history(repo: &Repo, comparison: &Comparison<'_>) -> Option<Error> {
    let commits = comparison.changes.iter().map(Change::newest);
    let without_patch = commits.filter(|commit| commit.keys.patch_id.is_none());
    let unread = without_patch
        .filter(|c| c.files > 0 || repo.is_cut_off(c.id))
        .count();
    (unread > 0).then(|| {
        let commits = text::count(unread, "commit");
        let cause = format!("this clone lacks the history to compare {commits} with your sessions");
        Error::new("link.history_missing", cause).with_hint(if repo.raw().is_shallow() {
            "fetch it with `git fetch --unshallow`"
        } else {
            "in a partial clone, `git log --all -p --since=30.days >/dev/null` fetches it"
        })
    })
}

fn unknown_author(repo: &Repo, comparison: &Comparison<'_>) -> Option<Error> {
    if !comparison.changes.is_empty() || comparison.sessions.is_empty() {
        return None;
    }
    let mut edits: Vec<_> = comparison
        .sessions
        .iter()
        .flat_map(|session| &session.edits)
        .collect();
    edits.sort_by_key(|edit| edit.time);
    let follows_an_edit = |commit: &&Node| {
        let authored = commit.authored();
        let earlier = edits[..edits.partition_point(|edit| edit.time <= authored)]
            .iter()
            .rev();
        let mut recent = earlier
            .take_while(|edit| authored.duration_since(edit.time) <= SOON)
            .peekable();
        let paths = recent
            .peek()
            .and_then(|_| repo.changed_paths(commit.id()))
            .unwrap_or_default();
        recent.any(|edit| paths.iter().any(|path| edit.path.ends_with(path)))
    };
    let commit = comparison.history.commits().rfind(follows_an_edit)?;
    let email = &commit.author.email;
    let cause = format!(
        "no commit since your sessions began is yours, but {email} committed what they edited"
    );
    Some(
        Error::new("link.unknown_author", cause).with_hint(
            "if that is you, name the address with `git config --add decide.email ADDRESS`",
        ),
    )
}
