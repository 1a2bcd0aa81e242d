//! The main job on a scratch repository and a made-up month of agent work.
//!
//! The sessions are handed straight to the job, so no transcript, cache or setting of the
//! user's is read or written. Everything after that is the real thing.

mod agent;
mod history;
mod story;

use std::path::Path;

use self::agent::Agent;
use self::history::{History, MAIN};
use self::story::{Ending, Task};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::Ledger;
use crate::query::{Report, Scope};
use crate::run::{Job, Options};
use crate::ui::Ui;
use crate::usage::{Prices, Session};

/// Makes the repository in `folder`, which is empty, and reports on it.
pub fn run(folder: &Path, scope: &Scope, ui: &Ui) -> Result<Report> {
    let history = History::start(folder, story::FIRST_MORNING)?;
    let mut agent = Agent::new(folder, Prices::builtin());
    let mut sessions = Vec::new();
    for task in story::MONTH {
        sessions.extend(carry_out(task, &mut agent, &history)?);
    }
    history.check_out()?;

    let repo = Repo::open(folder)?;
    let config = Config::default();
    let options = Options::default();
    let ledger = Ledger::open(&repo, &config)?;
    let mut job = Job::new(&repo, &config, &ledger, &options, ui)?;
    job.add_sessions(sessions)?;
    job.decide(Some(scope))?;
    job.commit()?;
    job.query(scope.clone())?.report()
}

/// One session for each of the task's commits, and then the end that its branch came to.
fn carry_out(task: &Task, agent: &mut Agent, history: &History) -> Result<Vec<Session>> {
    agent.wait_for_day(task.day);
    if task.branch == story::APPLIED_BEFORE {
        let subject = "Use a cheaper model for subagents";
        history.commit(
            MAIN,
            agent.now(),
            subject,
            story::SETTINGS_FILE,
            story::SETTINGS,
        )?;
        agent.use_smaller_subagents();
    }
    let mut sessions = Vec::new();
    for &subject in task.commits {
        let file = format!("{}.txt", subject.to_lowercase().replace(' ', "-"));
        let lines = (1..=20).map(|step| format!("{subject}, step {step}\n"));
        let content: String = lines.collect();
        let mut session = agent.work(task.branch, task.habit);
        agent.write(&mut session, &file, &content);
        if task.ending != Ending::NeverCommitted {
            let id = history.commit(task.branch, agent.now(), subject, &file, &content)?;
            agent.record_commit(&mut session, subject, id);
        }
        sessions.push(session);
    }
    if matches!(task.ending, Ending::Merged | Ending::Reverted) {
        history.merge(task.branch, agent.after_a_while())?;
    }
    if task.ending == Ending::Reverted {
        history.revert(task.branch, agent.after_a_while())?;
    }
    Ok(sessions)
}
