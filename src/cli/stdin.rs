//! Input that is piped to a command.

use std::io::{self, Read};

use crate::error::{Error, Result};

/// Reads at most one byte more than `limit`: enough for a parser to refuse it.
pub fn read(limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(limit as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|cause| Error::reading("stdin".as_ref(), cause))?;
    Ok(bytes)
}
