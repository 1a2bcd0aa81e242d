//! Entry points for `tests/fuzz`, compiled only under cargo-fuzz. Each takes bytes through a parser
//! and on through whatever uses the result. `folder` is a scratch folder that it may fill.

use std::fs;
use std::path::Path;

use crate::agents::{Syntax, lookup};
use crate::analysis::{Itemised, Snapshot};
use crate::config::{self, Config, RepositoryFile};
use crate::git::Repo;
use crate::hooks::agents::commands;
use crate::hooks::agents::entries::Document;
use crate::issue::{IssueFile, Job, Task};
use crate::ledger::{Ledger, State};
use crate::policy::Policy;
use crate::query::{Query, Scope};
use crate::report;
use crate::review::{self, Command, Guardrail, Reply};
use crate::settings::Editor;
use crate::status::{self, Input, Subject};
use crate::transcripts;
use crate::ui::Ui;
use crate::usage::{CommitCall, Prices, Summary, shell};

pub fn transcript(bytes: &[u8], folder: &Path) {
    let path = folder.join("transcript.jsonl");
    fs::write(&path, bytes).unwrap();
    let options = transcripts::Options {
        extra: vec![path],
        evidence: true,
        ..Default::default()
    };
    static PRICES: std::sync::LazyLock<Prices> = std::sync::LazyLock::new(Prices::builtin);
    for session in transcripts::read(&options, &PRICES, &Ui::new(true)).sessions {
        Summary::of(&session);
        let mut snapshot = Snapshot::of(&session, &[session.start()], &PRICES, None, 1);
        snapshot.record_sources(&Itemised::of(&session, &snapshot), |_| true);
        State::default().add(snapshot);
    }
}

pub fn ledger(bytes: &[u8], folder: &Path) {
    let repo = ledger_holding(bytes, folder);
    let config = Config::default();
    let query = Query::open(&repo, &config, Scope::default()).unwrap();
    let report = query.report().unwrap();
    report::terminal::render(&report, 80);
    report::markdown::render(&report, &Default::default());
    report::html::render(&report, &[]);
    serde_json::to_string(&report::json::document(&report)).unwrap();
}

pub fn config(bytes: &[u8], _: &Path) {
    if let Ok((config, _)) = config::load(Some(RepositoryFile(bytes.to_vec())), &[]) {
        assert!(
            config.vendor.is_none() && config.path.is_empty() && config.ledger.remote.is_none()
        );
        config.prices.table().ok();
        Guardrail::of(&config.review).ok();
    }
}

pub fn reply(bytes: &[u8], folder: &Path) {
    let Some(command) = Command::find(&String::from_utf8_lossy(bytes)) else {
        return;
    };
    let repo = ledger_holding(include_bytes!("../tests/fuzz/questions.jsonl"), folder);
    let ledger = Ledger::open(&repo, &Config::default()).unwrap();
    let mut state = State::default();
    ledger.load_all(&mut state).unwrap();
    let today = jiff::civil::date(2026, 3, 2);
    let reply = Reply {
        pull: 7,
        comment: u64::from(u32::MAX),
        login: "maintainer",
        command: &command,
        today,
    };
    review::apply_reply(&ledger, &mut state, &reply).unwrap();
}

/// Also holds the editor to its promise that every other key stays as it is.
pub fn settings(bytes: &[u8], file: &Path) {
    let text = String::from_utf8_lossy(bytes);
    let path = ["env", "MODEL"].map(str::to_owned);
    let value = serde_json::json!("small");
    for syntax in [Syntax::Json, Syntax::Toml] {
        let editor = Editor { file, syntax };
        editor.unaccepted(&text);
        let Ok(edited) = editor.edit(&text, &path, Some(&value)) else {
            continue;
        };
        let mut expected = editor.parse(&text).unwrap();
        expected["env"]["MODEL"] = value.clone();
        assert_eq!(editor.parse(&edited).unwrap(), expected);
        if let Ok(undone) = editor.edit(&edited, &path, None) {
            assert_eq!(lookup(&editor.parse(&undone).unwrap(), &path), None);
        }
    }
}

pub fn shell(bytes: &[u8], _: &Path) {
    let line = String::from_utf8_lossy(bytes);
    let time = jiff::Timestamp::UNIX_EPOCH;
    shell::outputs(&line, "/shop");
    if let Some(mut call) = CommitCall::from_command(time, &line) {
        call.record_output(time, &line, false);
    }
}

/// An agent's input to the status line and the guard, and a person's settings for that agent.
pub fn status(bytes: &[u8], _: &Path) {
    let input = Input::read(bytes);
    Subject::named_by(&input);
    status::line::render(
        Default::default(),
        &input,
        jiff::Timestamp::UNIX_EPOCH,
        Some(80),
    );

    let editor = Editor {
        file: Path::new("settings.json"),
        syntax: Syntax::JsonWithComments,
    };
    let text = String::from_utf8_lossy(bytes).into_owned();
    let mut settings = Document { editor, text };
    let own = |settings: &Document| {
        let command = settings.status_line().ok()??;
        commands::own_status_line(&command).filter(|it| !commands::draws_our_line(it))
    };
    let before = own(&settings);
    if settings.add_status_line(None).is_ok()
        && settings
            .set_guard("Event", Some("git-decide hook prompt pi"))
            .is_ok()
        && settings.set_guard("Event", None).is_ok()
        && settings.remove_status_line(&input.0).is_ok()
    {
        assert_eq!(own(&settings), before, "the person's status line was lost");
    }
}

pub fn policy(bytes: &[u8], _: &Path) {
    if let Ok(policy) = Policy::compile(&String::from_utf8_lossy(bytes)) {
        policy.checks();
    }
}

/// Also holds the command to its promise that a second run changes no byte.
pub fn issue(bytes: &[u8], folder: &Path) {
    let path = folder.join("issue.md");
    fs::write(&path, bytes).unwrap();
    let settle = || {
        let task = Task {
            auto: true,
            best: true,
            ..Task::default()
        };
        let file = IssueFile::read(&path).ok()?;
        Job {
            task: &task,
            file: &file,
            repo: None,
            config: &Config::default(),
            ui: &Ui::new(true),
        }
        .run()
        .ok()?;
        fs::read(&path).ok()
    };
    assert!(settle() == settle(), "a second run changed the issue");
}

/// A repository whose ledger has `rows` under one day and under one pull request.
fn ledger_holding(rows: &[u8], folder: &Path) -> Repo {
    let path = folder.join("ledger.git");
    let git = git2::Repository::open(&path)
        .or_else(|_| git2::Repository::init_bare(&path))
        .unwrap();
    let mut files = git2::build::TreeUpdateBuilder::new();
    let blob = git.blob(rows).unwrap();
    for partition in ["v1/2026/03/02", "v1/pr/0/7"] {
        files.upsert(
            format!("{partition}/{}.jsonl", crate::digest::sha256_hex(rows, 32)),
            blob,
            git2::FileMode::Blob,
        );
    }
    let empty = git
        .find_tree(git.treebuilder(None).unwrap().write().unwrap())
        .unwrap();
    let tree = git
        .find_tree(files.create_updated(&git, &empty).unwrap())
        .unwrap();
    let author = git2::Signature::new("fuzz", "fuzz", &git2::Time::new(0, 0)).unwrap();
    let commit = git
        .commit(None, &author, &author, "Rows", &tree, &[])
        .unwrap();
    git.reference("refs/decide/ledger", commit, true, "")
        .unwrap();
    Repo::open(&path).unwrap()
}
