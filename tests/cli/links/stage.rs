//! Links for an analyze stage's files, which hold no edits.

use super::*;
use crate::support::write;

/// Exports two linked sessions, and returns the files, a teammate's clone and the commits.
fn exported() -> (String, Repo, [String; 2]) {
    let repo = project();
    let commits = [("tax", "2026-03-02T09"), ("cart", "2026-03-02T11")].map(|(id, hour)| {
        let code = code(id);
        Transcript::new(id, &repo.path, &format!("{hour}:00:00Z"))
            .prompt("Do it")
            .write(id, &code)
            .save(&repo.sandbox);
        repo.commit(&format!("{hour}:01:00Z"), id, &[(id, &code)])
    });
    let folder = repo.sandbox.path("files").to_str().unwrap().to_owned();
    repo.decide(&["run"]).success();
    repo.decide(&["export", &folder]).success();
    std::fs::remove_dir_all(repo.sandbox.home().join(".claude")).unwrap();
    (
        folder,
        repo.sandbox.clone_repo(&repo, "other-name"),
        commits,
    )
}

#[test]
fn exported_links_hold_in_a_clone_of_another_name_and_not_in_a_stranger() {
    let (folder, clone, [tax, cart]) = exported();
    clone.decide(&["run", "--in", &folder]).success();
    assert_costs(&clone, "main", &[(&tax, 10), (&cart, 10)]);

    let stranger = clone.sandbox.repo("blog");
    stranger.decide(&["run", "--in", &folder]).success();
    assert_eq!(stranger.git(&["for-each-ref", LEDGER]), "");
}

#[test]
fn with_no_impact_rows_commits_are_proposed_from_git_and_are_less_sure() {
    let (folder, clone, [tax, cart]) = exported();
    write(format!("{folder}/impact.jsonl"), "");
    clone.git(&["config", "decide.path", "../shop"]);
    clone.decide(&["run", "--in", &folder]).success();
    assert_links(&clone, &[("tax", &tax), ("cart", &cart)]);
    assert!(
        impact(&clone)
            .iter()
            .all(|row| row["link_p"].as_f64().unwrap() <= 0.8)
    );
}
