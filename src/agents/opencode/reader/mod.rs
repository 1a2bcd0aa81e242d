//! OpenCode: sessions, messages and their parts, in a database or in older versions as files.
//!
//! Both stores hold the same JSON, which this module reads. A fork copies messages under new
//! ids, but keeps their times to the millisecond.

pub mod database;
mod files;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::transcripts::changes;
use crate::transcripts::draft::Draft;
use crate::transcripts::format::{Format, from_variable, under};
use crate::transcripts::json::Json;
use crate::transcripts::log::{Change, Copies, Key, MarkKind, Millis, ToolStatus, key};
use crate::transcripts::records::has_extension;
use crate::transcripts::sqlite;
use crate::usage::{AgentId, Tokens};

pub const FORMAT: Format = Format {
    agent: AgentId::OPENCODE,
    folders: |_| data_folders("opencode", "OPENCODE_DB"),
    may_hold: |folder| Path::new(files::MESSAGES).starts_with(folder),
    is_source: |path| {
        let name = path.to_string_lossy();
        let is_database =
            name.is_empty() || name.starts_with("opencode") && has_extension(path, "db");
        is_database || path.parent() == Some(files::MESSAGES.as_ref())
    },
    recognises: |path, _| has_extension(path, "db"),
    companions: |path| match path.is_dir() {
        true => files::companions(path),
        false => vec![sqlite::write_ahead_log(path)],
    },
    read: |draft, _| {
        let read = if draft.path.is_dir() {
            files::read
        } else {
            database::read
        };
        read(&mut Reader::default(), draft).map(|()| None)
    },
};

/// Any other tool with an underscore in its name is `<MCP server>_<tool>`.
const OWN_TOOLS: [&str; 7] = [
    "apply_patch",
    "plan_",
    "lsp_",
    "todo_",
    "kilo_",
    "codebase_search",
    "semantic_search",
];

/// The program's data folder, and the database that a variable names.
pub fn data_folders(program: &str, variable: &str) -> Vec<PathBuf> {
    let mut folders = under("XDG_DATA_HOME", ".local/share", program);
    let database = from_variable(variable).into_iter().flatten();
    let placed = database.filter_map(|path| Some(folders.first()?.join(path)));
    let placed: Vec<_> = placed.filter(|path| path.is_file()).collect();
    folders.extend(placed);
    folders
}

struct SessionInfo<'a> {
    id: &'a str,
    parent: &'a str,
    folder: &'a str,
    title: &'a str,
    created: Option<Millis>,
}

/// What a message became in the log, by index.
#[derive(Clone, Copy)]
enum Taken {
    Prompt(usize),
    Request(usize),
}

#[derive(Default)]
pub struct Reader {
    /// Set where each step has its own counts and model: the messages that have had a step.
    stepped: Option<HashSet<usize>>,
    folders: HashMap<String, String>,
    messages: HashMap<Key, Taken>,
}

impl Reader {
    pub fn by_steps() -> Self {
        Self {
            stepped: Some(HashSet::new()),
            ..Self::default()
        }
    }

    fn session(&mut self, info: &SessionInfo, draft: &mut Draft) {
        draft.enter(info.id);
        draft.set_folder(info.folder);
        self.folders
            .insert(info.id.to_owned(), info.folder.to_owned());
        draft.title(info.title, 0);
        let session = draft.conversation();
        session.parent = Some(info.parent.to_owned()).filter(|id| !id.is_empty());
        session.created = info.created.filter(|&time| time > 0);
    }

    /// Goes to the session, and to the time of its row, before `message`.
    fn enter(&self, session: &str, time: Option<Millis>, draft: &mut Draft) {
        draft.enter(session);
        draft.conversation().copies = Copies::SameLikeness;
        let place = draft.place_mut();
        (place.folder, place.time) = (None, time.unwrap_or(0));
        draft.set_folder(self.folders.get(session).map_or("", String::as_str));
    }

    fn message(&mut self, id: &str, role: &str, message: Json, draft: &mut Draft) {
        draft.set_time(message.get("time").get("created"));
        draft.set_folder(&message.get("path").get("cwd").text());
        let place = draft.place();
        let moment = key(&[&place.time.to_string()]);
        match role {
            "user" => {
                self.messages
                    .insert(key(&[id]), Taken::Prompt(draft.log.marks.len()));
                draft.mark(moment, MarkKind::Prompt);
                draft.prompt_text(moment, message.get("text"));
            }
            "assistant" => self.reply(id, message, draft),
            "compaction" => {
                if message.get("status").word() != "failed" {
                    draft.mark(moment, MarkKind::Compaction);
                }
                if message.get("tokens").exists() {
                    self.reply(id, message, draft);
                }
            }
            _ => draft.unknown(message),
        }
        draft.end_record();
    }

    fn reply(&mut self, id: &str, message: Json, draft: &mut Draft) {
        let model = message.get("model");
        let model = message
            .get("modelID")
            .or(model.get("id"))
            .or(model.get("modelID"))
            .text();
        // Kilo Code imports its old extension's tasks under this name, with no counts.
        if model == "legacy" {
            return;
        }
        let request = draft.reply(key(&[id]), &model);
        self.messages.insert(key(&[id]), Taken::Request(request));
        let tokens = tokens(message.get("tokens"));
        let error = message.get("error");
        draft.bill(request, tokens, message, "tokens");
        let known = &mut draft.log.requests[request];
        let completed = message.get("time").get("completed").raw();
        let figures = format!("{} {completed} {tokens:?}", known.place.time);
        known.likeness = (known.place.time > 0).then(|| key(&[&model, &figures]));
        // Kilo Code's figure for a message includes its subagents'.
        known.stated = message
            .get("cost")
            .dollars()
            .filter(|_| self.stepped.is_none());
        known.reasoning.tokens = message.get("tokens").get("reasoning").count() as u32;
        known.failed = error.exists() && error.get("name").word() != "MessageAbortedError";
        // From version 2, a message holds its parts.
        for part in message.get("content").items() {
            self.part(id, part, draft);
        }
    }

    /// A message's first step takes the place of its counts, and each later one is a request.
    fn step(&mut self, first: usize, step: Json, draft: &mut Draft) {
        let tokens = tokens(step.get("tokens"));
        let Some(stepped) = self
            .stepped
            .as_mut()
            .filter(|_| tokens != Tokens::default())
        else {
            return;
        };
        let message = &draft.log.requests[first];
        let model = message.model;
        let likeness = message.likeness;
        let id = key(&[&message.key.to_string(), step.raw()]);
        let request = if stepped.insert(first) {
            first
        } else {
            draft.request(id)
        };
        draft.bill(request, tokens, step, "tokens");
        // The message may name only a router.
        let answering = draft.name(&step.get("model").get("modelID").text());
        let known = &mut draft.log.requests[request];
        known.model = answering.or(model);
        known.reasoning.tokens = step.get("tokens").get("reasoning").count() as u32;
        known.stated = step.get("cost").dollars();
        known.likeness = likeness.map(|it| key(&[&it.to_string(), &format!("{tokens:?}")]));
    }

    fn part(&mut self, message: &str, part: Json, draft: &mut Draft) {
        let kind = part.get("type").word();
        match self.messages.get(&key(&[message])) {
            Some(&Taken::Prompt(mark)) if kind == "compaction" => {
                draft.log.marks[mark].kind = MarkKind::Compaction;
            }
            Some(&Taken::Prompt(mark)) if kind == "text" => {
                let prompt = &draft.log.marks[mark];
                let moment = prompt.key;
                let place = prompt.place;
                let now = draft.place_mut();
                now.conversation = place.conversation;
                now.time = place.time;
                draft.prompt_text(moment, part.get("text"));
            }
            Some(&Taken::Request(request)) => {
                let place = draft.log.requests[request].place;
                let now = draft.place_mut();
                (now.conversation, now.time) = (place.conversation, place.time);
                now.folder = place.folder;
                match kind {
                    "text" => draft.prose(request, part.get("text")),
                    "reasoning" => draft.thinking(request, part.get("text")),
                    "tool" => tool_call(request, part, draft),
                    "step-finish" => self.step(request, part, draft),
                    "compaction" => {
                        draft.mark(key(&[&place.time.to_string()]), MarkKind::Compaction)
                    }
                    _ => {}
                }
                draft.end_record();
            }
            _ => {}
        }
    }
}

fn tokens(usage: Json) -> Tokens {
    let mut tokens = Tokens {
        input: usage.get("input").count(),
        output: usage.get("output").count(),
        cache_read: usage.get("cache").get("read").count(),
        cache_write_5m: usage.get("cache").get("write").count(),
        cache_write_1h: 0,
    };
    // Older versions had reasoning inside `output` for some providers, which the total shows.
    let without_reasoning = tokens.context().saturating_add(tokens.output);
    if !usage.get("total").exists() || usage.get("total").count() != without_reasoning {
        tokens.output = tokens.output.saturating_add(usage.get("reasoning").count());
    }
    tokens
}

fn tool_call(request: usize, part: Json, draft: &mut Draft) {
    let name = part.get("tool").or(part.get("name")).text();
    let state = part.get("state");
    let input = state.get("input");
    let times = state.get("time").or(part.get("time"));
    draft.set_time(times.get("start").or(times.get("created")));
    let call = draft.call(
        request,
        part.get("callID").or(part.get("id")).word(),
        &name,
        input,
    );
    if let Some((server, _)) = name.split_once('_')
        && !name.starts_with("mcp__")
        && !OWN_TOOLS.iter().any(|own| name.starts_with(own))
    {
        draft.set_server(call, server);
    }
    let path = input.get("filePath").or(input.get("path"));
    match &*name {
        "bash" | "shell" => draft.command_in(
            call,
            &input.get("workdir").text(),
            &input.get("command").text(),
        ),
        "read" => draft.reads(call, path),
        "write" => draft.changes(call, || [Change::written(path, input.get("content"))]),
        "edit" | "multiedit" => draft.changes(call, || {
            let edits = input.get("edits").items().chain([input]);
            [Change::replaced(
                path,
                edits.map(|it| (it.get("oldString"), it.get("newString"))),
            )]
        }),
        "task" => draft.subagent_started(state.get("metadata").get("sessionId").word()),
        "apply_patch" | "patch" => {
            draft.changes(call, || changes::in_patch(&input.get("patchText").text()))
        }
        _ => {}
    }

    let error = state.get("error").get("message").or(state.get("error"));
    let refused = [
        "The user rejected",
        "Error: The user rejected",
        "Tool execution aborted",
    ];
    let exit = state.get("metadata").get("exit").integer();
    let outcome = match state.get("status").word() {
        "completed" => ToolStatus::failed_if(exit.is_some_and(|code| code != 0)),
        "error" if refused.iter().any(|it| error.word().starts_with(it)) => ToolStatus::NotRun,
        "error" => ToolStatus::Failed,
        _ => return,
    };
    draft.set_time(times.get("end").or(times.get("completed")));
    draft.result(
        call,
        outcome,
        state.get("output").or(state.get("content")).or(error),
    );
}
