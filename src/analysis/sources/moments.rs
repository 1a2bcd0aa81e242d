//! The turns in a session that its owner would want to know of.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::growth::Amounts;
use crate::analysis::trace::Step;
use crate::usage::{SourceId, Usd};

/// A context that grows by less than this in one step has not jumped.
const JUMP_TOKENS: f64 = 5000.0;
const KEPT_OF_EACH_KIND: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Moment {
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// The main thread's request at which it showed, from 1.
    pub request: usize,
    pub kind: MomentKind,
    /// Tokens added, sent again, or dropped.
    pub tokens: u64,
    /// What the jump cost to carry, or the cold cache over a warm one. Zero for a compaction.
    pub usd: Usd,
    /// What added most to a jump.
    #[schemars(with = "Option<String>")]
    pub source: Option<SourceId>,
    /// The pause that let the cache go cold. Null if something else emptied it.
    pub pause_minutes: Option<i64>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum MomentKind {
    Jump,
    ColdCache,
    Compaction,
}

impl Moment {
    /// Those between two steps. `added` is `None` across a compaction.
    pub(super) fn between(
        previous: &Step<'_>,
        step: &Step<'_>,
        request: usize,
        added: Option<&Amounts>,
    ) -> Vec<Self> {
        let moment = |kind, tokens: f64, rate: f64| Self {
            time: step.request.time,
            request,
            kind,
            tokens: tokens as u64,
            usd: Usd::from_dollars(tokens * rate),
            source: None,
            pause_minutes: None,
        };
        let growth = step.context - previous.context;
        let Some(added) = added else {
            return vec![moment(MomentKind::Compaction, -growth, 0.0)];
        };
        let jump = (growth >= JUMP_TOKENS).then(|| {
            let largest = added.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            Self {
                source: largest.map(|(source, _)| source.clone()),
                ..moment(MomentKind::Jump, growth, previous.carry_rate)
            }
        });
        let cold = step.miss.then(|| Self {
            pause_minutes: step.idle.then(|| step.gap.as_mins()),
            ..moment(MomentKind::ColdCache, step.lost, step.premium())
        });
        jump.into_iter().chain(cold).collect()
    }
}

/// The largest of each kind, in order of time.
pub(super) fn largest(mut moments: Vec<Moment>) -> Vec<Moment> {
    moments.sort_by_key(|it| (it.kind, std::cmp::Reverse((it.usd, it.tokens))));
    let kinds = moments.chunk_by(|a, b| a.kind == b.kind);
    let kept = kinds.flat_map(|kind| kind.iter().take(KEPT_OF_EACH_KIND));
    let mut kept = Vec::from_iter(kept.cloned());
    kept.sort_by_key(|moment| (moment.request, moment.kind));
    kept
}
