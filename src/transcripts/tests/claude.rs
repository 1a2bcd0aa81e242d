use serde_json::json;

use super::*;
use crate::usage::{RequestKind, Thread, Usd};

fn record(session: &str, second: i64, kind: &str, message: Value) -> Value {
    json!({
        "type": kind, "sessionId": session, "uuid": format!("{kind}-{second}"),
        "timestamp": at(second), "cwd": "/demo/shop", "gitBranch": "tax", "message": message,
    })
}

fn prompt(session: &str, second: i64, text: &str) -> Value {
    record(session, second, "user", json!({"content": text}))
}

fn reply(session: &str, second: i64, id: &str, output: u64, block: Value) -> Value {
    let usage = json!({"input_tokens": 3, "output_tokens": output, "cache_read_input_tokens": 90});
    let message = json!({"id": id, "model": "claude-opus-4-6", "content": [block], "usage": usage});
    record(session, second, "assistant", message)
}

fn talk(session: &str, second: i64, id: &str, output: u64) -> Value {
    reply(
        session,
        second,
        id,
        output,
        json!({"type": "text", "text": "Done."}),
    )
}

fn call(second: i64, id: &str, output: u64, name: &str, input: Value) -> Value {
    let block =
        json!({"type": "tool_use", "id": format!("t{second}"), "name": name, "input": input});
    reply("a", second, id, output, block)
}

fn result(second: i64, call: i64, text: &str, is_error: bool) -> Value {
    let id = format!("t{call}");
    let block =
        json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
    record("a", second, "user", json!({"content": [block]}))
}

fn with(mut record: Value, pointer: &str, more: Value) -> Value {
    let target = record
        .pointer_mut(pointer)
        .unwrap()
        .as_object_mut()
        .unwrap();
    target.extend(more.as_object().unwrap().clone());
    record
}

fn aside(record: Value) -> Value {
    with(record, "", json!({"isSidechain": true, "agentId": "x"}))
}

pub fn sample() -> Vec<Value> {
    let edit = json!({"file_path": "/demo/shop/tax.py", "old_string": "5 %", "new_string": "7 %"});
    let patch = json!({"filePath": "/demo/shop/tax.py", "structuredPatch": [{"lines": [format!("+{CODE}")]}]});
    vec![
        prompt("a", 0, "Add tax"),
        talk("a", 1, "m1", 2),
        call(2, "m1", 2, "Edit", edit),
        call(
            3,
            "m1",
            40,
            "Write",
            json!({"file_path": "refused.py", "content": CODE}),
        ),
        with(
            result(4, 2, "ok", false),
            "",
            json!({"toolUseResult": patch}),
        ),
        result(5, 3, "The user doesn't want to proceed", true),
        prompt("a", 6, "[Request interrupted by user]"),
        with(
            record("a", 7, "system", Value::Null),
            "",
            json!({"subtype": "api_error"}),
        ),
        call(8, "m2", 20, "mcp__tracker__find", json!({})),
        result(9, 8, "no route", true),
        with(
            record("a", 10, "system", Value::Null),
            "",
            json!({"subtype": "compact_boundary"}),
        ),
        with(
            prompt("a", 11, "So far"),
            "",
            json!({"isCompactSummary": true}),
        ),
        call(12, "m3", 30, "Bash", json!({"command": COMMIT})),
        result(13, 12, COMMITTED, false),
        json!({"type": "pr-link", "sessionId": "a", "prNumber": 7, "prRepository": "demo/shop"}),
    ]
}

fn store() -> Store {
    Store::of(AgentId::CLAUDE_CODE)
}

#[test]
fn a_whole_session_is_read() {
    let sessions = store().write("a.jsonl", &sample()).sessions();
    assert_eq!(outputs(&sessions), [("a", vec![40, 20, 30])]);
    let session = &sessions[0];
    let mcp = ("mcp__tracker__find", Some("tracker"), true);
    assert_eq!(
        tools(session),
        [
            ("Edit", None, false),
            ("Write", None, false),
            mcp,
            ("Bash", None, false)
        ]
    );
    assert_eq!((session.prompts.len(), session.compactions.len()), (1, 1));
    assert_eq!(session.pull_requests[0].number, 7);
    assert_eq!(session.requests[0].prose_chars, 5);
    assert_eq!(session.requests[0].branch.as_deref(), Some("tax"));
    assert_eq!(
        Vec::from_iter(session.requests.iter().map(|it| it.failed)),
        [false, true, false]
    );
    assert_evidence(session, "/demo/shop/tax.py", CODE);
}

#[test]
fn a_resumed_copy_owns_only_what_is_new() {
    let history = |session| vec![prompt(session, 0, "Add tax"), talk(session, 1, "m1", 10)];
    for copied_as in ["z", "b"] {
        let resumed = [
            history(copied_as),
            vec![prompt("b", 50, "More"), talk("b", 51, "m2", 20)],
        ];
        let sessions = store()
            .write("z.jsonl", &history("z"))
            .write("b.jsonl", &resumed.concat())
            .sessions();
        assert_eq!(outputs(&sessions), [("z", vec![10]), ("b", vec![20])]);
        assert!(sessions.iter().all(|session| session.prompts.len() == 1));
    }
}

#[test]
fn a_side_question_never_takes_over_what_it_replays() {
    let replay = [
        aside(talk("a", 0, "m1", 999)),
        aside(prompt("a", 5, "Why?")),
        aside(talk("a", 6, "m2", 20)),
    ];
    let sessions = store()
        .write("a.jsonl", &[talk("a", 1, "m1", 10)])
        .write("a/subagents/agent-x.jsonl", &replay)
        .sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 20])]);
    assert_eq!(sessions[0].requests[0].thread, Thread::Main);
    assert_eq!(sessions[0].prompts, []);
}

#[test]
fn nested_usage_counts_once_wherever_it_is() {
    let quoted = |second, id| {
        let data =
            json!({"type": "agent_progress", "agentId": "x", "message": talk("a", second, id, 5)});
        with(
            record("a", second, "progress", Value::Null),
            "",
            json!({"data": data}),
        )
    };
    let iterations = json!({"iterations": [
        {"type": "message", "output_tokens": 10},
        {"type": "advisor_message", "model": "claude-haiku-4-5", "output_tokens": 70},
    ]});
    let advised = with(talk("a", 9, "m3", 10), "/message/usage", iterations);
    let sessions = store()
        .write(
            "a.jsonl",
            &[quoted(1, "m1"), quoted(2, "m2"), advised.clone(), advised],
        )
        .write(
            "a/subagents/agent-x.jsonl",
            &[aside(talk("a", 1, "m1", 60))],
        )
        .sessions();
    let mut found = outputs(&sessions).remove(0).1;
    found.sort_unstable();
    assert_eq!(found, [5, 10, 60, 70]);
    assert_eq!(
        sessions[0].requests[0].thread,
        sessions[0].requests[1].thread
    );
}

#[test]
fn replies_without_ids_are_neither_merged_nor_doubled() {
    let records = [talk("a", 1, "", 10), talk("a", 2, "", 10)];
    let sessions = store()
        .write("a.jsonl", &records)
        .write("copy.jsonl", &records)
        .sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 10])]);
}

#[test]
fn each_premium_is_charged() {
    let usage = json!({
        "input_tokens": 0, "cache_read_input_tokens": 0, "speed": "fast",
        "cache_creation_input_tokens": 30_000, "cache_creation": {"ephemeral_1h_input_tokens": 10_000},
        "server_tool_use": {"web_search_requests": 3},
    });
    let sessions = store()
        .write(
            "a.jsonl",
            &[with(talk("a", 1, "m1", 1000), "/message/usage", usage)],
        )
        .sessions();
    // Six times $0.025 of output, $0.125 of short writes and $0.10 of long ones; then the searches.
    assert_eq!(sessions[0].requests[0].cost.total(), Usd::from_cents(153));
}

#[test]
fn a_changed_format_is_never_a_silent_zero() {
    let renamed = with(
        talk("a", 2, "m2", 0),
        "/message",
        json!({"usage": {"promptTokens": 5, "output_tokens": 1}}),
    );
    let retyped = with(talk("a", 2, "m2", 5), "", json!({"type": "model-turn"}));
    let moved = with(
        talk("a", 2, "m2", 5),
        "/message",
        json!({"usage": null, "tokens": {"in": 5}}),
    );
    for changed in [renamed, retyped, moved] {
        let warnings = store()
            .write("a.jsonl", &[talk("a", 1, "m1", 9), changed])
            .warnings();
        assert_eq!(warnings, ["transcript.unknown_format"]);
    }
    let bare = with(talk("a", 1, "m1", 0), "/message", json!({"usage": null}));
    assert_eq!(
        store().write("a.jsonl", &[bare]).warnings(),
        ["transcript.no_usage"]
    );
    assert_eq!(
        store().write("a.jsonl", &[json!({"v": 9})]).warnings(),
        ["transcript.unknown_format"]
    );
    assert!(
        store()
            .write("a.jsonl", &[prompt("a", 0, "Never mind")])
            .warnings()
            .is_empty()
    );
}

#[test]
fn an_absurd_count_or_date_spoils_only_its_own_record() {
    let timeless = with(
        talk("a", 3, "m3", 7),
        "",
        json!({"timestamp": "9999-01-01T00:00:00Z"}),
    );
    let records = [talk("a", 1, "m1", 9), talk("a", 2, "m2", 1 << 60), timeless];
    let found = store().write("a.jsonl", &records).read();
    assert_eq!(outputs(&found.sessions), [("a", vec![9, 7])]);
    assert_eq!(found.sessions[0].end().to_string(), at(2));
    assert!(
        found.warnings[0].to_string().contains("a.jsonl:2"),
        "{:?}",
        found.warnings
    );
}

#[test]
fn an_execution_file_gives_the_totals_that_its_messages_lack() {
    let streamed = json!({"type": "assistant", "session_id": "job", "message": talk("", 0, "m1", 1)["message"]});
    let by_model = json!({
        "us.anthropic.claude-opus-4-6-v1": {"inputTokens": 3, "outputTokens": 500, "cacheReadInputTokens": 90},
        "claude-haiku-4-5": {"inputTokens": 40, "outputTokens": 8},
    });
    let messages = json!([
        {"type": "system", "subtype": "init", "session_id": "job", "cwd": "/demo/shop"},
        streamed,
        {"type": "result", "session_id": "job", "modelUsage": by_model},
    ]);
    let store = store();
    fs::write(store.path("output"), format!("{messages:#}")).unwrap();
    let found = read_extra(&store.path("output"));
    assert_eq!(found.warnings, []);
    assert_eq!(outputs(&found.sessions), [("job", vec![500, 8])]);
    assert_eq!(found.sessions[0].requests[0].tokens.input, 3);
    assert!(found.sessions[0].start().as_millisecond() > 0);
}

/// A running total of so many replies' input, and of this much output.
fn cost_state(session: &str, replies: u64, output: u64) -> Value {
    let usage = json!({
        "inputTokens": 3 * replies, "cacheReadInputTokens": 90 * replies, "outputTokens": output,
        "costUSD": 0.5,
    });
    json!({
        "type": "cost-state", "sessionId": session, "startTime": millis(0),
        "modelUsage": {"claude-opus-4-6[1m]": usage},
    })
}

#[test]
fn a_running_total_adds_its_excess_once_and_where_it_arose() {
    let records = [
        prompt("a", 0, "Add tax"),
        talk("a", 1, "m1", 10),
        cost_state("a", 3, 37),
        prompt("a", 50, "More"),
        talk("a", 51, "m3", 30),
        cost_state("a", 5, 72),
        prompt("a", 90, "Still running"),
        talk("a", 91, "m4", 40),
    ];
    let sessions = store()
        .write("a.jsonl", &records)
        // It ended after its parent's last record of that run.
        .write(
            "a/subagents/agent-x.jsonl",
            &[aside(talk("a", 2, "m2", 20))],
        )
        .sessions();
    assert_eq!(outputs(&sessions), [("a", vec![10, 7, 20, 30, 5, 40])]);
    let session = &sessions[0];
    assert_eq!(session.requests[1].kind, RequestKind::Remainder);
    assert_eq!(session.requests[1].thread, Thread::Main);
    assert!(!session.is_provisional);
    let covered = session.requests[..5].iter().map(|it| it.cost.total());
    assert_eq!(session.stated[0].ours, covered.sum());
    assert_eq!(session.stated[0].theirs, Usd::from_cents(50));
}

#[test]
fn a_fork_is_not_billed_for_the_total_that_it_inherits() {
    let history = |session| vec![prompt(session, 0, "Add tax"), talk(session, 1, "m1", 10)];
    let fork = |session, second, id, total| {
        let own = [
            prompt(session, second, "Another way"),
            talk(session, second + 1, id, 20),
            total,
        ];
        [history(session), own.into()].concat()
    };
    let parent = [
        history("z"),
        vec![cost_state("z", 5, 510)],
        // It goes on after both forks have ended.
        vec![
            prompt("z", 90, "More"),
            talk("z", 91, "m9", 90),
            cost_state("z", 6, 600),
        ],
    ];
    let store = store();
    store
        .write("z.jsonl", &parent.concat())
        .write("b.jsonl", &fork("b", 20, "m2", cost_state("b", 7, 533)))
        .write("c.jsonl", &fork("c", 40, "m3", cost_state("c", 7, 532)));
    assert_eq!(
        outputs(&store.sessions()),
        [
            ("z", vec![10, 500, 90]),
            ("b", vec![20, 3]),
            ("c", vec![20, 2])
        ]
    );
    // With no total of the parent's to take off, the fork's own proves nothing.
    store.write("z.jsonl", &history("z"));
    assert_eq!(outputs(&store.sessions())[1], ("b", vec![20]));
}

#[test]
fn a_search_is_charged_once_whether_a_result_or_a_total_tells_of_it() {
    let searched = json!({"toolUseResult": {"searchCount": 3}});
    let mut records = vec![
        call(1, "m1", 10, "WebSearch", json!({})),
        with(result(2, 1, "Found", false), "", searched),
    ];
    let searches = |records: &[Value]| -> u64 {
        let sessions = store().write("a.jsonl", records).sessions();
        let requests = sessions[0].requests.iter();
        requests.map(|it| it.extras.web_searches).sum()
    };
    assert_eq!(searches(&records), 3);
    let helper = json!({"claude-haiku-4-5": {"inputTokens": 900, "webSearchRequests": 4}});
    records.push(with(cost_state("a", 1, 10), "/modelUsage", helper));
    assert_eq!(searches(&records), 4);
}

#[test]
fn one_id_for_every_reply_merges_only_blocks_and_copies() {
    for id in ["relay", "chatcmpl-0"] {
        let sized =
            |record, input: u64| with(record, "/message/usage", json!({"input_tokens": input}));
        let first = [
            prompt("a", 0, "Add tax"),
            call(1, id, 1, "Read", json!({})),
            result(2, 1, "ok", false),
            // A further block, written while the first one's tool had already run.
            call(3, id, 10, "Read", json!({})),
            result(4, 3, "ok", false),
            sized(talk("a", 5, id, 20), 50),
            prompt("a", 6, "Again"),
            sized(talk("a", 7, id, 30), 50),
        ];
        let sessions = store()
            .write("a.jsonl", &first)
            .write("copy.jsonl", &first)
            .write("b.jsonl", &[sized(talk("b", 9, id, 40), 70)])
            .sessions();
        assert_eq!(
            outputs(&sessions),
            [("a", vec![10, 20, 30]), ("b", vec![40])],
            "{id}"
        );
    }
}

#[test]
fn an_attempt_that_wrote_output_is_billed_to_its_own_model() {
    let attempt = |kind, model, output: u64| json!({"type": kind, "model": model, "input_tokens": 3, "cache_read_input_tokens": 90, "output_tokens": output});
    let billed = |declined_after| {
        let iterations = json!({"iterations": [
            attempt("message", "claude-opus-4-6", declined_after),
            attempt("fallback_message", "claude-opus-4-8", 10),
        ]});
        let reply = with(talk("a", 1, "m1", 10), "/message/usage", iterations);
        let sessions = store().write("a.jsonl", &[reply.clone(), reply]).sessions();
        let requests = sessions[0].requests.iter();
        let mut billed =
            Vec::from_iter(requests.map(|it| format!("{} {}", it.model, it.tokens.output)));
        billed.sort();
        billed
    };
    assert_eq!(billed(500), ["claude-opus-4-6 500", "claude-opus-4-8 10"]);
    assert_eq!(billed(0), ["claude-opus-4-8 10"]);
}

#[test]
fn a_subagent_is_missing_only_if_nothing_accounts_for_it() {
    let started = json!({"toolUseResult": {"agentId": "x"}});
    let mut records = vec![
        call(1, "m1", 10, "Agent", json!({})),
        with(result(3, 1, "Done", false), "", started),
    ];
    let store = store();
    let missing = |records: &[Value]| {
        store.write("a.jsonl", records).sessions()[0]
            .gaps
            .missing_subagents
    };
    assert_eq!(missing(&records), 1);
    records.push(cost_state("a", 2, 30));
    assert_eq!(missing(&records), 0);
    store
        .write(
            "a/subagents/workflows/w/agent-x.jsonl",
            &[aside(talk("a", 2, "m2", 20))],
        )
        .write(
            "a/subagents/workflows/w/journal.jsonl",
            &[json!({"type": "started"})],
        );
    assert_eq!(missing(&records[..2]), 0);
}
