//! Finds the candidate commits of sessions.
