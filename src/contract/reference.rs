//! The command and config references, generated from the definitions that the program runs on.

use std::fmt::Write;

use clap::Command;

use super::assert_fresh;
use crate::config::keys::{self, Kind};

const GENERATED: &str =
    "<!-- Generated: edit the source, then run `UPDATE=1 cargo test contract`. -->";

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
    for (name, command) in commands("git decide", &crate::cli::command()) {
        if command.is_hide_set() {
            continue;
        }
        let about = command
            .get_long_about()
            .or(command.get_about())
            .unwrap()
            .to_string();
        let mut command = (command
            .bin_name(&name)
            .term_width(100)
            .disable_help_flag(true))
        .disable_help_subcommand(true)
        .mut_args(|argument| argument.hide_env_values(true))
        .help_template("{usage-heading} {usage}\n\n{all-args}");
        let help = command.render_help().to_string();
        let help: Vec<_> = help.trim_end().lines().map(str::trim_end).collect();
        write!(
            page,
            "\n## `{name}`\n\n{about}\n\n```text\n{}\n```\n",
            help.join("\n")
        )
        .unwrap();
    }
    assert_fresh("docs/reference/commands.md", &page);
}

#[test]
fn the_config_reference_is_fresh() {
    let mut page = format!(
        "# Config\n\n{GENERATED}\n\n{}",
        include_str!("config_intro.md")
    );
    page += "\n| Key | Type | In `.decide.toml` | Meaning |\n|---|---|---|---|\n";
    let schema = keys::inline_schema();
    for key in keys::all() {
        let property = key
            .path
            .iter()
            .fold(&schema, |table, name| &table["properties"][name]);
        let meaning = property["description"]
            .as_str()
            .unwrap_or_else(|| panic!("{} has no doc", key.name()));
        let kind = match key.kind {
            Kind::Text => "text",
            Kind::Boolean => "true or false",
            Kind::Integer => "whole number",
            Kind::Number => "number",
            Kind::List => "list",
            Kind::Table => "table",
        };
        let trusted = if key.repository_may_set { "yes" } else { "no" };
        let meaning = meaning
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace('|', "\\|");
        writeln!(
            page,
            "| `{}` | {kind} | {trusted} | {meaning} |",
            key.name()
        )
        .unwrap();
    }
    assert_fresh("docs/reference/config.md", &page);
}
