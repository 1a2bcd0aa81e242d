//! Why work cost what it did, and what would have saved money.

mod snapshot;
mod work;

pub use snapshot::{ModelUse, Segment, SessionKey, Snapshot, Source};
pub use work::{Drivers, Saving, Work};
