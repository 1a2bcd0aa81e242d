//! A line of `decisions.jsonl`.

use std::borrow::Cow;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::decide::Probabilities;
use crate::points::json::{self, Style};
use crate::points::{Answer, Item, Options};

/// One answer, in the format of OpenTokenMini's decide stage.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct DecisionLine<'a> {
    pub v: u32,
    pub ts: String,
    pub point: String,
    pub subject: Cow<'a, str>,
    pub state_sha: Cow<'a, str>,
    // Nothing reads these two back, and they are most of a line.
    #[serde(skip_deserializing)]
    pub question: Cow<'a, str>,
    #[serde(skip_deserializing)]
    pub options: Cow<'a, Options>,
    pub probabilities: Cow<'a, Probabilities>,
    pub vendor: Cow<'a, str>,
    pub model: Option<Cow<'a, str>>,
    pub choice: Cow<'a, str>,
}

/// The line for `answer`, without its newline.
pub fn decision_line(item: &Item, answer: &Answer, ts: Timestamp) -> String {
    let line = DecisionLine {
        v: 1,
        ts: format!("{ts:.0}"),
        point: item.point.to_string(),
        subject: Cow::Borrowed(&item.subject),
        state_sha: Cow::Borrowed(&item.state_sha),
        question: Cow::Borrowed(&item.question.text),
        options: Cow::Borrowed(&item.options),
        probabilities: Cow::Borrowed(&answer.probabilities),
        vendor: Cow::Borrowed(&answer.vendor),
        model: Some(Cow::Borrowed(&answer.requested_model)),
        choice: Cow::Borrowed(&answer.choice),
    };
    json::to_string(&line, Style::Spaced)
}
