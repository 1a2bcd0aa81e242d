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
