//! Settles how likely each link is, and splits the sessions' cost accordingly.
//!
//! A person's ruling outranks a vendor's answer, and an answer outranks the link's own figure.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::questions::{self, Fallback};
use crate::analysis::{SessionKey, Snapshot};
use crate::ledger::State;
use crate::link::{self, Attribution, Link, Rewrite, Weighed};
use crate::points::{self, Point, Verdict};

/// A link, and what is believed of it.
#[derive(Debug, Clone)]
pub struct Weight<'a> {
    pub link: &'a Link,
    pub p: f64,
    pub ruled: bool,
}

impl Weight<'_> {
    pub fn counts(&self) -> bool {
        self.p >= link::ACCEPTED_FROM
    }

    pub fn is_unsure(&self) -> bool {
        Verdict::of(self.p) == Verdict::Unsure
    }
}

/// The loaded links and rewrites, ready to split any set of sessions.
pub struct SettledLinks<'a> {
    pub weights: Vec<Weight<'a>>,
    rewrites: Vec<&'a Rewrite>,
}

impl<'a> SettledLinks<'a> {
    pub fn new(state: &'a State, fallback: &Fallback) -> Self {
        // Vendor `local` repeats the link's own figure, so only another's is worth looking up.
        let answered = (state.answers.values().chain(&fallback.unsaved))
            .any(|answer| answer.point == Point::CommitLink && answer.vendor != points::LOCAL);
        let weigh = |link: &'a Link| {
            let answer = answered.then(|| fallback.answer(state, &questions::about_link(link)));
            let answer = answer.flatten().filter(|it| it.vendor != points::LOCAL);
            let p = answer.and_then(|answer| answer.p_yes());
            Weight {
                link,
                p: p.unwrap_or(link.p),
                ruled: false,
            }
        };
        let mut settled = Self {
            weights: state.links.values().map(weigh).collect(),
            rewrites: state.rewrites.values().collect(),
        };
        settled.apply_rulings(state);
        settled
    }

    /// Follows commits through these rewrites in place of the loaded ones.
    #[must_use]
    pub fn with_rewrites(self, rewrites: &'a [Rewrite]) -> Self {
        let rewrites = rewrites.iter().collect();
        Self { rewrites, ..self }
    }

    /// `Share::link` in the result is an index into `weights`.
    pub fn attribute(&self, sessions: &[&Snapshot]) -> Attribution {
        self.attribute_if(sessions, |weight| weight.p)
    }

    /// The split if each link had the probability that `p` gives it.
    pub fn attribute_if(&self, sessions: &[&Snapshot], p: impl Fn(&Weight) -> f64) -> Attribution {
        link::attribute(sessions, &self.weighed(p), &self.rewrites)
    }

    /// Like `attribute`, with only `Work::figures`.
    pub fn attribute_figures(&self, sessions: &[&Snapshot]) -> Attribution {
        let links = self.weighed(|weight| weight.p);
        link::attribute_as(sessions, &links, &self.rewrites, |it| {
            Cow::Owned(it.figures())
        })
    }

    fn weighed(&self, p: impl Fn(&Weight) -> f64) -> Vec<Weighed<'a>> {
        let weighed = |weight: &Weight<'a>| Weighed {
            link: weight.link,
            p: p(weight),
            ruled: weight.ruled,
        };
        self.weights.iter().map(weighed).collect()
    }

    /// A ruling on one commit covers its copies, or a rebase would undo it.
    fn apply_rulings(&mut self, state: &State) {
        let mut ruled: BTreeMap<&SessionKey, HashMap<&str, bool>> = BTreeMap::new();
        for Weight { link, .. } in &self.weights {
            if let Some(ruling) = state.link_ruling(link) {
                let of_session = ruled.entry(&link.session).or_default();
                of_session.insert(&link.commit.sha, ruling.accepts_link());
            }
        }
        if ruled.is_empty() {
            return;
        }
        let sessions: Vec<_> = ruled
            .keys()
            .filter_map(|key| state.sessions.get(&key.to_string()))
            .collect();
        let copies = self.attribute_if(&sessions, |_| 1.0);
        let copies_of: HashMap<&str, _> = (copies.changes.iter())
            .flat_map(|change| {
                change
                    .commits
                    .iter()
                    .map(|keys| (keys.sha.as_str(), &change.commits))
            })
            .collect();
        for weight in &mut self.weights {
            let Some(rulings) = ruled.get(&weight.link.session) else {
                continue;
            };
            let sha = weight.link.commit.sha.as_str();
            let copies = copies_of.get(sha).into_iter().copied().flatten();
            let mut shas = [sha]
                .into_iter()
                .chain(copies.map(|keys| keys.sha.as_str()));
            if let Some(&accepted) = shas.find_map(|sha| rulings.get(sha)) {
                weight.p = f64::from(u8::from(accepted));
                weight.ruled = true;
            }
        }
    }
}
