//! Settles the options in a markdown issue.
