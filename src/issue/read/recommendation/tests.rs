use super::*;

fn recommended(text: &str) -> String {
    let document = Document::parse(text);
    match Recommendation::of(&document, &Reading::of(&document), None) {
        Recommendation::Stated { labels, .. } => Label::join(&labels, "+"),
        Recommendation::Conflicting { .. } => "conflict".to_owned(),
        Recommendation::None => String::new(),
    }
}

#[track_caller]
fn assert_each(expected: &str, remarks: &[&str]) {
    for remark in remarks {
        let text = format!("## Plan\n\n**Option A**: Poll.\n\n**Option B**: Push.\n\n{remark}\n");
        assert_eq!(recommended(&text), expected, "{remark}");
    }
}

#[test]
fn plain_statements_name_the_winner() {
    assert_each(
        "B",
        &[
            "**Recommended**: Option B",
            "_Recommendation:_ (b), for its speed.",
            "> Recommended: **B** — it is simpler.",
            "We prefer `a_very_long_name_that_would_put_it_out_of_reach` in option b.",
            "Option B (`push`) is strongly preferred.",
            "Option A is simpler, but Option B is recommended.",
            "Use Option B (recommended) or Option A.",
            "This is the recommended approach.",
            "**Decision**: Option B.",
            "### Recommendation\n\nGo with **Option B**, since it scales.",
            "All things weighed, Option B is\nrecommended.",
            "Recommended: Option B — it fails loudly if the feed stops.",
            "Recommended: Option B. If it is slow, think again.",
            "Recommended: Option B. We prefer (i) speed.",
        ],
    );
}

#[test]
fn the_option_that_is_turned_down_never_wins() {
    assert_each(
        "B",
        &[
            "Option B is preferred over Option A.",
            "Option B, unlike Option A, is recommended.",
            "We recommend against Option A. We prefer Option B.",
            "Option A is not recommended; Option B is preferred.",
            "Option B supersedes Option A.",
            "We recommend Option B. It supersedes Option A.",
        ],
    );
}

#[test]
fn hedged_negated_and_quoted_statements_do_not_count() {
    assert_each(
        "",
        &[
            "If the feed is slow, we recommend Option A.",
            "Prefer Option A unless it is slow.",
            "Recommended: Option A — only if it is fast.",
            "We recommend Option A\nif it is fast.",
            "Should we prefer Option A?",
            "We don't recommend Option A.",
            "Option A is no longer recommended.",
            "Recommended: Option A or Option B.",
            "Recommended: A hybrid.",
            "Decision: Option A vs Option B",
            "The decision on Option A is open.",
            "~~Recommended: Option A~~ and `prefer Option B`",
            "We recommend a long and careful study of all the costs of Option A.",
            "### Recommendation\n\nOption A has flaws.",
            "Recommended: Option D",
            "Neither Option A nor Option B is recommended.",
            "We prefer caching to Option A.",
            "We recommend not using Option A.",
            "We recommend Option A.\n\nThis supersedes Option A.",
        ],
    );
}

#[test]
fn a_later_statement_conflicts_unless_it_overrules() {
    assert_each(
        "conflict",
        &[
            "We recommend Option A. We prefer Option B.",
            "We recommend Option A. For now, prefer Option B.",
            "We recommend Option A. We prefer Option D.",
        ],
    );
    assert_each(
        "B",
        &[
            "We recommend Option A.\n\nWe now recommend Option B.",
            "We recommend Option A.\n\nOption B is now preferred.",
            "We recommend Option A.\n\nThis supersedes Option A: take Option B.",
        ],
    );
}

#[test]
fn a_plus_joins_the_parts_of_a_winner() {
    assert_each(
        "A+B",
        &[
            "Prefer (b)+(a).",
            "Option A + B is preferred.",
            "Recommended: A + B",
        ],
    );
    assert_each("A", &["Prefer Option A + a test."]);
}

#[test]
fn a_label_line_speaks_only_for_itself() {
    for (label_line, expected) in [
        ("### Option B: Push (fast, and preferred)", "B"),
        ("### Option B: Push — Recommended", "B"),
        ("### Option B [RECOMMENDED]: Push", "B"),
        ("### Option B (chosen)", "B"),
        ("### Option B (not recommended)", ""),
        ("### Option B (fallback, Option A preferred)", ""),
        ("### Option B: Use the preferred host, like Option A", ""),
    ] {
        let text = format!("## Plan\n### Option A: Poll\n{label_line}\n");
        assert_eq!(recommended(&text), expected, "{label_line}");
    }
}

#[test]
fn a_refusal_or_a_narrow_case_recommends_nothing() {
    assert_each(
        "",
        &[
            "We cannot recommend Option A.",
            "I would not really recommend Option A.",
            "We recommend neither Option A nor Option B.",
            "Decision: Option A was rejected.",
            "Recommend benchmarking Option A before deciding.",
            "Option A is recommended only for large deployments.",
            "Option A is preferred when the feed is slow.",
        ],
    );
    assert_each(
        "B",
        &["Recommendation: since Option A is slow, use Option B."],
    );
}

#[test]
fn reasons_may_go_on_to_name_the_other_option() {
    assert_each(
        "A",
        &[
            "**Recommended**: Option A — simpler than Option B, and Option B is the best only at \
             scale.",
            "Recommended: Option A for v1, Option B for a follow-up.",
            "Recommended: Option A for its speed, with Option B for emergencies.",
            "Recommended: Option A is enough, and Option B needs a server.",
            "Recommended: Option A and Option B as a fallback.",
            "Recommended: Option A, with Option B as a fallback if the feed stops.",
            "Recommended: Option A (polling, which retries if it must).",
            "Recommended: Option A because it fails loudly if the feed stops.",
            "Recommended: the loop from Option A.",
            "Recommended: Option A is enough, use Option B as a fallback.",
            "Recommended (pending review): Option A.",
            "We do not think a server is justified so we recommend Option A.",
            "Recommended: Option A. The codebase prefers pushes, as in Option B.",
            "## Trade-offs\n\n**Option A**: Cheap.\n\n**Option B**: Dear.\n\nRecommended: Option A",
            "Option A is preferred for small feeds, while Option B needs a server.",
            "Option B is fast, while Option A is recommended.",
            "Recommended: Option A. Going with Option B would need a server.",
            "Recommended: Option A. For a big feed, go with Option B.",
            "Recommended: Option A. ENH-12 chose Option B.",
            "Recommended: Option A\n\n## Decision\n\n- Option A: poll\n- Option B: push",
        ],
    );
}

#[test]
fn an_option_that_is_named_first_and_rejected_gives_way() {
    assert_each(
        "B",
        &[
            "Recommendation: While Option A is simpler, Option B is the right fix.",
            "Recommendation: Option A is the simplest, but Option B is the better fit.",
            "Recommendation: Option A is too slow, so go with Option B.",
            "Recommendation: Given that Option A cannot keep up with the feed, use Option B.",
            "We recommend moving from Option A to Option B.",
        ],
    );
    assert_each(
        "",
        &[
            "I recommend we do not use Option A.",
            "We recommend that we skip Option A.",
            "Recommendation: rule out Option A.",
            "I don't think Option A is recommended.",
            "It is hard to recommend Option A.",
        ],
    );
}

#[test]
fn putting_off_or_splitting_the_choice_makes_none() {
    assert_each(
        "",
        &[
            "Recommendation: TBD — Option A is simpler.",
            "Recommendation: prototype Option A first.",
            "Recommendation: Option A for small feeds, Option B for large ones.",
            "Option A is preferred for small feeds, while large ones need Option B.",
            "Recommendation: Option A and Option B are both fine.",
            "Recommended: Option A (if it is fast).",
            "Recommended: Option A, if Option B is slow.",
            "Decision: Option A (poll) or Option B (push)",
            "## Decision\n\nChoose between Option A and Option B.",
        ],
    );
    assert_each("A+B", &["Recommended: combine Option A and Option B."]);
}

#[test]
fn headings_captions_and_plain_verbs_name_a_winner() {
    assert_each(
        "B",
        &[
            "## Recommendation\n\nOption B is the best fit.",
            "## Recommendation\n\nWe should go with Option B because it scales.",
            "## Decision\n\nOption B.",
            "## Decision Outcome\n\nChosen option: \"Option B\", because it scales.",
            "**Decision:** go with Option B.",
            "**Recommended approach:** B because it scales.",
            "I recommend B.",
            "We lean towards Option B, since it scales.",
            "Let's go with Option B.",
        ],
    );
}

#[test]
fn a_recorded_decision_outranks_advice() {
    assert_each(
        "B",
        &[
            "Recommended: Option A\n\n## Decision\n\nWe chose Option B after a trial.",
            "## Resolution\n\nImplemented Option B.\n\n## Notes\n\nWe recommend Option A.",
            "We recommend Option A. Update: it is slow. Going with Option B.",
        ],
    );
    assert_each(
        "conflict",
        &["Ann prefers Option B. Bo would prefer Option A."],
    );
}

#[test]
fn a_mark_counts_only_where_it_is_about_the_option() {
    for (text, expected) in [
        (" (simple; recommended)", "B"),
        (" (recommended for v1)", "B"),
        (" (the preferred approach)", "B"),
        (" (small and strongly recommended)", "B"),
        (" (not usually recommended)", ""),
        (" (preferred if the feed goes)", ""),
        (" (recommended, but rejected in review)", ""),
        (" (their preferred format)", ""),
        (" (batches of 100 recommended)", ""),
        ("\n- Pros: fast\n- **Recommended**", "B"),
        ("\n**Verdict**: Recommended.", "B"),
        ("\n**Recommended.** It scales.", "B"),
        ("\n**Recommended**\n\nPoll the feed.", ""),
        ("\n- Recommended: a timeout.", ""),
    ] {
        let text = format!("## Plan\n### Option A: Poll\n### Option B: Push{text}\n");
        assert_eq!(recommended(&text), expected, "{text}");
    }
    let wrapped = "**Option A**: Poll.\n\n**Option B**: Push on\nthe bus (recommended).";
    assert_eq!(recommended(wrapped), "B");
    assert_eq!(
        recommended("- [ ] Option A: Poll\n- [x] Option B: Push"),
        "B"
    );
}

#[test]
fn a_later_section_speaks_only_of_the_same_options() {
    for (later, expected) in [
        (
            "**Option A**: Poll each second\n\n**Option B**: Push (recommended)",
            "B",
        ),
        (
            "**Option A**: CSV\n\n**Option B**: JSON\n\nRecommended: Option B",
            "",
        ),
        (
            "We prefer Option A.\n\n### Option C: Batch (recommended)",
            "conflict",
        ),
    ] {
        let text = format!("## Plan\n**Option A**: Poll\n\n**Option B**: Push\n## Later\n{later}");
        assert_eq!(recommended(&text), expected, "{later}");
    }
}
