//! Advice that names a file, a command or a server, and advice on effort.

use super::script::{Script, march};
use super::team::refs;
use crate::analysis::{Advice, Saving, Snapshot, SourceUse, advice};
use crate::usage::{Effort, Reasoning, SourceId, SourceKind, Usd};

fn script(day: i64) -> Script {
    let mut script = Script::new(&day.to_string(), march(day * 24 * 60));
    script.request(0, 20_000, 1000).reads(2, 20_000);
    script
}

/// Six sessions, in each of which `id` came in once and cost $4.
fn team(id: &SourceId, tokens: impl Fn(i64) -> u64) -> Vec<Snapshot> {
    let session = |day| {
        let mut session = script(day).snapshot();
        session.sources = vec![SourceUse::from((id.clone(), 1, tokens(day)))];
        session.segments[0].work.sources =
            [(id.clone(), Usd::from_cents(400))].into_iter().collect();
        session
    };
    (0..6).map(session).collect()
}

fn find(team: &[Snapshot], id: &str) -> Option<Advice> {
    advice(&refs(team)).into_iter().find(|it| it.id == id)
}

fn dollars(saving: Saving) -> [f64; 2] {
    [saving.low, saving.high].map(Usd::dollars)
}

#[test]
fn a_source_is_named_only_if_it_is_large_and_in_many_sessions() {
    let file = SourceKind::File.named("src/`@a|b.rs");
    let advice = find(&team(&file, |_| 9000), "rec-split-file").unwrap();
    assert!(
        advice.action.starts_with("Split `src/?@a?b.rs`,"),
        "{advice:?}"
    );
    assert_eq!(dollars(advice.saving), [6.0, 12.0]);
    assert_eq!(find(&team(&file, |_| 900), "rec-split-file"), None);
    assert_eq!(find(&team(&file, |_| 9000)[..2], "rec-split-file"), None);
    let command = SourceKind::Command.named("cargo test");
    assert!(find(&team(&command, |_| 9000), "rec-quieten-command").is_some());
}

#[test]
fn instructions_are_named_while_they_stay_grown() {
    let file = SourceKind::Instructions.named("CLAUDE.md");
    let find = |sizes: [u64; 6]| {
        find(
            &team(&file, |day| sizes[day as usize]),
            "rec-shorten-instructions",
        )
    };
    let advice = find([2000, 2000, 8000, 8000, 8000, 8000]).unwrap();
    assert!(
        advice.action.contains("from 2.0k around 2026-03-03"),
        "{advice:?}"
    );
    assert_eq!(dollars(advice.saving), [6.0, 12.0]);
    assert_eq!(find([3000; 6]), None);
    assert_eq!(find([2000, 8000, 8000, 8000, 8000, 2100]), None);
}

#[test]
fn a_server_is_unused_only_if_no_session_called_it() {
    let session = |day| {
        let mut script = script(day);
        script.session.notes.mcp_offered = ["docs".into(), "idle".into()].into();
        script.tool((day == 0).then_some("docs"), false).snapshot()
    };
    let advice = find(&Vec::from_iter((0..6).map(session)), "rec-unused-mcp").unwrap();
    assert_eq!(
        advice.action,
        "Disable `idle`, which no session called, in `/mcp`."
    );
}

#[test]
fn only_high_effort_can_be_lowered_and_only_a_lower_one_has_saved() {
    let session = |effort| {
        let mut script = script(0);
        script.session.requests[0].reasoning = Reasoning {
            effort: Some(effort),
            tokens: 800,
            chars: None,
        };
        script.snapshot()
    };
    // 800 tokens at 25, and then at 5 and 0.50 if they are carried.
    let high = session(Effort::High);
    assert_eq!(dollars(high.saving("rec-lower-effort")), [0.005, 0.0122]);
    assert_eq!(high.observed.unwrap().effort_saved, None);
    let medium = session(Effort::Medium);
    assert_eq!(medium.saving("rec-lower-effort"), Saving::default());
    let saved = medium.observed.unwrap().effort_saved.unwrap();
    assert_eq!(dollars(saved.into()), [0.007, 0.024]);
}
