//! The addresses that this user commits under.

use std::collections::BTreeSet;

use git2::{Mailmap, Signature};

use super::{Repo, Settings};

pub struct Identity {
    mailmap: Option<Mailmap>,
    primary: Option<String>,
    /// In lower case, both as given and as `.mailmap` has them.
    addresses: BTreeSet<String>,
}

impl Identity {
    /// From git's settings and variables, `.mailmap`, and the user's other addresses.
    pub fn of(repo: &Repo, extra_emails: &[String]) -> Self {
        let settings = Settings::of(Some(repo)).ok();
        let setting = |key| settings.as_ref()?.get(key).map(str::to_owned);
        let variable = |name| std::env::var(name).ok();
        let configured = [
            setting("user.email"),
            setting("author.email"),
            variable("GIT_AUTHOR_EMAIL"),
            variable("EMAIL"),
        ];
        let name = setting("user.name").unwrap_or_else(|| "unknown".into());
        let mut identity = Self {
            mailmap: repo.raw().mailmap().ok(),
            primary: None,
            addresses: BTreeSet::new(),
        };
        for email in configured.iter().flatten().chain(extra_emails) {
            if let Ok(signature) = Signature::new(&name, email, &git2::Time::new(0, 0)) {
                let canonical = identity.canonical(&signature);
                identity.primary.get_or_insert(canonical);
                identity.adopt(&signature);
            }
        }
        identity
    }

    /// The address that stands for the user, after `.mailmap`.
    pub fn primary(&self) -> Option<&str> {
        self.primary.as_deref()
    }

    /// Counts another signature as the user's.
    pub fn adopt(&mut self, signature: &Signature<'_>) {
        self.addresses
            .extend([address(signature), self.canonical(signature)]);
    }

    /// Whether the user wrote the commit, or made it afresh in another's name.
    pub fn made(&self, commit: &git2::Commit<'_>) -> bool {
        let author = commit.author();
        let committer = commit.committer();
        let afresh = author.when().seconds() == committer.when().seconds();
        self.signed(&author) || (afresh && self.signed(&committer))
    }

    pub fn signed(&self, signature: &Signature<'_>) -> bool {
        self.addresses.contains(&address(signature))
            || self.addresses.contains(&self.canonical(signature))
    }

    fn canonical(&self, signature: &Signature<'_>) -> String {
        let mapped = self
            .mailmap
            .as_ref()
            .and_then(|map| map.resolve_signature(signature).ok());
        address(mapped.as_ref().unwrap_or(signature))
    }
}

fn address(signature: &Signature<'_>) -> String {
    String::from_utf8_lossy(signature.email_bytes()).to_lowercase()
}
