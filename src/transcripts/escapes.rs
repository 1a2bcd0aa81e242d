//! The inside of a JSON string: where it ends, how long it is, and what it says.
//!
//! Harnesses cut output in the middle of a surrogate pair, so a bad escape is not an error.

use std::borrow::Cow;

use memchr::memchr;
use multiversion::multiversion;

const BLOCK: usize = 64;

/// The first quote at or after `from` that no backslash escapes.
#[inline]
pub fn closing_quote(bytes: &[u8], from: usize) -> Option<usize> {
    // Most strings are keys and ids, which end before a call to `memchr` would have begun.
    const ONES: u64 = u64::MAX / 0xff;
    let (words, _) = bytes.get(from..)?.as_chunks::<8>();
    for (index, word) in words.iter().take(6).enumerate() {
        let zeroed = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'"'));
        let quotes = zeroed.wrapping_sub(ONES) & !zeroed & (ONES << 7);
        if quotes != 0 {
            let quote = from + 8 * index + quotes.trailing_zeros() as usize / 8;
            if bytes[..quote].last() != Some(&b'\\') {
                return Some(quote);
            }
            break;
        }
    }
    distant_quote(bytes, from)
}

#[multiversion(targets("x86_64+avx2"))]
fn distant_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let quote = from + memchr(b'"', bytes.get(from..)?)?;
        let before = bytes[..quote].iter().rev();
        if before.take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return Some(quote);
        }
        from = quote + 1;
        // Code is full of escaped quotes, and stopping at each would take most of the time.
        while let Some(block) = bytes[from - 2..].first_chunk()
            && cannot_close(block)
        {
            from += BLOCK;
        }
    }
}

/// Whether each quote after the first two bytes follows exactly one backslash.
#[inline(always)]
fn cannot_close(block: &[u8; BLOCK + 2]) -> bool {
    let mut doubt = 0u8;
    for at in 0..BLOCK {
        let is_escaped = (block[at] != b'\\') & (block[at + 1] == b'\\');
        doubt |= u8::from((block[at + 2] == b'"') & !is_escaped);
    }
    doubt == 0
}

pub fn decode(mut raw: &str) -> Cow<'_, str> {
    if memchr(b'\\', raw.as_bytes()).is_none() {
        return Cow::Borrowed(raw);
    }
    let mut text = String::with_capacity(raw.len());
    while let Some(backslash) = memchr(b'\\', raw.as_bytes()) {
        let (character, length) = escape(&raw[backslash..]);
        text.push_str(&raw[..backslash]);
        text.push(character);
        raw = &raw[backslash + length..];
    }
    Cow::Owned(text + raw)
}

/// The characters that `decode` would give.
#[multiversion(targets("x86_64+avx2"))]
pub fn decoded_chars(raw: &str) -> usize {
    let bytes = raw.as_bytes();
    let mut chars = 0;
    let mut at = 0;
    while at < bytes.len() {
        if let Some(block) = bytes[at..].first_chunk()
            && let Some(simple) = simple_chars(block)
        {
            chars += simple;
            at += BLOCK;
            continue;
        }
        let end = bytes.len().min(at + BLOCK);
        while at < end {
            chars += usize::from(raw.is_char_boundary(at));
            at += if bytes[at] == b'\\' {
                escape(&raw[at..]).1
            } else {
                1
            };
        }
    }
    chars
}

/// The characters in a block, if its escapes are all like `\n`: then each backslash is just one
/// byte too many. It has no branch, so that the compiler can take the block in a few steps.
#[inline(always)]
fn simple_chars(block: &[u8; BLOCK + 1]) -> Option<usize> {
    let mut chars = 0u8;
    let mut hard = 0u8;
    for (&byte, &next) in block[..BLOCK].iter().zip(&block[1..]) {
        let starts_char = byte as i8 >= -0x40;
        let is_backslash = byte == b'\\';
        chars += u8::from(starts_char & !is_backslash);
        hard |= u8::from(is_backslash & ((next == b'\\') | (next == b'u')));
    }
    (hard == 0).then_some(chars.into())
}

/// The character of the escape that starts `raw`, and the ASCII bytes that spell it.
fn escape(raw: &str) -> (char, usize) {
    match raw.as_bytes().get(1) {
        Some(b'n') => ('\n', 2),
        Some(b't') => ('\t', 2),
        Some(b'r') => ('\r', 2),
        Some(b'b') => ('\u{8}', 2),
        Some(b'f') => ('\u{c}', 2),
        Some(b'u') => {
            let unit = |at: usize| {
                let digits = raw.get(at..at + 6)?.strip_prefix("\\u")?;
                u16::from_str_radix(digits, 16).ok()
            };
            match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
                Some(Ok(character)) => (character, 6 * character.len_utf16()),
                Some(Err(_)) => (char::REPLACEMENT_CHARACTER, 6),
                None => (char::REPLACEMENT_CHARACTER, 2),
            }
        }
        Some(&byte) if byte.is_ascii() => (char::from(byte), 2),
        _ => ('\\', 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_is_one_replacement_character() {
        let raw = r"\ud83d\ude00 \ud83d \u00e9\u12";
        assert_eq!(decode(raw), "😀 \u{fffd} é\u{fffd}12");
        assert_eq!(decoded_chars(raw), 8);
    }
}
