//! `git decide apply`, and what reports then say of the advice.

mod editing;
mod following;

use std::fs;

use crate::support::Repo;

const CLAUDE: &str = ".claude/settings.json";
const SUBAGENTS: &str = "rec-cheaper-subagents";

fn read(repo: &Repo, file: &str) -> String {
    fs::read_to_string(repo.path.join(file)).unwrap()
}
