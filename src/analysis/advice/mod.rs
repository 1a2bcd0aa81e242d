//! Advice with a price. Each recommendation replays a team's own requests as they would have
//! been had it been followed, net of what following it costs. None measures the work's quality.

mod cheaper;
mod compaction;
mod confidence;
mod lifetime;
mod observed;
mod observing;
mod plan;
mod progress;
mod recommendation;
mod worth;

mod cache_lifetime;
mod cap_tool_results;
mod cheaper_subagents;
mod compact_earlier;
mod dear_source;
mod fix_mcp;
mod fresh_after_break;
mod keep_sessions;
mod lower_effort;
mod model_per_task;
mod shorten_instructions;
mod shorter_replies;
mod subagents_large_only;
mod unused_mcp;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use jiff::Span;
use jiff::civil::Date;
use serde_json::Value;

pub use cheaper::named_as_premium;
pub(super) use compaction::Remainder;
use confidence::{Resamples, Sample};
pub use confidence::{advice_p_yes, p_yes_from_ceiling};
pub use observed::Observed;
pub use plan::{Plan, plan};
pub use progress::{AdviceState, Progress, SESSIONS_TO_TELL};
use recommendation::{How, Recommendation, Replay, Tally};

use super::trace::Trace;
use super::{Saving, SessionKey, Snapshot, Source, Work};
use crate::agents::{Lever, Target};
use crate::usage::{AgentId, Prices, Session, Summary, Usd};

const CATALOG: &[Recommendation] = &[
    compact_earlier::RECOMMENDATION,
    fresh_after_break::RECOMMENDATION,
    cache_lifetime::LONG,
    cache_lifetime::SHORT,
    cheaper_subagents::RECOMMENDATION,
    cap_tool_results::RECOMMENDATION,
    shorter_replies::RECOMMENDATION,
    keep_sessions::RECOMMENDATION,
    subagents_large_only::RECOMMENDATION,
    model_per_task::RECOMMENDATION,
    fix_mcp::RECOMMENDATION,
    lower_effort::RECOMMENDATION,
    shorten_instructions::RECOMMENDATION,
    dear_source::FILE,
    dear_source::COMMAND,
    unused_mcp::RECOMMENDATION,
];

pub const WINDOW_DAYS: i64 = 30;

/// A setting names the same model for the whole team, whatever prices one person has set.
static BUILTIN_PRICES: LazyLock<Prices> = LazyLock::new(Prices::builtin);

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
    /// What following it gives up, in a sentence.
    pub trade: &'static str,
    pub lever: Option<Lever>,
    /// `apply` can write it.
    pub is_setting: bool,
    /// Its action names a file, a command or a server.
    pub names_source: bool,
    /// What it would have saved in each session of the window.
    pub by_session: BTreeMap<SessionKey, Saving>,
    pub target: Target,
    /// Its saving's key in [`Work::savings`].
    pub key: String,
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
        let is_of_requests = matches!(
            self.listing()?.replay,
            Replay::Requests(_) | Replay::ByThreshold(_)
        );
        let saving = work.savings.get(&self.key).copied().unwrap_or_default();
        is_of_requests.then_some(saving.ordered())
    }

    pub fn saving_of(&self, session: &Snapshot) -> Saving {
        let in_window = self.by_session.get(&session.session).copied();
        in_window.unwrap_or_else(|| session.saving(&self.key))
    }

    fn listing(&self) -> Option<&'static Recommendation> {
        CATALOG.iter().find(|listed| listed.id == self.id)
    }
}

/// A recommendation, apart from any team's figures.
#[derive(Clone, Copy)]
pub struct Listed {
    pub id: &'static str,
    pub trade: &'static str,
    pub lever: Option<Lever>,
    action: How,
}

impl Listed {
    fn of(recommendation: &Recommendation) -> Self {
        let action = recommendation.action;
        Self {
            id: recommendation.id,
            trade: recommendation.trade,
            lever: match action {
                How::ByAgent(lever) => Some(lever),
                How::Anywhere(_) => None,
            },
            action,
        }
    }

    /// What to do, in Markdown. `None`: the advice is not offered for that agent.
    pub fn sentence(self, agent: AgentId, target: &Target) -> Option<String> {
        match self.action {
            How::ByAgent(lever) => agent.profile().sentence(lever, target),
            How::Anywhere(habit) => Some(habit.to_owned()),
        }
    }
}

pub fn catalog() -> impl Iterator<Item = Listed> {
    CATALOG.iter().map(Listed::of)
}

/// The values that suit one agent's sessions.
pub fn target(sessions: &[&Snapshot]) -> Target {
    let mut by_model: BTreeMap<&str, Usd> = BTreeMap::new();
    let mut subagent_models = Vec::new();
    for session in sessions {
        let observed = session.observed.iter();
        let own = Vec::from_iter(observed.flat_map(|it| &it.subagent_models));
        let is_main = |model: &String| {
            own.iter()
                .all(|(its, saved)| its != model || *saved == Some(Usd::ZERO))
        };
        for (model, used) in session.models.iter().filter(|(model, _)| is_main(model)) {
            *by_model.entry(model).or_default() += used.usd.unwrap_or_default();
        }
        subagent_models.extend(own.iter().map(|(model, _)| model));
    }
    let mut models = Vec::from_iter(by_model);
    models.sort_by_key(|&(_, usd)| Reverse(usd));
    let main = models.first().map_or("", |&(model, _)| model);
    let prices = &*BUILTIN_PRICES;
    let step_down = |&(model, _): &(&str, Usd)| cheaper::step_down(model, prices);
    let smaller_model = models
        .iter()
        .find_map(step_down)
        .or(cheaper::smallest(main));
    let price = |model: &str| Some(prices.rates(model)?.input);
    let is_smaller = |model: &&String| price(model) < smaller_model.and_then(price);
    let id = compact_earlier::RECOMMENDATION.id;
    let cautious = |at| {
        sessions
            .iter()
            .map(|it| it.saving(&key_at(id, at)).low)
            .sum()
    };
    Target {
        threshold: compact_earlier::fit(sessions, cautious),
        model: main.to_owned(),
        smaller_model,
        has_small_subagents: subagent_models.iter().any(is_smaller),
    }
}

/// The usual threshold has the plain id, which is where the first release looks for it.
fn key_at(id: &str, threshold: u64) -> String {
    match threshold {
        compact_earlier::USUAL => id.to_owned(),
        _ => format!("{id}@{}", threshold / 1000),
    }
}

/// Each agent's sessions in the window that ends with `day`, oldest first.
fn teams<'a>(sessions: &[&'a Snapshot], day: Date) -> BTreeMap<AgentId, Vec<Sample<'a>>> {
    let first_day = day.saturating_sub(Span::new().days(WINDOW_DAYS - 1));
    let mut samples = Vec::from_iter(
        sessions
            .iter()
            .filter_map(|it| Sample::since(first_day, it)),
    );
    samples.sort_by_key(|sample| (sample.session.start, &sample.session.session));
    let mut teams: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for sample in samples {
        teams
            .entry(sample.session.session.agent)
            .or_default()
            .push(sample);
    }
    teams
}

/// Every recommendation that applies, over the [`WINDOW_DAYS`] days that end with the newest
/// session's. The surest saving comes first.
pub fn advice(sessions: &[&Snapshot]) -> Vec<Advice> {
    let Some(day) = sessions.iter().map(|session| session.last_day()).max() else {
        return Vec::new();
    };
    let mut advice = Vec::new();
    for (agent, team) in teams(sessions, day) {
        let target = target(&Vec::from_iter(team.iter().map(|sample| sample.session)));
        let resamples = Resamples::of(&team);
        let priced = |recommendation| price(recommendation, agent, &target, &team, &resamples, day);
        advice.extend(CATALOG.iter().filter_map(priced));
    }
    advice.sort_by_key(|advice| Reverse((advice.saving.low.max(Usd::ZERO), advice.saving.high)));
    advice
}

fn price(
    recommendation: &Recommendation,
    agent: AgentId,
    target: &Target,
    team: &[Sample<'_>],
    resamples: &Resamples,
    day: Date,
) -> Option<Advice> {
    let id = recommendation.id;
    let coarse = |sample: &Sample<'_>| {
        let session = sample.session;
        session.source == Source::Analyze || session.session.agent.profile().counts_whole_turns
    };
    let listed = Listed::of(recommendation);
    let mut action = listed.sentence(agent, target)?;
    let key = match recommendation.replay {
        Replay::ByThreshold(_) => key_at(id, target.threshold),
        _ => id.to_owned(),
    };
    if recommendation.from_totals.is_none() && team.iter().all(coarse) {
        return None;
    }
    let sessions = Vec::from_iter(team.iter().map(|sample| sample.session));
    let mut savings: Vec<Saving> = match recommendation.replay {
        Replay::Finding(find) => {
            let finding = find(&sessions)?;
            action = finding.action;
            finding.savings
        }
        Replay::Sessions(replay) => replay(&sessions),
        _ => team.iter().map(|sample| sample.saving(&key)).collect(),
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
    let mut saving = Saving::default();
    let mut from_totals = Usd::ZERO;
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
        trade: recommendation.trade,
        lever: listed.lever,
        is_setting: (listed
            .lever
            .and_then(|lever| agent.profile().setting(lever)))
        .is_some_and(|(file, setting)| !setting.entries(file, target).is_empty()),
        names_source: matches!(recommendation.replay, Replay::Finding(_)),
        by_session: (sessions.iter().map(|it| it.session.clone()))
            .zip(savings.iter().copied())
            .collect(),
        target: target.clone(),
        key,
        saving,
        ceiling,
        sessions: team.len(),
        day,
        facts: resamples.facts(&savings, saving, ceiling),
    })
}

/// What each recommendation would have saved on each request of a session.
pub(super) fn replay(
    session: &Session,
    trace: &Trace<'_>,
    prices: &Prices,
) -> Vec<(String, Tally)> {
    let mut tallies = Vec::new();
    for Recommendation { id, replay, .. } in applicable(session.agent) {
        let mut run = |key, replay: &dyn Fn(&mut Tally)| {
            let mut tally = Tally::default();
            replay(&mut tally);
            tallies.push((key, tally));
        };
        match replay {
            Replay::Requests(replay) => run((*id).to_owned(), &|it| replay(trace, prices, it)),
            Replay::ByThreshold(replay) => {
                for at in compact_earlier::THRESHOLDS {
                    run(key_at(id, at), &|it| {
                        replay(&trace.main, session.agent, at, it)
                    });
                }
            }
            Replay::Sessions(_) | Replay::Finding(_) => {}
        }
    }
    tallies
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
    CATALOG.iter().filter(move |listed| match listed.action {
        How::ByAgent(lever) => agent.profile().action(lever).is_some(),
        How::Anywhere(_) => true,
    })
}
