//! `git decide serve`.

use std::net::SocketAddr;

use super::ask::Vendors;
use super::{Context, Exit};
use crate::error::Result;
use crate::serve::http;

/// Answer typed questions over HTTP
///
/// Serves the engine behind `ask` at /v1/decide, and at /v1/systemone for clients of TypeSafe's
/// System One. To listen beyond loopback, set GIT_DECIDE_SERVE_TOKEN; clients then send it as a
/// bearer token. --max-calls holds for the server's whole life. See docs/engine.md.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to listen; port 0 takes any free one
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:7878")]
    listen: SocketAddr,

    #[command(flatten)]
    vendors: Vendors,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    http::serve(
        args.listen,
        args.vendors.engine(context, false)?,
        &context.ui,
    )?;
    Ok(Exit::Done)
}
