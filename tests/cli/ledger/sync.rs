//! `git decide sync`.

use super::*;

#[test]
fn twelve_clones_at_once_end_with_every_row_and_one_report() {
    let remote = remote();
    let work = |number: usize| {
        let clone = teammate(&remote, &format!("dev{number}"));
        clone.git(&["switch", "-q", "-c", &format!("work-{number}")]);
        record(
            &clone,
            &format!("s{number:02}"),
            &format!("2026-03-0{}T09", 2 + number % 3),
        );
        (lines_at(&clone, LEDGER), clone)
    };
    let start = std::sync::Barrier::new(12);
    let clones: Vec<_> = std::thread::scope(|scope| {
        let (work, start) = (&work, &start);
        let race = |number| {
            scope.spawn(move || {
                start.wait();
                let (rows, clone) = work(number);
                clone.decide(&["sync"]).success();
                (rows, clone)
            })
        };
        let racers: Vec<_> = (0..12).map(race).collect();
        racers
            .into_iter()
            .map(|racer| racer.join().unwrap())
            .collect()
    });

    let every_row: BTreeSet<_> = clones.iter().flat_map(|(rows, _)| rows.clone()).collect();
    assert_eq!(lines_at(&remote, LEDGER), every_row);
    assert_eq!(remote.git(&["rev-list", "--merges", LEDGER]), "");
    // A report also names commits, so everyone must have everyone's.
    for (_, clone) in &clones {
        clone.git(&["push", "-q", "origin", "HEAD"]);
    }
    let mut reports = Vec::new();
    for (_, clone) in &clones {
        clone.git(&["fetch", "-q"]);
        clone.decide(&["sync"]).success();
        assert_eq!(tip(clone, LEDGER), tip(&remote, LEDGER));
        reports.push(report(clone, &[]));
    }
    assert_eq!(reports[0]["total_usd"], 3.6);
    assert!(reports.iter().all(|report| *report == reports[0]));
}

#[test]
fn a_dry_run_prints_exactly_what_then_leaves() {
    let remote = remote();
    let ann = teammate(&remote, "ann");
    record(&ann, "one", "2026-03-02T09");
    let before = tip(&ann, LEDGER);
    let shown = ann.decide(&["sync", "--dry-run"]).success().stdout;
    assert_eq!(
        (tip(&remote, LEDGER), tip(&ann, LEDGER)),
        (String::new(), before)
    );

    ann.decide(&["sync"]).success();
    assert_eq!(
        lines_at(&remote, LEDGER),
        shown.lines().map(Into::into).collect()
    );
    assert_eq!(ann.decide(&["sync", "--dry-run"]).success().stdout, "");
    let synced = tip(&remote, LEDGER);
    ann.decide(&["sync"]).success();
    assert_eq!(tip(&remote, LEDGER), synced);
    assert!(!ann.path.join(".git/FETCH_HEAD").exists() && !ann.path.join(".git/shallow").exists());
}

#[test]
fn the_ledger_can_live_on_another_remote() {
    let (public, private) = (remote(), Sandbox::new().bare_repo("private.git"));
    let ann = teammate(&public, "ann");
    ann.git(&["config", "decide.ledger.remote", &private.url()]);
    record(&ann, "one", "2026-03-02T09");
    ann.decide(&["sync"]).success();
    assert_eq!(
        (sessions(&public), sessions(&private)),
        (vec![], vec!["one".into()])
    );
}

#[test]
fn a_contributor_pushes_only_their_own_rows_to_a_fork() {
    let (upstream, fork) = (remote(), remote());
    let (owner, guest) = (teammate(&upstream, "owner"), teammate(&upstream, "guest"));
    record(&owner, "owners", "2026-03-02T09");
    owner.decide(&["sync"]).success();
    record(&guest, "guests", "2026-03-03T09");
    guest.git(&[
        "config",
        "remote.origin.receivepack",
        "echo denied >&2; false",
    ]);
    let refused = guest.decide(&["sync"]).fails(1, "sync.refused");
    assert!(refused.stderr.contains("pushRemote"));
    assert_eq!(sessions(&guest), ["guests", "owners"]);

    guest.git(&["config", "decide.ledger.pushRemote", &fork.url()]);
    guest.decide(&["sync"]).success();
    assert_eq!(sessions(&fork), ["guests"]);
    assert_eq!(guest.decide(&["sync", "--dry-run"]).success().stdout, "");

    let files = upstream.git(&["ls-tree", "-r", "--name-only", LEDGER]);
    for path in files.lines().chain([".github/workflows/new.yml"]) {
        plant(&fork, path, "not the fork's to write");
    }
    owner.decide(&["sync", "--from", &fork.url()]).success();
    assert!(
        !upstream
            .git(&["log", "-p", LEDGER])
            .contains("not the fork's")
    );
    assert_eq!(sessions(&upstream), ["guests", "owners"]);
}

#[test]
fn a_session_retracted_before_it_was_shared_never_leaves() {
    let remote = remote();
    let ann = teammate(&remote, "ann");
    // Dear enough beside the others to have a verdict of its own.
    let usual = Vec::from_iter((10..22).map(|day| format!("usual-{day}")));
    for (id, day) in usual.iter().zip(10..) {
        ann.agent_commit(id, &format!("2026-02-{day}T09"), 3 + day % 3);
    }
    ann.agent_commit("private-matter", "2026-03-02T09", 90);
    ann.decide(&["run"]).success();
    assert_eq!(
        report(&ann, &[])["outliers"][0]["session_id"],
        "private-matter"
    );
    ann.decide(&["sync", "--retract", "priv"])
        .fails(1, "ledger.no_session");
    ann.decide(&["sync", "--retract", "private"]).success();
    ann.decide(&["run"]).success();
    ann.decide(&["sync"]).success();
    let history = remote.git(&["log", "-p", LEDGER]);
    let about_it = history
        .lines()
        .filter(|line| line.contains("private-matter"));
    assert!(
        Vec::from_iter(about_it)
            .iter()
            .all(|line| line.contains(r#""kind":"retract""#))
    );
    assert_eq!(sessions(&remote), usual);
    ann.decide(&["export", "out"]).success();
    let decisions = std::fs::read_to_string(ann.path.join("out/decisions.jsonl")).unwrap();
    assert!(decisions.contains("usual-"), "{decisions}");
    assert!(!decisions.contains("private-matter"), "{decisions}");
}

#[test]
fn a_shared_session_is_retracted_for_everyone() {
    let remote = remote();
    let (ann, bob) = (teammate(&remote, "ann"), teammate(&remote, "bob"));
    record(&ann, "one", "2026-03-02T09");
    record(&ann, "two", "2026-03-03T09");
    ann.decide(&["sync"]).success();
    ann.decide(&["sync", "--retract", "claude-code/one"])
        .success();
    bob.decide(&["sync"]).success();
    assert_eq!(report(&bob, &[])["total_usd"], 0.3);
}

/// Ann has synced two sessions and recorded a third; the remote has since lost the second.
fn after_a_loss(lose: impl Fn(&Repo)) -> (Repo, Repo) {
    let remote = remote();
    let (ann, bob) = (teammate(&remote, "ann"), teammate(&remote, "bob"));
    for (session, hour) in [("kept", "2026-03-02T09"), ("lost", "2026-03-03T09")] {
        record(&bob, session, hour);
        bob.decide(&["sync"]).success();
    }
    ann.decide(&["sync"]).success();
    record(&ann, "new", "2026-03-04T09");
    lose(&remote);
    let tips = || (tip(&remote, LEDGER), tip(&ann, LEDGER));
    let before = tips();
    for _ in 0..2 {
        assert!(
            ann.decide(&["sync"])
                .fails(1, "sync.rewritten")
                .stderr
                .contains("--repair")
        );
    }
    assert_eq!(tips(), before);
    (remote, ann)
}

fn rewind(remote: &Repo) {
    remote.git(&["update-ref", LEDGER, &format!("{LEDGER}~")]);
}

#[test]
fn a_repair_pushes_the_union_back() {
    let delete = |remote: &Repo| drop(remote.git(&["update-ref", "-d", LEDGER]));
    for (remote, ann) in [after_a_loss(rewind), after_a_loss(delete)] {
        ann.decide(&["sync", "--repair"]).success();
        assert_eq!(sessions(&remote), ["kept", "lost", "new"]);
        ann.decide(&["sync"]).success();
    }
}

#[test]
fn an_accepted_purge_never_comes_back() {
    let remove = |remote: &Repo| tamper(remote, "D v1/2026/03/03\n");
    for (remote, ann) in [after_a_loss(rewind), after_a_loss(remove)] {
        ann.decide(&["sync", "--accept-purge"]).success();
        ann.decide(&["sync"]).success();
        assert_eq!(sessions(&remote), ["kept", "new"]);
        assert_eq!(sessions(&ann), ["kept", "new"]);
    }
}

#[test]
fn a_missing_remote_is_named() {
    let repo = Sandbox::new().repo("app");
    repo.decide(&["sync"]).fails(1, "sync.no_remote");
    repo.git(&["remote", "add", "origin", &repo.sandbox.open("gone").url()]);
    repo.decide(&["sync"]).fails(1, "git.remote_failed");
}
