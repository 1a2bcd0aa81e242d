use std::collections::BTreeSet;

use super::script::{OPUS, PRICES};
use super::team::{FOUR_WEEKS, Habits, refs};
use crate::analysis::{Advice, Snapshot, advice, advice_p_yes, before_and_after, outliers};
use crate::usage::{AgentId, Usd};

/// A large context, a break before every prompt, and subagents on the premium model.
const WASTEFUL: Habits = Habits {
    prompts: 8.0,
    growth: 2500.0,
    pause_minutes: 20,
    subagent_requests_per_prompt: 4.0,
    model: OPUS,
    ..Habits::LEAN
};

fn p_yes(advice: &Advice) -> f64 {
    advice_p_yes(&advice.facts)
}

fn suggested(team: &[Snapshot]) -> BTreeSet<&'static str> {
    let advice = advice(&refs(team));
    advice
        .iter()
        .filter(|advice| p_yes(advice) >= 0.7)
        .map(|advice| advice.id)
        .collect()
}

#[test]
fn a_team_with_no_waste_is_told_nothing() {
    for (seed, sessions) in (0..).zip([5, 20, 60, 200]) {
        for model in [Habits::LEAN.model, OPUS] {
            let team = Habits {
                model,
                ..Habits::LEAN
            }
            .team(sessions, 0.3, seed);
            assert_eq!(suggested(&team), BTreeSet::new());
        }
    }
}

#[test]
fn waste_is_found_but_not_from_a_few_sessions_or_from_totals() {
    let team = WASTEFUL.team(30, 0.3, 1);
    let expected = [
        "rec-cache-lifetime",
        "rec-cheaper-subagents",
        "rec-fresh-after-break",
    ];
    assert!(
        suggested(&team).is_superset(&expected.into()),
        "{:?}",
        suggested(&team)
    );
    assert_eq!(suggested(&team[..3]), BTreeSet::new());

    let coarse = |session: &Snapshot| Snapshot::from_summary(&session.summary("shop"), &PRICES);
    let team: Vec<Snapshot> = team.iter().map(coarse).collect();
    assert_eq!(suggested(&team), BTreeSet::new());
    let best = &advice(&refs(&team))[0];
    assert!(best.ceiling && p_yes(best) > 0.3);
}

#[test]
fn advice_is_offered_only_where_the_agent_can_follow_it() {
    let mut script = WASTEFUL.session("s", 0, 1);
    let mut offered = |agent| {
        script.session.agent = agent;
        let advice = advice(&[&script.snapshot()]);
        advice.iter().map(|advice| advice.id).collect::<Vec<_>>()
    };
    assert_eq!(offered(AgentId::CLAUDE_CODE).len(), 12);
    assert!(!offered(AgentId::CODEX).contains(&"rec-cache-lifetime"));
    assert!(!offered(AgentId::PI).contains(&"rec-cheaper-subagents"));
}

#[test]
fn the_window_ends_with_the_newest_session() {
    let session = |day: i64| {
        WASTEFUL
            .session(&day.to_string(), day * 24 * 60, 1)
            .snapshot()
    };
    let advice = advice(&[&session(0), &session(1), &session(30)]);
    assert_eq!(
        (advice[0].sessions, advice[0].day.to_string().as_str()),
        (2, "2026-03-31")
    );
}

#[test]
fn one_more_session_changes_at_most_three_questions() {
    let questions = |team: &[Snapshot]| {
        let team = refs(team);
        let advice = advice(&team)
            .into_iter()
            .map(|a| format!("{} {}", a.subject, a.facts));
        let outliers = outliers(&team, &team)
            .into_iter()
            .map(|o| o.facts.to_string());
        advice.chain(outliers).collect::<BTreeSet<String>>()
    };
    let team = WASTEFUL.team(50, 0.5, 2);
    let asked: Vec<_> = (10..=team.len())
        .map(|count| questions(&team[..count]))
        .collect();
    for pair in asked.windows(2) {
        assert!(pair[0].difference(&pair[1]).count() <= 3, "{pair:#?}");
    }
}

#[test]
fn a_change_is_reported_only_with_enough_sessions_on_each_side() {
    let mut team = WASTEFUL.team(12, 0.1, 1);
    let adopted = "2026-03-29".parse().unwrap();
    let compare = |team: &[Snapshot], agent| before_and_after(&refs(team), agent, adopted);
    for day in 1..=10 {
        assert_eq!(compare(&team, AgentId::CLAUDE_CODE).change, None);
        let minute = FOUR_WEEKS + day * 24 * 60;
        team.push(
            Habits::LEAN
                .session(&day.to_string(), minute, day as u64)
                .snapshot(),
        );
    }
    let change = compare(&team, AgentId::CLAUDE_CODE).change.unwrap();
    let shift = change.median_after - change.median_before;
    assert!(change.low <= shift && shift <= change.high && change.high < Usd::ZERO);
    assert_eq!(compare(&team, AgentId::CODEX).sessions_before, 0);
}
