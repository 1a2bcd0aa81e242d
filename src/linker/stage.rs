//! Links for sessions that an analyze stage summed up. With no edits to compare, they rest on
//! what that stage said, or else on time and trailers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use git2::Oid;
use jiff::{SignedDuration, Timestamp};

use crate::analysis::SessionKey;
use crate::config::Config;
use crate::error::Result;
use crate::git::{Commit, Identity, Repo};
use crate::link::{self, EDIT_TOOLS, Evidence, ImpactLink, ImpactRow, LINKER, Link, Totals};
use crate::usage::{Summary, day_of};

const WINDOW_BEFORE: SignedDuration = SignedDuration::from_mins(5);
const WINDOW_AFTER: SignedDuration = SignedDuration::from_mins(30);

/// Commits that this repository lacks are left out. If `impact` has no row for any of the
/// sessions, the user's commits around them are proposed.
pub fn from_stage(
    repo: &Repo,
    config: &Config,
    sessions: &[Summary],
    impact: &[ImpactRow],
) -> Result<Vec<Link>> {
    let by_key = sessions.iter().map(|s| (s.agent, s.session_id.as_str()));
    let by_key: HashMap<_, usize> = by_key.zip(0..).collect();
    let mut given: BTreeMap<(usize, Oid), Option<f64>> = BTreeMap::new();
    let mut has_rows = false;
    for row in impact {
        let Some(&session) = by_key.get(&(row.agent, row.session_id.as_str())) else {
            continue;
        };
        has_rows = true;
        let p = row
            .link_p
            .or((row.link == ImpactLink::Trailer).then_some(1.0));
        for commit in row
            .commits
            .iter()
            .filter_map(|commit| repo.commit_by_id(&commit.sha))
        {
            let known = given.entry((session, commit.id())).or_default();
            *known = p.or(*known);
        }
    }
    if !has_rows {
        given.extend(
            in_windows(repo, config, sessions)?
                .into_iter()
                .map(|pair| (pair, None)),
        );
    }
    let ids: Vec<Oid> = given.keys().map(|&(_, id)| id).collect();
    let described = given.into_iter().zip(repo.describe_all(&ids)?);
    Ok(described
        .map(|(((session, _), p), commit)| weigh(&sessions[session], commit, p))
        .inspect(link::log_candidate)
        .collect())
}

/// Each of the user's commits, with the likeliest session whose window holds it.
fn in_windows(repo: &Repo, config: &Config, sessions: &[Summary]) -> Result<Vec<(usize, Oid)>> {
    let Some(start) = sessions.iter().map(|session| session.start).min() else {
        return Ok(Vec::new());
    };
    let history = repo.history(start.checked_sub(WINDOW_BEFORE).unwrap_or(start))?;
    let identity = Identity::of(repo, &config.email);
    let likeliest = |authored: Timestamp| {
        let holding = sessions.iter().enumerate().filter(|(_, session)| {
            session.start.duration_since(authored) <= WINDOW_BEFORE
                && authored.duration_since(session.end) <= WINDOW_AFTER
        });
        let best = holding.min_by_key(|(_, session)| {
            let outside = session
                .start
                .duration_since(authored)
                .max(authored.duration_since(session.end));
            let outside = outside.max(SignedDuration::ZERO);
            (
                edit_calls(session) == 0,
                outside,
                Reverse(session.start),
                &session.session_id,
            )
        });
        best.map(|(index, _)| index)
    };
    let commits = history.commits();
    let mine = commits.filter(|commit| !commit.is_merge() && identity.made(commit));
    Ok(mine
        .filter_map(|c| Some((likeliest(c.authored())?, c.id())))
        .collect())
}

fn edit_calls(session: &Summary) -> u64 {
    let counts = EDIT_TOOLS
        .iter()
        .filter_map(|&tool| session.tools.get(tool));
    counts.fold(0, |sum, &count| sum.saturating_add(count))
}

fn weigh(session: &Summary, commit: Commit, given: Option<f64>) -> Link {
    let authored = commit.keys.authored;
    let evidence = Evidence {
        files: commit.files,
        trailer_names_harness: commit
            .agent_trailer
            .map(|named| named == session.agent.as_str()),
        session_totals: Some(Totals::new(
            edit_calls(session),
            session.start,
            session.end,
            authored,
        )),
        given,
        ..Evidence::default()
    };
    Link {
        set_aside: Vec::new(),
        session: SessionKey {
            agent: session.agent,
            id: session.session_id.clone(),
        },
        session_day: day_of(session.start),
        session_records: 0,
        linker: LINKER,
        commit: commit.keys,
        files: commit.files,
        added: commit.added,
        deleted: commit.deleted,
        // Totals cannot be cut, so all of a session's commits share the whole of it.
        cut: authored.max(session.end),
        p: link::probability(&evidence),
        evidence,
    }
}
