//! Sessions, their later days, and their retraction.

use std::collections::BTreeSet;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plausible;
use crate::analysis::{SessionKey, Snapshot, Source};
use crate::ledger::{Fact, Partition};
use crate::usage::day_of;

impl Fact for Snapshot {
    const KIND: &'static str = "session";
    // New commits cut the same records into more segments, and prices change.
    const REVISABLE: bool = true;
    type Rank = (Source, u64, u32);

    fn key(&self) -> String {
        self.session.to_string()
    }

    fn partition(&self) -> Partition {
        let whole = self.coverage.part_of.as_ref();
        Partition::Day(whole.map_or(self.day(), |whole| whole.day))
    }

    fn rank(&self) -> Self::Rank {
        (self.source, self.records, self.parser)
    }

    fn is_plausible(&self) -> bool {
        let names = (self
            .models
            .keys()
            .chain(self.tools.keys())
            .chain(self.mcp.keys()))
        .chain(self.user.iter().chain([&self.prices]));
        let counts = [self.records, self.errors, self.retries].into_iter();
        let mut counts = counts
            .chain(self.tools.values().copied())
            .chain(self.mcp.values().flat_map(|used| [used.calls, used.errors]))
            .chain(self.models.values().map(|used| used.requests));
        self.start <= self.end
            && plausible::time(self.end)
            && self.active_minutes >= 0.0
            && plausible::count(self.active_minutes as u64)
            && names.map(String::as_str).all(plausible::name)
            && counts.all(plausible::count)
            && (self.models.values())
                .all(|used| plausible::tokens(&used.tokens) && used.usd.is_none_or(plausible::cost))
            && (self.segments.iter())
                .all(|segment| plausible::time(segment.end) && plausible::work(&segment.work))
            && (self.segments.iter().flat_map(|segment| &segment.unpriced)).all(|used| {
                plausible::name(&used.model)
                    && plausible::tokens(&used.tokens)
                    && plausible::count(used.requests.max(used.extras.web_searches))
            })
            && (self.observed.iter().flat_map(|observed| observed.amounts()))
                .all(|(name, usd)| plausible::name(name) && plausible::cost(usd.abs()))
            && plausible::cost(self.usd())
            && (self.part_of()).is_none_or(|whole| self.key().starts_with(&(whole + "+")))
            && plausible::sources(self)
    }

    fn unpack(&mut self) {
        self.unpack_sources();
        self.segments.shrink_to_fit();
    }

    fn session(&self) -> Option<&SessionKey> {
        let whole = self.coverage.part_of.as_ref();
        Some(whole.map_or(&self.session, |whole| &whole.session))
    }

    fn part_of(&self) -> Option<String> {
        Some(self.coverage.part_of.as_ref()?.session.to_string())
    }

    /// Two machines that go on from copies of a transcript write rows with one key. A row of
    /// another parser is no such sign, since a parser may rightly drop requests.
    fn adds_to(&self, winner: &Self) -> bool {
        self.parser == winner.parser && self.coverage.requests.exceeds(&winner.coverage.requests)
    }

    fn join(&self, parts: &[&Self], outranked: &[&Self]) -> Option<Self> {
        Some(self.joined(parts, outranked))
    }
}

/// Says that a session also worked on a later day than the one under which it is filed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Continued {
    pub session: SessionKey,
    /// The day under which the session is filed.
    #[schemars(with = "String")]
    pub session_day: Date,
    #[schemars(with = "String")]
    pub day: Date,
}

impl Continued {
    pub fn all_of(session: &Snapshot) -> impl Iterator<Item = Self> {
        let whole = session.coverage.part_of.as_ref();
        let key = whole.map_or(&session.session, |whole| &whole.session);
        let session_day = whole.map_or(session.day(), |whole| whole.day);
        let days = session.segments.iter().map(|segment| day_of(segment.end));
        let later: BTreeSet<Date> = days.filter(|&day| day > session_day).collect();
        later.into_iter().map(move |day| Self {
            session: key.clone(),
            session_day,
            day,
        })
    }
}

impl Fact for Continued {
    const KIND: &'static str = "continued";
    const REVISABLE: bool = true;
    type Rank = ();

    fn key(&self) -> String {
        format!("{}/{}", self.session, self.day)
    }

    fn partition(&self) -> Partition {
        Partition::Day(self.day)
    }

    fn rank(&self) {}

    fn is_plausible(&self) -> bool {
        plausible::day(self.session_day)
    }

    fn session(&self) -> Option<&SessionKey> {
        Some(&self.session)
    }
}

/// Hides a session and its links from every report, for good.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Retract {
    pub session: SessionKey,
    /// The day under which the session is filed.
    #[schemars(with = "String")]
    pub day: Date,
}

impl Fact for Retract {
    const KIND: &'static str = "retract";
    const REVISABLE: bool = false;
    type Rank = ();

    fn key(&self) -> String {
        self.session.to_string()
    }

    fn partition(&self) -> Partition {
        Partition::Day(self.day)
    }

    fn rank(&self) {}

    fn is_plausible(&self) -> bool {
        true
    }
}
