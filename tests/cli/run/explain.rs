use super::{cents, project};

#[test]
fn a_commit_a_session_and_advice_each_show_their_facts_distribution_and_vendor() {
    let repo = project();
    let sha = repo.agent_commit("checkout-flow", "2026-03-02T09", 12);
    repo.decide(&[]).success();

    for (subject, kind) in [
        (&sha[..8], "commits"),
        ("HEAD~1..HEAD", "commits"),
        ("checkout", "session"),
    ] {
        let explanation = repo
            .decide(&["explain", subject, "--json"])
            .success()
            .json();
        assert_eq!(
            (&explanation["kind"], cents(&explanation["usd"])),
            (&kind.into(), 120)
        );
        let link = &explanation["decisions"][0];
        assert_eq!(
            (&link["vendor"], &link["recorded"]),
            (&"local".into(), &true.into())
        );

        let evidence = link["evidence"].as_array().unwrap().iter();
        let log_odds: f64 = evidence
            .map(|part| part["log_odds"].as_f64().unwrap())
            .sum();
        let p = link["probabilities"]["yes"].as_f64().unwrap();
        assert!(
            (1.0 / (1.0 + (-log_odds).exp()) - p).abs() < 0.01,
            "{link:#}"
        );
    }

    let text = repo
        .decide(&["explain", "rec-compact-earlier"])
        .success()
        .stdout;
    for expected in ["skip", "facts", "yes 0.", "local", "quality"] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn an_unknown_or_ambiguous_subject_says_what_to_type() {
    let repo = project();
    repo.agent_commit("cart-one", "2026-03-02T09", 2);
    repo.agent_commit("cart-two", "2026-03-03T09", 2);
    repo.decide(&[]).success();
    repo.decide(&["explain", "nothing"])
        .fails(1, "explain.unknown_subject");
    let advice = repo
        .decide(&["explain", "rec-typo"])
        .fails(1, "explain.unknown_subject");
    assert!(advice.stderr.contains("rec-compact-earlier"));
    let both = repo
        .decide(&["explain", "cart"])
        .fails(1, "explain.ambiguous_subject");
    assert!(both.stderr.contains("claude-code/cart-one"));
}
