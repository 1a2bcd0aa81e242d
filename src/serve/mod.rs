//! The engine for other programs: over HTTP, and over MCP for agents.

mod abridge;
mod connections;
mod engine;
mod failure;
mod guard;
pub mod http;
pub mod mcp;
mod openapi;
pub mod plain;
mod system_one;

pub use engine::Engine;
