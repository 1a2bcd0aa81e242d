//! How many calls a run may still make, and what those it made have cost.
//!
//! Calls are taken before they are sent, so that requests in flight can never overdraw it.

use std::fmt;
use std::ops::AddAssign;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::SetOnce;

use crate::error::Error;
use crate::text;

pub const DEFAULT_MAX_CALLS: u64 = 1000;

#[derive(Debug)]
pub struct Budget {
    left: Arc<AtomicU64>,
    /// With no remote vendor on the ladder, the cap is on the embedded one.
    caps_embedded: bool,
    stopped: SetOnce<Error>,
    spent: Mutex<Spent>,
}

impl Budget {
    pub(super) fn new(max_calls: Option<u64>, has_remote: bool) -> Self {
        let default = if has_remote {
            DEFAULT_MAX_CALLS
        } else {
            u64::MAX
        };
        Self {
            left: Arc::new(max_calls.unwrap_or(default).into()),
            caps_embedded: !has_remote,
            stopped: SetOnce::new(),
            spent: Mutex::default(),
        }
    }

    /// Draws on the same calls, but keeps its own account, and is stopped only by its own failures.
    pub fn share(&self) -> Self {
        Self {
            left: Arc::clone(&self.left),
            caps_embedded: self.caps_embedded,
            stopped: SetOnce::new(),
            spent: Mutex::default(),
        }
    }

    /// A copy whose spending leaves this budget alone.
    pub(super) fn trial(&self) -> Self {
        let left = Arc::new(self.left.load(Relaxed).into());
        let stopped = self.stopped.clone();
        Self {
            left,
            stopped,
            ..self.share()
        }
    }

    pub(super) fn take(&self, calls: u64) -> bool {
        !self.is_stopped()
            && (self
                .left
                .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(calls)))
            .is_ok()
    }

    pub(super) fn take_embedded(&self) -> bool {
        !self.caps_embedded || self.take(1)
    }

    /// Returns calls that were taken and never sent.
    pub(super) fn refund(&self, calls: u64) {
        self.left.fetch_add(calls, Relaxed);
    }

    pub fn spent(&self) -> Spent {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn book(&self, more: Spent) {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner) += more;
    }

    /// After a final error, nothing new starts.
    pub(super) fn stop(&self, cause: &Error) {
        // Only the first cause is kept: the later ones follow from it.
        let _ = self.stopped.set(cause.clone());
    }

    pub(super) async fn until_stopped(&self) {
        self.stopped.wait().await;
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stopped.get().is_some()
    }

    /// Why a call was not granted.
    pub(super) fn refusal(&self) -> Error {
        self.stopped.get().cloned().unwrap_or_else(|| {
            Error::new(
                "engine.out_of_budget",
                "no calls are left for this question",
            )
            .with_hint("raise --max-calls; a retry and each rotation of the options is a call too")
        })
    }
}

/// The calls made to remote vendors. Tokens are as they reported them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Spent {
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    usd: f64,
    has_unpriced_reply: bool,
}

impl Spent {
    pub(super) fn on_sending(calls: u64) -> Self {
        Self {
            calls,
            ..Self::default()
        }
    }

    pub(super) fn on_reply(input_tokens: u64, output_tokens: u64, usd: Option<f64>) -> Self {
        Self {
            calls: 0,
            input_tokens,
            output_tokens,
            usd: usd.unwrap_or(0.0),
            has_unpriced_reply: usd.is_none(),
        }
    }

    /// At list prices; `None` unless every reply's price is known.
    pub fn usd(&self) -> Option<f64> {
        (self.usd > 0.0 && !self.has_unpriced_reply).then_some(self.usd)
    }
}

impl AddAssign for Spent {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.usd += more.usd;
        self.has_unpriced_reply |= more.has_unpriced_reply;
    }
}

/// "12 remote calls, 3816 tokens, $0.0002", as far as it is known.
impl fmt::Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::count(self.calls, "remote call"))?;
        let tokens = self.input_tokens.saturating_add(self.output_tokens);
        if tokens > 0 {
            write!(f, ", {}", text::count(tokens, "token"))?;
        }
        match self.usd() {
            Some(usd) if usd < 0.0001 => f.write_str(", under $0.0001"),
            Some(usd) => write!(f, ", ${usd:.4}"),
            None => Ok(()),
        }
    }
}
