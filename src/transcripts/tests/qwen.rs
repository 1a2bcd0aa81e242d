use serde_json::json;

use super::*;
use crate::usage::Thread;

fn record(second: i64, kind: &str, mut record: Value) -> Value {
    let shared = json!({
        "type": kind, "uuid": format!("{kind}-{second}"), "sessionId": "a",
        "timestamp": at(second), "cwd": "/demo/shop",
    });
    let fields = record.as_object_mut().unwrap();
    fields.extend(shared.as_object().unwrap().clone());
    record
}

fn telemetry(second: i64, output: u64, subagent: Option<&str>) -> Value {
    let event = json!({
        "event.name": "qwen-code.api_response", "model": "qwen3-coder-plus", "subagent_name": subagent,
        "input_token_count": 900, "cached_content_token_count": 600, "output_token_count": output,
        "thoughts_token_count": 2, "total_token_count": 900 + output,
    });
    record(
        second,
        "system",
        json!({"subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}}),
    )
}

fn reply(second: i64, output: u64, name: &str, args: Value) -> Value {
    let usage = json!({"promptTokenCount": 900, "cachedContentTokenCount": 600, "candidatesTokenCount": output});
    let call = json!({"functionCall": {"id": name, "name": name, "args": args}});
    record(
        second,
        "assistant",
        json!({"usageMetadata": usage, "message": {"parts": [call]}}),
    )
}

fn result(second: i64, id: &str, output: &str) -> Value {
    let part = json!({"functionResponse": {"id": id, "response": {"output": output}}});
    record(second, "tool_result", json!({"message": {"parts": [part]}}))
}

pub fn sample() -> Vec<Value> {
    vec![
        record(
            0,
            "user",
            json!({"message": {"parts": [{"text": "Add tax"}]}}),
        ),
        telemetry(1, 10, None),
        reply(
            1,
            10,
            "write_file",
            json!({"file_path": "tax.py", "content": CODE}),
        ),
        result(2, "write_file", "ok"),
        telemetry(3, 20, Some("look")),
        // A reply counts by itself if its telemetry is missing.
        reply(200, 30, "run_shell_command", json!({"command": COMMIT})),
        result(
            201,
            "run_shell_command",
            &format!("Output: {COMMITTED}\nExit Code: 0"),
        ),
    ]
}

#[test]
fn each_request_counts_once_across_chat_subagent_and_fork() {
    let mut aside = reply(3, 20, "read_file", json!({}));
    aside["isSidechain"] = true.into();
    let mut fork = sample();
    fork.push(telemetry(300, 40, None));
    for (index, record) in fork.iter_mut().enumerate() {
        record["sessionId"] = "b".into();
        if index < sample().len() {
            record["forkedFrom"] = json!({"sessionId": "a"});
        }
    }
    let mut chat = sample();
    chat.push(telemetry(400, 50, None));
    let store = Store::of(AgentId::QWEN);
    let sessions = store
        .write("shop/chats/a.jsonl", &chat)
        .write("shop/chats/archive/b.jsonl", &fork)
        .write("shop/subagents/a/agent-look.jsonl", &[aside])
        .sessions();
    assert_eq!(
        outputs(&sessions),
        [("a", vec![10, 20, 30, 50]), ("b", vec![40])]
    );
    let session = &sessions[0];
    assert_eq!(buckets(session.requests[0].tokens), [300, 10, 600, 0]);
    assert_ne!(session.requests[1].thread, Thread::Main);
    assert_eq!(&*session.requests[1].model, "qwen3-coder-plus");
    assert_eq!(session.requests[1].tools.len(), 1);
    assert_evidence(session, "/demo/shop/tax.py", CODE);

    let elsewhere = read_extra(&store.path("shop/chats/a.jsonl"));
    assert_eq!(elsewhere.sessions[0].agent, AgentId::QWEN);
}
