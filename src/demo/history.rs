//! Writes the scratch repository's commits, with no git program and none of the user's hooks.

use std::path::Path;

use git2::{Commit, FileMode, Oid, Repository, RepositoryInitOptions, Signature, Time, Tree};
use jiff::Timestamp;

use crate::error::Result;

pub const MAIN: &str = "main";
const NAME: &str = "Demo";
const EMAIL: &str = "demo@example.com";

pub struct History {
    repo: Repository,
}

impl History {
    pub fn start(folder: &Path, time: Timestamp) -> Result<Self> {
        let mut options = RepositoryInitOptions::new();
        options.initial_head(MAIN).external_template(false);
        let history = Self {
            repo: Repository::init_opts(folder, &options)?,
        };
        let mut config = history
            .repo
            .config()?
            .open_level(git2::ConfigLevel::Local)?;
        config.set_str("user.name", NAME)?;
        config.set_str("user.email", EMAIL)?;
        let empty = history.repo.treebuilder(None)?.write()?;
        history.write(
            MAIN,
            time,
            "Open the shop",
            &history.repo.find_tree(empty)?,
            &[],
        )?;
        Ok(history)
    }

    /// Adds a file on `branch`, which starts from the main one if it is new.
    pub fn commit(
        &self,
        branch: &str,
        time: Timestamp,
        subject: &str,
        file: &str,
        content: &str,
    ) -> Result<Oid> {
        let parent = self.tip(branch).or_else(|_| self.tip(MAIN))?;
        let tree = git2::build::TreeUpdateBuilder::new()
            .upsert(file, self.repo.blob(content.as_bytes())?, FileMode::Blob)
            .create_updated(&self.repo, &parent.tree()?)?;
        self.write(
            branch,
            time,
            subject,
            &self.repo.find_tree(tree)?,
            &[&parent],
        )
    }

    /// The main branch has not moved since `branch` left it.
    pub fn merge(&self, branch: &str, time: Timestamp) -> Result<Oid> {
        let main = self.tip(MAIN)?;
        let side = self.tip(branch)?;
        self.write(
            MAIN,
            time,
            &format!("Merge branch '{branch}'"),
            &side.tree()?,
            &[&main, &side],
        )
    }

    /// Undoes the last commit of `branch`, which was the last to be merged.
    pub fn revert(&self, branch: &str, time: Timestamp) -> Result<Oid> {
        let undone = self.tip(branch)?;
        let subject = String::from_utf8_lossy(undone.message_bytes());
        let message = format!(
            "Revert \"{subject}\"\n\nThis reverts commit {}.\n",
            undone.id()
        );
        self.write(
            MAIN,
            time,
            &message,
            &undone.parent(0)?.tree()?,
            &[&self.tip(MAIN)?],
        )
    }

    pub fn check_out(&self) -> Result<()> {
        Ok(self
            .repo
            .checkout_head(Some(git2::build::CheckoutBuilder::new().force()))?)
    }

    fn tip(&self, branch: &str) -> Result<Commit<'_>> {
        Ok(self
            .repo
            .find_reference(&reference(branch))?
            .peel_to_commit()?)
    }

    fn write(
        &self,
        branch: &str,
        time: Timestamp,
        message: &str,
        tree: &Tree<'_>,
        parents: &[&Commit<'_>],
    ) -> Result<Oid> {
        let person = Signature::new(NAME, EMAIL, &Time::new(time.as_second(), 0))?;
        Ok(self.repo.commit(
            Some(&reference(branch)),
            &person,
            &person,
            message,
            tree,
            parents,
        )?)
    }
}

fn reference(branch: &str) -> String {
    format!("refs/heads/{branch}")
}
