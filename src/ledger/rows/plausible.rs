//! Bounds on a row's figures: far above real use, and far below where sums overflow.

use jiff::Timestamp;
use jiff::civil::Date;

use crate::analysis::{Snapshot, Work};
use crate::ledger::Partition;
use crate::link::CommitKeys;
use crate::usage::{Tokens, Usd, day_of};

const MAX_COUNT: u64 = 1_000_000_000;
const MAX_TOKENS: u64 = 1_000_000_000_000;
const MAX_USD: Usd = Usd::from_cents(100_000_000);
const MAX_SOURCES: usize = 256;
const MAX_NAME_BYTES: usize = 1024;

pub fn count(count: u64) -> bool {
    count <= MAX_COUNT
}

pub fn cost(usd: Usd) -> bool {
    (Usd::ZERO..=MAX_USD).contains(&usd)
}

pub fn probability(p: f64) -> bool {
    (0.0..=1.0).contains(&p)
}

pub fn name(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
}

pub fn day(day: Date) -> bool {
    Partition::Day(day).is_plausible()
}

pub fn time(time: Timestamp) -> bool {
    day(day_of(time))
}

/// Nothing that git could take for an option or a revision expression.
pub fn sha(sha: &str) -> bool {
    (1..=64).contains(&sha.len()) && sha.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

pub fn commit(commit: &CommitKeys) -> bool {
    sha(&commit.sha) && name(&commit.author_key) && commit.patch_id.as_deref().is_none_or(name)
}

pub fn tokens(tokens: &Tokens) -> bool {
    tokens.context().saturating_add(tokens.output) <= MAX_TOKENS
}

pub fn sources(session: &Snapshot) -> bool {
    let mut used = session.sources.iter();
    let mut shares = session.segments.iter().flat_map(|it| &it.sources);
    session.sources.len() <= MAX_SOURCES
        && used.all(|it| name(&it.id.name) && count(it.uses) && it.tokens <= MAX_TOKENS)
        && shares.all(|&share| count(share))
}

pub fn work(work: &Work) -> bool {
    let spent = &work.cost;
    let costs = [
        spent.input,
        spent.output,
        spent.cache_read,
        spent.cache_write,
    ];
    let drivers = &work.drivers;
    let parts = [
        work.subagents,
        drivers.context_cached,
        drivers.output,
        drivers.rewrites,
        drivers.idle_rewrites,
    ];
    let mut savings = work.savings.iter();
    [work.prompts, work.requests, work.unpriced_requests]
        .into_iter()
        .all(count)
        && tokens(&work.tokens)
        && costs.into_iter().chain([work.estimated, work.unrecorded_output]).all(cost)
        && [drivers.requests, drivers.breaks].into_iter().all(count)
        && drivers.context.max(drivers.output_tokens) <= MAX_TOKENS
        && parts.into_iter().all(|part| cost(part.abs()))
        && work.instruction_rate >= Usd::ZERO
        && cost(Usd::from_dollars(work.instruction_rate.dollars() / 1000.0))
        // The cache makes context up to a hundred times cheaper than this.
        && (0.0..=MAX_USD.dollars() * 100.0).contains(&drivers.context_uncached.dollars())
        && (work.models.iter()).all(|(model, usd)| name(model) && cost(*usd))
        && savings.all(|(id, saving)| name(id) && cost(saving.low.abs()) && cost(saving.high.abs()))
}
