//! `git decide hook`.

use super::{Context, Exit};
use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> Result<Exit> {
    Err(Error::new(
        "usage.unavailable",
        "this command is not built yet",
    ))
}
