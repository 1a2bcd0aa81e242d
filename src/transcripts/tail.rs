//! Reads only what one session's files have gained since they were marked.
//!
//! The cache resumes a file too, but has to load all that it knows of the file first. A tail needs
//! none of that, so its time does not grow with the session.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::cache::{self, Cache};
use super::draft::Draft;
use super::files::Files;
use super::format::{FORMATS, Format};
use super::log::{Conversation, Depth, MarkKind, key};
use super::merge;
use super::records::Position;
use super::sources::{Source, Sources};
use crate::cache::Stamp;
use crate::usage::{AgentId, Prices, Session};

/// Where each file of a session had been read to.
#[derive(Default, Serialize, Deserialize)]
pub struct Tail {
    files: Vec<Marked>,
    /// The session's own file, if it was named and lies in no folder that is searched.
    #[serde(skip)]
    pub stray: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Marked {
    path: PathBuf,
    agent: AgentId,
    conversation: String,
    stamp: Stamp,
    /// `None` for a file that does not grow at its end, such as a database.
    position: Option<Position>,
}

#[derive(Default)]
pub struct Gain {
    /// Only their new parts. A request that was under way at the mark may be here again, and a
    /// subagent may stand as a session of its own.
    pub sessions: Vec<Session>,
    pub bytes: u64,
    /// Something happened that only the whole file can explain, such as a compaction.
    pub is_incomplete: bool,
}

impl Tail {
    /// Marks the present end of the files of the session `id` and of its subagents.
    pub(super) fn mark(mut sources: Sources, cache: &Cache, id: &str, file: Option<&Path>) -> Self {
        let mut tail = Self::default();
        let is_known = |file: &Path| {
            let real = file.canonicalize().ok();
            let mut list = sources.list.iter();
            list.any(|it| {
                it.path.file_name() == file.file_name() && it.path.canonicalize().ok() == real
            })
        };
        if let Some(file) = file.filter(|file| file.is_file() && !is_known(file)) {
            sources.add_extra(file);
            sources.list.iter_mut().for_each(|it| it.lasting = true);
            tail.stray = Some(file.to_owned());
        }
        let is_own = |it: &&Conversation| it.id == id || it.parent.as_deref() == Some(id);
        let mark = |source: &Source| {
            cache
                .outline(source)
                .ok()
                .filter(|it| it.names(key(&[id])))?;
            let stamp = cache::stamp_of(source).ok()?;
            let log = cache.log(source, Depth::Evidence).ok()?;
            Some(Marked {
                path: source.path.clone(),
                agent: source.format.agent,
                conversation: log.conversations.iter().find(is_own)?.id.clone(),
                stamp,
                position: cache.position(source),
            })
        };
        tail.files = sources.list.iter().filter_map(mark).collect();
        tail
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn read(&self, prices: &Prices) -> Gain {
        let mut gain = Gain::default();
        let mut parts = Vec::new();
        for marked in &self.files {
            let Some(format) = FORMATS.iter().find(|it| it.agent == marked.agent) else {
                continue;
            };
            let source = Source {
                path: marked.path.clone(),
                format,
                lasting: true,
            };
            let unread = self.new_subagents(format, &marked.path).into_iter();
            parts.extend(unread.map(|source| (source, marked, Position::default())));
            match (cache::stamp_of(&source), &marked.position) {
                (Ok(stamp), _) if stamp == marked.stamp => {}
                (Ok(stamp), Some(position)) if stamp.may_extend(&marked.stamp) => {
                    parts.push((source, marked, position.without_log()));
                }
                _ => gain.is_incomplete = true,
            }
        }
        let mut files = Vec::new();
        for (source, marked, from) in &mut parts {
            let mut draft = Draft::new(&source.path, Depth::Figures);
            draft.enter(&marked.conversation);
            let start = from.offset;
            match (source.format.read)(&mut draft, std::mem::take(from)) {
                Ok(Some(end)) => gain.bytes += end.offset - start,
                _ => gain.is_incomplete = true,
            }
            // A running total means nothing without all the requests that it covers.
            gain.is_incomplete |= !std::mem::take(&mut draft.log.totals).is_empty();
            let mut marks = draft
                .log
                .marks
                .iter()
                .filter(|it| it.place.subagent.is_none());
            gain.is_incomplete |= marks.any(|mark| matches!(mark.kind, MarkKind::Compaction));
            files.push(merge::File::new(source, draft.log));
        }
        gain.sessions = merge::sessions(&files, prices, false).0;
        gain
    }

    /// The unmarked files in a folder that is named after the session's own file.
    fn new_subagents(&self, format: &'static Format, file: &Path) -> Vec<Source> {
        let mut sources = Sources::default();
        let folder = file.with_extension("");
        if folder.is_dir() {
            sources.search(format, folder);
        }
        let is_marked = |source: &Source| self.files.iter().any(|it| it.path == source.path);
        sources.list.retain(|source| !is_marked(source));
        sources.list
    }
}

/// The sessions in one file, read from its start with no regard to any other file.
pub fn read_alone(file: &Path, prices: &Prices) -> Vec<Session> {
    let mut sources = Sources::default();
    if file.is_file() {
        sources.add_extra(file);
    }
    let files = Files::new(sources, Cache::new(None), &Default::default(), prices);
    super::read_all(files).sessions
}
