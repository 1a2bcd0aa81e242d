//! The shell commands that an agent runs for us, and how to read them back.

use std::path::{Path, PathBuf};

use crate::usage::AgentId;

const LINE: &str = "status --line";
const GUARD: &str = "hook prompt";

/// Runs the person's own command first, on the same input, and gives our line a row of its own.
const BEFORE_THEIRS: &str = r#"input=$(cat); own=$(printf '%s\n' "$input" | (eval "#;
const AFTER_THEIRS: &str =
    r#")); [ -z "$own" ] || printf '%s\n' "$own"; printf '%s\n' "$input" | { "#;
const END: &str = "; }";

/// Tries `program`, and then `PATH`. It cannot fail: status 2, which a version without the
/// command would give, makes an agent refuse the prompt.
fn call(program: Option<&Path>, arguments: &str) -> String {
    let own = program.and_then(Path::to_str).map(shell_words::quote);
    let own = own.map(|path| format!("{path} {arguments} || "));
    format!("{}git-decide {arguments} || true", own.unwrap_or_default())
}

pub fn guard(program: Option<&Path>, agent: AgentId) -> String {
    call(program, &format!("{GUARD} {agent}"))
}

pub fn is_guard(command: &str) -> bool {
    command.contains(&format!("decide {GUARD} "))
}

pub fn status_line(program: Option<&Path>, theirs: Option<&str>) -> String {
    let ours = call(program, LINE);
    match theirs.map(shell_words::quote) {
        Some(theirs) => format!("{BEFORE_THEIRS}{theirs}{AFTER_THEIRS}{ours}{END}"),
        None => ours,
    }
}

/// Whether it draws our line, by our doing or the person's.
pub fn draws_our_line(command: &str) -> bool {
    command.contains(&format!("decide {LINE}"))
}

/// The person's own part of a status line's command: all of it, unless `status_line` wrote it.
pub fn own_status_line(command: &str) -> Option<String> {
    match split(command) {
        (None, ours) if ours == call(program_of(ours).as_deref(), LINE) => None,
        (theirs, _) => theirs.or_else(|| Some(command.to_owned())),
    }
}

/// The path that a command of ours tries first.
pub fn program_of(command: &str) -> Option<PathBuf> {
    let first = shell_words::split(split(command).1)
        .ok()?
        .into_iter()
        .next()?;
    Some(PathBuf::from(first)).filter(|path| path.is_absolute())
}

/// The person's command, if we wrapped one, and the rest.
fn split(command: &str) -> (Option<String>, &str) {
    let unwrapped = || {
        let inner = command.strip_prefix(BEFORE_THEIRS)?.strip_suffix(END)?;
        let (theirs, ours) = inner.rsplit_once(AFTER_THEIRS)?;
        let [theirs] = <[String; 1]>::try_from(shell_words::split(theirs).ok()?).ok()?;
        Some((Some(theirs), ours))
    };
    unwrapped().unwrap_or((None, command))
}

#[cfg(all(test, unix))]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_command_comes_back_as_it_was(
            theirs in prop::option::of("[ -~\n]{0,40}"),
            program in prop::option::of("/[ -~]{1,20}"),
        ) {
            let program = program.map(PathBuf::from);
            let command = status_line(program.as_deref(), theirs.as_deref());
            prop_assert!(draws_our_line(&command));
            prop_assert_eq!(own_status_line(&command), theirs);
            prop_assert_eq!(program_of(&command), program);
        }
    }
}
