//! The bill by source, against sums done by hand. On Opus a token costs $6.25 a million to write
//! to the cache and $0.50 to read from it.

use proptest::prelude::*;

use super::script::{Script, march};
use crate::analysis::{Itemised, MomentKind, Snapshot, Work, unusual_sources};
use crate::usage::{Passage, SourceId, SourceKind, Thread, Usd, shell};

impl Script {
    /// The last request ran this line, which printed so many characters.
    fn ran(&mut self, line: &str, chars: u32) -> &mut Self {
        let tool = self.tool(None, false).last().tools.last_mut().unwrap();
        tool.result_chars = chars;
        tool.outputs = shell::outputs(line, "");
        self
    }

    /// With every name, as on the machine that has the transcript.
    fn named(&self) -> Work {
        let mut snapshot = self.snapshot();
        snapshot.take_sources(&Itemised::of(&self.session, &snapshot));
        snapshot.work()
    }
}

fn opened() -> Script {
    let mut script = Script::new("one", march(0));
    script.request(0, 10_000, 0);
    script
}

fn file(path: &str) -> SourceId {
    SourceKind::File.named(path)
}

/// `tokens` written once and then read so many times.
#[track_caller]
fn assert_carried(work: &Work, id: &SourceId, tokens: u64, reads: u64) {
    assert_cost(work, id, tokens as f64 * (6.25 + 0.5 * reads as f64) / 1e6);
}

#[track_caller]
fn assert_cost(work: &Work, id: &SourceId, dollars: f64) {
    let paid = work.sources.get(id).copied().unwrap_or_default().dollars();
    assert!((paid - dollars).abs() < 1e-6, "{id}: {paid}, not {dollars}");
}

#[test]
fn results_share_the_growth_by_their_characters() {
    let mut script = opened();
    script.ran("cat a", 60_000).ran("cargo test", 20_000);
    script.request(10_000, 20_000, 0).reads(29, 30_000);
    let work = script.named();
    assert_carried(&work, &file("a"), 15_000, 29);
    assert_carried(&work, &SourceKind::Command.named("cargo test"), 5000, 29);
    assert_carried(&work, &SourceKind::Opening.named("Claude Code"), 10_000, 30);
}

#[test]
fn growth_that_no_text_could_explain_is_other() {
    let mut script = opened();
    script.ran("cat a", 2000).request(10_000, 9000, 0);
    assert_carried(&script.named(), &file("a"), 1000, 0);
    assert_carried(&script.named(), &SourceKind::Other.rest(), 8000, 0);
}

#[test]
fn a_cold_cache_is_paid_by_what_was_sent_again() {
    let mut script = opened();
    script.ran("cat a", 80_000).request(10_000, 20_000, 0);
    script.prompt_after(60).request(10_000, 20_000, 0);
    assert_cost(&script.named(), &file("a"), 0.25);

    let moments = Itemised::of(&script.session, &script.snapshot()).moments;
    let [jump, cold] = &moments[..] else {
        panic!("{moments:?}");
    };
    assert_eq!(
        (jump.kind, &jump.source),
        (MomentKind::Jump, &Some(file("a")))
    );
    assert_eq!(jump.usd, Usd::from_cents(25));
    assert_eq!((cold.pause_minutes, cold.tokens), (Some(60), 20_000));
}

#[test]
fn a_compaction_leaves_the_opening_and_a_summary() {
    let mut script = opened();
    script.ran("cat a", 320_000).request(10_000, 80_000, 0);
    script.compact().request(10_000, 4000, 0).reads(5, 14_000);
    assert_carried(&script.named(), &file("a"), 80_000, 0);
    assert_carried(&script.named(), &SourceKind::Summary.rest(), 4000, 5);
}

#[test]
fn a_fall_takes_reasoning_first_and_spares_the_opening() {
    let mut script = opened();
    script.last().tokens.output = 6000;
    script.last().reasoning.tokens = 6000;
    script.ran("cat a", 80_000).request(10_000, 26_000, 0);
    script.prompt_after(1).reads(1, 30_000).reads(1, 20_000);
    let work = script.named();
    assert_carried(&work, &SourceKind::Reasoning.rest(), 6000, 0);
    assert_cost(&work, &file("a"), 0.125 + 0.01 + 0.005);
    assert_carried(&work, &SourceKind::Opening.named("Claude Code"), 10_000, 3);
}

#[test]
fn instructions_are_sized_by_the_sessions_own_characters_a_token() {
    let mut script = opened();
    let rules = SourceKind::Instructions.named("CLAUDE.md");
    script.last().passages.push(Passage {
        source: rules.clone(),
        chars: 5000,
    });
    script.ran("cat a", 50_000).request(10_000, 20_000, 0);
    let work = script.named();
    assert_carried(&work, &rules, 2000, 1);
    assert_cost(
        &work,
        &rules,
        work.instruction_rate.dollars() * 5000.0 / 1e6,
    );
}

#[test]
fn a_forks_history_is_not_its_opening() {
    let mut script = Script::new("fork", march(0));
    script.request(0, 90_000, 0).last().first_context = 10_000;
    let history = SourceKind::Conversation.named(SourceId::INHERITED);
    assert_carried(&script.named(), &history, 80_000, 0);
}

#[test]
fn a_source_is_booked_to_the_segment_that_paid_for_it() {
    let mut script = opened();
    script.ran("make", 80_000).request(10_000, 20_000, 0);
    let cut = script.clock;
    let segments = script.reads(10, 30_000).cut_at(&[cut]).segments;
    let paid = |index: usize| segments[index].work.sources[&SourceKind::Command.named("make")];
    assert_eq!(
        [paid(0), paid(1)].map(|usd| (usd.dollars() * 1e3).round()),
        [125.0, 100.0]
    );
}

#[test]
fn a_row_names_few_sources_and_no_private_one() {
    let mut script = opened();
    let lines = "cat secret.rs,./secret.sh,git secret,ls,rg x,jq,tsc,make,curl,find,diff,tree,du";
    for (index, line) in (0..).zip(lines.split(',')) {
        script
            .ran(line, 4000)
            .request(10_000 + 1000 * index, 1000, 0);
    }
    let snapshot = script.snapshot();
    assert!(!serde_json::to_string(&snapshot).unwrap().contains("secret"));
    let commands = snapshot.sources.iter().map(|used| &used.id);
    let commands = commands.filter(|id| id.kind == SourceKind::Command && id.is_named());
    assert_eq!(commands.count(), 8);
    assert_eq!(
        snapshot.sources.iter().map(|used| used.tokens).sum::<u64>(),
        23_000
    );
}

#[test]
fn work_that_is_only_longer_has_no_unusual_source() {
    let session = |line: &str, requests| {
        let mut script = opened();
        script.ran(line, 40_000).request(10_000, 10_000, 0);
        script.reads(requests, 20_000).named()
    };
    let usual = session("cat a", 10);
    assert_eq!(unusual_sources(&session("cat a", 100), &usual), []);
    let found = unusual_sources(&session("pytest", 10), &usual);
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| &*it.id.name)),
        ["pytest"]
    );
}

fn read_back(snapshot: &Snapshot) -> Snapshot {
    let mut read: Snapshot = serde_json::from_value(serde_json::json!(snapshot)).unwrap();
    read.unpack_sources();
    read
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn every_dollar_has_one_source(
        steps in prop::collection::vec(
            (0..90_000u64, 0..30_000u64, 0..3000u64, 0..60_000u32, 0..12u8), 1..40),
        weights in prop::collection::vec(0..9u64, 1..4),
    ) {
        let mut script = Script::new("any", march(0));
        let mut cuts = Vec::new();
        for (read, written, output, chars, event) in steps {
            match event {
                0 => drop(script.compact()),
                1 => drop(script.prompt_after(900)),
                2 => cuts.push(script.clock),
                3 => script.thread = Thread::Subagent(read % 2),
                4 => script.thread = Thread::Main,
                _ => {}
            }
            script.request(read, written + 1, output).ran(&format!("cat {event}; ls"), chars);
            script.last().reasoning.tokens = chars % 2000;
            script.last().reply_chars = chars % 5000;
        }
        let snapshot = script.cut_at(&cuts);
        prop_assert_eq!(&read_back(&snapshot), &snapshot);

        // The walk itself books all of the cost, before any rounding makes it do so.
        let bill = Itemised::of(&script.session, &snapshot);
        let whole = snapshot.work();
        let contexts = script.session.requests.iter().filter(|it| it.thread == Thread::Main);
        for (point, request) in bill.timeline.iter().zip(contexts) {
            let tokens = u64::from(point.iter().sum::<u32>());
            prop_assert!(tokens.abs_diff(request.tokens.context()) < 10);
        }
        let unbooked = whole.usd() - whole.cost.output - bill.context_usd();
        prop_assert!(unbooked.abs() < Usd::from_dollars(1e-6), "{unbooked:?}");

        let segments = snapshot.segments.iter().map(|segment| segment.work.clone());
        let parts = whole.split(&weights);
        prop_assert_eq!(&parts.iter().sum::<Work>().sources, &whole.sources);
        for work in segments.chain(parts) {
            prop_assert_eq!(work.sources.values().copied().sum::<Usd>(), work.usd());
        }
    }
}
