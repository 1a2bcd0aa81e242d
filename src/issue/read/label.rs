//! The letter or number of an option, and the places where a text names one.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

const NOUNS: [&str; 3] = ["option", "approach", "alternative"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
#[schemars(with = "String")]
pub enum Label {
    /// In upper case.
    Letter(char),
    Number(u8),
}

impl Label {
    pub fn parse(text: &str) -> Option<Self> {
        match text.as_bytes() {
            [letter] if letter.is_ascii_alphabetic() => {
                Some(Self::Letter(letter.to_ascii_uppercase().into()))
            }
            [b'0'..=b'9', ..] => text.parse().ok().map(Self::Number),
            _ => None,
        }
    }

    /// Reads `B`, `(b)` or `Option B`, as a person might type it.
    pub fn parse_loosely(text: &str) -> Option<Self> {
        let text = text.trim();
        let mention = Mention::leading(text).filter(|mention| mention.span.end == text.len());
        mention
            .map(|mention| mention.label)
            .or_else(|| Self::parse(text))
    }

    /// "A + B".
    pub fn join(labels: &[Self], separator: &str) -> String {
        let labels: Vec<_> = labels.iter().map(Self::to_string).collect();
        labels.join(separator)
    }

    pub(super) fn is_first(self) -> bool {
        matches!(self, Self::Letter('A') | Self::Number(1))
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub(super) fn follows(self, previous: Self) -> bool {
        match (previous, self) {
            (Self::Letter(previous), Self::Letter(this)) => previous as u32 + 1 == this as u32,
            (Self::Number(previous), Self::Number(this)) => previous.checked_add(1) == Some(this),
            _ => false,
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Letter(letter) => letter.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// `Option B`, `approach (2)` or a bare `(b)`.
#[derive(Debug, Clone)]
pub(super) struct Mention {
    pub label: Label,
    pub span: Range<usize>,
    pub has_noun: bool,
}

impl Mention {
    /// The mention that `text` starts with.
    pub fn leading(text: &str) -> Option<Self> {
        let starts_text = |noun: &&str| {
            text.get(..noun.len())
                .is_some_and(|s| s.eq_ignore_ascii_case(noun))
        };
        let noun = NOUNS.into_iter().find(starts_text);
        let rest = noun.map_or(text, |noun| text[noun.len()..].trim_start());
        let (label, after) = if let Some(inside) = rest.strip_prefix('(') {
            let (label, after) = split_label(inside)?;
            let is_plural = noun.is_some_and(|noun| text[noun.len()..].starts_with("(s)"));
            (label, after.strip_prefix(')').filter(|_| !is_plural)?)
        } else {
            let noun = noun.filter(|noun| text[noun.len()..].starts_with(char::is_whitespace))?;
            let is_article = noun != "option"
                && rest
                    .strip_prefix("a ")
                    .is_some_and(|word| word.starts_with(char::is_lowercase));
            split_label(rest.trim_start_matches('#')).filter(|_| !is_article)?
        };
        Some(Self {
            label,
            span: 0..text.len() - after.len(),
            has_noun: noun.is_some(),
        })
    }

    pub fn all(text: &str) -> Vec<Self> {
        let mut mentions: Vec<Self> = Vec::new();
        for (start, _) in text.match_indices(['(', 'a', 'A', 'o', 'O']) {
            let is_inside_word = text[..start].ends_with(is_word);
            if is_inside_word || mentions.last().is_some_and(|last| start < last.span.end) {
                continue;
            }
            mentions.extend(Self::leading(&text[start..]).map(|mention| Self {
                span: start..start + mention.span.end,
                ..mention
            }));
        }
        mentions
    }
}

/// The label that `text` starts with, unless it only begins a word or a number such as 1.5.
pub(super) fn split_label(text: &str) -> Option<(Label, &str)> {
    let (word, after) = text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()));
    let goes_on = after
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with(is_word));
    Some((Label::parse(word).filter(|_| !goes_on)?, after))
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(text: &str) -> String {
        let labels: Vec<_> = Mention::all(text)
            .iter()
            .map(|mention| mention.label)
            .collect();
        Label::join(&labels, " ")
    }

    #[test]
    fn mentions_are_whole_words() {
        assert_eq!(
            named("option b, Approach (12), (c) and Alternative #3."),
            "B 12 C 3"
        );
        assert_eq!(
            named("Option parsing, Option B2, option 1.5, adoption a, f(x)"),
            ""
        );
        assert_eq!(named("the option(s) that approach a limit"), "");
    }
}
