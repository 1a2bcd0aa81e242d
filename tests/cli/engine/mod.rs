//! The engine through `ask`, `serve` and `mcp`, and every vendor against a faulty server.

mod ask;
mod faults;
mod mcp;
pub mod mock;
mod serve;
mod spending;
