//! Claude Code's token counts: a reply's own, the calls inside a reply, and the running total.

use crate::transcripts::draft::Draft;
use crate::transcripts::json::Json;
use crate::transcripts::log::{ModelTotal, key};
use crate::transcripts::time;
use crate::usage::{RequestKind, Tier, Tokens};

pub fn tokens(usage: Json) -> Tokens {
    let split = usage.get("cache_creation");
    let hour = split.get("ephemeral_1h_input_tokens").count();
    let written = usage.get("cache_creation_input_tokens").count();
    Tokens {
        input: usage.get("input_tokens").count(),
        output: usage.get("output_tokens").count(),
        cache_read: usage.get("cache_read_input_tokens").count(),
        cache_write_5m: written
            .saturating_sub(hour)
            .max(split.get("ephemeral_5m_input_tokens").count()),
        cache_write_1h: hour,
    }
}

/// Output grows as a reply streams, so the copy with the most is the one to keep.
pub fn bill(request: usize, usage: Json, draft: &mut Draft) {
    let tokens = tokens(usage);
    let known = &mut draft.log.requests[request];
    let searches = usage.get("server_tool_use").get("web_search_requests");
    known.extras.web_searches = known.extras.web_searches.max(searches.count());
    known.extras.us_only |= usage.get("inference_geo").word() == "us";
    if let tier @ (Tier::Fast | Tier::Ultrafast) = Tier::named(usage.get("speed").word()) {
        known.extras.tier = tier;
    }
    if (tokens.output, tokens.context()) >= (known.tokens.output, known.tokens.context()) {
        draft.bill_from(request, tokens, usage);
    }
}

/// Adds the calls within a reply that its own counts leave out.
pub fn iterations(reply: usize, usage: Json, draft: &mut Draft) {
    let calls = || usage.get("iterations").items();
    let fallbacks = calls().filter(|call| call.get("type").word() == "fallback_message");
    let takeover = fallbacks.last();
    // The reply began under the name of the model that then declined.
    if let Some(model) = takeover.and_then(|call| draft.name(&call.get("model").text())) {
        draft.log.requests[reply].model = Some(model);
        draft.bill_from(reply, tokens(usage), usage);
    }
    let own = &draft.log.requests[reply];
    let reply_key = own.key;
    let own_model = own.model;
    let thread = own.place.subagent;
    for (index, call) in calls().enumerate() {
        let model = draft.name(&call.get("model").text()).or(own_model);
        let kind = call.get("type").word();
        let is_abandoned = matches!(kind, "message" | "fallback_message")
            && takeover.is_some()
            && (model != own_model || kind == "message" && !call.get("model").exists())
            && tokens(call) != tokens(usage);
        let is_extra = match kind {
            "advisor_message" | "compaction" => true,
            // An attempt that is declined before it writes anything is free.
            _ => is_abandoned && tokens(call).output > 0,
        };
        if !is_extra {
            continue;
        }
        let id = key(&["iteration", &reply_key.to_string(), &index.to_string()]);
        // An advisor is another model with a context of its own.
        let is_advisor = kind == "advisor_message";
        draft.place_mut().subagent = is_advisor.then_some(id).or(thread);
        let request = draft.request(id);
        bill(request, call, draft);
        draft.log.requests[request].model = model;
        if !is_advisor {
            draft.log.requests[request].kind = RequestKind::Side;
        }
    }
    draft.place_mut().subagent = thread;
}

/// What ends a run: `cost-state` in a transcript, `result` in a CI job's output. It includes the
/// calls that leave no reply, such as for a title, a summary or a search.
pub fn total(record: Json, draft: &mut Draft) {
    let mut models = Vec::new();
    for (model, usage) in record.get("modelUsage").entries() {
        let hour = usage.get("cacheCreationEphemeral1hInputTokens").count();
        let written = usage.get("cacheCreationInputTokens").count();
        models.push(ModelTotal {
            model: draft.name(&model.text()),
            tokens: Tokens {
                input: usage.get("inputTokens").count(),
                output: usage.get("outputTokens").count(),
                cache_read: usage.get("cacheReadInputTokens").count(),
                cache_write_5m: written.saturating_sub(hour),
                cache_write_1h: hour,
            },
            web_searches: usage.get("webSearchRequests").count(),
            stated: usage.get("costUSD").dollars(),
        });
    }
    if models.is_empty() && record.get("usage").exists() {
        models.push(tokens(record.get("usage")).into());
    }
    draft.total(time::parse(record.get("startTime")), models);
}
