//! What programs may rely on, one line each in `tests/surface.txt`. Lines are only ever added.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;

use super::{assert_fresh, read, reference, schemas};

const FILE: &str = "tests/surface.txt";

fn error_codes() -> BTreeSet<String> {
    let pattern = Regex::new(r#"(?:Error|Self)::new\(\s*"([a-z_]+\.[a-z_0-9]+)""#).unwrap();
    let codes = |(_, code): (_, String)| {
        pattern
            .captures_iter(&code)
            .map(|found| found[1].to_owned())
            .collect::<Vec<_>>()
    };
    super::sources().into_iter().flat_map(codes).collect()
}

fn command_line() -> Vec<String> {
    let top = crate::cli::command();
    let mut lines = Vec::new();
    for (name, command) in [("git decide".into(), top.clone())]
        .into_iter()
        .chain(reference::commands("git decide", &top))
    {
        lines.push(format!("command {name}"));
        for argument in command.get_arguments() {
            let long = argument.get_long().map(|long| format!("--{long}"));
            let spelled = long.unwrap_or_else(|| format!("<{}>", argument.get_id()));
            lines.push(format!("command {name} {spelled}"));
            lines.extend(
                argument
                    .get_short()
                    .map(|short| format!("command {name} -{short}")),
            );
            lines.extend(
                argument
                    .get_env()
                    .map(|variable| format!("variable {}", variable.display())),
            );
            let values = argument
                .get_possible_values()
                .into_iter()
                .filter(|_| argument.get_action().takes_values());
            lines.extend(
                values.map(|value| format!("command {name} {spelled} {}", value.get_name())),
            );
        }
    }
    lines
}

/// The keys indented by two spaces under `inputs:` and `outputs:`.
fn action() -> Vec<String> {
    let mut lines = Vec::new();
    let mut section = "";
    let text = read("action.yml");
    for line in text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
    {
        let key = line.split(':').next().unwrap();
        match key.strip_prefix("  ") {
            None => section = key,
            Some(name) if ["inputs", "outputs"].contains(&section) && !name.starts_with(' ') => {
                lines.push(format!("action {section} {name}"));
            }
            Some(_) => {}
        }
    }
    assert!(lines.contains(&"action inputs token".to_owned()));
    lines
}

/// Fields and fixed values by their path in the document, whatever the Rust types are called.
fn fields(root: &Value, schema: &Value, path: &str, lines: &mut Vec<String>) {
    if let Some(target) = schema["$ref"]
        .as_str()
        .and_then(|name| root.pointer(&name[1..]))
    {
        fields(root, target, path, lines);
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        lines.push(format!("{path}.{name}"));
        fields(root, property, &format!("{path}.{name}"), lines);
    }
    for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
        if schema[keyword].is_object() {
            fields(root, &schema[keyword], &format!("{path}{step}"), lines);
        }
    }
    for choice in ["anyOf", "oneOf", "allOf"]
        .iter()
        .filter_map(|keyword| schema[keyword].as_array())
        .flatten()
    {
        fields(root, choice, path, lines);
    }
    let values = schema["enum"]
        .as_array()
        .into_iter()
        .flatten()
        .chain(schema.get("const"));
    lines.extend(
        values
            .filter_map(Value::as_str)
            .map(|value| format!("{path} = {value}")),
    );
}

#[test]
fn the_surface_only_grows() {
    let mut lines = [command_line(), action()].concat();
    lines.extend(error_codes().iter().map(|code| format!("error {code}")));
    for (name, schema) in schemas::all() {
        fields(
            schema.as_value(),
            schema.as_value(),
            &format!("json {name} "),
            &mut lines,
        );
    }
    let now: BTreeSet<String> = lines.into_iter().collect();
    let released = read(FILE);
    let gone: Vec<_> = released
        .lines()
        .filter(|line| !now.contains(*line))
        .collect();
    assert!(
        gone.is_empty(),
        "programs rely on these, and they are gone: {gone:#?}"
    );
    assert_fresh(
        FILE,
        &now.into_iter().map(|line| line + "\n").collect::<String>(),
    );
}

#[test]
fn the_docs_list_exactly_the_error_codes_in_use() {
    let page = read("docs/reference/errors.md");
    let rows = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let listed = rows
        .flat_map(|cell| cell.split(','))
        .map(|code| code.trim().trim_matches('`').to_owned());
    let listed = listed.collect::<BTreeSet<_>>();
    let used = error_codes();
    let differing: Vec<_> = listed.symmetric_difference(&used).collect();
    assert!(
        differing.is_empty(),
        "listed or used, but not both: {differing:#?}"
    );
}
