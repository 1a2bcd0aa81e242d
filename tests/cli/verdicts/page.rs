use crate::support::Sandbox;

#[test]
fn the_page_charts_everything_and_loads_nothing() {
    let page = Sandbox::new()
        .decide(&["demo", "--format", "html"])
        .success()
        .stdout;
    for heading in [
        "Where it went, by day",
        "What to change",
        "By branch",
        "Unusually dear sessions",
    ] {
        assert!(page.contains(&format!("<h2>{heading}")), "{heading}");
    }
    for outside in ["<script", "src=", "href=", "url(", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn a_commit_subject_stays_text() {
    let repo = Sandbox::new().repo("shop");
    repo.agent_commit("tax", "2026-03-02T09", 3);
    repo.git_at(
        "2026-03-02T09:31:00Z",
        &["commit", "--amend", "-qm", "<b>Tax</b> & \"more\""],
    );
    let page = repo.decide(&["run", "--format", "html"]).success().stdout;
    assert!(
        page.contains("&lt;b&gt;Tax&lt;/b&gt; &amp; &quot;more&quot;"),
        "{page}"
    );
}

#[test]
fn an_empty_ledger_is_not_charted_as_free() {
    let repo = Sandbox::new().repo("shop");
    let page = repo
        .decide(&["report", "--format", "html"])
        .success()
        .stdout;
    assert!(
        page.contains("Agent cost: unknown") && !page.contains("$0"),
        "{page}"
    );
}
