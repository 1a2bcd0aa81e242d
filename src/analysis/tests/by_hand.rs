//! Each saving on a case small enough to work out by hand. Rates are dollars for a million tokens.

use super::script::{SONNET, Script, march};
use crate::analysis::{Saving, advice};
use crate::usage::{AgentId, Thread, Tokens, Usd};

fn script() -> Script {
    Script::new("s", march(0))
}

fn saving(low: f64, high: f64) -> Saving {
    Saving {
        low: Usd::from_dollars(low),
        high: Usd::from_dollars(high),
    }
}

#[track_caller]
fn assert_saves(script: &Script, id: &str, low: f64, high: f64) {
    let saved = script.snapshot().work().savings.get(id).copied();
    assert_eq!(saved.unwrap_or_default(), saving(low, high));
}

#[test]
fn a_miss_is_idle_only_after_a_pause_longer_than_the_cache_lives() {
    let mut script = script();
    script
        .request(0, 100_000, 0)
        .prompt_after(10)
        .request(0, 100_000, 0);
    script.prompt_after(1).request(20_000, 80_000, 0);
    // Neither a small loss nor a compaction is a miss.
    script
        .request(96_000, 4000, 0)
        .compact()
        .request(0, 60_000, 0);
    let drivers = script.snapshot().work().drivers;
    // 100k and 80k, at 6.25 - 0.50.
    assert_eq!(drivers.idle_rewrites, Usd::from_dollars(0.575));
    assert_eq!(drivers.rewrites, Usd::from_dollars(0.575 + 0.46));
    assert_eq!(drivers.breaks, 1);
}

#[test]
fn where_cache_writes_are_free_a_miss_is_plain_input() {
    let mut script = script();
    let uncached = Tokens {
        input: 100_000,
        ..Tokens::default()
    };
    script.send(uncached).prompt_after(10).send(uncached);
    // 100k at 5 - 0.50.
    assert_eq!(
        script.snapshot().work().drivers.idle_rewrites,
        Usd::from_dollars(0.45)
    );
}

#[test]
fn compacting_earlier() {
    let mut script = script();
    script
        .request(0, 25_000, 0)
        .request(25_000, 105_000, 0)
        .reads(39, 130_000);
    // High: 40 requests drop 80k at 0.50 = 1.60, less reading 130k (0.065), a summary (0.10),
    // sending 25k at 5.75 (0.14375) and two more requests of 50k (0.05). Low: they drop 70k = 1.40,
    // less 0.165, sending 35k (0.20125) and four more requests of 60k (0.12).
    assert_saves(&script, "rec-compact-earlier", 0.91375, 1.24125);
    assert_saves(&script, "rec-compact-earlier@160", 0.0, 0.0);
}

#[test]
fn compacting_just_before_the_end_loses_money() {
    let mut script = script();
    script.request(0, 25_000, 0).request(25_000, 105_000, 0);
    assert_saves(
        &script,
        "rec-compact-earlier",
        0.035 - 0.48625,
        0.04 - 0.35875,
    );
}

#[test]
fn a_context_that_opens_large_cannot_be_compacted() {
    assert_saves(
        script().request(0, 130_000, 0).reads(40, 130_000),
        "rec-compact-earlier",
        0.0,
        0.0,
    );
}

#[test]
fn starting_afresh_after_a_break() {
    let mut script = script();
    script.request(0, 25_000, 0).request(25_000, 75_000, 0);
    script
        .prompt_after(30)
        .request(0, 100_000, 0)
        .reads(9, 100_000);
    // High: 50k is not rewritten (0.3125) or read nine times (0.225), less reading 100k (0.05), a
    // summary (0.10) and two requests (0.05). Low: 40k (0.43), less 0.15 and four requests (0.12).
    assert_saves(&script, "rec-fresh-after-break", 0.16, 0.3375);
}

#[test]
fn keeping_the_cache_for_an_hour() {
    let session = |long_cache, pause| {
        let mut script = Script {
            long_cache,
            ..script()
        };
        script
            .request(0, 100_000, 0)
            .prompt_after(pause)
            .request(0, 110_000, 0);
        script
    };
    // 100k is not rewritten (0.575), and the other 110k of writes cost 3.75 more (0.4125).
    assert_saves(&session(false, 10), "rec-cache-lifetime", 0.1625, 0.1625);
    // Nothing survives two hours, and all 210k cost more.
    assert_saves(&session(false, 120), "rec-cache-lifetime", -0.7875, -0.7875);
    assert_saves(&session(true, 120), "rec-cache-lifetime", 0.0, 0.0);
    assert_saves(&session(true, 120), "rec-short-cache", 0.7875, 0.7875);
}

#[test]
fn subagents() {
    let mut script = script();
    script.request(0, 1000, 0).thread = Thread::Subagent(1);
    script.request(0, 160_000, 4000);
    // 1.10 on Opus. Sonnet is two fifths cheaper.
    assert_saves(&script, "rec-cheaper-subagents", 0.44, 0.44);
    assert_saves(&script, "rec-subagents-large-only", 0.0, 1.0);
    script.model = SONNET;
    script.reads(3, 164_000);
    assert_saves(&script, "rec-cheaper-subagents", 0.44, 0.44);
    assert_saves(&script, "rec-subagents-large-only", 0.0, 0.0);
}

#[test]
fn a_stand_in_is_priced_bucket_by_bucket_and_from_the_same_generation() {
    let mut script = script();
    script.model = "claude-opus-5-5";
    script.request(0, 1000, 0).thread = Thread::Subagent(1);
    script.request(100_000, 0, 1000);
    // 0.02 + 0.02, against 0.01 + 0.01 on Sonnet 5.5.
    assert_saves(&script, "rec-cheaper-subagents", 0.02, 0.02);
}

#[test]
fn capping_tool_results() {
    let mut script = script();
    script
        .request(0, 20_000, 100)
        .tool(None, false)
        .request(20_000, 25_100, 0)
        .reads(2, 45_100);
    // 20k over the cap, written once and read twice.
    assert_saves(&script, "rec-cap-tool-results", 0.0, 0.145);
}

#[test]
fn shorter_replies() {
    let mut script = script();
    script.request(0, 20_000, 1000).last().prose_chars = 4000;
    script.request(20_000, 1000, 0).reads(1, 21_000);
    // 1,000 tokens at 25 + 6.25 + 0.50, of which a tenth to three tenths.
    assert_saves(&script, "rec-shorter-replies", 0.003175, 0.009525);
}

#[test]
fn a_cheaper_model_for_a_small_job() {
    let mut script = script();
    assert_saves(
        script.request(0, 160_000, 0),
        "rec-model-per-task",
        0.0,
        0.4,
    );
    assert_saves(script.reads(20, 160_000), "rec-model-per-task", 0.0, 0.0);
}

#[test]
fn failing_mcp_calls() {
    let mut script = script();
    script
        .request(0, 40_000, 0)
        .tool(Some("docs"), true)
        .request(40_000, 800, 0);
    script.tool(None, true).reads(1, 40_800);
    // Another read of 40k (0.02), and an error of 800 tokens at 6.25 + 0.50 (0.0054).
    assert_saves(&script, "rec-fix-mcp", 0.0127, 0.0254);
}

#[test]
fn keeping_a_session_open_pays_only_when_little_is_left_in_it() {
    let joined = |left, minute| {
        let first = script()
            .request(0, 20_000, 0)
            .request(20_000, left, 0)
            .snapshot();
        let second = Script::new("t", march(minute))
            .request(0, 20_000, 0)
            .reads(3, 20_000)
            .snapshot();
        let advice = advice(&[&second, &first]);
        advice
            .iter()
            .find(|advice| advice.id == "rec-keep-sessions")
            .unwrap()
            .saving
    };
    // The start-up is 20k at 5.75 = 0.115. Four requests carry what was left, at 0.50.
    assert_eq!(joined(10_000, 2), saving(0.095, 0.095));
    assert_eq!(joined(100_000, 2), saving(-0.085, -0.085));
    assert_eq!(joined(10_000, 30), Saving::default());
}

#[test]
fn a_chain_of_joined_sessions_carries_what_all_of_them_left() {
    let session = |number: i64| {
        let mut script = Script::new(&number.to_string(), march(2 * number));
        script
            .request(0, 20_000, 0)
            .request(20_000, 40_000, 0)
            .snapshot()
    };
    let sessions = [0, 1, 2, 3].map(session);
    let advice = advice(&sessions.each_ref());
    let advice = advice.iter().find(|it| it.id == "rec-keep-sessions");
    // Three start-ups of 0.115, less two requests at 0.50 for each of 40k, 80k and 120k.
    assert_eq!(advice.unwrap().saving, saving(0.105, 0.105));
}

#[test]
fn unrecorded_output_is_estimated_apart_and_only_for_claude_code() {
    let mut script = script();
    script.request(0, 1000, 100).last().reply_chars = 4400;
    let work = script.snapshot().work();
    assert_eq!(work.unrecorded_output, Usd::from_dollars(0.025));
    assert_eq!(work.cost.output, Usd::from_dollars(0.0025));
    script.session.agent = AgentId::CODEX;
    assert_eq!(script.snapshot().work().unrecorded_output, Usd::ZERO);
}
