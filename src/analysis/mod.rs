//! Why work cost what it did, and what would have saved money.
//!
//! Single requests exist only on the machine that holds the transcript. [`Snapshot::of`] turns
//! them into figures that add up, and every verdict is computed from those alone, so that CI
//! reaches the same ones from the ledger. `docs/verdicts.md` explains the methods.

mod advice;
mod causes;
mod coarse;
mod comparison;
mod condense;
mod coverage;
mod harm;
mod names;
mod outlier;
mod outlook;
mod repriced;
mod small_map;
mod snapshot;
mod sources;
pub mod stats;
#[cfg(test)]
mod tests;
mod trace;
mod unpriced;
mod work;

pub use advice::{Advice, WINDOW_DAYS, advice, advice_p_yes, named_as_premium, p_yes_from_ceiling};
pub use advice::{
    AdviceState, Listed, Observed, Plan, Progress, SESSIONS_TO_TELL, catalog, plan, target,
};
pub use causes::{Cause, Usual, causes};
pub use coarse::summary_tokens;
pub use comparison::{Comparison, before_and_after};
pub use condense::{BranchRun, mark};
pub use coverage::{Coverage, PartOf, RequestId};
pub use harm::{CommitOutcome, Harm, HarmVerdict};
pub use outlier::{
    MAX_PEERS, Outlier, Population, Profile, measure, option_chances, outlier_distribution,
    outlier_title, outliers,
};
pub use outlook::{Hint, Outlook};
pub use small_map::SmallMap;
pub use snapshot::{ModelUse, Segment, SessionKey, Snapshot, Source, branch_key};
pub use sources::{
    Itemised, Moment, MomentKind, SourceUse, context_now, file_key, is_file_key, unusual_sources,
};
pub use work::{Drivers, Saving, Work};

/// Raise this whenever the same session would give a different snapshot.
pub const VERSION: u32 = 3;
