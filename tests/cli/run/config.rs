use super::{project, rows};
use crate::support::{Run, write};

#[test]
fn each_layer_outranks_the_one_before() {
    let repo = project();
    repo.agent_commit("tax", "2026-03-02T09", 12);
    let asked = |variable: &str, args: &[&str]| {
        repo.git(&["update-ref", "-d", super::LEDGER]);
        repo.command(args)
            .env("GIT_DECIDE_MAX_CALLS", variable)
            .run()
            .success();
        rows(&repo, "answer").len()
    };
    write(
        repo.sandbox.home().join(".config/git-decide/config.toml"),
        "\u{feff}\r\nmax_calls = 1\r\n",
    );
    assert_eq!(asked("", &[]), 1);
    repo.git(&["config", "decide.maxCalls", "2"]);
    assert_eq!(asked("", &[]), 2);
    assert_eq!(asked("3", &[]), 3);
    assert_eq!(asked("3", &["--max-calls", "4"]), 4);
}

#[test]
fn a_repository_cannot_choose_a_vendor_or_a_folder_to_read() {
    let repo = project();
    let other = repo.sandbox.repo("private");
    other.agent_commit("secret", "2026-03-02T09", 2);
    repo.agent_commit("tax", "2026-03-02T11", 2);
    repo.write(
        ".decide.toml",
        format!("vendor = \"no-such-vendor\"\npath = [{:?}]\n", other.path),
    );
    let run = repo.decide(&[]).success();
    assert_eq!(
        run.stderr.matches("warning[config.untrusted_key]").count(),
        2,
        "{run:#?}"
    );
    assert_eq!(rows(&repo, "session").len(), 1);
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let repo = project();
    repo.write(".decide.toml", "# Ours\n\n[ledgr]\n");
    let run = repo.decide(&[]).fails(1, "config.invalid");
    assert!(
        run.stderr.contains(".decide.toml:3") && run.stderr.contains("ledgr"),
        "{run:#?}"
    );

    repo.write(".decide.toml", "");
    let run = repo
        .command(&[])
        .env("GIT_DECIDE_MAX_CALLS", "many")
        .run()
        .fails(1, "config.invalid");
    assert!(
        run.stderr
            .contains("GIT_DECIDE_MAX_CALLS: expected a whole number"),
        "{run:#?}"
    );
}

#[test]
fn a_pasted_character_or_a_count_with_a_point_is_named() {
    let repo = project();
    for (line, cause) in [
        ("limit\u{a0}= '$5'", "a no-break space"),
        ("limit = “$5”", "a curly quotation mark"),
        ("max_files = 10.0", "a whole number"),
    ] {
        repo.write(".decide.toml", format!("[review]\n{line}\n"));
        let said = repo.decide(&["run"]).fails(1, "config.invalid").stderr;
        assert!(
            said.contains(".decide.toml:2") && said.contains(cause),
            "{said}"
        );
    }
}
