//! Vendor `openai-compatible`: any chat server, read by the logprobs of its first token.
//!
//! Options are lettered, since a name can span several tokens. Small models favour a letter
//! whatever stands behind it, so each option is shown in each place and the results are averaged.

use serde_json::{Value, json};

use super::{Reported, Wire, letter, lettered, no_answer, openai, refused};
use crate::decide::{Kind, Question};
use crate::error::{Error, Result};

/// The most that every server returns.
const TOP_LOGPROBS: usize = 20;
/// With less of its probability on our letters, the model is not answering the question.
const MIN_COVERAGE: f64 = 0.5;
/// Servers round their logprobs, so the listed tokens may add up to a little over 1.
const MAX_TOTAL: f64 = 1.05;

pub const WIRE: Wire = Wire {
    name: "openai-compatible",
    method: "logprobs",
    settings: |config| &config.openai_compatible,
    base_variable: None,
    default_base: None,
    path: "/chat/completions",
    key_variable: None,
    default_model: "default",
    input_price: None,
    batch: 1,
    concurrency: 2,
    timeout_seconds: 120,
    payload: "choices",
    sendings: |question| orders(question).len() as u64,
    write,
    read,
    ..openai::WIRE
};

/// Each order in which the options are shown. A scale keeps its order, or its reverse.
fn orders(question: &Question) -> Vec<Vec<usize>> {
    let count = question.keys().len();
    if question.kind == Kind::Score {
        return vec![(0..count).collect(), (0..count).rev().collect()];
    }
    (0..count)
        .map(|first| (first..count).chain(0..first).collect())
        .collect()
}

fn write(model: &str, state: &str, questions: &[&Question]) -> Result<Vec<Value>> {
    let mut bodies = Vec::new();
    for question in questions {
        if question.keys().len() >= TOP_LOGPROBS {
            return Err(Error::new(
                "vendor.unsupported",
                "logprobs cannot tell 20 options apart",
            )
            .with_hint("offer fewer options, or name another vendor"));
        }
        bodies.extend(orders(question).into_iter().map(|order| {
            // The state comes first, where a server's prefix cache can reuse it.
            let prompt = format!(
                "{state}\n{}\nReply with one letter.",
                lettered(question, order)
            );
            json!({
                "model": model,
                "messages": [{"role": "user", "content": prompt}],
                "max_tokens": 1,
                "temperature": 0,
                "logprobs": true,
                "top_logprobs": TOP_LOGPROBS,
            })
        }));
    }
    Ok(bodies)
}

fn read(rotation: usize, question: &Question, reply: &Value) -> Result<Reported> {
    if reply["choices"][0]["message"]["refusal"]
        .as_str()
        .is_some_and(|said| !said.is_empty())
    {
        return Err(refused());
    }
    let keys = question.keys();
    let order = orders(question).swap_remove(rotation);
    let (by_letter, coverage) = letter_shares(reply, keys.len())?;
    let shown = order.into_iter().map(|option| keys[option].to_owned());
    Ok(Reported {
        probabilities: shown.zip(by_letter).collect(),
        coverage: Some(coverage.min(1.0)),
    })
}

/// The distribution over the first `count` letters, and how much of the model's own fell on them.
fn letter_shares(reply: &Value, count: usize) -> Result<(Vec<f64>, f64)> {
    let listed = reply["choices"][0]["logprobs"]["content"][0]["top_logprobs"].as_array();
    let listed = listed.filter(|listed| !listed.is_empty()).ok_or_else(|| {
        Error::new("vendor.no_logprobs", "its reply has no logprobs").with_hint(
            "use a server and a model that return `top_logprobs`; reasoning models do not",
        )
    })?;
    let mut masses = vec![None; count];
    let mut total = 0.0;
    let mut least = 1.0_f64;
    for entry in listed {
        let token = entry["token"].as_str().unwrap_or_default().trim();
        let place = (0..count).find(|place| letter(*place) == token);
        // Rounding can leave a certain token's logprob a hair above 0.
        let p = match entry["logprob"].as_f64() {
            Some(logprob) if logprob <= 1e-3 => logprob.exp(),
            None if place.is_none() => continue,
            _ => return Err(no_answer("a logprob is missing or impossible")),
        };
        (total, least) = (total + p, least.min(p));
        if let Some(place) = place {
            *masses[place].get_or_insert(0.0) += p;
        }
    }
    if total > MAX_TOTAL {
        return Err(no_answer("its tokens' probabilities add up to more than 1"));
    }
    let coverage: f64 = masses.iter().flatten().sum();
    if coverage < MIN_COVERAGE {
        let cause = format!(
            "the model gave the options only {:.0}% of its probability",
            coverage * 100.0
        );
        return Err(Error::new("vendor.low_coverage", cause)
            .with_hint("use a stronger instruction-tuned model, with its thinking switched off"));
    }
    // An unlisted letter is not impossible: it is only no likelier than the last one listed.
    let unlisted = masses.iter().filter(|mass| mass.is_none()).count();
    let bound = least.min((1.0 - total).max(0.0) / unlisted.max(1) as f64);
    let sum = coverage + bound * unlisted as f64;
    Ok((
        masses
            .iter()
            .map(|mass| mass.unwrap_or(bound) / sum)
            .collect(),
        coverage,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::Candidate;

    fn reply(tokens: &[(&str, f64)]) -> Value {
        let listed = tokens
            .iter()
            .map(|(token, p)| json!({"token": token, "logprob": p.ln()}));
        json!({"choices": [{"logprobs": {"content": [{"top_logprobs": listed.collect::<Value>()}]}}]})
    }

    #[test]
    fn a_model_that_always_says_a_is_found_to_know_nothing() {
        let candidates = ["x", "y", "z"].map(|id| Candidate::new(id, ""));
        let question = Question::choice("q", "Which?", candidates.into());
        let biased = reply(&[
            ("A", 0.5),
            (" A", 0.1),
            ("B", 0.2),
            ("The", 0.1),
            ("C", 0.05),
        ]);
        let reported = [0, 1, 2].map(|rotation| read(rotation, &question, &biased).unwrap());
        for key in question.keys() {
            let sum: f64 = reported.iter().map(|one| one.probabilities[key]).sum();
            assert!((sum - 1.0).abs() < 1e-9);
        }
        assert!((reported[0].coverage.unwrap() - 0.85).abs() < 1e-9);
    }

    #[test]
    fn an_unlisted_letter_is_not_taken_for_impossible() {
        let (shares, _) = letter_shares(&reply(&[("A", 0.79), ("The", 0.01)]), 2).unwrap();
        assert!((shares[1] - 0.0125).abs() < 1e-9);
    }

    #[test]
    fn only_the_letters_need_a_logprob_and_the_total_cannot_pass_one() {
        let listed = reply(&[("A", 0.9), ("B", 0.1), ("x", f64::NAN)]);
        assert!(letter_shares(&listed, 2).is_ok());
        assert!(letter_shares(&reply(&[("A", 0.9), ("B", f64::NAN)]), 2).is_err());
        assert!(letter_shares(&reply(&[("A", 1.0), ("B", 1.0)]), 2).is_err());
    }

    #[test]
    fn a_reply_that_starts_with_a_thought_is_no_answer() {
        let error = letter_shares(&reply(&[("<think>", 0.99), ("A", 0.01)]), 2).unwrap_err();
        assert_eq!(error.code(), "vendor.low_coverage");
    }
}
