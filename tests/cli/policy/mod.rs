//! `policy check`.

use crate::support::{Run, Sandbox};

const ESCALATE: &str =
    "test(over_budget) ; act(comment) ; (test(over_budget) | test(outlier)) ; act(block)";

#[test]
fn it_shows_states_and_progress_outside_any_repository() {
    let output = Sandbox::new()
        .decide(&["policy", "check", ESCALATE])
        .success();
    assert_eq!(output.stderr, "");
    insta::assert_snapshot!(output.stdout, @r"
    s0 (start)
      over_budget -> s1
    s1: comment
      outlier -> s2
      over_budget -> s2
    s2: block

    3 states. It can make progress.
    ");
}

#[test]
fn it_draws_mermaid() {
    let output = Sandbox::new()
        .decide(&["policy", "check", "--format=mermaid", ESCALATE])
        .success();
    insta::assert_snapshot!(output.stdout, @r"
    stateDiagram-v2
        %% 3 states. It can make progress.
        [*] --> s0
        s0 --> s1 : over_budget
        s1 : s1, comment
        s1 --> s2 : outlier, over_budget
        s2 : s2, block
    ");
}

#[test]
fn the_mathematics_is_in_the_json() {
    let policy = "(test(outlier) ; test(outlier) ; act(ask))*";
    let json = Sandbox::new()
        .decide(&["policy", "check", "--format=json", policy])
        .success()
        .json();
    assert_eq!(json["mean_payoff"], 0.5);
    assert_eq!(json["star_height"], 1);
    assert_eq!(json["states"][2]["action"], "ask");
}

#[test]
fn a_policy_that_is_stuck_or_names_a_strange_event_says_so() {
    let output = Sandbox::new()
        .decide(&["policy", "check", "test(a)*"])
        .success();
    assert!(output.stdout.contains("cannot make progress"));
    assert!(
        output
            .stderr
            .contains("warning[policy.unknown_name]: a pull request has no event `a`")
    );
}

#[test]
fn a_mistake_on_stdin_has_a_line_and_a_column() {
    let sandbox = Sandbox::new();
    let check = |input: &[u8]| {
        sandbox
            .command(&["policy", "check", "-"])
            .run_with_input(input)
    };
    let output =
        check(b"\xef\xbb\xbf# limit\r\ntest(outlier) act(ask)\r\n").fails(1, "policy.parse");
    assert!(output.stderr.contains("line 2, column 15"), "{output:?}");
    check(b"test(\xff)").fails(1, "policy.parse");
    check(&[b' '; 70_000]).fails(1, "policy.too_large");
}

#[test]
fn with_no_text_it_checks_the_repository() {
    let repo = Sandbox::new().repo("app");
    repo.decide(&["policy", "check"])
        .fails(2, "usage.no_policy");

    repo.write(".decide.toml", "review.limit = \"block over $25\"\n");
    assert!(
        repo.decide(&["policy", "check"])
            .success()
            .stdout
            .contains(": block\n")
    );

    repo.write(".decide.toml", "[review]\nlimit = \"stop at 25\"\n");
    let output = repo.decide(&["policy", "check"]).fails(1, "config.invalid");
    assert!(output.stderr.contains(".decide.toml:2"), "{output:?}");
}

#[test]
fn every_policy_in_the_guide_compiles_and_makes_progress() {
    let repo = Sandbox::new().repo("app");
    let guide = include_str!("../../../docs/guardrails.md")
        .split("```toml\n")
        .skip(1);
    let examples = guide.filter_map(|rest| rest.split("```").next());
    let guardrails: Vec<&str> = examples.filter(|toml| toml.contains("limit")).collect();
    assert!(guardrails.len() > 3);
    for toml in guardrails {
        repo.write(".decide.toml", toml);
        let output = repo.decide(&["policy", "check"]).success();
        assert!(output.stdout.contains("It can make progress"), "{toml}");
    }
}
