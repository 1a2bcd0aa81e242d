//! Adds our hook to a project's `.cursor/hooks.json`, and takes it out again.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agents::unread::CURSOR;
use crate::error::{Error, Result};
use crate::transcripts::{CURSOR_EVENTS, cursor_was_used, unread_agents};
use crate::{files, text};

const COMMAND: &str = "git decide hook cursor";
const TIMEOUT_SECONDS: u64 = 10;

pub fn file(work_tree: &Path) -> PathBuf {
    work_tree.join(".cursor/hooks.json")
}

pub fn is_installed(work_tree: &Path) -> bool {
    files::text(&file(work_tree)).is_some_and(|text| text.contains(COMMAND))
}

/// Whether Cursor is in use here, or by this person, and the hook is not yet there.
pub fn is_wanted(work_tree: &Path) -> bool {
    let homes = std::env::home_dir()
        .into_iter()
        .chain([work_tree.to_owned()]);
    let has_folder = homes.map(|home| home.join(".cursor")).any(|it| it.is_dir());
    (has_folder || cursor_was_used()) && !is_installed(work_tree)
}

/// The titles of the agents that were used lately and that we cannot read, Cursor among them
/// while it lacks the hook.
pub fn unrecorded_agents(work_tree: Option<&Path>) -> Vec<&'static str> {
    let mut agents = unread_agents(work_tree);
    if !work_tree.is_some_and(is_installed) && cursor_was_used() {
        agents.push(CURSOR.title);
    }
    agents
}

/// Keeps the hooks that are there.
pub fn install(work_tree: &Path) -> Result<()> {
    edit(work_tree, |hooks| {
        hooks.push(json!({"command": COMMAND, "timeout": TIMEOUT_SECONDS}));
    })
}

/// Returns the file, if the hook was in it.
pub fn uninstall(work_tree: &Path) -> Result<Option<PathBuf>> {
    if !is_installed(work_tree) {
        return Ok(None);
    }
    edit(work_tree, |_| {})?;
    Ok(Some(file(work_tree)))
}

/// Takes our entry out of each event's list, and then lets `add` add to the list.
fn edit(work_tree: &Path, add: impl Fn(&mut Vec<Value>)) -> Result<()> {
    let path = file(work_tree);
    let refusal = |cause: &str| {
        let events = CURSOR_EVENTS.join(", ");
        let hint = format!("it was left as it is; the hook is `{COMMAND}`, under {events}");
        Error::new("hooks.cursor", cause)
            .in_file(&path)
            .with_hint(hint)
    };
    // A repository must not lead us to write outside it.
    if path.ancestors().take(2).any(Path::is_symlink) {
        return Err(refusal("it is reached through a symbolic link"));
    }
    let empty = json!({"version": 1, "hooks": {}});
    let mut settings = match files::text(&path) {
        None if files::is_there(&path) => return Err(refusal("it cannot be read as text")),
        Some(text) if !text::strip_bom(&text).trim().is_empty() => {
            serde_json::from_str(text::strip_bom(&text))
                .map_err(|cause| refusal(&format!("it is not plain JSON: {cause}")))?
        }
        _ => empty.clone(),
    };
    let misshapen = || refusal("its `hooks` is not a table of lists");
    let top = settings.as_object_mut().ok_or_else(misshapen)?;
    let events = top.entry("hooks").or_insert(json!({}));
    let events = events.as_object_mut().ok_or_else(misshapen)?;
    for event in CURSOR_EVENTS {
        let hooks = events.entry(event).or_insert(json!([]));
        let hooks = hooks.as_array_mut().ok_or_else(misshapen)?;
        hooks.retain(|hook| hook["command"] != COMMAND);
        add(hooks);
        if hooks.is_empty() {
            events.shift_remove(event);
        }
    }
    match settings == empty {
        true => files::remove(&path),
        false => files::put(&path, format!("{settings:#}\n"), 0o644),
    }
}
