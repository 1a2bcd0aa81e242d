use std::fs;

use super::*;
use crate::support::write;

/// What `-v` says was read, as `file@offset`.
fn reads(output: &Output) -> Vec<String> {
    let read = |line: &str| {
        let (path, offset) = line.split_once("reading ")?.1.split_once(" from byte ")?;
        Some(format!(
            "{}@{offset}",
            Path::new(path).file_stem()?.display()
        ))
    };
    output.stderr.lines().filter_map(read).collect()
}

#[test]
fn only_new_bytes_are_read() {
    let sandbox = Sandbox::new();
    let run = || sandbox.decide(&[ALL, &["-v"]].concat());
    let length = fs::metadata(save(&sandbox, "a", 2)).unwrap().len();
    assert_eq!(reads(&run()), ["a@0"]);
    assert_eq!(reads(&run()), [""; 0]);
    save(&sandbox, "a", 5);
    let grown = run();
    assert_eq!(
        (reads(&grown), calls(&grown)),
        (vec![format!("a@{length}")], "a:5".into())
    );
}

#[test]
fn the_cache_holds_no_text_and_is_not_needed() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop");
    let mut transcript = session("a", &repo.path, 1);
    transcript
        .prompt("MARKER")
        .write("a.rs", "const MARKER: u8 = 0;");
    transcript
        .shell("git commit -m 'Add MARKER'", "[main 1a2b3c4] Add MARKER")
        .save(&sandbox);
    repo.commit("2026-03-02T09:30:00Z", "Start", &[]);
    repo.decide(&["run", "--dry-run"]).success();
    let folder = sandbox.home().join(".cache/git-decide/transcripts");
    let entries: Vec<_> = fs::read_dir(&folder).unwrap().collect();
    let entry = fs::read(entries[0].as_ref().unwrap().path()).unwrap();
    let entry = String::from_utf8_lossy(&entry);
    assert!(entry.contains("a.rs") && !entry.contains("MARKER"));

    let cached = sandbox.decide(ALL);
    fs::remove_dir_all(&folder).unwrap();
    write(&folder, "in the way");
    let uncached = sandbox.decide(ALL);
    assert_eq!(
        (uncached.stdout, uncached.stderr),
        (cached.stdout, String::new())
    );
}

#[test]
fn other_projects_are_left_unparsed_unless_they_share_a_history() {
    let sandbox = Sandbox::new();
    let [shop, other, far] = ["shop", "other", "far"].map(|name| sandbox.repo(name));
    let original = session("original", &other.path, 2);
    original.save(&sandbox);
    original
        .resumed_as("moved")
        .folder(&shop.path)
        .replies(1)
        .folder(&other.path)
        .prompt("Back")
        .save(&sandbox);
    let damaged = session("far", &far.path, 1).save(&sandbox);
    write(&damaged, fs::read_to_string(&damaged).unwrap() + "broken\n");

    let first = shop.decide(&["sessions", "--json"]);
    assert_eq!(
        (calls(&first).as_str(), first.stderr.as_str()),
        ("moved:1", "")
    );
    assert_eq!(reads(&shop.decide(&["sessions", "-v"])), [""; 0]);
    assert!(sandbox.decide(ALL).stderr.contains("transcript.damaged"));
}
