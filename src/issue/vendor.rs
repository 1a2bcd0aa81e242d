//! Puts the options to a vendor: one choice, then four scores for each option.
//!
//! This is the only place where an issue's text leaves the machine. The vendor gets the title, the
//! summary, the options and counts of evidence, and no file's name or content beyond what they say.

use super::Job;
use super::choice::{Choice, Contest, Ground, Verdict};
use super::evidence::{DIMENSIONS, Evidence, Scores};
use super::read::{Candidate, Label};
use crate::decide::{self, Decision, Level, Policy, Question, Reply, Request};
use crate::error::Result;
use crate::text::shorten;
use crate::vendors::{Budget, Cache, Ladder};

const SUMMARY_CHARACTERS: usize = 2000;
/// Shared among the options, so that the whole stays well within any vendor's context.
const OPTION_CHARACTERS: usize = 24_000;
const NAMES_SENT: usize = 20;
/// Four questions each fill a request.
const OPTIONS_PER_REQUEST: usize = 8;
const LEVELS: [&str; 4] = ["not at all", "slightly", "mostly", "fully"];

/// The vendor's scores replace the counted ones, if it gives them all.
pub fn consult(
    contest: &mut Contest,
    ladder: &Ladder,
    policy: Policy,
    job: &Job,
) -> Result<Verdict> {
    if job.task.dry_run {
        return Ok(Err("a dry run asks no vendor".to_owned()));
    }
    let mut consultation = Consultation {
        job,
        ladder,
        request: Request {
            policy,
            ..Request::new(state(contest), Vec::new())
        },
        budget: ladder.budget(job.config.max_calls),
    };
    let options = &contest.reading.options;
    let verdict = match consultation.ask(vec![choice_question(options)]) {
        Ok(answers) => verdict(&answers),
        Err(error) if error.code() == "engine.out_of_budget" => {
            return Ok(Err("--max-calls leaves no call for the vendor".to_owned()));
        }
        Err(error) => return Err(error),
    };
    if ladder.has_remote() {
        match consultation.score(options) {
            Ok(Some((vendor, scores))) => {
                for (evidence, scores) in contest.evidence.iter_mut().zip(scores) {
                    evidence.scores = scores;
                }
                contest.scored_by = Some(vendor);
            }
            Ok(None) => {}
            Err(error) => job.ui.warn(&error),
        }
        job.ui
            .note(format!("Spent: {}.", consultation.budget.spent()));
    }
    Ok(verdict)
}

struct Consultation<'a> {
    job: &'a Job<'a>,
    ladder: &'a Ladder,
    request: Request,
    budget: Budget,
}

impl Consultation<'_> {
    fn ask(&mut self, questions: Vec<Question>) -> Result<Vec<Decision>> {
        self.request.questions = questions;
        let decided = self.ladder.decide(
            &self.request,
            &self.budget,
            &Cache::of_user(false, self.job.ui),
        )?;
        decided
            .failure
            .iter()
            .for_each(|failure| self.job.ui.warn(failure));
        Ok(decided.response.answers)
    }

    /// `None` unless a model gave every score: word overlap cannot judge a design.
    fn score(&mut self, options: &[Candidate]) -> Result<Option<(String, Vec<Scores>)>> {
        let mut levels = Vec::new();
        let mut vendors = Vec::new();
        for batch in options.chunks(OPTIONS_PER_REQUEST) {
            for answer in self.ask(batch.iter().flat_map(score_questions).collect())? {
                let Some(basis) = answer
                    .basis
                    .filter(|it| it.method != decide::lexical::METHOD)
                else {
                    return Ok(None);
                };
                // The engine's own level is rounded down, so it is hardly ever the top one.
                levels.extend(basis.expected.map(|level| level.round() as usize));
                if !vendors.contains(&basis.vendor) {
                    vendors.push(basis.vendor);
                }
            }
        }
        let scores: Vec<_> = levels
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(Scores::new)
            .collect();
        Ok((scores.len() == options.len()).then(|| (vendors.join(","), scores)))
    }
}

fn verdict(answers: &[Decision]) -> Verdict {
    let [
        Decision {
            outcome,
            answer: Some(Reply::Key(key)),
            basis: Some(basis),
            ..
        },
    ] = answers
    else {
        return Err("the vendor named no option".to_owned());
    };
    let vendor = basis.vendor.clone();
    let confidence = basis.measures.calibrated_confidence;
    match Label::parse(key).filter(|_| outcome.is_actionable()) {
        Some(label) => Ok(Choice {
            labels: vec![label],
            ground: Ground::Vendor {
                vendor,
                model: basis.model.clone(),
                confidence,
            },
        }),
        None => Err(format!(
            "the gates do not accept {vendor}'s {key} at confidence {confidence:.2}"
        )),
    }
}

fn choice_question(options: &[Candidate]) -> Question {
    let candidate =
        |option: &Candidate| decide::Candidate::new(option.label.to_string(), &option.summary);
    let text = "Which option should this issue take, given the evidence from its repository?";
    Question::choice("choice", text, options.iter().map(candidate).collect())
}

fn score_questions(option: &Candidate) -> [Question; 4] {
    let levels = LEVELS.map(|label| Level {
        label: label.to_owned(),
        description: String::new(),
    });
    DIMENSIONS.map(|(name, meaning)| {
        let label = option.label;
        let text = format!("How far is it true that option {label} {meaning}?");
        Question::score(
            format!("{label}.{}", name.to_lowercase()),
            text,
            levels.to_vec(),
        )
    })
}

fn state(contest: &Contest) -> String {
    let document = contest.document;
    let options = &contest.reading.options;
    let text =
        |lines, limit| shorten(document.text[document.span(lines)].trim(), limit).replace('\r', "");
    let title = shorten(document.title().unwrap_or("(no title)"), SUMMARY_CHARACTERS);
    let mut parts = vec![format!("Issue: {title}")];
    let summary = document
        .sections()
        .into_iter()
        .find(|section| section.is("summary"));
    parts.extend(
        summary
            .as_ref()
            .map(|section| text(&section.lines, SUMMARY_CHARACTERS)),
    );
    for (option, evidence) in options.iter().zip(&contest.evidence) {
        let description = text(&option.lines, OPTION_CHARACTERS / options.len());
        parts.push(format!(
            "=== Option {} ===\n{description}{}",
            option.label,
            counts(evidence)
        ));
    }
    parts.join("\n\n")
}

fn counts(evidence: &Evidence) -> String {
    let existing = evidence
        .existing
        .iter()
        .take(NAMES_SENT)
        .map(|found| match found.at.line {
            Some(_) => format!("\nIn the repository: {} ({})", found.name, found.counts()),
            None => format!("\nIn the repository: {}", found.name),
        });
    let missing = evidence.missing.iter().take(NAMES_SENT);
    existing
        .chain(missing.map(|name| format!("\nNot in the repository: {name}")))
        .collect()
}
