//! The addresses that this user commits under.

use std::collections::BTreeSet;

use git2::{Mailmap, Signature};

use super::{Node, Person, Repo, Settings};
use crate::cache::Stamp;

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
                let signature = Person::from(signature);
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

    pub fn addresses(&self) -> &BTreeSet<String> {
        &self.addresses
    }

    /// Counts another name and address as the user's.
    pub fn adopt(&mut self, person: &Person) {
        let addresses = [address(person), self.canonical(person)];
        self.addresses.extend(addresses);
    }

    /// Whether the user wrote the commit, or made it afresh in another's name.
    pub fn made(&self, commit: &Node) -> bool {
        let afresh = commit.author_seconds == commit.seconds;
        self.is(&commit.author) || (afresh && self.is(&commit.committer))
    }

    pub fn is(&self, person: &Person) -> bool {
        self.addresses.contains(&address(person))
            || self.addresses.contains(&self.canonical(person))
    }

    /// Anyone's address, after `.mailmap`.
    pub fn canonical(&self, person: &Person) -> String {
        let mapped = self.mailmap.as_ref().and_then(|map| {
            let signature = Signature::new(&person.name, &person.email, &git2::Time::new(0, 0));
            Some(Person::from(map.resolve_signature(&signature.ok()?).ok()?))
        });
        address(mapped.as_ref().unwrap_or(person))
    }
}

impl Repo {
    /// Changes whenever `.mailmap` may have. One in a commit is covered by `history_stamp`.
    pub fn mailmap_stamp(&self) -> [Option<Stamp>; 2] {
        let config = self.raw().config();
        let named = config.and_then(|it| it.get_path("mailmap.file")).ok();
        let root = self.work_tree().unwrap_or(self.raw().path());
        [Some(".mailmap".into()), named].map(|file| Stamp::of(&root.join(file?), &[]).ok())
    }
}

fn address(person: &Person) -> String {
    person.email.to_lowercase()
}
