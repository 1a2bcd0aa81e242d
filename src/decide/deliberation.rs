//! Takes one request up a ladder of scorers, without calling any of them.
//!
//! The caller asks what is still open, has it scored however it likes, and hands each scoring
//! back. The last scorer of a question supplies its whole result: rungs are never blended.

use std::borrow::Cow;

use super::response::{Basis, Entry, Trace};
use super::{
    Calibration, Decision, Distribution, Kind, Outcome, Policy, Question, Reply, Request, Response,
    Scoring, TRUE, gate, lexical,
};
use crate::error::{Error, Result};
use crate::text;

/// The vendor, model and method that a choice of one is credited to.
const SOLE_CANDIDATE: [&str; 3] = ["rule", "sole_candidate", "exact"];

pub struct Deliberation<'a> {
    request: &'a Request,
    cases: Vec<Case>,
}

/// One question's progress.
struct Case {
    /// With only the candidates that remain.
    question: Question,
    latest: Option<Gated>,
    /// Why a scorer was not heard, unless a later one has made up for it.
    miss: Option<Error>,
    chain: Vec<String>,
    entries: Vec<Entry>,
}

struct Gated {
    outcome: Outcome,
    winner: String,
    elicited: bool,
    /// Word overlap to which the request gave no policy of its own. It settles nothing.
    is_mere_overlap: bool,
    basis: Basis,
    entry: Entry,
}

impl<'a> Deliberation<'a> {
    pub fn new(request: &'a Request) -> Result<Self> {
        request.validate()?;
        let cases = request
            .questions
            .iter()
            .map(|question| Case::new(question, request));
        let cases = cases.collect();
        Ok(Self { request, cases })
    }

    /// The questions for the next rung, by position, as that vendor is to see them.
    pub fn open(&self, vendor: &str) -> Vec<(usize, Question)> {
        self.select(vendor, |latest| !latest.is_some_and(Gated::ends_the_climb))
    }

    /// The questions for a verifier, once the last rung has run.
    pub fn to_verify(&self, vendor: &str) -> Vec<(usize, Question)> {
        self.select(vendor, |latest| {
            latest.is_some_and(|gated| gated.outcome == Outcome::Verify)
        })
    }

    /// Gates a rung's scoring of the question at `index`.
    pub fn record(
        &mut self,
        index: usize,
        vendor: &str,
        method: &str,
        scoring: &Scoring,
    ) -> Result<()> {
        let (gated, scored) = self.gate(index, vendor, method, scoring)?;
        let case = &mut self.cases[index];
        let top = gated.basis.distribution.top().0;
        case.chain
            .push(format!("{vendor}(top={top}, {})", gated.outcome));
        case.entries.push(scored);
        case.miss.take_if(|_| !gated.is_mere_overlap);
        case.latest = Some(gated);
        Ok(())
    }

    /// Notes that a rung or the verifier gave no scoring for the question at `index`.
    pub fn miss(&mut self, index: usize, cause: Error) {
        self.cases[index].miss = Some(cause);
    }

    /// The first miss that no later rung has made up for.
    pub fn failure(&self) -> Option<Error> {
        self.cases.iter().find_map(|case| {
            let miss = case.miss.clone()?;
            let id = text::shorten(&case.question.id, 60);
            Some(match self.cases.len() {
                1 => miss,
                _ => miss.within(format_args!("question `{id}`")),
            })
        })
    }

    /// Compares a verifier's winner with the last rung's.
    pub fn verify(
        &mut self,
        index: usize,
        vendor: &str,
        method: &str,
        scoring: &Scoring,
    ) -> Result<()> {
        let (second, mut scored) = self.gate(index, vendor, method, scoring)?;
        let case = &mut self.cases[index];
        let Some(first) = &mut case.latest else {
            return Ok(());
        };
        // The level under a score's mean can be one that the verifier all but rules out.
        let picked = match case.question.kind {
            Kind::Score => second.basis.distribution.top().0,
            Kind::Choice | Kind::Boolean => &second.winner,
        };
        // A tie has no winner: its first key agreeing with us is only the order of the list.
        let agrees = picked == first.winner && second.basis.measures.margin > 0.0;
        // Word overlap is no opinion, so after it the verifier must be sure enough by itself.
        let is_enough = !first.is_mere_overlap || second.outcome.is_actionable();
        let (outcome, verdict) = match agrees {
            true if is_enough => (Outcome::Verified, "agree"),
            true => (Outcome::Verify, "agree"),
            false => (Outcome::Abstain, "disagree"),
        };
        first.outcome = outcome;
        first.entry.detail.insert("verifier", verdict.into());
        scored.node = "verify";
        case.entries.push(scored);
        Ok(())
    }

    /// A question that no rung has scored abstains.
    pub fn finish(mut self) -> Response {
        (0..self.cases.len()).for_each(|index| self.settle_if_sole(index));
        let warning = self.failure().as_ref().map(Into::into);
        let mut entries = Vec::new();
        let answers = self.cases.into_iter().map(|case| case.finish(&mut entries));
        let answers: Vec<Decision> = answers.collect();
        let outcomes = answers.iter().map(|answer| answer.outcome);
        let outcome = outcomes.fold(Outcome::Accept, Outcome::max);
        let measures = (answers.iter().filter(|answer| answer.outcome == outcome))
            .filter_map(|answer| Some(answer.basis.as_ref()?.measures))
            .min_by(|a, b| a.calibrated_confidence.total_cmp(&b.calibrated_confidence));
        Response {
            v: 1,
            outcome,
            measures,
            answers,
            warning,
            trace: Some(Trace {
                trace_version: 1,
                entries,
            }),
        }
    }

    /// A choice of one is put to no scorer, so it takes none's name and none verifies it.
    fn settle_if_sole(&mut self, index: usize) {
        let case = &self.cases[index];
        if let ([only], None, None) = (&case.question.candidates[..], &case.latest, &case.miss) {
            let [vendor, model, method] = SOLE_CANDIDATE;
            let scoring = Scoring {
                probabilities: [(only.id.clone(), 1.0)].into(),
                model: model.to_owned(),
                coverage: None,
            };
            self.cases[index].miss = self.record(index, vendor, method, &scoring).err();
        }
    }

    fn select(
        &self,
        vendor: &str,
        wanted: impl Fn(Option<&Gated>) -> bool,
    ) -> Vec<(usize, Question)> {
        (self.cases.iter().enumerate())
            .filter(|(_, case)| !case.has_no_candidate() && wanted(case.latest.as_ref()))
            .map(|(index, _)| (index, self.as_seen_by(index, vendor)))
            .filter(|(_, question)| question.keys().len() > 1)
            .collect()
    }

    fn as_seen_by(&self, index: usize, vendor: &str) -> Question {
        let mut question = self.cases[index].question.clone();
        let policy = self.own_rules(vendor).0.unwrap_or(&self.request.policy);
        if let Some(way_out) = &policy.abstain_candidate
            && question.kind == Kind::Choice
            && !question.keys().contains(&&*way_out.id)
        {
            question.candidates.push(way_out.clone());
        }
        question
    }

    fn own_rules(&self, vendor: &str) -> (Option<&'a Policy>, Option<&'a Calibration>) {
        let rules = self.request.rungs.get(vendor);
        rules.map_or((None, None), |rules| {
            (rules.policy.as_ref(), rules.calibration.as_ref())
        })
    }

    fn gate(
        &self,
        index: usize,
        vendor: &str,
        method: &str,
        scoring: &Scoring,
    ) -> Result<(Gated, Entry)> {
        let question = self.as_seen_by(index, vendor);
        let (own_policy, own_calibration) = self.own_rules(vendor);
        let is_mere_overlap = method == lexical::METHOD && own_policy.is_none();
        let (policy, policy_source) = match own_policy {
            Some(own) => (Cow::Borrowed(own), Some(vendor)),
            None if is_mere_overlap => (
                Cow::Owned(lexical::strict(&self.request.policy)),
                Some(method),
            ),
            None => (Cow::Borrowed(&self.request.policy), None),
        };
        let calibration = match own_calibration {
            Some(own) => own,
            // The request's temperatures were fitted to a model.
            None if is_mere_overlap => &Calibration::default(),
            None => &self.request.calibration,
        };
        let kind = question.kind;

        let (distribution, clipped) = Distribution::over(&question.keys(), &scoring.probabilities)?;
        let measures = gate::measure(&distribution, scoring.coverage, kind, &policy, calibration);
        let top = distribution.top().0;
        let winner = gate::winner(&distribution, kind, &policy);
        let way_out = (policy.abstain_candidate.as_ref()).filter(|_| kind == Kind::Choice);
        let elicited = way_out.is_some_and(|way_out| way_out.id == winner);
        let outcome = match elicited {
            true => Outcome::Abstain,
            false if is_mere_overlap => gate::outcome(&measures, &policy).max(Outcome::Verify),
            false => gate::outcome(&measures, &policy),
        };

        let confidence = measures.calibrated_confidence;
        let tripped = gate::tripped(&measures, &policy);
        let scored = Entry::new("score", &question.id)
            .with("model", &*scoring.model)
            .with("top", top)
            .with("probability", measures.top_probability)
            .with("calibrated", confidence)
            .with("ood", measures.ood_score)
            .with("clipped", clipped.len())
            .with_any("coverage", scoring.coverage)
            .with_any("calibration_source", own_calibration.map(|_| vendor));
        let entry = Entry::new("gate", &question.id)
            .with("threshold", policy.min_confidence)
            .with("passed", gate::reaches(confidence, policy.min_confidence))
            .with("verifier", "none")
            .with_any("tripped", Some(tripped).filter(|gates| !gates.is_empty()))
            .with_any("policy_source", policy_source)
            .with_any(
                "boolean_threshold",
                policy.boolean_threshold.filter(|_| kind == Kind::Boolean),
            )
            .with_any(
                "boolean_flipped",
                (kind == Kind::Boolean && winner != top).then_some(true),
            )
            .with_any("abstain_candidate", way_out.map(|way_out| &*way_out.id))
            .with_any("abstain_elicited", elicited.then_some(true));
        let gated = Gated {
            outcome,
            winner: winner.to_owned(),
            elicited,
            is_mere_overlap,
            entry,
            basis: Basis {
                probability: distribution.probability(winner),
                expected: (kind == Kind::Score).then(|| distribution.expected_index()),
                measures,
                distribution,
                vendor: vendor.to_owned(),
                model: scoring.model.clone(),
                method: method.to_owned(),
            },
        };
        Ok((gated, scored))
    }
}

impl Gated {
    fn ends_the_climb(&self) -> bool {
        self.outcome.is_actionable() || (self.elicited && !self.is_mere_overlap)
    }
}

impl Case {
    /// Applies the exact rules, which come before any scorer.
    fn new(question: &Question, request: &Request) -> Self {
        let mut question = question.clone();
        let facts = &request.state.facts;
        let unmet =
            (question.candidates).extract_if(.., |candidate| !candidate.is_allowed_by(facts));
        let removed: Vec<String> = unmet.map(|candidate| candidate.id).collect();
        let filtered = (!removed.is_empty())
            .then(|| Entry::new("filter", &question.id).with("removed", removed));
        Self {
            question,
            latest: None,
            miss: None,
            chain: Vec::new(),
            entries: filtered.into_iter().collect(),
        }
    }

    fn has_no_candidate(&self) -> bool {
        self.question.kind == Kind::Choice && self.question.candidates.is_empty()
    }

    fn finish(mut self, entries: &mut Vec<Entry>) -> Decision {
        entries.append(&mut self.entries);
        let mut decision = Decision {
            id: self.question.id.clone(),
            kind: self.question.kind,
            outcome: match self.has_no_candidate() {
                true => Outcome::NoValidCandidate,
                false => Outcome::Abstain,
            },
            answer: None,
            basis: None,
            warning: self.miss.as_ref().map(Into::into),
        };
        let Some(gated) = self.latest else {
            let outcome = decision.outcome.to_string();
            entries.push(Entry::new("gate", &decision.id).with("outcome", outcome));
            return decision;
        };
        let climbed = self.chain.len() > 1;
        entries.push(
            (gated.entry.with("outcome", gated.outcome.to_string()))
                .with_any("rungs_fired", climbed.then_some(self.chain.len()))
                .with_any("rung_chain", climbed.then(|| self.chain.join(" -> "))),
        );
        decision.answer = (!gated.elicited).then(|| match decision.kind {
            Kind::Boolean => Reply::Boolean(gated.winner == TRUE),
            Kind::Choice | Kind::Score => Reply::Key(gated.winner),
        });
        (decision.outcome, decision.basis) = (gated.outcome, Some(gated.basis));
        decision
    }
}
