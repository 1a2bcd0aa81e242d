//! Decides which sessions are this repository's. Another's must never enter its ledger.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::comparison::Comparison;
use super::footprint::Footprint;
use super::places::{Place, Places};
use super::timeline::Timeline;
use crate::analysis::{RequestId, SessionKey};
use crate::config::{Config, expand_home};
use crate::digest::sha256_hex;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{Ledger, Partition, State};
use crate::link::{self, ImpactRow};
use crate::usage::{Request, Session, Summary, day_of};

/// A session with no folder here needs this many of its lines in our commits, and a quarter of
/// all that it wrote: a licence or a lock file is the same in many repositories.
const MIN_LINES_HERE: u64 = 5;
/// Only lines in links at least this likely count towards that.
const MIN_PROBABILITY: f64 = 0.7;
/// How many of a project's commits are looked for before it is taken for another repository.
const COMMITS_TRIED: usize = 20;

/// The folders that are, or were, checkouts of this repository.
pub fn checkouts(repo: &Repo, config: &Config) -> Vec<PathBuf> {
    Places::new(repo, config).checkouts().to_vec()
}

/// A hash of the settings by which a folder is taken for this repository's.
pub fn surroundings(repo: &Repo, config: &Config) -> u64 {
    let places = Places::new(repo, config);
    crate::cache::key((places.checkouts(), BTreeSet::from_iter(places.addresses())))
}

#[derive(Default)]
pub struct Selection {
    /// One that also worked in another repository is cut down to its part, if it has any.
    pub sessions: Vec<Session>,
    pub divisions: BTreeMap<SessionKey, Division>,
    /// The sessions that are left out until a commit shows that they worked here.
    pub unproven: Vec<Footprint>,
}

/// What a session did for other repositories, as far as this machine can still tell.
#[derive(Default)]
pub struct Division {
    /// The requests that served another repository.
    pub elsewhere: Vec<RequestId>,
    /// Those of them that may have seemed ours, until a later edit showed what they led to.
    pub moved: Vec<RequestId>,
    /// A folder that it worked in is gone, so an earlier run knew better whose its requests are.
    pub has_lost_folder: bool,
}

/// Picks this repository's sessions.
pub fn select(
    repo: &Repo,
    config: &Config,
    ledger: &Ledger,
    state: &mut State,
    sessions: Vec<Session>,
) -> Result<Vec<Session>> {
    Ok(divide(repo, config, ledger, state, sessions)?.sessions)
}

/// Like `select`, and also says what was left to other repositories.
pub fn divide(
    repo: &Repo,
    config: &Config,
    ledger: &Ledger,
    state: &mut State,
    mut sessions: Vec<Session>,
) -> Result<Selection> {
    let places = Places::new(repo, config);
    sessions.iter_mut().for_each(root_commit_folders);
    let mut claims = Vec::new();
    for session in &sessions {
        let claim = claim(session, &places);
        let may_have_been_ours = match claim {
            Claim::Ours => false,
            Claim::OnEvidence => true,
            Claim::Others => session.folders.first().is_some_and(|it| !it.exists()),
        };
        let was_ours = may_have_been_ours && is_recorded(session, ledger, state)?;
        claims.push(if was_ours { Claim::Ours } else { claim });
    }
    let doubtful: Vec<usize> = (0..sessions.len())
        .filter(|&i| claims[i] == Claim::OnEvidence)
        .collect();
    let tried: Vec<&Session> = doubtful.iter().map(|&index| &sessions[index]).collect();
    let footprints = Vec::from_iter(tried.iter().map(|it| Footprint::of(it, repo)));
    let proven = match tried.is_empty() {
        true => BTreeSet::new(),
        false => {
            let timeline = Timeline::load(repo, config, &Vec::from_iter(&footprints))?;
            proven(&Comparison::new(repo, &places, &timeline, &tried))
        }
    };
    let unproven = (0..).zip(footprints).filter(|it| !proven.contains(&it.0));
    let mut selection = Selection {
        unproven: unproven.map(|(_, footprint)| footprint).collect(),
        ..Selection::default()
    };
    let proven: HashSet<usize> = proven.into_iter().map(|index| doubtful[index]).collect();

    let mut ours = (0..)
        .zip(claims)
        .map(|(index, claim)| claim == Claim::Ours || proven.contains(&index));
    sessions.retain(|_| ours.next() == Some(true));
    for mut session in sessions {
        let day = day_of(session.start());
        let division = keep_our_part(&mut session, &places);
        selection
            .divisions
            .insert(SessionKey::of(&session), division);
        match session.requests.is_empty() {
            true => ledger.load(state, [Partition::Day(day)])?,
            false => selection.sessions.push(session),
        }
    }
    Ok(selection)
}

fn is_recorded(session: &Session, ledger: &Ledger, state: &mut State) -> Result<bool> {
    ledger.load(state, [Partition::Day(day_of(session.start()))])?;
    let key = SessionKey::of(session).to_string();
    Ok(state.sessions.get(&key).is_some())
}

/// Makes the folders of the session's commits absolute, while it still has all its requests.
fn root_commit_folders(session: &mut Session) {
    let requests = &session.requests;
    for call in &mut session.commit_calls {
        let earlier = &requests[..requests.partition_point(|request| request.time <= call.time)];
        let caller = earlier.iter().rfind(|request| !request.tools.is_empty());
        let start = caller.and_then(|request| request.folder.as_deref());
        for folder in call.folders.iter_mut().flatten() {
            *folder = start.unwrap_or(Path::new("")).join(expand_home(folder));
        }
    }
}

/// When and where the session edited or committed.
fn edits_and_commits(session: &Session) -> impl Iterator<Item = (Timestamp, &Path)> {
    let edits = session.edits.iter().map(|edit| (edit.time, &*edit.path));
    edits.chain(session.commit_calls.iter().flat_map(|call| {
        let folders = call.folders.iter().flatten();
        folders.map(|folder| (call.time, folder.as_path()))
    }))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    Ours,
    OnEvidence,
    Others,
}

fn claim(session: &Session, places: &Places) -> Claim {
    let is_ours = |path: &Path| matches!(places.of(path), Place::Ours(_));
    let is_others = |path: &Path| matches!(places.of(path), Place::Other(_));
    let is_around = |path: &Path| matches!(places.of(path), Place::Around(_)) && path.exists();
    let edited = || session.edits.iter().map(|edit| &*edit.path);
    let first = session.folders.first();
    let hashed = |root: &PathBuf| Some(sha256_hex(root.as_os_str().as_encoded_bytes(), 64));
    if first.is_some_and(|folder| is_ours(folder))
        || (session.folder_hash.is_some()
            && places
                .checkouts()
                .iter()
                .any(|root| hashed(root) == session.folder_hash))
    {
        return Claim::Ours;
    }

    let came_here = session.folders.iter().any(|folder| is_ours(folder));
    if first.is_some_and(|f| is_others(f)) {
        return match (
            came_here && edited().any(is_ours),
            came_here && !session.commit_calls.is_empty(),
        ) {
            (true, _) => Claim::Ours,
            (false, true) => Claim::OnEvidence,
            (false, false) => Claim::Others,
        };
    }
    let only_here = came_here
        && !session
            .folders
            .iter()
            .map(|f| &**f)
            .chain(edited())
            .any(|path| is_others(path) || is_around(path));
    if only_here || edits_and_commits(session).any(|(_, path)| is_ours(path)) {
        Claim::Ours
    } else if !session.commit_calls.is_empty() || edited().any(|path| !path.exists()) {
        Claim::OnEvidence
    } else {
        Claim::Others
    }
}

/// The sessions that plainly made commits of this repository.
fn proven(comparison: &Comparison<'_>) -> BTreeSet<usize> {
    let mut proven = BTreeSet::new();
    let mut lines_here = vec![0; comparison.sessions.len()];
    for change in 0..comparison.changes.len() {
        for session in comparison.candidates(change) {
            let evidence = comparison.evidence(session, change);
            let wrote_some = evidence.lines_from_session > 0;
            if evidence.recorded
                || comparison.printed(session, change)
                || (evidence.committed_by_session && wrote_some)
            {
                proven.insert(session);
            } else if link::probability(&evidence) >= MIN_PROBABILITY {
                lines_here[session] += evidence.lines_from_session;
            }
        }
    }
    for (index, session) in comparison.sessions.iter().enumerate() {
        let written: HashSet<&u64> = session.edits.iter().flat_map(|edit| &edit.added).collect();
        if lines_here[index] >= MIN_LINES_HERE.max(written.len() as u64 / 4) {
            proven.insert(index);
        }
    }
    proven
}

/// Drops the requests that served another repository, so that no ledger counts them twice: those
/// made in it, and those made around it that led to an edit or a commit there. Clones of one
/// repository share a ledger, so each keeps the whole session.
fn keep_our_part(session: &mut Session, places: &Places) -> Division {
    let edited_in = session.edits.iter().filter_map(|edit| edit.path.parent());
    let folders = session.folders.iter().map(|folder| &**folder);
    let calls = session.commit_calls.iter();
    let committed_in = calls.flat_map(|call| call.folders.iter().flatten().map(PathBuf::as_path));
    let folders: HashSet<&Path> = folders.chain(edited_in).chain(committed_in).collect();
    let is_lost = |folder: &&Path| places.of(folder) == Place::Outside && !folder.exists();
    let mut division = Division {
        has_lost_folder: folders.iter().any(is_lost),
        ..Division::default()
    };

    let placed = edits_and_commits(session).map(|(time, path)| (time, places.of(path)));
    let mut anchors: Vec<(Timestamp, Place)> = placed
        .filter(|(_, place)| *place != Place::Outside)
        .collect();
    anchors.sort_by_key(|&(time, _)| time);
    let started_in = session.folders.first().map(|folder| places.of(folder));
    let mut others: Vec<&Place> = anchors.iter().map(|(_, place)| place).collect();
    others.extend(&started_in);
    others.retain(|place| matches!(place, Place::Other(_) | Place::Around(_)));
    others.dedup();
    if others.is_empty() {
        return division;
    }

    let made_in = |request: &Request| request.folder.as_deref().map(|folder| places.of(folder));
    let is_ours = |request: &Request| {
        let next = anchors.get(anchors.partition_point(|(done, _)| *done < request.time));
        let led_to = next.or(anchors.last()).map(|(_, place)| place);
        match made_in(request) {
            Some(Place::Ours(_) | Place::Clone(_)) => {
                !matches!(led_to, Some(Place::Other(root)) if places.surround(root))
            }
            Some(place @ Place::Other(_)) => !others.contains(&&place),
            _ => !matches!(led_to, Some(Place::Other(_) | Place::Around(_))),
        }
    };
    let requests = &session.requests;
    session.prompts.retain(|&prompt| {
        let reply = requests.get(requests.partition_point(|request| request.time < prompt));
        reply.is_some_and(is_ours)
    });
    for request in session.requests.extract_if(.., |request| !is_ours(request)) {
        let id = RequestId::of(&request);
        division.elsewhere.push(id);
        // A folder that another repository has taken over does not take our requests with it.
        if !division.has_lost_folder && !matches!(made_in(&request), Some(Place::Other(_))) {
            division.moved.push(id);
        }
    }
    division
}

/// Whether a row of an analyze stage is this repository's. `impact` holds all of that stage's rows.
pub fn is_ours(repo: &Repo, config: &Config, session: &Summary, impact: &[ImpactRow]) -> bool {
    let places = Places::new(repo, config);
    let has_commits = |wanted: &dyn Fn(&&ImpactRow) -> bool| {
        let commits = impact.iter().filter(wanted).flat_map(|row| &row.commits);
        commits
            .take(COMMITS_TRIED)
            .any(|commit| repo.commit_by_id(&commit.sha).is_some())
    };
    let made_commits =
        || has_commits(&|row| row.agent == session.agent && row.session_id == session.session_id);
    match &session.repo {
        Some(folder) => match places.of(&expand_home(Path::new(folder))) {
            Place::Ours(_) => true,
            Place::Other(_) | Place::Clone(_) => false,
            Place::Around(_) | Place::Outside => made_commits(),
        },
        None => {
            let mut names = places
                .checkouts()
                .iter()
                .filter_map(|root| root.file_name());
            names.any(|name| *name == *session.project)
                || has_commits(&|row| row.repo_label == session.project)
                || made_commits()
        }
    }
}
