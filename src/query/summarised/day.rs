//! What the sessions that began on one day add to a report. It is kept in local state.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::analysis::{Profile, SessionKey, Snapshot, Source, Work};
use crate::cache::{Entry, Stamp};
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{Index, IndexedDay, Ledger, session_hash};
use crate::link::{Attribution, CommitKeys};
use crate::points::Verdict;
use crate::query::{Fallback, LocalBills, SettledLinks, gaps};
use crate::usage::{AgentId, Tokens, Usd, day_of};

#[derive(Default, Serialize, Deserialize)]
pub struct DaySummary {
    /// Each by its `session_hash`, in order of start and then of key.
    pub sessions: Vec<(u64, Profile)>,
    /// By the day of the work, as `Work::pack` gives it. Files are still named by their hash.
    pub work: Vec<(Date, AgentId, Vec<u8>)>,
    pub unattributed: Usd,
    pub changes: Vec<ChangeSummary>,
    pub users: BTreeSet<String>,
    pub prices: BTreeSet<String>,
    /// Each model with no price, and its tokens as JSON.
    unpriced: Vec<(String, String)>,
    pub counted_sessions: usize,
    pub coarse_sessions: usize,
    pub limits: Vec<(AgentId, u64, f64)>,
}

#[derive(Serialize, Deserialize)]
pub struct ChangeSummary {
    pub commits: Vec<CommitKeys>,
    /// Places in the day's `sessions`.
    pub sessions: Vec<u32>,
    pub usd: Usd,
    pub requests: u64,
    pub is_unsure: bool,
}

/// A day's summary, and in a file of its own, the whole work of each of its changes.
struct Entries {
    summary: Entry,
    works: Entry,
}

/// The summaries of every day of a ledger. A day is named by its place in the index.
pub struct Summaries<'a> {
    repo: &'a Repo,
    ledger: &'a Ledger<'a>,
    index: &'a Index,
    entries: Vec<Entries>,
}

impl<'a> Summaries<'a> {
    pub fn new(repo: &'a Repo, ledger: &'a Ledger<'a>, index: &'a Index) -> Self {
        let bills = LocalBills::of(repo).list();
        let bills =
            HashMap::from_iter(bills.map(|(hash, path)| (hash, Stamp::of(&path, &[]).ok())));
        let entries = |day: &IndexedDay| {
            let bills = Vec::from_iter(day.sessions.iter().filter_map(|it| bills.get(it)));
            let inputs = (index.inputs(day), bills);
            Entries {
                summary: repo.cached(&format!("{}.summary", day.day), &inputs),
                works: repo.cached(&format!("{}.work", day.day), &inputs),
            }
        };
        Self {
            entries: index.days.iter().map(entries).collect(),
            repo,
            ledger,
            index,
        }
    }

    /// Hands each day's summary to `visit`, oldest first. It holds only a few at a time.
    pub fn each(&self, mut visit: impl FnMut(usize, DaySummary) -> Result<()>) -> Result<()> {
        let mut first = 0;
        for batch in IndexedDay::batches(&self.index.days) {
            let places = first..first + batch.len();
            first = places.end;
            let entries = self.entries[places.clone()].par_iter();
            let mut known: Vec<Option<DaySummary>> = entries.map(|it| it.summary.read()).collect();
            let new = Vec::from_iter(
                places
                    .clone()
                    .filter(|it| known[it - places.start].is_none()),
            );
            for (place, (summary, _)) in new.iter().zip(self.make(&new)?) {
                known[place - places.start] = Some(summary);
            }
            (places.zip(known.into_iter().flatten()))
                .try_for_each(|(place, it)| visit(place, it))?;
        }
        Ok(())
    }

    /// A day's summary, and the work of each of its changes as `Work::pack` gives it.
    pub fn with_works(&self, place: usize) -> Result<(DaySummary, Vec<Vec<u8>>)> {
        let Entries { summary, works } = &self.entries[place];
        match summary.read().zip(works.read()) {
            Some(both) => Ok(both),
            None => Ok(self.make(&[place])?.pop().unwrap_or_default()),
        }
    }

    fn make(&self, places: &[usize]) -> Result<Vec<(DaySummary, Vec<Vec<u8>>)>> {
        let days = Vec::from_iter(places.iter().map(|&it| &self.index.days[it]));
        let state = self.index.load(self.ledger, &days)?;
        let settled = SettledLinks::new(&state, &Fallback::embedded());
        let bills = LocalBills::of(self.repo);
        let entries = &self.entries;
        let make = |(&place, sessions): (&usize, Vec<&Snapshot>)| {
            tracing::debug!(sessions = sessions.len(), "summarising a day");
            let named = Vec::from_iter(
                sessions
                    .into_iter()
                    .map(|it| bills.apply(Cow::Borrowed(it))),
            );
            let mut sessions = Vec::from_iter(named.iter().map(AsRef::as_ref));
            sessions.sort_by_key(|it| (it.start, &it.session));
            let attribution = settled.attribute(&sessions);
            let summary = DaySummary::of(&sessions, &attribution);
            let works = Vec::from_iter(attribution.changes.iter().map(|change| {
                let mut work: Work = change.shares.iter().map(|share| &share.work).sum();
                // Advice rests on whole days.
                work.savings.clear();
                work.pack()
            }));
            entries[place].works.write(&works);
            entries[place].summary.write(&summary);
            (summary, works)
        };
        let sessions = IndexedDay::sessions_in(&days, &state);
        Ok(places.par_iter().zip(sessions).map(make).collect())
    }
}

impl DaySummary {
    fn of(sessions: &[&Snapshot], attribution: &Attribution) -> Self {
        let mut summary = Self {
            unattributed: attribution.unattributed.values().map(Work::usd).sum(),
            ..Self::default()
        };
        let places: HashMap<&SessionKey, u32> =
            sessions.iter().map(|it| &it.session).zip(0..).collect();
        for change in &attribution.changes {
            let shares = || change.shares.iter();
            summary.changes.push(ChangeSummary {
                commits: change.commits.clone(),
                sessions: shares().map(|share| places[&share.session]).collect(),
                usd: shares().map(|share| share.work.usd()).sum(),
                requests: shares()
                    .map(|it| it.work.requests)
                    .fold(0, u64::saturating_add),
                is_unsure: shares().any(|share| Verdict::of(share.p) == Verdict::Unsure),
            });
        }

        let mut work: BTreeMap<(Date, AgentId), Work> = BTreeMap::new();
        for session in sessions {
            let agent = session.session.agent;
            (summary.sessions).push((session_hash(&session.session), Profile::of(session)));
            for segment in &session.segments {
                *work.entry((day_of(segment.end), agent)).or_default() += &segment.work;
            }
            summary.users.extend(session.user.clone());
        }
        let pack = |((day, agent), work): (_, Work)| (day, agent, work.pack());
        summary.work = work.into_iter().map(pack).collect();

        // A session that has moved to another repository leaves a row with nothing in it.
        let counted = Vec::from_iter(
            sessions
                .iter()
                .copied()
                .filter(|it| !it.segments.is_empty()),
        );
        summary.counted_sessions = counted.len();
        for session in &counted {
            match session.source {
                Source::Analyze => summary.coarse_sessions += 1,
                Source::Transcript => summary.prices.extend([session.prices.clone()]),
            }
            let limits = session.limits.iter();
            (summary.limits)
                .extend(limits.map(|&(minutes, used)| (session.session.agent, minutes, used)));
        }
        let as_json = |(model, tokens): (&str, Tokens)| {
            (
                model.to_owned(),
                serde_json::to_string(&tokens).unwrap_or_default(),
            )
        };
        summary.unpriced = gaps::unpriced_tokens(&counted).map(as_json).collect();
        summary
    }

    pub fn unpriced(&self) -> impl Iterator<Item = (String, Tokens)> {
        let models = self.unpriced.iter();
        models.map(|(model, json)| {
            (
                model.clone(),
                serde_json::from_str(json).unwrap_or_default(),
            )
        })
    }
}
