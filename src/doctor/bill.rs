//! Whether the bill is whole: every agent is read, every model has a price, and the
//! agents' own totals agree.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::{Health, Notes};
use crate::agents::unread::{CURSOR, unread_title};
use crate::error::Result;
use crate::git::Repo;
use crate::hooks::cursor;
use crate::transcripts;
use crate::usage::{AgentId, Prices, Session, Tokens, Unpriced, Usd};

/// A smaller gap than both of these is rounding.
const LEAST_GAP: Usd = Usd::from_cents(1);
const LEAST_SHARE: f64 = 0.01;

pub fn prices(ours: &[Session], prices: &Prices, notes: &mut Notes<'_>) -> Result<()> {
    let mut models = BTreeMap::<&str, Tokens>::new();
    let requests = ours.iter().flat_map(|session| &session.requests);
    for request in requests.filter(|request| request.rates.is_none()) {
        *models.entry(&request.model).or_default() += request.tokens;
    }
    if models.is_empty() {
        notes.sound("every model has a price");
    }
    for (model, tokens) in models {
        let unpriced = Unpriced::of(model, tokens, prices);
        let alias = unpriced.alias();
        notes.doubtful(
            format!(
                "{model} is unpriced, so totals leave out {}",
                unpriced.size()
            ),
            format!("set {alias} in .decide.toml, or give it a price under [prices.models]"),
        );
    }
    Ok(())
}

/// Names the agents that were used here lately, and whose cost is unknown.
pub fn unread(repo: &Repo, notes: &mut Notes<'_>) -> Result<()> {
    let credited = repo
        .recently_credited()
        .into_iter()
        .filter_map(|id| unread_title(&id));
    let mut agents =
        BTreeSet::from_iter(credited.chain(cursor::unrecorded_agents(repo.work_tree())));
    let lacks_cursor = agents.remove(CURSOR.title);
    if repo.work_tree().is_some_and(cursor::is_installed) {
        notes.sound("Cursor's hook is installed; what Cursor cost before that is unknown");
    } else if lacks_cursor {
        notes.doubtful(
            "Cursor has been used, and its cost is unknown",
            "run `git decide init`, which offers the hook that records it from then on",
        );
    }
    if !agents.is_empty() {
        notes.doubtful(
            format!(
                "used, but not counted: {}",
                Vec::from_iter(agents).join(", ")
            ),
            "git-decide cannot read their cost; docs/transcripts.md lists the agents that it can",
        );
    }
    Ok(())
}

#[derive(Default, Clone, Copy)]
struct Pair {
    theirs: Usd,
    ours: Usd,
}

/// Compares our figure with the agent's own, over the requests for which it states one.
pub fn totals(ours: &[Session], prices: &Prices, notes: &mut Notes<'_>) -> Result<()> {
    for warning in transcripts::gap_warnings(ours.iter().map(|session| session.gaps)) {
        notes.relay(Health::Doubtful, &warning);
    }
    let mut agents = BTreeMap::<AgentId, BTreeMap<&str, Pair>>::new();
    for session in ours {
        for stated in &session.stated {
            let models = agents.entry(session.agent).or_default();
            let pair = models.entry(&stated.model).or_default();
            pair.theirs += stated.theirs;
            pair.ours += stated.ours;
        }
    }
    for (agent, models) in agents {
        let title = agent.title();
        let differing = Vec::from_iter(models.iter().filter(|(_, pair)| pair.differs()));
        if differing.is_empty() {
            let total: Usd = models.values().map(|pair| pair.theirs).sum();
            notes.sound(format!("{title}'s own total of {total} agrees"));
        }
        for (model, Pair { theirs, ours }) in differing {
            let gap = *ours - *theirs;
            notes.doubtful(
                format!("{title} puts {model} at {theirs}; here it is {ours} ({gap:+})"),
                cause(model, prices),
            );
        }
    }
    Ok(())
}

impl Pair {
    fn differs(&self) -> bool {
        let gap = (self.ours - self.theirs).abs();
        gap >= LEAST_GAP && gap.dollars() >= LEAST_SHARE * self.theirs.dollars()
    }
}

fn cause(model: &str, prices: &Prices) -> String {
    match prices.rates(model) {
        None => "the model is unpriced".to_owned(),
        rates if rates != Prices::builtin().rates(model) => {
            "your [prices] settings change its rates".to_owned()
        }
        Some(rates) => format!(
            "the tokens are the agent's own, so the rates differ: here they are ${} in and ${} \
             out for a million.\nIf yours are others, set them under [prices.models.{model:?}]",
            rates.input, rates.output
        ),
    }
}
