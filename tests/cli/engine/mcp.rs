use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::mock::{Mock, Reply};
use crate::support::Sandbox;

/// The result of each tool call, made one after another in one connection.
fn call<const N: usize>(server: &mut Command, calls: [(&str, Value); N]) -> [Value; N] {
    let mut process = server
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut stdin = process.stdin.take().unwrap();
    let mut replies = BufReader::new(process.stdout.take().unwrap()).lines();
    let mut send = |mut message: Value| {
        message["jsonrpc"] = json!("2.0");
        writeln!(stdin, "{message}").unwrap();
        let reply = message.get("id").map(|_| replies.next().unwrap().unwrap());
        reply.map_or(Value::Null, |line| {
            serde_json::from_str::<Value>(&line).unwrap()["result"].take()
        })
    };
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    send(json!({"id": "hello", "method": "initialize", "params": client}));
    send(json!({"method": "notifications/initialized"}));
    let mut ids = 1..;
    let results = calls.map(|(name, arguments)| {
        send(json!({"id": ids.next(), "method": "tools/call", "params": {"name": name, "arguments": arguments}}))
    });
    drop(stdin);
    assert!(process.wait().unwrap().success());
    results
}

#[test]
fn an_agent_learns_what_its_branch_cost_and_no_vendor_is_paid() {
    let (repo, mock) = (Sandbox::new().repo("shop"), Mock::healthy());
    repo.agent_commit("old", "2026-03-02T09", 10);
    repo.git(&["switch", "-q", "-c", "feature"]);
    let commit = repo.agent_commit("new", "2026-03-03T09", 30);
    repo.git(&["config", "decide.vendor", "jev"]);

    let [branch, all, explained, nonsense] = call(
        mock.serve(&mut repo.command(&["mcp"])),
        [
            ("cost", json!({})),
            ("cost", json!({"range": "all"})),
            ("explain", json!({"subject": commit})),
            ("cost", json!({"range": "nowhere..HEAD"})),
        ],
    );
    assert_eq!(branch["structuredContent"]["total_usd"], 3.0);
    assert!(
        branch["content"][0]["text"]
            .as_str()
            .unwrap()
            .contains("$3.00")
    );
    assert_eq!(all["structuredContent"]["total_usd"], 4.0);
    assert_eq!(
        explained["structuredContent"]["decisions"][0]["point"],
        "commit_link"
    );
    assert_eq!(nonsense["isError"], true);
    assert!(mock.seen().is_empty());
}

#[test]
fn a_summary_is_small_and_has_the_shape_of_the_whole() {
    let repo = Sandbox::new().repo("shop");
    let first = repo.commit("2026-03-01T08:00:00Z", "Start", &[("a", "a")]);
    for day in 1..=14 {
        repo.agent_commit(&format!("day{day}"), &format!("2026-03-{day:02}T09"), day);
    }
    let range = format!("{first}..HEAD");
    let [cost, whole_cost, explained, whole_explained] = call(
        &mut repo.command(&["mcp"]),
        [
            ("cost", json!({})),
            ("cost", json!({"detail": "full"})),
            ("explain", json!({"subject": range})),
            ("explain", json!({"subject": range, "detail": "full"})),
        ],
    );
    for (summary, whole, list) in [
        (&cost, &whole_cost, "sessions"),
        (&explained, &whole_explained, "decisions"),
    ] {
        assert!(summary.to_string().len() <= 4000, "{summary}");
        let [summary, whole] = [summary, whole].map(|it| &it["structuredContent"]);
        for (field, value) in whole.as_object().unwrap() {
            let is_plain = !value.is_array() && !value.is_object();
            assert!(
                summary
                    .get(field)
                    .is_some_and(|it| !is_plain || it == value),
                "{field}"
            );
        }
        let kept = summary[list].as_array().unwrap().len();
        assert!(kept > 0, "{summary}");
        assert_eq!(summary["omitted"][list], 14 - kept);
    }
    assert_eq!(cost["structuredContent"]["commits"][0]["usd"], 1.4);
    assert!(cost["structuredContent"]["groups"]["rows"][0]["kind"].is_string());
    assert!(explained["structuredContent"]["sources"][0]["kind"].is_string());
    let text = |result: &Value| result["content"][0]["text"].as_str().unwrap().to_owned();
    assert!(text(&cost).starts_with("### Agent cost: $10.50"));
    assert_eq!(
        serde_json::from_str::<Value>(&text(&explained)).unwrap()["usd"],
        10.5
    );
}

#[test]
fn outside_a_repository_it_can_still_ask() {
    let (sandbox, mock) = (Sandbox::new(), Mock::healthy());
    let [cost, asked] = call(
        mock.serve(&mut sandbox.command(&["mcp", "--vendor", "jev"])),
        [
            ("cost", json!({})),
            (
                "ask",
                json!({"state": "s", "question": "Kind?", "options": ["docs", "fix"]}),
            ),
        ],
    );
    assert!(
        cost["content"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("error[git.not_a_repository]")
    );
    assert_eq!(asked["structuredContent"]["answers"][0]["answer"], "fix");
}

#[test]
fn bad_settings_are_a_tool_s_error() {
    let repo = Sandbox::new().repo("shop");
    repo.write(".decide.toml", "nonsense");
    let [cost, asked] = call(
        &mut repo.command(&["mcp", "--vendor", "jevv"]),
        [
            ("cost", json!({})),
            ("ask", json!({"state": "s", "question": "q"})),
        ],
    );
    for (result, code) in [(cost, "config.invalid"), (asked, "vendor.unknown")] {
        assert!(
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains(code),
            "{result}"
        );
    }
}

#[test]
fn cost_does_not_wait_for_a_run_that_waits_for_its_vendor() {
    let (repo, mock) = (Sandbox::new().repo("shop"), Mock::new(|_| Reply::Hang));
    repo.agent_commit("tax", "2026-03-02T09", 10);
    let mut run = mock
        .serve(&mut repo.command(&["--vendor", "jev"]))
        .spawn()
        .unwrap();
    mock.wait_for(1);
    let [cost] = call(&mut repo.command(&["mcp"]), [("cost", json!({}))]);
    let is_still_waiting = run.try_wait().unwrap().is_none();
    run.kill().and_then(|()| run.wait()).unwrap();
    assert!(is_still_waiting);
    assert_eq!(cost["structuredContent"]["total_usd"], 1.0);
}
