use serde_json::json;

use super::*;
use crate::usage::{RequestKind, Thread};

const EVENTS: &str = "session-state/a/events.jsonl";
const MODEL: &str = "claude-sonnet-4.6";

fn event(second: i64, kind: &str, data: Value) -> Value {
    json!({"type": kind, "id": format!("e{second}"), "timestamp": at(second), "data": data})
}

fn start() -> Value {
    let context = json!({"cwd": "/demo/shop", "branch": "tax"});
    event(
        0,
        "session.start",
        json!({"sessionId": "a", "context": context}),
    )
}

fn usage(input: u64, output: u64) -> Value {
    json!({"inputTokens": input, "cacheReadTokens": input / 2, "cacheWriteTokens": input / 10, "outputTokens": output, "model": MODEL})
}

fn reply(second: i64, output: Option<u64>, calls: Value) -> Value {
    let data = json!({"apiCallId": format!("c{second}"), "model": MODEL, "outputTokens": output, "toolRequests": calls});
    event(second, "assistant.message", data)
}

fn shutdown(second: i64, input: u64, output: u64) -> Value {
    let metrics = json!({MODEL: {"usage": usage(input, output), "totalNanoAiu": 2e9}});
    event(second, "session.shutdown", json!({"modelMetrics": metrics}))
}

fn result(second: i64, id: &str, content: &str) -> Value {
    let data = json!({"toolCallId": id, "success": true, "result": {"content": content}});
    event(second, "tool.execution_complete", data)
}

/// Two replies that record only their output, and a compaction.
fn sample() -> Vec<Value> {
    let call =
        |id, name, arguments| json!({"toolCallId": id, "name": name, "arguments": arguments});
    let first = json!([
        call(
            "k1",
            "create",
            json!({"path": "/demo/shop/tax.py", "file_text": CODE})
        ),
        call("k2", "bash", json!({"command": "make"})),
    ]);
    vec![
        start(),
        event(1, "user.message", json!({"content": "Add tax"})),
        event(
            2,
            "user.message",
            json!({"content": "Text", "source": "skill-tax"}),
        ),
        reply(10, Some(10), first),
        result(11, "k1", "Created"),
        result(12, "k2", "no rule\n<exited with exit code 2>"),
        reply(
            20,
            Some(20),
            json!([call("k3", "bash", json!({"command": COMMIT}))]),
        ),
        result(21, "k3", &format!("{COMMITTED}\n<exited with exit code 0>")),
        event(
            30,
            "session.compaction_complete",
            json!({"success": true, "compactionTokensUsed": usage(5000, 70)}),
        ),
    ]
}

fn store() -> Store {
    Store::of(AgentId::COPILOT)
}

fn contexts(session: &Session) -> Vec<u64> {
    Vec::from_iter(session.requests.iter().map(|it| it.tokens.context()))
}

fn add_rows(store: &Store, rows: &[(i64, u64, u64, &str)]) {
    let database = rusqlite::Connection::open(store.path("session-store.db")).unwrap();
    let schema = "CREATE TABLE sessions (id, cwd); INSERT INTO sessions VALUES ('a', '/demo/shop');
        CREATE TABLE assistant_usage_events (id INTEGER PRIMARY KEY, session_id, created_at, model,
            initiator, input_tokens, output_tokens)";
    database.execute_batch(schema).unwrap();
    for &(second, input, output, initiator) in rows {
        let insert = "INSERT INTO assistant_usage_events VALUES (NULL, 'a', ?, ?, ?, ?, ?)";
        let time = at(second).replace('T', " ").replace('Z', "");
        let values = (time, MODEL, initiator, input as i64, output as i64);
        database.execute(insert, values).unwrap();
    }
}

#[test]
fn a_total_gives_the_input_that_replies_lack() {
    let store = store();
    let mut events = sample();
    let sessions = store.write(EVENTS, &events).sessions();
    assert_eq!(sessions[0].gaps.requests_without_input, 2);

    events.push(shutdown(40, 3000, 30));
    let sessions = store.write(EVENTS, &events).sessions();
    let session = &sessions[0];
    assert_eq!(outputs(&sessions), [("a", vec![10, 20, 70])]);
    assert_eq!(contexts(session), [1500, 1500, 5000]);
    assert_eq!(buckets(session.requests[0].tokens), [600, 10, 750, 150]);
    assert_eq!(session.requests[0].kind, RequestKind::Sum);
    assert_eq!(session.gaps.requests_without_input, 0);
    assert_eq!((session.prompts.len(), session.compactions.len()), (1, 1));
    assert_eq!(
        tools(session)[1..],
        [("bash", None, true), ("bash", None, false)]
    );
    assert_eq!(session.stated[0].theirs.dollars(), 0.02);
    assert_evidence(session, "/demo/shop/tax.py", CODE);
}

#[test]
fn totals_may_go_on_or_start_again_after_a_resume() {
    for (input, output) in [(4000, 35), (1000, 5)] {
        let events = [
            start(),
            reply(1, Some(30), json!([])),
            shutdown(2, 3000, 30),
            reply(50, None, json!([])),
            shutdown(51, input, output),
        ];
        let sessions = store().write(EVENTS, &events).sessions();
        assert_eq!(outputs(&sessions), [("a", vec![30, 5])]);
        assert_eq!(contexts(&sessions[0]), [3000, 1000]);
    }
}

#[test]
fn rows_are_joined_to_their_replies_and_nothing_counts_twice() {
    let store = store();
    let mut events = sample();
    // One reply does not say how long it was.
    events[6]["data"]["outputTokens"] = Value::Null;
    store.write(EVENTS, &events);
    let rows = [
        (9, 1000, 10, "user"),
        (15, 400, 4, "sub-agent"),
        (20, 2000, 20, "agent"),
        (30, 5000, 70, "compaction"),
    ];
    add_rows(&store, &rows);
    let sessions = store.sessions();
    let session = &sessions[0];
    assert_eq!(outputs(&sessions), [("a", vec![10, 4, 20, 70])]);
    assert_eq!(contexts(session), [1000, 400, 2000, 5000]);
    assert_ne!(session.requests[1].thread, Thread::Main);
    assert_eq!(session.requests[2].kind, RequestKind::Reply);
    assert_eq!(session.requests[2].tools.len(), 1);
}

#[test]
fn a_usage_record_is_its_message_and_a_fork_owns_only_what_is_new() {
    let request = |second: i64, output| {
        let mut usage = usage(1000, output);
        usage["apiCallId"] = format!("c{second}").into();
        [
            event(second, "session.usage_record", json!({"usage": usage})),
            reply(second, None, json!([])),
        ]
    };
    let history = [&[start()][..], &request(1, 10), &[shutdown(2, 1000, 10)]].concat();
    let fork = [&history[..], &request(50, 20), &[shutdown(51, 2000, 30)]].concat();
    let sessions = store()
        .write(EVENTS, &history)
        .write("session-state/b/events.jsonl", &fork)
        .sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10]), ("b", vec![20])]);
    assert_eq!(sessions[1].requests[0].kind, RequestKind::Reply);
}
