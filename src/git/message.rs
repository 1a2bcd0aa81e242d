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

/// The same from a whole message, also as Gitea, Bitbucket and GitLab word it.
pub(super) fn landed_pull(message: &str) -> Option<u64> {
    let subject = message.lines().next()?.trim();
    let number_after = |text: &str, marker| {
        let (_, rest) = text.rsplit_once(marker)?;
        rest.split([')', '\n', '\r']).next()?.parse().ok()
    };
    let gitea = subject.strip_prefix("Merge pull request '");
    let gitlab = message.rsplit_once("\nSee merge request ");
    pull_request(subject)
        .or_else(|| number_after(gitea?, "' (#"))
        .or_else(|| number_after(subject, "(pull request #"))
        .or_else(|| number_after(gitlab?.1, "!"))
}

/// A squash has its pull request's title as its subject, and a merge has it in its body.
pub(super) fn pull_title(message: &str) -> Option<&str> {
    let mut lines = message
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let subject = lines.next()?;
    match subject.strip_prefix("Merge pull request '") {
        Some(rest) => Some(rest.rsplit_once("' (#")?.0),
        None if subject.ends_with(')') && subject.contains(" (#") => {
            Some(subject.rsplit_once(" (#")?.0)
        }
        None => lines.next(),
    }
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
    fn each_forge_names_its_pull_request_and_title() {
        for message in [
            "Merge pull request #7 from acme/tax\r\n\r\nAdd tax\r\n",
            "Add tax (#7)\n\n* Fix (#3)",
            "Merge pull request 'Add tax' (#7) from tax into main",
            "Merged in tax (pull request #7)\n\nAdd tax",
            "Merge branch 'tax' into 'main'\n\nAdd tax\n\nSee merge request acme/shop!7\n",
        ] {
            assert_eq!(landed_pull(message), Some(7), "{message}");
            assert_eq!(pull_title(message), Some("Add tax"), "{message}");
        }
        assert_eq!(landed_pull("Fix #7 (for good)"), None);
    }

    #[test]
    fn a_revert_names_its_target() {
        let message = "Revert\n\n\
            This reverts commit 1a2b3c4d, reversing\n\
            This reverts commit abc.\n  This reverts commit 00ff00ff.";
        assert_eq!(Vec::from_iter(reverts(message)), ["1a2b3c4d", "00ff00ff"]);
    }
}
