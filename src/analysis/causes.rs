//! Splits the gap between a cost and the usual one into causes.
//!
//! The causes multiply one another: twice the requests at twice the context cost four times as
//! much, and neither alone explains the extra. Each cause therefore gets its Shapley value: what
//! moving it from usual to actual adds, averaged over every order in which the seven could move.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::repriced::Repriced;
use super::stats::ratio;
use super::{Drivers, Work};
use crate::usage::Usd;

/// Fewer priced pieces of work than this say nothing about what is usual.
const MIN_HISTORY: usize = 5;
const COUNT: usize = Cause::ALL.len();

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Prompts,
    Requests,
    Context,
    CacheRewrites,
    Output,
    ModelPrice,
    Subagents,
}

impl Cause {
    pub const ALL: [Self; 7] = [
        Self::Prompts,
        Self::Requests,
        Self::Context,
        Self::CacheRewrites,
        Self::Output,
        Self::ModelPrice,
        Self::Subagents,
    ];

    pub fn id(self) -> &'static str {
        match self {
            Self::Prompts => "prompts",
            Self::Requests => "requests",
            Self::Context => "context",
            Self::CacheRewrites => "cache_rewrites",
            Self::Output => "output",
            Self::ModelPrice => "model_price",
            Self::Subagents => "subagents",
        }
    }

    /// In words, when it added to the cost.
    pub fn title(self) -> &'static str {
        match self {
            Self::Prompts => "More prompts",
            Self::Requests => "More requests for each prompt",
            Self::Context => "Larger context on each request",
            Self::CacheRewrites => "More cache rewrites",
            Self::Output => "More output",
            Self::ModelPrice => "A dearer model",
            Self::Subagents => "More work by subagents",
        }
    }

    /// In words that fit the sign of `amount`.
    pub fn title_for(self, amount: Usd) -> &'static str {
        match self {
            _ if amount >= Usd::ZERO => self.title(),
            Self::Prompts => "Fewer prompts",
            Self::Requests => "Fewer requests for each prompt",
            Self::Context => "Smaller context on each request",
            Self::CacheRewrites => "Fewer cache rewrites",
            Self::Output => "Less output",
            Self::ModelPrice => "A cheaper model",
            Self::Subagents => "Less work by subagents",
        }
    }
}

/// A piece of work that costs the median, made up as the middle half of its peers are.
#[derive(Debug, Clone, PartialEq)]
pub struct Usual {
    usd: Usd,
    typical: Work,
}

impl Usual {
    /// `None` with too little history. Work of unknown cost is no part of it.
    pub fn of<'a>(works: impl IntoIterator<Item = &'a Work>) -> Option<Self> {
        Self::of_several(works, 1)
    }

    /// The usual for `pieces` of such work together. Among several there is usually a dear one,
    /// so each piece after the first adds the mean, and not the median.
    pub fn of_several<'a>(
        works: impl IntoIterator<Item = &'a Work>,
        pieces: usize,
    ) -> Option<Self> {
        let mut works: Vec<&Work> = works.into_iter().filter(|work| work.is_priced()).collect();
        let count = works.len();
        if count < MIN_HISTORY {
            return None;
        }
        works.sort_by_key(|work| work.usd());
        let usd = |rank: usize| works[rank].usd();
        // By cost and not by rank, so that ties do not depend on the order given.
        let range = usd(count / 4)..=usd(count - 1 - count / 4);
        let typical = (works.iter()).filter(|work| pieces > 1 || range.contains(&work.usd()));
        let median = (usd((count - 1) / 2) + usd(count / 2)).split(&[1, 1])[0];
        let mean = (0..count).map(usd).sum::<Usd>().dollars() / count as f64;
        Some(Self {
            usd: median + Usd::from_dollars(mean * pieces.saturating_sub(1) as f64),
            typical: typical.copied().sum(),
        })
    }

    /// One piece of work as the standard, such as last month's.
    pub fn exactly(work: &Work) -> Self {
        Self {
            usd: work.usd(),
            typical: work.clone(),
        }
    }

    pub fn usd(&self) -> Usd {
        self.usd
    }
}

/// Every cause, largest first. They add up to exactly `work.usd() - usual.usd()`.
pub fn causes(work: &Work, usual: &Usual) -> Vec<(Cause, Usd)> {
    let actual = measure(work, &usual.typical.drivers);
    let typical = measure(&usual.typical, &usual.typical.drivers);
    // A factor that one side lacks, such as the context of no requests, is not blamed.
    let fill = |own: &[Option<f64>; COUNT], other: &[Option<f64>; COUNT]| {
        std::array::from_fn(|index| own[index].or(other[index]).unwrap_or(0.0))
    };
    let to = fill(&actual, &typical);
    let mut from = fill(&typical, &actual);
    from[Cause::Prompts as usize] *= ratio(usual.usd.dollars(), cost(from)).unwrap_or(0.0);

    let amounts = shapley(from, to).map(Usd::from_dollars);
    let mut causes: Vec<(Cause, Usd)> = Cause::ALL.into_iter().zip(amounts).collect();
    let leftover = work.usd() - usual.usd - amounts.into_iter().sum();
    if let Some((_, largest)) = causes.iter_mut().max_by_key(|(_, amount)| amount.abs()) {
        *largest += leftover;
    }
    causes.sort_by_key(|&(_, amount)| Reverse(amount));
    causes
}

/// The factors are in the order of [`Cause::ALL`].
fn cost(
    [
        prompts,
        requests,
        context,
        rewrites,
        output,
        price,
        subagents,
    ]: [f64; COUNT],
) -> f64 {
    prompts * (requests * price * (context * (1.0 + rewrites) + output) + subagents)
}

/// The factors whose [`cost`] is that of `work`. Context and output are in dollars at the prices
/// behind `usual`, so the price factor is what is left when the tokens are the same.
fn measure(work: &Work, usual: &Drivers) -> [Option<f64>; COUNT] {
    let at_least_one_if_paid = |count: u64, usd: Usd| count.max(u64::from(!usd.is_zero())) as f64;
    let paid = work.usd() - work.subagents;
    let prompts = at_least_one_if_paid(work.prompts, work.usd());
    let requests = at_least_one_if_paid(work.drivers.requests, paid);
    let parts = Repriced::of(work, usual);
    [
        Some(prompts),
        ratio(requests, prompts),
        ratio(parts.carrying, requests),
        ratio(parts.rewrites, parts.carrying),
        ratio(parts.output, requests),
        ratio(
            paid.dollars(),
            parts.carrying + parts.rewrites + parts.output,
        ),
        ratio(work.subagents.dollars(), prompts),
    ]
}

fn shapley(from: [f64; COUNT], to: [f64; COUNT]) -> [f64; COUNT] {
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let has = |moved: usize, index: usize| moved & (1 << index) != 0;
    let cost_with = |moved| {
        cost(std::array::from_fn(|i| {
            if has(moved, i) { to[i] } else { from[i] }
        }))
    };
    let costs: Vec<f64> = (0..1 << COUNT).map(cost_with).collect();
    std::array::from_fn(|index| {
        let step = |moved: usize| {
            let earlier = moved.count_ones() as usize;
            let orders = factorial(earlier) * factorial(COUNT - 1 - earlier);
            orders * (costs[moved | 1 << index] - costs[moved])
        };
        let others = (0..costs.len()).filter(|&moved| !has(moved, index));
        others.map(step).sum::<f64>() / factorial(COUNT)
    })
}
