//! Prices a range's changes to the agents' instructions and settings, on the team's last 30 days.
//!
//! It needs no session behind the range, so it works for a change that was written by hand.

use std::collections::BTreeMap;

use git2::Oid;

use super::instructions::{link_target, opening_instructions};
use super::{Period, Query, load, settings};
use crate::agents::{self, AgentId};
use crate::analysis::{self, Advice, Saving, Snapshot};
use crate::git::Repo;
use crate::ledger::State;
use crate::usage::{Usd, day_of};

/// A change matters from this much a month, and from this share of what the team spends.
const LEAST: Usd = Usd::from_cents(100);
const LEAST_SHARE: f64 = 0.0025;

#[derive(Debug, Default)]
pub struct Forecast {
    /// Largest first.
    pub instructions: Vec<InstructionChange>,
    pub settings: Vec<SettingChange>,
    /// What the settings that it makes save when they are replayed together.
    pub together: Option<Saving>,
    /// What the team spent in those days.
    spent: Usd,
}

#[derive(Debug)]
pub struct InstructionChange {
    pub path: String,
    /// How many more characters of it are sent.
    pub chars: i64,
    /// Over 30 days. A cut is negative.
    pub usd: Usd,
}

#[derive(Debug)]
pub struct SettingChange {
    pub advice: Advice,
    pub path: &'static str,
    /// If not, the range takes the setting back.
    pub is_made: bool,
    /// What the file now has that makes the agent pass it over.
    pub unaccepted: Option<&'static str>,
    /// Over 30 days. A change that costs money is negative.
    pub saving: Saving,
}

impl Forecast {
    pub fn matters(&self) -> bool {
        self.instructions_matter() || self.settings_that_matter().next().is_some()
    }

    pub fn instructions_usd(&self) -> Usd {
        self.instructions.iter().map(|change| change.usd).sum()
    }

    pub fn instructions_matter(&self) -> bool {
        self.is_large(self.instructions_usd())
    }

    pub fn settings_that_matter(&self) -> impl Iterator<Item = &SettingChange> {
        let settings = self.settings.iter();
        settings.filter(|it| self.is_large(it.saving.low) || self.is_large(it.saving.high))
    }

    /// Whether the range makes this advice's setting, or takes it back.
    pub fn changes(&self, advice: &Advice) -> bool {
        let mut changes = self.settings.iter();
        changes.any(|change| change.advice.subject == advice.subject)
    }

    fn is_large(&self, usd: Usd) -> bool {
        usd.abs() >= LEAST && usd.abs().dollars() >= LEAST_SHARE * self.spent.dollars()
    }

    pub(super) fn of(query: &Query, state: &State) -> Self {
        let Query { repo, scope, .. } = query;
        let Some(ends) = scope.range.as_ref().and_then(|range| range.ends(repo)) else {
            return Self::default();
        };
        let until = scope.as_of();
        let recent = load::last_sessions_of(state, Period { since: None, until });
        let recent = Vec::from_iter(recent.iter().map(AsRef::as_ref));
        let days = load::recent_days(state, until);
        let holds = |day| days.as_ref().is_some_and(|days| days.contains(&day));
        let mut rates: BTreeMap<AgentId, Usd> = BTreeMap::new();
        let mut spent = Usd::ZERO;
        for session in &recent {
            for segment in session.segments.iter().filter(|it| holds(day_of(it.end))) {
                let rate = segment.work.known_instruction_rate();
                *rates.entry(session.session.agent).or_default() += rate;
                spent += segment.work.usd();
            }
        }

        let settings = match changes_settings(repo, ends) {
            true => setting_changes(repo, ends, state, &recent),
            false => Vec::new(),
        };
        let made = settings.iter().filter(|change| change.is_made);
        let made = Vec::from_iter(made.map(|change| &change.advice));
        Self {
            instructions: instruction_changes(repo, ends, &rates),
            together: analysis::plan(&recent, &made).map(|plan| plan.saving),
            settings,
            spent,
        }
    }
}

impl SettingChange {
    /// The middle of its saving's range.
    pub fn expected(&self) -> Usd {
        (self.saving.low + self.saving.high).split(&[1, 1])[0]
    }
}

/// Whether any agent's project settings differ between two commits.
pub fn changes_settings(repo: &Repo, ends: [Oid; 2]) -> bool {
    let trees = ends.map(|id| repo.raw().find_commit(id).and_then(|it| it.tree()).ok());
    let files = agents::profiles().filter_map(|profile| profile.settings.as_ref());
    files.flat_map(|file| file.paths).any(|path| {
        let [before, after] = trees
            .each_ref()
            .map(|tree| Some(tree.as_ref()?.get_path(path.as_ref()).ok()?.id()));
        before != after
    })
}

/// Agents load different files, and different parts of one, so each is priced apart. `rates` are
/// what a million characters of instructions cost each agent's sessions.
fn instruction_changes(
    repo: &Repo,
    [start, tip]: [Oid; 2],
    rates: &BTreeMap<AgentId, Usd>,
) -> Vec<InstructionChange> {
    let mut changes: BTreeMap<String, InstructionChange> = BTreeMap::new();
    for (&agent, rate) in rates {
        let mut growth: BTreeMap<String, i64> = BTreeMap::new();
        for (commit, sign) in [(start, -1), (tip, 1)] {
            for (path, chars) in opening_instructions(repo, commit, agent) {
                let path = link_target(repo, commit, &path).unwrap_or(path);
                *growth.entry(path).or_default() += sign * chars as i64;
            }
        }
        for (path, chars) in growth {
            let change = changes
                .entry(path)
                .or_insert_with_key(|path| InstructionChange {
                    path: path.clone(),
                    chars: 0,
                    usd: Usd::ZERO,
                });
            let usd = Usd::from_dollars(rate.dollars() * chars as f64 / 1e6);
            if usd.abs() > change.usd.abs() {
                change.chars = chars;
            }
            change.usd += usd;
        }
    }
    let mut changes = Vec::from_iter(changes.into_values().filter(|it| !it.usd.is_zero()));
    changes.sort_by_key(|change| -change.usd.abs());
    changes
}

fn setting_changes(
    repo: &Repo,
    ends: [Oid; 2],
    state: &State,
    recent: &[&Snapshot],
) -> Vec<SettingChange> {
    let all = Vec::from_iter(state.sessions.values());
    let change = |advice: Advice| {
        let [before, after] = ends.map(|commit| settings::at(repo, &advice, commit));
        let unaccepted = after.as_ref().and_then(|made| made.unaccepted);
        let heeded = [before, after].map(|made| made.filter(|it| it.unaccepted.is_none()));
        let (made, is_made) = match heeded {
            [None, Some(made)] => (made, true),
            [Some(made), None] => (made, false),
            _ => return None,
        };
        let advice = advice.at_level(&made.level, recent)?;
        let saving = match is_made {
            true => advice.saving,
            false => advice.worth(&all, &made.level, made.since).scaled(-1.0),
        };
        Some(SettingChange {
            advice,
            path: made.path,
            is_made,
            unaccepted,
            saving: saving.ordered(),
        })
    };
    let changes = Vec::from_iter(analysis::advice(recent).into_iter().filter_map(change));
    // One value of a key in place of another is one change, which the new value's advice prices.
    let made = Vec::from_iter(changes.iter().filter(|it| it.is_made).map(key));
    Vec::from_iter((changes.into_iter()).filter(|it| it.is_made || !made.contains(&key(it))))
}

fn key(change: &SettingChange) -> Option<(&'static str, &'static str)> {
    let (_, setting) = change
        .advice
        .agent
        .profile()
        .setting(change.advice.lever?)?;
    Some((change.path, setting.keys.first()?.0))
}
