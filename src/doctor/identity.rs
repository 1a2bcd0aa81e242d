//! Folders and addresses that look like the user's, and that no setting names.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use shell_words::quote;

use super::Notes;
use crate::analysis::SessionKey;
use crate::config::Config;
use crate::error::Result;
use crate::git::{Identity, Node, Repo, Settings};
use crate::linker::claim;
use crate::text::count;
use crate::transcripts;
use crate::ui::Ui;
use crate::usage::Session;

const COMMITS_SEARCHED: usize = 5000;
const MAX_SUGGESTIONS: usize = 5;

/// A folder looks like a checkout if it has the name of one, or lies in a clone of this repository.
pub fn folders(
    repo: &Repo,
    config: &Config,
    ours: &[Session],
    ui: &Ui,
    notes: &mut Notes<'_>,
) -> Result<()> {
    let checkouts = claim::checkouts(repo, config);
    let has_checkouts_name = |folder: &&Path| {
        let name = folder.file_name();
        name.is_some()
            && checkouts
                .iter()
                .any(|checkout| checkout.file_name() == name)
    };
    let checkout_around = |folder: &Path| {
        let found = match folder.ancestors().find(|above| above.join(".git").exists()) {
            Some(root) if folder.exists() => Some(root).filter(|root| is_clone(repo, root)),
            _ => folder.ancestors().find(has_checkouts_name),
        };
        found
            .map(Path::to_owned)
            .filter(|root| !checkouts.contains(root))
    };

    let everywhere = transcripts::Options::default();
    let all = transcripts::read(&everywhere, &config.prices.table()?, ui).sessions;
    let own: HashSet<_> = ours.iter().map(SessionKey::of).collect();
    let others = all
        .iter()
        .filter(|session| !own.contains(&SessionKey::of(session)));
    let starts = tally(others.filter_map(|session| session.folders.first()));
    let mut likely = BTreeMap::<_, usize>::new();
    for (folder, sessions) in starts {
        if let Some(root) = checkout_around(folder) {
            *likely.entry(root).or_default() += sessions;
        }
    }

    if likely.is_empty() {
        notes.sound(format!(
            "{} of this repository, and no sign of another",
            count(checkouts.len(), "checkout")
        ));
    }
    for (root, sessions) in likely.into_iter().take(MAX_SUGGESTIONS) {
        let sessions = count(sessions, "session");
        let root = root.display().to_string();
        notes.doubtful(
            format!("{root} looks like a checkout, with {sessions} not counted here"),
            format!("if it is: git config --add decide.path {}", quote(&root)),
        );
    }
    Ok(())
}

/// An address looks like the user's if it goes with their name, or begins as theirs does.
pub fn addresses(repo: &Repo, config: &Config, notes: &mut Notes<'_>) -> Result<()> {
    let identity = Identity::of(repo, &config.email);
    let Some(primary) = identity.primary() else {
        notes.doubtful(
            "git does not know your address",
            "set it with `git config user.email ADDRESS`",
        );
        return Ok(());
    };
    let settings = Settings::of(Some(repo))?;
    let name = settings.get("user.name").unwrap_or_default();
    let mut history = repo.raw().revwalk()?;
    for tip in branch_tips(repo) {
        history.push(tip)?;
    }
    let commits = history.take(COMMITS_SEARCHED).flatten();
    let commits = commits.filter_map(|id| repo.raw().find_commit(id).ok());
    let lookalikes = commits
        .filter(|commit| !identity.made(&Node::of(commit)))
        .filter_map(|commit| {
            let author = commit.author();
            let address = String::from_utf8_lossy(author.email_bytes()).to_lowercase();
            let has_name =
                !name.is_empty() && author.name_bytes().eq_ignore_ascii_case(name.as_bytes());
            (has_name || account(&address) == account(primary)).then_some(address)
        });

    let likely = tally(lookalikes);
    if likely.is_empty() {
        notes.sound(format!("you commit as {primary}"));
    }
    for (address, commits) in likely.into_iter().take(MAX_SUGGESTIONS) {
        notes.doubtful(
            format!(
                "{address} looks like yours, with {} not taken for yours",
                count(commits, "commit")
            ),
            format!(
                "if it is: git config --add decide.email {}",
                quote(&address)
            ),
        );
    }
    Ok(())
}

/// Whether the repository at `root` has a branch whose tip this one knows.
fn is_clone(repo: &Repo, root: &Path) -> bool {
    let is_known = |tip: &git2::Oid| repo.raw().find_commit(*tip).is_ok();
    Repo::open(root).is_ok_and(|other| branch_tips(&other).iter().any(is_known))
}

/// The commits at the tips of local and remote branches.
fn branch_tips(repo: &Repo) -> Vec<git2::Oid> {
    let branches = ["refs/heads/", "refs/remotes/"].map(|prefix| repo.references(prefix));
    let tips = branches.into_iter().flatten().flatten().map(|(_, tip)| tip);
    tips.filter(|tip| repo.raw().find_commit(*tip).is_ok())
        .collect()
}

/// `ann` of `ann@example.com`, `ann+work@example.com` and `123+ann@users.noreply.github.com`.
fn account(address: &str) -> Option<&str> {
    let local = address.split('@').next()?;
    local.split('+').find(|part| part.parse::<u64>().is_err())
}

fn tally<T: Ord>(things: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    things.for_each(|thing| *counts.entry(thing).or_default() += 1);
    counts
}
