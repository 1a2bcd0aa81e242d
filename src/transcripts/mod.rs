//! Reads agents' transcripts into sessions.
//!
//! `sources` finds the files. Its agent's reader turns each into a `log`, which the `cache`
//! keeps. `merge` then counts each request once, whichever files hold it, and prices it.
//! Transcripts hold code, prompts and secrets: they are opened read-only, and no text is kept.

mod cache;
mod counts;
mod expiry;
mod files;
mod gaps;
mod listing;
mod merge;
mod scope;
mod sources;
mod tail;
#[cfg(test)]
mod tests;
mod unread;

// The readers in `agents` are built from these. Nothing else may use them.
pub mod changes;
pub mod draft;
pub mod escapes;
pub mod faults;
pub mod format;
pub mod json;
pub mod log;
pub mod passages;
pub mod records;
pub mod sqlite;
pub mod time;
pub mod warnings;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::cache::Cache;
pub use self::expiry::expiring;
pub use self::files::{FileGroup, Files};
pub use self::gaps::gap_warnings;
pub use self::listing::Listed;
use self::log::Depth;
use self::sources::{Source, Sources};
pub use self::tail::{Tail, read_alone};
pub use self::unread::{cursor_was_used, unread_agents};
pub use crate::agents::cursor::reader::hook::{
    EVENTS as CURSOR_EVENTS, record as record_cursor_event,
};
use crate::config;
use crate::error::{Error, Result};
use crate::ui::Ui;
use crate::usage::{AgentId, Prices, Session};

/// Raise it whenever the same files would give other logs or other sessions.
pub const PARSER_VERSION: u32 = 2;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Read only this one's transcripts.
    pub agent: Option<AgentId>,
    /// Folders of an agent to search beside those that the environment names.
    pub profiles: Vec<(AgentId, PathBuf)>,
    /// More files or folders, each in whatever format its content shows.
    pub extra: Vec<PathBuf>,
    /// A repository's checkouts. Sessions that plainly worked elsewhere are left out.
    pub scope: Option<Vec<PathBuf>>,
    /// Fill in `edits` and `commit_calls`.
    pub evidence: bool,
}

#[derive(Debug, Default)]
pub struct Found<T = Session> {
    /// Sorted by agent, start and id.
    pub sessions: Vec<T>,
    pub warnings: Vec<Error>,
    pub searched: Vec<Searched>,
}

/// A folder where an agent keeps transcripts. It need not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Searched {
    pub agent: AgentId,
    pub folder: PathBuf,
    pub files: usize,
}

pub fn read(options: &Options, prices: &Prices, ui: &Ui) -> Found {
    let _progress = ui.progress("Reading transcripts", None);
    read_all(find(options, prices))
}

/// The files that `read` would read.
pub fn find<'a>(options: &Options, prices: &'a Prices) -> Files<'a> {
    let (sources, cache) = sources_and_cache(options);
    Files::new(sources, cache, options, prices)
}

/// Every session on the machine in totals, which is quicker than to `read` them.
pub fn list(agent: Option<AgentId>, prices: &Prices, ui: &Ui) -> Found<Listed> {
    let options = Options {
        agent,
        ..Options::default()
    };
    let _progress = ui.progress("Reading transcripts", None);
    let (sources, cache) = sources_and_cache(&options);
    listing::list(sources, &cache, prices, std::env::home_dir().as_deref())
}

/// Marks where the files of one session end now. `file` is its own, if the agent has named it.
pub fn mark(options: &Options, id: &str, file: Option<&Path>) -> Tail {
    let (sources, cache) = sources_and_cache(options);
    Tail::mark(sources, &cache, id, file)
}

fn sources_and_cache(options: &Options) -> (Sources, Cache) {
    let cache = Cache::new(config::cache_folder().map(|folder| folder.join("transcripts")));
    let sources = Sources::find(options);
    if options.agent.is_none() {
        cache.prune(&sources.list);
    }
    (sources, cache)
}

fn read_all(mut files: Files) -> Found {
    let groups = files.read_others::<FileGroup>(&mut Vec::new());
    let warnings = files.warnings(groups.iter().map(|(group, _)| group));
    let mut sessions = Vec::from_iter(groups.into_iter().flat_map(|(_, sessions)| sessions));
    sessions.sort_by_cached_key(|it| (it.agent, it.start(), it.id.clone()));
    Found {
        sessions,
        warnings,
        searched: files.searched,
    }
}

/// The logs of those that can be read.
fn load<'a>(
    sources: Vec<&'a Source>,
    cache: &Cache,
    depth: Depth,
    warnings: &mut Vec<Error>,
) -> Vec<merge::File<'a>> {
    let file = |source| Ok(merge::File::new(source, cache.log(source, depth)?));
    // Files differ in size a thousandfold, so they are dealt out one by one.
    let files: Vec<Result<_>> = sources.into_par_iter().with_max_len(1).map(file).collect();
    let readable = |file: Result<_>| file.map_err(|warning| warnings.push(warning)).ok();
    files.into_iter().filter_map(readable).collect()
}
