//! The man page and completions.

use crate::support::Sandbox;

#[test]
fn the_man_page_has_a_section_for_each_command() {
    let page = Sandbox::new().decide(&["manual", "man"]).success().stdout;
    for command in ["RUN", "REPORT", "INIT", "STAGE", "MANUAL"] {
        assert!(page.contains(&format!(".SH \"GIT DECIDE {command}\"")));
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_it_as_a_command_of_git() {
    use crate::support::{Run, write};

    let sandbox = Sandbox::new();
    let script = sandbox
        .decide(&["manual", "completions", "bash"])
        .success()
        .stdout;
    // The variables that git's own completion sets for `git -C . decide report --for`.
    let typed =
        "words=(git -C . decide report --for) cword=5 __git_cmd_idx=3 cur=--for prev=report";
    write(sandbox.path("completions"), script);
    let line = format!("source \"$1\"; {typed}; _git_decide; echo \"${{COMPREPLY[*]}}\"");
    let mut bash = sandbox.program("bash");
    bash.args(["-c", &line, "bash"])
        .arg(sandbox.path("completions"));
    assert_eq!(bash.run().success().stdout, "--format\n");
}
