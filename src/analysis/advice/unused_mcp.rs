//! An MCP server's tools are described in every request, called or not. No transcript shows how
//! long those descriptions are, and some agents load them only on demand, so this is a ceiling.

use std::collections::BTreeMap;

use super::recommendation::{Finding, How, Recommendation, Replay};
use crate::analysis::{Saving, Snapshot};
use crate::text::code_span;
use crate::usage::SourceKind;

/// The most that one server's tools are taken to add.
const SERVER_TOKENS: f64 = 5000.0;
const LEAST_SESSIONS: usize = 5;
const MOST_NAMED: usize = 5;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-unused-mcp",
    title: "Disable MCP servers that are never called",
    trade: "In return, their tools are gone until someone enables them again.",
    action: How::Anywhere("Disable each MCP server that no session calls."),
    ceiling: true,
    replay: Replay::Finding(find),
    from_totals: None,
    follow_up: None,
};

fn offered(session: &Snapshot) -> impl Iterator<Item = &String> {
    session.observed.iter().flat_map(|it| &it.idle_servers)
}

fn find(sessions: &[&Snapshot]) -> Option<Finding> {
    let mut unused: BTreeMap<&String, usize> = BTreeMap::new();
    for server in sessions.iter().flat_map(|session| offered(session)) {
        *unused.entry(server).or_default() += 1;
    }
    unused.retain(|&server, &mut offers| {
        let is_called = sessions.iter().any(|it| it.mcp.contains_key(server));
        let is_still_offered = offered(sessions[sessions.len() - 1]).any(|it| it == server);
        offers >= LEAST_SESSIONS && is_still_offered && !is_called
    });
    let saving = |session: &&Snapshot| {
        let servers = offered(session)
            .filter(|it| unused.contains_key(it))
            .count();
        let opening = session.observed.as_ref().map_or(0, |it| it.opening);
        let share = (servers as f64 * SERVER_TOKENS / opening.max(1) as f64).min(1.0);
        let sources = session
            .sources
            .iter()
            .filter(|it| it.id.kind == SourceKind::Opening);
        Saving::between(sources.map(|it| session.usd_of(&it.id)).sum(), 0.0, share)
    };
    let names = Vec::from_iter(unused.keys().take(MOST_NAMED).map(|name| code_span(name)));
    (!names.is_empty()).then(|| Finding {
        action: format!(
            "Disable {}, which no session called, in `/mcp`.",
            names.join(", ")
        ),
        savings: sessions.iter().map(saving).collect(),
    })
}
