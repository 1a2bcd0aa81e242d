//! Questions and answers at a terminal. Those on a pull request are in `src/review/tests`.

use serde_json::Value;

use crate::support::{Repo, Sandbox, write};

/// A branch with three files: one committed, one staged and one untracked.
fn branch(config: &str) -> Repo {
    let repo = Sandbox::new().repo("app");
    repo.commit(
        "2026-03-01T09:00:00Z",
        "Start",
        &[(".decide.toml", config), (".gitignore", "*.log\n")],
    );
    repo.git(&["switch", "-qc", "secret-feature"]);
    repo.commit("2026-03-01T10:00:00Z", "One", &[("one.rs", "1")]);
    for file in ["one.rs", "two.rs", "new/three.rs", "ignored.log"] {
        repo.write(file, "2");
    }
    repo.git(&["add", "two.rs"]);
    repo
}

fn open(repo: &Repo) -> Vec<Value> {
    let agenda = repo.decide(&["questions", "--json"]).success().json();
    agenda["questions"].as_array().unwrap().clone()
}

#[test]
fn with_no_config_there_is_nothing_to_ask() {
    for repo in [branch(""), Sandbox::new().repo("empty")] {
        assert_eq!(
            repo.decide(&["questions"]).success().stdout,
            "No questions are open.\n"
        );
        repo.decide(&["answer", "Q1: A"])
            .fails(1, "review.unclear_reply");
        repo.decide(&["answer", " "])
            .fails(1, "review.unclear_reply");
        assert_eq!(repo.git(&["for-each-ref", "refs/decide"]), "");
    }
}

#[test]
fn scope_counts_work_that_is_not_committed_yet() {
    let repo = branch("review.max_files = 2");
    let index = std::fs::read(repo.path.join(".git/index")).unwrap();
    insta::assert_snapshot!(repo.decide(&["questions"]).success().stdout, @r#"
    Q1｜Continue with a change of this size? (single-select)
    This change has 3 files, over the threshold of 2: 3 source. Path rules found no sign of a new module, public interface, schema, new capability, work across modules or architectural risk.

      A  Continue: More files of these kinds need no new review; a pull request asks for itself
      B  Adjust: The author reworks the change
      C  Split: The author divides it into smaller ones

    Recommended answer: A (Continue)
    Reason: only the file count tripped.

    ---

    Reply in this form, with your own choices: git decide answer "Q1: A"
    "#);
    assert_eq!(std::fs::read(repo.path.join(".git/index")).unwrap(), index);
}

#[test]
fn a_ruling_is_kept_without_names_and_can_be_revoked() {
    let repo = branch("review.max_files = 2");
    assert_eq!(open(&repo).len(), 1);
    let recorded = repo.decide(&["answer", "q1", "a"]).success().stdout;
    assert_eq!(recorded, "Recorded Q1: Continue (the scope of a branch)\n");
    assert!(open(&repo).is_empty());

    let rows = repo.git(&["log", "-p", "refs/decide/ledger"]);
    assert!(rows.contains(r#""choice":"continue""#));
    assert!(
        ["secret", "two.rs", "dev@example.com"]
            .iter()
            .all(|private| !rows.contains(private))
    );

    assert!(
        repo.decide(&["questions", "--all"])
            .success()
            .stdout
            .contains("Q1: Continue")
    );
    repo.decide(&["answer", "Q1: revoke"]).success();
    assert_eq!(open(&repo)[0]["number"], 1);
}

#[test]
fn a_ruling_ends_with_a_schema_file_and_stays_on_its_branch() {
    let repo = branch("review.max_files = 2");
    open(&repo);
    repo.decide(&["answer", "Q1: A"]).success();
    repo.git(&["switch", "-qc", "other"]);
    assert_eq!(open(&repo)[0]["number"], 2);

    repo.git(&["switch", "-q", "secret-feature"]);
    repo.write("tables.sql", "");
    assert!(
        open(&repo)[0]["facts"]
            .as_str()
            .unwrap()
            .contains("a schema (tables.sql)")
    );
    std::fs::remove_file(repo.path.join("tables.sql")).unwrap();
    assert_eq!(open(&repo).len(), 1);
}

#[test]
fn damaged_numbers_are_never_guessed() {
    let repo = branch("review.max_files = 2");
    open(&repo);
    repo.write(".git/decide/questions.json", "[{");
    repo.decide(&["answer", "Q1: A"])
        .fails(1, "review.damaged_numbers");
}

/// A clone whose ledger links $6 of work to its one commit, with a probability of 0.55.
fn with_unsure_link() -> Repo {
    let source = Sandbox::new().repo("app");
    source.agent_commit("maybe", "2026-03-02T09", 60);
    source.decide(&[]).success();
    let folder = source.sandbox.path("exported").display().to_string();
    source.decide(&["export", &folder]).success();
    let impact = source.sandbox.path("exported/impact.jsonl");
    let mut row: Value = serde_json::from_slice(&std::fs::read(&impact).unwrap()).unwrap();
    (row["link"], row["link_p"]) = ("trailer".into(), 0.55.into());
    write(&impact, row.to_string());
    let clone = Sandbox::new().clone_repo(&source, "app");
    clone.decide(&["--in", &folder]).success();
    clone
}

#[test]
fn a_ruling_on_a_link_changes_the_report_at_once() {
    let repo = with_unsure_link();
    let unattributed =
        || repo.decide(&["report", "--format=json"]).success().json()["unattributed_usd"].clone();
    let question = open(&repo)[0]["question"].as_str().unwrap().to_owned();
    assert!(question.contains("Add maybe"), "{question}");
    assert_eq!(unattributed(), 0.0);
    repo.decide(&["answer", "Q1: leave it out"]).success();
    assert_eq!(unattributed(), 6.0);
    repo.decide(&["answer", "revoke Q1"]).success();
    assert_eq!(unattributed(), 0.0);
}

fn report(repo: &Repo, format: &str) -> String {
    let args = ["report", "main..HEAD", "--format", format];
    repo.decide(&args).success().stdout
}

#[test]
fn a_signal_that_only_a_report_saw_ends_the_ruling_for_good() {
    let repo = branch("review.max_files = 2");
    open(&repo);
    repo.decide(&["answer", "Q1: A"]).success();
    repo.write("tables.sql", "");
    assert!(!report(&repo, "text").contains("Ruled by"));
    std::fs::remove_file(repo.path.join("tables.sql")).unwrap();
    assert!(!report(&repo, "text").contains("Ruled by"));
    assert_eq!(open(&repo).len(), 1);
    repo.decide(&["answer", "Q1: A"]).success();
    assert!(report(&repo, "text").contains("Ruled by"));
}

#[test]
fn a_ruling_outlasts_an_amend_but_not_its_branch() {
    let repo = branch("review.max_files = 2");
    open(&repo);
    repo.decide(&["answer", "Q1: A"]).success();
    repo.git(&["commit", "-q", "--amend", "-m", "Reworded"]);
    assert!(open(&repo).is_empty());
    repo.git(&["switch", "-qfC", "secret-feature", "main"]);
    repo.commit(
        "2026-03-05T10:00:00Z",
        "Other",
        &[("x.rs", "1"), ("y.rs", "1")],
    );
    assert_eq!(open(&repo)[0]["number"], 2);
}

/// A branch that cost $6, where $5 is allowed.
fn over_its_limit() -> Repo {
    let repo = Sandbox::new().repo("app");
    let config = [(".decide.toml", "review.limit = 'block over $5'")];
    repo.commit("2026-03-01T09:00:00Z", "Start", &config);
    repo.git(&["switch", "-qc", "dear"]);
    repo.agent_commit("dear", "2026-03-02T09", 60);
    repo.decide(&[]).success();
    repo
}

#[test]
fn every_format_says_that_a_terminal_ruling_lifts_no_block() {
    let repo = over_its_limit();
    open(&repo);
    repo.decide(&["answer", "Q1: A"]).success();
    for format in ["text", "markdown", "html"] {
        assert!(
            report(&repo, format).contains("would still be blocked"),
            "{format}"
        );
    }
    let json: Value = serde_json::from_str(&report(&repo, "json")).unwrap();
    assert_eq!(json["guardrail"]["decisions"][0]["proposed"], "block");
}

#[test]
fn the_guardrail_counts_a_link_that_was_ruled_out_at_a_terminal() {
    let repo = with_unsure_link();
    open(&repo);
    repo.decide(&["answer", "Q1: leave it out"]).success();
    repo.write(".decide.toml", "review.limit = 'block over $5'");
    let shown = repo.decide(&["report", "HEAD"]).success().stdout;
    assert!(
        shown.contains("$6.00 that was ruled out, but only at a terminal"),
        "{shown}"
    );
}

#[test]
fn doctor_reports_a_policy_that_could_not_guard() {
    let repo = branch("review.policy = 'test(overbudget) ; act(block)'");
    assert!(
        repo.decide(&["doctor"])
            .stdout
            .contains("policy.unknown_name")
    );
}
