//! What the session and the branch come to.

use super::*;

fn costs(repo: &Repo) -> [i64; 2] {
    let status = status(repo);
    ["session", "branch"].map(|part| cents(&status[part]["usd"]))
}

#[test]
fn uncommitted_work_counts_and_equals_the_report_once_it_is_committed() {
    let repo = shop();
    repo.agent_commit("first", "2026-03-02T09", 4);
    let mut live = session(&repo, "live", "2026-03-02T11:00:00Z");
    live.replies(6).write("tax.rs", CODE).save(&repo.sandbox);
    repo.write("tax.rs", CODE);
    assert_eq!(costs(&repo), [70, 110]);
    assert_eq!(cents(&status(&repo)["branch"]["uncommitted_usd"]), 70);
    assert_eq!(repo.git(&["for-each-ref", "refs/decide"]), "");

    repo.commit("2026-03-02T11:30:00Z", "Add tax", &[("tax.rs", CODE)]);
    let before_recording = status(&repo);
    repo.decide(&["run"]).success();
    let report = repo
        .decide(&["report", "main..HEAD", "--format", "json"])
        .json();
    assert_eq!(cents(&report["total_usd"]), 110);
    assert_eq!(before_recording["branch"]["usd"], report["total_usd"]);
    assert_eq!(
        before_recording["session"]["usd"],
        report["sessions"][0]["usd"]
    );
    assert_eq!(status(&repo), before_recording);
}

#[test]
fn a_session_that_a_commit_passed_over_counts_only_while_its_edits_wait() {
    let repo = shop();
    session(&repo, "plan", "2026-03-02T07:00:00Z")
        .replies(3)
        .save(&repo.sandbox);
    let mut draft = session(&repo, "draft", "2026-03-02T08:00:00Z");
    draft
        .branch("main")
        .replies(1)
        .write("tax.rs", CODE)
        .save(&repo.sandbox);
    repo.write("tax.rs", CODE);
    assert_eq!(costs(&repo), [20, 50]);

    repo.agent_commit("other", "2026-03-02T09", 4);
    assert_eq!(costs(&repo), [40, 60]);
    repo.write("tax.rs", "");
    assert_eq!(costs(&repo), [40, 40]);
    repo.decide(&["run"]).success();
    let report = repo
        .decide(&["report", "main..HEAD", "--format", "json"])
        .json();
    assert_eq!(cents(&report["related_usd"]), 30);
    assert_eq!(
        status(&repo)["branch"]["related_usd"],
        report["related_usd"]
    );
}

#[test]
fn other_branches_work_trees_and_repositories_stay_out() {
    let repo = shop();
    session(&repo, "here", "2026-03-02T09:00:00Z")
        .replies(2)
        .save(&repo.sandbox);
    repo.git(&["worktree", "add", "-qb", "vat", "nested"]);
    let nested = repo.sandbox.open("shop/nested");
    let mut there = session(&nested, "there", "2026-03-02T10:00:00Z");
    there.branch("vat").replies(5).save(&repo.sandbox);
    let other = repo.sandbox.repo("other");
    session(&other, "foreign", "2026-03-02T11:00:00Z")
        .replies(9)
        .save(&repo.sandbox);

    assert_eq!(costs(&repo), [20, 20]);
    assert_eq!(costs(&nested), [50, 50]);
    let outside = repo.sandbox.decide(&["status", "--json"]).success().json();
    assert_eq!(cents(&outside["session"]["usd"]), 90);
    assert_eq!(outside["branch"], Value::Null);
}

#[test]
fn the_branch_stands_beside_the_usual_one_and_the_limit() {
    let repo = shop();
    for day in 10..22 {
        repo.git(&["checkout", "-qb", &format!("job-{day}"), "main"]);
        repo.agent_commit(&format!("job{day}"), &format!("2026-03-{day}T09"), 4);
    }
    repo.git(&["checkout", "-q", "tax"]);
    repo.write(".decide.toml", "[review]\nlimit = 'warn over $0.50'\n");
    let mut live = session(&repo, "live", "2026-03-23T09:00:00Z");
    let file = live.replies(6).save(&repo.sandbox);
    let branch = &status(&repo)["branch"];
    assert_eq!(
        ["usd", "usual_usd", "limit_usd"].map(|it| cents(&branch[it])),
        [60, 40, 50]
    );
    let line = line(&repo, &event(&repo, &file));
    assert!(
        line.contains("$0.60 branch (1.5× usual, over the $0.50 limit)"),
        "{line}"
    );
}

#[test]
fn the_context_is_itemised_and_priced_warm_and_cold() {
    let repo = shop();
    let mut live = session(&repo, "live", &ago(3));
    let usage = |read, written| json!({"output_tokens": 20, "cache_read_input_tokens": read, "cache_creation_input_tokens": written});
    let read = json!({"file_path": repo.path.join("README")});
    live.usage(usage(0, 20_000))
        .tool("Read", read, &"word ".repeat(32_000), json!({}));
    live.usage(usage(20_000, 40_000))
        .replies(1)
        .save(&repo.sandbox);

    let context = &status(&repo)["session"]["context"];
    assert_eq!(context["tokens"], 60_000);
    assert_eq!(context["sources"][0]["name"], "README");
    assert!(
        context["sources"][0]["tokens"].as_u64() > Some(39_000),
        "{context}"
    );
    assert_eq!([&context["warm_usd"], &context["cold_usd"]], [0.03, 0.375]);
    let text = repo.decide(&["status"]).success().stdout;
    assert!(
        text.contains("40k  README") && text.contains("Branch tax: $0.39"),
        "{text}"
    );
}

#[test]
fn an_unpriced_session_is_never_zero() {
    let repo = shop();
    let mut live = session(&repo, "live", "2026-03-02T09:00:00Z");
    let file = live.model("house-model").replies(2).save(&repo.sandbox);
    let found = status(&repo);
    assert!(
        found["session"]["usd"].is_null() && found["branch"]["usd"].is_null(),
        "{found}"
    );
    let input = event(&repo, &file);
    assert_eq!(
        line(&repo, &input),
        "session cost unknown · branch cost unknown · 100k context"
    );
    live.model("claude-opus-99").replies(1).save(&repo.sandbox);
    assert!(line(&repo, &input).starts_with("~$0."));
}

#[test]
fn a_new_repository_has_a_status() {
    let repo = Sandbox::new().repo("new");
    assert_eq!(status(&repo)["session"], Value::Null);
    Transcript::new("first", &repo.path, "2026-03-02T09:00:00Z")
        .replies(3)
        .save(&repo.sandbox);
    assert_eq!(costs(&repo), [30, 30]);
}

#[test]
fn a_session_started_above_the_work_tree_is_found_by_its_edits() {
    let repo = shop();
    let mut live = Transcript::new("above", repo.path.parent().unwrap(), "2026-03-02T09:00:00Z");
    live.branch("HEAD")
        .replies(2)
        .write("shop/tax.rs", CODE)
        .save(&repo.sandbox);
    repo.write("tax.rs", CODE);
    assert_eq!(costs(&repo), [30, 30]);
}

#[test]
fn a_review_after_the_last_commit_counts_until_it_is_over() {
    let repo = shop();
    repo.agent_commit("first", "2026-03-02T09", 4);
    session(&repo, "review", "2026-03-02T11:00:00Z")
        .replies(3)
        .save(&repo.sandbox);
    assert_eq!(costs(&repo), [30, 70]);
    session(&repo, "next", "2026-03-04T09:00:00Z")
        .replies(1)
        .save(&repo.sandbox);
    assert_eq!(costs(&repo), [10, 50]);
    assert_eq!(cents(&status(&repo)["branch"]["related_usd"]), 30);
}
