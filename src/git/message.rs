//! What a commit's message says of agents, reverts and merges.

/// The values of a trailer, wherever they stand: a squash merge moves them into the body.
pub(super) fn trailers<'a>(message: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let fields = message.lines().filter_map(|line| line.split_once(':'));
    let named = fields.filter(move |(name, _)| name.trim().eq_ignore_ascii_case(key));
    named.map(|(_, value)| value.trim())
}

pub(super) fn agent(message: &str) -> Option<&'static str> {
    crate::agents::credited(message, trailers(message, "co-authored-by"))
}

/// The ids, perhaps abbreviated, in the lines that `git revert` writes. A squash may have several.
pub(super) fn reverts(message: &str) -> impl Iterator<Item = &str> {
    message.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix("This reverts commit ")?;
        let id = rest.split(|c: char| !c.is_ascii_hexdigit()).next()?;
        (id.len() >= 7).then_some(id)
    })
}

/// The branch that a merge's subject names, as git and the common forges word it.
pub(super) fn merged_branch(subject: &str) -> Option<&str> {
    if subject.starts_with("Merge pull request ") {
        let source = subject.rsplit_once(" from ")?.1;
        return match source.split_once(" into ") {
            Some((branch, _)) => Some(branch),
            None => Some(source.split_once('/')?.1),
        };
    }
    let quoted = subject.split('\'').nth(1)?;
    if subject.starts_with("Merge remote-tracking branch ") {
        return Some(quoted.split_once('/')?.1);
    }
    subject.starts_with("Merge branch ").then_some(quoted)
}

/// The pull request that a merge or a squash merge names in its subject.
pub(super) fn pull_request(subject: &str) -> Option<u64> {
    let number = match subject.strip_prefix("Merge pull request #") {
        Some(rest) => rest.split(' ').next()?,
        None => subject.strip_suffix(')')?.rsplit_once("(#")?.1,
    };
    number.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agents_are_told_from_people_and_review_bots() {
        for (trailer, expected) in [
            (
                "Co-Authored-By: Claude Opus 4.6 <noreply@anthropic.com>",
                Some("claude-code"),
            ),
            (
                "  co-authored-by: Codex <noreply@openai.com>",
                Some("codex"),
            ),
            (
                "Co-authored-by: gemini-cli <cli@example.com>",
                Some("gemini"),
            ),
            (
                "Co-authored-by: gemini-code-assist[bot] <bot@example.com>",
                None,
            ),
            ("Co-authored-by: Claudette Pi <c@example.com>", None),
            ("Ask Claude about it", None),
        ] {
            assert_eq!(
                agent(&format!("Fix\r\n\r\n{trailer}\r\n")),
                expected,
                "{trailer}"
            );
        }
    }

    #[test]
    fn merges_name_their_branch_and_pull_request() {
        for (subject, branch, number) in [
            (
                "Merge pull request #12 from acme/fix/tax",
                Some("fix/tax"),
                Some(12),
            ),
            (
                "Merge pull request 'Tax' (#3) from fix/tax into main",
                Some("fix/tax"),
                None,
            ),
            ("Merge branch 'tax' into 'main'", Some("tax"), None),
            (
                "Merge remote-tracking branch 'origin/tax'",
                Some("tax"),
                None,
            ),
            ("Fix the 'tax' (#7)", None, Some(7)),
        ] {
            assert_eq!(
                (merged_branch(subject), pull_request(subject)),
                (branch, number)
            );
        }
    }

    #[test]
    fn a_revert_names_its_target() {
        let message = "Revert\n\n\
            This reverts commit 1a2b3c4d, reversing\n\
            This reverts commit abc.\n  This reverts commit 00ff00ff.";
        assert_eq!(Vec::from_iter(reverts(message)), ["1a2b3c4d", "00ff00ff"]);
    }
}
