//! Says which requests a snapshot counts, so that several snapshots of one session can be joined
//! with no request lost or counted twice.

use std::collections::HashSet;
use std::fmt;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Segment, SessionKey, Snapshot};
use crate::usage::{Request, RequestKind, Session, apportion};

const ID_BYTES: usize = 8;
/// Starts the id of what a running total holds beyond the requests that were written down.
const REMAINDER: u8 = b'~';

/// Tells a request from the others of its session.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId([u8; ID_BYTES]);

impl RequestId {
    pub fn of(request: &Request) -> Self {
        let mut digits = [0; ID_BYTES];
        hex::encode_to_slice((request.id as u32).to_be_bytes(), &mut digits)
            .expect("four bytes make eight digits");
        if request.kind == RequestKind::Remainder {
            digits[0] = REMAINDER;
        }
        Self(digits)
    }

    pub fn is_remainder(self) -> bool {
        self.0[0] == REMAINDER
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

/// Request ids, eight characters each, with nothing between them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RequestIds(String);

impl RequestIds {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = RequestId> + ExactSizeIterator {
        self.0
            .as_bytes()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(RequestId)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this list has an id that `other` lacks.
    pub fn exceeds(&self, other: &Self) -> bool {
        // A session that merely grew is the usual case, and needs no set.
        !other.0.starts_with(&self.0) && {
            let known: HashSet<RequestId> = other.iter().collect();
            self.iter().any(|id| !known.contains(&id))
        }
    }
}

impl FromIterator<RequestId> for RequestIds {
    fn from_iter<I: IntoIterator<Item = RequestId>>(ids: I) -> Self {
        let bytes = ids.into_iter().flat_map(|id| id.0);
        Self(bytes.map(char::from).collect())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Coverage {
    /// The requests that the row counts, in the order of its segments.
    pub requests: RequestIds,
    /// Requests that another repository counts, or that better records have replaced.
    #[serde(skip_serializing_if = "RequestIds::is_empty")]
    pub given_up: RequestIds,
    /// Present on every row of a session but its first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part_of: Option<PartOf>,
    /// A request stands for a running total, which fuller records may replace.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_provisional: bool,
    /// Joining had to estimate how much of a segment two rows share.
    #[serde(skip)]
    pub is_estimated: bool,
}

impl Coverage {
    pub(super) fn of(session: &Session) -> Self {
        Self {
            requests: session.requests.iter().map(RequestId::of).collect(),
            is_provisional: session.is_provisional,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// The session that a further row adds to. The row's own id is that session's, a `+` and a hash,
/// so a reader that ignores this field still gets the right total.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PartOf {
    pub session: SessionKey,
    /// The day under which all the session's rows are filed.
    #[schemars(with = "String")]
    pub day: Date,
}

impl Snapshot {
    /// The whole session, from its first row, its further `parts`, and rows that those outrank.
    pub fn joined(&self, parts: &[&Self], outranked: &[&Self]) -> Self {
        let mut whole = self.clone();
        let mut counted: HashSet<RequestId> = self.coverage.requests.iter().collect();
        let mut given_up: HashSet<RequestId> = self.coverage.given_up.iter().collect();
        let mut is_estimated = false;
        // A row that lists no requests is taken to count all of them up to its end.
        let counted_until = self.lists_no_requests().then_some(self.end);
        for (index, other) in parts.iter().chain(outranked).enumerate() {
            let is_outranked = index >= parts.len();
            let is_later = !is_outranked && other.start > whole.end;
            let is_new = |id| {
                is_later || !(counted.contains(&id) || (is_outranked && given_up.contains(&id)))
            };
            if let Some(rest) = other.only(is_new, counted_until) {
                is_estimated |= rest.coverage.is_estimated;
                whole.append(rest);
                counted.extend(other.coverage.requests.iter());
            }
            given_up.extend(other.coverage.given_up.iter());
        }
        whole.segments.sort_by_key(|segment| segment.end);
        whole.coverage = Coverage {
            is_estimated,
            ..Coverage::default()
        };
        whole
    }

    /// True of a row that the first release wrote, or that came from an analyze stage.
    pub fn lists_no_requests(&self) -> bool {
        self.coverage.requests.is_empty() && !self.segments.is_empty()
    }

    fn append(&mut self, other: Self) {
        let end = self.end.max(other.end);
        let records = self.records.max(other.records);
        *self = Self {
            session: self.session.clone(),
            end,
            records,
            ..self.continued_by(other)
        };
    }

    /// The part of this row whose requests are new and later than `after`, if there is any.
    fn only(&self, is_new: impl Fn(RequestId) -> bool, after: Option<Timestamp>) -> Option<Self> {
        let mut rest = self.clone();
        let mut ids = self.coverage.requests.iter();
        rest.segments.retain_mut(|Segment { end, work, .. }| {
            let own = ids.by_ref().take(work.requests as usize);
            let new = own.filter(|&id| is_new(id)).count() as u64;
            let is_kept = new > 0 && after.is_none_or(|after| *end > after);
            if is_kept && new < work.requests {
                *work = work.split(&[new, work.requests - new]).swap_remove(0);
                rest.coverage.is_estimated = true;
            }
            is_kept || (work.requests == 0 && self.coverage.part_of.is_some())
        });
        let kept = rest.work().requests;
        let dropped = self.work().requests.saturating_sub(kept);
        if kept > 0 && dropped > 0 {
            rest.scale_totals(kept, dropped);
        }
        (kept > 0).then_some(rest)
    }

    /// The totals are not recorded by segment, so they shrink with the number of requests.
    fn scale_totals(&mut self, kept: u64, dropped: u64) {
        let scale = |count: &mut u64| *count = apportion(*count, &[kept, dropped])[0];
        let costs = self
            .models
            .values()
            .map(|used| used.usd.unwrap_or_default());
        let weights: Vec<u64> = costs.map(|usd| (usd.dollars() * 1e6) as u64).collect();
        let shares = self.work().split(&weights);
        for (used, share) in self.models.values_mut().zip(shares) {
            scale(&mut used.requests);
            used.tokens = share.tokens;
            used.usd = used.usd.map(|_| share.usd());
        }
        self.tools.values_mut().for_each(scale);
        for used in self.mcp.values_mut() {
            scale(&mut used.calls);
            scale(&mut used.errors);
        }
        scale(&mut self.errors);
        scale(&mut self.retries);
        self.active_minutes *= kept as f64 / kept.saturating_add(dropped) as f64;
    }
}
