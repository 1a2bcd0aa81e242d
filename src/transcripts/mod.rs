//! Reads agents' transcripts into sessions.
//!
//! `sources` finds the files. One of the `readers` turns each into a `log`, which the `cache`
//! keeps. `merge` then counts each request once, whichever files hold it, and prices it.
//! Transcripts hold code, prompts and secrets: they are opened read-only, and no text is kept.

mod cache;
mod changes;
mod draft;
mod escapes;
mod expiry;
mod faults;
mod json;
mod log;
mod merge;
mod prices;
mod readers;
mod records;
mod scope;
mod sources;
mod stamp;
#[cfg(test)]
mod tests;
mod time;

use std::path::PathBuf;

use rayon::prelude::*;

use self::cache::Cache;
pub use self::expiry::expiring;
use self::log::Depth;
pub use self::prices::prices;
use self::scope::Scope;
use self::sources::{Source, Sources};
use crate::config;
use crate::error::Error;
use crate::ui::Ui;
use crate::usage::{Harness, Prices, Session};

/// Raise it whenever the same files would give other logs or other sessions.
pub const PARSER_VERSION: u32 = 1;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Read only this one's transcripts.
    pub harness: Option<Harness>,
    /// More files or folders, each in whatever format its content shows.
    pub extra: Vec<PathBuf>,
    /// A repository's checkouts. Sessions that plainly worked elsewhere are left out.
    pub scope: Option<Vec<PathBuf>>,
    /// Fill in `edits` and `commit_calls`.
    pub evidence: bool,
}

#[derive(Debug, Default)]
pub struct Found {
    /// Sorted by harness, start and id.
    pub sessions: Vec<Session>,
    pub warnings: Vec<Error>,
    pub searched: Vec<Searched>,
}

/// A folder where a harness keeps transcripts. It need not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Searched {
    pub harness: Harness,
    pub folder: PathBuf,
    pub files: usize,
}

pub fn read(options: &Options, prices: &Prices, ui: &Ui) -> Found {
    let cache = Cache::new(config::cache_folder().map(|folder| folder.join("transcripts")));
    let sources = Sources::find(options);
    if options.harness.is_none() {
        cache.prune(&sources.list);
    }
    read_sources(sources, &cache, options, prices, ui)
}

fn read_sources(
    sources: Sources,
    cache: &Cache,
    options: &Options,
    prices: &Prices,
    ui: &Ui,
) -> Found {
    let Sources {
        mut list,
        searched,
        mut warnings,
    } = sources;
    let progress = ui.progress("Reading transcripts", None);
    let mut scope = options.scope.as_deref().map(Scope::new);
    if let Some(scope) = &mut scope {
        // A file that cannot be outlined is kept, and warned about below.
        let outline = |source: &Source| match source.lasting {
            true => cache.outline(source).unwrap_or_default(),
            false => Default::default(),
        };
        let outlines: Vec<_> = list.par_iter().map(outline).collect();
        let mut selected = scope.select(&outlines).into_iter();
        list.retain(|_| selected.next() == Some(true));
    }

    let depth = if options.evidence {
        Depth::Evidence
    } else {
        Depth::Figures
    };
    let each_alone = list.par_iter().with_max_len(1);
    let logs: Vec<_> = each_alone.map(|source| cache.log(source, depth)).collect();
    let mut files = Vec::with_capacity(logs.len());
    for (source, log) in list.iter().zip(logs) {
        match log {
            Ok(log) => {
                warnings.extend(faults::warnings(&source.path, &log));
                files.push(merge::File::new(source, log));
            }
            Err(warning) => warnings.push(warning),
        }
    }

    let mut sessions = merge::sessions(&files, prices, options.evidence, &mut warnings);
    if let Some(scope) = &mut scope {
        sessions.retain(|session| scope.may_own(session));
    }
    progress.finish_and_clear();
    Found {
        sessions,
        warnings: faults::abridge(warnings),
        searched,
    }
}
