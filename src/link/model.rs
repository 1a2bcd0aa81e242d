//! The probability of a link: a logistic model over the evidence.
//!
//! `scripts/fit_links.py` writes `weights.json`, from the terms that `log_candidate` prints.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Evidence, Link, Totals};

/// Even a hook that watched the commit is wrong now and then.
const RECORDED: f64 = 0.98;
/// Totals cannot show who wrote a line, so they never settle a link beyond this.
const MOST_FROM_TOTALS: f64 = 0.8;
/// This many matching lines halve the doubt that delay and other sessions cast.
const CONVINCING_LINES: f64 = 10.0;
/// Once this share of a session's lines is kept, the rest were drafts.
const KEPT_OF_A_DRAFT: f64 = 0.2;

#[derive(Deserialize)]
struct Weights {
    transcript: BTreeMap<String, f64>,
    totals: BTreeMap<String, f64>,
}

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    serde_json::from_str(include_str!("weights.json")).expect("a test reads the embedded weights")
});

/// One piece of evidence, and how far it moved the verdict.
#[derive(Debug, Clone, PartialEq)]
pub struct Contribution {
    pub name: &'static str,
    /// The figure as it was observed: a share, a count, minutes, or 1 for yes and -1 for no.
    pub value: f64,
    pub log_odds: f64,
}

/// The facts of the `commit_link` question about this link.
pub fn facts(link: &Link) -> Value {
    json!({"commit": {"added": link.added, "deleted": link.deleted}, "evidence": link.evidence})
}

/// The answer to `commit_link`. Facts of another shape get one half.
pub fn p_yes(facts: &Value) -> f64 {
    Evidence::deserialize(&facts["evidence"]).map_or(0.5, |evidence| probability(&evidence))
}

/// Rounded to three places, so that every platform stores the same figure.
pub fn probability(evidence: &Evidence) -> f64 {
    if let Some(given) = evidence.given {
        return given.clamp(0.0, 1.0);
    }
    let log_odds: f64 = contributions(evidence).iter().map(|c| c.log_odds).sum();
    rounded(1.0 / (1.0 + (-log_odds).exp())).clamp(0.001, 0.999)
}

/// The parts that add up to the link's log-odds. Evidence that is absent has no part.
pub fn contributions(evidence: &Evidence) -> Vec<Contribution> {
    if let Some(given) = evidence.given {
        return vec![Contribution {
            name: "given by the analyze stage",
            value: given,
            log_odds: log_odds(given.clamp(0.001, 0.999)),
        }];
    }
    let (terms, weights) = weighted_terms(evidence);
    let present = terms.into_iter().filter(|&(_, _, input)| input != 0.0);
    let mut parts: Vec<Contribution> = present
        .map(|(name, value, input)| Contribution {
            name,
            value,
            log_odds: input * weights.get(name).copied().unwrap_or(0.0),
        })
        .collect();

    let sum: f64 = parts.iter().map(|part| part.log_odds).sum();
    let (name, bounded) = if evidence.recorded {
        ("recorded by a hook", sum.max(log_odds(RECORDED)))
    } else if evidence.session_totals.is_some() {
        let most = log_odds(MOST_FROM_TOTALS);
        ("no transcript", sum.clamp(-most, most))
    } else {
        return parts;
    };
    parts.push(Contribution {
        name,
        value: 1.0,
        log_odds: bounded - sum,
    });
    parts
}

/// Logs a pair's evidence and the model's inputs, for `-v` and for the fit.
pub fn log_candidate(link: &Link) {
    tracing::debug!("candidate {}", {
        let terms = weighted_terms(&link.evidence).0.into_iter();
        let inputs: BTreeMap<_, _> = terms.map(|(name, _, input)| (name, input)).collect();
        json!([
            link.session.id,
            link.commit.sha,
            link.p,
            link.evidence,
            inputs
        ])
    });
}

/// A weight's name, the figure observed, and what the weight is multiplied by.
type Term = (&'static str, f64, f64);

fn weighted_terms(evidence: &Evidence) -> (Vec<Term>, &'static BTreeMap<String, f64>) {
    match &evidence.session_totals {
        Some(totals) => (totals_terms(evidence, totals), &WEIGHTS.totals),
        None => (transcript_terms(evidence), &WEIGHTS.transcript),
    }
}

fn transcript_terms(evidence: &Evidence) -> Vec<Term> {
    let share = |name, part: u64, whole: u64| {
        let share = (part as f64 / whole.max(1) as f64).min(1.0);
        (name, share, share.sqrt())
    };
    let ours = evidence.lines_from_session;
    let theirs = evidence.lines_from_other_sessions;
    // A few lines may match by chance. Many do not, however late the commit or whoever helped.
    let doubting =
        |(name, value, input): Term| (name, value, input / (1.0 + ours as f64 / CONVINCING_LINES));
    // Drafts are normal. They tell only when next to nothing of them was kept, and the commit
    // is mostly someone else's.
    let kept = ours as f64 / ours.saturating_add(evidence.lines_left_out).max(1) as f64;
    let foreign = 1.0 - (ours as f64 / evidence.lines.max(1) as f64).min(1.0);
    let abandoned = (1.0 - kept / KEPT_OF_A_DRAFT).max(0.0) * foreign;
    let if_abandoned = |(name, value, input): Term| (name, value, input * abandoned);
    vec![
        flag("baseline", true),
        flag(
            "no trace",
            ours == 0 && evidence.files_from_session == 0 && !evidence.committed_by_session,
        ),
        flag("own commit", evidence.committed_by_session),
        flag(
            "another session's commit",
            evidence.committed_by_other_session,
        ),
        share("share of lines", ours, evidence.lines),
        amount("number of lines", ours),
        share(
            "share of files",
            evidence.files_from_session,
            evidence.files,
        ),
        doubting(share("lines from other sessions", theirs, evidence.lines)),
        if_abandoned(amount("lines discarded", evidence.lines_left_out)),
        doubting(amount("delay", evidence.minutes_to_commit)),
        either("branch", evidence.on_session_branch),
        either("agent trailer", evidence.trailer_names_harness),
        flag("pull request", evidence.in_session_pull_request),
    ]
}

fn totals_terms(evidence: &Evidence, totals: &Totals) -> Vec<Term> {
    let minutes_in = u64::try_from(totals.minutes_after_start);
    vec![
        flag("baseline", true),
        flag("no edits", totals.edit_tool_calls == 0),
        flag("before the session", minutes_in.is_err()),
        amount("time into the session", minutes_in.unwrap_or(0)),
        amount("time after the session", totals.minutes_after_end),
        either("agent trailer", evidence.trailer_names_harness),
    ]
}

fn flag(name: &'static str, holds: bool) -> Term {
    (name, 1.0, f64::from(holds))
}

fn either(name: &'static str, holds: Option<bool>) -> Term {
    let sign = holds.map_or(0.0, |holds| if holds { 1.0 } else { -1.0 });
    (name, sign, sign)
}

fn amount(name: &'static str, count: u64) -> Term {
    (name, count as f64, (count as f64).ln_1p())
}

fn log_odds(p: f64) -> f64 {
    (p / (1.0 - p)).ln()
}

fn rounded(p: f64) -> f64 {
    (p * 1000.0).round() / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_term_has_a_weight() {
        let evidence = Evidence::default();
        for (terms, weights) in [
            (transcript_terms(&evidence), &WEIGHTS.transcript),
            (totals_terms(&evidence, &Totals::default()), &WEIGHTS.totals),
        ] {
            let mut names: Vec<&str> = terms.iter().map(|term| term.0).collect();
            names.sort_unstable();
            assert!(names.iter().eq(weights.keys()));
        }
    }

    #[test]
    fn a_record_outweighs_the_lack_of_other_evidence() {
        let mut evidence = Evidence {
            lines: 40,
            files: 2,
            ..Evidence::default()
        };
        assert!(probability(&evidence) < 0.3);
        evidence.recorded = true;
        assert_eq!(p_yes(&json!({"evidence": evidence})), RECORDED);
    }
}
