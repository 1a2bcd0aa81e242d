//! Which session made which commit, and so what each commit cost.

mod attribution;
mod evidence;
mod follow;
mod impact;
mod model;
mod record;

pub use attribution::{ACCEPTED_FROM, Attribution, Change, Weighed, attribute, attribute_as};
pub use evidence::{EDIT_TOOLS, Evidence, Totals, minutes_between};
pub use follow::{Groups, Match, MatchedBy};
pub use impact::{ImpactCommit, ImpactLink, ImpactRow};
pub use model::{contributions, facts, log_candidate, p_yes, probability};
pub use record::{CommitKeys, LINKER, Link, Rewrite};
