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
