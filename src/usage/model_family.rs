//! Reads a model's family and version from its id, to find the known model most like it.

use jiff::SignedDuration;

use super::plain_model_id;

/// These words name a stage of release, not a line of models.
const STAGES: [&str; 5] = ["preview", "latest", "exp", "beta", "v"];

/// `claude-opus-5-6` has the words `claude` and `opus`, and the version 5.6.
#[derive(Debug, PartialEq)]
pub(super) struct Family<'a> {
    words: Vec<&'a str>,
    pub version: [u8; 2],
}

impl<'a> Family<'a> {
    /// `None` for an id with no version, such as a router's or an alias.
    pub fn of(plain_id: &'a str) -> Option<Self> {
        let mut words = Vec::new();
        let mut numbers = Vec::new();
        for part in plain_id.split(['-', '.', '_', ':']) {
            let word = part.trim_end_matches(|c: char| c.is_ascii_digit());
            let digits = &part[word.len()..];
            words.extend((!word.is_empty() && !STAGES.contains(&word)).then_some(word));
            // A longer number is a date.
            numbers.extend(digits.parse::<u8>().ok().filter(|_| digits.len() <= 2));
        }
        let version = [*numbers.first()?, numbers.get(1).copied().unwrap_or(0)];
        Some(Self { words, version })
    }

    /// How near `other` is, if it has the same maker. More leading words in common are nearer,
    /// and then having no words beyond those.
    pub fn kinship(&self, other: &Family) -> Option<(usize, bool)> {
        let pairs = self.words.iter().zip(&other.words);
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
        (shared > 0).then_some((shared, shared == other.words.len()))
    }
}

/// How long the maker keeps this model's cache at the least, if longer than five minutes.
pub fn least_cache_lifetime(model: &str) -> Option<SignedDuration> {
    if !model.contains("gpt-") {
        return None;
    }
    let id = plain_model_id(model);
    let family = Family::of(&id)?;
    (family.words.first() == Some(&"gpt") && family.version >= [5, 5])
        .then_some(SignedDuration::from_mins(30))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn newer_gpt_models_keep_their_cache_for_half_an_hour() {
        for model in ["gpt-5.5", "openai/gpt-5.6-sol", "gpt-6-astra"] {
            assert_eq!(least_cache_lifetime(model).unwrap().as_mins(), 30);
        }
        for model in ["gpt-5.4-mini", "gpt-oss-120b", "claude-opus-5-6"] {
            assert_eq!(least_cache_lifetime(model), None, "{model}");
        }
    }
}
