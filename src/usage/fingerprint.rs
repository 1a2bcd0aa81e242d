//! Hashes of lines, by which an edit is recognised in a diff without keeping its text.

use xxhash_rust::xxh3::xxh3_64;

/// Raise it whenever `line` or `CommitCall` would give other values: caches hold them.
pub const VERSION: u32 = 4;

/// Shorter lines, such as a lone brace, say nothing about who wrote them.
const MIN_LENGTH: usize = 8;
/// The most lines that one line is taken to have been wrapped into.
const MAX_WRAPPED: usize = 12;

/// The hash of a line however it was formatted, or `None` for a line too short to tell.
pub fn line(text: &[u8]) -> Option<u64> {
    let solid = solid(text);
    (solid.len() >= MIN_LENGTH).then(|| xxh3_64(&solid))
}

/// For each run of `lines` that a formatter may have wrapped, the hash it had as one line.
/// Such a run is a line, the more deeply indented ones after it, and perhaps a closing bracket.
pub fn unwrapped(lines: &[&[u8]]) -> Vec<u64> {
    let indent = |text: &[u8]| text.len() - text.trim_ascii_start().len();
    let mut hashes = Vec::new();
    for (start, first) in lines.iter().enumerate() {
        let rest = lines[start + 1..].iter().take(MAX_WRAPPED);
        let end = start + 1 + rest.take_while(|next| indent(next) > indent(first)).count();
        if (2..=MAX_WRAPPED).contains(&(end - start)) {
            let closer = lines
                .get(end)
                .and_then(|next| next.trim_ascii_start().first());
            let closes = matches!(closer, Some(b')' | b']' | b'}'));
            hashes.extend(line(&lines[start..end + usize::from(closes)].concat()));
        }
    }
    hashes
}

/// The hash of a commit's subject, the same with or without a shell's quoting.
pub fn subject(text: &str) -> u64 {
    xxh3_64(&solid(text.replace('\\', "").as_bytes()))
}

/// Leaves out what formatters change: spacing, quotes, commas and semicolons.
fn solid(text: &[u8]) -> Vec<u8> {
    let mut solid = vec![0; text.len()];
    let mut length = 0;
    // A branch on each byte would be mispredicted at every space.
    for &byte in text {
        solid[length] = byte;
        length += usize::from(IS_SOLID[usize::from(byte)]);
    }
    solid.truncate(length);
    solid
}

static IS_SOLID: [bool; 256] = {
    let mut table = [true; 256];
    let mut left_out: &[u8] = b" \t\n\x0C\r\"',;";
    while let [byte, rest @ ..] = left_out {
        table[*byte as usize] = false;
        left_out = rest;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::{line, unwrapped};

    #[test]
    fn a_wrapped_line_is_put_together_again() {
        let wrapped = "total = add(\n    price,\n    tax,\n)\nitems\n    .sort()\nreturn total";
        let lines: Vec<&[u8]> = wrapped.lines().map(str::as_bytes).collect();
        let written = [line(b"total = add(price, tax)"), line(b"items.sort()")];
        assert_eq!(unwrapped(&lines), written.map(Option::unwrap));
    }

    #[test]
    fn a_formatter_does_not_change_a_line() {
        let written = line(b"import {a,b} from 'c'");
        assert!(written.is_some());
        assert_eq!(written, line(b"\timport { a, b, } from \"c\";\r\n"));
        assert_ne!(written, line(b"import {a,d} from 'c'"));
        assert_eq!(line(b"        });"), None);
    }
}
