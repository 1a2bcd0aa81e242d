use serde_json::json;

use super::vendor::Vendor;
use super::{LEDGER, ledger_text, rows};
use crate::support::{Sandbox, Transcript};

const MARKER: &str = "zebracorn";

#[test]
fn no_prompt_code_path_message_or_address_leaves_the_machine() {
    let repo = Sandbox::of("zebracorn@example.com").repo("zebracorn-shop");
    repo.git(&["config", "user.name", "Zebracorn"]);
    repo.commit(
        "2026-03-01T08:00:00Z",
        "Start",
        &[("README.md", "A shop\n")],
    );
    repo.git(&["switch", "-qc", "zebracorn-branch"]);
    let (file, code) = (
        "zebracorn/zebracorn.rs",
        "const ZEBRACORN: &str = \"zebracorn\";\n",
    );
    let message = "Add zebracorn\n\nCo-Authored-By: Claude zebracorn <noreply@anthropic.com>";
    let sha = repo.commit("2026-03-02T09:00:25Z", message, &[(file, code)]);
    Transcript::new("one", &repo.path, "2026-03-02T09:00:00Z")
        .branch("zebracorn-branch")
        .prompt("Write zebracorn")
        .write(file, code)
        .shell("git commit -am 'Add zebracorn'", &format!("[zebracorn-branch {}] Add zebracorn", &sha[..7]))
        .tool("Task", json!({"subagent_type": MARKER, "prompt": MARKER}), MARKER, json!({}))
        .request(json!({"type": "text", "text": MARKER}))
        .record(json!({"type": "pr-link", "prNumber": 1, "prUrl": "https://example.com/zebracorn", "prRepository": "zebracorn/shop"}))
        .save(&repo.sandbox);

    let vendor = Vendor::answering(0.9);
    vendor.decide(&repo, &["--vendor", "jev"]).success();
    assert_eq!(rows(&repo, "link").len(), 1);
    assert!(vendor.questions() > 1);

    let history = repo.git(&["log", "--format=raw", "--name-only", LEDGER]);
    for leaving in [
        ledger_text(&repo),
        history,
        json!(vendor.bodies()).to_string(),
    ] {
        assert!(!leaving.to_lowercase().contains(MARKER), "{leaving}");
        assert!(
            !leaving.contains(repo.sandbox.path("").to_str().unwrap()),
            "{leaving}"
        );
    }
}

#[test]
fn another_repositorys_session_never_enters_the_ledger() {
    let sandbox = Sandbox::new();
    let (ours, theirs) = (sandbox.repo("shop"), sandbox.repo("shop-admin"));
    ours.agent_commit("ours", "2026-03-02T09", 2);
    theirs.agent_commit("theirs", "2026-03-02T09", 2);
    ours.decide(&[]).success();
    assert!(ledger_text(&ours).contains("ours") && !ledger_text(&ours).contains("theirs"));
}
