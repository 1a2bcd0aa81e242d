//! Our entries in the text of an agent's settings.

use std::path::Path;

use serde_json::{Value, json};

use super::commands;
use crate::error::Result;
use crate::settings::{self, Editor};

const STATUS_LINE: &str = "statusLine";
const REFRESH: &str = "refreshInterval";
/// A cache goes cold while nothing happens, so the line must also be drawn on a timer.
const REFRESH_SECONDS: u64 = 30;

pub struct Document<'a> {
    pub editor: Editor<'a>,
    pub text: String,
}

impl Document<'_> {
    pub fn get(&self, path: &[&str]) -> Result<Value> {
        let root = self.editor.parse(&self.text)?;
        Ok(path.iter().fold(&root, |value, key| &value[key]).clone())
    }

    fn set(&mut self, path: &[&str], value: Option<Value>) -> Result<()> {
        let path = Vec::from_iter(path.iter().map(|&key| key.to_owned()));
        self.text = self.editor.edit(&self.text, &path, value.as_ref())?;
        Ok(())
    }

    pub fn status_line(&self) -> Result<Option<String>> {
        let command = self.get(&[STATUS_LINE, "command"])?;
        Ok(command
            .as_str()
            .filter(|it| !it.trim().is_empty())
            .map(str::to_owned))
    }

    pub fn add_status_line(&mut self, program: Option<&Path>) -> Result<()> {
        let theirs = self
            .status_line()?
            .as_deref()
            .and_then(commands::own_status_line);
        if theirs.as_deref().is_some_and(commands::draws_our_line) {
            return Ok(());
        }
        let command = commands::status_line(program, theirs.as_deref());
        if self.get(&[STATUS_LINE])?.is_null() {
            self.set(&[STATUS_LINE], None)?;
        }
        self.set(&[STATUS_LINE, "type"], Some("command".into()))?;
        self.set(&[STATUS_LINE, "command"], Some(command.into()))?;
        if self.get(&[STATUS_LINE, REFRESH])?.is_null() {
            self.set(&[STATUS_LINE, REFRESH], Some(REFRESH_SECONDS.into()))?;
        }
        Ok(())
    }

    /// `earlier` is the settings before we came, or null if they are not known.
    pub fn remove_status_line(&mut self, earlier: &Value) -> Result<()> {
        let Some(command) = self.status_line()? else {
            return Ok(());
        };
        let Some(theirs) = commands::own_status_line(&command) else {
            return self.set(&[STATUS_LINE], None);
        };
        let is_our_timer = self.get(&[STATUS_LINE, REFRESH])? == REFRESH_SECONDS
            && earlier[STATUS_LINE][REFRESH].is_null();
        if theirs != command && is_our_timer {
            self.set(&[STATUS_LINE, REFRESH], None)?;
        }
        self.set(&[STATUS_LINE, "command"], Some(theirs.into()))
    }

    pub fn guard(&self, event: &str) -> Result<Option<String>> {
        let groups = self.groups(event)?;
        let hooks = groups.iter().filter_map(|group| group["hooks"].as_array());
        Ok(hooks.flatten().find_map(guard_command).map(str::to_owned))
    }

    /// Puts `command` in place of any guard that is there, and keeps the person's own hooks.
    pub fn set_guard(&mut self, event: &str, command: Option<&str>) -> Result<()> {
        if self.guard(event)?.as_deref() == command {
            return Ok(());
        }
        let mut groups = self.groups(event)?;
        groups.retain_mut(|group| {
            let Some(hooks) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
                return true;
            };
            let ours = hooks.extract_if(.., |hook| guard_command(hook).is_some());
            ours.count() == 0 || !hooks.is_empty()
        });
        groups.extend(command.map(|it| json!({"hooks": [{"type": "command", "command": it}]})));
        self.set(
            &["hooks", event],
            (!groups.is_empty()).then(|| groups.into()),
        )?;
        if self.get(&["hooks"])? == json!({}) {
            self.set(&["hooks"], None)?;
        }
        Ok(())
    }

    fn groups(&self, event: &str) -> Result<Vec<Value>> {
        match self.get(&["hooks", event])? {
            Value::Null => Ok(Vec::new()),
            Value::Array(groups) => Ok(groups),
            _ => Err(settings::invalid(format!("`hooks.{event}` is not a list"))
                .in_file(self.editor.file)),
        }
    }
}

fn guard_command(hook: &Value) -> Option<&str> {
    hook["command"]
        .as_str()
        .filter(|command| commands::is_guard(command))
}
