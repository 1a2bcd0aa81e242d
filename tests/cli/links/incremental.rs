//! A run that builds on the last one gives the same bytes as a run with no local state.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{code, project};
use crate::support::{LEDGER, Repo, Run, Transcript, lines_at};

const FILES: [&str; 4] = ["a.rs", "b.rs", "lib/a.rs", "lib/c.rs"];
/// From well within a session to beyond the time for which an edit waits.
const PAUSE_MINUTES: [i64; 4] = [3, 90, 2 * 24 * 60, 16 * 24 * 60];

#[derive(Debug, Clone)]
enum Step {
    /// A new session edits a file.
    Start(usize),
    /// An earlier session edits a file.
    Resume(usize, usize),
    Commit,
    CommitOneFile(usize),
    CommitInSession(usize),
    Amend,
    Rename(usize),
    Branch,
    Rebase,
    Merge,
    Squash,
    TeammateCommits,
    Expire(usize),
    LoseLastRows,
    Pause(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let file = || 0..FILES.len();
    let session = || 0..8usize;
    prop_oneof![
        5 => file().prop_map(Step::Start),
        2 => (session(), file()).prop_map(|(session, file)| Step::Resume(session, file)),
        3 => Just(Step::Commit),
        2 => file().prop_map(Step::CommitOneFile),
        2 => session().prop_map(Step::CommitInSession),
        1 => Just(Step::Amend),
        1 => file().prop_map(Step::Rename),
        2 => Just(Step::Branch),
        1 => Just(Step::Rebase),
        1 => Just(Step::Merge),
        1 => Just(Step::Squash),
        1 => Just(Step::TeammateCommits),
        1 => session().prop_map(Step::Expire),
        1 => Just(Step::LoseLastRows),
        5 => (0..PAUSE_MINUTES.len()).prop_map(Step::Pause),
    ]
}

struct Story {
    repo: Repo,
    clock: Timestamp,
    sessions: Vec<(Transcript, PathBuf)>,
    steps: usize,
}

impl Story {
    fn new() -> Self {
        Self {
            repo: project(),
            clock: "2026-01-06T09:00:00Z".parse().unwrap(),
            sessions: Vec::new(),
            steps: 0,
        }
    }

    fn take(&mut self, step: &Step) {
        self.steps += 1;
        self.clock += SignedDuration::from_mins(1);
        let name = format!("step{}", self.steps);
        let branch = self.repo.git(&["branch", "--show-current"]);
        match *step {
            Step::Start(file) => {
                let transcript = Transcript::new(&name, &self.repo.path, &self.clock.to_string());
                self.sessions.push((transcript, PathBuf::new()));
                self.edit(self.sessions.len() - 1, file, &branch);
            }
            Step::Resume(session, file) => self.edit(session, file, &branch),
            Step::Commit => drop(self.commit(".", &["-m", &name])),
            Step::CommitOneFile(file) => drop(self.commit(FILES[file], &["-m", &name])),
            Step::CommitInSession(session) => {
                let printed = self.commit(".", &["-m", &name]);
                let command = format!("git commit -m {name}");
                self.in_session(session, |it| it.shell(&command, &printed));
            }
            Step::Amend => drop(self.commit(".", &["--amend", "--no-edit"])),
            Step::Rename(file) => {
                let _ = fs::rename(self.repo.path.join(FILES[file]), self.repo.path.join(name));
            }
            Step::Branch => drop(self.git(&["switch", "-c", &name])),
            Step::Rebase => drop(self.git(&["rebase", "--autostash", "-Xtheirs", "main"])),
            Step::Merge | Step::Squash => {
                self.commit(".", &["-m", &name]);
                self.git(&["switch", "main"]);
                let how = match step {
                    Step::Merge => "--no-ff",
                    _ => "--squash",
                };
                self.git(&["merge", "--no-edit", "-Xtheirs", how, &branch]);
                self.commit(".", &["-m", &format!("{name} (#{})", self.steps)]);
                self.git(&["branch", "-D", &branch]);
            }
            Step::TeammateCommits => {
                let other = ["-c", "user.email=ann@example.com", "commit-tree", "-p"];
                let id = self.git(&[&other[..], &["main", "-m", &name, "main^{tree}"]].concat());
                self.git(&["update-ref", "refs/heads/main", id.trim()]);
            }
            Step::Expire(session) if !self.sessions.is_empty() => {
                let (_, path) = self.sessions.remove(session % self.sessions.len());
                fs::remove_file(path).unwrap();
            }
            Step::Expire(_) => {}
            Step::LoseLastRows => drop(self.git(&["update-ref", LEDGER, &format!("{LEDGER}~")])),
            Step::Pause(pause) => self.clock += SignedDuration::from_mins(PAUSE_MINUTES[pause]),
        }
    }

    fn edit(&mut self, session: usize, file: usize, branch: &str) {
        let content = code(&format!("step{}", self.steps));
        self.repo.write(FILES[file], &content);
        self.in_session(session, |it| {
            it.branch(branch).prompt("Go").write(FILES[file], &content)
        });
    }

    fn in_session(&mut self, index: usize, act: impl Fn(&mut Transcript) -> &mut Transcript) {
        if let Some(index) = index.checked_rem(self.sessions.len()) {
            let (transcript, path) = &mut self.sessions[index];
            *path = act(transcript.at(&self.clock.to_string())).save(&self.repo.sandbox);
        }
    }

    fn commit(&self, path: &str, args: &[&str]) -> String {
        self.git(&["add", "--", path]);
        self.git(&[&["commit"], args].concat())
    }

    /// A step that git refuses, as when there is nothing to commit, is no step.
    fn git(&self, args: &[&str]) -> String {
        let mut command = self.repo.git_command(args);
        for variable in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
            command.env(variable, self.clock.to_string());
        }
        command.run().stdout
    }

    /// The ledger's rows and the report after a run, and what the run said.
    fn run(&self) -> (Vec<String>, String, String) {
        let output = self.repo.decide(&["run", "--format", "json"]).success();
        let rows = Vec::from_iter(lines_at(&self.repo, LEDGER));
        (rows, output.stdout, output.stderr)
    }

    fn set_ledger(&self, tip: &str) {
        match tip.trim() {
            "" => self.git(&["update-ref", "-d", LEDGER]),
            tip => self.git(&["update-ref", LEDGER, tip]),
        };
    }

    #[track_caller]
    fn assert_same_as_fresh(&self) {
        let tip = || self.git(&["rev-parse", "--verify", "--quiet", LEDGER]);
        let before = tip();
        let incremental = self.run();
        let after = tip();

        // The bills of expired transcripts are no cache, so they stay.
        let caches = ["cache", "diffs"].map(|it| self.repo.path.join(".git/decide").join(it));
        for cache in &caches {
            let _ = fs::rename(cache, cache.with_extension("aside"));
        }
        self.set_ledger(&before);
        let fresh = self.run();
        let lacking = |one: &[String], other: &[String]| {
            Vec::from_iter(one.iter().filter(|row| !other.contains(row)).cloned())
        };
        assert_eq!(
            lacking(&incremental.0, &fresh.0),
            lacking(&fresh.0, &incremental.0)
        );
        assert_eq!(incremental, fresh);

        self.set_ledger(&after);
        for cache in &caches {
            let _ = fs::remove_dir_all(cache);
            let _ = fs::rename(cache.with_extension("aside"), cache);
        }
    }

    /// What a run logs of its work.
    fn log(&self) -> String {
        self.repo.decide(&["run", "-vv"]).success().stderr
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(4, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn incremental_and_fresh_runs_give_the_same_bytes(
        rounds in prop::collection::vec(prop::collection::vec(step(), 1..5), 12),
    ) {
        let mut story = Story::new();
        for steps in &rounds {
            steps.iter().for_each(|step| story.take(step));
            story.assert_same_as_fresh();
        }
    }
}

/// Three sessions on three days, each of which wrote a file of its own.
fn three_days() -> Story {
    let mut story = Story::new();
    for file in [0, 1, 3] {
        for step in [Step::Start(file), Step::Commit, Step::Pause(2)] {
            story.take(&step);
        }
    }
    assert!(story.log().contains("linking sessions=3"));
    story
}

#[test]
fn with_nothing_new_no_history_is_walked_and_no_session_is_linked() {
    let log = three_days().log();
    for work in ["walking the history", "linking", "diffing", "deciding"] {
        assert!(!log.contains(work), "{log}");
    }
    assert!(log.contains("Read 3 sessions"), "{log}");
}

#[test]
fn a_new_commit_is_weighed_against_only_the_sessions_that_could_have_made_it() {
    let mut story = three_days();
    story.take(&Step::Start(1));
    story.take(&Step::Commit);
    let log = story.log();
    assert!(log.contains("diffing commits=4 new=1"), "{log}");
    assert!(log.contains("linking sessions=2"), "{log}");
    assert!(log.contains("linked changes=1 links=1"), "{log}");
}

#[test]
fn a_damaged_cache_changes_nothing() {
    let story = three_days();
    let sound = story.run();
    for folder in ["cache", "diffs"] {
        for entry in fs::read_dir(story.repo.path.join(".git/decide").join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let bytes = fs::read(&path).unwrap();
            fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();
        }
    }
    assert_eq!(story.run(), sound);
}
