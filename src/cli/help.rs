//! The top-level help: the main job first, and the other commands by what they are for.

use std::fmt::Write;

use clap::Command;

/// Every command that is not hidden stands in one group.
pub const GROUPS: [(&str, &[&str]); 6] = [
    (
        "See what agents cost",
        &[
            "run", "demo", "status", "report", "explain", "sessions", "export",
        ],
    ),
    ("Make it smaller", &["apply"]),
    (
        "Share it with the team",
        &["init", "sync", "doctor", "uninstall", "ci", "hook"],
    ),
    ("Have the last word", &["questions", "answer", "policy"]),
    (
        "Use the decision engine",
        &["ask", "issue", "stage", "serve", "mcp"],
    ),
    ("Get help", &["manual"]),
];

const LEAD: &str = "\
With no command, it reads your agents' transcripts, links sessions to commits, commits the \
figures to a local ledger and prints the report. It needs no set-up, key or network.";

const CLOSE: &str = "\
`git decide help COMMAND` tells more. (Git takes `git decide --help` as a request for the \
man page; `git decide help manual` says how to install it.)";

pub fn grouped(command: Command) -> Command {
    let styles = command.get_styles();
    let header = styles.get_header();
    let literal = styles.get_literal();
    let mut template = format!(
        "{{about}}\n\n\
         {LEAD}\n\n\
         {{usage-heading}} git decide [OPTIONS]\n       git decide <COMMAND>\n"
    );
    for (title, names) in GROUPS {
        let _ = writeln!(template, "\n{header}{title}:{header:#}");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:<10}{literal:#} {about}");
        }
    }
    let _ = write!(
        template,
        "\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template).after_help(CLOSE)
}
