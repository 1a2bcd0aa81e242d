//! Finds the commits that a session's own `git commit` made.

use std::collections::{BTreeMap, HashMap};

use git2::Oid;
use jiff::{SignedDuration, Timestamp};

use super::changes::Change;
use super::overlap::Overlap;
use super::places::{Place, Places};
use super::waits::CLOCK_SKEW;
use crate::git::{Commit, Repo};
use crate::usage::{CommitCall, Session, fingerprint};

/// Git's clock has whole seconds.
const SLACK: SignedDuration = SignedDuration::from_secs(2);
/// A person who stops the agent's command may still commit with its message this much later.
const MESSAGE_REUSED: SignedDuration = SignedDuration::from_mins(30);
/// How long a command with no result yet is taken to run: hooks may be slow.
const STILL_RUNNING: SignedDuration = SignedDuration::from_mins(10);

/// A commit this near to a command's start or end is the command's, with no other sign.
const PROMPTLY: SignedDuration = SignedDuration::from_mins(1);

/// Carrying another session's commit through a rebase does not make it one's own, with fewer than
/// one in this many of its lines.
const MINOR_PART: usize = 20;

pub struct OwnCommits {
    /// For each change, the sessions that committed it, and when each last did.
    pub by_change: Vec<BTreeMap<usize, Timestamp>>,
    /// For each session, when it made commits that are gone, as after a squash.
    pub vanished: Vec<Vec<Timestamp>>,
}

pub fn find(
    repo: &Repo,
    places: &Places,
    sessions: &[&Session],
    changes: &[Change],
    overlaps: &[BTreeMap<usize, Overlap>],
) -> OwnCommits {
    let index = Index::new(changes);
    let mut own = OwnCommits {
        by_change: vec![BTreeMap::new(); changes.len()],
        vanished: vec![Vec::new(); sessions.len()],
    };
    for (number, session) in sessions.iter().enumerate() {
        let edited = |change: usize| {
            let overlap = overlaps[change].get(&number);
            overlap.is_some_and(|overlap| overlap.files > 0 || !overlap.lines.is_empty())
        };
        for call in &session.commit_calls {
            let made = index.made_by(call, repo, places, &edited);
            if made.is_empty() && !call.printed.is_empty() && may_have_run_here(call, places) {
                own.vanished[number].extend(call.finished);
            }
            for change in made {
                if !(call.continues && is_mostly_others(&overlaps[change], number)) {
                    own.by_change[change].insert(number, call.time);
                }
            }
        }
    }
    own
}

/// Whether the session has next to no part in a commit that other sessions wrote.
fn is_mostly_others(overlaps: &BTreeMap<usize, Overlap>, session: usize) -> bool {
    let all: usize = overlaps.values().map(|overlap| overlap.lines.len()).sum();
    let own = overlaps.get(&session).map_or(0, |it| it.lines.len());
    (own + 1) * MINOR_PART < all
}

/// Changes, by what a call may show of them.
#[derive(Default)]
struct Index<'a> {
    by_id: HashMap<Oid, usize>,
    by_subject: HashMap<u64, Vec<(usize, &'a Commit)>>,
    /// Sorted. The flag tells an author time from a commit time.
    by_time: Vec<(Timestamp, bool, usize)>,
}

impl<'a> Index<'a> {
    fn new(changes: &'a [Change]) -> Self {
        let mut index = Self::default();
        for (number, change) in changes.iter().enumerate() {
            for copy in &change.copies {
                let subject = fingerprint::subject(&copy.subject);
                index
                    .by_subject
                    .entry(subject)
                    .or_default()
                    .push((number, copy));
                index.by_id.insert(copy.id, number);
                index.by_time.push((copy.committed, false, number));
            }
            index.by_time.push((change.authored(), true, number));
        }
        index.by_time.sort_unstable();
        index
    }

    /// A printed id is proof. A subject or a time may be a person's, so in a doubtful case it
    /// counts only for a change that holds something which the session `edited`.
    fn made_by(
        &self,
        call: &CommitCall,
        repo: &Repo,
        places: &Places,
        edited: &dyn Fn(usize) -> bool,
    ) -> Vec<usize> {
        let printed = call.printed.iter().filter_map(|id| repo.commit_by_id(id));
        let printed: Vec<Oid> = printed.map(|commit| commit.id()).collect();
        let known = printed.iter().filter_map(|id| self.by_id.get(id));
        let mut made: Vec<usize> = known.copied().collect();
        if printed.is_empty() && ran_elsewhere(call, places) {
            return made;
        }

        // The printed commit may since have been rewritten, or the command may still be running.
        if made.len() < call.printed.len().max(1) {
            for subject in &call.subjects {
                let alike = self.by_subject.get(subject).into_iter().flatten();
                let fitting = alike.filter(|&&(change, commit)| {
                    has_message_of(
                        commit,
                        call,
                        if edited(change) { CLOCK_SKEW } else { SLACK },
                    ) && (!printed.is_empty() || came_from(commit, call) || edited(change))
                });
                let nearest =
                    fitting.min_by_key(|(_, c)| c.keys.authored.duration_since(call.time).abs());
                made.extend(nearest.map(|&(change, _)| change));
            }
        }
        // The message came from a file or a variable, or an amend kept the old one.
        let maybe_here = may_have_run_here(call, places);
        if call.repeats && !call.failed && call.finished.is_some() {
            let all = self.during(call, !call.amends).map(|(_, change)| change);
            made.extend(all.filter(|&change| maybe_here || edited(change)));
        }
        if made.is_empty() && call.printed.is_empty() && !call.failed {
            let is_prompt = |time: Timestamp| {
                let mut ends = call.finished.into_iter().chain([call.time]);
                maybe_here && ends.any(|end| time.duration_since(end).abs() <= PROMPTLY)
            };
            let likely = || self.during(call, !call.amends);
            // A plain commit that ends a cherry-pick keeps the author time too.
            let mut any = likely().chain(self.during(call, false));
            let with_edits = any.find(|&(_, change)| edited(change));
            let found = with_edits.or_else(|| likely().find(|&(time, _)| is_prompt(time)));
            made.extend(found.map(|(_, change)| change));
        }
        made
    }

    /// The changes with an author time, or else with a commit time, at which the command ran.
    fn during(
        &self,
        call: &CommitCall,
        by_author_time: bool,
    ) -> impl Iterator<Item = (Timestamp, usize)> {
        let ran = match call.finished {
            // It would be known by its subject.
            None if !call.subjects.is_empty() => SignedDuration::MIN,
            _ => running_time(call),
        };
        let is_earlier =
            |&(time, ..): &(Timestamp, bool, usize)| call.time.duration_since(time) >= SLACK;
        self.by_time[self.by_time.partition_point(is_earlier)..]
            .iter()
            .take_while(move |(time, ..)| time.duration_since(call.time) < ran)
            .filter(move |&&(_, is_author_time, _)| is_author_time == by_author_time)
            .map(|&(time, _, change)| (time, change))
    }
}

fn ran_elsewhere(call: &CommitCall, places: &Places) -> bool {
    ran_only(call, places, |place| {
        matches!(place, Place::Other(_) | Place::Around(_))
    })
}

fn may_have_run_here(call: &CommitCall, places: &Places) -> bool {
    !ran_only(call, places, |place| {
        !matches!(place, Place::Ours(_) | Place::Clone(_))
    })
}

fn ran_only(call: &CommitCall, places: &Places, fits: fn(Place) -> bool) -> bool {
    let mut folders = call.folders.iter().map(Option::as_deref);
    folders.all(|folder| folder.is_some_and(|f| f.has_root() && fits(places.of(f))))
}

fn running_time(call: &CommitCall) -> SignedDuration {
    call.finished
        .map_or(STILL_RUNNING, |end| end.duration_since(call.time) + SLACK)
}

/// Whether the call itself made a commit that has its message, though it printed no id of ours.
/// An id that a rebase has done away with looks like another repository's, so the time decides.
fn came_from(commit: &Commit, call: &CommitCall) -> bool {
    match (call.printed.is_empty(), call.amends) {
        (true, _) if call.failed => false,
        (quiet, true) => quiet,
        (_, false) => commit.keys.authored.duration_since(call.time) < running_time(call),
    }
}

/// Whether a commit with the call's subject was made at a time that fits the call, if git's clock
/// is at most `skew` behind.
fn has_message_of(commit: &Commit, call: &CommitCall, skew: SignedDuration) -> bool {
    if call.amends {
        return commit.keys.authored <= call.time
            && call.time.duration_since(commit.committed) < SLACK;
    }
    let authored = commit.keys.authored;
    call.time.duration_since(authored) < skew
        && authored.duration_since(call.finished.unwrap_or(call.time)) <= MESSAGE_REUSED
}
