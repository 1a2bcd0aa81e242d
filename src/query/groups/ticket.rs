//! Cost by ticket: a key such as `ENT-221` in a branch's name or a commit's message.

use std::collections::{BTreeSet, HashSet};

use regex::{Regex, RegexBuilder};

use super::{Grouping, Tally};
use crate::error::{Error, Result};
use crate::query::{CommitCost, Query, Report};

pub const GROUPING: Grouping = Grouping {
    key: "ticket",
    noun: "ticket",
    is_time: false,
    tally,
};

const USUAL_PATTERN: &str = r"[a-z][a-z0-9]{1,9}-[0-9]{1,7}";
/// These stand before a number in the names of standards, models and steps.
const NOT_PROJECTS: &str = "AES CLAUDE CRC CVE CWE ECMA GEMINI GPT HAIKU HTTP ISO LATIN NODE OPUS \
                            PART PATCH PEP PHASE PR PYTHON RFC ROUND SHA SONNET STEP TOP UTC UTF X86";

fn tally(query: &Query, report: &Report, tally: &mut Tally) -> Result<()> {
    let texts = Vec::from_iter(report.commits.iter().map(|commit| texts(query, commit)));
    let pattern = query.config.report.ticket_pattern.as_deref();
    let finder = Finder::new(pattern, texts.iter().flatten())?;
    for (commit, texts) in report.commits.iter().zip(&texts) {
        let mut found = texts
            .iter()
            .enumerate()
            .map(|(place, text)| finder.keys(text, place < BODY));
        let keys = found.find(|keys| !keys.is_empty());
        let keys = keys.unwrap_or_else(|| ["(no ticket)".into()].into());
        tally.add_commit(commit, &Vec::from_iter(keys.iter().map(|key| (key, 1))));
    }
    tally.add_uncommitted(report);
    Ok(())
}

/// The place of the whole message among a commit's `texts`.
const BODY: usize = 3;

/// The places to look for a key, best first. The first that has any decides.
fn texts(query: &Query, commit: &CommitCost) -> [String; BODY + 1] {
    let stored = commit.stored_in(query.repo);
    let message = stored.map(|it| String::from_utf8_lossy(it.message_bytes()).into_owned());
    let places = [
        commit.subject.clone(),
        commit.branch.clone(),
        commit.pull_title.clone(),
        message,
    ];
    places.map(Option::unwrap_or_default)
}

struct Finder {
    pattern: Regex,
    /// The prefixes that someone wrote in capitals. A team's own pattern needs none.
    projects: Option<HashSet<String>>,
}

impl Finder {
    fn new<'a>(pattern: Option<&str>, texts: impl Iterator<Item = &'a String>) -> Result<Self> {
        let mut builder = RegexBuilder::new(pattern.unwrap_or(USUAL_PATTERN));
        let regex = builder.case_insensitive(true).build().map_err(|cause| {
            let cause = cause.to_string();
            Error::new("config.invalid", cause.lines().last().unwrap_or_default())
                .at("report.ticket_pattern")
                .with_hint(r"write a regular expression, such as 'ENT-\d+'")
        })?;
        let projects = pattern.is_none().then(|| {
            let keys = texts.flat_map(|text| regex.find_iter(text));
            let projects = keys.filter_map(|key| Some(key.as_str().split_once('-')?.0));
            projects
                .filter(|it| *it == it.to_uppercase())
                .map(str::to_owned)
                .collect()
        });
        Ok(Self {
            pattern: regex,
            projects,
        })
    }

    /// Prose has many words like `retry-2`, so a key in small letters needs more to go on: a known
    /// project, or a place in a title with a number of two digits or at its start.
    fn keys(&self, text: &str, is_title: bool) -> BTreeSet<String> {
        let is_key = |found: &regex::Match| {
            let Some(projects) = &self.projects else {
                return !found.is_empty();
            };
            let key = found.as_str().to_uppercase();
            let (project, number) = key.split_once('-').unwrap_or_default();
            let before = text[..found.start()].chars().next_back();
            let after = &text[found.end()..];
            let is_version = after.strip_prefix(['.', '-']).is_some_and(|rest| {
                let next = rest.split(|it: char| !it.is_alphanumeric()).next();
                next.is_some_and(|next| next.parse::<u64>().is_ok())
            });
            let is_first = before.is_none_or(|before| "/[(".contains(before));
            !before.is_some_and(char::is_alphanumeric)
                && !after.starts_with(char::is_alphanumeric)
                && !is_version
                && !NOT_PROJECTS.split(' ').any(|word| word == project)
                && (projects.contains(project) || is_title && (is_first || number.len() > 1))
        };
        let found = self.pattern.find_iter(text).filter(is_key);
        found.map(|key| key.as_str().to_uppercase()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_told_from_versions_and_standards() {
        let finder = Finder::new(None, ["Close ENT-1".to_owned()].iter()).unwrap();
        for (text, is_title, expected) in [
            ("ann/ent-221-tax", true, "ENT-221"),
            ("feature/ops-7_retry", true, "OPS-7"),
            ("Fix tax (Pay-42), ENT-3.", true, "ENT-3 PAY-42"),
            ("See ent-9 and line-40", false, "ENT-9"),
            (
                "UTF-8, sha-256, bump-1.2.3, notes-2026-03-02, try retry-2",
                true,
                "",
            ),
        ] {
            assert_eq!(
                Vec::from_iter(finder.keys(text, is_title)).join(" "),
                expected
            );
        }
        let own = Finder::new(Some(r"#\d+"), [].iter()).unwrap();
        assert_eq!(Vec::from_iter(own.keys("ENT-1 for #12", false)), ["#12"]);
        assert!(Finder::new(Some("("), [].iter()).is_err());
    }
}
