//! Checks a request's token counts against the object that they were read from.

use super::json::Json;
use crate::usage::Tokens;

/// Thousands of times the largest context. More is damage, and would drown every true figure.
pub const MAX_TOKENS: u64 = 10_000_000_000;

pub fn are_absurd(tokens: &Tokens) -> bool {
    tokens.context().saturating_add(tokens.output) > MAX_TOKENS
}

/// Whether a bucket reads as zero beside a count that is named like it: the field was renamed.
pub fn were_renamed(tokens: &Tokens, usage: Json) -> bool {
    let has_empty_bucket = [
        tokens.input,
        tokens.output,
        tokens.cache_read,
        tokens.cache_write(),
    ]
    .contains(&0);
    let overlooked = |(name, value): (Json, Json)| {
        let count = value.count();
        count > 0 && (*tokens == Tokens::default() || is_overlooked(name.word(), count, tokens))
    };
    has_empty_bucket && usage.entries().any(overlooked)
}

fn is_overlooked(name: &str, count: u64, tokens: &Tokens) -> bool {
    let name = name.to_ascii_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if says(&["cache"]) {
        let bucket = match says(&["creat", "writ"]) {
            true => tokens.cache_write(),
            false => tokens.cache_read,
        };
        bucket == 0 && says(&["creat", "writ", "read", "cached", "hit"])
    } else if says(&["input", "prompt"]) {
        // Some agents count cached tokens as input, and all of it may have been cached.
        tokens.input == 0 && count != tokens.context()
    } else {
        tokens.output == 0 && says(&["output", "completion", "candidates"])
    }
}

#[cfg(test)]
mod tests {
    use super::super::json::Parser;
    use super::*;

    #[test]
    fn each_bucket_is_checked_by_itself() {
        let tokens = Tokens {
            output: 5,
            cache_read: 90,
            ..Tokens::default()
        };
        let renamed = |usage| were_renamed(&tokens, Parser::default().parse(usage).unwrap());
        assert!(renamed(r#"{"inputTokens": 3}"#));
        assert!(renamed(r#"{"cacheWriteInputTokens": 3}"#));
        assert!(!renamed(r#"{"input": 90, "cached": 90, "total": 95}"#));
        assert!(!renamed(
            r#"{"input_tokens": 0, "cache_read_input_tokens": 90}"#
        ));
    }
}
