//! The guardrail's view of a range of commits, on a laptop. It leaves the ledger alone.

use git2::Oid;

use super::assessment::Assessment;
use super::case::Case;
use super::guardrail::Guardrail;
use super::scope::{Delivery, ScopeReview};
use super::{outgrown, unverified};
use crate::digest;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{Basis, Ruling, State, Workflow};
use crate::query::{Query, Report};

/// What the guardrail and the scope review would say on a pull request of the range that `report`
/// covers. `None` if it covers none, or if neither is configured.
pub fn assess_branch(query: &Query, report: &Report) -> Result<Option<Assessment>> {
    let Query {
        repo,
        config,
        state,
        ..
    } = query;
    let Some(range) = &query.scope.range else {
        return Ok(None);
    };
    let config = &config.review;
    let guardrail = Guardrail::of(config)?;
    if guardrail.is_none() && config.max_files.is_none() {
        return Ok(None);
    }
    // A pull request or a merge has a name that git cannot read as a range.
    let commits = match range.pull.is_some() || range.landed.is_some() {
        true => range.commits.iter().map(|commit| commit.id).collect(),
        false => repo.range(&range.name)?,
    };
    let head = repo.resolve("HEAD");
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
        // With no base named, the range starts at the parent of its oldest commit.
        let parent = |&oldest| repo.raw().find_commit(oldest).ok()?.parent_id(0).ok();
        let base = range.base.or_else(|| commits.last().and_then(parent));
        let base = base.and_then(|base| repo.raw().merge_base(base, tip).ok());
        let committed = Delivery::committed(repo, base, tip)?;
        if is_checked_out {
            committed.with_work_tree(repo)
        } else {
            Ok(committed)
        }
    })?;
    let rulings = match checked_out(repo, &commits).filter(|_| is_checked_out) {
        Some(workflow) => standing_rulings(repo, state, &workflow, scope.as_ref()),
        None => Vec::new(),
    };
    let guardrail = guardrail.as_ref().filter(|_| !commits.is_empty());
    let upholds = |ruling: &Ruling| Ok(ruling.basis != Basis::Terminal);
    let stricter = guardrail.map(|_| unverified::dearer_without(query, report, upholds));
    let stricter = stricter.transpose()?.flatten();
    let case = Case {
        config,
        guardrail,
        state,
        report: stricter.as_ref().unwrap_or(report),
        scope,
        rulings,
    };
    let mut assessment = case.assess(&[])?;
    unverified::note(&mut assessment, report, "only at a terminal");
    Ok(Some(assessment))
}

fn standing_rulings(
    repo: &Repo,
    state: &State,
    workflow: &Workflow,
    scope: Option<&ScopeReview>,
) -> Vec<Ruling> {
    let ended = scope.map(|scope| outgrown::rulings(repo, state, workflow, scope));
    let stands = |ruling: &&Ruling| {
        ended
            .iter()
            .flatten()
            .all(|it| it.subject != ruling.subject)
    };
    state
        .gate_rulings(workflow)
        .filter(stands)
        .cloned()
        .collect()
}

/// The work on the checked-out branch, whose own `commits` are given newest first.
///
/// Names such as `fix` are used again and by several people. So the work is also known by who began
/// it and when, which a rebase or an amend keeps; or, until it has a commit, by where it starts.
pub fn checked_out(repo: &Repo, commits: &[Oid]) -> Option<Workflow> {
    let branch = repo.head_branch()?;
    let head = repo.resolve(&branch)?;
    let origin = match commits.last() {
        Some(&first) => {
            let first = repo.raw().find_commit(first).ok()?;
            let author = first.author();
            [author.email_bytes(), &author.when().seconds().to_be_bytes()].concat()
        }
        None => head.as_bytes().to_vec(),
    };
    let identity = [branch.as_bytes(), &origin].join(&0);
    Some(Workflow::Branch(digest::sha256_hex(identity, 12)))
}
