//! Hashes of lines, by which an edit is recognised in a diff without keeping its text.

/// Raise it whenever `line` or `CommitCall` would give other values: caches hold them.
pub const VERSION: u32 = 1;

/// Shorter lines, such as a lone brace, say nothing about who wrote them.
const MIN_LENGTH: usize = 8;

/// The hash of a line whatever its spacing, or `None` for a line too short to tell.
pub fn line(text: &[u8]) -> Option<u64> {
    let solid: Vec<u8> = text
        .iter()
        .copied()
        .filter(|b| !b.is_ascii_whitespace())
        .collect();
    (solid.len() >= MIN_LENGTH).then(|| xxhash_rust::xxh3::xxh3_64(&solid))
}
