//! Who wrote the commits of a period, on any branch.

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Identity, Node, Pulls, Repo};
use crate::digest::pseudonym;
use crate::error::Result;

/// A commit that a person wrote.
#[derive(Serialize, Deserialize)]
pub struct Authorship {
    pub sha: String,
    pub author_key: String,
    pub authored: Timestamp,
    /// A pseudonym, after `.mailmap`.
    pub person: String,
    /// The pull request of which it is the squash.
    pub squashed: Option<u64>,
}

impl Repo {
    /// Those that were committed from `since` on, and a few more. Merges are left out.
    pub fn authorships(&self, since: Timestamp) -> Result<Vec<Authorship>> {
        let inputs = (self.history_stamp(), self.mailmap_stamp(), since);
        self.cached("authors", inputs).get_or(|| {
            let history = self.history(since)?;
            let pulls = Pulls::of(self, &history);
            let identity = Identity::of(self, &[]);
            let mut people = HashMap::default();
            let mut authorships = Vec::new();
            for commit in history.commits().filter(|it| !it.is_merge()) {
                let person = people.entry(&commit.author).or_insert_with(|| {
                    let email = identity.canonical(&commit.author);
                    (!is_robot(&email)).then(|| pseudonym(&email))
                });
                authorships.extend(person.clone().map(|it| Authorship::of(commit, it, &pulls)));
            }
            Ok(authorships)
        })
    }
}

impl Authorship {
    fn of(commit: &Node, person: String, pulls: &Pulls) -> Self {
        let keys = commit.keys();
        let is_landed =
            |&number: &u64| pulls.get(number).and_then(|it| it.landed) == Some(commit.id());
        Self {
            sha: keys.sha,
            author_key: keys.author_key,
            authored: keys.authored,
            person,
            squashed: pulls.number_of(commit.id()).filter(is_landed),
        }
    }
}

/// Bots install no hooks, and the ledger's own commits are on a branch in some teams.
fn is_robot(email: &str) -> bool {
    email.contains("[bot]") || email.starts_with("noreply@") || email.ends_with("@invalid")
}
