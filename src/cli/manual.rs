//! `git decide manual`.

use clap::Subcommand;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Context, Exit};
use crate::error::{Error, Result};

/// Git's own completion calls a function of this name for `git decide`. Other shells need none.
const AS_GIT_COMMAND: &str = r#"
_git_decide() {
    local COMP_WORDS=(git-decide "${words[@]:__git_cmd_idx + 1}")
    local COMP_CWORD=$((cword - __git_cmd_idx))
    _gitdecide git-decide "$cur" "$prev"
    compopt +o nospace 2>/dev/null || true
}
"#;

/// Print the man page or shell completions
///
/// To make `git decide --help` work after `cargo install`, put the page beside the binary's folder:
/// `mkdir -p ~/.cargo/share/man/man1 && git decide manual man > ~/.cargo/share/man/man1/git-decide.1`
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    page: Page,
}

#[derive(Debug, Subcommand)]
enum Page {
    /// Print git-decide.1
    Man,
    /// Print completions of git-decide for a shell
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let mut text = Vec::new();
    match args.page {
        Page::Man => man_page(&mut text).map_err(|cause| Error::new("io.output", cause))?,
        Page::Completions { shell: Shell::Bash } => text = bash_completions().into_bytes(),
        Page::Completions { shell } => {
            clap_complete::generate(shell, &mut super::command(), "git-decide", &mut text);
        }
    }
    context.ui.print(text)?;
    Ok(Exit::Done)
}

/// For a name with a hyphen, clap's script would complete nothing after a command.
fn bash_completions() -> String {
    let mut script = Vec::new();
    clap_complete::generate(Shell::Bash, &mut super::command(), "gitdecide", &mut script);
    let script = String::from_utf8_lossy(&script);
    script.replace("default gitdecide", "default git-decide") + AS_GIT_COMMAND
}

/// One page holds every command, since git looks for just one.
fn man_page(page: &mut Vec<u8>) -> std::io::Result<()> {
    let mut top = super::command().disable_help_subcommand(true);
    top.build();
    let man = Man::new(top.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    for command in top.get_subcommands() {
        let man = Man::new(command.clone());
        let mut body = Vec::new();
        man.render_synopsis_section(&mut body)?;
        man.render_description_section(&mut body)?;
        man.render_options_section(&mut body)?;
        let body = String::from_utf8_lossy(&body).replace(".SH ", ".SS ");
        page.extend(
            format!(
                ".SH \"GIT DECIDE {}\"\n{body}",
                command.get_name().to_uppercase()
            )
            .bytes(),
        );
    }
    Ok(())
}
