//! `git decide manual`.

use clap::Subcommand;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Context, Exit};
use crate::error::{Error, Result};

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
        Page::Completions { shell } => {
            clap_complete::generate(shell, &mut super::command(), "git-decide", &mut text)
        }
    }
    context.ui.print(text)?;
    Ok(Exit::Done)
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
        let (man, mut body) = (Man::new(command.clone()), Vec::new());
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
