use serde_json::json;

use super::*;
use crate::support::write;

fn machine(model: &str, config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    session("a", Path::new("/demo/shop"), 0)
        .model(model)
        .replies(10)
        .save(&sandbox);
    write(
        sandbox.home().join(".config/git-decide/config.toml"),
        config,
    );
    sandbox
}

#[test]
fn an_unknown_model_is_unpriced_and_never_free() {
    let sandbox = machine("house-model", "");
    let table = sandbox.decide(&["sessions", "--all"]).success();
    assert!(
        table.stdout.contains("1 session: unpriced") && !table.stdout.contains('$'),
        "{table:#?}"
    );
    assert!(
        table
            .stderr
            .contains("no price for house-model (1.0M tokens)"),
        "{table:#?}"
    );
    assert_eq!(sandbox.decide(ALL).json()["cost_basis"], "unknown");
}

#[test]
fn aliases_own_prices_and_a_discount_apply() {
    for (model, config, dollars) in [
        (
            "House-Model",
            "[prices.aliases]\nhouse-model = 'claude-opus-4-6'",
            1.0,
        ),
        (
            "house-model",
            "[prices.models.house-model]\ninput = 2\noutput = 10",
            2.2,
        ),
        (
            "claude-opus-4-6-20260205",
            "[prices.models.claude-opus-4-6]\noutput = 50",
            1.5,
        ),
        ("claude-opus-4-6", "[prices]\ndiscount = 0.25", 0.75),
    ] {
        let sandbox = machine(model, config);
        assert_eq!(
            sandbox.decide(ALL).json()["cost"]["total"],
            dollars,
            "{config}"
        );
        assert!(
            sandbox
                .decide(&["sessions", "--all"])
                .stdout
                .contains("+custom")
        );
    }
}

#[test]
fn a_price_that_makes_no_sense_is_refused() {
    for (config, place) in [
        ("[prices]\ndiscount = 15", "prices.discount"),
        (
            "[prices.aliases]\na = 'no-such-model'",
            "prices.aliases.\"a\"",
        ),
        ("[prices.models.a]\ninput = 1", "prices.models.\"a\""),
        (
            "[prices.models.a]\ninput = nan\noutput = -1",
            "prices.models.\"a\"",
        ),
    ] {
        let output = machine("a", config).decide(ALL).fails(1, "config.invalid");
        assert!(output.stderr.contains(place), "{output:#?}");
    }
}

#[test]
fn a_later_alias_prices_a_session_whose_transcript_is_gone() {
    let arn = "arn:aws:bedrock:us-east-1:1:application-inference-profile/abc";
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop");
    repo.commit("2026-03-01T09:00:00Z", "Start", &[]);
    let long = json!({"input_tokens": 300_000, "output_tokens": 1000});
    let file = session("a", &repo.path, 2)
        .model(arn)
        .replies(1)
        .usage(long)
        .replies(1)
        .save(&sandbox);
    repo.decide(&["run"]).success();
    let report = || repo.decide(&["report", "--format", "json"]).json();
    assert_eq!(report()["total_usd"], 0.2);
    let transcript = std::fs::read(&file).unwrap();
    std::fs::remove_file(&file).unwrap();

    repo.write(
        ".decide.toml",
        format!("[prices.aliases]\n'{arn}' = 'gpt-5.5'"),
    );
    // $0.11, and $3.045 at the rates for a long context.
    assert_eq!(report()["total_usd"], 3.355);
    assert_eq!(report()["unpriced_requests"], 0);
    write(&file, transcript);
    repo.decide(&["run"]).success();
    assert_eq!(report()["total_usd"], 3.355);
}

#[test]
fn doctor_names_the_gap_to_the_agents_own_total() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop");
    let doctor = |usd: f64| {
        let usage =
            json!({"cacheReadInputTokens": 1_000_000, "outputTokens": 20_000, "costUSD": usd});
        let total = json!({"type": "cost-state", "modelUsage": {"claude-opus-4-6": usage}});
        session("a", &repo.path, 10).record(total).save(&sandbox);
        repo.decide(&["doctor"]).stdout
    };
    assert!(doctor(1.0).contains("Claude Code's own total of $1.00 agrees"));
    let output = doctor(1.5);
    assert!(
        output.contains("at $1.50; here it is $1.00 (-$0.50)"),
        "{output}"
    );
}

#[test]
fn a_fork_does_not_take_over_the_total_of_an_expired_session() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop");
    repo.commit("2026-03-01T09:00:00Z", "Start", &[]);
    let total = |requests: u64| {
        let usage =
            json!({"cacheReadInputTokens": 100_000 * requests, "outputTokens": 2000 * requests});
        json!({"type": "cost-state", "startTime": 1_772_442_000_000_u64, "modelUsage": {"claude-opus-4-6": usage}})
    };
    let mut parent = session("a", &repo.path, 2);
    let mut fork = parent.resumed_as("b");
    let file = parent.record(total(10)).save(&sandbox);
    fork.at("2026-03-02T11:00:00Z").prompt("Another way");
    fork.replies(1).record(total(11)).save(&sandbox);
    for _ in 0..2 {
        repo.decide(&["run"]).success();
        assert_eq!(
            repo.decide(&["report", "--format", "json"]).json()["total_usd"],
            1.1
        );
        std::fs::remove_file(&file).ok();
    }
}
