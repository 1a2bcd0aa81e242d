//! One session, as each agent would write it down: it asks an MCP server, runs a noisy command,
//! reads a large file, and then makes 30 more requests.

use std::path::Path;

use serde_json::{Value, json};

use super::{RULES_TOKENS, project, sources, usd};
use crate::support::{Repo, Transcript, write};

const ID: &str = "planted";
const MODEL: &str = "claude-opus-4-6";
const OPENING: u64 = 15_000;
const OUTPUT: u64 = 100;

#[derive(Clone, Copy)]
enum Call {
    Ask,
    Run,
    Read,
}

struct Step {
    time: String,
    cached: u64,
    fresh: u64,
    /// With its result.
    call: Option<(Call, String)>,
}

fn steps() -> Vec<Step> {
    let calls = [(Call::Ask, 4000), (Call::Run, 8000), (Call::Read, 20_000)];
    let mut cached = 0;
    let mut fresh = OPENING;
    let step = |index: usize| {
        let call = calls.get(index).copied();
        let step = Step {
            time: format!("2026-03-02T09:{:02}:00Z", index + 1),
            cached,
            fresh,
            call: call.map(|(call, tokens)| (call, "word".repeat(tokens as usize))),
        };
        cached += fresh;
        fresh = OUTPUT + call.map_or(0, |(_, tokens)| tokens);
        step
    };
    (0..33).map(step).collect()
}

const COMMAND: &str = "cd src && timeout 600 cargo test --all 2>&1";

fn save_lines(path: &Path, records: &[Value]) {
    write(
        path,
        String::from_iter(records.iter().map(|it| format!("{it}\n"))),
    );
}

pub fn claude_code(repo: &Repo) -> Transcript {
    let mut transcript = Transcript::new(ID, &repo.path, "2026-03-02T09:00:00Z");
    transcript.prompt("Go");
    for step in steps() {
        transcript.at(&step.time).usage(json!({
            "input_tokens": step.fresh, "cache_read_input_tokens": step.cached, "output_tokens": OUTPUT,
        }));
        let read = json!({"file_path": repo.path.join("src/schema.rs")});
        match &step.call {
            Some((Call::Ask, text)) => {
                transcript.tool("mcp__docs__ask", json!({}), text, json!({}))
            }
            Some((Call::Run, text)) => transcript.shell(COMMAND, text),
            Some((Call::Read, text)) => transcript.tool("Read", read, text, json!({})),
            None => transcript.replies(1),
        };
    }
    transcript
}

fn codex(repo: &Repo) {
    let record =
        |time: &str, kind, payload| json!({"timestamp": time, "type": kind, "payload": payload});
    let start = "2026-03-02T09:00:00Z";
    let mut records = vec![
        record(start, "session_meta", json!({"id": ID, "cwd": repo.path})),
        record(start, "turn_context", json!({"model": MODEL})),
    ];
    let mut total = 0;
    for (index, step) in (1..).zip(steps()) {
        let mut item = |item| records.push(record(&step.time, "response_item", item));
        item(json!({"type": "message", "role": "assistant", "content": [{"text": "On it."}]}));
        if let Some((call, text)) = &step.call {
            let (name, arguments) = match call {
                Call::Ask => ("mcp__docs__ask", json!({})),
                Call::Run => ("exec_command", json!({"cmd": COMMAND})),
                Call::Read => (
                    "exec_command",
                    json!({"cmd": "nl -ba schema.rs | sed -n '1,900p'", "workdir": repo.path.join("src")}),
                ),
            };
            let arguments = arguments.to_string();
            let id = &step.time;
            item(
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}),
            );
            item(json!({"type": "function_call_output", "call_id": id, "output": text}));
        }
        let input = step.cached + step.fresh;
        total += input;
        let info = json!({
            "total_token_usage": {"input_tokens": total, "output_tokens": index * OUTPUT},
            "last_token_usage":
                {"input_tokens": input, "cached_input_tokens": step.cached, "output_tokens": OUTPUT},
        });
        records.push(record(
            &step.time,
            "event_msg",
            json!({"type": "token_count", "info": info}),
        ));
    }
    save_lines(
        &repo.sandbox.home().join(".codex/sessions/rollout.jsonl"),
        &records,
    );
}

fn gemini(repo: &Repo) {
    let mut records =
        vec![json!({"sessionId": ID, "projectHash": "0", "startTime": "2026-03-02T09:00:00Z"})];
    for step in steps() {
        let calls = Vec::from_iter(step.call.map(|(call, text)| {
            let (name, args) = match call {
                Call::Ask => ("mcp_docs_ask", json!({})),
                Call::Run => ("run_shell_command", json!({"command": COMMAND})),
                Call::Read => ("read_file", json!({"file_path": "src/schema.rs"})),
            };
            let result = json!([{"functionResponse": {"response": {"output": text}}}]);
            json!({"id": name, "name": name, "args": args, "status": "success", "result": result})
        }));
        records.push(json!({
            "id": step.time, "timestamp": step.time, "type": "gemini", "model": MODEL, "toolCalls": calls,
            "tokens": {"input": step.cached + step.fresh, "cached": step.cached, "output": OUTPUT},
        }));
    }
    let folder = repo.sandbox.home().join(".gemini/tmp/shop");
    write(folder.join(".project_root"), repo.path.to_str().unwrap());
    save_lines(&folder.join("chats/session.jsonl"), &records);
}

fn opencode(repo: &Repo) {
    let storage = repo.sandbox.home().join(".local/share/opencode/storage");
    for (index, step) in (10..).zip(steps()) {
        let time = step
            .time
            .parse::<jiff::Timestamp>()
            .unwrap()
            .as_millisecond();
        let message = json!({
            "role": "assistant", "modelID": MODEL, "time": {"created": time}, "path": {"cwd": repo.path},
            "tokens": {"input": step.fresh, "output": OUTPUT, "cache": {"read": step.cached}},
        });
        save_lines(
            &storage.join(format!("message/{ID}/m{index}.json")),
            &[message],
        );
        if let Some((call, text)) = step.call {
            let (tool, input) = match call {
                Call::Ask => ("docs_ask", json!({})),
                Call::Run => ("bash", json!({"command": COMMAND})),
                Call::Read => ("read", json!({"filePath": repo.path.join("src/schema.rs")})),
            };
            let state = json!({"status": "completed", "input": input, "output": text});
            let part = json!({"type": "tool", "tool": tool, "callID": tool, "state": state});
            save_lines(&storage.join(format!("part/m{index}/p.json")), &[part]);
        }
    }
}

fn pi(repo: &Repo) {
    let header =
        json!({"type": "session", "id": ID, "timestamp": "2026-03-02T09:00:00Z", "cwd": repo.path});
    let mut records = vec![header];
    for step in steps() {
        let mut entry = |message| {
            let id = records.len().to_string();
            records.push(
                json!({"type": "message", "id": id, "timestamp": step.time, "message": message}),
            );
        };
        let content = Vec::from_iter(step.call.iter().map(|(call, _)| {
            let (name, arguments) = match call {
                Call::Ask => ("mcp__docs__ask", json!({})),
                Call::Run => ("bash", json!({"command": COMMAND})),
                Call::Read => ("read", json!({"path": "src/schema.rs"})),
            };
            json!({"type": "toolCall", "id": step.time, "name": name, "arguments": arguments})
        }));
        let usage = json!({"input": step.fresh, "cacheRead": step.cached, "output": OUTPUT});
        entry(json!({"role": "assistant", "model": MODEL, "content": content, "usage": usage}));
        if let Some((_, text)) = &step.call {
            entry(
                json!({"role": "toolResult", "toolCallId": step.time, "content": [{"text": text}]}),
            );
        }
    }
    save_lines(
        &repo
            .sandbox
            .home()
            .join(".pi/agent/sessions/shop/one.jsonl"),
        &records,
    );
}

/// So many tokens, sent once at $5 a million and then read from the cache at $0.50.
pub fn price(tokens: usize, reads: u32) -> f64 {
    tokens as f64 * (5.0 + 0.5 * f64::from(reads)) / 1e6
}

#[test]
fn each_agents_file_command_server_and_instructions_are_named_with_their_price() {
    type Writer = fn(&Repo);
    let agents: [(Writer, &str); 5] = [
        (
            |repo| drop(claude_code(repo).save(&repo.sandbox)),
            "CLAUDE.md",
        ),
        (codex, "AGENTS.md"),
        (gemini, "GEMINI.md"),
        (opencode, "AGENTS.md"),
        (pi, "AGENTS.md"),
    ];
    for (save, instructions) in agents {
        let repo = project();
        // The price is that of the file as it was during the session.
        repo.commit(
            "2026-03-05T08:00:00Z",
            "Trim",
            &[(instructions, "Be brief.\n")],
        );
        save(&repo);
        repo.decide(&[]).success();
        let rows = sources(&repo, ID);
        for (kind, name, expected) in [
            ("file", "src/schema.rs", price(20_000, 29)),
            ("command", "cargo test", price(8000, 30)),
            ("mcp", "docs", price(4000, 31)),
            ("instructions", instructions, price(RULES_TOKENS, 32)),
        ] {
            let found = usd(&rows, kind, name).unwrap_or_default();
            assert!((found / expected - 1.0).abs() < 0.001, "{name}: {rows:#?}");
        }
    }
}

#[test]
fn instructions_follow_imports_and_leave_out_what_does_not_load() {
    let repo = project();
    let words = "word".repeat(1000);
    let lazy = format!("---\npaths: src/**\n---\n{words}");
    let main = format!("<!-- {words} -->\r\n@docs/style.md and `@README.md`\r\n");
    let files = [
        ("CLAUDE.md", main.as_str()),
        ("README.md", &words),
        ("docs/style.md", &format!("{words} @../CLAUDE.md")),
        (".claude/rules/always.md", &words),
        (".claude/rules/lazy.md", &lazy),
    ];
    repo.commit("2026-03-01T08:00:00Z", "Split the rules", &files);
    claude_code(&repo).save(&repo.sandbox);
    repo.decide(&[]).success();
    let rows = sources(&repo, ID);
    let loaded = rows.iter().filter(|row| row["kind"] == "instructions");
    let loaded = Vec::from_iter(loaded.map(|row| json!([row["name"], row["tokens"]])));
    let expected = json!([
        ["docs/style.md", 1004],
        [".claude/rules/always.md", 1000],
        ["CLAUDE.md", 9]
    ]);
    assert_eq!(json!(loaded), expected);
}

#[test]
fn what_claude_code_attaches_is_named_and_a_skill_does_not_hide_the_instructions() {
    let repo = project();
    let words = "word".repeat(1000);
    let skill = format!("Base directory for this skill: /skills/ship\n{words}");
    let attach = |attachment| json!({"type": "attachment", "attachment": attachment});
    let memory = json!({"path": repo.path.join("src/CLAUDE.md"), "content": words});
    let changed = repo.path.join("src/schema.rs");
    Transcript::new(ID, &repo.path, "2026-03-02T09:00:00Z")
        .record(json!({"type": "user", "isMeta": true, "message": {"content": skill}}))
        .usage(json!({"input_tokens": 20_000, "output_tokens": 10}))
        .replies(1)
        .record(attach(json!({"type": "nested_memory", "content": memory})))
        .record(attach(
            json!({"type": "edited_text_file", "filename": changed, "snippet": words}),
        ))
        .usage(json!({"input_tokens": 22_010, "output_tokens": 10}))
        .replies(1)
        .save(&repo.sandbox);
    repo.decide(&[]).success();
    let rows = sources(&repo, ID);
    for (kind, name, tokens) in [
        ("instructions", "CLAUDE.md", 2 * RULES_TOKENS),
        ("instructions", "/skills/ship/SKILL.md", 2 * 1011),
        ("instructions", "src/CLAUDE.md", 1000),
        ("file", "src/schema.rs", 1000),
    ] {
        let found = usd(&rows, kind, name).unwrap_or_default();
        assert!((found - price(tokens, 0)).abs() < 1e-6, "{name}: {rows:#?}");
    }
}
