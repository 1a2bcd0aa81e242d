//! Writes a piece of advice into an agent's project settings, and takes it back.
//!
//! This is the only job that touches the work tree. It commits nothing, so that the change is
//! reviewed like any other.

mod change;
mod file;
mod undo;
mod warnings;

use std::collections::BTreeSet;
use std::path::Path;

pub use self::change::Change;
use self::file::ProjectFile;
pub use self::undo::undo;
use crate::agents::{self, AgentId, Entry, Setting, SettingsFile, Target, lookup};
use crate::analysis;
use crate::applied::{self, Applied, WrittenKey};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::query::Report;

/// One piece of advice for one agent.
pub struct Choice {
    pub listed: analysis::Listed,
    pub agent: AgentId,
    pub target: Target,
}

pub enum Applying {
    Change(Change),
    /// Why there is nothing to write.
    Nothing(String),
}

/// What `name` means: `<id>/<agent>`, or an id for each agent that this repository uses.
pub fn choices(repo: &Repo, report: &Report, name: &str) -> Result<Vec<Choice>> {
    let name = name.trim().to_ascii_lowercase();
    let (id, agent) = match name.split_once('/') {
        Some((id, agent)) => (id, Some(agent)),
        None => (name.as_str(), None),
    };
    let listed = analysis::catalog().find(|listed| listed.id == id);
    let listed = listed.ok_or_else(|| {
        let ids = Vec::from_iter(analysis::catalog().map(|listed| listed.id));
        Error::new("usage.unknown_advice", format!("there is no advice `{id}`"))
            .with_hint(format!("choose from {}", ids.join(", ")))
    })?;
    let mut agents: BTreeSet<AgentId> = match agent {
        Some(agent) => {
            let named = agents::profiles().filter(|profile| profile.id.as_str() == agent);
            named.map(|profile| profile.id).collect()
        }
        None => (report.sessions.iter().map(|session| session.key.agent)).collect(),
    };
    if agents.is_empty() && agent.is_none() {
        let root = work_tree(repo)?;
        let is_there = |file: &SettingsFile| file.paths.iter().any(|it| root.join(it).exists());
        let set_up = agents::profiles().filter(|it| it.settings.as_ref().is_some_and(is_there));
        agents.extend(set_up.map(|profile| profile.id));
    }
    if agents.is_empty() {
        let known = Vec::from_iter(AgentId::known()).join(", ");
        return Err(
            Error::new("usage.no_agent", "cannot tell which agent this is for").with_hint(format!(
                "name it, as in `{id}/AGENT`; AGENT is one of {known}"
            )),
        );
    }
    let choice = |agent| {
        let mut advice = report.recommendations.iter().map(|one| &one.advice);
        let own = advice.find(|advice| advice.agent == agent);
        Choice {
            listed,
            agent,
            target: own.map_or_else(|| analysis::target(&[]), |own| own.target.clone()),
        }
    };
    Ok(agents.into_iter().map(choice).collect())
}

impl Choice {
    pub fn subject(&self) -> String {
        format!("{}/{}", self.listed.id, self.agent)
    }

    fn setting(&self) -> Option<(&'static SettingsFile, &'static Setting)> {
        self.agent.profile().setting(self.listed.lever?)
    }

    /// Works out the change, and writes nothing.
    pub fn prepare(&self, repo: &Repo) -> Result<Applying> {
        let title = self.agent.title();
        let (settings, setting, entries) = match self.setting() {
            Some((settings, setting)) => {
                (settings, setting, setting.entries(settings, &self.target))
            }
            None => return Ok(self.by_hand("it has no project setting for this")),
        };
        if entries.is_empty() {
            return Ok(self.by_hand("the value depends on a model that is not known here"));
        }
        let root = work_tree(repo)?;
        let file = ProjectFile::open(root, settings)?;
        let editor = file.editor();
        let mut text = file.text.clone().unwrap_or_default();
        let document = editor.parse(&text)?;
        if setting.level(settings, &self.target, &document).is_some() {
            let path = file.relative;
            return Ok(Applying::Nothing(format!(
                "{title}: {path} already has this setting."
            )));
        }
        let is_due =
            |entry: &Entry| !entry.only_if_absent || lookup(&document, &entry.path).is_none();
        let mut keys = Vec::new();
        for Entry { path, value, .. } in entries.into_iter().filter(is_due) {
            text = editor.edit(&text, &path, Some(&value))?;
            keys.push(WrittenKey { path, value });
        }
        let mut record = applied::load(&repo.state_folder());
        let subject = self.subject();
        record.retain(|old| old.subject != subject || old.file != file.place);
        record.push(Applied {
            subject,
            file: file.place.clone(),
            time: jiff::Timestamp::now(),
            before: file.text.clone(),
            after: text.clone(),
            keys,
        });
        Ok(Applying::Change(Change {
            warnings: warnings::of(repo, self, &file, &text),
            file,
            after: Some(text),
            record,
        }))
    }

    fn by_hand(&self, why: &str) -> Applying {
        let title = self.agent.title();
        Applying::Nothing(match self.listed.sentence(self.agent, &self.target) {
            Some(action) => format!("{title}: nothing was written, as {why}. {action}"),
            None => format!("{title}: this advice is not offered for it."),
        })
    }
}

fn work_tree(repo: &Repo) -> Result<&Path> {
    repo.work_tree().ok_or_else(|| {
        Error::new("apply.no_work_tree", "this repository has no work tree")
            .with_hint("run it in a clone that has one")
    })
}
