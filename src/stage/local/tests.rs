use serde_json::{Value, json};

use super::link::p_yes;
use super::{advice, outlier};

fn stage_facts(edits: u64, committed: &str) -> Value {
    json!({
        "session": {
            "harness": "codex",
            "start": "2026-03-02T09:00:00Z",
            "end": "2026-03-02T09:20:00Z",
            "edit_tool_calls": edits,
        },
        "commits": [{"ts": committed, "agent_trailer": null}],
    })
}

#[test]
fn totals_lean_the_right_way_and_are_never_certain() {
    let likely = p_yes(&stage_facts(12, "2026-03-02T09:20:30Z"));
    let unlikely = p_yes(&stage_facts(0, "2026-03-02T09:45:00Z"));
    assert!((0.5..=0.8).contains(&likely), "{likely}");
    assert!((0.1..0.3).contains(&unlikely), "{unlikely}");
}

#[test]
fn facts_of_another_shape_decide_nothing() {
    for facts in [json!(null), json!({"evidence": 3}), stage_facts(1, "noon")] {
        assert_eq!(p_yes(&facts), 0.5);
    }
}

#[test]
fn the_facts_of_stage_are_answered_less_surely() {
    let best = |facts: Value| {
        let distribution = outlier::distribution(&facts);
        assert!((distribution.iter().map(|(_, p)| p).sum::<f64>() - 1.0).abs() < 1e-9);
        distribution
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap()
    };
    let facts = |metric: &str, value: f64, session| json!({"metric": metric, "value": value, "group_median": 8, "session": session});
    let session = |share: f64| json!({"subagent_share": share, "turns": 4, "calls_per_turn": 60});
    let (option, p) = best(facts("M-session-calls-per-turn", 60.0, session(0.0)));
    assert!(option == "agent_loop" && p < 0.8);
    assert_eq!(
        best(facts("M-session-calls-per-turn", 60.0, session(0.9))).0,
        "subagent_fanout"
    );
    assert_eq!(
        best(facts("M-session-cost", 0.01, session(0.0))).0,
        "normal"
    );
    assert!(best(facts("M-session-cost", 90.0, Value::Null)).1 < 0.2);
    assert!(best(json!([])).1 < 0.2);
    let half_cached = |calls: u32| {
        json!({
            "metric": "M-session-cache-hit-rate",
            "value": 0.6,
            "group_median": 0.95,
            "session": {"calls": calls},
        })
    };
    assert_eq!(best(half_cached(3)).0, "normal");
    assert_eq!(best(half_cached(40)).0, "cache_churn");
}

#[test]
fn the_facts_of_stage_rule_advice_out_but_never_make_it_sure() {
    let p = |id, share: f64| advice::p_yes(&json!({"cost_mix": {"output": share}}), id);
    assert!(p("rec-shorter-replies/codex", 0.03) <= 0.3);
    assert!((0.3..0.7).contains(&p("rec-shorter-replies/codex", 0.9)));
    assert_eq!(p("rec-of-their-own", 0.9), 0.5);
}
