//! A session's requests as the prompt cache saw them: what each one found there, what it had to
//! send again, and what one more token would have cost from then on.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use crate::usage::{Request, RequestKind, Session, Thread, least_cache_lifetime};

pub const SHORT_LIFETIME: SignedDuration = SignedDuration::from_mins(5);
pub const LONG_LIFETIME: SignedDuration = SignedDuration::from_hours(1);
pub const MILLION: f64 = 1e6;
/// Prose runs at about this many characters a token. Code and tool input are denser.
pub const CHARS_PER_TOKEN: f64 = 4.0;

/// A smaller loss than this, or than this share of the context, is the cache's ordinary slack.
const MISS_TOKENS: f64 = 5000.0;
const MISS_SHARE: f64 = 0.2;

pub struct Trace<'a> {
    pub main: Vec<Step<'a>>,
    pub subagents: Vec<Vec<Step<'a>>>,
}

/// One request. Amounts are in tokens, and rates in dollars a token: zero if it is unpriced.
#[derive(Clone)]
pub struct Step<'a> {
    pub request: &'a Request,
    pub context: f64,
    pub read_rate: f64,
    /// For context that is not in the cache: a cache write, or plain input where writes are free.
    pub fresh_rate: f64,
    pub output_rate: f64,
    pub lifetime: SignedDuration,
    /// Since the thread's previous request.
    pub gap: SignedDuration,
    /// It opens its thread or follows a compaction, so it inherits no context.
    pub restart: bool,
    /// The person prompted since the previous request.
    pub prompted: bool,
    /// Context that the previous request had already sent, and that was not read from the cache.
    pub lost: f64,
    pub miss: bool,
    /// The miss came of a pause longer than the cache lives.
    pub idle: bool,
    /// What a token added after this request costs until the next compaction.
    pub carry_rate: f64,
}

impl<'a> Trace<'a> {
    pub fn of(session: &'a Session) -> Self {
        let mut compactions: BTreeMap<Thread, Vec<Timestamp>> = BTreeMap::new();
        for compaction in &session.compactions {
            let times = compactions.entry(compaction.thread).or_default();
            times.push(compaction.time);
        }
        let usual_lifetime = session.agent.profile().cache_lifetime;
        let mut threads: BTreeMap<Thread, Vec<Step<'a>>> = BTreeMap::new();
        let is_step = |it: &&Request| it.kind == RequestKind::Reply && it.tokens.context() > 0;
        for request in session.requests.iter().filter(is_step) {
            let steps = threads.entry(request.thread).or_default();
            let mut step = Step::new(request, steps.last(), usual_lifetime);
            if let Some(previous) = steps.last() {
                let compactions = compactions.get(&request.thread);
                step.follow(
                    previous,
                    &session.prompts,
                    compactions.map_or(&[], Vec::as_slice),
                );
            }
            steps.push(step);
        }
        threads.values_mut().for_each(|steps| price_carrying(steps));
        Self {
            main: threads.remove(&Thread::Main).unwrap_or_default(),
            subagents: threads.into_values().collect(),
        }
    }

    pub fn threads(&self) -> impl Iterator<Item = &[Step<'a>]> {
        let threads = std::iter::once(&self.main).chain(&self.subagents);
        threads.map(Vec::as_slice)
    }
}

impl<'a> Step<'a> {
    fn new(request: &'a Request, previous: Option<&Self>, usual_lifetime: SignedDuration) -> Self {
        let tokens = request.tokens;
        let rates = request.rates.unwrap_or_default();
        let lifetime = match previous {
            Some(previous)
                if tokens.cache_write() == 0 && previous.request.model == request.model =>
            {
                previous.lifetime
            }
            _ if tokens.cache_write_1h > tokens.cache_write_5m => LONG_LIFETIME,
            _ => least_cache_lifetime(&request.model).unwrap_or(usual_lifetime),
        };
        let fresh_rate = match tokens.cache_write() {
            0 => rates.input,
            _ if lifetime == LONG_LIFETIME => rates.cache_write_1h,
            _ => rates.cache_write_5m,
        };
        Self {
            request,
            context: tokens.context() as f64,
            read_rate: rates.cache_read / MILLION,
            fresh_rate: fresh_rate / MILLION,
            output_rate: rates.output / MILLION,
            lifetime,
            gap: SignedDuration::ZERO,
            restart: true,
            prompted: false,
            lost: 0.0,
            miss: false,
            idle: false,
            carry_rate: 0.0,
        }
    }

    fn follow(&mut self, previous: &Self, prompts: &[Timestamp], compactions: &[Timestamp]) {
        let then = previous.request.time;
        let now = self.request.time;
        let any_since = |times: &[Timestamp]| {
            let next = times.get(times.partition_point(|&time| time <= then));
            next.is_some_and(|&time| time <= now)
        };
        self.gap = now.duration_since(then);
        self.prompted = any_since(prompts);
        // Not every agent records its compactions, but each one shows as a fall in context.
        self.restart = any_since(compactions) || self.context < previous.context / 2.0;
        if self.restart {
            return;
        }
        let tokens = self.request.tokens;
        let sent_fresh = match tokens.cache_write() {
            0 => tokens.input,
            written => written,
        };
        let unread = previous.context.min(self.context) - tokens.cache_read as f64;
        self.lost = unread.clamp(0.0, sent_fresh as f64);
        self.miss = self.lost >= MISS_TOKENS.max(MISS_SHARE * previous.context);
        let same_model = self.request.model == previous.request.model;
        self.idle = self.miss && same_model && self.gap > self.lifetime;
    }

    /// What a token costs when it is sent fresh, over one read from the cache.
    pub fn premium(&self) -> f64 {
        (self.fresh_rate - self.read_rate).max(0.0)
    }

    /// What this request paid for a token of the context that it inherited.
    pub fn inherited_rate(&self) -> f64 {
        if self.miss {
            self.fresh_rate
        } else {
            self.read_rate
        }
    }

    /// Tokens of the reply. Some agents record fewer than its visible text must have taken.
    pub fn reply(&self) -> f64 {
        let visible = f64::from(self.request.reply_chars) / CHARS_PER_TOKEN;
        visible.max(self.request.tokens.output as f64)
    }
}

/// A new token is sent fresh once, and then inherited by every later request.
fn price_carrying(steps: &mut [Step<'_>]) {
    for stretch in steps.chunk_by_mut(|_, next| !next.restart) {
        let mut added = 0.0;
        let mut inherited = 0.0;
        for step in stretch.iter_mut().rev() {
            step.carry_rate = added;
            added = step.fresh_rate + inherited;
            inherited += step.inherited_rate();
        }
    }
}
