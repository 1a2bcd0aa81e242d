//! Sessions that other tools' hooks recorded for a commit: git-ai notes and Entire checkpoints.

use std::collections::BTreeSet;

use git2::Oid;
use serde_json::Value;

use super::{Node, Repo};

const GIT_AI_NOTES: &str = "refs/notes/ai";
const ENTIRE_BRANCHES: [&str; 2] = [
    "refs/heads/entire/checkpoints/v1",
    "refs/remotes/origin/entire/checkpoints/v1",
];

/// The records as they stand.
#[derive(Hash)]
pub struct Records {
    notes: Option<Oid>,
    checkpoints: Vec<Oid>,
}

impl Repo {
    pub fn records(&self) -> Records {
        Records {
            notes: self.resolve(GIT_AI_NOTES),
            checkpoints: Vec::from_iter(ENTIRE_BRANCHES.iter().filter_map(|it| self.resolve(it))),
        }
    }

    /// The agents' own ids of those sessions. A record that cannot be read names none.
    pub fn recorded_sessions(&self, records: &Records, commit: &Node) -> BTreeSet<String> {
        let note = (records.notes).and_then(|notes| self.note_on(notes, commit.id()));
        let mut sessions = note
            .map(|note| sessions_in_note(&String::from_utf8_lossy(&note)))
            .unwrap_or_default();
        for checkpoint in &commit.checkpoints {
            let tips = records.checkpoints.iter();
            let found = tips.filter_map(|&tip| self.sessions_in_checkpoint(tip, checkpoint));
            sessions.extend(found.flatten());
        }
        sessions
    }

    /// A note's path is the commit's id, cut into more folders as the notes grow in number.
    fn note_on(&self, notes: Oid, commit: Oid) -> Option<Vec<u8>> {
        let mut path = commit.to_string();
        (0..4).find_map(|folders| {
            if folders > 0 {
                path.insert(3 * folders - 1, '/');
            }
            self.file_at(notes, &path).ok()?
        })
    }

    fn sessions_in_checkpoint(&self, tip: Oid, checkpoint: &str) -> Option<Vec<String>> {
        if checkpoint.len() != 12 || !checkpoint.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        let folder = format!("{}/{}", &checkpoint[..2], &checkpoint[2..]);
        let tree = self.raw().find_commit(tip).ok()?.tree().ok()?;
        let listing = self
            .raw()
            .find_tree(tree.get_path(folder.as_ref()).ok()?.id())
            .ok()?;
        // Each session has a numbered folder; early checkpoints kept their only one at the top.
        let numbered = listing.iter().filter_map(|entry| {
            let number: u32 = str::from_utf8(entry.name_bytes()).ok()?.parse().ok()?;
            Some(format!("{folder}/{number}"))
        });
        let session_in = |folder: String| {
            let metadata = self.file_at(tip, folder + "/metadata.json").ok()??;
            let metadata: Value = serde_json::from_slice(&metadata).ok()?;
            Some(without_date(metadata["session_id"].as_str()?).to_owned())
        };
        Some(
            numbered
                .chain([folder.clone()])
                .filter_map(session_in)
                .collect(),
        )
    }
}

/// Early versions of Entire put the day before the agent's id.
fn without_date(id: &str) -> &str {
    match id.split_at_checked("2026-01-01-".len()) {
        Some((day, rest))
            if day
                .trim_end_matches('-')
                .parse::<jiff::civil::Date>()
                .is_ok() =>
        {
            rest
        }
        _ => id,
    }
}

/// A note lists keys under the files that they wrote, then `---`, then what the keys stand for.
fn sessions_in_note(note: &str) -> BTreeSet<String> {
    let mut lines = note.lines();
    let listing: Vec<&str> = lines
        .by_ref()
        .take_while(|line| line.trim_end() != "---")
        .collect();
    let legend: Value = serde_json::from_str(&lines.collect::<String>()).unwrap_or_default();
    let entries = listing.iter().filter(|line| line.starts_with(' '));
    let keys = entries.filter_map(|line| line.trim_start().split([' ', ':']).next());
    let session = |key: &str| {
        let table = if key.starts_with("s_") {
            "sessions"
        } else {
            "prompts"
        };
        Some(legend[table][key]["agent_id"]["id"].as_str()?.to_owned())
    };
    keys.filter_map(session).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_names_only_the_sessions_that_wrote_lines() {
        let note = r#""my file.py"
  s_aa::t_bb 1-4,9
  h_cc 5
  1234567 6
---
{"prompts": {"1234567": {"agent_id": {"id": "old"}}},
 "sessions": {"s_aa": {"agent_id": {"id": "new"}}, "s_dd": {"agent_id": {"id": "idle"}}}}"#;
        assert_eq!(Vec::from_iter(sessions_in_note(note)), ["new", "old"]);
        assert!(sessions_in_note("a.py\n  s_aa 1\n---\n[").is_empty());
    }
}
