//! The one result that the line, the text, the JSON and the guard all use.

use std::fmt;
use std::ops::{Add, AddAssign};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::analysis::{Outlook, SessionKey, Work};
use crate::usage::{Prices, Request, SourceId, Usd};

/// A session that has been idle for longer is taken to be over.
pub const OVER_AFTER: SignedDuration = SignedDuration::from_hours(12);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Status {
    pub session: Option<SessionStatus>,
    pub branch: Option<BranchStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SessionStatus {
    pub key: SessionKey,
    pub cost: Amount,
    pub last_active: Timestamp,
    /// It has set a timer, so a prompt may come with nobody there.
    pub prompts_itself: bool,
    pub outlook: Option<Outlook>,
    /// The largest parts of its context, in tokens.
    pub sources: Vec<(SourceId, u64)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BranchStatus {
    /// `None` on a detached head.
    pub name: Option<String>,
    /// It is the default branch, so it will be no pull request.
    pub is_default: bool,
    /// Those that the default branch lacks.
    pub commits: usize,
    pub committed: Amount,
    pub uncommitted: Amount,
    /// Sessions on it that have nothing left to commit. Like a report, its cost leaves them out.
    pub related: Usd,
    pub usual: Option<Usual>,
    pub limit: Option<Usd>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Usual {
    pub usd: Usd,
    /// Such as "the usual PR".
    pub title: String,
}

/// A cost that may be known only in part.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    pub usd: Usd,
    /// What models with no price probably cost.
    pub estimated: Usd,
    /// Some of the work has no price, or no recorded session.
    pub is_partial: bool,
}

impl BranchStatus {
    pub fn cost(&self) -> Amount {
        self.committed + self.uncommitted
    }

    /// The limit, if the guardrail would find the branch over it.
    pub fn passed_limit(&self) -> Option<Usd> {
        self.limit.filter(|&limit| self.cost().probable() > limit)
    }
}

impl Amount {
    pub fn of_work(work: &Work) -> Self {
        Self {
            usd: work.usd(),
            estimated: work.estimated,
            is_partial: work.unpriced_requests > 0,
        }
    }

    pub fn of_request(request: &Request, prices: &Prices) -> Self {
        let is_partial = request.rates.is_none();
        let sibling = is_partial.then(|| prices.sibling(&request.model)).flatten();
        let context = request.context_size();
        let charge = sibling.map(|(_, it)| it.charge(&request.tokens, context, request.extras));
        Self {
            usd: request.cost.total(),
            estimated: charge.map_or(Usd::ZERO, |(_, cost)| cost.total()),
            is_partial,
        }
    }

    /// What it holds over `earlier`.
    pub fn beyond(self, earlier: Self) -> Self {
        Self {
            usd: (self.usd - earlier.usd).max(Usd::ZERO),
            estimated: (self.estimated - earlier.estimated).max(Usd::ZERO),
            ..self
        }
    }

    pub fn probable(self) -> Usd {
        self.usd + self.estimated
    }

    /// `None` where zero would pass for a cost.
    pub fn known(self) -> Option<Usd> {
        (!self.usd.is_zero() || !self.is_partial).then_some(self.usd)
    }
}

impl Add for Amount {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            usd: self.usd + other.usd,
            estimated: self.estimated + other.estimated,
            is_partial: self.is_partial || other.is_partial,
        }
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

/// `$4.21`; `~$4.21` with an estimate in it; `$4.21+` if a part is unknown; or `unknown`.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.known() {
            _ if !self.estimated.is_zero() => write!(f, "~{}", self.probable()),
            Some(usd) if self.is_partial => write!(f, "{usd}+"),
            Some(usd) => write!(f, "{usd}"),
            None => f.write_str("unknown"),
        }
    }
}
