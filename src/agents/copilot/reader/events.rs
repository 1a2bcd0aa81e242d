//! Copilot CLI's events. A subagent's are in its parent's file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::tools;
use crate::transcripts::draft::Draft;
use crate::transcripts::json::Json;
use crate::transcripts::log::{Key, MarkKind, Millis, ModelTotal, key};
use crate::transcripts::records::RecordReader;
use crate::transcripts::time;
use crate::usage::{RequestKind, Tokens, Usd};

/// A credit is a cent, and is recorded in billionths.
const NANO_CREDITS_PER_DOLLAR: f64 = 1e11;
/// The choice that leaves the model to a router.
const AUTO: &str = "auto";
/// How the `source` starts of a message that the person did not type.
const NOT_TYPED: [&str; 3] = ["skill-", "agent-", "system"];

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    model: String,
    /// Each thread's latest request, and the id of its call to the API.
    latest: BTreeMap<Option<Key>, (usize, String)>,
    started: Option<Millis>,
    /// By model.
    totals: BTreeMap<String, Running>,
}

/// A model's total, kept running although some versions restart it with each run.
#[derive(Default, Serialize, Deserialize)]
struct Running {
    stated: Spent,
    before_restarts: Spent,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
struct Spent {
    tokens: Tokens,
    usd: Usd,
}

impl RecordReader for Reader {
    fn read(&mut self, event: Json, draft: &mut Draft) {
        let kind = event.get("type").word();
        let data = event.get("data");
        if !draft.has_conversation() {
            // A fork's copy of the first event may still name its source.
            let file = draft.path;
            let in_store = file
                .ancestors()
                .nth(2)
                .is_some_and(|it| it.ends_with(super::SESSIONS));
            let folder = file.parent().and_then(Path::file_name).filter(|_| in_store);
            draft.enter(&folder.map_or(data.get("sessionId").text(), |it| it.to_string_lossy()));
        }
        draft.set_time(event.get("timestamp"));
        let agent = event.get("agentId").or(data.get("parentToolCallId"));
        let thread = agent.exists().then(|| key(&[agent.word()]));
        draft.place_mut().subagent = thread;
        match kind {
            "session.start" | "session.resume" | "session.context_changed" => {
                let context = data.get("context").or(data);
                draft.set_folder(&context.get("cwd").text());
                draft.set_branch(&context.get("branch").text());
                self.choose_model(data.get("selectedModel"));
            }
            "session.model_change" if thread.is_none() => self.choose_model(data.get("newModel")),
            "user.message" => {
                self.latest.remove(&thread);
                draft.prompt_text(identity(event), data.get("content"));
                let source = data.get("source").word();
                if !data.get("isAutopilotContinuation").is_true()
                    && !NOT_TYPED.iter().any(|start| source.starts_with(start))
                {
                    draft.mark(identity(event), MarkKind::Prompt);
                }
            }
            "session.usage_record" => self.usage(event, data.get("usage"), draft),
            "assistant.message" => self.reply(event, draft),
            "tool.execution_start" => {
                let latest = self.latest.get(&thread).map(|(request, _)| *request);
                let request = latest.unwrap_or_else(|| draft.request(identity(event)));
                tools::call(request, data, draft);
            }
            "tool.execution_complete" => {
                self.latest
                    .entry(thread)
                    .and_modify(|(_, call)| call.clear());
                tools::result(data, draft);
            }
            "session.compaction_complete" => self.compaction(event, draft),
            "session.error" => {
                let request = draft.request(identity(event));
                draft.log.requests[request].failed = true;
            }
            "session.shutdown" if thread.is_none() => self.shutdown(data, draft),
            // Each version adds more of these, and some repeat token counts.
            _ if data.exists() && kind.contains('.') || kind == "abort" => {}
            _ => draft.unknown(event),
        }
    }
}

/// What a fork's copy of the event keeps. An id alone may be only a counter.
fn identity(event: Json) -> Key {
    key(&[
        event.get("timestamp").raw(),
        event.get("data").raw(),
        event.get("id").raw(),
    ])
}

/// Input includes both kinds of cached input, and output includes reasoning.
fn tokens(usage: Json) -> Tokens {
    let count = |name, old_name| usage.get(name).or(usage.get(old_name)).count();
    Tokens::from_inclusive(
        count("inputTokens", "input"),
        count("cacheReadTokens", "cachedInput"),
        usage.get("cacheWriteTokens").count(),
        count("outputTokens", "output"),
    )
}

impl Reader {
    fn choose_model(&mut self, model: Json) {
        match model.word() {
            "" => {}
            AUTO => self.model.clear(),
            _ => self.model = model.text().into_owned(),
        }
    }

    /// The records of one request follow each other, and share the id of its call.
    fn request(&mut self, event: Json, holder: Json, draft: &mut Draft) -> usize {
        let thread = draft.place_mut().subagent;
        let call = holder.get("apiCallId").word();
        let latest = self.latest.get(&thread);
        let key = match latest.filter(|(_, known)| !call.is_empty() && known == call) {
            Some((request, _)) => draft.log.requests[*request].key,
            None => identity(event),
        };
        let model = holder.get("model").text();
        let request = draft.reply(
            key,
            if model.is_empty() {
                &self.model
            } else {
                &model
            },
        );
        self.latest.insert(thread, (request, call.to_owned()));
        request
    }

    fn usage(&mut self, event: Json, usage: Json, draft: &mut Draft) {
        if usage.get("initiator").word() == "compaction" {
            return self.summary(usage, draft);
        }
        let request = self.request(event, usage, draft);
        draft.bill_from(request, tokens(usage), Json::default());
        let known = &mut draft.log.requests[request];
        known.reasoning.tokens = usage.get("reasoningTokens").count() as u32;
        // It is a side call unless a message comes of it.
        known.kind = match known.kind {
            RequestKind::Sum => RequestKind::Reply,
            _ => RequestKind::Side,
        };
    }

    fn reply(&mut self, event: Json, draft: &mut Draft) {
        let message = event.get("data");
        let request = self.request(event, message, draft);
        let known = draft.log.requests[request].tokens;
        if known.context() > 0 {
            draft.log.requests[request].kind = RequestKind::Reply;
        } else {
            let output = known.output.max(message.get("outputTokens").count());
            draft.bill_from(request, Tokens { output, ..known }, Json::default());
            draft.log.requests[request].kind = RequestKind::Sum;
        }
        draft.prose(request, message.get("content"));
        if message.get("reasoningText").exists() {
            draft.thinking(request, message.get("reasoningText"));
        }
        for call in message.get("toolRequests").items() {
            tools::call(request, call, draft);
        }
    }

    fn compaction(&mut self, event: Json, draft: &mut Draft) {
        let data = event.get("data");
        if data.get("success").raw() != "false" {
            draft.mark(identity(event), MarkKind::Compaction);
        }
        self.summary(data.get("compactionTokensUsed"), draft);
    }

    /// Two events may tell of a compaction's call, and only its counts are the same in both.
    fn summary(&mut self, usage: Json, draft: &mut Draft) {
        let tokens = tokens(usage);
        if tokens != Tokens::default() {
            let model = usage.get("model").text();
            let key = key(&["compaction", &format!("{tokens:?}")]);
            let request = draft.reply(
                key,
                if model.is_empty() {
                    &self.model
                } else {
                    &model
                },
            );
            draft.bill_from(request, tokens, Json::default());
            draft.log.requests[request].kind = RequestKind::Side;
        }
    }

    fn shutdown(&mut self, data: Json, draft: &mut Draft) {
        let metrics = data.get("modelMetrics");
        for (model, metrics) in metrics.entries() {
            let credits = metrics.get("totalNanoAiu").count() as f64;
            let stated = Spent {
                tokens: tokens(metrics.get("usage")),
                usd: Usd::from_dollars(credits / NANO_CREDITS_PER_DOLLAR),
            };
            let running = self.totals.entry(model.text().into_owned()).or_default();
            if running.stated.tokens.beyond(&stated.tokens) != Tokens::default() {
                running.before_restarts = running.sum();
            }
            running.stated = stated;
        }
        let part = |(model, running): (&String, &Running)| {
            let Spent { tokens, usd } = running.sum();
            ModelTotal {
                model: draft.name(model),
                tokens,
                web_searches: 0,
                stated: (!usd.is_zero()).then_some(usd),
            }
        };
        let parts = Vec::from_iter(self.totals.iter().map(part));
        // Older versions name the model only here.
        let busiest = parts.iter().max_by_key(|part| part.tokens.output);
        for request in draft.log.requests.iter_mut().filter(|it| !it.failed) {
            request.model = request.model.or(busiest.and_then(|part| part.model));
        }
        self.started = self.started.or(time::parse(data.get("sessionStartTime")));
        draft.total(self.started, parts);
    }
}

impl Running {
    fn sum(&self) -> Spent {
        let mut sum = self.before_restarts;
        sum.tokens += self.stated.tokens;
        sum.usd += self.stated.usd;
        sum
    }
}
