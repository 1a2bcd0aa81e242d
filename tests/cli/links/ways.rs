//! The less usual ways in which an agent's work becomes a commit.

use super::*;
use crate::support::{Run, rows};

/// Puts a teammate's two versions of `tax` on `main` and `topic`, and checks out `topic`.
fn conflicting_branches() -> Repo {
    let repo = project();
    repo.git(&["config", "user.email", "ann@example.com"]);
    repo.git(&["branch", "topic"]);
    repo.commit(&at("07:00"), "Tax by region", &[("tax", &code("region"))]);
    repo.git(&["switch", "-q", "topic"]);
    repo.commit(&at("08:00"), "Tax by kind", &[("tax", &code("kind"))]);
    repo.git(&["config", "--unset", "user.email"]);
    repo
}

fn head(repo: &Repo) -> String {
    repo.git(&["rev-parse", "HEAD"])
}

#[test]
fn a_merge_costs_what_resolving_its_conflicts_did() {
    let repo = conflicting_branches();
    repo.git_command(&["merge", "main"]).run();
    let resolved = code("kind") + &code("region");
    session(&repo, "s", "09:00")
        .replies(2)
        .write("tax", &resolved)
        .save(&repo.sandbox);
    let merge = repo.commit(&at("09:05"), "Merge main", &[("tax", &resolved)]);
    assert_costs(&repo, "main..topic", &[(&merge, 30)]);
}

#[test]
fn a_clean_merge_takes_nothing_from_work_under_way() {
    let repo = project();
    let middle = code("middle");
    repo.commit(&at("06:00"), "Add tax", &[("tax", &middle)]);
    repo.git(&["branch", "topic"]);
    repo.commit(&at("07:00"), "Top", &[("tax", &(code("top") + &middle))]);
    repo.git(&["switch", "-q", "topic"]);
    repo.commit(&at("08:00"), "End", &[("tax", &(middle + &code("end")))]);
    session(&repo, "s", "09:00")
        .write("tax", "let rate = lookup(region)\n")
        .save(&repo.sandbox);
    repo.git_at(&at("09:05"), &["merge", "-q", "--no-edit", "main"]);
    assert_links(&repo, &[]);
}

#[test]
fn a_continued_rebase_gives_the_resolving_to_the_commit_that_conflicted() {
    let repo = conflicting_branches();
    repo.git_command(&["rebase", "main"]).run();
    session(&repo, "s", "09:00")
        .replies(1)
        .shell("git checkout --theirs tax && git add tax", "")
        .at(&at("09:05"))
        .shell("GIT_EDITOR=true git rebase --continue >/dev/null", "")
        .replies(1)
        .save(&repo.sandbox);
    repo.write("tax", code("kind"));
    repo.git(&["add", "tax"]);
    repo.git_at(
        &at("09:05"),
        &["-c", "core.editor=true", "rebase", "--continue"],
    );
    assert_costs(&repo, "main..topic", &[(&head(&repo), 30)]);
}

#[test]
fn an_amend_of_a_teammates_commit_adds_to_what_it_cost_them() {
    let repo = project();
    repo.git(&["config", "user.email", "ann@example.com"]);
    repo.agent_commit("hers", "2026-03-02T08", 4);
    repo.decide(&["run"]).success();
    std::fs::remove_dir_all(repo.sandbox.home().join(".claude")).unwrap();
    repo.git(&["config", "--unset", "user.email"]);
    session(&repo, "mine", "09:00")
        .write("tax", &code("tax"))
        .replies(1)
        .save(&repo.sandbox);
    repo.write("tax", code("tax"));
    repo.git(&["add", "tax"]);
    repo.git_at(&at("09:05"), &["commit", "-q", "--amend", "--no-edit"]);
    assert_costs(&repo, "main", &[(&head(&repo), 60)]);
}

#[test]
fn a_teammates_commit_that_was_only_rebased_is_not_the_sessions() {
    let repo = conflicting_branches();
    session(&repo, "s", "07:50")
        .write("tax", "let rate = lookup(region)\n")
        .save(&repo.sandbox);
    repo.git_at(&at("09:05"), &["rebase", "-q", "--force-rebase", "HEAD~"]);
    assert_links(&repo, &[]);
}

#[test]
fn a_loop_is_credited_with_each_commit_that_it_made() {
    let repo = project();
    let script = "for c in $(cat list); do git cherry-pick -n $c; git commit -qF msg/$c; done";
    session(&repo, "s", "09:00")
        .at(&at("09:05"))
        .shell(script, "")
        .save(&repo.sandbox);
    let commit = |time: &str, name: &str| {
        repo.commit(&format!("2026-03-02T{time}Z"), name, &[(name, &code(name))])
    };
    let tax = commit("09:05:01", "tax");
    let cart = commit("09:05:03", "cart");
    commit("09:06:00", "later");
    assert_links(&repo, &[("s", &tax), ("s", &cart)]);
}

#[test]
fn a_commit_in_a_scratch_clone_is_linked_whether_or_not_that_is_still_there() {
    for is_removed in [false, true] {
        let repo = project();
        let scratch = repo.sandbox.clone_repo(&repo, "scratch");
        let folder = scratch.path.display();
        session(&repo, "s", "09:00")
            .write(&format!("{folder}/tax"), &code("tax"))
            .shell(
                &format!("cd {folder} && git add . && git commit -qF ../text"),
                "",
            )
            .save(&repo.sandbox);
        let tax = scratch.commit("2026-03-02T09:00:16Z", "Add tax", &[("tax", &code("tax"))]);
        repo.git(&["pull", "-q", &scratch.url()]);
        if is_removed {
            std::fs::remove_dir_all(&scratch.path).unwrap();
        }
        assert_costs(&repo, "main", &[(&tax, 20)]);
    }
}

#[test]
fn matching_lines_outweigh_a_clock_that_is_minutes_behind() {
    let repo = project();
    session(&repo, "s", "09:00")
        .write("tax", &code("tax"))
        .replies(1)
        .at(&at("09:03"))
        .prompt("Next")
        .write("cart", &code("cart"))
        .save(&repo.sandbox);
    let tax = repo.commit(&at("08:54"), "Add tax", &[("tax", &code("tax"))]);
    let cart = repo.commit(&at("08:57"), "Add cart", &[("cart", &code("cart"))]);
    assert_costs(&repo, "main", &[(&tax, 20), (&cart, 10)]);
}

#[test]
fn writing_a_file_out_again_does_not_claim_the_commit_just_before() {
    let repo = project();
    repo.commit(&at("08:58"), "Add tax", &[("tax", &code("tax"))]);
    let longer = code("tax") + "let rate = lookup(region)\n";
    session(&repo, "s", "09:00")
        .write("tax", &longer)
        .save(&repo.sandbox);
    assert_links(&repo, &[]);
}

#[test]
fn a_generated_file_does_not_drown_the_lines_beside_it() {
    let repo = project();
    session(&repo, "s", "09:00")
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    let generated: String = (0..10_001)
        .map(|n| format!("const SYMBOL_{n} = 1\n"))
        .collect();
    repo.commit(
        &at("09:05"),
        "Add tax",
        &[("tax", &code("tax")), ("api", &generated)],
    );
    repo.decide(&["run"]).success();
    let link = &rows(&repo, "link")[0];
    assert_eq!([&link["added"], &link["evidence"]["lines"]], [10_013, 12]);
}
