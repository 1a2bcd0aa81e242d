//! Between snapshots and the rows of `sessions.jsonl`, which hold totals and no single requests.

use std::cmp::Reverse;

use super::stats::ratio;
use super::trace::MILLION;
use super::{Drivers, ModelUse, Segment, SessionKey, Snapshot, Source, Work, advice, condense};
use crate::usage::{Cost, CostBasis, Prices, Summary, SummaryTokens, Tokens, Usd};

impl Snapshot {
    /// An analyze stage's row as one segment. Its causes are estimates and its savings ceilings.
    pub fn from_summary(summary: &Summary, prices: &Prices) -> Self {
        let unpriced = summary.cost_basis == CostBasis::Unknown;
        let models = summary.models.iter().map(|(id, &usd)| {
            let usd = (!unpriced || !usd.is_zero()).then_some(usd);
            (
                id.as_str(),
                ModelUse {
                    usd,
                    ..ModelUse::default()
                },
            )
        });
        let mut work = totals(summary);
        work.drivers = drivers(summary, &work, prices);
        work.savings = advice::ceilings(summary, &work, prices).into();
        Self {
            session: SessionKey {
                agent: summary.agent,
                id: summary.session_id.clone(),
            },
            source: Source::Analyze,
            records: summary.calls.saturating_add(summary.turns),
            parser: super::VERSION,
            prices: prices.version().to_owned(),
            cost_basis: summary.cost_basis,
            user: summary.user.clone().filter(|user| is_pseudonym(user)),
            start: summary.start,
            end: summary.end,
            marks: Vec::new(),
            coverage: Default::default(),
            active_minutes: summary.active_minutes,
            observed: None,
            errors: summary.errors,
            retries: summary.retries,
            models: condense::models(models),
            tools: condense::tools(&summary.tools),
            mcp: condense::servers(&summary.mcp),
            sources: Vec::new(),
            limits: Vec::new(),
            segments: vec![Segment {
                branch: None,
                end: summary.end,
                work,
                unpriced: Vec::new(),
                sources: Vec::new(),
            }],
        }
    }

    pub fn summary(&self, project: &str) -> Summary {
        let work = self.work();
        let models = self.models.iter();
        let mut models: Vec<_> = models
            .map(|(name, used)| (name.clone(), used.usd.unwrap_or_default()))
            .collect();
        models.sort_by_key(|&(_, usd)| Reverse(usd));
        Summary {
            v: 1,
            session_id: self.session.id.clone(),
            agent: self.session.agent,
            project: project.to_owned(),
            repo: None,
            user: self.user.clone(),
            start: self.start,
            end: self.end,
            active_minutes: self.active_minutes,
            calls: work.requests,
            turns: work.prompts,
            errors: self.errors,
            retries: self.retries,
            subagent_cost: work.subagents,
            tokens: summary_tokens(work.tokens),
            cost: work.cost.into(),
            cost_basis: self.cost_basis,
            models: models.into_iter().collect(),
            tools: self.tools.clone().into_iter().collect(),
            mcp: self.mcp.clone().into_iter().collect(),
            sources: match self.source {
                Source::Transcript => vec!["transcript".to_owned()],
                Source::Analyze => Vec::new(),
            },
        }
    }
}

pub fn summary_tokens(tokens: Tokens) -> SummaryTokens {
    let split = tokens.cache_write_1h > 0;
    SummaryTokens {
        cache_write_5m: split.then_some(tokens.cache_write_5m),
        cache_write_1h: split.then_some(tokens.cache_write_1h),
        ..tokens.into()
    }
}

fn is_pseudonym(user: &str) -> bool {
    user.len() == 12 && user.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn totals(summary: &Summary) -> Work {
    let tokens = summary.tokens;
    let cost = summary.cost;
    let long_writes = tokens.cache_write_1h.unwrap_or(0).min(tokens.cache_write);
    let mut parts = Cost {
        input: cost.input,
        output: cost.output,
        cache_read: cost.cache_read,
        cache_write: cost.cache_write,
    };
    // The parts were summed as floats; the largest takes up what that left over.
    let leftover = cost.total - parts.total();
    let Cost {
        input,
        output,
        cache_read,
        cache_write,
    } = &mut parts;
    if let Some(largest) = [cache_write, cache_read, output, input].into_iter().max() {
        *largest += leftover;
    }
    Work {
        prompts: summary.turns,
        requests: summary.calls,
        unpriced_requests: match summary.cost_basis {
            CostBasis::Unknown if cost.total.is_zero() => summary.calls,
            // The row says only that there was at least one.
            CostBasis::Unknown => summary.calls.min(1),
            _ => 0,
        },
        tokens: Tokens {
            input: tokens.input,
            output: tokens.output.saturating_add(tokens.reasoning),
            cache_read: tokens.cache_read,
            cache_write_5m: tokens.cache_write - long_writes,
            cache_write_1h: long_writes,
        },
        cost: parts,
        subagents: summary.subagent_cost.min(cost.total),
        ..Work::default()
    }
}

/// Takes subagents to have had the same share of everything as they had of the cost.
fn drivers(summary: &Summary, work: &Work, prices: &Prices) -> Drivers {
    let total = work.usd().dollars();
    let Some(main) = ratio(total - work.subagents.dollars(), total) else {
        return Drivers::default();
    };
    let context = work.tokens.context() as f64 * main;
    let price = input_price(summary, prices).unwrap_or(0.0);
    let read_price = ratio(
        work.cost.cache_read.dollars(),
        work.tokens.cache_read as f64,
    );
    Drivers {
        requests: (work.requests as f64 * main).ceil() as u64,
        context: context as u64,
        context_uncached: Usd::from_dollars(context * price / MILLION),
        context_cached: Usd::from_dollars(context * read_price.unwrap_or(0.0)),
        output_tokens: (work.tokens.output as f64 * main) as u64,
        output: Usd::from_dollars(work.cost.output.dollars() * main),
        rewrites: Usd::from_dollars(rewrites(work).unwrap_or(0.0) * main),
        ..Drivers::default()
    }
}

/// The mean over tokens, taking each model's tokens to be its cost over its price.
fn input_price(summary: &Summary, prices: &Prices) -> Option<f64> {
    let mut cost = 0.0;
    let mut tokens = 0.0;
    for (model, usd) in &summary.models {
        if let Some(share) = prices
            .rates(model)
            .and_then(|r| ratio(usd.dollars(), r.input))
        {
            cost += usd.dollars();
            tokens += share;
        }
    }
    ratio(cost, tokens)
}

/// A context that grows evenly ends at no more than twice its mean, and is sent fresh once.
/// Whatever was sent fresh beyond that is taken to have been sent again.
fn rewrites(work: &Work) -> Option<f64> {
    let tokens = work.tokens;
    let cost = work.cost;
    let fresh = tokens.input.saturating_add(tokens.cache_write()) as f64;
    let needed = 2.0 * ratio(tokens.context() as f64, work.requests as f64)?;
    let fresh_rate = ratio((cost.input + cost.cache_write).dollars(), fresh)?;
    let read_rate = ratio(cost.cache_read.dollars(), tokens.cache_read as f64).unwrap_or(0.0);
    Some((fresh - needed).max(0.0) * (fresh_rate - read_rate).max(0.0))
}
