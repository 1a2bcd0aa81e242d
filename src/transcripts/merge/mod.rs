//! Turns the logs of all files into sessions in which every request counts once.
//!
//! The rules are the same for every agent, and none depends on the order of files:
//! `family` decides which session a conversation belongs to, `copies` which record of a request
//! stands, and `assemble` builds each session from what is left.

mod assemble;
mod copies;
mod counts_apart;
mod family;
mod groups;
mod passages;
mod pricing;
mod totals;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;

use self::family::Family;
pub use self::groups::{ShortKey, independent};
use super::log::{Key, Log, Millis, Name, Place};
use super::sources::Source;
use super::warnings;
use crate::error::Error;
use crate::usage::{AgentId, Prices, Session};

const UNKNOWN_MODEL: &str = "unknown";

pub struct File<'a> {
    pub source: &'a Source,
    agent: AgentId,
    log: Log,
    texts: Vec<OnceLock<Arc<str>>>,
    folders: Vec<OnceLock<Arc<Path>>>,
    undated: OnceLock<Millis>,
    /// By conversation and subagent.
    first_contexts: OnceLock<HashMap<(u32, Option<Key>), u64>>,
}

impl<'a> File<'a> {
    pub fn new(source: &'a Source, log: Log) -> Self {
        Self {
            source,
            agent: source.format.agent,
            texts: vec![OnceLock::new(); log.names.len()],
            folders: vec![OnceLock::new(); log.names.len()],
            undated: OnceLock::new(),
            first_contexts: OnceLock::new(),
            log,
        }
    }

    fn text(&self, name: Name) -> Arc<str> {
        Arc::clone(self.texts[name as usize].get_or_init(|| self.log.name(name).into()))
    }

    fn folder(&self, name: Name) -> Arc<Path> {
        let new = || {
            let text = self.log.name(name);
            Path::new(text.strip_prefix("file://").unwrap_or(text)).into()
        };
        Arc::clone(self.folders[name as usize].get_or_init(new))
    }

    /// A record with no time takes the file's first, or else the file's own.
    fn time(&self, time: Millis) -> Millis {
        let modified =
            || Timestamp::try_from(self.source.path.metadata().ok()?.modified().ok()?).ok();
        let fallback = || {
            let first = self
                .log
                .conversations
                .iter()
                .filter_map(|it| it.first)
                .min();
            first.unwrap_or_else(|| modified().unwrap_or_default().as_millisecond())
        };
        if time == 0 {
            *self.undated.get_or_init(fallback)
        } else {
            time
        }
    }
}

/// Something in a log, with the file that holds it and its conversation's index in the `Family`.
struct Held<'a, T> {
    file: &'a File<'a>,
    member: usize,
    place: &'a Place,
    item: &'a T,
}

impl<T> Clone for Held<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Held<'_, T> {}

impl<T> Held<'_, T> {
    fn time(&self) -> Millis {
        self.file.time(self.place.time)
    }
}

/// The sessions in one of the `independent` groups, and all warnings about its files.
pub fn sessions(files: &[File], prices: &Prices, evidence: bool) -> (Vec<Session>, Vec<Error>) {
    let faults = |file: &File| Vec::from_iter(warnings::of(&file.source.path, &file.log));
    let mut warnings = files.iter().flat_map(faults).collect();
    let family = Family::of(files);
    let shares = copies::share_out(files, &family, &mut warnings).into_iter();
    let assemble = |(root, share)| assemble::session(&family, root, share, prices, evidence);
    (shares.enumerate().filter_map(assemble).collect(), warnings)
}
