//! Whether advice that was taken has changed later sessions, and what that has saved.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::recommendation::FollowUp;
use super::{Advice, WINDOW_DAYS};
use crate::agents::Level;
use crate::analysis::stats::ratio;
use crate::analysis::{Saving, Snapshot};
use crate::usage::Usd;

/// The latest this many sessions that could have shown a change decide, by a majority.
pub const SESSIONS_TO_TELL: usize = 5;
/// A habit has taken if what is left to save is at most this share of what there was.
const HABIT_WASTE_LEFT: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AdviceState {
    /// Nothing has been done.
    Open,
    /// The change is made, and too few sessions have run since to tell.
    Set,
    /// Later sessions behave as it says.
    InForce,
    /// Later sessions ignore it.
    NotInForce,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    pub state: AdviceState,
    pub since: Timestamp,
    /// Later sessions that could have shown the change.
    pub sessions: usize,
    /// What later sessions would have cost the old way, less what they did cost.
    pub realised: Option<Saving>,
}

/// One agent's sessions, oldest first: those of the window before a change, and all since.
struct Sides<'a> {
    before: Vec<&'a Snapshot>,
    after: Vec<&'a Snapshot>,
}

impl Advice {
    /// For a setting that has been at `level` from `since` on.
    pub fn progress_of_setting(
        &self,
        sessions: &[&Snapshot],
        level: &Level,
        since: Timestamp,
    ) -> Option<Progress> {
        let FollowUp { obeyed, saved } = self.listing()?.follow_up?;
        let Sides { before, after } = self.sides(sessions, since);
        let obeyed = |session: &Snapshot| obeyed(session, session.observed.as_ref()?, level);
        let shown = Vec::from_iter(after.iter().filter_map(|&it| Some((it, obeyed(it)?))));
        let latest = shown.iter().rev().take(SESSIONS_TO_TELL);
        let state = match latest.filter(|(_, obeyed)| *obeyed).count() {
            _ if shown.len() < SESSIONS_TO_TELL => AdviceState::Set,
            obeying if obeying > SESSIONS_TO_TELL / 2 => AdviceState::InForce,
            _ => AdviceState::NotInForce,
        };

        let obeying = shown.iter().filter(|(_, obeyed)| *obeyed);
        let savings = Vec::from_iter(obeying.filter_map(|(it, _)| saved(it, level, &before)));
        let mut sum = Saving::default();
        savings.iter().for_each(|&saving| sum += saving);
        // Some sessions behaved so already, and the change cannot claim their share.
        let was_wasteful = |session: &Snapshot| session.saving(&self.key) != Saving::default();
        let behaved = |it: &Snapshot| obeyed(it).or(was_wasteful(it).then_some(false));
        let cost_of = |wanted| {
            let sessions = before.iter().filter(|it| behaved(it) == Some(wanted));
            sessions.map(|it| it.usd()).sum::<Usd>().dollars()
        };
        let [least, most] = match ratio(cost_of(false), cost_of(false) + cost_of(true)) {
            Some(changed) => [changed, changed.ceil()],
            None => [0.0, 1.0],
        };
        let [least, most] = [least, most].map(|share| sum.ordered().scaled(share));
        let realised = Saving {
            low: least.low.min(most.low),
            high: least.high.max(most.high),
        };
        Some(Progress {
            state,
            since,
            sessions: shown.len(),
            realised: (!savings.is_empty()).then_some(realised),
        })
    }

    /// For a habit that a person adopted at `since`. It has no replay of the old way.
    pub fn progress_of_habit(&self, sessions: &[&Snapshot], since: Timestamp) -> Progress {
        let Sides { before, after } = self.sides(sessions, since);
        let waste = |sessions: &[&Snapshot]| {
            let left: Usd = sessions.iter().map(|it| self.saving_of(it).high).sum();
            let spent: Usd = sessions.iter().map(|it| it.usd()).sum();
            ratio(left.dollars(), spent.dollars())
        };
        let state = match waste(&before).zip(waste(&after)) {
            Some((then, now)) if then > 0.0 && after.len() >= SESSIONS_TO_TELL => {
                match now <= then * HABIT_WASTE_LEFT {
                    true => AdviceState::InForce,
                    false => AdviceState::NotInForce,
                }
            }
            _ => AdviceState::Set,
        };
        Progress {
            state,
            since,
            sessions: after.len(),
            realised: None,
        }
    }

    /// An agent reads its settings as it starts, so a session belongs to the side where it began.
    fn sides<'a>(&self, sessions: &[&'a Snapshot], since: Timestamp) -> Sides<'a> {
        let window = SignedDuration::from_hours(24 * WINDOW_DAYS);
        let mut own = sessions.to_vec();
        own.retain(|it| it.session.agent == self.agent && it.day() <= self.day);
        own.retain(|it| since.duration_since(it.start) <= window);
        own.sort_by_key(|it| (it.start, &it.session));
        let (before, after) = own.into_iter().partition(|it| it.start < since);
        Sides { before, after }
    }
}
