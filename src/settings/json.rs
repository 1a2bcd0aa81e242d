//! JSON, with or without comments. A new key is spliced in, so that nothing is laid out anew.

use jsonc_parser::ast::{self, Object};
use jsonc_parser::common::Ranged;
use jsonc_parser::cst::CstRootNode;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::{Value, json};

use super::{Fault, newline};
use crate::agents::Syntax;

const LENIENT: ParseOptions = options(true, true);

const fn options(allow_comments: bool, allow_trailing_commas: bool) -> ParseOptions {
    ParseOptions {
        allow_comments,
        allow_trailing_commas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

impl From<ParseError> for Fault {
    fn from(error: ParseError) -> Self {
        Self(
            format!("it is not JSON: {}", error.kind()),
            error.range().start,
        )
    }
}

/// `None` if the text has only blanks and comments.
fn root<'a>(text: &'a str, options: &ParseOptions) -> Result<Option<Object<'a>>, Fault> {
    match parse_to_ast(text, &CollectOptions::default(), options)?.value {
        Some(ast::Value::Object(object)) => Ok(Some(object)),
        Some(other) => Err(Fault("it is not a JSON object".into(), other.start())),
        None => Ok(None),
    }
}

pub fn parse(text: &str) -> Result<Value, Fault> {
    let root = root(text, &LENIENT)?;
    Ok(root.map_or(json!({}), |object| ast::Value::Object(object).into()))
}

pub fn unaccepted(text: &str, syntax: Syntax) -> Option<&'static str> {
    let fails = |options| root(text, &options).is_err();
    match syntax {
        Syntax::Json if fails(options(false, true)) => Some("a comment"),
        Syntax::Json | Syntax::JsonWithComments if fails(options(true, false)) => {
            Some("a trailing comma")
        }
        _ => None,
    }
}

pub fn set(text: &str, path: &[String], value: &Value) -> Result<String, Fault> {
    let Some(root) = root(text, &LENIENT)? else {
        let newline = newline(text);
        let is_on_new_line = text.is_empty() || text.ends_with('\n');
        let gap = if is_on_new_line { "" } else { newline };
        return set(&format!("{text}{gap}{{}}{newline}"), path, value);
    };
    let own_indent = root.properties.first();
    let unit = own_indent.and_then(|first| indent_before(text, first.start()));
    let mut object = &root;
    for (depth, name) in path.iter().enumerate() {
        // Of two keys with one name, the last counts.
        let mut properties = object.properties.iter();
        let Some(property) = properties.rfind(|it| it.name.as_str() == name) else {
            let layout = Layout {
                unit: unit.unwrap_or("  "),
                newline: newline(text),
                is_one_line: own_indent.is_some() && !text.trim().contains('\n'),
            };
            return Ok(layout.append(text, object, &path[depth..], value));
        };
        let old = &property.value;
        if depth + 1 == path.len() {
            return Ok(format!(
                "{}{value}{}",
                &text[..old.start()],
                &text[old.end()..]
            ));
        }
        let fault = || Fault(format!("`{name}` is not an object"), old.start());
        object = old.as_object().ok_or_else(fault)?;
    }
    Ok(text.to_owned())
}

pub fn remove(text: &str, path: &[String]) -> Result<String, Fault> {
    let root = CstRootNode::parse(text, &LENIENT)?;
    let property = || {
        let (name, parents) = path.split_last()?;
        let mut parents = parents.iter();
        parents
            .try_fold(root.object_value()?, |object, name| {
                object.object_value(name)
            })?
            .get(name)
    };
    if let Some(property) = property() {
        property.remove();
    }
    Ok(root.to_string())
}

/// The blanks in front of `offset`, if they are all that its line has there.
fn indent_before(text: &str, offset: usize) -> Option<&str> {
    let (_, lead) = text[..offset].rsplit_once('\n')?;
    lead.trim().is_empty().then_some(lead)
}

struct Layout<'a> {
    unit: &'a str,
    newline: &'a str,
    is_one_line: bool,
}

impl Layout<'_> {
    fn append(&self, text: &str, object: &Object<'_>, path: &[String], value: &Value) -> String {
        let close = object.end() - 1;
        let end = text[..close].trim_end().len();
        let last = object.properties.last();
        let last_end = last.map_or(end, Ranged::end);
        let line = text[..object.start()]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let outer = &line[..line.len() - line.trim_start().len()];
        let has_lines = text[object.start()..close].contains('\n');
        let mut addition = if self.is_one_line || (last.is_some() && !has_lines) {
            format!(" {}", self.property(path, value, None))
        } else {
            let indent = last.and_then(|last| indent_before(text, last.start()));
            let indent = indent.map_or(format!("{outer}{}", self.unit), str::to_owned);
            let property = self.property(path, value, Some(&indent));
            let closing = match has_lines {
                true => String::new(),
                false => format!("{}{outer}", self.newline),
            };
            format!("{}{indent}{property}{closing}", self.newline)
        };
        // The object's tail, behind a property of our own, is strict unless it has a comma.
        let tail = format!("{{\"\":0{}", &text[last_end..=close]);
        let has_trailing_comma = root(&tail, &options(true, false)).is_err();
        if has_trailing_comma {
            addition.push(',');
        }
        let comma = if last.is_some() && !has_trailing_comma {
            ","
        } else {
            ""
        };
        // Blanks at the end of the last line stay on it.
        let end = text[end..close]
            .find(['\r', '\n'])
            .map_or(end, |blanks| end + blanks);
        [
            &text[..last_end],
            comma,
            &text[last_end..end],
            &addition,
            &text[end..],
        ]
        .concat()
    }

    /// On one line if there is no `indent`.
    fn property(&self, path: &[String], value: &Value, indent: Option<&str>) -> String {
        let Self { unit, newline, .. } = self;
        let name = json!(path[0]);
        match (&path[1..], indent) {
            ([], _) => format!("{name}: {value}"),
            (rest, None) => format!("{name}: {{{}}}", self.property(rest, value, None)),
            (rest, Some(indent)) => {
                let inner = self.property(rest, value, Some(&format!("{indent}{unit}")));
                format!("{name}: {{{newline}{indent}{unit}{inner}{newline}{indent}}}")
            }
        }
    }
}
