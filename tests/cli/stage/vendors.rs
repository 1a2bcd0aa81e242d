//! Who is asked what, and what a failure costs.

use serde_json::{Value, json};

use super::{Case, ITEMS, REQUESTS};
use crate::engine::mock::{Mock, Reply, VENDORS};
use crate::support::Run;

#[test]
fn a_paid_run_sends_only_figures_and_counts_its_calls() {
    let (case, mock) = (Case::new(), Mock::healthy());
    mock.serve(&mut case.command(&[]))
        .env("OTM_LEDGER", "calls.jsonl")
        .run()
        .success();
    assert_eq!(mock.seen().len(), REQUESTS);
    assert!(
        mock.seen()
            .iter()
            .all(|seen| !seen.body.to_string().contains("secret"))
    );
    assert_eq!(case.decisions("choice")[5..7], ["cache_churn", "yes"]);
    assert_eq!(case.decisions("model"), ["jev-latest"; ITEMS]);
    let count = |line| {
        serde_json::from_str(line)
            .map(|it: Value| json!([it["agent"], it["n"], it["vendor"]]))
            .unwrap()
    };
    let calls = case.read("calls.jsonl");
    assert_eq!(
        calls.lines().map(count).collect::<Value>(),
        json!([["decide", 11, "jev"], ["impact", 6, "jev"]])
    );
}

#[test]
fn with_any_vendor_a_question_is_one_call() {
    for vendor in VENDORS {
        let mock = Mock::new(move |seen| {
            if seen.number == 0 && vendor != "d1" {
                seen.error(429)
            } else {
                seen.reply()
            }
        });
        let summary = Case::new()
            .run(&mock, &["--vendor", vendor, "--max-calls", "8"])
            .success()
            .json();
        assert_eq!(
            [
                &summary["asked"],
                &summary["unsure"],
                &summary["unanswered"]
            ],
            [8, 0, ITEMS - 8],
            "{vendor}"
        );
    }
}

#[test]
fn embedded_answers_never_stand_in_for_paid_ones_but_paid_ones_stand() {
    let (case, mock) = (Case::new(), Mock::healthy());
    for (vendor, asked) in [
        ("stub", ITEMS),
        ("local", ITEMS),
        ("jev", ITEMS),
        ("d1", 0),
        ("stub", 0),
    ] {
        assert_eq!(
            case.run(&mock, &["--vendor", vendor]).success().json()["asked"],
            asked,
            "{vendor}"
        );
    }
    assert!(!case.read("out/analysis.decided.json").contains("stub"));
}

#[test]
fn only_what_is_unsure_climbs() {
    let (case, mock) = (Case::new(), Mock::healthy());
    case.stub().success();
    let (points, figures, choices) = (
        case.decisions("point"),
        case.decisions("probabilities"),
        case.decisions("choice"),
    );
    let is_unsure = |at: &usize| match figures[*at]["yes"].as_f64() {
        Some(p_yes) if points[*at] == "recommendation" => 0.3 < p_yes && p_yes < 0.7,
        _ => choices[*at] == "unsure",
    };
    let subjects = case.decisions("subject");
    let unsure: Vec<_> = (0..ITEMS)
        .filter(is_unsure)
        .map(|at| subjects[at].clone())
        .collect();
    assert!((1..ITEMS).contains(&unsure.len()));
    case.run(&mock, &["--vendor", "stub,jev,openai"]).success();
    assert_eq!(case.decisions("subject")[ITEMS..], unsure);
    assert!(mock.seen().iter().all(|seen| seen.path == "/v1/systemone"));
}

#[test]
fn a_bad_answer_loses_no_other_even_in_its_own_request() {
    let case = Case::new();
    let mock = Mock::new(|seen| {
        let mut reply = seen.healthy();
        if seen.body["questions"].get("7").is_some() {
            reply["answers"]["7"]["noul"] = json!("NaN");
            reply["answers"]["8"]["noul"] = json!(1.5);
            reply["answers"]["9"]["noul"] = json!(0.6);
        }
        Reply::Raw(
            200,
            String::new(),
            reply.to_string().replace("\"NaN\"", "NaN"),
        )
    });
    let output = case.run(&mock, &[]).success();
    assert!(
        output.stderr.contains("warning[vendor.no_answer]"),
        "{output:#?}"
    );
    assert_eq!(
        [&output.json()["asked"], &output.json()["unsure"]],
        [ITEMS - 2, 0]
    );
}

#[test]
fn the_first_error_stops_the_asking_and_keeps_every_answer() {
    let case = Case::new();
    let mock = Mock::new(|seen| {
        if seen.number < 3 {
            seen.reply()
        } else {
            seen.error(401)
        }
    });
    let output = mock
        .serve(&mut case.command(&[]))
        .env("GIT_DECIDE_VENDORS_CONCURRENCY", "1")
        .run()
        .success();
    assert!(
        output
            .stderr
            .contains("warning[vendor.unauthorized]: vendor jev: HTTP 401"),
        "{output:#?}"
    );
    assert_eq!((case.decisions("vendor").len(), mock.seen().len()), (3, 4));
    assert_eq!(output.json()["unanswered"], ITEMS - 3);
}

#[test]
fn a_vendor_that_is_plainly_broken_costs_few_calls() {
    let refusing = Mock::new(|seen| seen.error(401));
    let babbling = Mock::new(|_| Reply::Json(json!({})));
    // Three choices, and three yes-or-no questions.
    for (mock, requests) in [(refusing, 1), (babbling, 6)] {
        assert_eq!(
            Case::new().run(&mock, &[]).success().json()["unanswered"],
            ITEMS
        );
        assert_eq!(mock.seen().len(), requests);
    }
}

#[test]
fn giving_up_is_said_and_the_next_rung_is_still_asked() {
    for (vendor, path) in [
        ("jev", "/v1/systemone"),
        ("openai-compatible", "/v1/chat/completions"),
    ] {
        let mock = Mock::new(move |seen| match seen.path == path {
            true => Reply::Json(json!({})),
            false => seen.reply(),
        });
        let ladder = format!("{vendor},anthropic");
        let output = Case::new().run(&mock, &["--vendor", &ladder]).success();
        assert!(output.stderr.contains("gave up on"), "{output:#?}");
        assert_eq!(output.json()["unanswered"], 0);
        assert_eq!(
            mock.seen().iter().filter(|seen| seen.path == path).count(),
            6
        );
    }
}

#[test]
fn questions_that_always_fail_starve_no_others() {
    for fault in [Reply::too_large, || Reply::Json(json!({}))] {
        let mock = Mock::new(move |seen| {
            let is_first = |id| seen.body["questions"].get(id).is_some();
            if ["0", "1", "2"].into_iter().any(is_first) {
                fault()
            } else {
                seen.reply()
            }
        });
        assert_eq!(
            Case::new().run(&mock, &[]).success().json()["unanswered"],
            3
        );
    }
}

#[test]
fn no_rotation_starts_after_a_final_error() {
    let mock = Mock::new(|seen| match seen.number {
        ..8 => seen.reply(),
        8 => seen.error(401),
        _ => {
            std::thread::sleep(std::time::Duration::from_secs(1));
            seen.reply()
        }
    });
    Case::new()
        .run(&mock, &["--vendor", "openai-compatible"])
        .success();
    // One question's eight rotations, the error, and the request that was beside it.
    assert!(mock.seen().len() <= 10, "{}", mock.seen().len());
}

#[test]
fn a_call_ledger_that_cannot_be_written_is_found_before_paying() {
    let (case, mock) = (Case::new(), Mock::healthy());
    for args in [&[][..], &["--ask", "s", "q"]] {
        mock.serve(&mut case.command(args))
            .env("OTM_LEDGER", "in")
            .run()
            .fails(1, "io.write");
    }
    assert!(mock.seen().is_empty());
}

#[test]
fn one_question_climbs_the_ladder_only_while_it_is_unsure() {
    for (p_yes, paths) in [
        (0.9, &["/v1/systemone"][..]),
        (0.5, &["/v1/systemone", "/v1/messages"]),
    ] {
        let mock = Mock::new(move |seen| match &*seen.path {
            "/v1/systemone" => Reply::Json(json!({"answers": {"q": {"noul": p_yes}}})),
            _ => seen.reply(),
        });
        let output = Case::new().run(
            &mock,
            &["--vendor", "local,jev,anthropic", "--ask", "s", "q"],
        );
        assert_eq!(output.success().json()["yes"], 0.9);
        assert_eq!(
            mock.seen()
                .into_iter()
                .map(|seen| seen.path)
                .collect::<Vec<_>>(),
            paths
        );
    }
}
