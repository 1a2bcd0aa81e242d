//! A request in canonical form: reading it, and refusing it before anything is asked.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::question::first_repeat;
use super::{Calibration, Candidate, Policy, Question, RungRules};
use crate::error::{Error, Result};
use crate::text;

pub const MAX_INPUT_BYTES: usize = 1 << 20;
const MAX_BATCH: usize = 16;
const MAX_SECONDS: f64 = 120.0;
const MAX_QUESTIONS: usize = 32;
const MAX_CANDIDATES: usize = 256;
const MAX_ID_BYTES: usize = 128;

/// Questions about one state, and how sure their answers must be.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub state: State,
    pub questions: Vec<Question>,
    #[serde(default)]
    pub policy: Policy,
    #[serde(default)]
    pub calibration: Calibration,
    /// By vendor name: a policy or calibration that replaces the request's for that vendor.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rungs: BTreeMap<String, RungRules>,
    #[serde(default)]
    pub limits: Limits,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct State {
    pub text: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<String, Value>,
}

/// A request may lower these, never raise them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub input_bytes: usize,
    pub questions: usize,
    /// For each question.
    pub candidates: usize,
    pub seconds: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            input_bytes: MAX_INPUT_BYTES,
            questions: MAX_QUESTIONS,
            candidates: MAX_CANDIDATES,
            seconds: MAX_SECONDS,
        }
    }
}

impl State {
    /// Renders the state for a model: the text, then a line for each fact.
    pub fn render(&self) -> String {
        let facts = self
            .facts
            .iter()
            .map(|(name, value)| format!("{name}: {value}"));
        let text = Some(self.text.clone()).filter(|text| !text.is_empty());
        text.into_iter().chain(facts).collect::<Vec<_>>().join("\n")
    }
}

impl Request {
    /// A request under the default policy.
    pub fn new(state: impl Into<String>, questions: Vec<Question>) -> Self {
        let state = State {
            text: state.into(),
            facts: BTreeMap::new(),
        };
        Self {
            state,
            questions,
            ..Self::default()
        }
    }

    /// A yes or no, or a choice among `options`, each of which is its own description.
    pub fn simple(state: &str, question: &str, options: &[String]) -> Self {
        let candidates: Vec<_> = options
            .iter()
            .map(|option| Candidate::new(option, option))
            .collect();
        let question = match candidates.len() {
            0 => Question::boolean("q", question),
            _ => Question::choice("q", question, candidates),
        };
        Self::new(state, vec![question])
    }

    /// Reads and validates one request.
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        let request: Self = parse_json(bytes)?;
        request.validate_canonical()?;
        Ok(request)
    }

    /// Reads a list of requests, and refuses them all if one is invalid.
    pub fn batch_from_json(bytes: &[u8]) -> Result<Vec<Self>> {
        let batch: Vec<Self> = parse_json(bytes)?;
        within("requests in a batch", batch.len(), MAX_BATCH)?;
        for (number, request) in (1..).zip(&batch) {
            (request.validate_canonical())
                .map_err(|error| error.within(format_args!("request {number}")))?;
        }
        Ok(batch)
    }

    /// Checks all but the spelling of ids, which adapters take from other people's labels.
    pub fn validate(&self) -> Result<()> {
        self.check_limits()?;
        if self.questions.is_empty() {
            return Err(
                Error::new("ir.empty_questions", "the request has no questions")
                    .with_hint("give at least one"),
            );
        }
        if let Some(id) = first_repeat(self.questions.iter().map(|question| &*question.id)) {
            let cause = format!("two questions have the id `{}`", text::shorten(id, 60));
            return Err(Error::new("engine.duplicate_question", cause)
                .with_hint("give each question an id of its own"));
        }
        for question in &self.questions {
            let place = format!("question `{}`", text::shorten(&question.id, 60));
            question.validate().map_err(|error| error.at(place))?;
        }
        self.policies().try_for_each(Policy::validate)?;
        let mut calibrations = self.rungs.values().flat_map(|rung| &rung.calibration);
        calibrations.try_for_each(Calibration::validate)?;
        self.calibration.validate()
    }

    /// How long deciding may take.
    pub fn time_limit(&self) -> Duration {
        Duration::try_from_secs_f64(self.limits.seconds.min(MAX_SECONDS)).unwrap_or_default()
    }

    /// [`Self::validate`], and the spelling of ids too.
    pub fn validate_canonical(&self) -> Result<()> {
        self.validate()?;
        let candidates = (self
            .questions
            .iter()
            .flat_map(|question| &question.candidates))
        .chain(self.policies().flat_map(|policy| &policy.abstain_candidate));
        let mut ids = (self.questions.iter().map(|question| &question.id))
            .chain(candidates.map(|candidate| &candidate.id));
        let is_valid = |id: &str| {
            (1..=MAX_ID_BYTES).contains(&id.len())
                && id
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        };
        ids.find(|id| !is_valid(id)).map_or(Ok(()), |id| {
            let cause = format!("`{}` is not a valid id", text::shorten(id, 60));
            Err(Error::new("ir.invalid_id", cause)
                .with_hint("use 1 to 128 ASCII letters, digits, `_`, `.` or `-`"))
        })
    }

    fn policies(&self) -> impl Iterator<Item = &Policy> {
        let of_rungs = self.rungs.values().flat_map(|rung| &rung.policy);
        std::iter::once(&self.policy).chain(of_rungs)
    }

    fn check_limits(&self) -> Result<()> {
        let own = self.limits;
        let most = Limits::default();
        if own.seconds <= 0.0 {
            let cause = "`limits.seconds` must be more than 0";
            return Err(Error::new("schema.invalid", cause).with_hint("leave it out to allow 120"));
        }
        let options = || self.questions.iter().map(Question::options);
        let option_bytes = options()
            .flatten()
            .map(|(key, about)| key.len() + about.len());
        let text_bytes = self.questions.iter().map(|question| question.text.len());
        let bytes = self.state.render().len() + option_bytes.chain(text_bytes).sum::<usize>();
        let widest = options().map(|options| options.len()).max().unwrap_or(0);
        within(
            "bytes of input",
            bytes,
            own.input_bytes.min(most.input_bytes),
        )?;
        within(
            "questions",
            self.questions.len(),
            own.questions.min(most.questions),
        )?;
        within(
            "options in a question",
            widest,
            own.candidates.min(most.candidates),
        )
    }
}

/// Reads any input to the engine, within its size limit.
pub fn parse_json<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(
            Error::new("schema.limit_exceeded", "the input is larger than 1 MiB")
                .with_hint("send a summary of the state"),
        );
    }
    let source = std::str::from_utf8(bytes).map_err(|_| {
        Error::new("schema.invalid", "the input is not UTF-8 text").with_hint("save it as UTF-8")
    })?;
    serde_json::from_str(text::strip_bom(source)).map_err(|cause| {
        let cause = cause.to_string();
        Error::new("schema.invalid", text::shorten(&cause, 300)).with_hint(
            "a request is JSON, such as\n\
             {\"state\": {\"text\": \"...\"}, \
             \"questions\": [{\"id\": \"q\", \"type\": \"boolean\", \"text\": \"...\"}]}",
        )
    })
}

fn within(what: &str, count: usize, limit: usize) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let cause = format!("{count} {what}, where the limit is {limit}");
    Err(Error::new("schema.limit_exceeded", cause).with_hint("send less at a time"))
}
