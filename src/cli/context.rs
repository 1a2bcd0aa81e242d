//! What a command needs from its surroundings, each looked up only when asked for.

use crate::config::{self, Config, REPOSITORY_FILE, RepositoryFile};
use crate::error::{Error, Result};
use crate::git::{Repo, Settings};
use crate::ui::Ui;

pub struct Context {
    pub ui: Ui,
}

impl Context {
    /// The repository here, for a command that needs one.
    pub fn repo(&self) -> Result<Repo> {
        Repo::discover()?.ok_or_else(|| {
            Error::new(
                "git.not_a_repository",
                "this folder is not in a git repository",
            )
            .with_hint(
                "go to a repository, or try `git decide demo` or `git decide sessions --all`",
            )
        })
    }

    /// The settings, with those of `repo` and its work tree if there is one.
    pub fn config(&self, repo: Option<&Repo>) -> Result<Config> {
        Self::config_of(repo).map(|loaded| self.warned(loaded))
    }

    /// The same, with its warnings left to the caller.
    pub fn config_of(repo: Option<&Repo>) -> Result<(Config, Vec<Error>)> {
        let file = match repo.and_then(Repo::work_tree) {
            Some(root) => RepositoryFile::in_work_tree(root)?,
            None => None,
        };
        let (mut config, warnings) = config::load(file, &Settings::of(repo)?.0)?;
        // A branch that was cut before the ledger moved must still record where CI reads.
        config.ledger.reference = config
            .ledger
            .reference
            .or_else(|| trunks_file(repo?)?.ledger_ref());
        Ok((config, warnings))
    }

    /// The user's own settings, for a command on which no repository has a say.
    pub fn own_config(&self) -> Result<Config> {
        let repo = Repo::discover().unwrap_or_else(|error| {
            let hint = "this command needs no repository, but its `git config` is not read";
            self.ui.warn(&error.with_hint(hint));
            None
        });
        config::load(None, &Settings::of(repo.as_ref())?.0).map(|loaded| self.warned(loaded))
    }

    fn warned(&self, (config, warnings): (Config, Vec<Error>)) -> Config {
        warnings.iter().for_each(|warning| self.ui.warn(warning));
        config
    }
}

fn trunks_file(repo: &Repo) -> Option<RepositoryFile> {
    let (_, tip) = repo.default_branch()?;
    repo.file_at(tip, REPOSITORY_FILE).ok()?.map(RepositoryFile)
}
