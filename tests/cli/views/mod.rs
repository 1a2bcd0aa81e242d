//! Snapshots of whole views, as users see them, on the demo and on the frozen v1 ledger.
//! After a deliberate change, run `INSTA_UPDATE=always cargo test views` and read the diff.

use crate::support::{Repo, Sandbox, frozen_ledger};

fn demo() -> Repo {
    let sandbox = Sandbox::new();
    sandbox.decide(&["demo", "--keep", "shop"]).success();
    sandbox.open("shop")
}

/// Snapshots the commands' output, each under its command line and exit status.
#[track_caller]
fn snapshot(name: &str, repo: &Repo, commands: &[&str]) {
    let show = |command: &&str| {
        let output = repo.decide(&Vec::from_iter(command.split(' ')));
        let status = output.status.unwrap();
        format!(
            "$ git decide {command}  (exit {status})\n{}{}",
            output.stdout, output.stderr
        )
    };
    let shown = Vec::from_iter(commands.iter().map(show)).join("\n");
    let root = repo.sandbox.path("");
    let shown = shown.replace(root.to_str().unwrap(), "/sandbox/");
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, shown);
    });
}

/// `range` is some of the repository's commits, and `subjects` are for `explain`.
fn snapshot_all(name: &str, repo: &Repo, range: &str, subjects: &[&str]) {
    let view = |view: &str, commands: &[String]| {
        let commands = Vec::from_iter(commands.iter().map(String::as_str));
        snapshot(&format!("{name}_{view}"), repo, &commands);
    };
    for format in ["text", "markdown", "json"] {
        let whole = format!("report --format {format}");
        view(format, &[format!("{whole} {range}"), whole]);
    }
    view("html", &["report --format html".into()]);
    let explain = |flag| Vec::from_iter(subjects.iter().map(|it| format!("explain {it}{flag}")));
    view("explain", &explain(""));
    view("explain_json", &explain(" --json"));
    view(
        "questions",
        &["questions".into(), "questions --json".into()],
    );
    view("doctor", &["doctor".into()]);
}

#[test]
fn the_demo() {
    let subjects = [
        "793bc1d5",
        "returns",
        "main..returns",
        "rec-compact-earlier",
    ];
    snapshot_all("demo", &demo(), "main..returns", &subjects);
}

#[test]
fn the_first_ledger_format() {
    let subjects = ["tax", "totals", "rec-compact-earlier"];
    snapshot_all("v1", &frozen_ledger(), "HEAD", &subjects);
}
