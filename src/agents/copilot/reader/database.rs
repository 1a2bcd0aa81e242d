//! Copilot CLI's table of token counts: a row for each request, from about version 1.0.70.

use std::collections::HashMap;

use rusqlite::Row;

use crate::error::Result;
use crate::transcripts::draft::Draft;
use crate::transcripts::faults::Fault;
use crate::transcripts::log::key;
use crate::transcripts::sqlite::{self, number, text};
use crate::transcripts::time;
use crate::usage::{RequestKind, Tokens};

#[derive(Default)]
struct Checkout {
    folder: String,
    branch: String,
}

pub fn read(draft: &mut Draft) -> Result<()> {
    sqlite::read(draft.path, |database| {
        let mut checkouts = HashMap::new();
        database.each("sessions", |row, _| {
            let checkout = Checkout {
                folder: text(row, "cwd").to_owned(),
                branch: text(row, "branch").to_owned(),
            };
            checkouts.insert(text(row, "id").to_owned(), checkout);
            Ok(())
        })?;
        let unknown = Checkout::default();
        database.each("assistant_usage_events", |row, _| {
            let checkout = checkouts.get(text(row, "session_id"));
            request(row, checkout.unwrap_or(&unknown), draft);
            Ok(())
        })
    })
}

fn request(row: &Row, checkout: &Checkout, draft: &mut Draft) {
    let session = text(row, "session_id");
    let created = text(row, "created_at");
    let initiator = text(row, "initiator");
    let agents = [text(row, "agent_id"), text(row, "parent_tool_call_id")];
    let agent = agents.into_iter().find(|id| !id.is_empty());
    draft.enter(session);
    let place = draft.place_mut();
    place.folder = None;
    place.branch = None;
    place.subagent =
        (agent.or((initiator == "sub-agent").then_some(initiator))).map(|id| key(&[id]));
    draft.set_folder(&checkout.folder);
    draft.set_branch(&checkout.branch);
    if let Some(time) = time::parse_parts(created, number(row, "created_at")) {
        draft.set_millis(time);
    }

    let count = |column| number(row, column).map_or(0, |it| it.max(0).unsigned_abs());
    let tokens = Tokens::from_inclusive(
        count("input_tokens"),
        count("cache_read_tokens"),
        count("cache_write_tokens"),
        count("output_tokens"),
    );
    if row.get_ref("input_tokens").is_err() {
        draft.fault(Fault::UnknownUsage);
    }
    if draft.believes(&tokens) && tokens != Tokens::default() {
        let id = key(&[session, created, &format!("{:?}", row.get_ref("id").ok())]);
        let index = draft.reply(id, text(row, "model"));
        let request = &mut draft.log.requests[index];
        request.tokens = tokens;
        request.reasoning.tokens = count("reasoning_tokens") as u32;
        request.is_counts_only = true;
        if initiator == "compaction" {
            request.kind = RequestKind::Side;
        }
    }
    draft.end_record();
}
