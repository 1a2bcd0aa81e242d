//! The job of the GitHub Action.
