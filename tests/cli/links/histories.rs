//! Random histories on two machines, against a model that knows every request.
//!
//! The team's total is the sum of the distinct requests, and no run lowers a commit's cost.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::ledger::remote;
use crate::support::report;

const SEEDS: u64 = 3;
const STEPS: usize = 13;

#[derive(Debug, Clone, Copy)]
enum Step {
    Commit,
    Talk,
    Amend,
    Rebase,
    Merge,
    Worktree,
    MoveCheckout,
    SecondClone,
    CopyTranscript,
    DeleteTranscript,
    Sync,
}

const ALL_STEPS: [Step; 11] = [
    Step::Commit,
    Step::Talk,
    Step::Amend,
    Step::Rebase,
    Step::Merge,
    Step::Worktree,
    Step::MoveCheckout,
    Step::SecondClone,
    Step::CopyTranscript,
    Step::DeleteTranscript,
    Step::Sync,
];

struct Checkout {
    repo: Repo,
    machine: usize,
    /// The cents of each commit, by subject, when the ledger was last read.
    costs: BTreeMap<String, i64>,
}

struct World {
    random: fastrand::Rng,
    clock: Timestamp,
    remote: Repo,
    checkouts: Vec<Checkout>,
    /// For each machine, the session that is open there, and its file.
    open: [Option<(Transcript, PathBuf)>; 2],
    requests: i64,
    /// The cents of the requests that were made for each commit, by subject.
    least: BTreeMap<String, i64>,
    log: Vec<(Step, usize)>,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut world = Self {
            random: fastrand::Rng::with_seed(seed),
            clock: at("00:00").parse().unwrap(),
            remote: remote(),
            checkouts: Vec::new(),
            open: [None, None],
            requests: 0,
            least: BTreeMap::new(),
            log: Vec::new(),
        };
        for machine in 0..2 {
            world.add_clone(&Sandbox::new(), machine);
        }
        world
    }

    fn add_clone(&mut self, sandbox: &Sandbox, machine: usize) -> usize {
        let repo = sandbox.clone_repo(&self.remote, &format!("app-{}", self.checkouts.len()));
        repo.git(&["config", "decide.ledger.share", "true"]);
        self.checkouts.push(Checkout {
            repo,
            machine,
            costs: BTreeMap::new(),
        });
        self.checkouts.len() - 1
    }

    fn tick(&mut self) -> String {
        self.clock += SignedDuration::from_mins(40);
        self.clock.to_string()
    }

    /// Adds a turn to the machine's open session or to a new one, and returns its cents.
    fn turn(&mut self, here: usize, write: Option<(PathBuf, &str)>) -> i64 {
        let time = self.tick();
        let Checkout { repo, machine, .. } = &self.checkouts[here];
        let open = self.open[*machine]
            .take()
            .filter(|_| self.random.u8(..4) > 0);
        let new = || Transcript::new(&format!("s{}", self.requests), &repo.path, &time);
        let mut session = open.map_or_else(new, |(session, _)| session);
        let replies = self.random.usize(1..4);
        session
            .at(&time)
            .folder(&repo.path)
            .prompt("Go on")
            .replies(replies);
        let requests = replies as i64 + i64::from(write.is_some());
        if let Some((file, name)) = write {
            session.write(file.to_str().unwrap(), &code(name));
        }
        let file = session.save(&repo.sandbox);
        self.open[*machine] = Some((session, file));
        self.requests += requests;
        requests * 10
    }

    /// The session at `here` writes a file in `tree`, and a person commits it with `options`.
    fn commit(&mut self, here: usize, tree: &Repo, options: &[&str]) {
        let name = format!("file{}", self.requests);
        let cents = self.turn(here, Some((tree.path.join(&name), &name)));
        tree.write(&name, code(&name));
        tree.git(&["add", &name]);
        let message = if options.is_empty() {
            &["-m", &name][..]
        } else {
            options
        };
        tree.git_at(&self.tick(), &[&["commit", "-q"], message].concat());
        let subject = tree.git(&["log", "-1", "--format=%s"]);
        *self.least.entry(subject).or_default() += cents;
    }

    fn take(&mut self, step: Step) {
        let mut here = self.random.usize(..self.checkouts.len());
        self.log.push((step, here));
        let repo = self.checkouts[here].repo.clone();
        let machine = self.checkouts[here].machine;
        let name = format!("side{}", self.log.len());
        match step {
            Step::Commit => self.commit(here, &repo, &[]),
            Step::Talk => drop(self.turn(here, None)),
            Step::Amend => {
                self.commit(here, &repo, &[]);
                self.run(here);
                self.commit(here, &repo, &["--amend", "--no-edit"]);
            }
            Step::Rebase | Step::Merge => {
                repo.git(&["switch", "-qc", &name]);
                self.commit(here, &repo, &[]);
                self.run(here);
                repo.git(&["switch", "-q", "main"]);
                self.commit(here, &repo, &[]);
                if matches!(step, Step::Rebase) {
                    repo.git_at(&self.tick(), &["rebase", "-q", "main", &name]);
                    repo.git(&["switch", "-q", "main"]);
                }
                repo.git_at(&self.tick(), &["merge", "-q", "--no-edit", &name]);
                repo.git(&["branch", "-qD", &name]);
            }
            Step::Worktree => {
                let tree = repo.sandbox.open(&name);
                let path = tree.path.to_str().unwrap();
                repo.git(&["worktree", "add", "-qb", &name, path]);
                self.commit(here, &tree, &[]);
                self.run(here);
                repo.git(&["merge", "-q", &name]);
                repo.git(&["worktree", "remove", path]);
            }
            Step::MoveCheckout => {
                let moved = repo.sandbox.open(&name);
                fs::rename(&repo.path, &moved.path).unwrap();
                self.checkouts[here].repo = moved;
            }
            Step::SecondClone => {
                if self.checkouts.len() < 3 {
                    here = self.add_clone(&repo.sandbox, machine);
                }
                self.commit(here, &self.checkouts[here].repo.clone(), &[]);
            }
            Step::CopyTranscript => {
                self.commit(here, &repo, &[]);
                self.run(here);
                let there = 1 - machine;
                let copy = self.open[machine].as_ref().unwrap().0.copied_to(&name);
                let file = copy.save(&self.checkouts[there].repo.sandbox);
                self.open[there] = Some((copy, file));
                self.commit(there, &self.checkouts[there].repo.clone(), &[]);
                self.run(there);
                self.commit(here, &repo, &[]);
            }
            Step::DeleteTranscript => {
                if let Some((_, file)) = self.open[machine].take() {
                    fs::remove_file(file).unwrap();
                }
            }
            Step::Sync => return self.sync_all(),
        }
        self.run(here);
    }

    fn run(&mut self, here: usize) {
        self.checkouts[here].repo.decide(&["run", "-q"]).success();
        let before = std::mem::take(&mut self.checkouts[here].costs);
        self.read_costs(here);
        for (subject, cents) in before {
            let now = self.checkouts[here].costs.get(&subject);
            assert!(
                now >= Some(&cents),
                "{subject}: {cents} to {now:?}, {:?}",
                self.log
            );
        }
    }

    fn assert_local_state_changes_nothing(&self) {
        let repo = &self.checkouts[0].repo;
        let tip = repo.git(&["rev-parse", LEDGER]);
        for (index, file) in fs::read_dir(repo.path.join(".git/decide/diffs"))
            .unwrap()
            .enumerate()
        {
            match index % 2 {
                0 => fs::remove_file(file.unwrap().path()).unwrap(),
                _ => fs::write(file.unwrap().path(), [0xff]).unwrap(),
            }
        }
        repo.decide(&["run", "-q"]).success();
        assert_eq!(repo.git(&["rev-parse", LEDGER]), tip, "{:?}", self.log);
    }

    fn read_costs(&mut self, here: usize) -> Value {
        let report = report(&self.checkouts[here].repo, &[]);
        let log = self.checkouts[here]
            .repo
            .git(&["log", "--branches", "--format=%H %s"]);
        let subjects: BTreeMap<_, _> = log.lines().filter_map(|it| it.split_once(' ')).collect();
        let commits = report["commits"].as_array().unwrap().iter();
        let cost = |it: &Value| {
            Some((
                subjects.get(it["sha"].as_str()?)?.to_string(),
                cents(&it["usd"]),
            ))
        };
        self.checkouts[here].costs = commits.filter_map(cost).collect();
        report
    }

    /// Everyone pushes, pulls and syncs. Other machines' rows are new evidence, so a cost may fall
    /// here, though never below what the commit's own turns cost.
    fn sync_all(&mut self) {
        for round in 0..2 {
            for here in 0..self.checkouts.len() {
                let repo = self.checkouts[here].repo.clone();
                repo.git_at(&self.tick(), &["pull", "-q", "--rebase"]);
                repo.git(&["push", "-q"]);
                repo.decide(&["sync"]).success();
                if round == 1 {
                    self.read_costs(here);
                    self.run(here);
                    repo.decide(&["sync"]).success();
                }
            }
        }
        let last = self.checkouts.len() - 1;
        let report = self.read_costs(last);
        let total = report["total_usd"]
            .as_f64()
            .map_or(0, |_| cents(&report["total_usd"]));
        assert_eq!(total, self.requests * 10, "{:?}", self.log);
        assert_eq!(report["partial"], false, "{:?}", self.log);
        for (subject, least) in &self.least {
            let cents = self.checkouts[last].costs.get(subject);
            assert!(
                cents >= Some(least),
                "{subject}: {cents:?} of {least}, {:?}",
                self.log
            );
        }
    }
}

#[test]
fn every_request_counts_once_and_no_run_lowers_a_cost() {
    std::thread::scope(|threads| {
        for seed in 0..SEEDS {
            threads.spawn(move || {
                let mut world = World::new(seed);
                let mut steps = Vec::from_iter(ALL_STEPS.into_iter().cycle().take(STEPS));
                world.random.shuffle(&mut steps);
                steps.into_iter().for_each(|step| world.take(step));
                world.sync_all();
                world.assert_local_state_changes_nothing();
            });
        }
    });
}
