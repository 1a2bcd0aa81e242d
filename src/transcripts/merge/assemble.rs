//! Builds one session, with its prices, from the records that are its own.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::copies::{Merged, Share};
use super::family::Family;
use super::pricing::Pricer;
use super::{File, Held, UNKNOWN_MODEL, counts_apart, passages, totals};
use crate::transcripts::log::{self, Copies, Key, MarkKind, Tool, ToolStatus};
use crate::transcripts::time::timestamp;
use crate::usage::{
    Compaction, Edit, Extras, Gaps, Prices, PullRequestLink, Request, RequestKind, Session,
    StatedCost, Thread, Tokens, ToolCall, shell,
};

/// `None` if nothing of its own was billed.
pub fn session(
    family: &Family,
    root: usize,
    mut share: Share,
    prices: &Prices,
    evidence: bool,
) -> Option<Session> {
    let member = &family.members[root];
    let mut session = Session {
        agent: member.agent,
        id: member.id.to_owned(),
        folders: Vec::new(),
        folder_hash: member.folder_hash.map(str::to_owned),
        notes: Default::default(),
        records: member.records,
        is_provisional: false,
        prompts: Vec::new(),
        requests: Vec::with_capacity(share.requests.len()),
        compactions: Vec::new(),
        edits: Vec::new(),
        commit_calls: Vec::new(),
        pull_requests: Vec::new(),
        gaps: Gaps::default(),
        stated: Vec::new(),
    };
    share
        .requests
        .sort_by_cached_key(|it| (it.owner.time(), it.owner.place.record, it.owner.item.key));
    counts_apart::join(&mut share.requests);
    share
        .marks
        .sort_by_key(|it| (it.time(), it.place.record, it.item.key));

    let mut pricer = Pricer::new(prices);
    let mut troubled = HashSet::new();
    let mut tools = Vec::new();
    for merged in &share.requests {
        gather_tools(merged, &mut tools);
        if evidence {
            add_evidence(&mut session, merged, &tools);
        }
        let thread = family.thread(&merged.owner);
        // A total may yet give the counts of a sum.
        if merged.counts.item.is_billed() || merged.counts.item.kind == RequestKind::Sum {
            let mut request = request(merged, family, &tools);
            request.failed |= !troubled.is_empty() && troubled.remove(&thread);
            pricer.price(&mut request);
            if let Some(theirs) = merged.counts.item.stated {
                session.stated.push(StatedCost {
                    model: Arc::clone(&request.model),
                    theirs,
                    ours: request.cost.total(),
                });
            }
            session.requests.push(request);
        } else if merged.counts.item.failed {
            // An attempt that fails is free, so it shows on the request that follows it.
            troubled.insert(thread);
        }
    }
    add_marks(&mut session, &share, family);
    totals::add_remainders(&mut session, &share, &mut pricer);
    let lacks_input = |it: &&Request| it.kind == RequestKind::Sum && it.tokens.context() == 0;
    session.gaps.requests_without_input = session.requests.iter().filter(lacks_input).count();
    session
        .requests
        .retain(|it| it.tokens != Tokens::default() || !it.cost.total().is_zero());
    if session.requests.is_empty() {
        return None;
    }
    session.folders = folders(&share);
    passages::attach(&mut session.requests, &share, family);
    session.edits.sort_by_key(|edit| edit.time);
    session.commit_calls.sort_by_key(|call| call.time);
    Some(session)
}

/// Each of a request's tool calls, from the record that knows most about it.
fn gather_tools<'a>(merged: &Merged<'a>, tools: &mut Vec<(&'a File<'a>, &'a Tool)>) {
    let of = |held: &Held<'a, log::Request>| {
        let file = held.file;
        held.item.tools.iter().map(move |tool| (file, tool))
    };
    tools.clear();
    tools.extend(of(&merged.owner));
    if merged.others.is_empty() {
        return;
    }
    let mut positions: HashMap<Key, usize> = tools.iter().map(|it| it.1.key).zip(0..).collect();
    let worth = |(file, tool): (&File, &Tool)| (tool.outcome.is_some(), !file.log.superseded);
    for copy in merged.others.iter().flat_map(of) {
        let position = *positions.entry(copy.1.key).or_insert(tools.len());
        match tools.get_mut(position) {
            Some(known) if worth(copy) > worth(*known) => *known = copy,
            Some(_) => {}
            None => tools.push(copy),
        }
    }
}

fn request(merged: &Merged, family: &Family, tools: &[(&File, &Tool)]) -> Request {
    let Merged {
        owner,
        counts,
        others,
        is_side,
    } = merged;
    let records = || others.iter().chain([owner]).map(|held| held.item);
    let model = [counts, owner]
        .into_iter()
        .find_map(|it| Some(it.file.text(it.item.model?)));
    let tool_call = |&(file, tool): &(&File, &Tool)| ToolCall {
        name: file.text(tool.name),
        mcp_server: tool.mcp_server.map(|server| file.text(server)),
        failed: tool.outcome == Some(ToolStatus::Failed),
        result_chars: tool.result_chars,
        outputs: Vec::from_iter(tool.outputs.iter().map(|output| shell::Output {
            source: file.source_id(output.kind, output.name),
            lines: output.lines,
        })),
    };
    let searches = tools.iter().map(|(_, tool)| u64::from(tool.web_searches));
    Request {
        id: lasting_id(merged, family),
        time: timestamp(owner.time()),
        thread: family.thread(owner),
        kind: match *is_side && family.thread(owner) == Thread::Main {
            true => RequestKind::Side,
            false => counts.item.kind,
        },
        model: model.unwrap_or_else(|| UNKNOWN_MODEL.into()),
        folder: owner.place.folder.map(|folder| owner.file.folder(folder)),
        branch: owner.place.branch.map(|branch| owner.file.text(branch)),
        tokens: counts.item.tokens,
        extras: Extras {
            web_searches: searches.fold(counts.item.extras.web_searches, u64::saturating_add),
            ..counts.item.extras
        },
        rates: None,
        cost: Default::default(),
        prose_chars: records().map(|it| it.prose_chars).max().unwrap_or(0),
        reply_chars: records().map(|it| it.reply_chars).max().unwrap_or(0),
        reasoning: (records().map(|it| it.reasoning))
            .max_by_key(|it| (it.tokens, it.chars, it.effort))
            .unwrap_or_default(),
        passages: Vec::new(),
        first_context: passages::first_context(owner),
        failed: counts.item.failed,
        tools: tools.iter().map(tool_call).collect(),
    }
}

/// What a copy of the request has too, so that the ledger can tell one when the original is gone.
fn lasting_id(merged: &Merged, family: &Family) -> Key {
    let has_new_key = family.members[merged.owner.member].copies == Copies::SameLikeness;
    let likeness = merged.counts.item.likeness.filter(|_| has_new_key);
    likeness.unwrap_or(merged.owner.item.key)
}

fn add_evidence(session: &mut Session, merged: &Merged, tools: &[(&File, &Tool)]) {
    let owner = &merged.owner;
    let folder = owner
        .place
        .folder
        .map_or("", |folder| owner.file.log.name(folder));
    for (file, tool) in tools {
        let Some(effects) = &tool.effects else {
            continue;
        };
        let time = timestamp(file.time(effects.time));
        if let Some(mut call) = effects.commit.clone() {
            if effects.time == 0 {
                call.time = time;
                call.finished = call.finished.and(Some(time));
            }
            session.commit_calls.push(call);
        }
        if tool.outcome == Some(ToolStatus::Done) {
            session
                .edits
                .extend(effects.changes.iter().map(|change| Edit {
                    time,
                    path: resolve(folder.as_ref(), change.path.as_ref()).into(),
                    added: change.added.clone(),
                    removed: change.removed.clone(),
                }));
        }
    }
}

/// Joins them and takes out `..`, without looking at the disk.
fn resolve(folder: &Path, path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in folder.join(path).components() {
        if component != Component::ParentDir || !resolved.pop() {
            resolved.push(component);
        }
    }
    resolved
}

fn add_marks(session: &mut Session, share: &Share, family: &Family) {
    let mut title_rank = 0;
    for mark in &share.marks {
        let time = timestamp(mark.time());
        let thread = family.thread(mark);
        match mark.item.kind {
            MarkKind::Prompt if thread == Thread::Main => session.prompts.push(time),
            MarkKind::Title { name, rank } if thread == Thread::Main && rank >= title_rank => {
                title_rank = rank;
                session.notes.title = Some(mark.file.text(name));
            }
            MarkKind::Prompt | MarkKind::Passage { .. } | MarkKind::Title { .. } => {}
            MarkKind::Server { name } => {
                session.notes.mcp_offered.insert(mark.file.text(name));
            }
            MarkKind::Limit { minutes, percent } => {
                let highest = session.notes.limits.entry(minutes).or_default();
                *highest = highest.max(percent);
            }
            MarkKind::Compaction => session.compactions.push(Compaction { time, thread }),
            // A later total has the subagent's tokens in it.
            MarkKind::Subagent if share.totals.iter().any(|it| it.time() >= mark.time()) => {}
            MarkKind::Subagent => session.gaps.missing_subagents += 1,
            MarkKind::PullRequest { number, repository } => {
                session.pull_requests.push(PullRequestLink {
                    time,
                    number,
                    repository: repository.map(|name| mark.file.log.name(name).to_owned()),
                });
            }
        }
    }
}

fn folders(share: &Share) -> Vec<Arc<Path>> {
    let requests = share
        .requests
        .iter()
        .map(|it| (it.owner.file, it.owner.place));
    let marks = share.marks.iter().filter(|it| it.item.kind.is_work());
    let marks = marks.map(|it| (it.file, it.place));
    let totals = share.totals.iter().map(|it| (it.file, it.place));
    let mut uses: Vec<_> = marks.chain(requests).chain(totals).collect();
    uses.dedup_by(|a, b| std::ptr::eq(a.0, b.0) && a.1.folder == b.1.folder);
    uses.sort_by_key(|(file, place)| file.time(place.time));
    let mut seen = HashSet::new();
    let folders = uses
        .iter()
        .filter_map(|(file, place)| Some(file.folder(place.folder?)));
    folders
        .filter(|folder| seen.insert(Arc::clone(folder)))
        .collect()
}
