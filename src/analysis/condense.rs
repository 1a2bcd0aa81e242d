//! Turns a session into its snapshot. This is the last place that sees single requests.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;

use super::trace::{MILLION, Step, Trace};
use super::work::Handover;
use super::{
    Coverage, ModelUse, Segment, SessionKey, SmallMap, Snapshot, Source, Work, advice, names,
};
use crate::usage::{
    AgentId, McpUse, Prices, Request, RequestKind, Session, Summary, Thread, Usd, day_of,
};

/// Names a request in the ledger: 12 hex digits of its id, which is already a hash.
pub fn mark(request_id: u64) -> String {
    format!("{:012x}", request_id & 0xffff_ffff_ffff)
}

/// A run of the main thread's requests on one branch.
pub struct BranchRun<'a> {
    pub branch: &'a str,
    pub first: Timestamp,
    pub last: Timestamp,
}

impl<'a> BranchRun<'a> {
    pub fn all(session: &'a Session) -> Vec<Self> {
        let mut runs: Vec<Self> = Vec::new();
        for request in session.requests.iter().filter(|r| r.thread == Thread::Main) {
            match (request.branch.as_deref(), runs.last_mut()) {
                (Some(branch), Some(run)) if run.branch == branch => run.last = request.time,
                (Some(branch), _) => runs.push(Self {
                    branch,
                    first: request.time,
                    last: request.time,
                }),
                (None, _) => {}
            }
        }
        runs
    }
}

impl Snapshot {
    /// The session, cut after each of `cuts`, where it leaves a branch, and at each UTC midnight.
    pub fn of(
        session: &Session,
        cuts: &[Timestamp],
        prices: &Prices,
        user: Option<String>,
        parser: u32,
    ) -> Self {
        let summary = Summary::of(session);
        let trace = Trace::of(session);
        let mut snapshot = Self {
            session: SessionKey::of(session),
            source: Source::Transcript,
            records: session.records,
            parser,
            prices: prices.version().to_owned(),
            cost_basis: summary.cost_basis,
            user,
            start: session.start(),
            end: session.end(),
            marks: marks(session),
            coverage: Coverage::of(session),
            active_minutes: summary.active_minutes,
            observed: Some(advice::Observed::of(session, &trace, prices)),
            errors: summary.errors,
            retries: summary.retries,
            models: models(session.requests.iter().map(model_use)),
            tools: tools(&summary.tools),
            mcp: servers(&summary.mcp),
            sources: Vec::new(),
            limits: session.notes.limits.clone().into_iter().collect(),
            segments: segments(session, &trace, cuts, prices),
        };
        if session.agent.profile().counts_whole_turns {
            let ceilings = advice::ceilings(&summary, &snapshot.work(), prices);
            if let Some(last) = snapshot.segments.last_mut() {
                last.work.savings = ceilings.into();
            }
        }
        snapshot.price_unpriced(prices);
        snapshot
    }

    /// This, and a snapshot of only what the same session did after its end.
    pub fn continued_by(&self, mut later: Self) -> Self {
        for segment in &mut later.segments {
            segment.work.handover = Handover::default();
        }
        let used = self.models.iter().chain(&later.models);
        let observed = [self.observed.clone(), later.observed.take()].into_iter();
        let mut limits = BTreeMap::from_iter(self.limits.iter().copied());
        for &(minutes, percent) in &later.limits {
            let highest = limits.entry(minutes).or_default();
            *highest = highest.max(percent);
        }
        let mut whole = Self {
            start: self.start,
            observed: observed.flatten().reduce(advice::Observed::followed_by),
            limits: limits.into_iter().collect(),
            marks: [&self.marks[..], &later.marks].concat(),
            active_minutes: self.active_minutes + later.active_minutes,
            errors: self.errors + later.errors,
            retries: self.retries + later.retries,
            models: models(used.map(|(name, used)| (name.as_str(), used.clone()))),
            tools: tools(self.tools.iter().chain(&later.tools)),
            mcp: servers(self.mcp.iter().chain(&later.mcp)),
            segments: [&self.segments[..], &later.segments].concat(),
            sources: [&self.sources[..], &later.sources].concat(),
            ..later
        };
        whole.pack_sources();
        whole
    }
}

fn segments(
    session: &Session,
    trace: &Trace<'_>,
    cuts: &[Timestamp],
    prices: &Prices,
) -> Vec<Segment> {
    let runs = BranchRun::all(session);
    let departures = runs.iter().rev().skip(1).map(|run| run.last);
    let mut segments = Segments::new(departures.chain(cuts.iter().copied()).collect());
    for &time in &session.prompts {
        segments.at(time).prompts += 1;
    }
    let mut priced = session.requests.iter().filter(|it| it.rates.is_some());
    let first_model = priced.next().map(|request| &request.model);
    let has_several_models = priced.any(|request| Some(&request.model) != first_model);
    for request in &session.requests {
        let segment = segments.holding(request.time);
        add_request(&mut segment.work, request);
        if request.rates.is_none() {
            segment.note_unpriced(request);
        } else if has_several_models {
            let model = names::model(&request.model).to_owned();
            *segment.work.models.entry(model).or_default() += request.cost.total();
        }
    }
    for step in trace.threads().flatten() {
        add_step(segments.at(step.request.time), step, session.agent);
    }
    for (id, tally) in advice::replay(session, trace, prices) {
        for (time, saving) in tally.savings() {
            let savings = &mut segments.at(time).savings;
            *savings.entry(id.to_owned()).or_default() += saving;
        }
    }
    segments.at(session.start()).handover = handover(&trace.main).unwrap_or_default();
    for segment in segments.by_place.values_mut() {
        let run = runs
            .iter()
            .find(|run| segment.end <= run.last)
            .or(runs.last());
        segment.branch = run.map(|run| super::branch_key(run.branch));
    }
    segments.by_place.into_values().collect()
}

struct Segments {
    cuts: Vec<Timestamp>,
    /// By the number of earlier cuts, and the day.
    by_place: BTreeMap<(usize, Date), Segment>,
}

impl Segments {
    fn new(mut cuts: Vec<Timestamp>) -> Self {
        cuts.sort_unstable();
        let by_place = BTreeMap::new();
        Self { cuts, by_place }
    }

    fn at(&mut self, time: Timestamp) -> &mut Work {
        &mut self.holding(time).work
    }

    /// The segment that holds `time`, which then ends no earlier.
    fn holding(&mut self, time: Timestamp) -> &mut Segment {
        let place = (self.cuts.partition_point(|&cut| cut < time), day_of(time));
        let segment = self.by_place.entry(place).or_insert_with(|| Segment {
            end: time,
            branch: None,
            work: Work::default(),
            unpriced: Vec::new(),
            sources: Vec::new(),
        });
        segment.end = segment.end.max(time);
        segment
    }
}

fn add_request(work: &mut Work, request: &Request) {
    work.requests += 1;
    work.tokens += request.tokens;
    work.cost += request.cost;
    match (request.rates, request.thread) {
        (None, _) => work.unpriced_requests += 1,
        (Some(_), Thread::Subagent(_)) => work.subagents += request.cost.total(),
        (Some(rates), Thread::Main) => work.drivers.add(1, &request.tokens, &rates),
    }
}

fn add_step(work: &mut Work, step: &Step<'_>, agent: AgentId) {
    if agent.profile().undercounts_output {
        let unrecorded = step.reply() - step.request.tokens.output as f64;
        work.unrecorded_output += Usd::from_dollars(unrecorded * step.output_rate);
    }
    if step.miss && step.request.thread == Thread::Main {
        let rewrite = Usd::from_dollars(step.lost * step.premium());
        work.drivers.rewrites += rewrite;
        if step.idle {
            work.drivers.idle_rewrites += rewrite;
            work.drivers.breaks += 1;
        }
    }
}

fn marks(session: &Session) -> Vec<String> {
    let requests = session.requests.iter();
    // A copy of the session has no record of the calls beside the conversation.
    let is_copied = |it: &&Request| matches!(it.kind, RequestKind::Reply | RequestKind::Sum);
    let main = requests
        .filter(is_copied)
        .filter(|it| it.thread == Thread::Main);
    let turn = |time| session.prompts.partition_point(|&prompt| prompt <= time);
    let last_of_turn: BTreeMap<usize, u64> = main.map(|r| (turn(r.time), r.id)).collect();
    last_of_turn.into_values().map(mark).collect()
}

fn handover(main: &[Step<'_>]) -> Option<Handover> {
    let first = main.first()?;
    let last = main.last()?;
    let stretch = main.chunk_by(|_, next| !next.restart).next()?;
    let carry: f64 = stretch.iter().map(Step::inherited_rate).sum();
    let uncached = first.context - first.request.tokens.cache_read as f64;
    Some(Handover {
        startup: Usd::from_dollars(uncached * first.premium()),
        carry: Usd::from_dollars(carry * MILLION),
        left: (last.context - first.context) as u64,
    })
}

fn model_use(request: &Request) -> (&str, ModelUse) {
    let used = ModelUse {
        requests: 1,
        tokens: request.tokens,
        usd: request.rates.map(|_| request.cost.total()),
    };
    (&request.model, used)
}

pub(super) fn models<'a>(
    uses: impl Iterator<Item = (&'a str, ModelUse)>,
) -> SmallMap<String, ModelUse> {
    names::bounded(
        uses.map(|(id, used)| (names::model(id), used)),
        |used| (used.usd, used.requests),
        |sum, used| {
            sum.requests = sum.requests.saturating_add(used.requests);
            sum.tokens += used.tokens;
            sum.usd = sum.usd.into_iter().chain(used.usd).reduce(|a, b| a + b);
        },
    )
}

pub(super) fn tools<'a>(
    tools: impl IntoIterator<Item = (&'a String, &'a u64)>,
) -> SmallMap<String, u64> {
    let tools = tools.into_iter();
    names::bounded(
        tools.map(|(name, &calls)| (names::plain(name), calls)),
        |&calls| calls,
        |sum, calls| *sum = sum.saturating_add(calls),
    )
}

pub(super) fn servers<'a>(
    servers: impl IntoIterator<Item = (&'a String, &'a McpUse)>,
) -> SmallMap<String, McpUse> {
    let servers = servers.into_iter();
    names::bounded(
        servers.map(|(name, &used)| (names::plain(name), used)),
        |used| used.calls,
        |sum, used| {
            sum.calls = sum.calls.saturating_add(used.calls);
            sum.errors = sum.errors.saturating_add(used.errors);
        },
    )
}
