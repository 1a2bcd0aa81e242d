//! Each vendor against each way a server can fail. No fault may become an answer or cost one.

use serde_json::{Value, json};

use super::mock::{KEY, Mock, Reply, Seen, VENDORS};
use crate::support::{Output, Run, Sandbox, write};

/// One request about the state `sound`, then one about `faulty`.
fn ask_both(sandbox: &Sandbox, mock: &Mock, vendor: &str, variables: &[(&str, &str)]) -> Output {
    let question = json!({"id": "q", "type": "choice", "text": "Kind?", "candidates": [{"id": "docs"}, {"id": "fix"}]});
    let batch =
        ["sound", "faulty"].map(|text| json!({"state": {"text": text}, "questions": [question]}));
    let mut command = sandbox.command(&["-v", "ask", "--vendor", vendor]);
    let output = mock
        .serve(&mut command)
        .envs(variables.iter().copied())
        .run_with_input(json!(batch).to_string());
    assert!(!output.stderr.contains(KEY), "{output:#?}");
    output
}

fn is_faulty(seen: &Seen) -> bool {
    seen.mentions("faulty")
}

fn for_each_vendor(test: impl Fn(&str) + Sync) {
    std::thread::scope(|scope| {
        for vendor in VENDORS {
            let thread = std::thread::Builder::new().name(vendor.to_owned());
            thread.spawn_scoped(scope, || test(vendor)).unwrap();
        }
    });
}

/// The fault fails with `code`; once it is over, only the question that it hit is asked again.
fn assert_costs_no_answer(code: &str, variables: &[(&str, &str)], fault: fn(&Seen) -> Reply) {
    for_each_vendor(|vendor| {
        let is_over = std::sync::Arc::new(std::sync::OnceLock::<()>::new());
        let over = is_over.clone();
        let mock = Mock::new(move |seen| match is_faulty(seen) && over.get().is_none() {
            true => fault(seen),
            false => seen.reply(),
        });
        let sandbox = Sandbox::new();
        let failed = ask_both(&sandbox, &mock, vendor, variables).exits(1);
        assert!(
            failed.stderr.contains(&format!("error[{code}")),
            "{failed:#?}"
        );
        assert_eq!(failed.json()[0]["answers"][0]["answer"], "fix");
        assert_eq!(failed.json()[1]["answers"][0]["answer"], Value::Null);

        is_over.set(()).unwrap();
        let before = mock.seen().len();
        let responses = ask_both(&sandbox, &mock, vendor, &[]).success().json();
        assert!(mock.seen()[before..].iter().all(is_faulty));
        assert_eq!(
            [
                &responses[0]["answers"][0]["answer"],
                &responses[1]["answers"][0]["answer"]
            ],
            ["fix"; 2]
        );
    });
}

#[test]
fn probabilities_are_matched_by_name_for_every_kind_of_question() {
    let request = json!({"state": {"text": "s"}, "questions": [
        {"id": "a", "type": "boolean", "text": "Is it?"},
        {"id": "b", "type": "choice", "text": "Kind?", "candidates": [{"id": "fix", "description": "mends"}, {"id": "x"}, {"id": "y"}]},
        {"id": "c", "type": "score", "text": "Risk?", "levels": [{"label": "low"}, {"label": "mid"}, {"label": "high"}]},
    ]});
    for_each_vendor(|vendor| {
        let (mock, sandbox) = (Mock::healthy(), Sandbox::new());
        let output = mock
            .serve(&mut sandbox.command(&["ask", "--vendor", vendor]))
            .run_with_input(request.to_string());
        let answers = output.success().json()["answers"].take();
        let (method, requests) = match vendor {
            "d1" => ("native", 3),
            "openai-compatible" => ("logprobs", 2 + 3 + 2),
            "anthropic" => ("stated", 1),
            _ => ("native", 1),
        };
        for (answer, favourite) in answers
            .as_array()
            .unwrap()
            .iter()
            .zip(["true", "fix", "high"])
        {
            assert!(
                (answer["distribution"][favourite].as_f64().unwrap() - 0.9).abs() < 1e-9,
                "{answer}"
            );
            assert_eq!([&answer["method"], &answer["model"]], [method, "mock-1"]);
        }
        // The score's mean lies below its likeliest level.
        assert_eq!(
            [0, 1, 2].map(|at| &answers[at]["outcome"]),
            ["accept", "accept", "abstain"]
        );
        assert_eq!(mock.seen().len(), requests);
        let has_key = !["d1", "openai-compatible"].contains(&vendor);
        assert_eq!(
            mock.seen()[0]
                .head
                .contains(&format!("authorization: Bearer {KEY}")),
            has_key
        );
    });
}

#[test]
fn not_a_number() {
    assert_costs_no_answer("vendor.no_answer", &[], |seen| {
        let body = seen
            .healthy()
            .to_string()
            .replace("0.9", "NaN")
            .replace(&0.9_f64.ln().to_string(), "NaN");
        Reply::Raw(200, String::new(), body)
    });
}

#[test]
fn a_missing_answer() {
    assert_costs_no_answer("vendor.no_", &[], |_| {
        let text = json!({"type": "text", "text": "{}"});
        Reply::Json(
            json!({"answers": {}, "choices": [{"logprobs": null}], "stop_reason": "end_turn", "content": [text]}),
        )
    });
}

#[test]
fn a_refusal() {
    assert_costs_no_answer("vendor.refused", &[], |seen| {
        let (mut reply, refusal) = (seen.healthy(), json!({"type": "refusal", "name": "q"}));
        match seen.path.as_str() {
            "/v1/systemone" => reply["answers"]["q"] = refusal,
            "/ask" => reply["answer"] = refusal,
            "/v1/decisions" => reply["answers"][0] = refusal,
            "/v1/messages" => reply["stop_reason"] = json!("refusal"),
            _ => {
                reply["choices"][0] = json!({"message": {"refusal": "I cannot."}, "logprobs": {"content": Value::Null}})
            }
        }
        Reply::Json(reply)
    });
}

#[test]
fn an_error_that_comes_with_a_200() {
    assert_costs_no_answer("vendor.limited]: request 2: vendor", &[], |_| {
        Reply::Json(json!({"error": {"code": 402, "message": "Insufficient credits"}}))
    });
}

#[test]
fn a_wrong_key() {
    assert_costs_no_answer("vendor.unauthorized", &[], |seen| seen.error(401));
}

#[test]
fn a_rate_limit_that_lasts() {
    assert_costs_no_answer("vendor.limited", &[], |seen| seen.error(429));
}

#[test]
fn an_overload_that_lasts() {
    assert_costs_no_answer("vendor.unavailable", &[], |seen| seen.error(529));
}

#[test]
fn a_hang() {
    let impatient = [
        ("GIT_DECIDE_VENDORS_TIMEOUT_SECONDS", "3"),
        ("GIT_DECIDE_VENDORS_RETRIES", "0"),
    ];
    assert_costs_no_answer("vendor.timeout", &impatient, |_| Reply::Hang);
}

#[test]
fn a_cut_body() {
    assert_costs_no_answer(
        "vendor.unreachable",
        &[("GIT_DECIDE_VENDORS_RETRIES", "1")],
        |_| Reply::Cut,
    );
}

#[test]
fn a_passing_failure_is_retried_by_each_vendor_that_retries() {
    for_each_vendor(|vendor| {
        let mock = Mock::new(|seen| match seen.number {
            0 => seen.error(429),
            1 => seen.error(529),
            _ => seen.reply(),
        });
        let output = ask_both(&Sandbox::new(), &mock, vendor, &[]);
        match vendor {
            "d1" => assert_eq!((output.status, mock.seen().len()), (Some(1), 1)),
            _ => assert!(
                output
                    .success()
                    .stderr
                    .contains(&format!("Spent {} remote calls", mock.seen().len()))
            ),
        }
    });
}

#[test]
fn what_no_waiting_will_mend_is_not_retried() {
    for (vendor, status, headers, error) in [
        ("jev", 401, "", json!({})),
        ("jev", 402, "", json!({})),
        ("openai", 429, "", json!({"code": "insufficient_quota"})),
        (
            "anthropic",
            429,
            "",
            json!({"details": {"error_code": "enforced_spend_limit_reached"}}),
        ),
        ("anthropic", 500, "x-should-retry: false\r\n", json!({})),
    ] {
        let mock = Mock::new(move |_| {
            Reply::Raw(status, headers.into(), json!({"error": error}).to_string())
        });
        ask_both(&Sandbox::new(), &mock, vendor, &[]).exits(1);
        assert_eq!(mock.seen().len(), 1, "{vendor} {status}");
    }
}

#[test]
fn a_key_does_not_follow_a_redirect() {
    let elsewhere = Mock::healthy();
    let location = format!("location: {}/v1/systemone\r\n", elsewhere.url);
    let mock = Mock::new(move |_| Reply::Raw(307, location.clone(), String::new()));
    ask_both(&Sandbox::new(), &mock, "jev", &[]).fails(1, "vendor.redirect");
    assert!(elsewhere.seen().is_empty());
}

#[test]
fn a_key_is_masked_however_it_was_written() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new(|seen| seen.error(401)));
    for (config, code) in [
        (
            format!("[vendors.jev]\napi_key = ' {KEY} '"),
            "vendor.unauthorized",
        ),
        (format!("[vendors]\njev = '{KEY}'"), "config.invalid"),
    ] {
        write(sandbox.path("home/.config/git-decide/config.toml"), config);
        ask_both(&sandbox, &mock, "jev", &[]).fails(1, code);
    }
}

#[test]
fn an_impossible_token_spoils_no_logprobs() {
    let mock = Mock::new(|_| {
        let listed = r#"[{"token": "A", "logprob": 0}, {"token": "B", "logprob": -Infinity}]"#;
        let body = format!(
            r#"{{"choices": [{{"logprobs": {{"content": [{{"top_logprobs": {listed}}}]}}}}]}}"#
        );
        Reply::Raw(200, String::new(), body)
    });
    let responses = ask_both(&Sandbox::new(), &mock, "openai-compatible", &[])
        .success()
        .json();
    assert_eq!(responses[0]["answers"][0]["probability"], 0.5);
}
