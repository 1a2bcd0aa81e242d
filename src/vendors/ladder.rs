//! From a list of names to vendors that can be asked.

use std::time::Instant;

use super::allowance::Terms;
use super::embedded::{self, Embedded, Identity, Local};
use super::remote::Remote;
use super::{Budget, wire};
use crate::config::Config;
use crate::decide::Question;
use crate::error::{Error, Result};
use crate::points::{LOCAL, STUB};
use crate::text;

/// Vendors in the order they are asked. Making one opens no connection and needs no key.
pub struct Ladder {
    pub(super) rungs: Vec<Rung>,
    pub(super) verifier: Option<Rung>,
    pub(super) rules: Rules,
}

/// How a ladder counts calls and treats answers.
#[derive(Clone, Copy)]
pub struct Rules {
    /// A retry, or a rotation of the options, is another call.
    pub counts_resending: bool,
    /// A remote vendor's figures are scaled to add up to 1.
    pub rescales: bool,
    /// A paid answer stands even if it is unsure, or the vendor or model has changed since.
    pub keeps_any_paid_answer: bool,
    pub local: Local,
}

pub enum Rung {
    Embedded(Embedded),
    Remote(Box<Remote>),
}

impl Ladder {
    /// `names` is one vendor, or several such as `local,jev`.
    pub fn new(names: &str, config: &Config) -> Result<Self> {
        let mut rungs: Vec<Rung> = Vec::new();
        for name in names.split(',') {
            let rung = Rung::named(name, config)?;
            if rungs.iter().all(|lower| lower.name() != rung.name()) {
                rungs.push(rung);
            }
        }
        Ok(Self {
            rungs,
            verifier: None,
            rules: Rules {
                counts_resending: true,
                rescales: true,
                keeps_any_paid_answer: false,
                local: embedded::local,
            },
        })
    }

    /// The ladder that a flag names, else the one in the settings, else `local`.
    pub fn chosen(flag: Option<&str>, config: &Config) -> Result<Self> {
        Self::new(flag.or(config.vendor.as_deref()).unwrap_or(LOCAL), config)
    }

    /// Names a vendor that gives a second opinion when [`Self::decide`] ends in `verify`.
    pub fn with_verifier(mut self, name: &str, config: &Config) -> Result<Self> {
        let verifier = Rung::named(name, config)?;
        if verifier.name() == LOCAL {
            let cause = "`local` has only word overlap for such questions, which verifies nothing";
            return Err(Error::new("usage.verifier", cause).with_hint("name a remote vendor"));
        }
        if self.rungs.iter().any(|rung| rung.name() == verifier.name()) {
            let cause = format!("`{}` cannot verify its own answers", verifier.name());
            return Err(Error::new("usage.verifier", cause)
                .with_hint("name a verifier that is not on the ladder"));
        }
        self.verifier = Some(verifier);
        Ok(self)
    }

    #[must_use]
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    pub fn has(&self, vendor: &str) -> bool {
        self.vendors().any(|rung| rung.name() == vendor)
    }

    pub fn starts_local(&self) -> bool {
        self.vendors()
            .next()
            .is_some_and(|rung| rung.name() == LOCAL)
    }

    /// Whether only vendor `local` is asked.
    pub fn is_local(&self) -> bool {
        self.vendors().all(|rung| rung.name() == LOCAL)
    }

    pub fn has_remote(&self) -> bool {
        self.vendors().any(Rung::is_remote)
    }

    /// Caps calls to remote vendors (1000 by default) or, with none, to the embedded ones.
    pub fn budget(&self, max_calls: Option<u64>) -> Budget {
        Budget::new(max_calls, self.has_remote())
    }

    /// Each rung's vendor, and the model that it is asked for.
    pub fn models(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.rungs.iter()).map(|rung| (rung.name(), rung.identity().model))
    }

    pub(super) fn terms(&self, deadline: Option<Instant>) -> Terms {
        Terms {
            counts_resending: self.rules.counts_resending,
            deadline,
        }
    }

    /// Takes from `budget` the calls that `rung` needs for `question`, if it has them.
    pub(super) fn reserve(&self, rung: &Rung, question: &Question, budget: &Budget) -> bool {
        match rung {
            Rung::Embedded(_) => budget.take_embedded(),
            Rung::Remote(remote) => budget.take(remote.calls(question, self.terms(None))),
        }
    }

    pub(super) fn vendors(&self) -> impl Iterator<Item = &Rung> {
        self.rungs.iter().chain(&self.verifier)
    }
}

/// Whether the settings or the environment hold a key for this vendor.
pub fn has_key(vendor: &str, config: &Config) -> bool {
    let wire = wire::ALL.iter().find(|wire| wire.name == vendor);
    wire.is_some_and(|wire| wire.key((wire.settings)(&config.vendors)).is_some())
}

pub(super) fn names() -> Vec<&'static str> {
    [&[LOCAL][..], &wire::ALL.map(|wire| wire.name), &[STUB]].concat()
}

impl Rung {
    fn named(name: &str, config: &Config) -> Result<Self> {
        let name = name.trim().to_ascii_lowercase();
        if let Some(wire) = wire::ALL.iter().find(|wire| wire.name == name) {
            return Ok(Self::Remote(Box::new(Remote::new(wire, &config.vendors))));
        }
        let remote = wire::ALL.map(|wire| wire.name).join(", ");
        match name.as_str() {
            LOCAL => Ok(Self::Embedded(Embedded::Local)),
            STUB => Ok(Self::Embedded(Embedded::Stub)),
            "llm" => Err(
                Error::new("vendor.llm", "`llm` names no particular vendor").with_hint(format!(
                    "name one of: {remote}; docs/vendors.md shows how to set each up"
                )),
            ),
            _ => {
                let cause = format!("there is no vendor `{}`", text::shorten(&name, 60));
                Err(Error::new("vendor.unknown", cause)
                    .with_hint(format!("the vendors are: {}", names().join(", "))))
            }
        }
    }

    pub(super) fn identity(&self) -> Identity<'_> {
        match self {
            Self::Embedded(embedded) => embedded.identity(),
            Self::Remote(remote) => remote.identity(),
        }
    }

    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Remote(_))
    }

    pub fn name(&self) -> &str {
        self.identity().vendor
    }
}
