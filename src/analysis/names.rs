//! Names of models, tools and servers are the only text in a snapshot. A model may be named by
//! a file path or a cloud account's ARN, and an agent may invent a tool whose name is a whole
//! command, so only what looks like a plain name is kept.

use std::cmp::Reverse;
use std::collections::BTreeMap;

const OTHER: &str = "other";
const MAX_LENGTH: usize = 100;
const MAX_NAMES: usize = 64;

/// A model's own name, without the folder, provider or account that holds it.
pub fn model(id: &str) -> &str {
    let name = id.rsplit(['/', '\\']).next().unwrap_or(id);
    // Vertex writes a version after `@`, which would pass for an e-mail address.
    let name = match name.split_once('@') {
        Some((name, version)) if !version.contains('.') => name,
        _ => name,
    };
    if name.starts_with("arn:") {
        return OTHER;
    }
    plain(name)
}

pub fn plain(name: &str) -> &str {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.:[]".contains(&byte);
    if (1..=MAX_LENGTH).contains(&name.len()) && name.bytes().all(allowed) {
        name
    } else {
        OTHER
    }
}

/// Merges entries by name, and all but the heaviest names into `other`.
pub fn bounded<'a, V: Default, W: Ord>(
    entries: impl IntoIterator<Item = (&'a str, V)>,
    weight: impl Fn(&V) -> W,
    merge: impl Fn(&mut V, V),
) -> super::SmallMap<String, V> {
    let mut by_name: BTreeMap<&str, V> = BTreeMap::new();
    for (name, value) in entries {
        merge(by_name.entry(name).or_default(), value);
    }
    let mut ranked: Vec<_> = by_name.into_iter().collect();
    ranked.sort_by_key(|(_, value)| Reverse(weight(value)));
    let mut kept: BTreeMap<String, V> = BTreeMap::new();
    for (rank, (name, value)) in ranked.into_iter().enumerate() {
        let name = if rank < MAX_NAMES { name } else { OTHER };
        merge(kept.entry(name.to_owned()).or_default(), value);
    }
    kept.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_name_keeps_no_path_or_account() {
        for (id, name) in [
            ("claude-opus-4-6[1m]", "claude-opus-4-6[1m]"),
            ("claude-opus-4-5@20251101", "claude-opus-4-5"),
            ("/home/me/models/qwen3.gguf", "qwen3.gguf"),
            (r"C:\Users\me\qwen3.gguf", "qwen3.gguf"),
            (
                "arn:aws:bedrock:us-east-1:123456789012:inference-profile/a1b2",
                "a1b2",
            ),
            ("arn:aws:bedrock:us-east-1:123456789012:model", OTHER),
            ("me@example.com", OTHER),
            ("", OTHER),
        ] {
            assert_eq!(model(id), name);
        }
    }

    #[test]
    fn an_invented_tool_name_is_not_kept() {
        assert_eq!(plain("mcp__docs__search"), "mcp__docs__search");
        assert_eq!(plain("Bash(cat secrets.txt)"), OTHER);
        assert_eq!(plain(&"a".repeat(MAX_LENGTH + 1)), OTHER);
    }

    #[test]
    fn rare_names_are_merged_and_no_count_is_lost() {
        let names: Vec<String> = (1..=200).map(|n| format!("tool{n}")).collect();
        let counts = names.iter().map(String::as_str).zip(1u64..);
        let kept = bounded(counts, |&calls| calls, |sum, calls| *sum += calls);
        assert_eq!(kept.len(), MAX_NAMES + 1);
        assert_eq!(kept["tool200"], 200);
        assert_eq!(kept.values().sum::<u64>(), 200 * 201 / 2);
    }
}
