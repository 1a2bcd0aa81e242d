//! Which session made which commit, and so what each commit cost.

mod record;

pub use record::{CommitKeys, Evidence, Link, Rewrite};
