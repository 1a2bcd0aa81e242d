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
        table.stderr.contains("no price for house-model"),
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
