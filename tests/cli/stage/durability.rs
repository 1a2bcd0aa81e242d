//! Crashes, torn files and runs that overlap.

use std::process::Stdio;
use std::sync::mpsc;

use super::{Case, ITEMS, REQUESTS};
use crate::engine::mock::{Mock, Reply};
use crate::support::write;

#[test]
fn a_kill_loses_only_the_request_in_flight() {
    let (case, (reached, wait)) = (Case::new(), mpsc::channel());
    let hanging = Mock::new(move |seen| match seen.number {
        ..4 => seen.reply(),
        _ => reached.send(()).map_or(Reply::Cut, |()| Reply::Hang),
    });
    let mut command = case.command(&[]);
    hanging
        .serve(&mut command)
        .env("GIT_DECIDE_VENDORS_CONCURRENCY", "1")
        .stdout(Stdio::null());
    let mut process = command.spawn().unwrap();
    wait.recv_timeout(std::time::Duration::from_secs(120))
        .unwrap();
    process.kill().and_then(|()| process.wait()).unwrap();

    let mock = Mock::healthy();
    assert_eq!(
        case.run(&mock, &["--dry-run"]).success().json()["to_ask"],
        ITEMS - 4
    );
    assert_eq!(case.run(&mock, &[]).success().json()["asked"], ITEMS - 4);
    assert_eq!(case.decisions("vendor"), ["jev"; ITEMS]);
    assert_eq!(case.path("out").read_dir().unwrap().count(), 2);
}

#[test]
fn two_runs_at_once_ask_each_question_once_and_write_in_asking_order() {
    let (case, in_order, mock) = (Case::new(), Case::new(), Mock::healthy());
    std::thread::scope(|scope| {
        scope.spawn(|| case.run(&mock, &[]).success());
        case.run(&mock, &[]).success();
    });
    assert_eq!(mock.seen().len(), REQUESTS);
    in_order.stub().success();
    assert_eq!(case.decisions("state_sha"), in_order.decisions("state_sha"));
}

#[test]
fn a_torn_last_line_is_set_aside_and_asked_again() {
    let case = Case::new();
    case.stub().success();
    let whole = case.read("out/decisions.jsonl");
    write(case.path("out/decisions.jsonl"), &whole[..whole.len() - 30]);
    let output = case.stub().success();
    assert!(
        output.stderr.contains("warning[answers.torn]"),
        "{output:#?}"
    );
    assert_eq!(
        (output.json()["asked"].as_u64(), case.decisions("v").len()),
        (Some(1), ITEMS)
    );
    assert!(
        case.read("out/decisions.jsonl.torn")
            .contains("commit_link")
    );
}

#[test]
fn damage_elsewhere_stops_the_run_and_changes_nothing() {
    let case = Case::new();
    case.stub().success();
    case.edit("out/decisions.jsonl", "\n", "\n<<<<<<< HEAD\n");
    let before = case.read("out/decisions.jsonl");
    assert!(
        case.stub()
            .fails(1, "answers.damaged")
            .stderr
            .contains("decisions.jsonl:2")
    );
    assert_eq!(case.read("out/decisions.jsonl"), before);
}
