//! From transcripts to verdicts. `analysis::tests` holds the arithmetic and the studies.

use serde_json::{Value, json};

use crate::support::{Repo, Sandbox, Transcript};

/// Three prompts of four requests on 100k of context, with `pause` minutes between prompts.
/// A pause of more than five finds the cache empty.
fn session(repo: &Repo, day: u32, pause: u32) {
    let time = |prompt: u32| format!("2026-03-{day:02}T09:{:02}:00Z", prompt * pause);
    let usage = |bucket: &str| json!({"input_tokens": 0, "output_tokens": 100, bucket: 100_000});
    let mut transcript = Transcript::new(&format!("day-{day}"), &repo.path, &time(0));
    for prompt in 0..3 {
        let cold = prompt > 0 && pause > 5;
        let first = if cold {
            "cache_creation_input_tokens"
        } else {
            "cache_read_input_tokens"
        };
        transcript
            .model("claude-sonnet-4-6")
            .at(&time(prompt))
            .prompt("Go on");
        transcript.usage(usage(first)).replies(1);
        transcript
            .usage(usage("cache_read_input_tokens"))
            .replies(3);
    }
    transcript.save(&repo.sandbox);
}

fn report(pauses: impl IntoIterator<Item = u32>) -> Value {
    let repo = Sandbox::new().repo("shop");
    (1..)
        .zip(pauses)
        .for_each(|(day, pause)| session(&repo, day, pause));
    repo.decide(&["run", "--format", "json"]).success().json()
}

fn suggestions(report: &Value) -> Vec<&Value> {
    let advice = report["recommendations"].as_array().unwrap().iter();
    advice
        .filter(|advice| advice["verdict"] == "suggest")
        .collect()
}

#[test]
fn one_session_with_breaks_is_an_outlier_and_no_reason_for_advice() {
    let report = report([1; 10].into_iter().chain([20]));
    let [outlier] = &report["outliers"].as_array().unwrap()[..] else {
        panic!("{report:#}");
    };
    assert_eq!(outlier["session_id"], "day-11");
    assert_eq!(outlier["choice"], "cache_churn");
    // Twice 100k at $3.75 a million in place of $0.30.
    assert_eq!(outlier["causes"]["cache_rewrites"], 0.69);
    assert_eq!(suggestions(&report), [] as [&Value; 0]);
}

#[test]
fn a_habit_of_breaks_is_advice_and_no_outlier() {
    let report = report([20; 20]);
    assert_eq!(report["outliers"], json!([]));
    let [advice] = suggestions(&report)[..] else {
        panic!("{report:#}");
    };
    assert_eq!(advice["id"], "rec-cache-lifetime");
    assert_eq!(advice["saving_usd"], json!({"low": 13.8, "high": 13.8}));
    assert!(
        advice["action"]
            .as_str()
            .unwrap()
            .contains("promptCacheTtl")
    );
}

#[test]
fn a_session_from_a_wrong_clock_does_not_move_the_last_30_days() {
    let repo = Sandbox::new().repo("shop");
    (1..=20).for_each(|day| session(&repo, day, 20));
    let mut early = Transcript::new("early", &repo.path, "2099-01-01T09:00:00Z");
    early.prompt("Go on").replies(1).save(&repo.sandbox);
    let report = repo.decide(&["run", "--format", "json"]).success().json();
    assert_eq!(suggestions(&report)[0]["saving_usd"]["low"], 13.8);
}
