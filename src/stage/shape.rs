//! The shapes that OpenTokenMini requires of its config and of `analysis.json`.
//!
//! The stage uses little of either, but later stages reject a file that breaks them, and it is
//! better to hear so before paying for answers.

use std::fmt;

use serde_json::Value;

use self::Shape::{Closed, Flag, List, Map, Null, Number, OneOf, Open, Text, Whole, Within};
use crate::text;

/// A key that ends in `?` may be absent.
type Fields = &'static [(&'static str, Shape)];

pub enum Shape {
    Text,
    Flag,
    Number,
    Whole,
    Within(f64, f64),
    OneOf(&'static [&'static str]),
    /// Null, or this.
    Null(&'static Shape),
    List(&'static Shape),
    /// An object with keys of the first shape and values of the second.
    Map(&'static Shape, &'static Shape),
    /// An object that may have other keys too.
    Open(Fields),
    Closed(Fields),
}

const AMOUNT: Shape = Within(0.0, f64::MAX);
const SHARE: Shape = Within(0.0, 1.0);
const TEXTS: Shape = List(&Text);
const HARNESS: Shape = OneOf(&["claude-code", "codex", "antigravity", "opencode", "pi"]);

#[rustfmt::skip]
pub const CONFIG: Shape = Closed(&[
    ("data_dir?", Null(&Text)),
    ("decide?", Closed(&[("vendor?", Text), ("points?", TEXTS)])),
    ("readers?", Closed(&[("enabled?", List(&HARNESS)), ("paths?", Map(&HARNESS, &Text))])),
    ("analyze?", Closed(&[("source?", Text), ("sink?", Text), ("prefer_source?", Text)])),
    ("impact?", Closed(&[("vcs?", Text), ("repos?", TEXTS), ("read_subjects?", Flag)])),
    ("collector?", Closed(&[
        ("sink?", Text), ("bind?", Text), ("port?", Null(&Whole)), ("token_env?", Null(&Text)),
        ("hash_identity?", Flag),
    ])),
    ("mcp?", Closed(&[("source?", Text)])),
]);

#[rustfmt::skip]
const BY_NAME: Shape = List(&Open(&[("name", Text), ("cost", AMOUNT), ("calls", Whole)]));

#[rustfmt::skip]
pub const ANALYSIS: Shape = Closed(&[
    ("v", Within(1.0, 1.0)),
    ("generated", Text),
    ("period", Open(&[("from", Text), ("to", Text), ("days", Number)])),
    ("filters", Open(&[])),
    ("totals", Closed(&[
        ("cost", Closed(&[
            ("input", AMOUNT), ("output", AMOUNT), ("cache_read", AMOUNT), ("cache_write", AMOUNT),
            ("total", AMOUNT),
        ])),
        ("tokens", Closed(&[
            ("input", Whole), ("output", Whole), ("cache_read", Whole), ("cache_write", Whole),
            ("reasoning", Whole), ("cache_write_5m?", Whole), ("cache_write_1h?", Whole),
        ])),
        ("calls", Whole), ("sessions", Whole), ("turns", Whole), ("projects", Whole),
        ("subagent_cost", AMOUNT),
    ])),
    ("coverage", Map(&Text, &Open(&[
        ("events", Whole), ("sessions", Whole), ("sources", TEXTS),
        ("cost_basis_share", Map(&Text, &SHARE)), ("unpriced_calls", Whole),
    ]))),
    ("by", Open(&[
        ("day", List(&Open(&[("day", Text)]))),
        ("harness", BY_NAME), ("model", BY_NAME), ("project", BY_NAME), ("tool", BY_NAME),
        ("mcp", List(&Open(&[
            ("server", Text), ("calls", Whole), ("errors", Whole), ("error_rate", Null(&SHARE)),
        ]))),
    ])),
    ("metrics", List(&Open(&[
        ("name", Text), ("value", Null(&Number)), ("unit", Text), ("n", Whole), ("session_ids", TEXTS),
    ]))),
    ("outliers", List(&Open(&[
        ("method", OneOf(&["robust_z"])), ("n", Whole), ("session_ids", TEXTS), ("flagged?", Flag),
    ]))),
    ("recommendations", List(&Open(&[
        ("p_yes", Null(&SHARE)), ("verdict", Null(&OneOf(&["suggest", "skip", "unsure"]))),
    ]))),
]);

/// What is wrong, and the way to it from the top of the file.
#[derive(Debug)]
pub struct Fault {
    path: String,
    problem: String,
}

impl Shape {
    pub fn check(&self, value: &Value) -> Result<(), Fault> {
        let fits = match (self, value) {
            (Null(_), Value::Null) | (Text, Value::String(_)) => true,
            (Flag, Value::Bool(_)) | (Number, Value::Number(_)) => true,
            (Null(shape), _) => return shape.check(value),
            (Whole, _) => value
                .as_f64()
                .is_some_and(|it| it >= 0.0 && it.fract() == 0.0),
            (Within(low, high), _) => value.as_f64().is_some_and(|it| (low..=high).contains(&&it)),
            (OneOf(names), Value::String(name)) => names.contains(&name.as_str()),
            (List(shape), Value::Array(list)) => {
                return (list.iter().enumerate()).try_for_each(|(index, entry)| {
                    shape
                        .check(entry)
                        .map_err(|fault| fault.under(format_args!("[{index}]")))
                });
            }
            (Map(key_shape, shape), Value::Object(map)) => {
                return map.iter().try_for_each(|(key, entry)| {
                    let checked = key_shape
                        .check(&key.as_str().into())
                        .and(shape.check(entry));
                    checked.map_err(|fault| fault.under(format_args!(".{key}")))
                });
            }
            (Open(fields), Value::Object(_)) => return check_fields(fields, value),
            (Closed(fields), Value::Object(map)) => {
                let is_listed = |key: &str| {
                    fields
                        .iter()
                        .any(|(name, _)| name.trim_end_matches('?') == key)
                };
                return match map.keys().find(|key| !is_listed(key)) {
                    Some(key) => Err(Fault::new("no such key").under(format_args!(".{key}"))),
                    None => check_fields(fields, value),
                };
            }
            _ => false,
        };
        if fits {
            return Ok(());
        }
        let found = value.to_string();
        Err(Fault::new(format!(
            "expected {self}, found {}",
            text::shorten(&found, 60)
        )))
    }
}

fn check_fields(fields: Fields, object: &Value) -> Result<(), Fault> {
    fields.iter().try_for_each(|(name, shape)| {
        let key = name.trim_end_matches('?');
        let checked = match object.get(key) {
            Some(value) => shape.check(value),
            None if name.ends_with('?') => Ok(()),
            None => Err(Fault::new("it is missing")),
        };
        checked.map_err(|fault| fault.under(format_args!(".{key}")))
    })
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Text => f.write_str("text"),
            Flag => f.write_str("true or false"),
            Number => f.write_str("a number"),
            Whole => f.write_str("a whole number"),
            Within(low, high) if low == high => write!(f, "{low}"),
            Within(low, f64::MAX) => write!(f, "{low} or more"),
            Within(low, high) => write!(f, "a number from {low} to {high}"),
            OneOf(names) => write!(f, "one of {}", names.join(", ")),
            Null(shape) => write!(f, "{shape} or null"),
            List(_) => f.write_str("a list"),
            Map(..) | Open(_) | Closed(_) => f.write_str("an object"),
        }
    }
}

impl Fault {
    fn new(problem: impl Into<String>) -> Self {
        Self {
            path: String::new(),
            problem: problem.into(),
        }
    }

    fn under(mut self, step: fmt::Arguments) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.strip_prefix('.') {
            Some(path) => write!(f, "`{}`: {}", text::shorten(path, 120), self.problem),
            None => f.write_str(&self.problem),
        }
    }
}
