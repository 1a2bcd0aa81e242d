//! How far apart in time an edit and its commit may lie.

use jiff::SignedDuration;

/// How long an edit may wait for its commit.
pub const HORIZON: SignedDuration = SignedDuration::from_hours(14 * 24);
/// How far the clock that dates a commit may be behind the agent's, as in a container.
pub const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(15);
