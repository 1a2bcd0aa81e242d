//! The rules of rank and of skipping, on rows as they are written.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::state::Reading;
use super::*;
use crate::analysis::Snapshot;
use crate::config::Config;
use crate::git::Repo;
use crate::points::Answer;

fn session(id: u8, records: u64, usd: f64) -> Value {
    json!({
        "v": 1, "kind": "session", "key": format!("pi/s{id}"),
        "session": {"harness": "pi", "id": format!("s{id}")},
        "source": "transcript", "records": records, "parser": 1, "prices": "2026-01-01",
        "cost_basis": "list_price", "user": null, "active_minutes": 1.0, "errors": 0, "retries": 0,
        "start": "2026-03-02T09:00:00Z", "end": "2026-03-02T10:00:00Z", "models": {},
        "segments": [{"end": "2026-03-02T10:00:00Z", "work": {"cost": {"output": usd}}}],
    })
}

fn link(id: u8, p: f64) -> Value {
    json!({
        "v": 1, "kind": "link", "key": format!("pi/s{id}/abc"),
        "session": {"harness": "pi", "id": format!("s{id}")},
        "session_day": "2026-03-02", "session_records": 1, "linker": 1,
        "commit": {"sha": "abc", "authored": "2026-03-03T09:00:00Z", "author_key": "a"},
        "files": 1, "added": 1, "deleted": 0, "cut": "2026-03-02T10:00:00Z", "evidence": {}, "p": p,
    })
}

fn answer(generation: u32, yes: f64) -> Value {
    json!({
        "v": 1, "kind": "answer", "key": "commit_link/ab/jev/m/native",
        "point": "commit_link", "subject": "s", "state_sha": "ab", "day": "2026-03-02",
        "vendor": "jev", "requested_model": "m", "method": "native", "model": "m",
        "generation": generation, "probabilities": {"yes": yes}, "choice": "yes",
    })
}

fn retraction(id: u8) -> Value {
    json!({
        "v": 1, "kind": "retract", "key": format!("pi/s{id}"),
        "session": {"harness": "pi", "id": format!("s{id}")}, "day": "2026-03-02",
    })
}

fn with(mut row: Value, field: &str, value: impl Into<Value>) -> Value {
    row[field] = value.into();
    row
}

fn fact<T: Fact>(row: Value) -> T {
    serde_json::from_value(row).unwrap()
}

fn read<'a>(batches: impl IntoIterator<Item = &'a [String]>) -> State {
    let mut state = State::default();
    for batch in batches {
        state.absorb(batch.iter().map(|line| Reading::of(line.as_bytes())));
    }
    state
}

fn state_of(rows: &[Value]) -> State {
    read([&rows.iter().map(Value::to_string).collect::<Vec<_>>()[..]])
}

fn visible(state: &State) -> Value {
    json!({
        "sessions": Vec::from_iter(state.sessions.values()),
        "links": Vec::from_iter(state.links.values()),
        "answers": Vec::from_iter(state.answers.values()),
        "retracted": state.retracted(),
        "skipped": state.skipped,
    })
}

fn dollars(state: &State) -> f64 {
    state
        .sessions
        .values()
        .map(|session| session.usd().dollars())
        .sum()
}

fn any_line() -> impl Strategy<Value = String> {
    let few = || 0..3u8;
    let row = prop_oneof![
        6 => (few(), 0..3u64, -1..4i32, 0..2u32).prop_map(|(id, records, usd, rev)| {
            with(session(id, records, usd.into()), "rev", rev)
        }),
        3 => (few(), 0..4u8).prop_map(|(id, p)| link(id, f64::from(p) / 2.0)),
        3 => (0..2u32, 0..3u8).prop_map(|(generation, yes)| answer(generation, f64::from(yes) / 2.0)),
        1 => few().prop_map(retraction),
        1 => few().prop_map(|id| with(session(id, 9, 1.0), "v", 2)),
    ];
    prop_oneof![9 => row.prop_map(|row| row.to_string()), 1 => "[{}a\"]{1,3}"]
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn order_repetition_and_batching_change_nothing(
        (lines, mixed) in prop::collection::vec(any_line(), 1..30).prop_flat_map(|lines| {
            let repeated = prop::collection::vec(prop::sample::select(lines.clone()), 0..20);
            let all = lines.clone();
            (Just(lines), repeated.prop_map(move |more| [all.clone(), more].concat()).prop_shuffle())
        }),
        batch in 1..8usize,
    ) {
        prop_assert_eq!(visible(&read([&lines[..]])), visible(&read(mixed.chunks(batch))));
    }

    #[test]
    fn no_damage_to_a_file_panics(line in any_line(), at: prop::sample::Index, noise: Vec<u8>) {
        let mut file = line.into_bytes();
        let at = at.index(file.len());
        file.splice(at..at, noise);
        State::default().absorb(row::lines(&file).map(Reading::of));
    }
}

#[test]
fn a_later_sighting_replaces_an_earlier_one_even_with_a_lower_cost() {
    assert_eq!(
        dollars(&state_of(&[session(0, 5, 9.0), session(0, 6, 2.0)])),
        2.0
    );
    let newer_parser = with(session(0, 5, 1.0), "parser", 2);
    assert_eq!(dollars(&state_of(&[session(0, 5, 9.0), newer_parser])), 1.0);
    let totals_only = with(session(0, 99, 7.0), "source", "analyze");
    assert_eq!(dollars(&state_of(&[session(0, 5, 9.0), totals_only])), 9.0);
}

#[test]
fn each_flaw_is_counted_as_what_it_is() {
    let state = state_of(&[
        with(session(0, 1, 1.0), "field_of_the_future", true),
        with(session(0, 2, 5.0), "v", 2),
        with(session(1, 1, 1.0), "kind", "forecast"),
        json!({"v": 3}),
        with(session(2, 1, 1.0), "key", "pi/another"),
        with(session(3, 1, 1.0), "records", "many"),
        json!([1, "session", "pi/s0"]),
        with(session(4, 1, 1.0), "padding", "x".repeat(row::MAX_BYTES)),
        session(5, 1, -1.0),
        session(6, 1, 1e8),
        with(session(7, 1, 1.0), "end", "9000-01-01T00:00:00Z"),
        link(0, 1.5),
    ]);
    assert_eq!(dollars(&state), 1.0);
    assert_eq!(
        state.skipped.to_string(),
        "skipped 11 ledger rows (3 from a newer git-decide, 3 malformed, 1 oversized, 4 with \
         absurd figures); 1 figure may be stale"
    );
}

#[test]
fn a_retraction_hides_one_session_and_its_links() {
    let rows = [
        session(1, 1, 1.0),
        session(10, 1, 2.0),
        link(1, 1.0),
        link(10, 1.0),
    ];
    let mut state = state_of(&rows);
    assert!(state.add(fact::<Retract>(retraction(1))));
    assert_eq!((dollars(&state), state.links.values().count()), (2.0, 1));
    assert!(!state.add(fact::<Snapshot>(session(1, 2, 3.0))));
}

#[test]
fn an_answer_gives_way_only_to_a_higher_generation() {
    let mut state = state_of(&[answer(0, 0.9)]);
    assert!(!state.add(fact::<Answer>(answer(0, 0.1))));
    assert!(state.add(fact::<Answer>(answer(1, 0.1))));
}

#[test]
fn a_fact_that_no_reader_would_accept_is_counted_and_not_queued() {
    let mut state = State::default();
    assert!(!state.add(fact::<Snapshot>(session(0, 1, -1.0))));
    assert_eq!((state.pending(), state.skipped.absurd), (0, 1));
}

fn with_ledger(test: impl FnOnce(&Ledger<'_>)) {
    let folder = tempfile::tempdir().unwrap();
    git2::Repository::init_bare(folder.path()).unwrap();
    let repo = Repo::open(folder.path()).unwrap();
    test(&Ledger::open(&repo, &Config::default()).unwrap());
}

fn all_of(ledger: &Ledger<'_>) -> State {
    let mut state = State::default();
    ledger.load_all(&mut state).unwrap();
    state
}

#[test]
fn a_revised_session_wins_once_and_then_rests() {
    with_ledger(|ledger| {
        // Nothing is loaded first: `commit` must find the stored row by itself.
        let record = |usd| {
            let mut state = State::default();
            state.add(fact::<Snapshot>(session(0, 5, usd)));
            ledger.commit(&mut state).unwrap()
        };
        for usd in [3.0, 1.0, 2.0, 3.0] {
            assert!(record(usd).is_some());
            assert_eq!(dollars(&all_of(ledger)), usd);
            assert_eq!(record(usd), None);
        }
    });
}

#[test]
fn a_large_batch_is_cut_into_files_under_the_limit() {
    with_ledger(|ledger| {
        let tools = (0..400).map(|tool| (format!("{tool:01000}"), json!(1)));
        let tools = Value::Object(tools.collect());
        let mut state = State::default();
        for id in 0..3 {
            state.add(fact::<Snapshot>(with(
                session(id, 1, 1.0),
                "tools",
                tools.clone(),
            )));
        }
        ledger.commit(&mut state).unwrap();
        let files = tree::only_in(ledger.repo.raw(), ledger.tip(), &[]).unwrap();
        let size = |id: &git2::Oid| ledger.content(*id).unwrap().unwrap().len();
        assert!(files.len() == 2 && files.values().all(|id| size(id) <= row::MAX_BYTES));
        assert_eq!((dollars(&all_of(ledger)), state.pending()), (3.0, 0));
    });
}
