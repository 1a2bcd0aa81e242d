//! Asks about links that could go either way, where enough money hangs on them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;

use super::{Asked, Asking, Numbers, options};
use crate::analysis::SessionKey;
use crate::ledger::{State, Topic};
use crate::link::CommitKeys;
use crate::query::{Report, UnsureLink};
use crate::report::words::{short_session, short_sha};
use crate::text;
use crate::usage::Usd;

/// Nearer to even than this, the evidence recommends nothing.
const LEAN: f64 = 0.1;

impl Asking<'_> {
    /// One question for each session, the `most` with most at stake.
    pub fn about_links(&mut self, report: &Report, most: usize, floor: Usd) -> Vec<Asked> {
        let mut by_session: BTreeMap<&SessionKey, Vec<&UnsureLink>> = BTreeMap::new();
        for unsure in &report.unsure_links {
            let links = by_session.entry(&unsure.link.session).or_default();
            if links.len() < Topic::MAX_COMMITS {
                links.push(unsure);
            }
        }
        let mut groups: Vec<_> = by_session
            .into_values()
            .filter(|links| at_stake(links) >= floor)
            .collect();
        groups.sort_by_key(|links| Reverse(at_stake(links)));
        groups.truncate(most);
        let ask = |mut links: Vec<&UnsureLink>| {
            links.sort_by_key(|unsure| {
                (
                    unsure.link.commit.authored,
                    unsure.link.commit.patch_id.clone(),
                )
            });
            let (number, topic) = number(self.state, &links, self.numbers, self.today);
            word(number, &topic, &links, self)
        };
        groups.into_iter().map(ask).collect()
    }
}

fn at_stake(links: &[&UnsureLink]) -> Usd {
    links.iter().map(|unsure| unsure.at_stake).sum()
}

/// A question outlives a force push: it keeps its number for the copies of its commits.
fn number(
    state: &State,
    links: &[&UnsureLink],
    numbers: &mut Numbers,
    today: Date,
) -> (u32, Topic) {
    let session = &links[0].link.session;
    let commits: Vec<CommitKeys> = links
        .iter()
        .map(|unsure| unsure.link.commit.clone())
        .collect();
    let is_copy = |(old, new): (&CommitKeys, &CommitKeys)| {
        let alike = old.author_key == new.author_key
            || old.patch_id.is_some() && old.patch_id == new.patch_id;
        old.sha == new.sha || alike && commits.iter().all(|commit| commit.sha != old.sha)
    };
    let earlier = numbers.topics().find(|(_, topic)| match topic {
        Topic::Link {
            session: asked,
            commits: old,
        } => {
            // If it is answered and these links are still unsure, they were no copies.
            let is_open = || {
                options::subjects(topic)
                    .iter()
                    .all(|s| state.active_ruling(&s.key()).is_none())
            };
            asked == session
                && old.len() == commits.len()
                && old.iter().zip(&commits).all(is_copy)
                && is_open()
        }
        _ => false,
    });
    let earlier = earlier.map(|(number, topic)| (number, topic.clone()));
    earlier.unwrap_or_else(|| {
        let topic = Topic::Link {
            session: session.clone(),
            commits,
        };
        (numbers.assign(&topic, today), topic)
    })
}

fn word(number: u32, topic: &Topic, links: &[&UnsureLink], asking: &Asking) -> Asked {
    let Asking { repo, escape, .. } = *asking;
    // A hash alone tells nobody which commit is meant.
    let named = |unsure: &UnsureLink| {
        let commit = repo.commit_by_id(&unsure.sha);
        let subject = commit
            .as_ref()
            .and_then(git2::Commit::summary_bytes)
            .map(String::from_utf8_lossy);
        let quoted =
            subject.map(|subject| format!(" \"{}\"", escape(&text::shorten(&subject, 50))));
        format!("{}{}", short_sha(&unsure.sha), quoted.unwrap_or_default())
    };
    let link = &links[0].link;
    let session = format!(
        "{} session {} of {}",
        link.session.agent,
        escape(short_session(&link.session.id)),
        link.session_day
    );
    let stake = at_stake(links);
    let [only] = links else {
        let effect = |unsure: &&UnsureLink| {
            format!(
                "It carries {}. The session {}",
                unsure.at_stake,
                evidence(unsure)
            )
        };
        let effects = links
            .iter()
            .map(effect)
            .chain(["None of them carries any of it".into()]);
        let question = "Which of these commits did this session write?".into();
        let mut asked = Asked::new(number, topic, question, effects.collect());
        for (offer, unsure) in asked.options.iter_mut().zip(links) {
            offer.approach = named(unsure);
        }
        asked.facts = format!("The {session} may be behind any of them. {stake} is at stake.");
        asked.reason = "the evidence does not tell these commits apart.".into();
        return asked;
    };
    let sha = short_sha(&only.sha);
    let effects = vec![
        format!("{sha} carries the {stake}"),
        format!("{sha} carries none of it"),
    ];
    let leans = (only.p - 0.5).abs() >= LEAN;
    Asked {
        facts: format!("The {session} {}. {stake} is at stake.", evidence(only)),
        recommended: leans.then_some(if only.p > 0.5 { 'A' } else { 'B' }),
        reason: format!(
            "the evidence gives the link a chance of {:.0}%.",
            only.p * 100.0
        ),
        ..Asked::new(
            number,
            topic,
            format!("Did this session write {}?", named(only)),
            effects,
        )
    }
}

fn evidence(unsure: &UnsureLink) -> String {
    let evidence = &unsure.link.evidence;
    if evidence.session_totals.is_some() || evidence.given.is_some() {
        return "ran at about that time, but left no transcript to compare".into();
    }
    format!(
        "edited {} of the commit's {}, {} earlier, and wrote {} of its {}",
        evidence.files_from_session,
        text::count(evidence.files, "file"),
        text::count(evidence.minutes_to_commit, "minute"),
        evidence.lines_from_session,
        text::count(evidence.lines, "distinctive line"),
    )
}
