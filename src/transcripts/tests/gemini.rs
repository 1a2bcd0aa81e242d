use serde_json::json;

use super::*;

fn header(id: &str) -> Value {
    json!({"sessionId": id, "projectHash": "9f2c", "startTime": at(0)})
}

fn reply(second: i64, input: u64, output: u64, calls: Value) -> Value {
    let tokens = json!({"input": input, "cached": 600, "output": output, "thoughts": 1, "tool": 2});
    json!({
        "id": format!("m{second}"), "timestamp": at(second), "type": "gemini",
        "model": "gemini-2.5-pro", "tokens": tokens, "toolCalls": calls,
    })
}

fn call(name: &str, args: Value, status: &str, output: &str) -> Value {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    json!({"id": format!("{name}{args}"), "name": name, "args": args, "status": status, "result": result})
}

pub fn sample() -> Vec<Value> {
    let user = |id, part| json!({"id": id, "timestamp": at(1), "type": "user", "content": [part]});
    let write = |status| {
        call(
            "write_file",
            json!({"file_path": "tax.py", "content": CODE}),
            status,
            "ok",
        )
    };
    let shell = |command, output| {
        call(
            "run_shell_command",
            json!({"command": command}),
            "success",
            output,
        )
    };
    let mut untold = reply(2, 0, 0, json!([]));
    untold["tokens"] = Value::Null;
    vec![
        header("a"),
        user("u0", json!({"text": "<session_context>"})),
        user("u1", json!({"text": "Add tax"})),
        reply(2, 90_000, 9, json!([write("scheduled")])),
        reply(
            2,
            90_000,
            9,
            json!([write("success"), shell("make", "Output: no\nExit Code: 2")]),
        ),
        user("u2", json!({"functionResponse": {}})),
        json!({"$set": {"messages": [untold]}}),
        reply(
            3,
            9000,
            19,
            json!([call("mcp_tracker_find", json!({}), "cancelled", "")]),
        ),
        json!({"$rewindTo": "m3"}),
        reply(4, 9000, 29, json!([shell(COMMIT, COMMITTED)])),
    ]
}

#[test]
fn a_whole_session_is_read() {
    let store = Store::of(AgentId::GEMINI);
    fs::write(store.path("shop/.project_root"), "/demo/shop\n").unwrap();
    store.write("shop/logs.json", &[json!([{"tokens": 1}])]);
    let sessions = store.write("shop/chats/a.jsonl", &sample()).sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 20, 30])]);
    let session = &sessions[0];
    assert_eq!(buckets(session.requests[1].tokens), [8402, 20, 600, 0]);
    let expected = [
        ("run_shell_command", None, true),
        ("mcp_tracker_find", Some("tracker"), false),
    ];
    assert_eq!(tools(session)[1..3], expected);
    assert_eq!((session.prompts.len(), session.compactions.len()), (1, 1));
    assert_eq!(session.folder_hash.as_deref(), Some("9f2c"));
    assert_evidence(session, "/demo/shop/tax.py", CODE);
}

#[test]
fn twins_count_once_and_subagents_join_their_parent() {
    let store = Store::of(AgentId::GEMINI);
    let mut old = header("a");
    old["messages"] = json!([reply(1, 900, 9, json!([])), reply(2, 900, 99, json!([]))]);
    fs::write(store.path("shop/chats/a.json"), format!("{old:#}")).unwrap();
    store
        .write(
            "shop/chats/a.jsonl",
            &[header("a"), reply(2, 900, 19, json!([]))],
        )
        .write(
            "shop/chats/a/sub.jsonl",
            &[header("sub"), reply(3, 900, 29, json!([]))],
        );
    assert_eq!(outputs(&store.sessions()), [("a", vec![10, 20, 30])]);
}

#[test]
fn cached_tokens_counted_on_top_are_not_taken_off() {
    let mut message = reply(1, 900, 9, json!([]));
    message["tokens"]["total"] = (900 + 600 + 9 + 1 + 2).into();
    let sessions = Store::of(AgentId::GEMINI)
        .write("shop/chats/a.jsonl", &[header("a"), message])
        .sessions();
    assert_eq!(buckets(sessions[0].requests[0].tokens), [902, 10, 600, 0]);
}
