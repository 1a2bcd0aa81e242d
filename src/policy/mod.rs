//! Policies and evidence checks.
