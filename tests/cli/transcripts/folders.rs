//! Folders other than an agent's usual one.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::*;
use crate::support::write;

fn pi_session(id: &str, folder: &Path) -> String {
    let time = "2026-03-02T09:00:00Z";
    let header = json!({"type": "session", "id": id, "timestamp": time, "cwd": folder});
    let message = json!({"role": "assistant", "model": "claude-opus-4-6", "usage": {"input": 5}});
    let reply = json!({"type": "message", "id": id, "timestamp": time, "message": message});
    format!("{header}\n{reply}\n")
}

#[test]
fn xcode_keeps_its_own_folder_for_an_agent() {
    let sandbox = Sandbox::new();
    let file = save(&sandbox, "a", 2);
    let xcode = "Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig/projects/x/a.jsonl";
    write(sandbox.home().join(xcode), fs::read(&file).unwrap());
    fs::remove_file(file).unwrap();
    assert_eq!(calls(&sandbox.decide(ALL)), "a:2");
}

#[test]
fn pi_settings_move_its_sessions_but_a_repository_cannot_point_outside_itself() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop");
    let outside = sandbox.path("outside");
    repo.write(".pi/kept/a.jsonl", pi_session("a", &repo.path));
    write(outside.join("b.jsonl"), pi_session("b", &repo.path));
    let listed = || calls(&repo.decide(&["sessions", "--json"]));
    repo.write(".pi/settings.json", r#"{"sessionDir": ".pi/kept"}"#);
    assert_eq!(listed(), "a:1");
    let setting = json!({"sessionDir": outside}).to_string();
    repo.write(".pi/settings.json", &setting);
    assert_eq!(listed(), "");
    write(sandbox.home().join(".pi/agent/settings.json"), setting);
    assert_eq!(listed(), "b:1");
}

#[test]
fn a_sandboxed_gemini_session_is_found_and_expires_by_the_settings() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop");
    let project = sandbox.home().join(".cache/.gemini/tmp/shop");
    write(project.join(".project_root"), repo.path.to_str().unwrap());
    let time = "2026-03-02T09:00:00Z";
    let header = json!({"sessionId": "1a2b3c4d-5e", "projectHash": "9f", "startTime": time});
    let reply =
        json!({"id": "m", "type": "gemini", "model": "gemini-2.5-pro", "tokens": {"input": 5}});
    let path = project.join("chats/session-2026-03-02T09-00-1a2b3c4d.jsonl");
    write(&path, format!("{header}\n{reply}\n"));
    let changed = SystemTime::now() - Duration::from_secs(25 * 24 * 3600);
    let file = fs::File::options().write(true).open(&path).unwrap();
    file.set_modified(changed).unwrap();

    for (retention, warns) in [
        (json!({}), true),
        (json!({"maxAge": "8w"}), false),
        (json!({"enabled": false}), false),
    ] {
        let settings = json!({"general": {"sessionRetention": retention}});
        write(
            sandbox.home().join(".gemini/settings.json"),
            settings.to_string(),
        );
        let output = repo.decide(&["doctor"]).stdout;
        assert_eq!(output.contains("will expire unrecorded"), warns, "{output}");
    }
}
