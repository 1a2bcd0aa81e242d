//! Scope review: is a large change only many files, or more than it set out to be?
//!
//! It goes by paths alone, and says so.

mod delivery;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

pub use self::delivery::Delivery;
use self::rules::Rules;
use super::Escape;
use crate::config::ReviewConfig;
use crate::digest::sha256_hex;
use crate::error::Result;
use crate::ledger::{Category, Gate, Reason, Ruling, Signal, State, Subject, Workflow};
use crate::text;

/// Source changed in this many modules is work across modules.
const ACROSS_MODULES: usize = 3;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ScopeReview {
    pub files: u64,
    pub max_files: u64,
    pub categories: BTreeMap<Category, u64>,
    /// The files or modules that raised each signal.
    pub signals: BTreeMap<Signal, BTreeSet<String>>,
    #[serde(skip)]
    terms: String,
}

impl ScopeReview {
    /// `None` until a threshold is set.
    pub fn of<'r>(
        config: &ReviewConfig,
        purpose: &str,
        delivery: impl FnOnce() -> Result<Delivery<'r>>,
    ) -> Result<Option<Self>> {
        let Some(max_files) = config.max_files else {
            return Ok(None);
        };
        let rules = Rules::new(&config.paths)?;
        let delivery = delivery()?;
        let terms = sha256_hex(serde_json::json!([purpose, config.paths]).to_string(), 32);
        let mut review = Self {
            files: 0,
            max_files,
            categories: BTreeMap::new(),
            signals: BTreeMap::new(),
            terms,
        };
        let mut modules = BTreeSet::new();
        for path in &delivery.paths {
            let Some(category) = rules.category(path) else {
                continue;
            };
            review.files += 1;
            *review.categories.entry(category).or_default() += 1;
            // A test or a page about a schema changes no schema.
            if !matches!(category, Category::Tests | Category::Docs) {
                rules
                    .signals(path, delivery.is_new(path))
                    .for_each(|signal| review.raise(signal, path));
            }
            modules.extend(rules.module(path).filter(|_| category == Category::Source));
        }
        for module in &modules {
            if delivery.is_new(module) {
                review.raise(Signal::NewModule, module);
            }
            if modules.len() >= ACROSS_MODULES {
                review.raise(Signal::CrossModule, module);
            }
        }
        Ok(Some(review))
    }

    fn raise(&mut self, signal: Signal, path: &str) {
        self.signals.entry(signal).or_default().insert(path.into());
    }

    pub fn is_exceeded(&self) -> bool {
        self.files > self.max_files
    }

    /// What "continue" would allow.
    pub fn gate(&self) -> Gate {
        Gate::Scope {
            terms: self.terms.clone(),
            categories: self.categories.keys().copied().collect(),
            signals: self
                .signals
                .iter()
                .map(|(signal, paths)| (*signal, paths.len() as u64))
                .collect(),
        }
    }

    pub fn is_covered_by(&self, gate: &Gate) -> bool {
        matches!(gate, Gate::Scope { .. }) && self.outgrows(gate).is_none()
    }

    fn outgrows(&self, gate: &Gate) -> Option<Reason> {
        let Gate::Scope {
            terms,
            categories,
            signals,
        } = gate
        else {
            return None;
        };
        let allowed = |signal| signals.get(signal).copied().unwrap_or(0);
        if *terms != self.terms {
            Some(Reason::ScopeChanged)
        } else if self
            .signals
            .iter()
            .any(|(signal, paths)| paths.len() as u64 > allowed(signal))
        {
            Some(Reason::Signal)
        } else if self
            .categories
            .keys()
            .any(|category| !categories.contains(category))
        {
            Some(Reason::OutsideCategories)
        } else {
            None
        }
    }

    /// Why the change has outgrown `ruling`, if it has.
    pub fn ends(&self, ruling: &Ruling) -> Option<Reason> {
        match &ruling.subject {
            Subject::Gate { gate, .. } => self.outgrows(gate),
            _ => None,
        }
    }

    /// Ends, for good, each ruling that the change has outgrown. Undoing the growth revives none.
    pub fn invalidate_rulings(&self, state: &mut State, workflow: &Workflow) {
        let ended = state
            .gate_rulings(workflow)
            .filter_map(|ruling| Some(ruling.invalidated(self.ends(ruling)?)));
        for ruling in ended.collect::<Vec<_>>() {
            state.add(ruling);
        }
    }

    pub fn describe(&self, escape: Escape) -> String {
        let count =
            |(category, files): (&Category, &u64)| format!("{files} {}", category_name(*category));
        let signal = |(signal, paths): (&Signal, &BTreeSet<String>)| {
            let first = paths
                .first()
                .map(|path| escape(&text::shorten(path, 80)))
                .unwrap_or_default();
            let more = if paths.len() > 1 {
                format!(" and {} more", paths.len() - 1)
            } else {
                String::new()
            };
            format!("{} ({first}{more})", signal_name(*signal))
        };
        let signals = match self
            .signals
            .iter()
            .map(signal)
            .collect::<Vec<_>>()
            .as_slice()
        {
            [] => "no sign of a new module, public interface, schema, new capability, work across \
                   modules or architectural risk"
                .into(),
            found => found.join(", "),
        };
        format!(
            "This change has {}, over the threshold of {}: {}. Path rules found {signals}.",
            text::count(self.files, "file"),
            self.max_files,
            self.categories
                .iter()
                .map(count)
                .collect::<Vec<_>>()
                .join(", "),
        )
    }
}

fn category_name(category: Category) -> &'static str {
    match category {
        Category::Source => "source",
        Category::Tests => "test",
        Category::Docs => "documentation",
        Category::Config => "configuration",
        Category::Generated => "generated",
    }
}

fn signal_name(signal: Signal) -> &'static str {
    match signal {
        Signal::NewModule => "a new module",
        Signal::PublicInterface => "a public interface",
        Signal::Schema => "a schema",
        Signal::NewCapability => "a new capability",
        Signal::CrossModule => "work across modules",
        Signal::Architecture => "architectural risk",
    }
}

/// Fails as a review would, if the path rules cannot be used.
pub fn check_path_rules(config: &ReviewConfig) -> Result<()> {
    Rules::new(&config.paths).map(drop)
}
