//! The plan and the realised saving, against made-up sessions that really took the advice.

use super::script::{Script, march};
use super::team::refs;
use crate::agents::{Level, Lever};
use crate::analysis::{AdviceState, Snapshot, advice, plan};
use crate::usage::Usd;

const OPENING: u64 = 25_000;
const DAY: i64 = 24 * 60;

#[derive(Clone, Copy)]
struct Settings {
    opening: u64,
    threshold: u64,
    long_cache: bool,
}

const USUAL: Settings = Settings {
    opening: OPENING,
    threshold: 950_000,
    long_cache: false,
};

/// The same work whatever the settings: 300 requests, with a break before every twentieth. A
/// compaction is paid for, and 18k of the context is read again after it.
fn session(day: i64, settings: Settings) -> (Snapshot, Usd) {
    let mut script = Script::new(&day.to_string(), march(day * DAY));
    script.long_cache = settings.long_cache;
    let mut summaries = Script::new("unrecorded", march(0));
    let mut cached = 0;
    let mut context = settings.opening;
    for request in 1..=300 {
        if context > settings.threshold {
            summaries.request(context, 0, 4000);
            script.compact().request(settings.opening, 10_000, 0);
            cached = settings.opening + 10_000;
            context = cached + 18_000;
        }
        if request % 20 == 0 {
            script.prompt_after(10);
            cached = if settings.long_cache { cached } else { 0 };
        }
        script.request(cached, context - cached, 200);
        cached = context;
        context += 1200;
    }
    let snapshot = script.snapshot();
    let billed = snapshot.usd() + summaries.snapshot().usd();
    (snapshot, billed)
}

fn team(days: std::ops::Range<i64>, settings: Settings) -> (Vec<Snapshot>, Usd) {
    let (sessions, bills): (_, Vec<Usd>) = days.map(|day| session(day, settings)).unzip();
    (sessions, bills.into_iter().sum())
}

#[test]
fn the_plan_brackets_what_the_changes_really_save_and_their_sum_does_not() {
    let (sessions, billed) = team(0..5, USUAL);
    let advice = advice(&refs(&sessions));
    let levers = [Some(Lever::Compaction), Some(Lever::CacheLifetime)];
    let changes = Vec::from_iter(advice.iter().filter(|it| levers.contains(&it.lever)));
    let applied = Settings {
        threshold: changes[0].target.threshold,
        long_cache: true,
        ..USUAL
    };
    let saved = billed - team(0..5, applied).1;
    let saving = plan(&refs(&sessions), &changes).unwrap().saving;
    assert!(
        saving.low <= saved && saved <= saving.high,
        "{saved} {saving:?}"
    );
    assert!(changes.iter().map(|it| it.saving.low).sum::<Usd>() > saving.high);
}

#[test]
fn the_threshold_leaves_room_above_a_large_opening() {
    let fitted = |opening| {
        let (sessions, _) = team(0..5, Settings { opening, ..USUAL });
        advice(&refs(&sessions))[0].target.threshold
    };
    assert!(fitted(OPENING) <= 160_000);
    assert!(fitted(150_000) >= 220_000);
}

#[test]
fn the_realised_saving_brackets_the_real_one_and_is_not_claimed_for_an_old_habit() {
    let applied = Settings {
        threshold: 120_000,
        ..USUAL
    };
    let progress = |before: Settings, after: Settings| {
        let sessions = [team(0..5, before).0, team(5..10, after).0].concat();
        let advice = advice(&refs(&sessions));
        let advice = advice.iter().find(|it| it.lever == Some(Lever::Compaction));
        let level = Level::Threshold(applied.threshold);
        let progress = advice?.progress_of_setting(&refs(&sessions), &level, march(5 * DAY - 1))?;
        Some((progress.state, progress.realised))
    };
    let saved = team(0..5, USUAL).1 - team(0..5, applied).1;
    let (state, realised) = progress(USUAL, applied).unwrap();
    let realised = realised.unwrap();
    assert_eq!(state, AdviceState::InForce);
    assert!(
        realised.low <= saved && saved <= realised.high,
        "{saved} {realised:?}"
    );
    assert_eq!(
        progress(USUAL, USUAL),
        Some((AdviceState::NotInForce, None))
    );
    assert_eq!(
        progress(applied, applied).unwrap().1,
        Some(Default::default())
    );
}

#[test]
fn a_habit_is_in_force_once_its_waste_has_fallen() {
    let state = |after: Settings, days: i64| {
        let sessions = [team(0..5, USUAL).0, team(5..5 + days, after).0].concat();
        let advice = advice(&refs(&sessions));
        let advice = advice.iter().find(|it| it.lever == Some(Lever::FreshStart));
        let progress = advice
            .unwrap()
            .progress_of_habit(&refs(&sessions), march(5 * DAY - 1));
        progress.state
    };
    let small = Settings {
        threshold: 78_000,
        ..USUAL
    };
    assert_eq!(state(small, 4), AdviceState::Set);
    assert_eq!(state(small, 5), AdviceState::InForce);
    assert_eq!(state(USUAL, 5), AdviceState::NotInForce);
}
