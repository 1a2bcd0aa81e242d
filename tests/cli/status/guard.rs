//! `hook prompt`, as Claude Code calls it. `.ci/checks/status-line.sh` has the real agents do so.

use super::*;

const ATTENDED: &str = "CLAUDE_CODE_SESSION_ATTENDED";

/// The reason, if the prompt was held.
fn send(repo: &Repo, input: &Value, variables: &[(&str, &str)]) -> Option<String> {
    let mut command = repo.command(&["hook", "prompt", "claude-code"]);
    command.env(ATTENDED, "1").envs(variables.iter().copied());
    let output = command.run_with_input(input.to_string()).success();
    assert_eq!(output.stderr, "");
    let answer = (!output.stdout.is_empty()).then(|| output.json())?;
    assert_eq!(answer["decision"], "block");
    Some(answer["reason"].as_str().unwrap().to_owned())
}

#[test]
fn a_prompt_onto_a_large_cold_cache_is_held_once_for_each_break() {
    let repo = shop();
    let mut live = large_session(&repo, 150_000, 300);
    let input = event(&repo, &live.save(&repo.sandbox));
    status(&repo);
    let reason = send(&repo, &input, &[]).unwrap();
    assert!(
        reason.contains("$1.50 to send 150k") && reason.contains("/clear first saves $1.30"),
        "{reason}"
    );
    assert_eq!(send(&repo, &input, &[]), None);

    live.at(&ago(100)).replies(1).save(&repo.sandbox);
    assert!(send(&repo, &input, &[]).is_some());
    live.at(&ago(10)).replies(1).save(&repo.sandbox);
    assert_eq!(send(&repo, &input, &[]), None);
}

#[test]
fn nobody_is_held_who_is_not_there_or_could_not_get_past() {
    let repo = shop();
    let input = event(
        &repo,
        &large_session(&repo, 150_000, 90).save(&repo.sandbox),
    );
    status(&repo);
    let no_folder = repo.path.join("README");
    for variable in [
        (ATTENDED, "0"),
        (ATTENDED, ""),
        ("CI", "true"),
        ("XDG_CACHE_HOME", no_folder.to_str().unwrap()),
    ] {
        assert_eq!(send(&repo, &input, &[variable]), None, "{variable:?}");
    }
    for (field, value) in [("prompt", "<task-notification>"), ("source", "loop_wakeup")] {
        let mut automatic = input.clone();
        automatic[field] = value.into();
        assert_eq!(send(&repo, &automatic, &[]), None, "{field}");
    }
    assert_eq!(send(&repo, &json!("junk"), &[]), None);
    assert!(send(&repo, &input, &[]).is_some());

    let mut looping = large_session(&repo, 150_000, 80);
    looping
        .tool("CronCreate", json!({}), "Set", json!({}))
        .save(&repo.sandbox);
    status(&repo);
    assert_eq!(send(&repo, &input, &[]), None);
}

#[test]
fn a_branch_past_its_limit_is_held_once() {
    let repo = shop();
    repo.write(".decide.toml", "[review]\nlimit = 'block over $0.50'\n");
    let mut live = session(&repo, "live", &ago(1));
    let input = event(&repo, &live.replies(5).save(&repo.sandbox));
    status(&repo);
    assert_eq!(send(&repo, &input, &[]), None);
    live.replies(1).save(&repo.sandbox);
    assert!(
        send(&repo, &input, &[])
            .unwrap()
            .contains("$0.60, over the limit of $0.50")
    );
    live.replies(1).save(&repo.sandbox);
    assert_eq!(send(&repo, &input, &[]), None);
}
