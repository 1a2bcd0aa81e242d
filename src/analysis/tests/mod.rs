//! Tests that run from made-up requests to a verdict.

mod advice;
mod applied;
mod by_hand;
mod causes;
mod named;
mod planted;
mod script;
mod snapshots;
mod sources;
mod team;
