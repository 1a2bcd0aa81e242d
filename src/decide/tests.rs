//! The engine's rules, from request to response.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::lexical::{self, Words};
use super::*;

fn request(question: Value, policy: Value) -> Request {
    let request = json!({"state": {"text": "s"}, "questions": [question], "policy": policy});
    Request::from_json(request.to_string().as_bytes()).unwrap()
}

fn choice(ids: &[&str]) -> Value {
    let candidates: Value = ids.iter().map(|id| json!({"id": id})).collect();
    json!({"id": "q", "type": "choice", "text": "Which?", "candidates": candidates})
}

fn boolean() -> Value {
    json!({"id": "q", "type": "boolean", "text": "Is it?"})
}

fn scoring(question: &Question, figures: &[f64]) -> Scoring {
    let keys = question.keys().into_iter().map(str::to_owned);
    Scoring {
        probabilities: keys.zip(figures.iter().copied()).collect(),
        model: "m".into(),
        coverage: None,
    }
}

/// The response when rungs `r0`, `r1`, ... and perhaps a verifier give these figures.
fn climb(request: &Request, rungs: &[&[f64]], verifier: Option<&[f64]>) -> Value {
    let mut deliberation = Deliberation::new(request).unwrap();
    for (height, figures) in rungs.iter().enumerate() {
        let name = format!("r{height}");
        for (index, question) in deliberation.open(&name) {
            deliberation
                .record(index, &name, "native", &scoring(&question, figures))
                .unwrap();
        }
    }
    if let Some(figures) = verifier {
        for (index, question) in deliberation.to_verify("v") {
            deliberation
                .verify(index, "v", "native", &scoring(&question, figures))
                .unwrap();
        }
    }
    json!(deliberation.finish())
}

fn decide(question: Value, policy: Value, figures: &[f64]) -> Value {
    climb(&request(question, policy), &[figures], None)
}

fn gate_facts(response: &Value) -> &Value {
    &response["trace"]["entries"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()["detail"]
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!(
        (value.as_f64().unwrap() - expected).abs() < 5e-5,
        "{value} is not {expected}"
    );
}

#[test]
fn a_distribution_is_measured() {
    let response = decide(choice(&["a", "b", "c"]), json!({}), &[0.78, 0.17, 0.05]);
    assert_near(&response["measures"]["margin"], 0.61);
    assert_near(&response["measures"]["entropy"], 0.9303);
    assert_near(&response["measures"]["ood_score"], 0.5869);
    let alone = decide(choice(&["a"]), json!({}), &[1.0]);
    assert_near(&alone["measures"]["margin"], 1.0);
    assert_near(&alone["measures"]["ood_score"], 0.0);
}

#[test]
fn confidence_risk_and_gates_give_the_outcome() {
    for (policy, figures, outcome) in [
        (json!({}), [0.8, 0.2, 0.0], "accept"),
        (json!({}), [0.79, 0.21, 0.0], "verify"),
        (json!({}), [0.5, 0.5, 0.0], "verify"),
        (json!({}), [0.49, 0.31, 0.2], "abstain"),
        (json!({"risk": "medium"}), [1.0, 0.0, 0.0], "accept"),
        (json!({"risk": "high"}), [1.0, 0.0, 0.0], "verify"),
        (json!({"risk": "critical"}), [0.4, 0.3, 0.3], "abstain"),
        (json!({"entropy_ceiling": 0.7}), [0.8, 0.2, 0.0], "verify"),
        (json!({"min_margin": 0.7}), [0.85, 0.15, 0.0], "accept"),
        (json!({"min_margin": 0.71}), [0.85, 0.15, 0.0], "verify"),
        (json!({"ood_ceiling": 0.4}), [0.8, 0.1, 0.1], "verify"),
    ] {
        let response = decide(choice(&["a", "b", "c"]), policy.clone(), &figures);
        assert_eq!(response["outcome"], outcome, "{policy} {figures:?}");
        assert_eq!(response["answers"][0]["answer"], "a");
    }
}

#[test]
fn a_boolean_threshold_can_overrule_the_likelier_side() {
    let response = decide(boolean(), json!({"boolean_threshold": 0.86}), &[0.6, 0.4]);
    let answer = &response["answers"][0];
    assert_eq!(
        (&answer["answer"], &answer["probability"]),
        (&json!(false), &json!(0.4))
    );
    assert_eq!(answer["distribution"], json!({"true": 0.6, "false": 0.4}));
    assert_eq!(response["measures"]["calibrated_confidence"], 0.4);
    assert_eq!(gate_facts(&response)["boolean_flipped"], true);
}

fn score() -> Value {
    let levels = ["low", "medium", "high"].map(|label| json!({"label": label}));
    json!({"id": "q", "type": "score", "text": "How?", "levels": levels})
}

#[test]
fn a_score_is_the_level_at_or_below_its_mean_with_that_level_s_confidence() {
    for (figures, expected, level, confidence, outcome) in [
        ([0.1, 0.2, 0.7], 1.6, "medium", 0.2, "abstain"),
        ([0.0, 0.01, 0.99], 1.99, "medium", 0.01, "abstain"),
        ([0.05, 0.9, 0.05], 1.0, "medium", 0.9, "accept"),
        ([0.0, 0.0, 1.0], 2.0, "high", 1.0, "accept"),
    ] {
        let answer = &decide(score(), json!({}), &figures)["answers"][0];
        assert_near(&answer["expected"], expected);
        assert_near(&answer["measures"]["calibrated_confidence"], confidence);
        assert_eq!([&answer["answer"], &answer["outcome"]], [level, outcome]);
    }
}

#[test]
fn a_verifier_does_not_confirm_a_level_that_it_finds_unlikely() {
    let response = climb(
        &request(score(), json!({})),
        &[&[0.6, 0.4, 0.0]],
        Some(&[0.01, 0.99, 0.0]),
    );
    assert_eq!(response["outcome"], "abstain");
}

#[test]
fn a_choice_of_one_is_settled_by_rule_and_verified_by_nobody() {
    for (risk, outcome) in [("low", "accept"), ("critical", "verify")] {
        let response = climb(
            &request(choice(&["a"]), json!({"risk": risk})),
            &[&[1.0]],
            Some(&[1.0]),
        );
        assert_eq!(
            [&response["outcome"], &response["answers"][0]["vendor"]],
            [outcome, "rule"]
        );
    }
    let way_out = json!({"abstain_candidate": {"id": "other", "description": "d"}});
    assert_eq!(
        decide(choice(&["a"]), way_out, &[0.1, 0.9])["answers"][0]["vendor"],
        "r0"
    );
}

#[test]
fn a_required_number_matches_however_it_is_written() {
    for (fact, required, is_met) in [
        (json!(1.0), json!(1), true),
        (json!({"a": [2]}), json!({"a": [2.0]}), true),
        (json!(1.5), json!(1), false),
        (json!("1"), json!(1), false),
        (json!(u64::MAX), json!(u64::MAX - 1), false),
    ] {
        let mut candidate = Candidate::new("a", "");
        candidate.requires.insert("n".into(), required);
        assert_eq!(
            candidate.is_allowed_by(&[("n".into(), fact)].into()),
            is_met
        );
    }
}

/// A deliberation in which word overlap has given these figures.
fn after_overlap<'a>(request: &'a Request, figures: &[f64]) -> Deliberation<'a> {
    let mut deliberation = Deliberation::new(request).unwrap();
    let (_, question) = deliberation.open("local").remove(0);
    deliberation
        .record(0, "local", lexical::METHOD, &scoring(&question, figures))
        .unwrap();
    deliberation
}

#[test]
fn neither_a_calibration_nor_the_abstain_candidate_lets_word_overlap_end_the_climb() {
    let sharp = json!({"choice": 0.01});
    let mut request = request(choice(&["a", "b"]), json!({}));
    request.calibration = serde_json::from_value(sharp.clone()).unwrap();
    assert_eq!(
        after_overlap(&request, &[0.7, 0.3]).finish().outcome,
        Outcome::Abstain
    );
    request.rungs = serde_json::from_value(json!({"local": {"calibration": sharp}})).unwrap();
    assert_eq!(
        after_overlap(&request, &[0.7, 0.3]).finish().outcome,
        Outcome::Verify
    );
    request.policy.abstain_candidate = Some(Candidate::new("other", "d"));
    assert_eq!(
        after_overlap(&request, &[0.1, 0.1, 0.8]).open("jev").len(),
        1
    );
}

#[test]
fn word_overlap_is_not_one_of_the_two_opinions_that_verify() {
    for (risk, p_true, outcome) in [
        ("low", 0.9, Outcome::Verified),
        ("low", 0.51, Outcome::Verify),
        ("critical", 0.9, Outcome::Verify),
    ] {
        let request = request(boolean(), json!({"risk": risk}));
        let mut deliberation = after_overlap(&request, &[0.99, 0.01]);
        let second = scoring(&request.questions[0], &[p_true, 1.0 - p_true]);
        deliberation.verify(0, "jev", "native", &second).unwrap();
        assert_eq!(deliberation.finish().outcome, outcome);
    }
}

#[test]
fn a_winning_abstain_candidate_ends_the_climb_with_no_answer() {
    let policy = json!({"abstain_candidate": {"id": "other", "description": "none of these"}});
    for (ids, figures) in [
        (&["a", "b"][..], [0.2, 0.2, 0.6]),
        (&["other", "a", "b"], [0.9, 0.1, 0.0]),
    ] {
        let sure: &[f64] = &[0.0, 1.0, 0.0];
        let response = climb(
            &request(choice(ids), policy.clone()),
            &[&figures, sure],
            Some(sure),
        );
        assert_eq!(
            (&response["outcome"], &response["answers"][0]["answer"]),
            (&json!("abstain"), &json!(null))
        );
        assert_eq!(gate_facts(&response)["abstain_elicited"], true);
    }
}

#[test]
fn only_the_unaccepted_climbs_and_rungs_are_not_blended() {
    let request = request(choice(&["a", "b"]), json!({}));
    let response = climb(&request, &[&[0.6, 0.4], &[0.1, 0.9], &[1.0, 0.0]], None);
    assert_eq!(
        response["answers"][0]["distribution"],
        json!({"a": 0.1, "b": 0.9})
    );
    assert_eq!(
        gate_facts(&response).to_string(),
        r#"{"outcome":"accept","passed":true,"question":"q","rung_chain":"r0(top=a, verify) -> r1(top=b, accept)","rungs_fired":2,"threshold":0.8,"verifier":"none"}"#
    );
}

#[test]
fn a_verifier_must_pick_the_same_winner() {
    let request = request(choice(&["a", "b"]), json!({"risk": "high"}));
    for (second, outcome) in [
        ([0.7, 0.3], "verified"),
        ([0.3, 0.7], "abstain"),
        ([0.5, 0.5], "abstain"),
    ] {
        assert_eq!(
            climb(&request, &[&[0.9, 0.1]], Some(&second))["outcome"],
            outcome
        );
    }
}

#[test]
fn a_rung_may_have_its_own_calibration() {
    let mut request = request(choice(&["a", "b"]), json!({}));
    request.rungs =
        serde_json::from_value(json!({"r0": {"calibration": {"version": 3, "choice": 2.0}}}))
            .unwrap();
    let response = climb(&request, &[&[0.9, 0.1]], None);
    assert_near(&response["measures"]["calibrated_confidence"], 0.75);
    assert_eq!(
        (
            &response["outcome"],
            &response["measures"]["calibration_version"]
        ),
        (&json!("verify"), &json!(3))
    );
}

#[test]
fn a_request_takes_its_worst_outcome_and_facts_filter_candidates() {
    let needs_linux = json!({"id": "r", "type": "choice", "text": "Which?",
        "candidates": [{"id": "apt", "requires": {"os": "linux"}}, {"id": "dnf", "requires": {"os": "linux"}}]});
    for (os, outcome) in [("linux", "accept"), ("mac", "no_valid_candidate")] {
        let request =
            json!({"state": {"facts": {"os": os}}, "questions": [boolean(), needs_linux]});
        let request = Request::from_json(request.to_string().as_bytes()).unwrap();
        assert_eq!(climb(&request, &[&[0.9, 0.1]], None)["outcome"], outcome);
    }
}

fn overlap(state: &str, text: &str, documents: &[&str]) -> Scoring {
    let documents: Vec<String> = documents.iter().map(|it| (*it).to_owned()).collect();
    lexical::score(
        &Words::of(state),
        &Request::simple(state, text, &documents).questions[0],
    )
}

#[test]
fn word_overlap_is_bm25_with_bounded_odds() {
    let documents = ["retry upload", "drop file"];
    let once = overlap("retry", "next", &documents);
    assert_near(&json!(once.probabilities[0]), 2.0 / 3.0);
    assert_eq!(once.coverage, Some(0.5));
    assert_near(
        &json!(overlap(&"retry ".repeat(20), "next", &documents).probabilities[0]),
        0.99,
    );
    assert_eq!(overlap("", "the", &["a", "of"]).probabilities[0], 0.5);
}

#[test]
fn an_odd_number_of_negations_swaps_a_boolean() {
    let p_true = |question| overlap("build green", question, &[]).probabilities[TRUE];
    assert!(p_true("Is the build green?") > 0.5);
    assert!(p_true("Is the build not green?") < 0.5);
    assert!(p_true("Is the build never not green?") > 0.5);
}

#[test]
fn each_fault_in_a_request_has_its_code() {
    let score = |labels: &[&str]| {
        let levels: Value = labels.iter().map(|label| json!({"label": label})).collect();
        json!({"id": "q", "type": "score", "text": "How?", "levels": levels})
    };
    let many: Vec<String> = (0..257).map(|number| number.to_string()).collect();
    let many: Vec<&str> = many.iter().map(String::as_str).collect();
    for (code, change) in [
        ("ir.empty_questions", json!({"questions": []})),
        (
            "ir.empty_field",
            json!({"questions": [{"id": "q", "type": "boolean", "text": " "}]}),
        ),
        (
            "ir.empty_field",
            json!({"policy": {"abstain_candidate": {"id": "none", "description": "d"}}}),
        ),
        ("ir.empty_candidates", json!({"questions": [choice(&[])]})),
        ("ir.too_few_levels", json!({"questions": [score(&["a"])]})),
        (
            "ir.duplicate_candidate",
            json!({"questions": [choice(&["a", "a"])]}),
        ),
        (
            "ir.duplicate_level",
            json!({"questions": [score(&["a", "a"])]}),
        ),
        (
            "engine.duplicate_question",
            json!({"questions": [boolean(), boolean()]}),
        ),
        ("ir.invalid_id", json!({"questions": [choice(&["a b"])]})),
        (
            "ir.invalid_policy",
            json!({"policy": {"abstain_below": 0.7}}),
        ),
        (
            "ir.invalid_policy",
            json!({"policy": {"boolean_threshold": 1}}),
        ),
        (
            "ir.invalid_policy",
            json!({"rungs": {"jev": {"calibration": {"score": 0}}}}),
        ),
        ("schema.invalid", json!({"limits": {"seconds": -1}})),
        ("schema.invalid", json!({"policy": {"min_confidense": 0.9}})),
        (
            "schema.limit_exceeded",
            json!({"questions": [choice(&many)], "limits": {"candidates": 999}}),
        ),
        (
            "schema.limit_exceeded",
            json!({"questions": vec![boolean(); 33]}),
        ),
        ("schema.limit_exceeded", json!({"limits": {"questions": 0}})),
        (
            "schema.limit_exceeded",
            json!({"state": {"text": "x".repeat(1 << 20)}}),
        ),
    ] {
        let mut request = json!({"state": {}, "questions": [boolean()]});
        request
            .as_object_mut()
            .unwrap()
            .extend(change.as_object().unwrap().clone());
        let error = Request::from_json(request.to_string().as_bytes()).unwrap_err();
        assert_eq!(error.code(), code, "{error}");
    }
}

#[test]
fn each_fault_in_a_distribution_has_its_code() {
    let figures = |pairs: &[(&str, f64)]| {
        pairs
            .iter()
            .map(|(key, p)| ((*key).to_owned(), *p))
            .collect()
    };
    let code = |pairs| {
        check_reported(&["a", "b"], &figures(pairs))
            .err()
            .map(|error| error.code())
    };
    assert_eq!(code(&[("b", 0.33), ("a", 0.66)]), None);
    assert_eq!(
        code(&[("a", f64::NAN), ("b", 0.5)]),
        Some("ir.invalid_probability")
    );
    assert_eq!(
        code(&[("a", 0.5), ("b", 0.2)]),
        Some("ir.distribution_not_normalized")
    );
    assert_eq!(code(&[("a", 1.0)]), Some("engine.invalid_distribution"));
    let foreign = Distribution::over(&["a"], &figures(&[("z", 1.0)]));
    assert_eq!(foreign.unwrap_err().code(), "engine.invalid_distribution");
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn what_is_left_after_clipping_adds_up_to_one(
        figures in prop::collection::vec(prop_oneof![Just(0.0), 0.0..=1.0f64], 1..9),
        kept in 1usize..9,
    ) {
        let reported: Probabilities = (0..).map(|key: u8| key.to_string()).zip(figures).collect();
        let keys: Vec<&str> = reported.keys().take(kept).map(String::as_str).collect();
        let (distribution, clipped) = Distribution::over(&keys, &reported).unwrap();
        prop_assert!((distribution.iter().map(|(_, p)| p).sum::<f64>() - 1.0).abs() < 1e-9);
        prop_assert_eq!(clipped.len(), reported.len() - keys.len());
        prop_assert!(keys.iter().all(|key| reported[*key] <= reported[distribution.top().0]));
    }

    #[test]
    fn a_gate_only_ever_demotes_accept_to_verify(
        figures in [0.0..=1.0f64, 0.0..=0.3, 0.0..=0.1],
        (entropy, margin, ood) in (0.01..2.0f64, 0.0..=1.0f64, 0.0..=1.0f64),
    ) {
        let outcome = |policy| decide(choice(&["a", "b", "c"]), policy, &figures)["outcome"].clone();
        let open = outcome(json!({}));
        for gate in [json!({"entropy_ceiling": entropy}), json!({"min_margin": margin}), json!({"ood_ceiling": ood})] {
            let gated = outcome(gate);
            prop_assert!(gated == open || (open == "accept" && gated == "verify"));
        }
    }

    #[test]
    fn word_overlap_is_never_accepted(state in "((retry|upload|drop|file|not) ){0,60}") {
        for options in [vec![], vec!["retry upload".to_owned(), "drop file".to_owned()]] {
            let request = Request::simple(&state, "retry the upload?", &options);
            let scoring = lexical::score(&Words::of(&state), &request.questions[0]);
            let mut deliberation = Deliberation::new(&request).unwrap();
            deliberation.record(0, "local", lexical::METHOD, &scoring).unwrap();
            prop_assert!(!deliberation.finish().outcome.is_actionable());
        }
    }
}
