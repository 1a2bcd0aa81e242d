//! The main job.

pub mod claim;
pub mod links;
