//! What is cited from the repository.

use serde_json::{Value, json};

use super::{FILE, OPEN, repo_with};
use crate::support::{Repo, write};

fn evidence(repo: &Repo, option: usize) -> Value {
    repo.decide(&["issue", FILE, "--json"]).success().json()["options"][option]["evidence"].take()
}

#[test]
fn whole_words_in_tracked_source_are_cited_by_their_lines() {
    let repo = repo_with(OPEN);
    repo.write("src/index.py", "class SearchIndex: untracked\n");
    assert_eq!(
        evidence(&repo, 0)["missing"],
        json!(["SearchIndex", "src/index.py"])
    );
    let expected = json!({
        "name": "find_berth",
        "at": {"file": "src/harbour.py", "line": 4},
        "uses": {"count": 1, "first": [{"file": "src/app.py", "line": 3}]},
        "tests": {"count": 1, "first": [{"file": "tests/test_harbour.py", "line": 2}]},
    });
    assert_eq!(evidence(&repo, 1)["existing"][0], expected);
}

#[test]
fn citations_follow_the_work_tree_even_with_an_index_that_libgit2_cannot_read() {
    let repo = repo_with(OPEN);
    repo.git(&["update-index", "--split-index"]);
    repo.write("src/harbour.py", "def find_berth(): pass\n");
    std::fs::remove_file(repo.path.join("src/app.py")).unwrap();
    let found = &evidence(&repo, 1)["existing"][0];
    assert_eq!(
        (&found["at"]["line"], &found["uses"]["count"]),
        (&json!(1), &json!(0))
    );
}

#[test]
fn an_issue_is_judged_and_staged_in_the_repository_that_holds_it() {
    let repo = repo_with(OPEN);
    let other = repo.sandbox.repo("other");
    let output = other
        .decide(&["issue", &format!("../repo/{FILE}"), "--auto", "--best"])
        .success();
    assert!(output.stdout.contains("src/harbour.py:4"));
    assert_eq!(repo.git(&["status", "--porcelain"]), format!("M  {FILE}"));
}

#[test]
fn outside_a_repository_nothing_is_called_missing() {
    let sandbox = crate::support::Sandbox::new();
    write(sandbox.path("plan.md"), OPEN);
    let result = sandbox
        .decide(&["issue", "plan.md", "--auto", "--pick", "a", "--json"])
        .success()
        .json();
    assert_eq!(result["options"][0]["evidence"]["missing"], json!([]));
    assert_eq!(result["changed"], true);
}
