//! A long ledger is reported from a summary of each day, and reads as it does when loaded whole.

use std::fs;

use jiff::ToSpan;
use jiff::civil::date;

use crate::support::{Repo, Sandbox, Transcript};

const DAYS: i64 = 95;

fn code(name: &str) -> String {
    let lines = (0..12).map(|line| format!("let {name}_{line} = load('{name}', {line})\n"));
    lines.collect()
}

/// A session on each day. Some are dear, some go on overnight, and some share a later commit.
fn long_ledger(has_branches: bool) -> Repo {
    let repo = Sandbox::new().repo("shop");
    repo.commit("2025-12-01T09:00:00Z", "Start", &[("README", "A shop\n")]);
    let mut waiting = Vec::new();
    for age in 0..DAYS {
        let day = date(2026, 1, 1) + age.days();
        let name = format!("s{age}");
        let branch = format!("topic-{}", age / 10);
        let is_on_branch = has_branches && age % 10 >= 7;
        let mut session = Transcript::new(&name, &repo.path, &format!("{day}T09:00:00Z"));
        session.branch(if is_on_branch { &branch } else { "main" });
        session.prompt("Go").replies(match age % 23 {
            22 => 150 + age as usize,
            _ => 3 + age as usize % 4,
        });
        if age % 5 < 3 {
            session.write(&format!("{name}.rs"), &code(&name));
            waiting.push((format!("{name}.rs"), code(&name)));
        }
        if age % 7 == 0 {
            let next = day + 1.day();
            session
                .at(&format!("{next}T01:00:00Z"))
                .prompt("And?")
                .replies(2);
        }
        session.save(&repo.sandbox);
        if age % 10 == 2 || age % 10 == 7 {
            let files = std::mem::take(&mut waiting);
            let files = Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text)));
            if is_on_branch {
                repo.git(&["switch", "-qc", &branch]);
            }
            repo.commit(&format!("{day}T12:00:00Z"), &format!("Add {name}"), &files);
            repo.git(&["switch", "-q", "main"]);
            if is_on_branch && age % 20 == 7 {
                let merge = ["merge", "-q", "--no-ff", "--no-edit", &branch];
                repo.git_at(&format!("{day}T13:00:00Z"), &merge);
            }
        }
    }
    repo
}

/// The report, and the number of days that had to be summarised for it.
fn summarised(repo: &Repo) -> (String, usize) {
    let output = repo.decide(&["report", "-vv"]).success();
    let days = output.stderr.matches("summarising a day").count();
    (output.stdout, days)
}

fn loaded_whole(repo: &Repo) -> String {
    repo.decide(&["report", "--strict"]).success().stdout
}

#[test]
fn summaries_give_the_same_report_as_all_the_rows() {
    for (has_branches, list) in [(true, "Dearest branches"), (false, "other commits")] {
        let repo = long_ledger(has_branches);
        repo.decide(&["run"]).success();
        let whole = loaded_whole(&repo);
        assert!(
            whole.contains(list) && whole.contains("Unusually dear"),
            "{whole}"
        );
        assert_eq!(summarised(&repo), (whole.clone(), DAYS as usize));
        assert_eq!(summarised(&repo), (whole, 0));
    }
}

#[test]
fn a_late_commit_renews_the_summary_of_its_sessions_day() {
    let repo = long_ledger(false);
    let mut session = Transcript::new("late", &repo.path, "2026-03-28T15:00:00Z");
    session.prompt("Go").write("late.rs", &code("late"));
    session.save(&repo.sandbox);
    repo.decide(&["run"]).success();
    let (before, _) = summarised(&repo);

    repo.commit(
        "2026-04-05T18:00:00Z",
        "Late",
        &[("late.rs", &code("late"))],
    );
    repo.decide(&["run"]).success();
    let (after, days) = summarised(&repo);
    assert_ne!(after, before);
    assert_eq!(after, loaded_whole(&repo));
    assert!((2..10).contains(&days), "{days} days were summarised");

    fs::remove_dir_all(repo.path.join(".git/decide/cache")).unwrap();
    assert_eq!(summarised(&repo).0, after);
}
