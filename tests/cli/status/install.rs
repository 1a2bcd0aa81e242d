//! `init --agents`, `init --guard`, and what `uninstall` and `doctor` make of them.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::hooks::eventually;
use crate::support::write;

const THEIRS: &str = "\u{feff}{\r\n\t\"model\": \"opus\",\r\n\t\"statusLine\": {\"type\": \"command\", \
    \"command\": \"read -r it; echo \\\"it's ${#it} long\\\"; exit 1 # mine\"},\r\n\t\"hooks\": \
    {\"UserPromptSubmit\": [ {\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]} ]}\r\n}";

fn settings_file(repo: &Repo) -> PathBuf {
    repo.sandbox.home().join(".claude/settings.json")
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

fn settings(repo: &Repo) -> Value {
    parse(&fs::read_to_string(settings_file(repo)).unwrap())
}

/// What Claude Code would show, with a `PATH` that lacks us.
fn drawn(repo: &Repo, input: &Value) -> String {
    let mut shell = repo.sandbox.program("sh");
    shell.args([
        "-c",
        settings(repo)["statusLine"]["command"].as_str().unwrap(),
    ]);
    shell
        .env("PATH", "/usr/bin:/bin")
        .run_with_input(input.to_string())
        .success()
        .stdout
}

fn doctor(repo: &Repo) -> String {
    let lines = repo.decide(&["doctor"]).stdout;
    lines
        .lines()
        .filter(|line| line.contains("Status line"))
        .collect()
}

#[test]
fn both_status_lines_run_and_uninstall_restores_every_byte() {
    let repo = shop();
    let dotfile = repo.sandbox.path("dotfiles/claude.json");
    write(&dotfile, THEIRS);
    let file = session(&repo, "live", &ago(1))
        .replies(2)
        .save(&repo.sandbox);
    std::os::unix::fs::symlink(&dotfile, settings_file(&repo)).unwrap();
    repo.decide(&["init", "--local"]).success();
    assert_eq!(doctor(&repo), "");
    assert_eq!(fs::read_to_string(&dotfile).unwrap(), THEIRS);

    repo.decide(&["init", "--agents"]).success();
    assert_eq!(settings(&repo)["hooks"], parse(THEIRS)["hooks"]);
    repo.decide(&["init", "--guard"]).success();
    let installed = settings(&repo);
    assert!(
        repo.decide(&["init", "--agents"])
            .stderr
            .contains("already")
    );
    assert_eq!(settings(&repo), installed);
    assert_eq!(
        installed["hooks"]["UserPromptSubmit"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    status(&repo);
    let input = event(&repo, &file);
    let both = format!("it's {} long\n$0.20 session", input.to_string().len());
    assert!(
        drawn(&repo, &input).starts_with(&both),
        "{}",
        drawn(&repo, &input)
    );
    assert!(doctor(&repo).starts_with("ok") && doctor(&repo).contains("and the guard"));

    repo.decide(&["uninstall"]).success();
    assert_eq!(fs::read_to_string(&dotfile).unwrap(), THEIRS);
    assert!(settings_file(&repo).is_symlink());
}

#[test]
fn later_changes_outlast_uninstall_even_without_our_record() {
    for loses_record in [false, true] {
        let repo = shop();
        write(settings_file(&repo), THEIRS);
        repo.decide(&["init", "--guard"]).success();
        let mut changed = settings(&repo);
        changed["model"] = "sonnet".into();
        write(settings_file(&repo), format!("{changed:#}"));
        if loses_record {
            fs::remove_dir_all(repo.sandbox.home().join(".local")).unwrap();
        }
        repo.decide(&["uninstall"]).success();
        let mut expected = parse(THEIRS);
        expected["model"] = "sonnet".into();
        assert_eq!(settings(&repo), expected);
    }
}

#[test]
fn the_guard_goes_to_each_agent_in_use_and_needs_no_repository() {
    let sandbox = Sandbox::new();
    let [claude, codex, gemini, pi] = [
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".pi/agent/extensions/git-decide.js",
    ]
    .map(|file| sandbox.home().join(file));
    let commented = "{\n  // Mine.\n  \"ui\": {}\n}\n";
    write(&gemini, commented);
    fs::create_dir_all(sandbox.home().join(".pi/agent")).unwrap();
    sandbox.decide(&["init", "--agents"]).success();
    assert!(claude.exists() && !pi.exists());
    sandbox.decide(&["init", "--guard"]).success();
    for (file, agent) in [(&claude, "claude-code"), (&gemini, "gemini"), (&pi, "pi")] {
        assert!(
            fs::read_to_string(file)
                .unwrap()
                .contains(&format!("hook prompt {agent}"))
        );
    }
    assert!(!codex.exists());
    sandbox.decide(&["uninstall"]).success();
    assert!(!claude.exists() && !pi.exists());
    assert_eq!(fs::read_to_string(&gemini).unwrap(), commented);
}

#[test]
fn a_file_that_does_not_parse_is_left_alone_and_doctor_names_what_hides_the_line() {
    let repo = shop();
    for broken in [
        "{\n\"model\": opus}",
        r#"{"statusLine": "mine"}"#,
        r#"{"hooks": []}"#,
    ] {
        write(settings_file(&repo), broken);
        repo.decide(&["init", "--guard"])
            .fails(1, "apply.invalid_settings");
        assert_eq!(fs::read_to_string(settings_file(&repo)).unwrap(), broken);
    }
    write(settings_file(&repo), "");
    repo.decide(&["init", "--agents"]).success();
    repo.write(".claude/settings.json", THEIRS);
    assert!(doctor(&repo).starts_with("warn"), "{}", doctor(&repo));
    let mut off = settings(&repo);
    off["disableAllHooks"] = true.into();
    write(settings_file(&repo), off.to_string());
    assert!(doctor(&repo).starts_with("fail"), "{}", doctor(&repo));
}

#[test]
fn hooks_and_the_line_outlive_the_copy_that_npx_ran() {
    let repo = shop();
    let cache = repo.sandbox.home().join(".npm/_npx/0a1b/bin");
    let program = cache.join("git-decide");
    fs::create_dir_all(&cache).unwrap();
    let mut copy = repo.sandbox.program("cp");
    copy.arg(env!("CARGO_BIN_EXE_git-decide"))
        .arg(&program)
        .run()
        .success();
    let init = || {
        let mut npx = repo.sandbox.program(&program);
        npx.args(["init", "--agents"]).current_dir(&repo.path);
        npx.env("PATH", format!("{}:/usr/bin:/bin", cache.display()))
            .run()
            .success()
            .stderr
    };
    repo.git(&["config", "core.hooksPath", "team-hooks"]);
    assert!(init().contains("warning[hooks.not_on_path]"));
    repo.git(&["config", "--unset", "core.hooksPath"]);
    let said = init();
    assert!(
        said.contains("temporary") && !said.contains("warning"),
        "{said}"
    );
    fs::remove_dir_all(&cache).unwrap();

    let file = session(&repo, "live", &ago(1))
        .replies(2)
        .save(&repo.sandbox);
    assert!(drawn(&repo, &event(&repo, &file)).starts_with("$0.20 session"));
    let mut commit = repo.git_command(&["commit", "-q", "--allow-empty", "-m", "Next"]);
    commit.env("PATH", "/usr/bin:/bin").run().success();
    eventually(|| !repo.git(&["for-each-ref", "refs/decide"]).is_empty());
}
