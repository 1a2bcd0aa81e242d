//! Hashes of lines, by which an edit is recognised in a diff without keeping its text.

use xxhash_rust::xxh3::xxh3_64;

/// Raise it whenever `line` or `CommitCall` would give other values: caches hold them.
pub const VERSION: u32 = 2;

/// Shorter lines, such as a lone brace, say nothing about who wrote them.
const MIN_LENGTH: usize = 8;

/// The hash of a line however it was formatted, or `None` for a line too short to tell.
pub fn line(text: &[u8]) -> Option<u64> {
    let solid = solid(text);
    (solid.len() >= MIN_LENGTH).then(|| xxh3_64(&solid))
}

/// The hash of a commit's subject, the same with or without a shell's quoting.
pub fn subject(text: &str) -> u64 {
    xxh3_64(&solid(text.replace('\\', "").as_bytes()))
}

/// Leaves out what formatters change: spacing, quotes, commas and semicolons.
fn solid(text: &[u8]) -> Vec<u8> {
    let mut solid = text.to_vec();
    solid.retain(|byte| !byte.is_ascii_whitespace() && !matches!(byte, b'"' | b'\'' | b',' | b';'));
    solid
}

#[cfg(test)]
mod tests {
    use super::line;

    #[test]
    fn a_formatter_does_not_change_a_line() {
        let written = line(b"import {a,b} from 'c'");
        assert!(written.is_some());
        assert_eq!(written, line(b"\timport { a, b, } from \"c\";\r\n"));
        assert_ne!(written, line(b"import {a,d} from 'c'"));
        assert_eq!(line(b"        });"), None);
    }
}
