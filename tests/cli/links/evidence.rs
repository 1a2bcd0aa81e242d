//! What earns a session a commit, and what does not.

use serde_json::json;

use super::*;

#[test]
fn a_read_only_session_takes_no_credit() {
    let repo = project();
    session(&repo, "reader", "09:00")
        .shell("git log", "Start")
        .replies(3)
        .save(&repo.sandbox);
    repo.commit(&at("09:01"), "By hand", &[("tax.js", &code("tax"))]);
    assert_links(&repo, &[]);
}

#[test]
fn an_abandoned_session_takes_no_credit_for_the_file_it_edited() {
    let repo = project();
    session(&repo, "dropped", "09:00")
        .write("tax.js", &code("draft"))
        .save(&repo.sandbox);
    repo.commit(&at("09:05"), "By hand", &[("tax.js", &code("tax"))]);
    assert_links(&repo, &[]);
}

#[test]
fn of_two_attempts_at_the_same_lines_the_later_is_credited() {
    let repo = project();
    session(&repo, "first", "09:00")
        .write("tax.js", &code("tax"))
        .save(&repo.sandbox);
    session(&repo, "second", "09:10")
        .write("tax.js", &code("tax"))
        .save(&repo.sandbox);
    let commit = repo.commit(&at("09:12"), "Add tax", &[("tax.js", &code("tax"))]);
    assert_links(&repo, &[("second", &commit)]);
}

#[test]
fn two_sessions_at_once_each_get_their_own_commit() {
    let repo = project();
    for name in ["tax", "cart"] {
        let mut transcript = session(&repo, name, "09:00");
        transcript
            .write(name, &code(name))
            .at(&at("09:20"))
            .replies(1)
            .save(&repo.sandbox);
    }
    let cart = repo.commit(&at("09:05"), "Add cart", &[("cart", &code("cart"))]);
    let tax = repo.commit(&at("09:06"), "Add tax", &[("tax", &code("tax"))]);
    assert_links(&repo, &[("cart", &cart), ("tax", &tax)]);
}

#[test]
fn a_commit_by_hand_next_day_after_a_formatter_and_a_move_is_linked() {
    let repo = project();
    session(&repo, "s", "09:00")
        .write("draft.js", &code("tax"))
        .save(&repo.sandbox);
    let formatted = code("tax")
        .replace('\'', "\"")
        .replace(" = ", "=")
        .replace('\n', ";\r\n");
    let commit = repo.commit(
        "2026-03-03T17:00:00Z",
        "Add tax",
        &[("src/tax.js", &formatted)],
    );
    assert_links(&repo, &[("s", &commit)]);
}

#[test]
fn a_commit_command_counts_before_its_result_is_written() {
    let repo = project();
    let command = json!({"command": "./generate && git commit -am 'Regenerate the tables'"});
    session(&repo, "s", "09:00")
        .at(&at("09:01"))
        .request(json!({"type": "tool_use", "id": "call", "name": "Bash", "input": command}))
        .save(&repo.sandbox);
    let commit = repo.commit(
        &at("09:01"),
        "Regenerate the tables",
        &[("t", &code("table"))],
    );
    repo.commit(&at("09:02"), "By hand", &[("tax.js", &code("tax"))]);
    assert_costs(&repo, "HEAD", &[(&commit, 10)]);
}

#[test]
fn another_address_counts_only_through_mailmap_or_the_setting() {
    let repo = project();
    repo.git(&["config", "user.email", "old@example.com"]);
    let first = repo.agent_commit("first", "2026-03-02T09", 1);
    repo.git(&["config", "user.email", "home@example.com"]);
    let second = repo.agent_commit("second", "2026-03-02T11", 1);
    repo.git(&["config", "--unset", "user.email"]);
    assert!(repo.decide(&["run"]).stderr.contains("link.unknown_author"));
    assert_links(&repo, &[]);

    repo.write(".mailmap", "Dev <dev@example.com> <old@example.com>\n");
    repo.git(&["config", "decide.email", "Home@Example.com"]);
    assert_links(&repo, &[("first", &first), ("second", &second)]);
}

#[test]
fn other_tools_records_link_a_session_that_left_no_trace() {
    let repo = project();
    session(&repo, "noted", "09:00")
        .replies(1)
        .save(&repo.sandbox);
    session(&repo, "checked", "09:00")
        .replies(1)
        .save(&repo.sandbox);
    let noted = repo.commit(&at("15:00"), "Add tax", &[("tax", &code("tax"))]);
    let legend = json!({"sessions": {"s_1": {"agent_id": {"tool": "claude", "id": "noted"}}}});
    let note = format!("tax\n  s_1::t_2 1-12\n---\n{legend}");
    repo.git(&["notes", "--ref", "ai", "add", "-m", &note]);
    let message = "Add cart\n\nEntire-Checkpoint: ab0123456789";
    let checked = repo.commit(&at("16:00"), message, &[("cart", &code("cart"))]);
    repo.git(&["switch", "-q", "--orphan", "entire/checkpoints/v1"]);
    let metadata = (
        "ab/0123456789/0/metadata.json",
        r#"{"session_id": "checked"}"#,
    );
    repo.commit(&at("16:01"), "Checkpoint", &[metadata]);
    repo.git(&["switch", "-q", "main"]);
    assert_links(&repo, &[("noted", &noted), ("checked", &checked)]);
}

#[test]
fn later_evidence_undoes_a_link() {
    let repo = project();
    session(&repo, "first", "09:00")
        .write("tax.js", &code("tax"))
        .save(&repo.sandbox);
    let commit = repo.commit(&at("09:12"), "Add tax", &[("tax.js", &code("tax"))]);
    assert_links(&repo, &[("first", &commit)]);

    session(&repo, "second", "09:10")
        .write("tax.js", &code("tax"))
        .save(&repo.sandbox);
    assert_links(&repo, &[("second", &commit)]);
    let ledger = repo.git(&["rev-parse", LEDGER]);
    repo.decide(&["run"]).success();
    assert_eq!(repo.git(&["rev-parse", LEDGER]), ledger);
}

#[test]
fn work_after_the_last_commit_waits_until_it_ships() {
    let repo = project();
    session(&repo, "s", "09:00")
        .replies(1)
        .write("tax", &code("tax"))
        .at(&at("09:20"))
        .replies(2)
        .write("cart", &code("cart"))
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:10"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "HEAD", &[(&tax, 20)]);
    let report = repo
        .decide(&["report", "--format", "json"])
        .success()
        .json();
    assert_eq!(cents(&report["unattributed_usd"]), 30);

    let cart = repo.commit(&at("18:00"), "Add cart", &[("cart", &code("cart"))]);
    assert_costs(&repo, "HEAD", &[(&tax, 20), (&cart, 30)]);
}

#[test]
fn one_commit_at_the_end_of_the_week_is_shared_by_all_who_wrote_it() {
    let repo = project();
    let files = ["tax", "cart", "total", "login"].map(|name| (name, code(name)));
    for (name, code) in &files {
        session(&repo, name, "09:00")
            .write(name, code)
            .save(&repo.sandbox);
    }
    let files = files.each_ref().map(|(name, code)| (*name, code.as_str()));
    let commit = repo.commit("2026-03-06T17:00:00Z", "Everything", &files);
    assert_costs(&repo, "HEAD", &[(&commit, 40)]);
}

#[test]
fn lines_that_a_formatter_wrapped_are_still_the_sessions() {
    let repo = project();
    session(&repo, "s", "09:00")
        .write("tax.py", &code("tax"))
        .save(&repo.sandbox);
    let wrapped = code("tax")
        .replace('(', "(\n    ")
        .replace(", ", ",\n    ")
        .replace(')', ",\n)");
    let commit = repo.commit(&at("17:00"), "Add tax", &[("tax.py", &wrapped)]);
    assert_links(&repo, &[("s", &commit)]);
}

#[test]
fn two_lines_left_of_an_abandoned_attempt_earn_nothing() {
    let repo = project();
    let imports = "import decimal\nimport logging\n";
    let file = |names: [&str; 3]| imports.to_owned() + &names.map(code).concat();
    session(&repo, "dropped", "09:00")
        .write("tax.py", &file(["a", "b", "c"]))
        .save(&repo.sandbox);
    repo.commit(
        &at("09:20"),
        "By hand",
        &[("tax.py", &file(["x", "y", "z"]))],
    );
    assert_links(&repo, &[]);
}

#[test]
fn a_hotfix_on_another_branch_leaves_the_feature_its_cost() {
    let repo = project();
    session(&repo, "s", "09:00")
        .branch("feature")
        .write("tax", &code("tax"))
        .replies(4)
        .branch("hotfix")
        .write("cart", &code("cart"))
        .at(&at("09:20"))
        .branch("feature")
        .replies(1)
        .save(&repo.sandbox);
    let hotfix = repo.commit(&at("09:10"), "Mend cart", &[("cart", &code("cart"))]);
    let feature = repo.commit(&at("09:30"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "HEAD", &[(&hotfix, 10), (&feature, 60)]);
}

#[test]
fn work_begun_on_main_belongs_to_the_branch_made_for_it() {
    let repo = project();
    session(&repo, "s", "09:00")
        .replies(3)
        .write("tax", &code("tax"))
        .branch("feature")
        .replies(1)
        .at(&at("09:20"))
        .branch("main")
        .write("cart", &code("cart"))
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:10"), "Add tax", &[("tax", &code("tax"))]);
    let cart = repo.commit(&at("09:30"), "Add cart", &[("cart", &code("cart"))]);
    assert_costs(&repo, "HEAD", &[(&tax, 50), (&cart, 10)]);
}

#[test]
fn an_edit_of_short_lines_does_not_claim_a_file_that_someone_else_filled() {
    let repo = project();
    session(&repo, "s", "09:00")
        .write("tax", "x = 1\n")
        .save(&repo.sandbox);
    repo.commit(&at("09:20"), "Add tax", &[("tax", &code("tax"))]);
    assert_links(&repo, &[]);
}
