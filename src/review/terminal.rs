//! Questions put at a terminal.
//!
//! Only CI numbers the questions of a pull request. A clone numbers its own, in a local file.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::apply::{Acknowledgement, Speaker};
use super::branch::{assess_branch, checked_out};
use super::questions::{Asked, Asking, Numbers, options};
use super::{for_terminal, outgrown};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::{Identity, Repo};
use crate::ledger::{self, Basis, Gate, Ledger, Ruling, State, Subject, Topic, Workflow};
use crate::query::{self, Period, Query, Scope};
use crate::report::words::{short_session, short_sha};
use crate::{digest, files};

const NUMBERS_FILE: &str = "questions.json";
/// Unless all are asked for.
const MOST_LINKS: usize = 5;
const MOST_ADVICE: usize = 3;

/// What waits for a person in this clone.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Agenda {
    pub v: u32,
    pub questions: Vec<Asked>,
    /// The rulings in force, when all are asked for.
    pub rulings: Vec<Settled>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Settled {
    /// By which it can be changed or revoked.
    pub number: u32,
    pub about: String,
    pub ruling: Ruling,
}

impl std::fmt::Display for Settled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            number,
            about,
            ruling,
        } = self;
        write!(
            f,
            "Q{number}: {} ({about}), on {}",
            options::label(ruling.choice),
            ruling.day
        )
    }
}

/// The checked-out branch, as far as it has left the default one.
struct Branch {
    range: String,
    workflow: Workflow,
}

/// Each call takes the ledger's lock for itself, so that a waiting prompt holds up no hook.
pub struct TerminalReview<'a> {
    pub repo: &'a Repo,
    pub config: &'a Config,
    pub today: Date,
}

impl TerminalReview<'_> {
    /// The questions that matter most about the last 30 days of work; or `all`, and the rulings.
    pub fn agenda(&self, all: bool) -> Result<Agenda> {
        let _lock = ledger::lock(self.repo)?;
        let ledger = Ledger::open(self.repo, self.config)?;
        let mut numbers = self.numbers()?;
        let branch = self.branch();
        let mut asked = match &branch {
            Some(branch) => self.about_branch(branch, &ledger, &mut numbers)?,
            None => Vec::new(),
        };

        let period = match all {
            true => Period::default(),
            false => query::recent_period(&ledger)?,
        };
        let query = Query::open(self.repo, self.config, Scope::period(period))?;
        let report = query.report()?;
        let state = &query.state;
        let (links, advice) = if all {
            (usize::MAX, usize::MAX)
        } else {
            (MOST_LINKS, MOST_ADVICE)
        };
        let mut asking = self.asking(state, &mut numbers);
        asked.extend(asking.about_links(&report, links, self.config.review.min_stake));
        asked.extend(asking.about_advice(&report, advice, None)?);

        let in_force = state
            .rulings
            .values()
            .filter(|ruling| all && ruling.is_active());
        let mut rulings: Vec<_> = in_force
            .filter_map(|ruling| self.settled(ruling, branch.as_ref(), &mut numbers))
            .collect();
        rulings.sort_by_key(|settled| settled.number);
        self.keep(&numbers)?;
        Ok(Agenda {
            v: 1,
            questions: asked,
            rulings,
        })
    }

    /// Applies what is clear in `reply`, and commits it to the ledger.
    pub fn answer(&self, reply: &str) -> Result<Acknowledgement> {
        let _lock = ledger::lock(self.repo)?;
        let ledger = Ledger::open(self.repo, self.config)?;
        let mut state = State::default();
        let numbers = self.numbers()?;
        let by = digest::pseudonym(
            Identity::of(self.repo, &self.config.email)
                .primary()
                .unwrap_or_default(),
        );
        let speaker = Speaker {
            by: &by,
            basis: Basis::Terminal,
            today: self.today,
        };
        let mut acknowledgement = speaker.apply(&ledger, &mut state, &numbers, reply)?;
        ledger.commit(&mut state)?;
        // The same number may stand for another question on a pull request, so say which this was.
        for (line, &number) in acknowledgement
            .recorded
            .iter_mut()
            .zip(&acknowledgement.numbers)
        {
            line.extend(
                numbers
                    .topic(number)
                    .map(|topic| format!(" ({})", about(topic))),
            );
        }
        Ok(acknowledgement)
    }

    fn asking<'a>(&'a self, state: &'a State, numbers: &'a mut Numbers) -> Asking<'a> {
        Asking {
            repo: self.repo,
            state,
            numbers,
            today: self.today,
            escape: for_terminal,
        }
    }

    fn branch(&self) -> Option<Branch> {
        let (_, base) = self.repo.default_branch()?;
        let range = format!("{base}..HEAD");
        let workflow = checked_out(self.repo, &self.repo.range(&range).ok()?)?;
        Some(Branch { range, workflow })
    }

    fn about_branch(
        &self,
        Branch { range, workflow }: &Branch,
        ledger: &Ledger,
        numbers: &mut Numbers,
    ) -> Result<Vec<Asked>> {
        let repo = self.repo;
        let review = &self.config.review;
        if review.limit.is_none() && review.policy.is_none() && review.max_files.is_none() {
            return Ok(Vec::new());
        }
        let mut query = Query::open(repo, self.config, Scope::range(repo, range)?)?;
        let Some(mut assessment) = assess_branch(&query, &query.report()?)? else {
            return Ok(Vec::new());
        };
        let state = &mut query.state;
        if let Some(scope) = &assessment.scope {
            for ruling in outgrown::rulings(repo, state, workflow, scope) {
                state.add(ruling);
            }
            ledger.commit(state)?;
        }
        Ok(self
            .asking(state, numbers)
            .about_gates(&mut assessment, workflow))
    }

    /// A ruling on a pull request's cost or scope is changed there, and not here.
    fn settled(
        &self,
        ruling: &Ruling,
        branch: Option<&Branch>,
        numbers: &mut Numbers,
    ) -> Option<Settled> {
        let topic = match ruling.subject.clone() {
            Subject::Link { session, commit } => Topic::Link {
                session,
                commits: vec![commit],
            },
            Subject::Advice { subject, saving } => Topic::Advice { subject, saving },
            Subject::Gate { workflow, gate }
                if branch.is_some_and(|branch| branch.workflow == workflow) =>
            {
                Topic::Gate { workflow, gate }
            }
            Subject::Gate { .. } => return None,
        };
        let known = numbers.number_of(&topic);
        let number = known.unwrap_or_else(|| numbers.assign(&topic, self.today));
        Some(Settled {
            number,
            about: about(&topic),
            ruling: ruling.clone(),
        })
    }

    fn numbers_file(&self) -> PathBuf {
        self.repo.state_folder().join(NUMBERS_FILE)
    }

    fn numbers(&self) -> Result<Numbers> {
        let path = self.numbers_file();
        let questions: Vec<_> = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            Err(cause) => return Err(Error::reading(&path, cause)),
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| {
                Error::new(
                    "review.damaged_numbers",
                    format!("the numbers of questions cannot be read: {cause}"),
                )
                .in_file(&path)
                .with_hint(
                    "delete it and run `git decide questions`, which numbers them anew; no ruling \
                     is lost",
                )
            })?,
        };
        Ok(Numbers::new(0, questions))
    }

    fn keep(&self, numbers: &Numbers) -> Result<()> {
        let path = self.numbers_file();
        let json = serde_json::to_vec(&numbers.questions().collect::<Vec<_>>());
        files::replace(
            &path,
            &json.map_err(|cause| Error::writing(&path, cause.into()))?,
        )
    }
}

fn about(topic: &Topic) -> String {
    for_terminal(&match topic {
        Topic::Link { session, commits } => {
            let shas: Vec<_> = commits
                .iter()
                .map(|commit| short_sha(&commit.sha))
                .collect();
            format!(
                "session {} and {}",
                short_session(&session.id),
                shas.join(", ")
            )
        }
        Topic::Advice { subject, .. } => format!("advice {subject}"),
        Topic::Gate {
            gate: Gate::Scope { .. },
            ..
        } => "the scope of a branch".into(),
        Topic::Gate { .. } => "the cost of a branch".into(),
    })
}
