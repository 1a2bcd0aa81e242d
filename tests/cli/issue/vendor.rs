//! Asking a vendor, here a mock of System One on loopback.

use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::{FILE, OPEN, issue_in, recommending, repo_with};
use crate::support::{Output, Repo, Run};

/// Gives option A the probability `p`, and every score the top level, all but surely.
async fn vendor(p: f64) -> MockServer {
    let answer = move |question: &Value| match question["type"].as_str() {
        Some("choice") => {
            json!({"type": "choice", "choice": "A", "probabilities": {"A": p, "B": 1.0 - p}})
        }
        _ => {
            json!({"type": "score", "score": 3, "probabilities": {"0": 0, "1": 0, "2": 0.03, "3": 0.97}})
        }
    };
    let reply = move |request: &Request| {
        let body: Value = request.body_json().unwrap();
        let questions = body["questions"].as_object().unwrap().iter();
        let answers: Value = questions
            .map(|(id, question)| (id.clone(), answer(question)))
            .collect();
        ResponseTemplate::new(200).set_body_json(json!({"model": "jev-1", "answers": answers}))
    };
    let server = MockServer::start().await;
    Mock::given(any()).respond_with(reply).mount(&server).await;
    server
}

fn decide(repo: &Repo, server: &MockServer, flags: &[&str]) -> Output {
    let mut command = repo.command(&[&["issue", FILE, "--auto", "--json"], flags].concat());
    command
        .env("TYPESAFE_BASE_URL", server.uri())
        .env("TYPESAFE_API_KEY", "test-key");
    command.env("GIT_DECIDE_VENDOR", "jev").run()
}

async fn sent(server: &MockServer) -> String {
    let requests = server.received_requests().await.unwrap();
    requests
        .iter()
        .map(|request| String::from_utf8_lossy(&request.body))
        .collect()
}

#[tokio::test]
async fn a_confident_vendor_decides_and_scores_without_seeing_the_code() {
    let (repo, server) = (repo_with(OPEN), vendor(0.9).await);
    let result = decide(&repo, &server, &["--vendor", "jev"])
        .success()
        .json();
    assert_eq!(
        (&result["selected"], &result["scored_by"]),
        (&json!(["A"]), &json!("jev"))
    );
    assert!(issue_in(&repo).contains("| Option A | 3/3 | 3/3 | 3/3 | 3/3 | 12/12 |"));
    let sent = sent(&server).await;
    assert!(sent.contains("find_berth (1 other use, 1 in tests)"));
    assert!(!sent.contains("src/app.py") && !sent.contains("ship"));
}

#[tokio::test]
async fn an_unsure_vendor_decides_nothing_and_is_paid_once() {
    let (repo, server) = (repo_with(OPEN), vendor(0.7).await);
    let outcome = || {
        decide(&repo, &server, &["--vendor", "jev"])
            .success()
            .json()["outcome"]
            .take()
    };
    assert_eq!(outcome(), "ABSTAINED");
    let first = sent(&server).await;
    assert_eq!(outcome(), "ABSTAINED");
    assert_eq!(
        (sent(&server).await, issue_in(&repo)),
        (first, OPEN.to_owned())
    );
}

#[tokio::test]
async fn a_budget_of_one_call_buys_the_choice_and_not_the_scores() {
    let (repo, server) = (repo_with(OPEN), vendor(0.9).await);
    let result = decide(&repo, &server, &["--vendor", "jev", "--max-calls", "1"])
        .success()
        .json();
    assert_eq!(
        (&result["outcome"], &result["scored_by"]),
        (&json!("DECIDED"), &Value::Null)
    );
}

#[tokio::test]
async fn nothing_is_sent_unless_the_flag_asks_and_the_issue_is_open() {
    let (repo, server) = (repo_with(OPEN), vendor(0.9).await);
    for flags in [
        &[][..],
        &["--vendor", "jev", "--dry-run"],
        &["--vendor", "jev", "--max-calls", "0"],
    ] {
        assert_eq!(
            decide(&repo, &server, flags).success().json()["outcome"],
            "ABSTAINED"
        );
    }
    repo.write(FILE, recommending("We prefer Option B."));
    assert_eq!(
        decide(&repo, &server, &["--vendor", "jev"])
            .success()
            .json()["selected"],
        json!(["B"])
    );
    repo.write(FILE, recommending("We prefer Option B."));
    repo.write(".decide.toml", "issues.min_confidence = 0.88");
    let distrusted = decide(&repo, &server, &["--vendor", "jev"]);
    assert_eq!(distrusted.success().json()["outcome"], "ABSTAINED");
    assert_eq!(sent(&server).await, "");
}
