use serde_json::json;

use super::*;
use crate::usage::{RequestKind, Thread, Tier};

fn record(second: i64, kind: &str, payload: Value) -> Value {
    json!({"timestamp": at(second), "type": kind, "payload": payload})
}

fn header(second: i64, id: &str, mut more: Value) -> Value {
    more["id"] = id.into();
    more["cwd"] = "/demo/shop".into();
    record(second, "session_meta", more)
}

fn prompt(second: i64) -> Value {
    record(second, "event_msg", json!({"type": "user_message"}))
}

/// A request's input is ten times its output, and half of that is cached.
fn count(second: i64, total: u64, last: Option<u64>) -> Value {
    let usage =
        |n: u64| json!({"input_tokens": 10 * n, "cached_input_tokens": 5 * n, "output_tokens": n});
    let info = json!({"total_token_usage": usage(total), "last_token_usage": last.map(usage)});
    record(
        second,
        "event_msg",
        json!({"type": "token_count", "info": info}),
    )
}

fn call(second: i64, name: &str, arguments: Value) -> Value {
    let id = format!("k{second}");
    let arguments = arguments.to_string();
    record(
        second,
        "response_item",
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}),
    )
}

fn output(second: i64, output: &str) -> Value {
    let item =
        json!({"type": "function_call_output", "call_id": format!("k{second}"), "output": output});
    record(second, "response_item", item)
}

fn patch() -> String {
    format!("*** Begin Patch\n*** Add File: ../tax.py\n+{CODE}\n*** End Patch")
}

pub fn sample() -> Vec<Value> {
    let ended = json!({"type": "mcp_tool_call_end", "call_id": "k5", "invocation": {"server": "tracker"}, "result": {"Err": "down"}});
    vec![
        header(0, "a", json!({"git": {"branch": "tax"}})),
        prompt(1),
        call(
            2,
            "shell",
            json!({"command": ["apply_patch", patch()], "workdir": "/demo/shop/src"}),
        ),
        output(2, r#"{"output":"Done","metadata":{"exit_code":0}}"#),
        count(3, 10, Some(10)),
        record(3, "turn_context", json!({"model": "gpt-5.4"})),
        call(4, "shell_command", json!({"command": "make"})),
        output(4, "Exit code: 2\nOutput:\nno rule"),
        call(5, "find", json!({})),
        record(5, "event_msg", ended),
        output(5, "down"),
        count(6, 30, Some(20)),
        record(7, "compacted", json!({})),
        record(7, "event_msg", json!({"type": "context_compacted"})),
        call(8, "exec_command", json!({"cmd": COMMIT})),
        output(8, "Process running with session ID 42\nOutput:\n"),
        count(9, 60, Some(30)),
        call(10, "write_stdin", json!({"session_id": 42})),
        output(
            10,
            &format!("Process exited with code 0\nOutput:\n{COMMITTED}"),
        ),
        count(11, 100, Some(40)),
    ]
}

fn store() -> Store {
    Store::of(AgentId::CODEX)
}

#[test]
fn a_whole_session_is_read() {
    let sessions = store().write("a.jsonl", &sample()).sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 20, 30, 40])]);
    let session = &sessions[0];
    assert_eq!(buckets(session.requests[0].tokens), [50, 10, 50, 0]);
    assert!(
        session
            .requests
            .iter()
            .all(|request| &*request.model == "gpt-5.4")
    );
    let expected = [
        ("shell", None, false),
        ("shell_command", None, true),
        ("find", Some("tracker"), true),
    ];
    assert_eq!(tools(session)[..3], expected);
    assert_eq!((session.prompts.len(), session.compactions.len()), (1, 1));
    assert_evidence(session, "/demo/shop/tax.py", CODE);
}

#[test]
fn only_an_advance_of_the_total_is_a_request() {
    let records = [
        header(0, "a", json!({})),
        count(1, 10, Some(10)),
        count(2, 10, Some(10)),
        record(
            2,
            "token_usage_record",
            json!({"usage": {"input_tokens": 100, "output_tokens": 10}}),
        ),
        count(3, 20, Some(10)),
        count(4, 50, None),
        // The total starts again, and passes the same values.
        count(5, 10, None),
        count(6, 20, Some(10)),
    ];
    let sessions = store().write("a.jsonl", &records).sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 10, 30, 10, 10])]);
}

#[test]
fn a_replay_is_dropped_and_nothing_more() {
    let spawned = json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": "a"}}}});
    let store = store();
    store
        .write(
            "a.jsonl",
            &[
                header(0, "a", json!({})),
                prompt(1),
                count(2, 10, Some(10)),
                count(90, 30, Some(20)),
            ],
        )
        // After the fork, both reach a total of 30 by themselves.
        .write(
            "b.jsonl",
            &[
                header(50, "b", json!({"forked_from_id": "a"})),
                prompt(50),
                count(50, 10, Some(10)),
                prompt(55),
                count(60, 30, Some(20)),
            ],
        )
        .write(
            "c.jsonl",
            &[
                header(70, "c", json!({"forked_from_id": "b"})),
                count(2, 10, Some(10)),
                count(60, 30, Some(20)),
                count(75, 35, Some(5)),
            ],
        )
        .write(
            "d.jsonl",
            &[header(20, "d", spawned.clone()), count(25, 7, Some(7))],
        )
        .write(
            "e.jsonl",
            &[header(20, "e", spawned), count(26, 7, Some(7))],
        );
    let sessions = store.sessions();
    assert_eq!(
        outputs(&sessions),
        [("a", vec![10, 7, 7, 20]), ("b", vec![20]), ("c", vec![5])]
    );
    assert_eq!(sessions[1].prompts.len(), 1);
    assert_ne!(sessions[0].requests[1].thread, Thread::Main);
}

#[test]
fn without_the_parent_the_opening_burst_is_dropped_with_a_warning() {
    let records = [
        header(50, "b", json!({"forked_from_id": "a"})),
        count(50, 10, Some(10)),
        count(60, 30, Some(20)),
    ];
    let store = store();
    assert_eq!(
        store.write("b.jsonl", &records).warnings(),
        ["transcript.approximate"]
    );
    assert_eq!(outputs(&store.read().sessions), [("b", vec![20])]);
}

#[test]
fn a_script_gives_its_evidence_once_with_or_without_reports() {
    let script = format!(
        "await tools.apply_patch({}); await tools.exec_command({{cmd: {}}})",
        json!(patch().replace("../", "")),
        json!(COMMIT)
    );
    let item = |item| {
        record(
            1,
            "event_msg",
            json!({"type": "item_completed", "item": item}),
        )
    };
    let reports = vec![
        item(
            json!({"type": "FileChange", "id": "i1", "changes": {"/demo/shop/tax.py": {"type": "add", "content": CODE}}}),
        ),
        item(
            json!({"type": "CommandExecution", "id": "i2", "command": ["bash", "-lc", COMMIT], "aggregated_output": COMMITTED}),
        ),
    ];
    for reports in [reports, Vec::new()] {
        let call =
            json!({"type": "custom_tool_call", "name": "exec", "call_id": "k1", "input": script});
        let start = vec![header(0, "a", json!({})), record(1, "response_item", call)];
        let records = [
            start,
            reports,
            vec![output(1, COMMITTED), count(2, 10, None)],
        ]
        .concat();
        assert_evidence(
            &store().write("a.jsonl", &records).sessions()[0],
            "/demo/shop/tax.py",
            CODE,
        );
    }
}

#[test]
fn a_compressed_file_is_read_to_its_last_frame() {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};
    let store = store();
    let records = sample();
    let frames = records
        .chunks(8)
        .flat_map(|it| compress_to_vec(lines(it).as_bytes(), CompressionLevel::Fastest));
    fs::write(store.path("a.jsonl.zst"), Vec::from_iter(frames)).unwrap();
    let compressed = store.sessions();
    assert_eq!(outputs(&compressed), [("a", vec![10, 20, 30, 40])]);
    assert_eq!(store.write("a.jsonl", &records).sessions(), compressed);
}

#[test]
fn the_events_of_a_job_give_its_total() {
    let usage = json!({"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 9});
    let events = [
        json!({"type": "thread.started", "thread_id": "job"}),
        json!({"type": "turn.completed", "usage": usage}),
    ];
    let store = store();
    let found = read_extra(&store.write("events.txt", &events).path("events.txt"));
    assert_eq!(
        buckets(found.sessions[0].requests[0].tokens),
        [40, 9, 60, 0]
    );
}

#[test]
fn with_no_running_total_two_requests_of_one_size_both_count() {
    let info = json!({"last_token_usage": {"input_tokens": 100, "output_tokens": 10}});
    let count = |second| {
        record(
            second,
            "event_msg",
            json!({"type": "token_count", "info": info}),
        )
    };
    let records = [header(0, "a", json!({})), count(1), count(2)];
    let sessions = store().write("a.jsonl", &records).sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 10])]);
}

#[test]
fn a_commit_is_made_in_the_folder_that_its_call_names() {
    let commit = call(
        2,
        "exec_command",
        json!({"cmd": COMMIT, "workdir": "/demo/blog"}),
    );
    let records = [header(0, "a", json!({})), commit, count(3, 10, None)];
    let sessions = Store::of(AgentId::CODEX)
        .write("a.jsonl", &records)
        .sessions();
    assert_eq!(
        sessions[0].commit_calls[0].folders,
        [Some("/demo/blog".into())]
    );
}

#[test]
fn a_thread_that_continues_a_history_is_not_billed_for_the_total_that_it_inherits() {
    let base = json!({"forked_from_id": "a", "history_base": {"thread_id": "a"}});
    let records = [
        header(9, "b", base),
        count(9, 30, Some(20)),
        count(12, 35, Some(5)),
    ];
    let sessions = Store::of(AgentId::CODEX)
        .write("b.jsonl", &records)
        .sessions();
    assert_eq!(outputs(&sessions), [("b", vec![5])]);
}

fn usage_record(second: i64, thread: &str, output: u64) -> Value {
    let usage = json!({"input_tokens": 10 * output, "cached_input_tokens": 5 * output, "output_tokens": output});
    let payload = json!({"thread_id": thread, "response_id": format!("r{second}"), "usage": usage});
    record(second, "token_usage_record", payload)
}

#[test]
fn a_compaction_counts_by_its_own_record_and_not_again_in_a_fork() {
    let history = [
        usage_record(1, "a", 10),
        count(1, 10, Some(10)),
        usage_record(2, "a", 70),
        record(2, "compacted", json!({"compaction_response_id": "r2"})),
        count(2, 10, Some(0)),
        usage_record(3, "a", 10),
        count(3, 20, Some(10)),
    ];
    let own = [usage_record(60, "b", 5), count(60, 25, Some(5))];
    let fork = [
        &[header(50, "b", json!({"forked_from_id": "a"}))][..],
        &history,
        &own,
    ];
    let sessions = store()
        .write(
            "a.jsonl",
            &[&[header(0, "a", json!({}))][..], &history].concat(),
        )
        .write("b.jsonl", &fork.concat())
        .sessions();
    assert_eq!(
        outputs(&sessions),
        [("a", vec![10, 70, 10]), ("b", vec![5])]
    );
    assert_eq!(sessions[0].requests[1].kind, RequestKind::Side);
}

#[test]
fn each_request_keeps_its_tier_and_the_model_that_answered() {
    let event = |second, payload| record(second, "event_msg", payload);
    let tier = |second, tier| {
        let settings = json!({"model": "gpt-5.5", "service_tier": tier});
        event(
            second,
            json!({"type": "thread_settings_applied", "thread_settings": settings}),
        )
    };
    let records = [
        header(0, "a", json!({})),
        tier(1, "flex"),
        count(2, 10, None),
        tier(3, "priority"),
        event(3, json!({"type": "model_reroute", "to_model": "gpt-5.4"})),
        event(
            3,
            json!({"type": "collab_agent_spawn_end", "new_thread_id": "gone"}),
        ),
        count(4, 20, None),
    ];
    let sessions = store().write("a.jsonl", &records).sessions();
    let requests = sessions[0].requests.iter();
    let billed = Vec::from_iter(requests.map(|it| (&*it.model, it.extras.tier)));
    assert_eq!(billed, [("gpt-5.5", Tier::Flex), ("gpt-5.4", Tier::Fast)]);
    assert_eq!(sessions[0].gaps.missing_subagents, 1);
}
