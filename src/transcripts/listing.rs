//! The machine's sessions in totals, without going over every request again.
//!
//! The rows of each independent group of files are remembered. They stand until one of those
//! files changes, or until a file that did change has a key in common with them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::{self, Cache};
use super::log::Depth;
use super::merge::{self, File, ShortKey};
use super::sources::{Source, Sources};
use super::{Found, load, warnings};
use crate::cache::Stamp;
use crate::error::Error;
use crate::usage::{Gaps, Prices, Session, Summary, Tokens};

/// What a list needs of a session.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub summary: Summary,
    pub folder: Option<PathBuf>,
    /// By model.
    pub unpriced: BTreeMap<String, Tokens>,
    pub gaps: Gaps,
    pub title: Option<String>,
}

impl Listed {
    pub fn of(session: &Session, home: Option<&Path>) -> Self {
        let mut unpriced = BTreeMap::<String, Tokens>::new();
        for request in session.requests.iter().filter(|it| it.rates.is_none()) {
            *unpriced.entry(request.model.to_string()).or_default() += request.tokens;
        }
        Self {
            summary: Summary {
                project: Summary::project(session, home),
                ..Summary::of(session)
            },
            folder: session.folders.first().map(|folder| folder.to_path_buf()),
            unpriced,
            gaps: session.gaps,
            title: session.notes.title.as_deref().map(str::to_owned),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Group {
    /// Each file's `Source::id`, and its stamp from before it was read.
    files: Vec<(u64, Stamp)>,
    keys: Vec<ShortKey>,
    /// A list of `Listed`, as JSON: a summary has fields that come and go.
    rows: String,
}

pub fn list(
    sources: Sources,
    cache: &Cache,
    prices: &Prices,
    home: Option<&Path>,
) -> Found<Listed> {
    let Sources {
        list,
        searched,
        mut warnings,
    } = sources;
    let settings = format!("{prices:?} {home:?}");
    let stamp = |source: &Source| Some((source.id(), cache::stamp_of(source).ok()?));
    let stamps: HashMap<u64, Stamp> = list.iter().filter_map(stamp).collect();
    let mut standing: Vec<Group> = cache.recall(&settings).unwrap_or_default();
    let recalled = standing.len();
    standing.retain(|group| {
        group
            .files
            .iter()
            .all(|(id, it)| stamps.get(id) == Some(it))
    });

    let covered = ids(&standing);
    let changed = list.iter().filter(|source| !covered.contains(&source.id()));
    let mut files = load(changed.collect(), cache, Depth::Figures, &mut warnings);
    let keys: HashSet<ShortKey> = match standing.is_empty() {
        true => HashSet::default(),
        false => files.iter().flat_map(File::keys).collect(),
    };
    let shares_a_key = |group: &mut Group| group.keys.iter().any(|it| keys.contains(it));
    let touched = ids(&Vec::from_iter(standing.extract_if(.., shares_a_key)));
    let touched = list.iter().filter(|source| touched.contains(&source.id()));
    files.extend(load(
        touched.collect(),
        cache,
        Depth::Figures,
        &mut warnings,
    ));
    files.sort_by_key(|file| &file.source.path);

    let rows_of = |group: &Group| serde_json::from_str::<Vec<Listed>>(&group.rows);
    let (mut sessions, merged): (Vec<Listed>, Vec<_>) = rayon::join(
        || {
            standing
                .par_iter()
                .flat_map_iter(|it| rows_of(it).unwrap_or_default())
                .collect()
        },
        || {
            let groups = merge::independent(files).into_par_iter();
            groups
                .map(|files| summarise(&files, &stamps, prices, home))
                .collect()
        },
    );
    let kept = standing.len();
    for (rows, more, group) in merged {
        sessions.extend(rows);
        warnings.extend(more);
        standing.extend(group);
    }
    if kept != recalled || kept != standing.len() {
        cache.remember(&settings, &standing);
    }
    sessions.sort_by_cached_key(|Listed { summary: it, .. }| {
        (it.agent, it.start, it.session_id.clone())
    });
    Found {
        sessions,
        warnings: warnings::abridge(warnings),
        searched,
    }
}

fn ids(groups: &[Group]) -> BTreeSet<u64> {
    let files = groups.iter().flat_map(|group| &group.files);
    files.map(|(id, _)| *id).collect()
}

/// A group that gives a warning is not remembered, so that every run gives it.
fn summarise(
    files: &[File],
    stamps: &HashMap<u64, Stamp>,
    prices: &Prices,
    home: Option<&Path>,
) -> (Vec<Listed>, Vec<Error>, Option<Group>) {
    let (sessions, warnings) = merge::sessions(files, prices, false);
    let rows = Vec::from_iter(sessions.iter().map(|session| Listed::of(session, home)));
    let stamped = |file: &File| Some((file.source.id(), stamps.get(&file.source.id())?.clone()));
    let group = || {
        Some(Group {
            files: files.iter().map(stamped).collect::<Option<_>>()?,
            keys: files.iter().flat_map(File::keys).collect(),
            rows: serde_json::to_string(&rows).ok()?,
        })
    };
    let group = warnings.is_empty().then(group).flatten();
    (rows, warnings, group)
}
