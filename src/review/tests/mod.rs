//! Stories on a pull request: a real repository and ledger, and a list of comments for a forge.

mod advice;
mod limits;
mod links;
mod scope;

use std::collections::BTreeMap;

use git2::Oid;
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::analysis::Snapshot;
use crate::config::Config;
use crate::git::Repo;
use crate::ledger::{Fact, Ledger, Ruling, State};
use crate::link::Link;
use crate::query::{Query, Report, Scope};
use crate::usage::day_of;

const MAINTAINER: &str = "maintainer";

struct Story {
    _folder: TempDir,
    repo: Repo,
    config: Config,
    state: State,
    pull: u64,
    purpose: &'static str,
    base: Oid,
    head: Oid,
    clock: Timestamp,
    today: Date,
    /// Those that the forge would vouch for.
    comments: BTreeMap<u64, VerifiedComment>,
    last_comment: u64,
}

impl Story {
    fn new(review: &str) -> Self {
        let folder = TempDir::new().unwrap();
        git2::Repository::init(folder.path()).unwrap();
        let clock: Timestamp = "2026-03-02T00:00:00Z".parse().unwrap();
        let mut story = Self {
            repo: Repo::open(folder.path()).unwrap(),
            _folder: folder,
            config: toml::from_str(&format!("[review]\n{review}")).unwrap(),
            state: State::default(),
            pull: 7,
            purpose: "main",
            base: Oid::ZERO_SHA1,
            head: Oid::ZERO_SHA1,
            clock,
            today: day_of(clock),
            comments: BTreeMap::new(),
            last_comment: 100,
        };
        story.base = story.commit(&["src/old/mod.rs", "src/older/mod.rs", "src/oldest/mod.rs"]);
        story
    }

    /// Changes `paths` on the pull request, an hour after the last commit.
    fn commit(&mut self, paths: &[&str]) -> Oid {
        self.clock += SignedDuration::from_hours(1);
        let git = self.repo.raw();
        let parent = git.find_commit(self.head).ok();
        let empty = || git.find_tree(git.treebuilder(None).unwrap().write().unwrap());
        let before = parent
            .as_ref()
            .map_or_else(empty, git2::Commit::tree)
            .unwrap();
        let mut update = git2::build::TreeUpdateBuilder::new();
        for path in paths {
            let blob = git
                .blob(format!("{path} at {}\n", self.clock).as_bytes())
                .unwrap();
            update.upsert(*path, blob, git2::FileMode::Blob);
        }
        let tree = git
            .find_tree(update.create_updated(git, &before).unwrap())
            .unwrap();
        let time = git2::Time::new(self.clock.as_second(), 0);
        let author = git2::Signature::new("Dev", "dev@example.com", &time).unwrap();
        self.head = git
            .commit(
                None,
                &author,
                &author,
                "Work",
                &tree,
                &Vec::from_iter(&parent),
            )
            .unwrap();
        self.head
    }

    /// Rewords the last commit, as a force push would show it.
    fn reword(&mut self) {
        let commit = self.repo.raw().find_commit(self.head).unwrap();
        self.head = commit
            .amend(None, None, None, None, Some("Reworded"), None)
            .unwrap();
    }

    /// A session with one commit for each of `parts`: its dollars, and its link's probability.
    fn session(&mut self, id: &str, parts: &[(f64, f64)]) {
        let start = self.clock;
        let mut segments = Vec::new();
        let session = json!({"harness": "claude-code", "id": id});
        for &(usd, p) in parts {
            let commit = self.commit(&["work.rs"]);
            let keys = self.repo.describe(commit).unwrap().keys;
            segments.push(
                json!({"end": self.clock, "work": {"requests": 10, "cost": {"output": usd}}}),
            );
            self.state.add(row::<Link>(json!({
                "session": session, "session_day": day_of(start), "session_records": 1, "linker": 1,
                "commit": keys, "files": 1, "added": 1, "deleted": 1, "cut": self.clock, "p": p,
                "evidence": {"files": 5, "files_from_session": 2, "lines": 30, "minutes_to_commit": 40},
            })));
        }
        self.snapshot(id, start, segments);
    }

    fn snapshot(&mut self, id: &str, start: Timestamp, segments: Vec<serde_json::Value>) {
        self.state.add(row::<Snapshot>(json!({
            "session": {"harness": "claude-code", "id": id}, "source": "transcript", "records": 1,
            "parser": 1, "prices": "2026-01-01", "cost_basis": "list_price", "start": start,
            "end": self.clock, "active_minutes": 5, "errors": 0, "retries": 0, "models": {},
            "segments": segments,
        })));
    }

    fn scope(&self) -> Scope {
        Scope::range(&self.repo, &format!("{}..{}", self.base, self.head)).unwrap()
    }

    fn report(&self) -> Report {
        let query = Query::over(&self.repo, &self.config, self.scope(), self.state.clone());
        query.report().unwrap()
    }

    /// One run of CI, after which the state is what the next would read from git.
    fn run(&mut self) -> PullReview {
        let pull = Pull {
            number: self.pull,
            is_open: true,
            base: self.base,
            head: self.head,
            purpose: self.purpose,
            today: self.today,
            report: &self.report(),
        };
        let mut verify = |id| Ok(self.comments.get(&id).cloned());
        let mut query = Query::over(&self.repo, &self.config, self.scope(), self.state.clone());
        let outcome = review_pull(&mut query, &pull, &mut verify).unwrap();
        let ledger = Ledger::open(&self.repo, &self.config).unwrap();
        ledger.commit(&mut query.state).unwrap();
        self.state = State::default();
        ledger.load_all(&mut self.state).unwrap();
        outcome
    }

    fn is_blocked(&mut self) -> bool {
        self.run().status.unwrap().blocked
    }

    fn open_numbers(&mut self) -> Vec<u32> {
        self.run()
            .questions
            .iter()
            .map(|asked| asked.number)
            .collect()
    }

    /// A maintainer's comment.
    fn reply(&mut self, reply: &str) -> Acknowledgement {
        self.last_comment += 1;
        let login = MAINTAINER.into();
        let text = format!("/decide {reply}");
        self.comments
            .insert(self.last_comment, VerifiedComment { login, text });
        self.apply(self.last_comment).unwrap()
    }

    fn apply(&mut self, comment: u64) -> Option<Acknowledgement> {
        let command = &Command::find(&self.comments[&comment].text).unwrap();
        let reply = Reply {
            pull: self.pull,
            comment,
            login: MAINTAINER,
            command,
            today: self.today,
        };
        apply_reply(
            &Ledger::open(&self.repo, &self.config).unwrap(),
            &mut self.state,
            &reply,
        )
        .unwrap()
    }

    #[track_caller]
    fn only_ruling(&self) -> Ruling {
        let rulings: Vec<_> = self.state.rulings.values().collect();
        assert_eq!(rulings.len(), 1);
        rulings[0].clone()
    }
}

fn row<T: Fact>(json: serde_json::Value) -> T {
    serde_json::from_value(json).unwrap()
}
