//! Turns each way of describing an edit into fingerprints of the lines added and removed.

use std::collections::HashMap;

use super::json::Json;
use super::log::Change;
use crate::usage::fingerprint;

fn fingerprints(text: &str) -> impl Iterator<Item = u64> {
    text.lines()
        .filter_map(|line| fingerprint::line(line.as_bytes()))
}

impl Change {
    pub fn to(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }

    pub fn written(path: Json, content: Json) -> Self {
        Self::replaced(path, [(Json::default(), content)])
    }

    /// From pairs of old and new text. A line on both sides is only context.
    pub fn replaced<'a>(path: Json, pairs: impl IntoIterator<Item = (Json<'a>, Json<'a>)>) -> Self {
        let mut change = Self::to(&path.text());
        for (old, new) in pairs {
            let old: Vec<u64> = fingerprints(&old.text()).collect();
            let mut unmatched: HashMap<u64, usize> = HashMap::new();
            for &line in &old {
                *unmatched.entry(line).or_default() += 1;
            }
            let mut take = |line: &u64| {
                let left = unmatched.get_mut(line).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_some()
            };
            change
                .added
                .extend(fingerprints(&new.text()).filter(|line| !take(line)));
            change.removed.extend(old.into_iter().filter(take));
        }
        change
    }

    /// Takes in a line of a diff's body.
    pub fn diff_line(&mut self, line: &str) {
        match line.as_bytes() {
            [b'+', text @ ..] => self.added.extend(fingerprint::line(text)),
            [b'-', text @ ..] => self.removed.extend(fingerprint::line(text)),
            _ => {}
        }
    }
}

/// The files in an `apply_patch` text, which may lie inside a longer command.
pub fn in_patch(text: &str) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut inside = false;
    for line in text.lines() {
        let heading = line
            .strip_prefix("*** ")
            .map(|it| it.split_once(": ").unwrap_or((it, "")));
        match (heading, changes.last_mut().filter(|_| inside)) {
            (Some(("Add File" | "Update File" | "Delete File", path)), _) => {
                changes.push(Change::to(path.trim()));
                inside = true;
            }
            (Some(("Move to", path)), Some(change)) => path.trim().clone_into(&mut change.path),
            (Some((heading, _)), _) if heading.starts_with("End Patch") => inside = false,
            (None, Some(change)) => change.diff_line(line),
            _ => {}
        }
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::super::json::Parser;
    use super::*;

    fn lines(text: &str) -> Vec<u64> {
        fingerprints(text).collect()
    }

    #[test]
    fn lines_on_both_sides_of_a_replacement_are_context() {
        let mut parser = Parser::default();
        let edit =
            r#"{"old": "kept line\nremoved line", "new": "kept line\nkept line\nadded line"}"#;
        let edit = parser.parse(edit).unwrap();
        let change = Change::replaced(Json::default(), [(edit.get("old"), edit.get("new"))]);
        assert_eq!(change.added, lines("kept line\nadded line"));
        assert_eq!(change.removed, lines("removed line"));
    }

    #[test]
    fn a_patch_ends_where_its_command_goes_on() {
        let changes = in_patch(
            "apply_patch <<END\n\
             *** Begin Patch\n\
             *** Update File: a.py\n\
             *** Move to: b.py\n\
             @@\n context line\n\
             -removed line\n\
             +added line\n\
             *** Delete File: c.py\n\
             *** End Patch\n\
             END\n\
             --not-a-removed-line",
        );
        let moved = Change {
            path: "b.py".into(),
            added: lines("added line"),
            removed: lines("removed line"),
        };
        assert_eq!(changes, [moved, Change::to("c.py")]);
    }
}
