//! What the work at hand has cost so far, while it can still be changed.
//!
//! `measure` is the main job as a dry run, so its figures are the report's. That is too slow for a
//! status line, so it leaves a `checkpoint`, to which `live` adds only the transcript's new bytes.

mod branch;
mod checkpoint;
pub mod guard;
mod input;
pub mod json;
pub mod line;
pub mod live;
mod measure;
mod model;
mod session;
mod subject;
pub mod text;

pub use input::Input;
pub use measure::measure;
pub use model::Status;
pub use subject::Subject;
