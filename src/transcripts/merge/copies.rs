//! Finds the records that tell of the same request or event, and gives each to one session.

use std::collections::{HashMap, HashSet};

use super::family::Family;
use super::{File, Held};
use crate::error::Error;
use crate::text;
use crate::transcripts::log::{Copies, Key, Mark, MarkKind, Millis, Request, Total, key};
use crate::usage::Thread;

/// History is copied into a fork in one burst. No model answers within this time of it.
const BURST: Millis = 1000;

/// One request, out of all its records.
pub struct Merged<'a> {
    /// Says whose it is, and when and where it was made.
    pub owner: Held<'a, Request>,
    /// Has the best token counts.
    pub counts: Held<'a, Request>,
    /// The records other than `owner`, which may know of more tool calls.
    pub others: Vec<Held<'a, Request>>,
    /// It has counts and no reply, in a session whose other counts have theirs.
    pub is_side: bool,
}

/// What is one session's own.
#[derive(Default)]
pub struct Share<'a> {
    pub requests: Vec<Merged<'a>>,
    pub marks: Vec<Held<'a, Mark>>,
    pub totals: Vec<Held<'a, Total>>,
    /// The totals that other sessions took from the same counters.
    pub others_totals: Vec<Held<'a, Total>>,
    /// Its files also hold requests that are another session's.
    pub has_copies: bool,
}

/// A share for each member of the family. Only those of roots hold anything.
pub fn share_out<'a>(
    files: &'a [File],
    family: &Family<'a>,
    warnings: &mut Vec<Error>,
) -> Vec<Share<'a>> {
    let mut requests = family.gather(files, |log| &log.requests, |it| &it.place);
    let mut marks = family.gather(files, |log| &log.marks, |it| &it.place);
    drop_found_subagents(&mut marks, &requests, family);
    let replays = leading_runs(&requests, family, warnings);
    if !replays.is_empty() {
        let is_own = |file, member, record| {
            let end = replays.get(&(std::ptr::from_ref(file), member));
            end.is_none_or(|&end| record > end)
        };
        requests.retain(|it| is_own(it.file, it.member, it.place.record));
        marks.retain(|it| is_own(it.file, it.member, it.place.record));
    }

    let mut shares: Vec<Share> = family.members.iter().map(|_| Share::default()).collect();
    let root = |member: usize| family.members[member].root;
    let mut merged = Vec::with_capacity(requests.len());
    for_each_group(
        &requests,
        |it| it.key,
        |group| match group.len() > 1 && group.iter().any(|it| it.item.may_share_key) {
            true => merged.extend(
                tell_apart(group, family)
                    .iter()
                    .flat_map(|it| merge(it, family)),
            ),
            false => merged.extend(merge(group, family)),
        },
    );
    drop_lookalikes(&mut merged, family);
    for request in merged {
        let owner = root(request.owner.member);
        for copy in request.others.iter().filter(|it| root(it.member) != owner) {
            shares[root(copy.member)].has_copies = true;
        }
        shares[owner].requests.push(request);
    }
    for_each_group(
        &marks,
        |it| it.key,
        |group| {
            if let Some(&mark) = group.iter().min_by_key(|it| claim(it, family)) {
                shares[root(mark.member)].marks.push(mark);
            }
        },
    );
    let totals = family.gather(files, |log| &log.totals, |it| &it.place);
    for &total in &totals {
        shares[root(total.member)].totals.push(total);
    }
    for (index, share) in shares.iter_mut().enumerate() {
        let counters: HashSet<_> = share
            .totals
            .iter()
            .filter_map(|it| it.item.started)
            .collect();
        let others = totals.iter().filter(|it| root(it.member) != index);
        if !counters.is_empty() {
            let is_shared =
                |it: &&Held<Total>| it.item.started.is_some_and(|it| counters.contains(&it));
            share.others_totals = others.filter(is_shared).copied().collect();
        }
    }
    shares
}

/// Leaves only those marks of a subagent's start for which no record of the subagent exists.
fn drop_found_subagents(marks: &mut Vec<Held<Mark>>, requests: &[Held<Request>], family: &Family) {
    let is_start = |mark: &Held<Mark>| matches!(mark.item.kind, MarkKind::Subagent);
    if marks.iter().any(is_start) {
        let read = family.members.iter().filter(|it| it.began.is_some());
        let found: HashSet<Key> = (requests.iter().filter_map(|it| it.place.subagent))
            .chain(read.map(|member| key(&[member.id])))
            .collect();
        marks.retain(|mark| !is_start(mark) || !found.contains(&mark.item.key));
    }
}

/// Splits records with one key into requests. A copy keeps its context or its time, and the
/// reader has already told apart those of one thread.
fn tell_apart<'a>(group: &[Held<'a, Request>], family: &Family) -> Vec<Vec<Held<'a, Request>>> {
    let is_same = |a: &Held<Request>, b: &Held<Request>| {
        a.item.tokens.context() == b.item.tokens.context()
            || a.time() == b.time()
            || (a.member, a.place.subagent) == (b.member, b.place.subagent)
    };
    let mut records = group.to_vec();
    records.sort_by_key(|it| claim(it, family));
    let mut requests: Vec<Vec<_>> = Vec::new();
    for record in records {
        match requests.iter_mut().find(|it| is_same(&it[0], &record)) {
            Some(copies) => copies.push(record),
            None => requests.push(vec![record]),
        }
    }
    requests
}

/// Visits together the items of one agent that have one key.
fn for_each_group<'a, T>(
    items: &[Held<'a, T>],
    key: fn(&T) -> Key,
    mut visit: impl FnMut(&[Held<'a, T>]),
) {
    // Sorting bare numbers is several times faster than following a reference in each comparison.
    let group_of = |it: &Held<T>| key(it.item) ^ it.file.agent.seed();
    let mut order: Vec<(Key, usize)> = items.iter().map(group_of).zip(0..).collect();
    order.sort_unstable();
    let mut group = Vec::new();
    for same in order.chunk_by(|a, b| a.0 == b.0) {
        group.clear();
        group.extend(same.iter().map(|&(_, index)| items[index]));
        visit(&group);
    }
}

/// The least claim is the best: the main thread before a side question, then where the record
/// first appeared, then the conversation that began first, then the one that ended first.
fn claim<T>(held: &Held<T>, family: &Family) -> impl Ord + use<T> {
    let member = &family.members[held.member];
    let aside = (family.thread(held) != Thread::Main, held.place.quoted);
    let age = (
        held.time(),
        member.began,
        member.last.min(member.first_total),
        member.last,
    );
    (
        aside,
        age,
        held.member,
        held.place.subagent,
        held.place.record,
    )
}

fn merge<'a>(group: &[Held<'a, Request>], family: &Family) -> Option<Merged<'a>> {
    if let &[only] = group {
        return Some(Merged {
            owner: only,
            counts: only,
            others: Vec::new(),
            is_side: false,
        });
    }
    let mut others = group.to_vec();
    others.sort_by_key(|it| claim(it, family));
    // Output grows while a reply streams, so the most is the latest.
    let counts = *others.iter().rev().max_by_key(|it| {
        let request = it.item;
        let is_main = family.thread(it) == Thread::Main;
        let size = (request.tokens.output, request.tokens.context());
        (request.is_billed(), !it.file.log.superseded, is_main, size)
    })?;
    let owner = others.remove(0);
    Some(Merged {
        owner,
        counts,
        others,
        is_side: false,
    })
}

/// Drops the requests that were copied from another conversation under a new key.
fn drop_lookalikes(requests: &mut Vec<Merged>, family: &Family) {
    let likeness = |it: &Merged| Some((it.owner.file.agent, it.counts.item.likeness?));
    let mut originals: HashMap<_, Held<Request>> = HashMap::new();
    for request in requests.iter() {
        if let Some(likeness) = likeness(request) {
            let best = originals.entry(likeness).or_insert(request.owner);
            if claim(&request.owner, family) < claim(best, family) {
                *best = request.owner;
            }
        }
    }
    requests.retain(|request| {
        let member = request.owner.member;
        let original = likeness(request).and_then(|likeness| originals.get(&likeness));
        let copies = family.members[member].copies;
        !matches!(copies, Copies::SameLikeness | Copies::SameKeyOrLikeness)
            || original.is_none_or(|original| original.member == member)
    });
}

/// For each file and conversation that starts with a replay, the record where the replay ends.
fn leading_runs<'a>(
    requests: &[Held<'a, Request>],
    family: &Family,
    warnings: &mut Vec<Error>,
) -> HashMap<(*const File<'a>, usize), u32> {
    let mut times: HashMap<(usize, Key), Millis> = HashMap::new();
    for request in requests {
        if let Some(likeness) = request.item.likeness
            && family.members[request.member].copies == Copies::LeadingRun
        {
            let first = times
                .entry((request.member, likeness))
                .or_insert(Millis::MAX);
            *first = request.time().min(*first);
        }
    }
    let mut ends = HashMap::new();
    for run in requests.chunk_by(|a, b| std::ptr::eq(a.file, b.file) && a.member == b.member) {
        let file = run[0].file;
        let index = run[0].member;
        let member = &family.members[index];
        let (Some(source), Copies::LeadingRun) = (member.source, member.copies) else {
            continue;
        };
        let source_is_gone = family.members[source].began.is_none();
        let forked = member.began.unwrap_or(0);
        let mut burst_end = forked + BURST;
        let is_replayed = |request: &&Held<Request>| {
            if source_is_gone {
                let in_burst = request.time() < burst_end;
                burst_end = burst_end.max(request.time() + BURST);
                return in_burst;
            }
            // What the source did after the fork cannot have been copied.
            let in_time = |&time: &Millis| time < forked + BURST || time == request.time();
            let original = |ancestor| times.get(&(ancestor, request.item.likeness?));
            family.lineage(source).filter_map(original).any(in_time)
        };
        let billed = run.iter().filter(|request| request.item.is_billed());
        let replayed: Vec<_> = billed.take_while(is_replayed).collect();
        if let Some(last) = replayed.last() {
            ends.insert((std::ptr::from_ref(file), index), last.place.record);
            if source_is_gone {
                warnings.push(approximate(file, replayed.len()));
            }
        }
    }
    ends
}

fn approximate(file: &File, requests: usize) -> Error {
    let requests = text::count(requests, "request");
    let cause = format!("its parent session is gone; took {requests} for copies by their times");
    Error::new("transcript.approximate", cause)
        .in_file(&file.source.path)
        .with_hint("its cost is approximate; restore the parent's file to make it exact")
}
