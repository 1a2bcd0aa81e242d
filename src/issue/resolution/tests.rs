use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::issue::evidence;

/// What `--auto` makes of `text`, outside any repository.
fn settle(text: &str) -> (Resolution, String) {
    let document = Document::parse(text);
    let reading = Reading::of(&document);
    let task = Task {
        auto: true,
        ..Task::default()
    };
    let policy = Policy::default();
    let now = jiff::civil::datetime(2026, 3, 4, 5, 6, 7, 0);
    let mut settlement =
        without_contest(&document, &reading, &task, &policy).unwrap_or_else(|| {
            let evidence =
                evidence::gather(&document, &reading.options, None, Path::new("")).unwrap();
            let contest = Contest {
                document: &document,
                reading: &reading,
                evidence,
                scored_by: None,
            };
            of_contest(
                &contest,
                Choice::stated(Recommendation::of(&document, &reading, None), &policy),
                now.date(),
            )
        });
    if !settlement.edits.is_empty() {
        settlement.edits.log(now);
    }
    (settlement.outcome, settlement.edits.apply())
}

fn flagged(body: &str, flag: bool) -> String {
    format!("---\ndecision_needed: {flag}\n---\n## Proposed Solution\n{body}")
}

#[test]
fn a_callout_follows_the_wrapped_label_and_keeps_its_indent() {
    let (outcome, edited) = settle(&flagged(
        "  - (a) Poll\n    often.\n  - (b) Push\n\nPrefer (a)+(b).",
        true,
    ));
    let expected = "  - (a) Poll\n    often.\n    > **Selected:** (a) — per the stated \
                    recommendation\n\n\x20 - (b) Push\n    > **Selected:** (b) — per the stated \
                    recommendation\n\nPrefer (a)+(b).";
    assert_eq!(
        (outcome, edited),
        (Resolution::LockedIn, flagged(expected, false))
    );
}

#[test]
fn a_callout_parts_labels_that_share_a_paragraph() {
    let (_, edited) = settle(&flagged(
        "**Option A: x|y** (preferred)\n**Option B**\n## Next",
        true,
    ));
    assert!(edited.contains(
        "(preferred)\n> **Selected:** Option A: x|y — per the stated recommendation\n\n**Option \
         B**\n\n### Decision"
    ));
    assert!(edited.contains("\n| Option A: x\\|y | 0/3 |"));
    assert!(edited.ends_with("on it.\n\n## Next"));
}

#[test]
fn a_callout_goes_below_a_table_and_not_into_it() {
    let table = "| Option | How |\n|-|-|\n| A (preferred) | Poll |\n| B | Push |\n";
    let (_, edited) = settle(&flagged(table, true));
    assert!(edited.contains(&format!("{table}> **Selected:** A (preferred): Poll —")));
}

#[test]
fn a_tentative_phrase_is_made_firm_wherever_it_stands() {
    let body =
        "A key (e.g., a `tag` field). TBD (leaning toward `tag`). It must be replaced with `tag`.";
    let firm = "A key (a `tag` field). `tag`. It is replaced with `tag`.";
    assert_eq!(
        settle(&flagged(body, true)),
        (Resolution::LockedIn, flagged(firm, false))
    );
    assert_eq!(settle(&flagged(body, false)).0, Resolution::Unresolved);
}

#[test]
fn the_flag_stays_while_a_choice_is_still_open() {
    for body in [
        "A key (e.g., `tag`). It must be replaced with `mark`.",
        "Pick one:\n1. A key (e.g., `tag`).\n2. No key.",
        "| Option A | Option B |\n\nA key (e.g., `tag`).",
        "- (a) x\n- (b) y\n## Open Questions\n1. ✅ RESOLVED: we prefer (a)\n2. Why?",
        "**Option A**\n**Option B**\n### Decision Rationale\n\nTBD\n",
    ] {
        let text = flagged(body, true);
        assert_eq!(settle(&text).1, text);
    }
}

const FIELDS: &[&str] = &[
    "id: T-1",
    "# decision_needed: true",
    "",
    "tags: [a, \"#b\"] # ü",
    "past:\n  decision_needed: true",
];
const BLOCKS: &[&str] = &[
    "## Proposed Solution",
    "## Open Questions",
    "## Session Log",
    "### Option A: é `a|b`\n### Option B (preferred)",
    "**Option A** (recommended): ü\nwraps  \n**Option B**: y",
    "1. **Option 1** x\n   more\n2. **Option 2** y",
    "\t- (a) x\n\t- (b) y",
    "- (a) x\n- (b) y",
    "**Option A**",
    "## Option A\n## Option B (preferred)",
    "| Option | é |\n|-|-|\n| A (preferred) | x |\n| B | y |",
    "- [x] Option A: x\n- [ ] Option B: y",
    "We prefer (b).",
    "Recommended:",
    "Option 2",
    "```\n**Option C**\n```",
    "```",
    "<!-- ü\n\n-->",
    "~~ü~~ _ü_ `ü",
    "> quoted",
    "---",
    "",
    " \t",
];

fn issue() -> impl Strategy<Value = (String, String, &'static str)> {
    let some = |from: &'static [&'static str], most| prop::collection::vec(select(from), 0..most);
    let parts = (
        any::<bool>(),
        some(FIELDS, 3),
        some(FIELDS, 3),
        some(BLOCKS, 9),
        select(&["\n", "\r\n", "\r"][..]),
    );
    parts.prop_map(|(has_bom, above, below, blocks, newline)| {
        let bom = if has_bom { "\u{feff}" } else { "" };
        let with_flag = |flag| {
            let above = above.join("\n");
            let below = below.join("\n");
            let body = blocks.join("\n");
            format!("{bom}---\n{above}\ndecision_needed:  {flag} # c\n{below}\n---\n{body}")
                .replace('\n', newline)
        };
        (with_flag(true), with_flag(false), newline)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 512, ..crate::testing::seeded() })]

    #[test]
    fn every_line_survives_and_a_second_run_changes_nothing((text, cleared, newline) in issue()) {
        let (outcome, edited) = settle(&text);
        if matches!(outcome, Resolution::Decided | Resolution::LockedIn | Resolution::SingleOption) {
            let mut lines = edited.split(newline);
            for line in cleared.split(newline) {
                prop_assert!(lines.any(|kept| kept == line), "{line:?} is lost from {edited:?}");
            }
            prop_assert!(!edited.replace(newline, "").contains(['\r', '\n']));
        } else {
            prop_assert_eq!(&edited, &text);
        }
        if outcome == Resolution::Decided {
            prop_assert!(Document::parse(&edited).is_decided(), "{edited:?}");
        }
        prop_assert_eq!(&settle(&edited).1, &edited);
    }

    #[test]
    fn no_text_causes_a_panic(pieces in prop::collection::vec(select(&[
        "\n", "\r", " ", "\t", "    ", "é", "\u{a0}", "\0", "*", "**", "_", "__", "`", "~~", "#", "### ", "- ", "1. ", "> ",
        "(", ")", "+", ":", ". ", "\\", "<!--", "-->", "[a]: b", "(a)", "(b)", "Option A", "Option B", "\n**Option A",
        "\n**Option B", "\n- (a)", "\n- (b)", "recommended", " supersedes ", "\n| ", "\n## ", "✅ ", "Decision", " and ", "B", "(e.g., `x`)", "\n## Session Log\n",
    ][..]), 0..40)) {
        let text = flagged(&pieces.concat(), true);
        let (outcome, edited) = settle(&text);
        let leaves_it = matches!(outcome, Resolution::Abstained | Resolution::Unresolved);
        prop_assert_eq!(edited == text, leaves_it);
    }
}

#[test]
fn a_callout_that_selects_nothing_leaves_the_flag_up() {
    let issue = flagged(
        "**Option A**: Poll\n\n**Option B**: Push\n\n> **Selected:** TBD\n",
        true,
    );
    assert_eq!(settle(&issue), (Resolution::Abstained, issue));
}
