//! Each bad file is named in a warning, and everything else still counts.

use std::fs;

use super::*;
use crate::support::write;

#[track_caller]
fn assert_warns(sandbox: &Sandbox, code: &str, place: &str, expected_calls: &str) {
    let output = sandbox.decide(ALL);
    assert_eq!(calls(&output), expected_calls);
    assert!(
        output
            .stderr
            .starts_with(&format!("warning[{code}]: {place}: ")),
        "{}",
        output.stderr
    );
}

#[test]
fn a_bad_line_loses_only_itself() {
    for (code, line) in [
        ("transcript.too_large", vec![b'x'; 65 << 20]),
        ("transcript.too_deep", vec![b'['; 100_000]),
        ("transcript.not_utf8", b"{\"type\":\"\xff\xfe\"}".to_vec()),
        ("transcript.damaged", b"{\"type\":\"cut".to_vec()),
    ] {
        let sandbox = Sandbox::new();
        let file = save(&sandbox, "a", 2);
        let text = fs::read_to_string(&file).unwrap();
        let (first, rest) = text.split_once('\n').unwrap();
        write(
            &file,
            [first.as_bytes(), &line, rest.as_bytes()].join(&b'\n'),
        );
        assert_warns(&sandbox, code, &format!("{}:2", file.display()), "a:2");
    }
}

#[test]
fn a_file_as_an_editor_saves_it_reads_the_same() {
    let sandbox = Sandbox::new();
    let file = save(&sandbox, "a", 2);
    let clean = sandbox.decide(ALL).stdout;
    let text = fs::read_to_string(&file).unwrap();
    write(
        &file,
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n\r\n")),
    );
    let saved = sandbox.decide(ALL);
    assert_eq!((saved.stdout, saved.stderr), (clean, String::new()));
}

#[cfg(unix)]
#[test]
fn a_link_to_nowhere_or_round_in_a_circle_is_named() {
    for (code, target) in [
        ("io.read", "gone"),
        ("io.read", "link.jsonl"),
        ("transcript.link_loop", ".."),
    ] {
        let sandbox = Sandbox::new();
        let link = save(&sandbox, "a", 2).with_file_name("link.jsonl");
        std::os::unix::fs::symlink(target, &link).unwrap();
        assert_warns(&sandbox, code, link.to_str().unwrap(), "a:2");
    }
}

#[test]
fn a_locked_or_broken_database_is_named() {
    let sandbox = Sandbox::new();
    save(&sandbox, "a", 2);
    let path = sandbox.home().join(".local/share/opencode/opencode.db");
    write(&path, "");
    let writer = rusqlite::Connection::open(&path).unwrap();
    writer
        .execute_batch("CREATE TABLE message (data); BEGIN EXCLUSIVE")
        .unwrap();
    assert_warns(&sandbox, "transcript.locked", path.to_str().unwrap(), "a:2");
    drop(writer);
    assert_eq!(sandbox.decide(ALL).stderr, "");
    write(&path, "not a database, whatever its name says");
    assert_warns(
        &sandbox,
        "transcript.damaged",
        path.to_str().unwrap(),
        "a:2",
    );
}

#[test]
fn many_warnings_of_one_kind_are_summed_up() {
    let sandbox = Sandbox::new();
    for number in 0..10 {
        write(
            sandbox
                .home()
                .join(format!(".claude/projects/{number}.jsonl")),
            "broken\n",
        );
    }
    let stderr = sandbox.decide(ALL).success().stderr;
    assert_eq!(stderr.matches("warning[").count(), 4, "{stderr}");
    assert!(stderr.contains("the same in 7 more files"), "{stderr}");
}
