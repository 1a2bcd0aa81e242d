//! A set of immutable rows in git, which many clones add to with no server and no conflicts.
//!
//! [`Ledger`] reads and writes the rows; [`State`] is what they amount to, whatever their order.
//! Anyone who can push can write a row, so each is read as untrusted input.

mod address;
mod audit;
pub mod consent;
mod fact;
mod index;
mod last_sync;
mod lock;
mod mirror;
mod objects;
mod outgoing;
mod partition;
mod peer;
mod reference;
mod repair;
mod retraction;
mod row;
mod rows;
mod skipped;
mod state;
mod store;
mod sync;
mod table;
mod team;
#[cfg(test)]
mod tests;
mod tree;

pub use address::known as known_remote;
pub use address::repository as repository_address;
pub use fact::Fact;
pub use index::{Index, IndexedDay, session_hash};
pub use last_sync::last_sync;
pub use lock::{Lock, lock, try_lock};
pub use mirror::Mirror;
pub use partition::Partition;
pub use reference::ref_name;
pub use repair::repair;
pub use rows::*;
pub use skipped::Skipped;
pub use state::{State, Tabled};
pub use store::Ledger;
pub use sync::{OnLoss, SyncOptions, Synced};
pub use table::Table;
pub use team::Team;
