//! The one owner of stdout, stderr, colour, quiet and progress.
//!
//! Results go to stdout and everything else to stderr, so that a pipe carries only the result.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use dialoguer::console::{Key, Term};
use dialoguer::theme::{SimpleTheme, Theme};
use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Result};
use crate::text;

/// Not a failure: the reader of our output has seen enough. It ends the command with status 0.
pub const CLOSED_PIPE: &str = "io.closed_pipe";

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

const DEFAULT_WIDTH: usize = 100;

#[derive(Debug, Clone, Copy, Default)]
pub struct Ui {
    quiet: bool,
}

impl Ui {
    /// A quiet `Ui` drops notes and progress, and keeps results, warnings and errors.
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    /// Writes a result for a program, byte for byte.
    pub fn print(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        write_result(io::stdout().lock(), bytes.as_ref())
    }

    /// Writes a result for a person; its styles are dropped where colour is unwanted.
    pub fn print_styled(&self, text: &str) -> Result<()> {
        write_result(anstream::stdout().lock(), text.as_bytes())
    }

    /// Writes an indented JSON document and a newline.
    pub fn print_json(&self, value: &impl serde::Serialize) -> Result<()> {
        let json =
            serde_json::to_string_pretty(value).map_err(|cause| Error::new("io.output", cause))?;
        self.print(json + "\n")
    }

    /// Tells a person what is going on. Each line is made safe for a terminal.
    pub fn note(&self, message: impl AsRef<str>) {
        if !self.quiet {
            for line in message.as_ref().split('\n') {
                let _ = writeln!(anstream::stderr(), "{}", text::terminal(line));
            }
        }
    }

    pub fn warn(&self, warning: &Error) {
        diagnose("warning", CAUTION.bold(), warning);
    }

    pub fn error(&self, error: &Error) {
        diagnose("error", BAD.bold(), error);
    }

    /// A bar on stderr, drawn only on a terminal and cleared when dropped.
    /// With no `steps` it is a spinner.
    pub fn progress(&self, doing: &'static str, steps: Option<u64>) -> ProgressBar {
        if self.quiet || !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let (bar, template) = match steps {
            Some(steps) => (ProgressBar::new(steps), "{msg} {bar:30} {pos}/{len}"),
            None => (ProgressBar::new_spinner(), "{msg} {spinner}"),
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        bar.set_message(doing);
        bar.enable_steady_tick(Duration::from_millis(120));
        bar
    }

    /// Whether a person is there to answer a prompt.
    pub fn is_interactive(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// The columns that a result may fill.
    pub fn width(&self) -> usize {
        let from_variable = std::env::var("COLUMNS").ok();
        from_variable
            .and_then(|columns| columns.parse().ok())
            .or_else(|| terminal_size::terminal_size_of(io::stdout()).map(|size| size.0.0.into()))
            .unwrap_or(DEFAULT_WIDTH)
    }

    /// Asks for one of `options`, with none preselected. `None` means that the person declined.
    pub fn select(&self, prompt: &str, options: &[String]) -> Result<Option<usize>> {
        dialoguer::Select::with_theme(&VisibleCursor)
            .with_prompt(text::terminal(prompt))
            .items(options.iter().map(|option| text::terminal(option)))
            .interact_opt()
            .map_err(prompt_failed)
    }

    /// Asks for any number of `options`. `None` means that the person declined.
    pub fn select_many(&self, prompt: &str, options: &[String]) -> Result<Option<Vec<usize>>> {
        dialoguer::MultiSelect::with_theme(&VisibleCursor)
            .with_prompt(text::terminal(prompt))
            .items(options.iter().map(|option| text::terminal(option)))
            .interact_opt()
            .map_err(prompt_failed)
    }

    /// Asks yes or no, with no default: only an explicit yes is true.
    pub fn confirm(&self, prompt: &str) -> Result<bool> {
        let terminal = Term::stderr();
        let ask = || -> io::Result<bool> {
            terminal.write_str(&format!("{} [y/n] ", text::terminal(prompt)))?;
            let is_yes = loop {
                match terminal.read_key()? {
                    Key::Char('y' | 'Y') => break true,
                    Key::Char('n' | 'N' | 'q') | Key::Escape => break false,
                    _ => {}
                }
            };
            terminal.write_line(if is_yes { "yes" } else { "no" })?;
            Ok(is_yes)
        };
        ask().map_err(prompt_failed)
    }
}

/// A menu hides the cursor, and Ctrl-C ends the process before it can show it again. So it is shown
/// as soon as the menu is drawn.
struct VisibleCursor;

impl Theme for VisibleCursor {
    fn format_prompt(&self, f: &mut dyn fmt::Write, prompt: &str) -> fmt::Result {
        Term::stderr().show_cursor().map_err(|_| fmt::Error)?;
        SimpleTheme.format_prompt(f, prompt)
    }
}

fn write_result(mut stdout: impl Write, bytes: &[u8]) -> Result<()> {
    let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
    written.map_err(|cause| match cause.kind() {
        io::ErrorKind::BrokenPipe => Error::new(CLOSED_PIPE, cause),
        _ => Error::new("io.output", format!("cannot write the result: {cause}")),
    })
}

// With stderr gone there is nowhere left to report a failure, so none is.
fn diagnose(label: &str, style: Style, problem: &Error) {
    let mut stderr = anstream::stderr().lock();
    let code = problem.code();
    let cause = problem.to_string();
    let cause = text::terminal(&cause);
    let _ = writeln!(stderr, "{style}{label}[{code}]{style:#}: {cause}");
    for (index, line) in problem.hint().into_iter().flat_map(str::lines).enumerate() {
        let lead = if index == 0 { "hint:" } else { "     " };
        let _ = writeln!(stderr, "  {FAINT}{lead}{FAINT:#} {}", text::terminal(line));
    }
}

fn prompt_failed(cause: impl Into<dialoguer::Error>) -> Error {
    let cause = cause.into();
    Error::new("io.prompt", format!("cannot ask at this terminal: {cause}"))
}
