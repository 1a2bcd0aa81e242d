//! The bill by source: which file, command or instruction each dollar went to.
//!
//! `growth` explains each request's context as a list of items, `context` spreads the request's
//! cost over them, and `itemised` walks a whole session. `stored` is what the ledger keeps of that.

mod context;
mod growth;
mod itemised;
mod moments;
mod stored;
mod unusual;

pub(super) use growth::{chars_per_token, reasoning_tokens};
pub use itemised::{Itemised, context_now};
pub use moments::{Moment, MomentKind};
pub use stored::{SourceUse, file_key, is_file_key};
pub use unusual::unusual_sources;
