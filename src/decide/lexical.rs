//! Scores any question by word overlap (BM25), with no model and no network.
//!
//! Overlap can rank answers but cannot prove one: repeating a word raises the score and adds no
//! evidence. So the odds are bounded, and this scorer is held to a [`strict`] policy.

use std::collections::BTreeMap;

use super::{Kind, Policy, Question, Scoring};

pub const MODEL: &str = "bm25";
pub const METHOD: &str = "lexical";

const K1: f64 = 1.2;
const B: f64 = 0.75;
const MAX_ODDS: f64 = 99.0;
const MAX_TOKEN_BYTES: usize = 32;
/// Nine to one: about four telling words in one answer and none in the others.
const ABSTAIN_BELOW: f64 = 0.9;

const NEGATIONS: [&str; 7] = ["cannot", "neither", "never", "no", "nor", "not", "without"];
/// Sorted.
const STOP_WORDS: [&str; 40] = [
    "a", "an", "and", "are", "as", "at", "be", "been", "but", "by", "did", "do", "does", "else",
    "for", "from", "how", "if", "in", "into", "is", "it", "its", "of", "on", "or", "should",
    "that", "the", "then", "these", "this", "those", "to", "was", "were", "what", "when", "which",
    "with",
];

/// How often each token occurs. Sorted, so that sums have one order.
#[derive(Debug, Clone, Default)]
pub struct Words(BTreeMap<String, u32>);

impl Words {
    pub fn of(text: &str) -> Self {
        let mut counts = BTreeMap::new();
        for token in text
            .split(|c: char| !c.is_alphanumeric())
            .map(str::to_lowercase)
        {
            let is_kept = (1..=MAX_TOKEN_BYTES).contains(&token.len())
                && STOP_WORDS.binary_search(&token.as_str()).is_err();
            if is_kept {
                *counts.entry(token).or_default() += 1;
            }
        }
        Self(counts)
    }

    fn count(&self, token: &str) -> u32 {
        self.0.get(token).copied().unwrap_or(0)
    }

    fn length(&self) -> f64 {
        self.0.values().map(|count| f64::from(*count)).sum()
    }
}

/// A state's words and, if any, a question's. The state is not copied: it may be large.
struct Query<'a>(&'a Words, Words);

impl Query<'_> {
    fn count(&self, token: &str) -> u32 {
        self.0.count(token) + self.1.count(token)
    }

    fn share_held_by(&self, document: &Words) -> f64 {
        let only_asked = self.1.0.keys().filter(|token| self.0.count(token) == 0);
        let distinct = self.0.0.len() + only_asked.count();
        let held = document.0.keys().filter(|token| self.count(token) > 0);
        held.count() as f64 / distinct.max(1) as f64
    }
}

/// `policy`, raised so that overlap abstains unless it is strong, and is then only a lead to
/// verify.
pub fn strict(policy: &Policy) -> Policy {
    Policy {
        min_confidence: 1.0,
        verify_below: 1.0,
        abstain_below: policy.abstain_below.max(ABSTAIN_BELOW),
        ..policy.clone()
    }
}

pub fn score(state: &Words, question: &Question) -> Scoring {
    let asked = Words::of(&question.text);
    let options = question.options().into_iter();
    let (documents, query): (Vec<Words>, _) = match question.kind {
        Kind::Boolean => (vec![asked], Words::default()),
        Kind::Choice => (options.map(|(_, about)| Words::of(about)).collect(), asked),
        Kind::Score => (options.map(|(label, _)| Words::of(label)).collect(), asked),
    };
    let query = Query(state, query);
    let mut scores = bm25(&documents, &query);
    let best = (documents.iter().zip(&scores))
        .reduce(|best, next| if next.1 > best.1 { next } else { best });
    let coverage = best.map(|(document, _)| query.share_held_by(document));
    if let (Kind::Boolean, [asked]) = (question.kind, &documents[..]) {
        let negations: u32 = NEGATIONS.iter().map(|word| asked.count(word)).sum();
        scores.insert(usize::from(negations.is_multiple_of(2)), 0.0);
    }
    let keys = question.keys().into_iter().map(str::to_owned);
    Scoring {
        probabilities: keys.zip(bounded_softmax(&scores)).collect(),
        model: MODEL.to_owned(),
        coverage,
    }
}

fn bm25(documents: &[Words], query: &Query) -> Vec<f64> {
    let total = documents.len() as f64;
    let mean_length = documents.iter().map(Words::length).sum::<f64>() / total;
    let mut holders = BTreeMap::<&str, f64>::new();
    for token in documents.iter().flat_map(|document| document.0.keys()) {
        *holders.entry(token).or_default() += 1.0;
    }
    let score = |document: &Words| {
        let damping = K1 * (1.0 - B + B * document.length() / mean_length);
        document.0.iter().fold(0.0, |sum, (token, count)| {
            let held_by = holders[token.as_str()];
            let count = f64::from(*count);
            let rarity = (1.0 + (total - held_by + 0.5) / (held_by + 0.5)).ln();
            sum + f64::from(query.count(token)) * rarity * count * (K1 + 1.0) / (count + damping)
        })
    };
    documents.iter().map(score).collect()
}

fn bounded_softmax(scores: &[f64]) -> Vec<f64> {
    let top = scores.iter().copied().fold(f64::MIN, f64::max);
    let weight = |score: &f64| (score - top).exp().max(MAX_ODDS.recip());
    let sum: f64 = scores.iter().map(weight).sum();
    scores.iter().map(|score| weight(score) / sum).collect()
}
