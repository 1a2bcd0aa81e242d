//! Adds whatever an agent's own running totals hold beyond the requests that it wrote down.
//!
//! A total is written when a run ends, so what it adds is booked at that time and stays there
//! when the session goes on. Where it is unclear what a total covers, nothing is added.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;

use super::copies::Share;
use super::pricing::Pricer;
use super::{Held, UNKNOWN_MODEL};
use crate::transcripts::log::{Total, key};
use crate::transcripts::time::timestamp;
use crate::usage::{
    Cost, Extras, Request, RequestKind, Session, StatedCost, Thread, Tokens, Usd, apportion,
    plain_model_id,
};

/// By plain model id. The empty id stands for all models together.
type Sums = BTreeMap<String, Sum>;

#[derive(Default, Clone)]
struct Sum {
    name: Option<Arc<str>>,
    tokens: Tokens,
    web_searches: u64,
    usd: Option<Usd>,
}

/// The session's requests are priced and in order, and stay so.
pub fn add_remainders(session: &mut Session, share: &Share, pricer: &mut Pricer) {
    let mut totals = share.totals.clone();
    totals.sort_by_key(|total| (total.time(), total.place.record));
    if share.has_copies {
        let first = session.requests.first().map(|request| request.time);
        totals.retain(|total| first.is_some_and(|first| timestamp(total.time()) >= first));
    }
    let same_counter = |a: &Held<Total>, b: &Held<Total>| {
        let starts = a.item.started.zip(b.item.started);
        starts.is_none_or(|(one, other)| one == other)
    };
    let mut period = Timestamp::MIN..Timestamp::MIN;
    for counter in totals.chunk_by(same_counter) {
        period = period.end..end_of_run(session, &counter[0]);
        let inherited = inherited(&counter[0], &counted(session, &period), share);
        let mut own = Sums::new();
        for total in counter {
            period.end = end_of_run(session, total);
            session.is_provisional |= period.end == Timestamp::MAX && !is_dated(total);
            own = beyond(stated(total), &inherited);
            add_missing(session, total, &own, &period, pricer);
            session.requests.sort_by_key(|request| request.time);
        }
        let ours = counted(session, &period);
        session
            .stated
            .extend(own.into_iter().filter_map(|(model, sum)| {
                Some(StatedCost {
                    model: sum.name?,
                    theirs: sum.usd?,
                    ours: ours.get(&model)?.usd?,
                })
            }));
    }
}

/// A CI job's output has no times, so its total is taken to cover the whole session.
fn is_dated(total: &Held<Total>) -> bool {
    total.place.time != 0 && total.file.source.lasting
}

/// When the next run began. Until then, a subagent's request may be later than the total's time.
fn end_of_run(session: &Session, total: &Held<Total>) -> Timestamp {
    let time = timestamp(total.time());
    let requests = session.requests.iter();
    let main = requests.filter(|request| request.thread == Thread::Main);
    let times = main
        .map(|it| it.time)
        .chain(session.prompts.iter().copied());
    let next = times.filter(|&it| it > time && is_dated(total)).min();
    next.unwrap_or(Timestamp::MAX)
}

fn stated(total: &Held<Total>) -> Sums {
    let mut sums = Sums::new();
    for part in &total.item.models {
        let name = part.model.map(|model| total.file.text(model));
        let id = name.as_deref().map(plain_model_id).unwrap_or_default();
        let sum = sums.entry(id).or_default();
        sum.name = sum.name.take().or(name);
        sum.add(part.tokens, part.web_searches, part.stated);
    }
    sums
}

fn counted(session: &Session, period: &Range<Timestamp>) -> Sums {
    // Where a total is the only record of the replies' input, it is of the replies alone.
    let is_of_replies = (session.requests.iter()).any(|it| it.kind == RequestKind::Sum);
    let mut sums = Sums::new();
    for run in session.requests.chunk_by(|a, b| a.model == b.model) {
        let covered = run.iter().filter(|request| {
            period.contains(&request.time) && !(is_of_replies && request.kind == RequestKind::Side)
        });
        let mut covered = covered.peekable();
        if covered.peek().is_some() {
            let sum = sums.entry(plain_model_id(&run[0].model)).or_default();
            covered
                .for_each(|it| sum.add(it.tokens, it.extras.web_searches, Some(it.cost.total())));
        }
    }
    sums
}

impl Sum {
    fn add(&mut self, tokens: Tokens, web_searches: u64, usd: Option<Usd>) {
        self.tokens += tokens;
        self.web_searches = self.web_searches.saturating_add(web_searches);
        self.usd = self.usd.into_iter().chain(usd).reduce(|a, b| a + b);
    }
}

fn beyond(mut sums: Sums, other: &Sums) -> Sums {
    for (model, sum) in &mut sums {
        let parts = other.iter().filter(|it| model.is_empty() || it.0 == model);
        for (_, part) in parts {
            sum.tokens = sum.tokens.beyond(&part.tokens);
            sum.web_searches = sum.web_searches.saturating_sub(part.web_searches);
            sum.usd = sum.usd.zip(part.usd).map(|(whole, part)| whole - part);
        }
    }
    sums
}

/// A fork's counter goes on from its parent's. This is the part of `first` that is the parent's:
/// the largest earlier total that leaves room for the fork's own requests.
fn inherited(first: &Held<Total>, counted: &Sums, share: &Share) -> Sums {
    let others = share.others_totals.iter();
    let earlier: Vec<Sums> = others
        .filter(|other| other.item.started == first.item.started && other.time() < first.time())
        .map(stated)
        .collect();
    if earlier.is_empty() && !share.has_copies {
        return Sums::new();
    }
    let mut room = beyond(stated(first), counted);
    let size = |sums: &Sums| sums.values().map(|sum| sum.tokens.total()).sum::<u64>();
    let fitting = earlier.into_iter();
    let fitting = fitting.filter(|parent| size(&beyond(parent.clone(), &room)) == 0);
    fitting.max_by_key(size).unwrap_or_else(|| {
        room.values_mut().for_each(|sum| sum.usd = None);
        room
    })
}

fn add_missing(
    session: &mut Session,
    total: &Held<Total>,
    own: &Sums,
    period: &Range<Timestamp>,
    pricer: &mut Pricer,
) {
    let counted = counted(session, period);
    // If a request's model has no total, the totals call it something else, such as an ARN.
    let names_agree =
        (counted.iter()).all(|(model, sum)| own.contains_key(model) || sum.tokens.context() == 0);
    // A search is booked to the reply that asked for it, which may be another model's.
    let searches = |sums: &Sums| sums.values().map(|sum| sum.web_searches).sum::<u64>();
    let mut searches_left = searches(own).saturating_sub(searches(&counted));

    for (model, mut missing) in beyond(own.clone(), &counted) {
        missing.web_searches = missing.web_searches.min(searches_left);
        searches_left -= missing.web_searches;
        if missing.tokens == Tokens::default() && missing.web_searches == 0 {
            continue;
        }
        let runs = session.requests.chunk_by_mut(|a, b| a.model == b.model);
        let runs = runs.filter(|run| model.is_empty() || plain_model_id(&run[0].model) == model);
        let mut covered = Vec::from_iter(runs.flatten().filter(|it| period.contains(&it.time)));
        let lacks_input =
            |it: &&mut Request| it.kind == RequestKind::Sum && it.tokens.context() == 0;
        if covered.iter().any(lacks_input) {
            covered.retain(lacks_input);
        } else if missing.tokens.context() == 0 && !covered.is_empty() {
            covered.drain(..covered.len() - 1);
        } else {
            if names_agree || !covered.is_empty() {
                let mut request = remainder(session, total, missing);
                pricer.price(&mut request);
                session.requests.push(request);
            }
            continue;
        }
        covered[0].extras.web_searches += missing.web_searches;
        share_evenly(missing.tokens, &mut covered);
        covered.into_iter().for_each(|it| pricer.price(it));
    }
}

fn share_evenly(tokens: Tokens, requests: &mut [&mut Request]) {
    let weights = vec![1; requests.len()];
    let mut share = |count: u64, bucket: fn(&mut Tokens) -> &mut u64| {
        for (request, part) in requests.iter_mut().zip(apportion(count, &weights)) {
            *bucket(&mut request.tokens) += part;
        }
    };
    share(tokens.input, |it| &mut it.input);
    share(tokens.output, |it| &mut it.output);
    share(tokens.cache_read, |it| &mut it.cache_read);
    share(tokens.cache_write_5m, |it| &mut it.cache_write_5m);
    share(tokens.cache_write_1h, |it| &mut it.cache_write_1h);
}

fn remainder(session: &Session, total: &Held<Total>, missing: Sum) -> Request {
    let Held { file, place, .. } = total;
    let model = missing.name.unwrap_or_else(|| UNKNOWN_MODEL.into());
    Request {
        id: key(&[&session.id, &model, &place.time.to_string()]),
        time: timestamp(total.time()),
        thread: Thread::Main,
        kind: RequestKind::Remainder,
        model,
        folder: place.folder.map(|folder| file.folder(folder)),
        branch: place.branch.map(|branch| file.text(branch)),
        tokens: missing.tokens,
        extras: Extras {
            web_searches: missing.web_searches,
            ..Extras::default()
        },
        rates: None,
        cost: Cost::default(),
        prose_chars: 0,
        reply_chars: 0,
        reasoning: Default::default(),
        passages: Vec::new(),
        first_context: 0,
        failed: false,
        tools: Vec::new(),
    }
}
