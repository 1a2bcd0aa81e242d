//! One thread's context as a list of items, oldest first, and what each has cost so far.
//!
//! Most of a context is paid for at one rate, which is added to a running sum. A request then
//! visits only the items at the other rate, and an item's bill is its tokens times the sum's rise.

use crate::usage::{SourceId, SourceKind};

struct Item {
    source: SourceId,
    tokens: f64,
    /// The running sum when its tokens were last paid for.
    paid_until: f64,
    /// Dollars that have not been booked yet.
    owed: f64,
}

#[derive(Default)]
pub struct Context {
    items: Vec<Item>,
    /// How many of the first items outlast a compaction.
    lasting: usize,
    /// Dollars for a token, summed over the requests so far.
    rate_sum: f64,
    /// Tokens, in the order of [`SourceKind::ALL`].
    by_kind: [f64; SourceKind::ALL.len()],
}

impl Context {
    pub fn tokens(&self) -> f64 {
        self.by_kind.iter().sum()
    }

    pub fn tokens_by_kind(&self) -> impl Iterator<Item = f64> {
        self.by_kind.into_iter()
    }

    pub fn items(&self) -> impl Iterator<Item = (&SourceId, f64)> {
        self.items.iter().map(|item| (&item.source, item.tokens))
    }

    pub fn push(&mut self, source: SourceId, tokens: f64) {
        if tokens > 0.0 {
            self.by_kind[source.kind as usize] += tokens;
            self.items.push(Item {
                source,
                tokens,
                paid_until: self.rate_sum,
                owed: 0.0,
            });
        }
    }

    /// What the context holds now is its opening.
    pub fn end_opening(&mut self) {
        self.lasting = self.items.len();
    }

    /// Takes up to `tokens` from the reasoning, and returns how many it could not.
    pub fn drop_reasoning(&mut self, tokens: f64) -> f64 {
        self.shrink(self.lasting, tokens, |kind| kind == SourceKind::Reasoning)
    }

    /// Takes `tokens` from all that follows the opening, and only then from the opening.
    pub fn drop_any(&mut self, tokens: f64) {
        let left = self.shrink(self.lasting, tokens, |_| true);
        self.shrink(0, left, |_| true);
    }

    pub fn keep_only_opening(&mut self) {
        self.shrink(self.lasting, f64::MAX, |_| true);
    }

    fn shrink(&mut self, from: usize, tokens: f64, applies: impl Fn(SourceKind) -> bool) -> f64 {
        if tokens <= 0.0 {
            return 0.0;
        }
        let applies = |item: &Item| applies(item.source.kind);
        let items = &mut self.items[from..];
        let held: f64 = (items.iter().filter(|it| applies(it)).map(|it| it.tokens)).sum();
        let share = (tokens / held).min(1.0);
        for item in items.iter_mut().filter(|item| applies(item)) {
            item.catch_up(self.rate_sum);
            self.by_kind[item.source.kind as usize] -= item.tokens * share;
            item.tokens -= item.tokens * share;
        }
        (tokens - held).max(0.0)
    }

    /// One request, which read the first `cached` tokens from the cache and sent the rest afresh.
    pub fn charge(&mut self, cached: f64, read_rate: f64, fresh_rate: f64) {
        let fresh = self.tokens() - cached;
        let items = self.items.iter_mut();
        if cached > fresh {
            self.rate_sum += read_rate;
            surcharge(items.rev(), fresh, fresh_rate - read_rate);
        } else {
            self.rate_sum += fresh_rate;
            surcharge(items, cached, read_rate - fresh_rate);
        }
    }

    /// Hands over the dollars of each item since the last call.
    pub fn settle(&mut self, mut book: impl FnMut(&SourceId, f64)) {
        for item in &mut self.items {
            item.catch_up(self.rate_sum);
            book(&item.source, std::mem::take(&mut item.owed));
        }
        let mut index = 0;
        self.items.retain(|item| {
            index += 1;
            index <= self.lasting || item.tokens > 0.0
        });
    }
}

impl Item {
    fn catch_up(&mut self, rate_sum: f64) {
        self.owed += self.tokens * (rate_sum - self.paid_until);
        self.paid_until = rate_sum;
    }
}

/// Adds `rate` for the first `tokens` of `items`.
fn surcharge<'a>(items: impl Iterator<Item = &'a mut Item>, mut tokens: f64, rate: f64) {
    for item in items {
        if tokens <= 0.0 {
            break;
        }
        item.owed += item.tokens.min(tokens) * rate;
        tokens -= item.tokens;
    }
}
