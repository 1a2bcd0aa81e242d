use serde_json::json;

use super::*;

fn header(second: i64, id: &str) -> Value {
    json!({"type": "session", "id": id, "timestamp": at(second), "cwd": "/demo/shop"})
}

fn entry(second: i64, id: &str, message: Value) -> Value {
    json!({"type": "message", "id": id, "timestamp": at(second), "message": message})
}

fn usage(output: u64) -> Value {
    json!({"input": 3, "output": output, "cacheRead": 60, "cacheWrite": 10, "cacheWrite1h": 4})
}

fn reply(second: i64, id: &str, output: u64, content: Value) -> Value {
    let model = "claude-sonnet-4-5";
    entry(
        second,
        id,
        json!({"role": "assistant", "model": model, "usage": usage(output), "content": content}),
    )
}

pub fn sample() -> Vec<Value> {
    let call = |id, name, arguments| json!({"type": "toolCall", "id": id, "name": name, "arguments": arguments});
    let result = |id, failed| {
        entry(
            3,
            id,
            json!({"role": "toolResult", "toolCallId": id, "isError": failed}),
        )
    };
    let edit = json!({"path": "tax.py", "edits": [{"oldText": "x", "newText": CODE}]});
    vec![
        header(0, "a"),
        entry(1, "01", json!({"role": "user", "content": "Add tax"})),
        reply(
            2,
            "02",
            10,
            json!([call("k1", "edit", edit.clone()), call("k2", "edit", edit)]),
        ),
        result("k1", true),
        result("k2", false),
        json!({"type": "compaction", "id": "03", "timestamp": at(4), "usage": usage(20)}),
        entry(
            5,
            "04",
            json!({"role": "bashExecution", "command": COMMIT, "output": COMMITTED, "exitCode": 0}),
        ),
    ]
}

#[test]
fn a_whole_session_is_read() {
    let sessions = Store::of(AgentId::PI)
        .write("a.jsonl", &sample())
        .sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 20])]);
    let session = &sessions[0];
    assert_eq!(buckets(session.requests[0].tokens), [3, 10, 60, 10]);
    assert_eq!(session.requests[0].tokens.cache_write_1h, 4);
    assert_eq!(&*session.requests[1].model, "claude-sonnet-4-5");
    assert_eq!(
        tools(session),
        [("edit", None, true), ("edit", None, false)]
    );
    assert_eq!((session.prompts.len(), session.compactions.len()), (1, 1));
    assert_evidence(session, "/demo/shop/tax.py", CODE);
}

#[test]
fn a_fork_is_told_from_a_chance_match_of_ids() {
    let first = reply(1, "01", 10, json!([]));
    let sessions = Store::of(AgentId::PI)
        .write(
            "z.jsonl",
            &[
                header(0, "z"),
                first.clone(),
                reply(99, "02", 20, json!([])),
            ],
        )
        .write(
            "b.jsonl",
            &[header(9, "b"), first, reply(10, "02", 30, json!([]))],
        )
        .sessions();
    assert_eq!(outputs(&sessions), [("z", vec![10, 20]), ("b", vec![30])]);
}

#[test]
fn a_nested_session_is_a_subagent_and_its_headerless_copy_is_not_read() {
    let work = reply(2, "02", 20, json!([]));
    let sessions = Store::of(AgentId::PI)
        .write(
            "2026-03-02T09-00-00-000Z_a.jsonl",
            &[header(0, "a"), reply(1, "01", 10, json!([]))],
        )
        .write(
            "2026-03-02T09-00-00-000Z_a/run-0/session.jsonl",
            &[header(2, "sub"), work.clone()],
        )
        .write("subagent-artifacts/copy.jsonl", &[work])
        .sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 20])]);
}

#[test]
fn a_fork_that_gives_ids_to_a_first_version_file_owns_only_its_new_requests() {
    let name = "2026-03-02T09-00-00-000Z_a.jsonl";
    let copy = reply(1, "01", 10, json!([]));
    let mut original = copy.clone();
    let mut fork = header(9, "b");
    original.as_object_mut().unwrap().remove("id");
    fork["parentSession"] = name.into();
    let sessions = Store::of(AgentId::PI)
        .write(name, &[header(0, "a"), original])
        .write("b.jsonl", &[fork, copy, reply(10, "02", 30, json!([]))])
        .sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10]), ("b", vec![30])]);
}

#[test]
fn a_script_gives_the_evidence_of_its_nested_calls() {
    let script = json!([{"type": "toolCall", "id": "k1", "name": "codemode", "arguments": {}}]);
    let calls = json!([
        {"id": "n1", "name": "write", "status": "ok", "arguments": {"path": "tax.py", "content": CODE}},
        {"id": "n2", "name": "mcp__tracker__find", "status": "error"},
        {"id": "n3", "name": "powershell", "status": "ok", "arguments": {"command": COMMIT}},
    ]);
    let result = json!({"role": "toolResult", "toolCallId": "k1", "nestedCalls": {"calls": calls}});
    let records = [
        header(0, "a"),
        reply(1, "e1", 10, script),
        entry(2, "e2", result),
    ];
    let sessions = Store::of(AgentId::PI).write("a.jsonl", &records).sessions();
    let session = &sessions[0];
    assert_eq!(
        tools(session)[2],
        ("mcp__tracker__find", Some("tracker"), true)
    );
    assert_eq!(&*session.edits[0].path, Path::new("/demo/shop/tax.py"));
    assert!(session.commit_calls[0].finished.is_some());
}

#[test]
fn warming_is_no_subagent_and_a_router_is_no_model() {
    let routed = |second, output| {
        let mut reply = reply(second, "e1", output, json!([]));
        reply["message"]["model"] = "auto".into();
        reply["message"]["responseModel"] = "claude-haiku-4-5".into();
        reply["message"]["responseId"] = "the same for all".into();
        reply
    };
    let warming = json!({
        "type": "usage", "id": "e2", "timestamp": at(2), "kind": "cache_warm",
        "model": "claude-haiku-4-5", "usage": usage(1),
    });
    let sessions = Store::of(AgentId::PI)
        .write("a.jsonl", &[header(0, "a"), routed(1, 10), warming])
        .write("b.jsonl", &[header(5, "b"), routed(6, 20)])
        .sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 1]), ("b", vec![20])]);
    for request in &sessions[0].requests {
        assert_eq!(request.thread, crate::usage::Thread::Main);
        assert_eq!(&*request.model, "claude-haiku-4-5");
    }
}
