//! The top-level help: the main job first, and the other commands by what they are for.

use std::fmt::Write;

use clap::Command;

/// Every command that is not hidden stands in one group.
pub const GROUPS: [(&str, &[&str]); 4] = [
    (
        "Lower the bill",
        &["run", "report", "explain", "apply", "status", "demo"],
    ),
    (
        "Bring in the team and its agents",
        &["init", "sync", "doctor", "uninstall", "ci", "hook", "mcp"],
    ),
    ("Look further", &["sessions", "export", "manual"]),
    (
        "Rulings, policies and the decision engine",
        &[
            "questions",
            "answer",
            "policy",
            "ask",
            "serve",
            "issue",
            "stage",
        ],
    ),
];

const LEAD: &str = "  \
  git decide                      See the cost, with no set-up, key or network
  git decide report --by source   Find the source: a file, a command, an instruction
  git decide apply                Apply the fix to the agent's settings
  git decide                      See the saving, after a few more sessions";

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
