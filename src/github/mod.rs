//! GitHub's API and events.
