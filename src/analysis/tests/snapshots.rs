use super::script::{PRICES, Script, march};
use super::team::Habits;
use crate::analysis::{Snapshot, advice, mark};
use crate::usage::{Summary, Thread};

#[test]
fn a_session_is_cut_at_commits_and_midnights_and_nothing_is_lost() {
    let habits = Habits {
        pause_minutes: 30,
        growth: 5000.0,
        ..Habits::LEAN
    };
    let script = habits.session("late", 14 * 60 + 15, 1);
    let cut = script.session.requests[2].time;
    let snapshot = script.cut_at(&[march(9999), cut, cut, march(0)]);
    let requests: Vec<u64> = snapshot.segments.iter().map(|s| s.work.requests).collect();
    assert_eq!(requests, [3, 9, 18]);
    assert_eq!(snapshot.segments[0].end, cut);
    // Sources are rounded in each segment, and have tests of their own.
    let unitemised = |cuts: &[_]| Snapshot::of(&script.session, cuts, &PRICES, None, 1);
    let snapshot = unitemised(&[cut]);
    assert_eq!(snapshot.work(), unitemised(&[]).work());
    assert_eq!(snapshot.usd(), Summary::of(&script.session).cost.total);
    let json = serde_json::to_string(&snapshot).unwrap();
    assert_eq!(serde_json::from_str::<Snapshot>(&json).unwrap(), snapshot);
}

#[test]
fn each_turn_is_marked_by_its_last_main_request() {
    let mut script = Script::new("s", march(0));
    script
        .reads(2, 1000)
        .prompt_after(1)
        .prompt_after(1)
        .reads(1, 1000);
    script.thread = Thread::Subagent(1);
    assert_eq!(script.reads(1, 1000).snapshot().marks, [mark(1), mark(2)]);
}

#[test]
fn an_unpriced_model_has_no_cost_and_gets_no_advice() {
    let mut script = Script {
        model: "/home/me/local.gguf",
        ..Script::new("s", march(0))
    };
    let snapshot = script.request(0, 200_000, 10).snapshot();
    assert_eq!(snapshot.models["local.gguf"].usd, None);
    assert_eq!(snapshot.work().unpriced_requests, 1);
    assert_eq!(advice(&[&snapshot]), []);
}

#[test]
fn totals_survive_a_round_trip_and_estimate_the_rewrites() {
    let exact = Habits {
        misses: 0.3,
        ..Habits::LEAN
    }
    .session("s", 0, 1)
    .snapshot();
    let summary = exact.summary("shop");
    let coarse = Snapshot::from_summary(&summary, &PRICES);
    assert_eq!(
        coarse.summary("shop"),
        Summary {
            sources: Vec::new(),
            ..summary
        }
    );
    let rewrites = |snapshot: &Snapshot| snapshot.work().drivers.rewrites.dollars();
    assert!((0.8..=1.0).contains(&(rewrites(&coarse) / rewrites(&exact))));
}
