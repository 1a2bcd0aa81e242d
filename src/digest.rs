//! SHA-256 prefixes: the names of states, rows, files and people.

use sha2::{Digest, Sha256};

/// The first `digits` lowercase hex digits of the SHA-256 of `bytes`.
pub fn sha256_hex(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    let mut hex = hex::encode(Sha256::digest(bytes));
    hex.truncate(digits);
    hex
}

/// Stands for a person in the ledger. It hides no one from a reader who has the commits.
pub fn pseudonym(email: &str) -> String {
    sha256_hex(email.trim().to_lowercase(), 12)
}
