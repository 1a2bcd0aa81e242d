//! What `ask` pays for, what it keeps, and how long it waits.

use std::sync::Barrier;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::mock::{Mock, Reply};
use crate::support::{Output, Run, Sandbox, write};

fn request(state: &str, ids: &[&str]) -> Value {
    let question = |id| json!({"id": id, "type": "boolean", "text": format!("Is {id} so?")});
    json!({"state": {"text": state}, "questions": ids.iter().map(question).collect::<Value>()})
}

fn ask(sandbox: &Sandbox, mock: &Mock, flags: &[&str], input: &Value) -> Output {
    mock.serve(sandbox.command(&["ask"]).args(flags))
        .run_with_input(input.to_string())
}

#[test]
fn one_refusal_hides_no_other_answer_and_is_named() {
    let mock = Mock::new(|seen| {
        let mut reply = seen.healthy();
        reply["answers"]["b"] = json!({"type": "refusal"});
        Reply::Json(reply)
    });
    let sandbox = Sandbox::new();
    let ask = |state, ids| {
        let output = ask(&sandbox, &mock, &["--vendor", "jev"], &request(state, ids));
        output.fails(1, "vendor.refused")
    };
    let output = ask("s", &["a", "b"]);
    let answers = &output.json()["answers"];
    assert_eq!(
        [
            &answers[0]["outcome"],
            &answers[1]["outcome"],
            &answers[1]["warning"]["code"]
        ],
        ["accept", "abstain", "vendor.refused"]
    );
    assert!(
        output.stderr.contains("question `b`: vendor jev"),
        "{output:#?}"
    );
    assert!(ask("t", &["b"]).stderr.contains("Spent 1 remote call"));
}

#[test]
fn a_higher_rung_makes_up_for_a_lower_one_but_word_overlap_does_not() {
    let mock = Mock::new(|seen| match &*seen.path {
        "/v1/systemone" => Reply::too_large(),
        _ => seen.reply(),
    });
    let ask = |ladder| {
        ask(
            &Sandbox::new(),
            &mock,
            &["--vendor", ladder],
            &request("s", &["q"]),
        )
    };
    assert_eq!(ask("jev,anthropic").success().json().get("warning"), None);
    ask("jev,local").fails(1, "vendor.too_large");
}

#[test]
fn paid_rotations_outlive_a_failure() {
    let (sandbox, mock) = (
        Sandbox::new(),
        Mock::new(|seen| {
            if seen.number == 1 {
                seen.error(503)
            } else {
                seen.reply()
            }
        }),
    );
    let flags = ["--vendor", "openai-compatible", "--max-calls", "2"];
    let ask = || ask(&sandbox, &mock, &flags, &request("s", &["q"]));
    ask().fails(1, "vendor.unavailable");
    assert_eq!(ask().success().json()["outcome"], "accept");
    assert_eq!(mock.seen().len(), 3);
    assert_eq!(mock.seen()[2].body, mock.seen()[1].body);
}

#[test]
fn it_does_not_wait_for_a_retry_that_cannot_follow() {
    let mock = Mock::new(|_| Reply::Raw(429, "retry-after: 50\r\n".into(), String::new()));
    for (max_calls, seconds) in [("1", 120), ("9", 40)] {
        let (mut request, started) = (request("s", &["q"]), Instant::now());
        request["limits"] = json!({"seconds": seconds});
        let flags = ["--vendor", "jev", "--max-calls", max_calls];
        ask(&Sandbox::new(), &mock, &flags, &request).fails(1, "vendor.limited");
        assert!(started.elapsed() < Duration::from_secs(30));
    }
}

#[test]
fn after_its_first_request_a_batch_runs_at_once_and_pays_once_for_twins() {
    let together = Barrier::new(3);
    let mock = Mock::new(move |seen| {
        if seen.number > 0 {
            together.wait();
        }
        seen.reply()
    });
    let batch = ["a", "b", "b", "c", "d"].map(|state| request(state, &["q"]));
    ask(&Sandbox::new(), &mock, &["--vendor", "jev"], &json!(batch)).success();
    assert_eq!(mock.seen().len(), 4);
}

#[test]
fn a_time_limit_counts_from_the_start_of_the_batch() {
    let mock = Mock::new(|_| Reply::Hang);
    let batch = ["a", "b", "c"].map(|state| {
        let mut request = request(state, &["q"]);
        request["limits"] = json!({"seconds": 0.5});
        request
    });
    ask(&Sandbox::new(), &mock, &["--vendor", "jev"], &json!(batch)).fails(1, "engine.timeout");
    assert!(mock.seen().len() <= 1);
}

#[test]
fn a_cache_that_cannot_be_written_is_one_warning() {
    let (sandbox, mock) = (Sandbox::new(), Mock::healthy());
    write(sandbox.path("home/.cache"), "");
    let output = (mock.serve(&mut sandbox.command(&["ask", "--vendor", "jev"])))
        .run_with_input(request("s", &["a", "b"]).to_string())
        .success();
    assert_eq!(output.stderr.matches("warning[io.write]").count(), 1);
}

#[test]
fn a_dry_run_lists_only_what_the_budget_allows() {
    let batch = json!([request("s", &["a", "b"]), request("t", &["a"])]);
    for (max_calls, bodies) in [("0", 0), ("2", 2), ("9", 3)] {
        let flags = ["--vendor", "d1", "--dry-run", "--max-calls", max_calls];
        let shown = ask(&Sandbox::new(), &Mock::healthy(), &flags, &batch)
            .success()
            .json();
        assert_eq!(shown.as_array().unwrap().len(), bodies);
    }
}

#[test]
fn output_with_no_price_leaves_the_cost_unknown() {
    let mock = Mock::new(|seen| {
        let mut reply = seen.healthy();
        reply["usage"]["output_tokens"] = json!(50);
        Reply::Json(reply)
    });
    let output =
        (mock.serve(&mut Sandbox::new().command(&["ask", "s", "q", "--vendor", "anthropic"])))
            .env("GIT_DECIDE_VENDORS_ANTHROPIC_INPUT_PRICE", "1")
            .run();
    assert_eq!(output.stderr, "Spent 1 remote call, 100050 tokens.\n");
}
