//! Finds which advice the repository's settings follow, and since when.

use git2::Oid;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::agents::{Level, Setting, SettingsFile};
use crate::analysis::Advice;
use crate::git::{Repo, timestamp};
use crate::settings::Editor;
use crate::{applied, files};

/// History is followed back no further than this from a branch's tip.
pub const LONGEST_HISTORY: SignedDuration = SignedDuration::from_hours(24 * 365);

#[derive(Debug, Clone)]
pub struct MadeSetting {
    pub path: &'static str,
    pub level: Level,
    pub since: Timestamp,
    /// What the file has that makes the agent pass it over.
    pub unaccepted: Option<&'static str>,
}

/// The work tree decides. A branch that was cut before the setting was made still counts the
/// default branch's. `is_whole_tree` is false where a checkout may lack files, as in CI.
pub fn find(repo: &Repo, advice: &Advice, is_whole_tree: bool) -> Option<MadeSetting> {
    let finder = Finder::of(repo, advice)?;
    let head = repo.resolve("HEAD");
    let committed = head.and_then(|head| finder.in_history(head));
    let committed = committed.map(|(made, _)| made);
    match finder.in_work_tree() {
        Some(Some(mut made)) => {
            if let Some(committed) = committed.filter(|it| it.level == made.level) {
                made.since = made.since.min(committed.since);
            }
            Some(made)
        }
        None if !is_whole_tree && committed.is_some() => committed,
        _ if committed.is_some() => None,
        _ => {
            let (made, first) = finder.in_history(repo.default_branch()?.1)?;
            let descends = |head| repo.raw().graph_descendant_of(head, first).unwrap_or(false);
            // A branch that has that commit and not the setting has taken it back.
            (!head.is_some_and(descends)).then_some(made)
        }
    }
}

/// The setting as one commit has it.
pub fn at(repo: &Repo, advice: &Advice, commit: Oid) -> Option<MadeSetting> {
    Some(Finder::of(repo, advice)?.in_history(commit)?.0)
}

struct Finder<'a> {
    repo: &'a Repo,
    advice: &'a Advice,
    file: &'static SettingsFile,
    setting: &'static Setting,
}

impl<'a> Finder<'a> {
    fn of(repo: &'a Repo, advice: &'a Advice) -> Option<Self> {
        let (file, setting) = advice.agent.profile().setting(advice.lever?)?;
        Some(Self {
            repo,
            advice,
            file,
            setting,
        })
    }

    fn read(&self, path: &'static str, text: &str, since: Timestamp) -> Option<MadeSetting> {
        let editor = Editor {
            file: path.as_ref(),
            syntax: self.file.syntax,
        };
        let document: Value = editor.parse(text).ok()?;
        Some(MadeSetting {
            path,
            level: (self.setting).level(self.file, &self.advice.target, &document)?,
            since,
            unaccepted: editor.unaccepted(text),
        })
    }

    /// The outer `None` means that there is no such file.
    fn in_work_tree(&self) -> Option<Option<MadeSetting>> {
        let root = self.repo.work_tree()?;
        self.file.paths.iter().find_map(|path| {
            let place = applied::resolve(root, path).ok()?;
            let text = files::text(&place)?;
            let changed = Timestamp::try_from(place.metadata().ok()?.modified().ok()?).ok()?;
            let mut record = applied::load(&self.repo.state_folder()).into_iter();
            let own = record.find(|it| it.subject == self.advice.subject && it.file == place);
            Some(self.read(path, &text, own.map_or(changed, |own| own.time)))
        })
    }

    /// Also gives the commit that brought the setting to this line of history.
    fn in_history(&self, tip: Oid) -> Option<(MadeSetting, Oid)> {
        let mut commit = self.repo.raw().find_commit(tip).ok()?;
        let (path, mut blob) = self.blob_in(&commit)?;
        let mut made = self.read_blob(path, blob, &commit)?;
        let newest = made.since;
        while let Ok(parent) = commit.parent(0)
            && newest.duration_since(made.since) < LONGEST_HISTORY
            && let Some((path, earlier)) = self.blob_in(&parent)
            && (earlier == blob
                || (self.read_blob(path, earlier, &parent))
                    .is_some_and(|it| it.level == made.level))
        {
            made.since = made.since.min(timestamp(parent.time()));
            blob = earlier;
            commit = parent;
        }
        Some((made, commit.id()))
    }

    fn blob_in(&self, commit: &git2::Commit<'_>) -> Option<(&'static str, Oid)> {
        let tree = commit.tree().ok()?;
        let mut paths = self.file.paths.iter();
        paths.find_map(|path| Some((*path, tree.get_path(path.as_ref()).ok()?.id())))
    }

    fn read_blob(
        &self,
        path: &'static str,
        blob: Oid,
        commit: &git2::Commit<'_>,
    ) -> Option<MadeSetting> {
        let blob = self.repo.raw().find_blob(blob).ok()?;
        self.read(
            path,
            str::from_utf8(blob.content()).ok()?,
            timestamp(commit.time()),
        )
    }
}
