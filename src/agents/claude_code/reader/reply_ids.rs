//! Tells which reply a block belongs to, even behind a gateway that uses one id for many.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{billing, identity};
use crate::transcripts::draft::Draft;
use crate::transcripts::json::Json;
use crate::transcripts::log::{Key, key};

/// Anthropic's ids are at least this long.
const FULL_LENGTH: usize = 24;

/// Each thread's latest reply with a doubtful id, until the next prompt.
#[derive(Default, Serialize, Deserialize)]
pub struct ReplyIds(BTreeMap<Option<Key>, Latest>);

#[derive(Serialize, Deserialize)]
struct Latest {
    id: Key,
    request: usize,
    /// A tool's result has come since. More blocks of the same reply may still follow it.
    has_result: bool,
}

impl ReplyIds {
    /// The index in the log of the request that this record is a block of.
    pub fn reply(&mut self, record: Json, model: &str, draft: &mut Draft) -> usize {
        let message = record.get("message");
        let request_id = record.get("requestId");
        let id = message.get("id").or(request_id).word();
        if id.is_empty() {
            return draft.reply(identity(record), model);
        }
        let plain = key(&[id]);
        let is_anthropic = request_id.exists() && id.starts_with("msg_")
            || id.starts_with("msg_bdrk_")
            || id.starts_with("msg_vrtx_");
        if is_anthropic && id.len() >= FULL_LENGTH {
            return draft.reply(plain, model);
        }

        let place = draft.place();
        let context = billing::tokens(message.get("usage")).context();
        let continued = self.0.get(&place.subagent).filter(|latest| {
            let known = &draft.log.requests[latest.request];
            let is_same_size = [0, context].contains(&known.tokens.context()) || context == 0;
            latest.id == plain
                && known.place.conversation == place.conversation
                && (!latest.has_result || is_same_size)
        });
        let request = match continued {
            Some(latest) => draft.reply(draft.log.requests[latest.request].key, model),
            None => {
                let is_word = !id.contains(|c: char| c.is_ascii_digit());
                let is_reused = draft.known_request(plain).is_some_and(|known| {
                    let is_copy = known.place.time == place.time
                        || request_id.exists() && known.tokens.context() == context;
                    context > 0 && !is_copy
                });
                let key = match is_reused || is_word && !request_id.exists() {
                    true => key(&[id, &place.time.to_string(), &context.to_string()]),
                    false => plain,
                };
                draft.reply(key, model)
            }
        };
        draft.log.requests[request].may_share_key = !request_id.exists();
        let latest = Latest {
            id: plain,
            request,
            has_result: false,
        };
        self.0.insert(place.subagent, latest);
        request
    }

    /// A record in the person's name has come: a tool's result, or else a prompt.
    pub fn interrupt(&mut self, is_result: bool, draft: &mut Draft) {
        let thread = draft.place_mut().subagent;
        match self.0.get_mut(&thread) {
            Some(latest) if is_result => latest.has_result = true,
            _ => drop(self.0.remove(&thread)),
        }
    }
}
