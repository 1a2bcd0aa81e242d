//! `git decide mcp`.

use super::ask::Vendors;
use super::{Context, Exit};
use crate::error::Result;
use crate::serve::mcp;

/// Let a coding agent ask what its work costs, over MCP
///
/// Speaks the Model Context Protocol on stdin and stdout, with the tools `cost`, `explain` and
/// `ask`. Add it with `claude mcp add git-decide -- git decide mcp`, or the same line for `codex`.
/// The vendor flags are for `ask`; the other tools never call a remote vendor.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    vendors: Vendors,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let context = Context { ui: context.ui };
    let engine = args.vendors.engine(&context, false);
    mcp::serve(
        engine.inspect_err(|error| context.ui.warn(error)),
        move || {
            let repo = context.repo()?;
            Ok((context.config(Some(&repo))?, repo))
        },
    )?;
    Ok(Exit::Done)
}
