//! Requests to models with no price: their tokens are kept, so that a later price reaches them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Segment, Snapshot, names};
use crate::usage::{CostBasis, Extras, Prices, Request, Thread, Tokens, Usd, apportion};

/// The sizes of context above which some maker charges more. Requests are summed between them.
const THRESHOLDS: [u64; 7] = [32_000, 100_000, 128_000, 200_000, 256_000, 272_000, 512_000];

/// A segment's requests to one unpriced model that would all take the same rates.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UnpricedUse {
    pub model: String,
    pub requests: u64,
    pub tokens: Tokens,
    /// The context of each request was larger than this.
    pub context_above: u64,
    pub by_subagents: bool,
    #[serde(skip_serializing_if = "is_plain")]
    pub extras: Extras,
}

fn is_plain(extras: &Extras) -> bool {
    *extras == Extras::default()
}

impl Segment {
    pub(super) fn note_unpriced(&mut self, request: &Request) {
        let mut thresholds = THRESHOLDS.into_iter();
        let passed = thresholds.rfind(|&threshold| request.context_size() > threshold);
        let new = UnpricedUse {
            model: names::model(&request.model).to_owned(),
            requests: 1,
            tokens: request.tokens,
            context_above: passed.unwrap_or(0),
            by_subagents: request.thread != Thread::Main,
            extras: request.extras,
        };
        match self.unpriced.iter_mut().find(|it| it.is_like(&new)) {
            Some(known) => {
                known.requests += 1;
                known.tokens += new.tokens;
                known.extras.web_searches += new.extras.web_searches;
            }
            None => self.unpriced.push(new),
        }
    }
}

impl UnpricedUse {
    fn is_like(&self, other: &Self) -> bool {
        self.model == other.model
            && self.context_above == other.context_above
            && self.by_subagents == other.by_subagents
            && self.extras.tier == other.extras.tier
            && self.extras.us_only == other.extras.us_only
    }
}

impl Snapshot {
    /// Prices the unpriced requests that `prices` now covers, and estimates the others anew.
    pub fn price_unpriced(&mut self, prices: &Prices) {
        if self.models.values().all(|used| used.usd.is_some()) {
            return;
        }
        self.spread_unpriced_models();
        let had_cost = !self.usd().is_zero();
        for Segment { work, unpriced, .. } in &mut self.segments {
            work.estimated = Usd::ZERO;
            for used in std::mem::take(unpriced) {
                let context = used.context_above.saturating_add(1);
                let Some(tariff) = prices.tariff_by_name(&used.model) else {
                    if let Some((_, tariff)) = prices.sibling(&used.model) {
                        let (_, cost) = tariff.charge(&used.tokens, context, used.extras);
                        work.estimated += cost.total();
                    }
                    unpriced.push(used);
                    continue;
                };
                let (rates, cost) = tariff.charge(&used.tokens, context, used.extras);
                work.unpriced_requests = work.unpriced_requests.saturating_sub(used.requests);
                work.cost += cost;
                match used.by_subagents {
                    true => work.subagents += cost.total(),
                    false => work.drivers.add(used.requests, &used.tokens, &rates),
                }
                if let Some(model) = self.models.get_mut(&used.model) {
                    *model.usd.get_or_insert_default() += cost.total();
                }
            }
        }
        self.unpack_sources();
        if self.models.values().all(|used| used.usd.is_some()) {
            self.cost_basis = CostBasis::ListPrice;
        }
        if !had_cost && !self.usd().is_zero() {
            prices.version().clone_into(&mut self.prices);
        }
    }

    /// Version 0.1 kept tokens by model for the whole session only. They are shared among its
    /// segments by each one's unpriced requests and tokens.
    fn spread_unpriced_models(&mut self) {
        if self.segments.iter().any(|it| !it.unpriced.is_empty()) {
            return;
        }
        let weights = |bucket: fn(&Tokens) -> u64| -> Vec<u64> {
            let works = self.segments.iter().map(|segment| &segment.work);
            let weight = works.map(|work| {
                let share = work.unpriced_requests as f64 / work.requests.max(1) as f64;
                (bucket(&work.tokens) as f64 * share).ceil() as u64
            });
            weight.collect()
        };
        let input = weights(|it| it.input);
        let output = weights(|it| it.output);
        let cache_read = weights(|it| it.cache_read);
        let cache_write = weights(Tokens::cache_write);
        let mut open = Vec::from_iter(self.segments.iter().map(|it| it.work.unpriced_requests));
        for (model, used) in self.models.iter().filter(|(_, used)| used.usd.is_none()) {
            let requests = apportion(used.requests, &open);
            let input = apportion(used.tokens.input, &input);
            let output = apportion(used.tokens.output, &output);
            let cache_read = apportion(used.tokens.cache_read, &cache_read);
            let cache_write_5m = apportion(used.tokens.cache_write_5m, &cache_write);
            let cache_write_1h = apportion(used.tokens.cache_write_1h, &cache_write);
            for (index, segment) in self.segments.iter_mut().enumerate() {
                open[index] = open[index].saturating_sub(requests[index]);
                let tokens = Tokens {
                    input: input[index],
                    output: output[index],
                    cache_read: cache_read[index],
                    cache_write_5m: cache_write_5m[index],
                    cache_write_1h: cache_write_1h[index],
                };
                if requests[index] > 0 || tokens != Tokens::default() {
                    segment.unpriced.push(UnpricedUse {
                        model: model.clone(),
                        requests: requests[index],
                        tokens,
                        ..UnpricedUse::default()
                    });
                }
            }
        }
    }
}
