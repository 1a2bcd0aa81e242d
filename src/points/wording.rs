//! The sentences that reach a vendor. They are data, from `points.json`, and all of it is hashed.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::json::{self, Style};
use super::{NO, Point, UNSURE, YES};
use crate::decide::{Candidate, Question};
use crate::digest::sha256_hex;
use crate::error::{Error, Result};

/// Each option's name and rubric, in the file's order.
pub type Options = IndexMap<String, Option<String>>;

/// The kind of a question, as `points.json` spells it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Choice,
    /// Yes or no.
    Noul,
}

/// The wording of one point.
#[derive(Debug, Clone)]
pub struct Wording {
    pub(super) point: Point,
    kind: Kind,
    pub(super) intro: Template,
    text: Template,
    /// With its blanks left empty. Items whose text is the same share it.
    question: Arc<Question>,
    pub(super) options: Arc<Options>,
}

/// The values for the placeholders in a recommendation's wording.
#[derive(Debug, Clone, Copy, Default)]
pub struct Blanks<'a> {
    pub candidate: &'a str,
    pub harness: &'a str,
    pub days: &'a str,
}

#[derive(Deserialize)]
struct Written {
    kind: Kind,
    intro: Option<String>,
    question: String,
    options: Options,
}

impl Wording {
    pub fn built_in(point: Point) -> &'static Self {
        static ALL: LazyLock<Vec<Wording>> = LazyLock::new(|| {
            let file = serde_json::from_str(include_str!("../../points.json"));
            let file = file.expect("points.json is JSON");
            Point::ALL
                .map(|point| Wording::read(&file, point).expect("points.json words each point"))
                .into()
        });
        &ALL[point as usize]
    }

    /// Reads one point from the content of a `points.json`.
    pub fn read(file: &serde_json::Value, point: Point) -> Result<Self> {
        Self::try_read(file, point).map_err(|cause| {
            Error::new("points.invalid", format!("`{point}`: {cause}"))
                .with_hint("docs/stage.md describes the file, under Wording")
        })
    }

    pub(super) fn question(&self, blanks: Blanks) -> Arc<Question> {
        let mut question = Arc::clone(&self.question);
        let text = self.text.fill(blanks);
        if text != question.text {
            Arc::make_mut(&mut question).text = text;
        }
        question
    }

    /// A hash of all that a vendor is shown.
    pub(super) fn hash(&self, state: &str, question: &str) -> String {
        let options: BTreeMap<_, _> = self.options.iter().collect();
        let shown = json::to_string(&(state, question, options, self.kind), Style::Spaced);
        sha256_hex(shown, 16)
    }

    fn try_read(file: &serde_json::Value, point: Point) -> Result<Self, String> {
        let written = file.get(point.to_string()).ok_or("this point is missing")?;
        let Written {
            kind,
            intro,
            question,
            options,
        } = Written::deserialize(written).map_err(|cause| cause.to_string())?;
        let is_yes_or_no =
            options.len() == 2 && options.contains_key(YES) && options.contains_key(NO);
        if kind == Kind::Noul && !is_yes_or_no {
            return Err("the options of a `noul` must be `yes` and `no`".into());
        }
        if options.is_empty() || options.contains_key(UNSURE) {
            return Err("it needs options, and none may be named `unsure`".into());
        }
        let intro = match intro {
            Some(intro) => Template::parse(&intro, point)?,
            None => Self::built_in(point).intro.clone(),
        };
        let text = Template::parse(&question, point)?;
        let plain = text.fill(Blanks::default());
        let candidates = (options.iter())
            .map(|(name, rubric)| Candidate::new(name, rubric.as_deref().unwrap_or("")));
        let question = match kind {
            Kind::Noul => Question::boolean("", plain),
            Kind::Choice => Question::choice("", plain, candidates.collect()),
        };
        Ok(Self {
            point,
            kind,
            intro,
            text,
            question: Arc::new(question),
            options: Arc::new(options),
        })
    }
}

#[derive(Debug, Clone)]
pub(super) struct Template(Vec<Piece>);

#[derive(Debug, Clone)]
enum Piece {
    Text(String),
    Candidate,
    Harness,
    Days,
}

impl Template {
    fn parse(mut rest: &str, point: Point) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some(at) = rest.find(['{', '}']) {
            let (text, braced) = rest.split_at(at);
            if braced.starts_with("{{") || braced.starts_with("}}") {
                pieces.push(Piece::Text(rest[..=at].to_owned()));
                rest = &braced[2..];
                continue;
            }
            let blank = braced.split_inclusive('}').next().unwrap_or(braced);
            let piece = match (point, blank) {
                (Point::Recommendation, "{candidate}") => Piece::Candidate,
                (Point::Recommendation, "{harness}") => Piece::Harness,
                (Point::Recommendation, "{days}") => Piece::Days,
                _ => {
                    return Err(format!(
                        "`{blank}` is no placeholder here; double a plain brace"
                    ));
                }
            };
            pieces.extend([Piece::Text(text.to_owned()), piece]);
            rest = &braced[blank.len()..];
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Self(pieces))
    }

    pub(super) fn fill(&self, blanks: Blanks) -> String {
        let filled = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Candidate => blanks.candidate,
            Piece::Harness => blanks.harness,
            Piece::Days => blanks.days,
        });
        filled.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filled_in_text_is_not_scanned_again() {
        let template = Template::parse("Say {{{candidate}}}?", Point::Recommendation).unwrap();
        let blanks = Blanks {
            candidate: "{days}",
            ..Blanks::default()
        };
        assert_eq!(template.fill(blanks), "Say {{days}}?");
    }

    #[test]
    fn stray_braces_and_other_points_blanks_are_refused() {
        for text in ["{who}", "a } b", "a { b", "{}"] {
            assert!(
                Template::parse(text, Point::Recommendation).is_err(),
                "{text}"
            );
        }
        assert!(Template::parse("{candidate}", Point::CommitLink).is_err());
    }
}
