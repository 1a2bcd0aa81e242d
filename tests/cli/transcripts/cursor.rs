//! Cursor, through the hook that `init` installs.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::*;
use crate::support::{Repo, write};

const HOOKS: &str = ".cursor/hooks.json";

/// Runs the event's hooks as Cursor does, with their input left open.
fn fire(repo: &Repo, name: &str, mut event: Value) {
    event["hook_event_name"] = name.into();
    event["conversation_id"] = "c1".into();
    event["generation_id"] = "g1".into();
    event["workspace_roots"] = json!([repo.path]);
    let settings: Value =
        serde_json::from_slice(&fs::read(repo.path.join(HOOKS)).unwrap()).unwrap();
    let line = settings["hooks"][name].as_array().unwrap().last().unwrap()["command"]
        .as_str()
        .unwrap();
    let mut shell = repo.sandbox.program("sh");
    shell.args(["-c", line]).current_dir(&repo.path);
    let mut child = shell
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    write!(input, "\u{feff}{event}").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &*output.stdout),
        (Some(0), &b"{}\n"[..])
    );
}

#[test]
fn its_hook_gives_a_commit_its_cost_and_keeps_no_text() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop");
    repo.commit("2026-03-01T09:00:00Z", "Start", &[]);
    let own = json!({"version": 1, "hooks": {"stop": [{"command": "./notify"}]}});
    repo.write(HOOKS, own.to_string());
    let declined = repo.decide(&["init", "--local"]).success();
    assert!(
        declined.stderr.contains("Cursor's cost stays unknown"),
        "{declined:#?}"
    );
    let agreed = repo.decide(&["init", "--yes"]).success();
    assert!(
        agreed.stderr.contains("before now is unknown"),
        "{agreed:#?}"
    );

    let code: String = (0..12)
        .map(|line| format!("SECRET_RATE_{line} = {line}\n"))
        .collect();
    repo.write("tax.py", &code);
    let edits = json!([{"old_string": "", "new_string": code}]);
    fire(
        &repo,
        "afterFileEdit",
        json!({"file_path": repo.path.join("tax.py"), "edits": edits}),
    );
    repo.git(&["add", "tax.py"]);
    let output = repo.git(&["-c", "core.hooksPath=none", "commit", "-m", "SECRET"]);
    fire(
        &repo,
        "afterShellExecution",
        json!({"command": "git commit -m SECRET", "output": output}),
    );
    let stop = json!({
        "model": "claude-4.6-opus-high-thinking", "input_tokens": 1_100_000,
        "cache_read_tokens": 1_000_000, "output_tokens": 10_000,
    });
    fire(&repo, "stop", stop.clone());
    fire(&repo, "stop", stop);

    let report = repo.decide(&["run", "--format", "json"]).json();
    assert_eq!(report["total_usd"], 1.25);
    assert_eq!(report["commits"][0]["usd"], 1.25);
    for file in fs::read_dir(sandbox.home().join(".local/share/git-decide/cursor")).unwrap() {
        assert!(
            !fs::read_to_string(file.unwrap().path())
                .unwrap()
                .contains("SECRET")
        );
    }
    repo.decide(&["uninstall"]).success();
    let left: Value = serde_json::from_slice(&fs::read(repo.path.join(HOOKS)).unwrap()).unwrap();
    assert_eq!(left, own);
}

#[test]
fn a_hooks_file_that_cannot_be_read_is_left_alone() {
    let repo = Sandbox::new().repo("shop");
    for text in ["{ // mine\n}", "[]", r#"{"hooks": {"stop": 1}}"#] {
        write(repo.path.join(HOOKS), text);
        let output = repo.decide(&["init", "--yes"]).success();
        assert!(output.stderr.contains("hooks.cursor"), "{output:#?}");
        assert_eq!(fs::read_to_string(repo.path.join(HOOKS)).unwrap(), text);
    }
}
