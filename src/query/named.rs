//! Turns what a person names into commits: a range, a pull request, a merge or a lone ref.

use git2::Oid;
use jiff::{Timestamp, ToSpan};

use super::{Scope, load};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::{History, Pulls, Repo, timestamp};
use crate::ledger::{Ledger, State};
use crate::text::count;
use crate::usage::day_of;

impl Scope {
    /// `#169` and the id of a merge stand for what was merged. Anything else is read as `git log`
    /// reads it.
    pub fn named(repo: &Repo, config: &Config, name: &str) -> Result<Self> {
        let name = name.trim();
        if let Some(scope) = Self::merged(repo, config, name)? {
            return Ok(scope);
        }
        let mut scope = Self::range(repo, name)?;
        if let Some(range) = scope
            .range
            .as_mut()
            .filter(|range| range.commits.len() > 1 && !name.contains(".."))
        {
            let commits = range.commits.iter().filter(|commit| !commit.is_merge);
            let commits = count(commits.count(), "commit");
            range.note = Some(format!(
                "This covers the tip and all its ancestors, {commits}. For a branch's own work, \
                 give a range such as `main..BRANCH`."
            ));
        }
        Ok(scope)
    }

    /// `None` unless `name` is a pull request's number or a merge commit that is not a branch.
    pub fn merged(repo: &Repo, config: &Config, name: &str) -> Result<Option<Self>> {
        if let Some(Ok(number)) = name.strip_prefix('#').map(str::parse) {
            return Self::pull(repo, config, number).map(Some);
        }
        let is_id = name != "HEAD" && repo.branch_named(name).is_none();
        let commit = repo.commit_by_id(name).filter(|_| is_id);
        let merge = commit.filter(|commit| commit.parent_count() > 1);
        merge
            .map(|merge| Self::merge(repo, name, &merge))
            .transpose()
    }

    fn merge(repo: &Repo, name: &str, merge: &git2::Commit<'_>) -> Result<Self> {
        let base = merge.parent_id(0)?;
        let (branch, pull) = repo.merge_names(merge);
        let ids = repo.range(&format!("{base}..{}", merge.id()))?;
        let scope = Self::commits(repo, name, &ids, pull)?.onto(Some(base), branch);
        Ok(scope.landed_by(merge))
    }

    fn pull(repo: &Repo, config: &Config, number: u64) -> Result<Self> {
        let name = format!("#{number}");
        let history = repo.history(Timestamp::UNIX_EPOCH)?;
        let pulls = Pulls::of(repo, &history);
        let pull = pulls.get(number).cloned().unwrap_or_default();
        let landed = pull.landed.and_then(|id| repo.stored_commit(id));
        let landed = landed.as_ref();
        if let Some(merge) = landed.filter(|commit| commit.parent_count() > 1) {
            return Self::merge(repo, &name, merge);
        }

        let ledger = Ledger::open(repo, config)?;
        let default = repo.default_branch().map(|(_, tip)| tip);
        let base = landed
            .and_then(|squash| squash.parent_id(0).ok())
            .or(default);
        let mut ids = match base.zip(pull.head) {
            Some((base, head)) => repo.range(&format!("{base}..{head}"))?,
            None => Vec::new(),
        };
        // It may be stacked on another pull request.
        ids.retain(|&id| pulls.number_of(id).is_none_or(|owner| owner == number));
        match landed {
            Some(squash) => ids = squashed(repo, &history, &ledger, squash, ids)?,
            None if ids.is_empty() => ids = recorded(repo, &ledger, number)?,
            None => {}
        }
        if ids.is_empty() {
            let cause = format!("no merge, squash or fetched ref here shows the commits of {name}");
            return Err(Error::new("git.unknown_pull", cause).with_hint(format!(
                "fetch it with `git fetch origin pull/{number}/head:pr/{number}`, or give a range"
            )));
        }
        let scope = Self::commits(repo, &name, &ids, Some(number))?.onto(base, pull.branch);
        Ok(match landed {
            Some(squash) => scope.landed_by(squash),
            None => scope,
        })
    }

    fn landed_by(mut self, commit: &git2::Commit<'_>) -> Self {
        if let Some(range) = &mut self.range {
            range.landed = Some(day_of(timestamp(commit.time())));
        }
        self
    }
}

/// The commits that went into `squash` as far as this clone has them, and the squash itself if it
/// alone can stand for their cost. `fetched` are those of the pull request's ref.
fn squashed(
    repo: &Repo,
    history: &History,
    ledger: &Ledger,
    squash: &git2::Commit<'_>,
    fetched: Vec<Oid>,
) -> Result<Vec<Oid>> {
    let day = day_of(timestamp(squash.time()));
    let mut state = State::default();
    load::load_around(ledger, &mut state, [day.saturating_sub(30.days())..=day])?;
    let linked = state
        .links
        .values()
        .filter_map(|link| link.commit.sha.parse().ok());
    let linked: Vec<Oid> = linked.collect();
    let mut ids = fetched;
    if ids.is_empty() {
        let squashes = repo.squash_merges(history, &linked)?.into_iter();
        ids.extend(
            squashes
                .filter(|&(_, into)| into == squash.id())
                .map(|(id, _)| id),
        );
        ids.sort_by_key(|&id| repo.stored_commit(id).map(|it| -it.time().seconds()));
    }
    let sha = squash.id().to_string();
    let is_missing = |old: &str| old.parse().is_ok_and(|old| !ids.contains(&old));
    let mut sources = state.rewrites.values().filter(|rewrite| rewrite.new == sha);
    if ids.is_empty() || linked.contains(&squash.id()) || sources.any(|it| is_missing(&it.old)) {
        ids.insert(0, squash.id());
    }
    Ok(ids)
}

/// The commits that CI saw the pull request land as. A rebase merge leaves no other trace.
fn recorded(repo: &Repo, ledger: &Ledger, number: u64) -> Result<Vec<Oid>> {
    let mut state = State::default();
    ledger.load_all(&mut state)?;
    let landed = state
        .merged
        .get(&number.to_string())
        .into_iter()
        .flat_map(|it| &it.landed);
    Ok(landed
        .filter_map(|sha| Some(repo.commit_by_id(sha)?.id()))
        .collect())
}
