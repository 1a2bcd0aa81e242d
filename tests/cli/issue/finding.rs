//! Which file is meant, and which files are refused.

use serde_json::json;

use super::{FILE, OPEN, repo_with};
use crate::support::Run;

#[test]
fn an_id_is_found_by_file_name_or_front_matter_from_any_folder() {
    let repo = repo_with(OPEN);
    repo.write(".issues/P1-BUG-70-after-bug-7.md", "# Seventy\n");
    repo.write(".issues/notes.md", "---\nid: OPS-1\n---\n# Notes\n");
    for (id, title) in [
        ("bug-7", "Lookups are slow"),
        ("70", "Seventy"),
        ("OPS-1", "Notes"),
    ] {
        let mut command = repo.command(&["issue", id, "--json"]);
        assert_eq!(
            command
                .current_dir(repo.path.join("src"))
                .run()
                .success()
                .json()["title"],
            title
        );
    }
    repo.decide(&["issue", "BUG-8"]).fails(1, "issue.not_found");
    repo.decide(&["issue", "absent.md"]).fails(1, "io.read");
    repo.write(".issues/done/BUG-7.md", "");
    repo.decide(&["issue", "BUG-7"]).fails(1, "issue.ambiguous");
}

#[test]
fn the_list_holds_flagged_issues_and_survives_an_unreadable_one() {
    let repo = repo_with(OPEN);
    repo.write(".issues/BUG-8.md", OPEN.replace("true", "false"));
    repo.write(".issues/BUG-9.md", b"caf\xe9");
    let output = repo.decide(&["issue"]).success();
    assert_eq!(output.stdout, format!("BUG-7  Lookups are slow  {FILE}\n"));
    assert!(
        output
            .stderr
            .contains("warning[issue.not_utf8]: .issues/BUG-9.md:1")
    );

    repo.write(".decide.toml", "[issues]\nfolder = \"plans\"\n");
    assert_eq!(
        repo.decide(&["issue", "--json"]).success().json()["issues"],
        json!([])
    );
}

#[test]
fn a_file_that_is_not_an_issue_is_refused_with_its_cause() {
    let repo = repo_with(OPEN);
    repo.decide(&["issue", "./src"])
        .fails(1, "issue.not_a_file");
    repo.write(FILE, b"\xff\xfe#\0");
    assert!(
        repo.decide(&["issue", FILE])
            .fails(1, "issue.not_utf8")
            .stderr
            .contains("UTF-16")
    );
    repo.write(FILE, "x".repeat((1 << 20) + 1));
    repo.decide(&["issue", FILE]).fails(1, "issue.too_large");
}

#[cfg(unix)]
#[test]
fn neither_the_setting_nor_a_link_leads_out_of_the_work_tree() {
    use std::os::unix::fs::symlink;

    let repo = repo_with(OPEN);
    let outside = repo.sandbox.path("private");
    crate::support::write(outside.join("BUG-1.md"), OPEN);
    symlink(&outside, repo.path.join("linked")).unwrap();
    symlink(outside.join("BUG-1.md"), repo.path.join(".issues/BUG-1.md")).unwrap();

    repo.decide(&["issue", "BUG-1"]).fails(1, "issue.not_found");
    repo.decide(&["issue", ".issues/BUG-1.md"])
        .fails(1, "issue.outside_work_tree");
    for folder in ["../private", outside.to_str().unwrap(), "linked", ".git"] {
        repo.write(".decide.toml", format!("[issues]\nfolder = {folder:?}\n"));
        repo.decide(&["issue"]).fails(1, "issue.outside_work_tree");
    }
}

#[cfg(unix)]
#[test]
fn a_write_keeps_the_link_and_the_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let repo = repo_with(OPEN);
    let (file, link) = (repo.path.join(FILE), repo.path.join("current.md"));
    symlink(FILE, &link).unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o664)).unwrap();

    repo.decide(&["issue", "current.md", "--auto", "--best"])
        .success();
    assert!(link.is_symlink() && super::issue_in(&repo) != OPEN);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}
