//! The links that count, as rows of `impact.jsonl`: one for each session and change.

use std::collections::HashMap;

use crate::analysis::Snapshot;
use crate::error::Result;
use crate::git::Repo;
use crate::link::{ImpactCommit, ImpactLink, ImpactRow};
use crate::query::SettledLinks;

pub fn rows(
    repo: &Repo,
    settled: &SettledLinks,
    sessions: &[&Snapshot],
    project: &str,
) -> Result<Vec<ImpactRow>> {
    let attribution = settled.attribute(sessions);
    let users: HashMap<_, _> = sessions
        .iter()
        .filter_map(|one| Some((&one.session, one.user.as_ref()?)))
        .collect();
    let mut rows = Vec::new();
    for (change, now) in attribution
        .changes
        .iter()
        .zip(repo.whereabouts(&attribution)?)
    {
        for share in &change.shares {
            let link = settled.weights[share.link].link;
            let named = now.agent_trailer.as_deref() == Some(share.session.agent.as_str());
            // A revert is listed, and counts towards no total.
            let counted = |number: u64| if now.is_revert { 0 } else { number };
            rows.push(ImpactRow {
                v: 1,
                session_id: share.session.id.clone(),
                agent: share.session.agent,
                repo_label: project.to_owned(),
                link: if named {
                    ImpactLink::Trailer
                } else {
                    ImpactLink::Window
                },
                link_p: Some(share.p),
                commits: vec![ImpactCommit {
                    sha: now.sha.clone(),
                    ts: link.commit.authored,
                    author: users.get(&share.session).map(|user| user.to_string()),
                    files: change.files,
                    added: change.added,
                    deleted: change.deleted,
                    agent_trailer: now.agent_trailer.clone(),
                    on_default_branch: now.on_default_branch,
                    reverted_by: now.reverted_by.clone(),
                }],
                added: counted(change.added),
                deleted: counted(change.deleted),
                commits_kept: counted(now.reverted_by.is_none().into()),
                commits_reverted: counted(now.reverted_by.is_some().into()),
            });
        }
    }
    rows.sort_by(|a, b| (&a.session_id, a.commits[0].ts).cmp(&(&b.session_id, b.commits[0].ts)));
    Ok(rows)
}
