//! The guardrail's view of a range of commits, on a laptop. It writes nothing.

use std::collections::HashSet;

use git2::Oid;

use super::assessment::Assessment;
use super::case::Case;
use super::guardrail::Guardrail;
use super::scope::{Delivery, ScopeReview};
use crate::config::Config;
use crate::digest;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{State, Workflow};
use crate::report::Report;

/// What the guardrail and the scope review would say of the range that `report` covers.
/// `None` if it covers none, or if neither is configured.
pub fn assess_branch(
    repo: &Repo,
    config: &Config,
    state: &State,
    report: &Report,
) -> Result<Option<Assessment>> {
    let config = &config.review;
    let guardrail = Guardrail::of(config)?;
    let Some(range) = report
        .range
        .as_ref()
        .filter(|_| guardrail.is_some() || config.max_files.is_some())
    else {
        return Ok(None);
    };
    let commits = repo.range(&range.name)?;
    let head = repo.raw().head().ok().and_then(|head| head.target());
    // A branch with no commit yet still has its work tree.
    let Some(tip) = commits
        .first()
        .copied()
        .or(head.filter(|_| range.name.ends_with("..HEAD")))
    else {
        return Ok(None);
    };
    let is_checked_out = Some(tip) == head && repo.work_tree().is_some();
    let scope = ScopeReview::of(config, "", || {
        let base = if commits.is_empty() {
            Some(tip)
        } else {
            base_of(repo, &commits)?
        };
        let committed = Delivery::committed(repo, base, tip)?;
        if is_checked_out {
            committed.with_work_tree(repo)
        } else {
            Ok(committed)
        }
    })?;
    let workflow = checked_out(repo).filter(|_| is_checked_out);
    let rulings = workflow
        .iter()
        .flat_map(|workflow| state.gate_rulings(workflow))
        .cloned()
        .collect();
    let case = Case {
        config,
        guardrail: guardrail.as_ref().filter(|_| !commits.is_empty()),
        state,
        report,
        scope,
        rulings,
    };
    case.assess(&[]).map(Some)
}

/// The newest commit that `commits` build on.
fn base_of(repo: &Repo, commits: &[Oid]) -> Result<Option<Oid>> {
    let own: HashSet<&Oid> = commits.iter().collect();
    let mut base = None;
    for &commit in commits {
        for parent in repo
            .raw()
            .find_commit(commit)?
            .parent_ids()
            .filter(|parent| !own.contains(parent))
        {
            if base.map_or(Ok(true), |base| {
                repo.raw().graph_descendant_of(parent, base)
            })? {
                base = Some(parent);
            }
        }
    }
    Ok(base)
}

pub fn checked_out(repo: &Repo) -> Option<Workflow> {
    let head = repo.raw().head().ok().filter(git2::Reference::is_branch)?;
    Some(Workflow::Branch(digest::sha256_hex(head.name_bytes(), 12)))
}
