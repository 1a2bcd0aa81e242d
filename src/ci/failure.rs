//! Puts the error that ends a job where people look first: in its summary.

use crate::config::REPOSITORY_FILE;
use crate::error::Error;
use crate::github::Runner;
use crate::text;
use crate::ui::Ui;

/// Returns the error, for the log.
pub fn tell(runner: &Runner, mut error: Error, ui: &Ui) -> Error {
    if error.code().starts_with("policy.") {
        error = name_default_branch(runner, error);
    }
    let mut summary = format!(
        "### git-decide failed\n\n`{}` {}\n",
        error.code(),
        text::markdown(&error.to_string())
    );
    for line in error.hint().into_iter().flat_map(str::lines) {
        summary += &format!("\n- {}", text::markdown(line));
    }
    runner
        .add_summary(&summary)
        .unwrap_or_else(|error| ui.warn(&error));
    error
}

/// The copy of the settings in the checkout may be sound, and is not the one that was read.
pub fn name_default_branch(runner: &Runner, error: Error) -> Error {
    let name = runner.event.default_branch.as_ref();
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    let whose = format!(
        "a job reads {REPOSITORY_FILE} from the default branch{name}, so every run fails until a \
         mend is merged there"
    );
    let hint: Vec<&str> = error.hint().into_iter().chain([whose.as_str()]).collect();
    let hint = hint.join("\n");
    error.with_hint(hint)
}
