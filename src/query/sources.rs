//! Gives sources their names, and adds them up over a report's sessions.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use git2::{Oid, TreeWalkMode, TreeWalkResult};
use rayon::prelude::*;

use super::local_bills::LocalBills;
use super::{Period, Query, Scope, SessionCost, load};
use crate::analysis::{self, Itemised, SessionKey, Snapshot, Work};
use crate::git::Repo;
use crate::ledger::{State, session_hash};
use crate::usage::{SourceId, SourceKind, Usd};

/// Fewer sessions than this say nothing about the team's usual sources.
const MIN_PEERS: usize = 5;
/// A name has a row if it is among so many of its kind, or has this share of the cost.
const LISTED_OF_EACH_KIND: usize = 10;
const LISTED_SHARE: f64 = 0.002;
const TIMELINES: usize = 3;

#[derive(Debug, Default)]
pub struct Sources {
    /// Dearest first. They add up to the report's total.
    pub rows: Vec<SourceCost>,
    /// The team's recent work, to compare shares with. Empty with too little history.
    pub usual: Work,
    /// The dearest sessions of which this machine has the full bill, with what each cost here.
    pub bills: Vec<(SessionKey, Usd, Itemised)>,
}

#[derive(Debug, Clone)]
pub struct SourceCost {
    pub id: SourceId,
    pub usd: Usd,
    pub sessions: usize,
    /// Reads or runs, in the whole of those sessions.
    pub uses: u64,
    /// What those uses added to contexts.
    pub tokens: u64,
}

/// Puts paths where the ledger has a hash, or only a kind.
pub struct SourceNames<'a> {
    repo: &'a Repo,
    local: Option<LocalBills>,
    /// By `session_hash`: each whole session that has a bill here, with its names.
    billed: HashMap<u64, OnceLock<Snapshot>>,
    /// The commit, beside HEAD, in whose tree a hash may be found.
    tip: Option<Oid>,
    paths: OnceCell<HashMap<String, String>>,
}

impl Query<'_> {
    pub fn source_names(&self) -> SourceNames<'_> {
        let commits = self.scope.range.iter().flat_map(|range| &range.commits);
        let newest = commits.max_by_key(|commit| commit.keys.authored);
        let local = (!self.is_published).then(|| LocalBills::of(self.repo));
        let billed = local.iter().flat_map(LocalBills::list);
        SourceNames {
            repo: self.repo,
            billed: billed.map(|(hash, _)| (hash, OnceLock::new())).collect(),
            local,
            tip: newest.and_then(|commit| commit.keys.sha.parse().ok()),
            paths: OnceCell::new(),
        }
    }
}

impl SourceNames<'_> {
    pub fn bill(&self, session: &SessionKey) -> Option<Itemised> {
        self.local.as_ref()?.read(session)
    }

    /// Reads the bills of these sessions on all cores, ahead of `apply`.
    pub fn prepare<'s>(&self, sessions: impl Iterator<Item = &'s Snapshot>) {
        if let Some(local) = self.local.as_ref().filter(|_| !self.billed.is_empty()) {
            let cell = |it: &'s Snapshot| Some((it, self.billed.get(&session_hash(&it.session))?));
            let billed = Vec::from_iter(sessions.filter_map(cell)).into_par_iter();
            billed.for_each(|(session, cell)| {
                cell.get_or_init(|| local.apply(Cow::Borrowed(session)).into_owned());
            });
        }
    }

    /// A borrowed session must be the whole of it. The result may hold private paths: show it, but
    /// never store or send it.
    pub fn apply<'s>(&'s self, mut session: Cow<'s, Snapshot>) -> Cow<'s, Snapshot> {
        let has_keys = (session.sources.iter()).any(|used| analysis::is_file_key(&used.id.name));
        if let Some(local) = self.local.as_ref().filter(|_| !self.billed.is_empty())
            && let Some(cell) = self.billed.get(&session_hash(&session.session))
        {
            session = match session {
                Cow::Borrowed(_) => {
                    Cow::Borrowed(cell.get_or_init(|| local.apply(session).into_owned()))
                }
                Cow::Owned(_) => local.apply(session),
            };
        }
        if has_keys {
            let paths = self.paths.get_or_init(|| self.paths_by_key());
            session.to_mut().rename_sources(|id| with_path(id, paths));
        }
        session
    }

    /// Puts paths in place of the hashes in a sum of sessions.
    pub fn name_files(&self, work: &mut Work) {
        if work
            .sources
            .keys()
            .any(|id| analysis::is_file_key(&id.name))
        {
            let paths = self.paths.get_or_init(|| self.paths_by_key());
            for (id, usd) in std::mem::take(&mut work.sources) {
                *work.sources.entry(with_path(&id, paths)).or_default() += usd;
            }
        }
    }

    /// The sum of these sessions, if they are enough to say what is usual.
    pub fn usual<'s>(&self, peers: impl Iterator<Item = Cow<'s, Snapshot>>) -> Work {
        let mut usual = Work::default();
        let mut count = 0;
        for peer in peers {
            let peer = self.apply(peer);
            peer.segments.iter().for_each(|it| usual += &it.work);
            count += 1;
        }
        match count >= MIN_PEERS {
            true => usual,
            false => Work::default(),
        }
    }

    fn paths_by_key(&self) -> HashMap<String, String> {
        let repo = self.repo.raw();
        let commits = self.repo.resolve("HEAD").into_iter().chain(self.tip);
        let mut paths = HashMap::new();
        for tree in commits.filter_map(|id| repo.find_commit(id).ok()?.tree().ok()) {
            // A partial clone may lack a folder, whose files then stay unnamed.
            let _ = tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
                let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
                paths.insert(analysis::file_key(&path), path);
                TreeWalkResult::Ok
            });
        }
        paths
    }

    /// `named` are the snapshots behind `sessions`, with their names applied.
    pub(super) fn sum_up(
        &self,
        state: &State,
        named: &[&Snapshot],
        sessions: &[SessionCost],
        scope: &Scope,
    ) -> Sources {
        let named: HashMap<_, _> = named.iter().map(|it| (&it.session, *it)).collect();
        let parts = sessions.iter();
        let parts = parts.filter_map(|it| Some((*named.get(&it.key)?, &it.work)));
        let is_own = |peer: &Snapshot| sessions.iter().any(|it| it.key == peer.session);
        let until = Period {
            since: None,
            until: scope.as_of(),
        };
        let peers = load::last_sessions_of(state, until);
        let peers = peers.into_iter();
        let with_bill =
            |it: &SessionCost| Some((it.key.clone(), it.work.usd(), self.bill(&it.key)?));
        Sources {
            rows: SourceCost::of(&Vec::from_iter(parts)),
            usual: self.usual(peers.filter(|peer| scope.range.is_none() || !is_own(peer))),
            bills: sessions
                .iter()
                .filter_map(with_bill)
                .take(TIMELINES)
                .collect(),
        }
    }
}

impl SourceCost {
    /// Dearest first, from each session and the part of its work that counts. The cheap names of
    /// a kind that has many are one row.
    pub fn of(parts: &[(&Snapshot, &Work)]) -> Vec<Self> {
        let listed = worth_listing(&parts.iter().map(|(_, work)| *work).sum::<Work>());
        let mut rows: BTreeMap<SourceId, Self> = BTreeMap::new();
        for (session, work) in parts {
            let uses: HashMap<_, _> = session.sources.iter().map(|it| (&it.id, it)).collect();
            let mut counted = HashSet::new();
            for (id, &usd) in work.sources.iter().filter(|(_, usd)| !usd.is_zero()) {
                let row_id = listed.get(id).cloned().unwrap_or(id.kind.rest());
                let row = rows.entry(row_id.clone()).or_insert_with_key(|id| Self {
                    id: id.clone(),
                    usd: Usd::ZERO,
                    sessions: 0,
                    uses: 0,
                    tokens: 0,
                });
                row.usd += usd;
                row.sessions += usize::from(counted.insert(row_id));
                let (uses, tokens) = match uses.get(id) {
                    Some(used) => (used.uses, used.tokens),
                    None if id.kind == SourceKind::Output => (work.requests, work.tokens.output),
                    None => (0, 0),
                };
                row.uses = row.uses.saturating_add(uses);
                row.tokens = row.tokens.saturating_add(tokens);
            }
        }
        let mut rows = Vec::from_iter(rows.into_values());
        rows.sort_by_key(|row| -row.usd);
        rows
    }

    /// The mean size of one use.
    pub fn usual_tokens(&self) -> Option<u64> {
        self.tokens.checked_div(self.uses)
    }
}

fn with_path(id: &SourceId, paths: &HashMap<String, String>) -> SourceId {
    match paths.get(&*id.name) {
        Some(path) => id.kind.named(path.as_str()),
        None if analysis::is_file_key(&id.name) => id.kind.rest(),
        None => id.clone(),
    }
}

fn worth_listing(work: &Work) -> HashSet<SourceId> {
    let mut ranked = Vec::from_iter(work.sources.iter().filter(|(id, _)| id.is_named()));
    ranked.sort_by_key(|&(id, &usd)| (id.kind, -usd));
    let kinds = ranked.chunk_by(|a, b| a.0.kind == b.0.kind);
    let ranked = kinds.flat_map(|kind| kind.iter().enumerate());
    let listed = ranked.filter(|(rank, (_, usd))| {
        *rank < LISTED_OF_EACH_KIND || usd.dollars() >= LISTED_SHARE * work.usd().dollars()
    });
    listed.map(|(_, (id, _))| SourceId::clone(id)).collect()
}
