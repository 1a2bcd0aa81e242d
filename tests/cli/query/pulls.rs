use super::*;
use crate::support::Transcript;

fn total(repo: &Repo, name: &str) -> i64 {
    cents(&report(repo, &[name])["total_usd"])
}

#[test]
fn merges_squashes_and_fetched_refs_name_their_pull_requests() {
    let repo = started();
    branch(
        &repo,
        "tax",
        &[("a", "2026-03-02T09", 5), ("b", "2026-03-02T11", 4)],
    );
    let merged = merge(&repo, "tax", 7, "2026-03-02T12:00:00Z");
    branch(
        &repo,
        "cart",
        &[("c", "2026-03-03T09", 3), ("d", "2026-03-03T11", 4)],
    );
    branch(&repo, "search", &[("e", "2026-03-04T09", 2)]);
    repo.decide(&["run"]).success();
    repo.git(&["merge", "-q", "--squash", "cart"]);
    repo.commit("2026-03-04T12:00:00Z", "Add the cart (#8)", &[]);
    repo.git(&["update-ref", "refs/pull/9/head", "search"]);
    repo.git(&["branch", "-qD", "cart", "search"]);

    assert_eq!(table(&repo, "--by pr"), "#7 90, #8 70, #9 20");
    assert_eq!(
        ["#7", &merged, "#8", "#9"].map(|name| total(&repo, name)),
        [90, 90, 70, 20]
    );
    for name in ["#7", &merged] {
        assert_eq!(
            repo.decide(&["explain", name, "--json"]).success().json()["usd"],
            0.9
        );
    }
    let pulls = rows(&repo, "--by pr");
    assert_eq!(
        [&pulls[1]["title"], &pulls[2]["status"]],
        ["Add the cart", "open"]
    );
    repo.decide(&["report", "#10"]).fails(1, "git.unknown_pull");
    assert!(text(&repo, "report main").contains("all its ancestors"));

    repo.write(".decide.toml", "review.limit = 0.5");
    assert!(text(&repo, "report #7").contains("$0.90 is over"));
    repo.git(&[
        "remote",
        "add",
        "origin",
        "https://ann:secret@github.com/acme/shop.git",
    ]);
    let page = text(&repo, "report --format html");
    assert!(
        page.contains(r#"href="https://github.com/acme/shop/pull/7""#) && !page.contains("secret")
    );
}

#[test]
fn a_branch_is_abandoned_once_it_is_deleted_or_left_behind() {
    let repo = started();
    branch(&repo, "stale", &[("a", "2026-02-02T09", 1)]);
    branch(&repo, "dropped", &[("b", "2026-03-02T09", 2)]);
    branch(&repo, "live", &[("c", "2026-03-03T09", 4)]);
    repo.decide(&["run"]).success();
    repo.git(&["branch", "-qD", "dropped"]);
    assert!(text(&repo, "report").contains("$0.40 open, $0.30 abandoned"));
}

#[test]
fn a_review_on_the_branch_is_related_and_not_in_the_total() {
    let repo = started();
    branch(&repo, "tax", &[("a", "2026-03-02T09", 5)]);
    for (id, branch, time) in [
        ("review", "tax", "03-02T14"),
        ("other", "main", "03-02T15"),
        ("long-before", "tax", "01-05T09"),
    ] {
        let mut session = Transcript::new(id, &repo.path, &format!("2026-{time}:00:00Z"));
        session
            .branch(branch)
            .prompt("Look")
            .replies(3)
            .save(&repo.sandbox);
    }
    repo.decide(&["run"]).success();
    let figures = |name| {
        let report = report(&repo, &[name]);
        ["total_usd", "related_usd"].map(|field| cents(&report[field]))
    };
    assert_eq!(figures("main..tax"), [50, 30]);
    merge(&repo, "tax", 7, "2026-03-03T09:00:00Z");
    assert_eq!(figures("#7"), [50, 30]);
    assert_eq!(rows(&repo, "--by pr")[0]["related_usd"], 0.3);
    let sessions = rows(&repo, "--by session");
    let review = sessions.iter().find(|row| row["name"] == "review").unwrap();
    assert_eq!([&review["branch"], &review["day"]], ["tax", "2026-03-02"]);
}

#[test]
fn the_usual_does_not_grow_with_the_number_of_commits() {
    let repo = started();
    for day in 1..=6 {
        branch(
            &repo,
            &format!("peer{day}"),
            &[(&format!("peer{day}"), &format!("2026-03-0{day}T09"), 4)],
        );
    }
    branch(&repo, "whole", &[("whole", "2026-03-08T09", 12)]);
    branch(
        &repo,
        "split",
        &[
            ("x", "2026-03-09T09", 4),
            ("y", "2026-03-09T11", 4),
            ("z", "2026-03-09T13", 4),
        ],
    );
    repo.decide(&["run"]).success();
    for range in ["report main..whole", "report main..split"] {
        assert!(
            text(&repo, range).contains("$1.20, 3.0× the usual branch"),
            "{range}"
        );
    }
}
