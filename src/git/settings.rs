//! Git's own settings, as git reads them.

use super::Repo;
use super::program::Git;
use crate::error::Result;

/// Each key, with its section and name in lower case, and its value. Later ones are stronger.
pub struct Settings(pub Vec<(String, String)>);

impl Settings {
    /// The settings in force in `repo`, or outside any repository.
    pub fn of(repo: Option<&Repo>) -> Result<Self> {
        let Some(repo) = repo else {
            let config = git2::Config::open_default();
            return config.map_or(Ok(Self(Vec::new())), |config| Self::read(&config));
        };
        let settings = Self::read(&repo.raw().config()?)?;
        // libgit2 follows only some conditional includes, and says nothing of the others.
        if settings
            .0
            .iter()
            .any(|(key, _)| key.starts_with("includeif."))
            && let Ok(output) = Git::new(repo).read(&["config", "--list", "-z"])
            && let Ok(listing) = output.success()
        {
            let entries = listing.split_terminator('\0');
            let entries = entries.map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
            return Ok(Self(
                entries.map(|(key, it)| (key.into(), it.into())).collect(),
            ));
        }
        Ok(settings)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        Some(&self.0.iter().rfind(|(name, _)| name == key)?.1)
    }

    fn read(config: &git2::Config) -> Result<Self> {
        let mut found = Vec::new();
        config.entries(None)?.for_each(|entry| {
            // To git, a key with no value is true.
            let value = match entry.has_value() {
                true => entry.value_bytes(),
                false => b"true",
            };
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            found.push((text(entry.name_bytes()), text(value)));
        })?;
        Ok(Self(found))
    }
}
