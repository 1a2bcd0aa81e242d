//! What a recommendation's file has to provide.

use jiff::Timestamp;

use super::observed::Observed;
use crate::agents::{Level, Lever};
use crate::analysis::stats::{ratio, round};
use crate::analysis::trace::{MILLION, Step, Trace};
use crate::analysis::{Saving, Snapshot, Work};
use crate::usage::{AgentId, Prices, Summary, Usd};

pub struct Recommendation {
    pub id: &'static str,
    pub title: &'static str,
    /// What following it gives up, in a sentence.
    pub trade: &'static str,
    pub action: How,
    /// Transcripts show the most that it could save, and not how much of that can be had.
    pub ceiling: bool,
    pub replay: Replay,
    /// A ceiling in dollars for a session known only by its totals, if they can give one.
    pub from_totals: Option<fn(&Totals<'_>) -> f64>,
    /// For advice that is a setting.
    pub follow_up: Option<FollowUp>,
}

#[derive(Clone, Copy)]
pub struct FollowUp {
    /// Whether a session behaved as the setting says. `None`: it could not have shown that.
    pub obeyed: fn(&Snapshot, &Observed, &Level) -> Option<bool>,
    /// What a session that obeyed has saved, given the sessions before the change.
    pub saved: fn(&Snapshot, &Level, &[&Snapshot]) -> Option<Saving>,
}

#[derive(Clone, Copy)]
pub enum How {
    ByAgent(Lever),
    /// A habit that is the same in every agent.
    Anywhere(&'static str),
}

pub enum Replay {
    /// Of one session's requests. The savings are stored with its segments.
    Requests(fn(&Trace<'_>, &Prices, &mut Tally)),
    /// The same for the main thread, at each of the thresholds that one is then chosen from.
    ByThreshold(fn(&[Step<'_>], AgentId, u64, &mut Tally)),
    /// Of how sessions follow one another. It is given them in order, and prices each.
    Sessions(fn(&[&Snapshot]) -> Vec<Saving>),
    /// The same, for advice that is offered only when the sessions show something to name.
    Finding(fn(&[&Snapshot]) -> Option<Finding>),
}

pub struct Finding {
    /// In Markdown.
    pub action: String,
    /// One for each session.
    pub savings: Vec<Saving>,
}

/// Savings, each at the time of the request where it would have been made.
#[derive(Default)]
pub struct Tally(Vec<(Timestamp, Saving)>);

impl Tally {
    /// In dollars.
    pub fn add(&mut self, step: &Step<'_>, low: f64, high: f64) {
        // An estimate does not need the digits that would lengthen every ledger row.
        let [low, high] = [low, high].map(|dollars| Usd::from_dollars(round(dollars, MILLION)));
        if !low.is_zero() || !high.is_zero() {
            self.0.push((step.request.time, Saving { low, high }));
        }
    }

    pub fn total(&self) -> Saving {
        let mut total = Saving::default();
        self.0.iter().for_each(|&(_, saving)| total += saving);
        total
    }

    pub fn savings(self) -> Vec<(Timestamp, Saving)> {
        self.0
    }
}

pub struct Totals<'a> {
    pub summary: &'a Summary,
    pub work: &'a Work,
    pub prices: &'a Prices,
}

impl Totals<'_> {
    pub fn mean_context(&self) -> f64 {
        ratio(self.work.tokens.context() as f64, self.work.requests as f64).unwrap_or(0.0)
    }

    /// The cost of cache rewrites, if there was a pause that could have caused them. Active
    /// time counts five minutes of any pause, so a longer one leaves time over.
    pub fn rewrites_after_pauses(&self) -> f64 {
        let minutes = self
            .summary
            .end
            .duration_since(self.summary.start)
            .as_secs_f64()
            / 60.0;
        if minutes > self.summary.active_minutes + 0.1 {
            self.work.drivers.rewrites.dollars()
        } else {
            0.0
        }
    }
}
