//! Codex CLI: its rollouts, and the events that `codex exec --json` prints in a CI job.
//!
//! Requests have no ids. One is an advance of the thread's running total, and owns the items
//! that the model produced since the last advance. Newer versions also write a record for each
//! request, which for a compaction is the only one.

mod sources;
mod tools;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::tools::Tools;
use crate::transcripts::draft::Draft;
use crate::transcripts::faults::Fault;
use crate::transcripts::format::{Format, in_xcode, under};
use crate::transcripts::json::Json;
use crate::transcripts::log::{Copies, MarkKind, key};
use crate::transcripts::records::{self, RecordReader};
use crate::transcripts::time;
use crate::usage::{AgentId, Effort, RequestKind, Tier, Tokens};

pub const FORMAT: Format = Format {
    agent: AgentId::CODEX,
    folders: |_| {
        let names = ["sessions", "archived_sessions"];
        let own = names
            .iter()
            .flat_map(|it| under("CODEX_HOME", ".codex", it));
        let xcode = names
            .iter()
            .filter_map(|it| in_xcode(&format!("codex/{it}")));
        own.chain(xcode).collect()
    },
    may_hold: |_| true,
    is_source,
    recognises: |_, record| match record.get("type").word() {
        "session_meta" | "turn_context" | "event_msg" => record.get("payload").exists(),
        kind => kind == "thread.started",
    },
    companions: |_| Vec::new(),
    read: records::read::<Reader>,
};

fn is_source(file: &Path) -> bool {
    records::has_extension(file, "jsonl") || records::has_extension(file, "zst")
}

/// Counts as Codex gives them: `input` includes both kinds of cached input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Counts {
    input: u64,
    cached: u64,
    written: u64,
    output: u64,
}

impl Counts {
    fn of(usage: Json) -> Self {
        let cached = usage.get("cached_input_tokens");
        Self {
            input: usage.get("input_tokens").count(),
            cached: cached.or(usage.get("cache_read_input_tokens")).count(),
            written: usage.get("cache_write_input_tokens").count(),
            output: usage.get("output_tokens").count(),
        }
    }

    /// `None` if the total has dropped.
    fn since(self, earlier: Self) -> Option<Self> {
        Some(Self {
            input: self.input.checked_sub(earlier.input)?,
            cached: self.cached.saturating_sub(earlier.cached),
            written: self.written.saturating_sub(earlier.written),
            output: self.output.checked_sub(earlier.output)?,
        })
    }

    fn tokens(self) -> Tokens {
        Tokens::from_inclusive(self.input, self.cached, self.written, self.output)
    }

    fn label(self) -> String {
        format!(
            "{} {} {} {}",
            self.input, self.cached, self.written, self.output
        )
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Reader {
    has_header: bool,
    /// It continues another thread's history and running total, and has counted nothing yet.
    inherits_total: bool,
    model: String,
    tier: Tier,
    effort: Option<Effort>,
    /// The latest percentage of the short and of the long limit.
    limits: [f64; 2],
    total: Counts,
    /// How often the total has dropped, after which it may pass the same values again.
    restarts: u32,
    /// The request whose counts have yet to come.
    open: Option<usize>,
    /// The request that has been counted from only one of its two records.
    half_told: Option<HalfTold>,
    /// Whether prompts are items or events. A file may tell each both ways.
    prompts_are_items: Option<bool>,
    tools: Tools,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct HalfTold {
    request: usize,
    counts: Counts,
    /// Its `token_usage_record` has come, and not its `token_count`.
    by_record: bool,
}

impl RecordReader for Reader {
    fn without_log(self) -> Self {
        let awaits_count = self.half_told.is_some_and(|told| told.by_record);
        Self {
            // The count that comes next repeats a request that has been told.
            inherits_total: self.inherits_total || awaits_count,
            half_told: self.half_told.filter(|_| !awaits_count),
            open: None,
            tools: Tools::default(),
            ..self
        }
    }

    fn read(&mut self, record: Json, draft: &mut Draft) {
        let kind = record.get("type").word();
        let payload = record.get("payload");
        match kind {
            "session_meta" => self.header(record, draft),
            "thread.started" => draft.enter(record.get("thread_id").word()),
            _ => {}
        }
        draft.set_time(record.get("timestamp"));
        match kind {
            "turn_context" => self.settings(payload, draft),
            "response_item" => {
                self.response_item(payload, draft);
                sources::cut_result(record, draft);
            }
            "event_msg" => self.event(payload, draft),
            "compacted" => {
                if let Some(told) = self.half_told.filter(|told| told.by_record)
                    && draft.log.requests[told.request].reply_chars == 0
                {
                    draft.log.requests[told.request].kind = RequestKind::Side;
                }
                mark(MarkKind::Compaction, draft);
            }
            "token_usage_record" => self.usage_record(payload, draft),
            "turn.completed" => {
                let tokens = Counts::of(record.get("usage")).tokens();
                draft.total(None, vec![tokens.into()]);
            }
            "session_meta" | "thread.started" | "world_state" => {}
            _ => draft.unknown(record),
        }
    }
}

impl Reader {
    fn header(&mut self, record: Json, draft: &mut Draft) {
        let payload = record.get("payload");
        let named = |id: Json| Some(id.word().to_owned()).filter(|id| !id.is_empty());
        if std::mem::replace(&mut self.has_header, true) {
            // A second header comes with the history of another thread.
            let thread = draft.conversation();
            let other = named(payload.get("id")).filter(|id| *id != thread.id);
            thread.source = thread.source.take().or(other);
            return;
        }
        draft.enter(payload.get("id").word());
        draft.set_folder(&payload.get("cwd").text());
        draft.set_branch(&payload.get("git").get("branch").text());
        let spawn = payload.get("source").get("subagent").get("thread_spawn");
        let parent = payload
            .get("parent_thread_id")
            .or(spawn.get("parent_thread_id"));
        let thread = draft.conversation();
        thread.created = time::parse(record.get("timestamp").or(payload.get("timestamp")));
        thread.copies = Copies::LeadingRun;
        thread.parent = named(parent);
        // With a base, it points at its source's history and copies none.
        self.inherits_total = payload.get("history_base").exists();
        if !self.inherits_total {
            thread.source = named(payload.get("forked_from_id").or(parent));
        }
    }

    fn settings(&mut self, settings: Json, draft: &mut Draft) {
        draft.set_folder(&settings.get("cwd").text());
        self.set_model(settings.get("model"), draft);
        let effort = settings.get("effort").or(settings.get("reasoning_effort"));
        self.effort = Effort::named(effort.word());
        if settings.get("service_tier").exists() || !settings.get("turn_id").exists() {
            self.tier = Tier::named(settings.get("service_tier").word());
        }
    }

    fn set_model(&mut self, model: Json, draft: &mut Draft) {
        let Some(name) = draft.name(&model.text()) else {
            return;
        };
        // Usage from before any model was named is the first one's.
        if self.model.is_empty() {
            draft
                .log
                .requests
                .iter_mut()
                .for_each(|request| request.model = Some(name));
        }
        self.model = model.text().into_owned();
    }

    fn open_request(&mut self, draft: &mut Draft) -> usize {
        *self.open.get_or_insert_with(|| {
            let key = position_key("request", draft);
            draft.reply(key, &self.model)
        })
    }

    fn response_item(&mut self, item: Json, draft: &mut Draft) {
        match item.get("type").word() {
            "message" if item.get("role").word() == "assistant" => {
                let request = self.open_request(draft);
                draft.prose(request, item.get("content"));
            }
            "message" | "agent_message" if draft.wants_evidence() => {
                sources::message(item, position_key("message", draft), draft);
            }
            "tool_search_output" => {
                if let Some(tool) = draft.tool(key(&[item.get("call_id").word()])) {
                    tool.result_chars = item.get("tools").raw().len() as u32;
                }
            }
            "reasoning" => {
                let request = self.open_request(draft);
                draft.thinking(request, item.get("summary"));
            }
            kind if kind.ends_with("_call") => {
                let request = self.open_request(draft);
                self.tools.call(request, item, draft);
            }
            kind if kind.ends_with("_call_output") => self.tools.output(item, draft),
            _ => {}
        }
    }

    fn event(&mut self, event: Json, draft: &mut Draft) {
        let item = event.get("item");
        match event.get("type").word() {
            "token_count" => {
                self.token_count(event.get("info"), draft);
                self.note_limits(event.get("rate_limits"), draft);
            }
            "thread_name_updated" => draft.title(&event.get("thread_name").text(), 0),
            "user_message" => self.prompt(false, draft),
            "item_completed" if item.get("type").word() == "UserMessage" => {
                self.prompt(true, draft)
            }
            "item_completed" => self.tools.report(item, draft),
            "collab_agent_spawn_end" => draft.subagent_started(event.get("new_thread_id").word()),
            "sub_agent_activity" if event.get("kind").word() == "started" => {
                draft.subagent_started(event.get("agent_thread_id").word());
            }
            "model_reroute" => self.set_model(event.get("to_model"), draft),
            "thread_settings_applied" => self.settings(event.get("thread_settings"), draft),
            "error" | "stream_error" => {
                let request = self.open_request(draft);
                draft.log.requests[request].failed = true;
            }
            kind if kind.ends_with("_end") => self.tools.report(event, draft),
            _ => {}
        }
    }

    fn note_limits(&mut self, limits: Json, draft: &mut Draft) {
        for (name, latest) in ["primary", "secondary"].into_iter().zip(&mut self.limits) {
            let minutes = limits.get(name).get("window_minutes").count();
            if let Ok(percent) = limits.get(name).get("used_percent").raw().parse::<f64>()
                && percent.is_finite()
                && std::mem::replace(latest, percent) < percent
            {
                let key = position_key(name, draft);
                draft.mark(key, MarkKind::Limit { minutes, percent });
            }
        }
    }

    fn prompt(&mut self, is_item: bool, draft: &mut Draft) {
        if *self.prompts_are_items.get_or_insert(is_item) == is_item {
            // What is still open was cut short, and gets no counts.
            self.open = None;
            mark(MarkKind::Prompt, draft);
        }
    }

    fn usage_record(&mut self, record: Json, draft: &mut Draft) {
        let usage = record.get("usage");
        let counts = Counts::of(usage);
        let thread = record.get("thread_id").word();
        let is_copy = !thread.is_empty() && thread != draft.conversation().id;
        let is_repeat = |told: &mut HalfTold| !told.by_record && told.counts == counts;
        if is_copy || self.open.is_none() && self.half_told.take_if(is_repeat).is_some() {
            return;
        }
        let request = self.open_request(draft);
        self.open = None;
        draft.bill_from(request, counts.tokens(), usage);
        let response = key(&[record.get("response_id").word(), &counts.label()]);
        let model = draft.name(&record.get("model").text());
        let place = draft.place();
        let known = &mut draft.log.requests[request];
        known.place.record = place.record;
        known.likeness = Some(response);
        known.model = model.or(known.model);
        known.extras.tier = self.tier;
        if record.get("response_id").exists() {
            known.key = key(&[thread, &response.to_string()]);
        }
        self.half_told = Some(HalfTold {
            request,
            counts,
            by_record: true,
        });
    }

    /// The request whose `token_usage_record` told of these counts already.
    fn take_recorded(&mut self, counts: Counts, draft: &Draft) -> Option<usize> {
        let told = self.half_told.take().filter(|told| told.by_record)?;
        let is_reply = draft.log.requests[told.request].kind == RequestKind::Reply;
        (told.counts == counts || is_reply && self.open.is_none()).then_some(told.request)
    }

    fn token_count(&mut self, info: Json, draft: &mut Draft) {
        let total = info.get("total_token_usage");
        let last = info.get("last_token_usage");
        let usage = total.or(last);
        if !usage
            .get("input_tokens")
            .or(usage.get("output_tokens"))
            .exists()
        {
            if info.entries().any(|(_, value)| value.is_object()) {
                draft.fault(Fault::UnknownUsage);
            }
            return;
        }
        let now = Counts::of(usage);
        let before = self.total;
        // Only a running total is sent again unchanged; two requests may well be of one size.
        if now == before && total.exists() {
            return;
        }
        self.total = now;
        // With no reply before it, that is the other thread's last count, sent again.
        if std::mem::take(&mut self.inherits_total)
            && self.open.is_none()
            && self.half_told.is_none()
        {
            return;
        }
        let advance = now.since(before);
        self.restarts += u32::from(advance.is_none() || !total.exists());
        let own = Some(Counts::of(last)).filter(|_| last.exists());
        let counts = own.or(advance).unwrap_or(now);
        let tokens = counts.tokens();
        if tokens == Tokens::default() || !draft.believes(&tokens) {
            return;
        }

        self.set_model(info.get("model"), draft);
        let recorded = self.take_recorded(counts, draft);
        let index = recorded.unwrap_or_else(|| self.open_request(draft));
        if recorded.is_none() {
            self.open = None;
            draft.log.requests[index].model = draft.name(&self.model);
            self.half_told = Some(HalfTold {
                request: index,
                counts,
                by_record: false,
            });
        }
        let label = now.label();
        let id = key(&[&draft.conversation().id, &self.restarts.to_string(), &label]);
        let place = draft.place();
        let request = &mut draft.log.requests[index];
        // Tools run before the counts are written, so the reply's own time is kept.
        request.place.record = place.record;
        request.key = id;
        request.likeness = Some(key(&[&label]));
        request.tokens = tokens;
        request.extras.tier = self.tier;
        request.reasoning.effort = self.effort;
        request.reasoning.tokens = last.get("reasoning_output_tokens").count() as u32;
    }
}

/// For what has no id: only a copy of the same thread's file gives the same key.
fn position_key(kind: &str, draft: &mut Draft) -> u64 {
    let place = draft.place();
    let position = format!("{kind} {} {}", place.time, place.record);
    key(&[&draft.conversation().id, &position])
}

fn mark(kind: MarkKind, draft: &mut Draft) {
    let key = position_key("mark", draft);
    draft.mark(key, kind);
}
