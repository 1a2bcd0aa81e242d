//! The command and config references, generated from the definitions that the program runs on.

use std::collections::HashMap;
use std::fmt::Write;

use clap::builder::PossibleValue;
use clap::{Arg, Command};
use indexmap::{IndexMap, IndexSet};

use super::assert_fresh;
use crate::config::keys::{self, Kind};

const GENERATED: &str =
    "<!-- Generated: edit the source, then run `UPDATE=1 cargo test contract`. -->";

/// A page that says all that these commands' long help does, so the reference links to it instead.
const PAGES: &[(&str, &[&str])] = &[
    ("action.md", &["ci"]),
    ("engine.md", &["ask", "serve", "mcp"]),
    ("exports.md", &["export"]),
    ("guardrails.md", &["policy check"]),
    ("hooks.md", &["init", "doctor"]),
    ("install.md", &["manual"]),
    ("issues.md", &["issue"]),
    ("ledger.md", &["sync"]),
    ("questions.md", &["questions", "answer"]),
    ("stage.md", &["stage"]),
    ("status.md", &["status"]),
];

/// Every command below `command`, by its full name.
pub fn commands(name: &str, command: &Command) -> Vec<(String, Command)> {
    let below = command.get_subcommands().flat_map(|sub| {
        let name = format!("{name} {}", sub.get_name());
        [(name.clone(), sub.clone())]
            .into_iter()
            .chain(commands(&name, sub))
    });
    below.collect()
}

#[test]
fn every_command_is_in_one_group_of_the_help() {
    let mut grouped: Vec<_> = crate::cli::GROUPS
        .iter()
        .flat_map(|(_, names)| names.iter().copied())
        .collect();
    let top = crate::cli::command();
    let mut all: Vec<_> = top
        .get_subcommands()
        .filter(|sub| !sub.is_hide_set())
        .map(Command::get_name)
        .collect();
    grouped.sort_unstable();
    all.sort_unstable();
    assert_eq!(grouped, all);
    top.debug_assert();
}

#[test]
fn the_command_reference_is_fresh() {
    let mut page = format!(
        "# Commands\n\n\
         {GENERATED}\n\n\
         Exit status: 0 done (abstaining is done), 1 error, 2 usage, 3 a policy blocked.\n\
         Every command takes `-v` (log to stderr; twice for more) and `-q` (no notes or \
         progress).\n"
    );
    let mut top = crate::cli::command().disable_help_subcommand(true);
    top.build();
    let mut first_uses = HashMap::new();
    let names = crate::cli::GROUPS.iter().flat_map(|(_, names)| *names);
    for name in names {
        let command = top.find_subcommand(name).unwrap();
        page += &section(name, command, &mut first_uses);
    }
    assert_fresh("docs/reference/commands.md", &page);
}

/// A flag is described once, under the first command that has it. `first_uses` names that command.
fn section(name: &str, command: &Command, first_uses: &mut HashMap<String, String>) -> String {
    let summary = command.get_about().unwrap();
    let about = match PAGES.iter().find(|(_, names)| names.contains(&name)) {
        Some((page, _)) => format!("[{summary}](../{page})"),
        None => command.get_long_about().unwrap_or(summary).to_string(),
    };
    let mut items = String::new();
    let mut repeated = IndexMap::<String, Vec<String>>::new();
    for argument in arguments(command) {
        let item = item(argument);
        let first = first_uses.entry(item.clone()).or_insert(name.to_owned());
        let is_brief = item.split(' ').count() < 6;
        match argument.get_long().filter(|_| first != name && !is_brief) {
            Some(flag) => (repeated.entry(first.clone()).or_default()).push(format!("`--{flag}`")),
            None => items += &item,
        }
    }
    for (first, flags) in repeated {
        writeln!(items, "- {}: as for `{first}`", flags.join(", ")).unwrap();
    }
    let mut below = String::new();
    for sub in command.get_subcommands().filter(|sub| !sub.is_hide_set()) {
        let name = format!("{name} {}", sub.get_name());
        if sub.get_long_about().is_some() || arguments(sub).any(|it| !it.is_positional()) {
            below += &section(&name, sub, first_uses);
        } else {
            let values: String = arguments(sub).map(values).collect();
            let about = sub.get_about().unwrap();
            writeln!(items, "- `{}`: {about}{values}", usage(&name, sub)).unwrap();
        }
    }
    let text = format!("## `{}`\n\n{about}\n\n{items}", usage(name, command));
    format!("\n{}\n{below}", text.trim_end())
}

fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    let all = command.get_arguments();
    all.filter(|it| !it.is_hide_set() && !it.is_global_set() && it.get_id() != "help")
}

fn usage(name: &str, command: &Command) -> String {
    let positionals = command.get_positionals().map(|it| format!(" {it}"));
    format!("{name}{}", String::from_iter(positionals))
}

fn item(argument: &Arg) -> String {
    let short = argument.get_short().map(|letter| format!("-{letter}, "));
    let short = short.unwrap_or_default();
    let help = argument.get_help().unwrap();
    format!("- `{short}{argument}`: {help}{}\n", values(argument))
}

fn values(argument: &Arg) -> String {
    let mut text = String::new();
    if !argument.get_action().takes_values() {
        return text;
    }
    let possible = argument.get_possible_values();
    let shown = possible.iter().filter(|value| !value.is_hide_set());
    let names = Vec::from_iter(shown.map(PossibleValue::get_name));
    if !names.is_empty() {
        write!(text, " ({})", names.join(", ")).unwrap();
    }
    if let [default] = argument.get_default_values() {
        write!(text, " [default: {}]", default.display()).unwrap();
    }
    text
}

#[test]
fn the_config_reference_is_fresh() {
    let schema = keys::inline_schema();
    let mut anywhere = IndexSet::new();
    let mut personal = IndexSet::new();
    for key in keys::all() {
        let property = key
            .path
            .iter()
            .fold(&schema, |table, name| &table["properties"][name]);
        let meaning = property["description"]
            .as_str()
            .unwrap_or_else(|| panic!("{} has no doc", key.name()));
        let meaning = Vec::from_iter(meaning.split_whitespace()).join(" ");
        let kind = match key.kind {
            Kind::Text => "text",
            Kind::Boolean => "boolean",
            Kind::Integer => "integer",
            Kind::Number => "number",
            Kind::List => "list",
            Kind::Table => "table",
        };
        let name = match &key.path[..] {
            [table, _, name] if table == "vendors" => format!("vendors.NAME.{name}"),
            _ => key.name(),
        };
        let items = match key.repository_may_set {
            true => &mut anywhere,
            false => &mut personal,
        };
        items.insert(format!("- `{name}` ({kind}): {meaning}\n"));
    }
    let page = format!(
        "# Config\n\n{GENERATED}\n\n{}\n\
         ## Keys that `.decide.toml` may set\n\n{}\n\
         ## Keys that only you may set\n\n\
         `NAME` is a remote [vendor](../vendors.md), with `_` for `-`.\n\n{}",
        include_str!("config_intro.md"),
        String::from_iter(anywhere),
        String::from_iter(personal),
    );
    assert_fresh("docs/reference/config.md", &page);
}
