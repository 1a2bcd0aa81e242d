//! Advice with a price. Each recommendation replays a team's own requests as they would have
//! been had it been followed, net of what following it costs. None measures the work's quality.

mod cheaper;
mod compaction;
mod confidence;
mod recommendation;

mod cache_lifetime;
mod cap_tool_results;
mod cheaper_subagents;
mod compact_earlier;
mod fix_mcp;
mod fresh_after_break;
mod keep_sessions;
mod model_per_task;
mod shorter_replies;
mod subagents_large_only;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Span;
use jiff::civil::Date;
use serde_json::Value;

pub use cheaper::named_as_premium;
use confidence::{Resamples, Sample};
pub use confidence::{advice_p_yes, p_yes_from_ceiling};
use recommendation::{Recommendation, Replay, Tally};

use super::trace::Trace;
use super::{Saving, Snapshot, Source, Work};
use crate::usage::{AgentId, Prices, Session, Summary, Usd};

const CATALOG: &[Recommendation] = &[
    compact_earlier::RECOMMENDATION,
    fresh_after_break::RECOMMENDATION,
    cache_lifetime::RECOMMENDATION,
    cheaper_subagents::RECOMMENDATION,
    cap_tool_results::RECOMMENDATION,
    shorter_replies::RECOMMENDATION,
    keep_sessions::RECOMMENDATION,
    subagents_large_only::RECOMMENDATION,
    model_per_task::RECOMMENDATION,
    fix_mcp::RECOMMENDATION,
];

pub const WINDOW_DAYS: i64 = 30;

/// One recommendation, priced for one agent's sessions in the window.
#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    pub id: &'static str,
    pub agent: AgentId,
    /// `<id>/<agent>`.
    pub subject: String,
    pub title: &'static str,
    /// The setting or habit. It may hold Markdown code spans.
    pub action: String,
    pub saving: Saving,
    /// The saving is only known to be no more than `saving.high`.
    pub ceiling: bool,
    /// The sessions that the saving is summed over.
    pub sessions: usize,
    /// The window's last day.
    pub day: Date,
    pub facts: Value,
}

impl Advice {
    /// The saving on some of the team's work. `None` for advice that rests on several sessions.
    pub fn saving_in(&self, work: &Work) -> Option<Saving> {
        let own = CATALOG.iter().find(|listed| listed.id == self.id)?;
        matches!(own.replay, Replay::Requests(_)).then(|| {
            work.savings
                .get(self.id)
                .copied()
                .unwrap_or_default()
                .ordered()
        })
    }
}

/// Every recommendation that applies, over the [`WINDOW_DAYS`] days that end with the newest
/// session's. The surest saving comes first.
pub fn advice(sessions: &[&Snapshot]) -> Vec<Advice> {
    let Some(day) = sessions.iter().map(|session| session.last_day()).max() else {
        return Vec::new();
    };
    let first_day = day.saturating_sub(Span::new().days(WINDOW_DAYS - 1));
    let mut teams: BTreeMap<AgentId, Vec<Sample<'_>>> = BTreeMap::new();
    for sample in sessions.iter().filter_map(|s| Sample::since(first_day, s)) {
        let agent = sample.session.session.agent;
        teams.entry(agent).or_default().push(sample);
    }
    let mut advice = Vec::new();
    for (agent, mut team) in teams {
        team.sort_by_key(|sample| (sample.session.start, &sample.session.session));
        let resamples = Resamples::of(&team);
        let priced = |recommendation| price(recommendation, agent, &team, &resamples, day);
        advice.extend(CATALOG.iter().filter_map(priced));
    }
    advice.sort_by_key(|advice| Reverse((advice.saving.low.max(Usd::ZERO), advice.saving.high)));
    advice
}

fn price(
    recommendation: &Recommendation,
    agent: AgentId,
    team: &[Sample<'_>],
    resamples: &Resamples,
    day: Date,
) -> Option<Advice> {
    let id = recommendation.id;
    let action = recommendation.action.sentence(agent)?;
    let coarse = |sample: &Sample<'_>| {
        let session = sample.session;
        session.source == Source::Analyze || session.session.agent.profile().counts_whole_turns
    };
    if recommendation.from_totals.is_none() && team.iter().all(coarse) {
        return None;
    }
    let mut savings: Vec<Saving> = match recommendation.replay {
        Replay::Requests(_) => team.iter().map(|sample| sample.saving(id)).collect(),
        Replay::Sessions(replay) => replay(&team.iter().map(|s| s.session).collect::<Vec<_>>()),
    };
    // What transcripts prove stands, whatever the totals of other sessions leave open.
    let exact = |(sample, &own)| {
        if coarse(sample) {
            Saving::default()
        } else {
            own
        }
    };
    let proven: Vec<Saving> = team.iter().zip(&savings).map(exact).collect();
    if proven != savings && !recommendation.ceiling && resamples.beats_any_ceiling(&proven) {
        savings = proven;
    }
    let (mut saving, mut from_totals) = (Saving::default(), Usd::ZERO);
    for (sample, &own) in team.iter().zip(&savings) {
        saving += own;
        from_totals += if coarse(sample) { own.high } else { Usd::ZERO };
    }
    let saving = saving.ordered();
    let mostly_totals = from_totals > (saving.high - from_totals).max(Usd::ZERO);
    let ceiling = recommendation.ceiling || mostly_totals;
    Some(Advice {
        id,
        agent,
        subject: format!("{id}/{agent}"),
        title: recommendation.title,
        action,
        saving,
        ceiling,
        sessions: team.len(),
        day,
        facts: resamples.facts(&savings, saving, ceiling),
    })
}

/// What each recommendation would have saved on each request of a session.
pub(super) fn replay<'a>(
    session: &'a Session,
    trace: &'a Trace<'a>,
    prices: &'a Prices,
) -> impl Iterator<Item = (&'static str, Tally)> + 'a {
    applicable(session.agent).filter_map(|recommendation| {
        let Replay::Requests(replay) = recommendation.replay else {
            return None;
        };
        let mut tally = Tally::default();
        replay(trace, prices, &mut tally);
        Some((recommendation.id, tally))
    })
}

/// The most that each recommendation could have saved, as far as a session's totals tell.
pub(super) fn ceilings(
    summary: &Summary,
    work: &Work,
    prices: &Prices,
) -> BTreeMap<String, Saving> {
    let totals = recommendation::Totals {
        summary,
        work,
        prices,
    };
    let ceiling = |recommendation: &Recommendation| {
        let high = Usd::from_dollars((recommendation.from_totals?)(&totals));
        let saving = Saving {
            low: Usd::ZERO,
            high,
        };
        (high > Usd::ZERO).then(|| (recommendation.id.to_owned(), saving))
    };
    applicable(summary.agent).filter_map(ceiling).collect()
}

fn applicable(agent: AgentId) -> impl Iterator<Item = &'static Recommendation> {
    CATALOG
        .iter()
        .filter(move |r| r.action.sentence(agent).is_some())
}
