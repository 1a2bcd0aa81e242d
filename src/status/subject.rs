//! Which session a status is about.

use std::path::{Path, PathBuf};

use super::Input;
use crate::config::Config;
use crate::git::Repo;
use crate::linker::claim;
use crate::transcripts::{self, Listed};
use crate::ui::Ui;

#[derive(Debug, Clone, Default)]
pub struct Subject {
    /// `None` if no session was found.
    pub id: Option<String>,
    /// Its file, where the agent has named it.
    pub transcript: Option<PathBuf>,
    /// A folder that it worked in.
    pub folder: Option<PathBuf>,
}

impl Subject {
    /// The session that the agent names, if it does.
    pub fn named_by(input: &Input) -> Option<Self> {
        Some(Self {
            id: Some(input.session_id()?.to_owned()),
            transcript: input.transcript(),
            folder: input.folder(),
        })
    }

    /// The session that was last at work in this work tree, or else in another of the repository.
    /// Outside a repository it is the machine's.
    pub fn latest(repo: Option<&Repo>, config: &Config, ui: &Ui) -> Self {
        let prices = config.prices.table().unwrap_or_default();
        let checkouts = repo.map(|repo| claim::checkouts(repo, config));
        let rank = |session: Listed| {
            let is_here = match &checkouts {
                Some(checkouts) => {
                    let checkout = checkout_of(session.folder.as_deref()?, checkouts)?;
                    repo.is_some_and(|repo| is_work_tree(repo, checkout))
                }
                None => true,
            };
            Some(((is_here, session.summary.end), session))
        };
        let sessions = transcripts::list(None, &prices, ui).sessions.into_iter();
        let latest = sessions.filter_map(rank).max_by_key(|(rank, _)| *rank);
        latest.map_or_else(Self::default, |(_, session)| Self {
            id: Some(session.summary.session_id),
            transcript: None,
            folder: session.folder,
        })
    }
}

/// The innermost of `checkouts` that holds `path`, since one work tree may lie within another.
pub(super) fn checkout_of<'a>(path: &Path, checkouts: &'a [PathBuf]) -> Option<&'a Path> {
    let innermost = |path: &Path| {
        let holding = checkouts.iter().filter(|root| path.starts_with(root));
        holding.max_by_key(|root| root.components().count())
    };
    let root = innermost(path).or_else(|| innermost(&path.canonicalize().ok()?))?;
    Some(root)
}

pub(super) fn is_work_tree(repo: &Repo, checkout: &Path) -> bool {
    repo.work_tree().is_some_and(|root| {
        root == checkout || checkout.canonicalize().is_ok_and(|real| real == root)
    })
}
