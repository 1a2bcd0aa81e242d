//! Adds whatever an agent's own totals hold beyond the requests that it wrote down.
//!
//! A CI job's output has such totals, and often too little else. The job's transcript may be
//! there as well, so only the difference is ever added.

use std::collections::{BTreeMap, BTreeSet};

use super::{Held, UNKNOWN_MODEL};
use crate::transcripts::log::{Total, key};
use crate::transcripts::time::timestamp;
use crate::usage::{Cost, Request, Session, Thread, Tokens, plain_model_id};

/// Requests that are added go at the end of the session's list.
pub fn add_shortfalls(session: &mut Session, totals: &[Held<Total>]) {
    if totals.is_empty() {
        return;
    }
    session.is_provisional = true;
    // A total is cumulative, so the largest is the latest.
    let mut latest: BTreeMap<Option<String>, &Held<Total>> = BTreeMap::new();
    for total in totals {
        let size = |it: &Held<Total>| (it.item.tokens.output, it.item.tokens.context());
        let model = total
            .item
            .model
            .map(|model| plain_model_id(total.file.log.name(model)));
        let known = latest.entry(model).or_insert(total);
        if size(total) > size(known) {
            *known = total;
        }
    }
    let models = Vec::from_iter(
        session
            .requests
            .iter()
            .map(|it| Some(plain_model_id(&it.model))),
    );
    // If a request's model has no total, the totals call it something else, such as an ARN.
    let names_agree = BTreeSet::from_iter(&models)
        .iter()
        .all(|model| latest.contains_key(model));

    for (model, total) in &latest {
        let covered = session.requests.iter_mut().zip(&models);
        let (mut counted, mut last) = (Tokens::default(), None);
        for (request, _) in covered.filter(|(_, its)| model.is_none() || *its == model) {
            counted += request.tokens;
            last = Some(request);
        }
        let missing = total.item.tokens.beyond(&counted);
        match last {
            Some(last) if missing.context() == 0 => last.tokens += missing,
            None if !names_agree || missing == Tokens::default() => {}
            _ => session.requests.push(unrecorded(session, total, missing)),
        }
    }
}

/// Stands for any number of requests.
fn unrecorded(session: &Session, total: &Held<Total>, tokens: Tokens) -> Request {
    let Held {
        file, place, item, ..
    } = total;
    let model = item
        .model
        .map_or(UNKNOWN_MODEL.into(), |model| file.text(model));
    let id = key(&[&session.id, &model]);
    let alone = session.requests.is_empty();
    Request {
        id,
        time: timestamp(total.time()),
        thread: if alone {
            Thread::Main
        } else {
            Thread::Subagent(id)
        },
        model,
        folder: place.folder.map(|folder| file.folder(folder)),
        branch: place.branch.map(|branch| file.text(branch)),
        tokens,
        rates: None,
        cost: Cost::default(),
        prose_chars: 0,
        reply_chars: 0,
        failed: false,
        tools: Vec::new(),
    }
}
