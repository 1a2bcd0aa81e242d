//! Gives each passage to the request that first held it.

use std::collections::{BTreeMap, HashMap};

use super::copies::Share;
use super::family::Family;
use super::{File, Held};
use crate::transcripts::log::{self, MarkKind, Name};
use crate::transcripts::time::timestamp;
use crate::usage::{Passage, Request, RequestKind, SourceId, SourceKind, Thread};

/// `requests` and the share's marks are in order of time.
pub fn attach(requests: &mut [Request], share: &Share, family: &Family) {
    let mut waiting: BTreeMap<Thread, Vec<Passage>> = BTreeMap::new();
    let mut marks = share.marks.iter().peekable();
    for request in requests
        .iter_mut()
        .filter(|it| it.kind == RequestKind::Reply)
    {
        while let Some(mark) = marks.next_if(|mark| timestamp(mark.time()) <= request.time) {
            if let MarkKind::Passage { kind, name, chars } = mark.item.kind {
                let source = mark.file.source_id(kind, name);
                let passages = waiting.entry(family.thread(mark)).or_default();
                passages.push(Passage { source, chars });
            }
        }
        request.passages = waiting.remove(&request.thread).unwrap_or_default();
    }
}

/// The size of the first context that the request's file shows for its thread, be it a copy.
pub fn first_context(request: &Held<log::Request>) -> u64 {
    let thread = |place: &log::Place| (place.conversation, place.subagent);
    let firsts = request.file.first_contexts.get_or_init(|| {
        let latest_first = request.file.log.requests.iter().rev();
        let replies = latest_first.filter(|it| it.kind == RequestKind::Reply);
        let sized = replies.map(|it| (thread(&it.place), it.tokens.context()));
        HashMap::from_iter(sized.filter(|&(_, context)| context > 0))
    });
    firsts.get(&thread(request.place)).copied().unwrap_or(0)
}

impl File<'_> {
    pub(super) fn source_id(&self, kind: SourceKind, name: Option<Name>) -> SourceId {
        name.map_or(kind.rest(), |name| kind.named(self.text(name)))
    }
}
