//! Puts the status line and the guard in a person's own settings for each agent, and takes them
//! out again: to the byte if the file is as we left it, and otherwise entry by entry.

pub mod commands;
pub mod entries;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

use self::entries::Document;
use super::program;
use crate::agents::{self, Personal, PromptHook, Syntax};
use crate::applied::{self, Applied};
use crate::error::{Error, Result};
use crate::settings::{self, Editor};
use crate::usage::AgentId;
use crate::{config, files};

/// One agent's file of personal settings, which need not exist.
pub struct PersonalFile {
    pub agent: AgentId,
    pub personal: &'static Personal,
    pub path: PathBuf,
    folder: PathBuf,
}

/// The commands of ours that a file holds.
#[derive(Default)]
pub struct Present {
    pub status_line: Option<String>,
    pub guard: Option<String>,
    /// Why the agent will run neither.
    pub obstacle: Option<String>,
}

impl Present {
    /// "the status line and the guard".
    pub fn names(&self) -> String {
        let line = self.status_line.as_ref().map(|_| "the status line");
        let guard = self.guard.as_ref().map(|_| "the guard");
        Vec::from_iter(line.into_iter().chain(guard)).join(" and ")
    }
}

pub fn personal_files() -> impl Iterator<Item = PersonalFile> {
    agents::profiles().filter_map(|profile| {
        let personal = profile.personal.as_ref()?;
        let (variable, within) = personal.variable;
        let moved = std::env::var_os(variable).filter(|value| !value.is_empty());
        let folder = match moved {
            Some(value) => config::expand_home(value.as_ref()).join(within),
            None => std::env::home_dir()?.join(personal.folder),
        };
        Some(PersonalFile {
            agent: profile.id,
            personal,
            path: folder.join(personal.file),
            folder,
        })
    })
}

impl PersonalFile {
    pub fn agent_is_in_use(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn present(&self) -> Result<Present> {
        let text = self.read()?.unwrap_or_default();
        let PromptHook::Entry(syntax, event) = self.personal.prompt_hook else {
            let mut strings = text.match_indices('"').filter_map(|(start, _)| {
                let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
                values.next()?.ok()
            });
            return Ok(Present {
                guard: strings.find(|it: &String| commands::is_guard(it)),
                ..Present::default()
            });
        };
        let document = self.document(syntax, text);
        let unaccepted = document.editor.unaccepted(&document.text);
        let is_off = document.get(&["disableAllHooks"])? == true;
        Ok(Present {
            status_line: document
                .status_line()?
                .filter(|it| commands::draws_our_line(it)),
            guard: document.guard(event)?,
            obstacle: (unaccepted.map(|what| format!("the file has {what}")))
                .or(is_off.then(|| "`disableAllHooks` is set".into())),
        })
    }

    /// Whether the file speaks of us at all. It need not parse.
    pub fn mentions_us(&self) -> bool {
        let text = self.read().ok().flatten().unwrap_or_default();
        commands::draws_our_line(&text) || commands::is_guard(&text)
    }

    /// Adds the status line if the agent has one, and the guard if it is wanted or there already.
    /// Returns whether the file changed.
    pub fn install(&self, wants_guard: bool) -> Result<bool> {
        let before = self.read()?;
        let program = program::lasting();
        let guard = (wants_guard || self.present()?.guard.is_some())
            .then(|| commands::guard(program.as_deref(), self.agent));
        let after = match self.personal.prompt_hook {
            PromptHook::Extension(_) if before.is_some() && !self.mentions_us() => {
                return Err(settings::invalid("it is not our extension").in_file(&self.path));
            }
            PromptHook::Extension(text) => {
                guard.map(|command| text.replace("\"COMMAND\"", &json!(command).to_string()))
            }
            PromptHook::Entry(syntax, event) => {
                let mut document = self.document(syntax, before.clone().unwrap_or_default());
                if self.personal.has_status_line {
                    document.add_status_line(program.as_deref())?;
                }
                document.set_guard(event, guard.as_deref())?;
                Some(document.text)
            }
        };
        let Some(after) = after.filter(|after| *after != before.as_deref().unwrap_or_default())
        else {
            return Ok(false);
        };
        let original = before.map(|text| self.without_us(text)).transpose()?;
        self.write(Some(&after))?;
        self.remember(Some(Applied {
            subject: format!("status/{}", self.agent),
            file: self.path.clone(),
            time: Timestamp::now(),
            before: original.flatten(),
            after,
            keys: Vec::new(),
        }));
        Ok(true)
    }

    /// Returns whether there was anything to take out.
    pub fn uninstall(&self) -> Result<bool> {
        let Some(text) = self
            .mentions_us()
            .then(|| self.read())
            .transpose()?
            .flatten()
        else {
            return Ok(false);
        };
        let after = self.without_us(text.clone())?;
        if after.as_ref() == Some(&text) {
            return Ok(false);
        }
        self.write(after.as_deref())?;
        self.remember(None);
        Ok(true)
    }

    /// `None` if nothing would be left of a file that we made.
    fn without_us(&self, text: String) -> Result<Option<String>> {
        let PromptHook::Entry(syntax, event) = self.personal.prompt_hook else {
            return Ok(None);
        };
        let mut record = config::data_folder()
            .into_iter()
            .flat_map(|it| applied::load(&it));
        let earlier = match record.find(|applied| applied.file == self.path) {
            Some(applied) if applied.after == text => return Ok(applied.before),
            applied => applied.and_then(|applied| applied.before),
        };
        let mut document = self.document(syntax, text);
        let earlier = earlier.and_then(|text| document.editor.parse(&text).ok());
        document.remove_status_line(&earlier.unwrap_or(Value::Null))?;
        document.set_guard(event, None)?;
        Ok(Some(document.text))
    }

    /// Without the record, `uninstall` still takes out our entries.
    fn remember(&self, applied: Option<Applied>) {
        if let Some(folder) = config::data_folder() {
            let mut record = applied::load(&folder);
            record.retain(|known| known.file != self.path);
            record.extend(applied);
            let _ = applied::save(&folder, &record);
        }
    }

    fn document(&self, syntax: Syntax, text: String) -> Document<'_> {
        let file = &self.path;
        let editor = Editor { file, syntax };
        Document { editor, text }
    }

    fn read(&self) -> Result<Option<String>> {
        match fs::read_to_string(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            read => read
                .map(Some)
                .map_err(|cause| Error::reading(&self.path, cause)),
        }
    }

    /// People keep these files in a repository of dotfiles, so a link stays a link.
    fn write(&self, text: Option<&str>) -> Result<()> {
        let path: &Path = &self.path;
        // Replacing the file would get round its mode.
        if fs::metadata(path).is_ok_and(|file| file.permissions().readonly()) {
            return Err(Error::writing(path, ErrorKind::PermissionDenied.into()));
        }
        match text {
            Some(text) if path.exists() => files::replace(path, text.as_bytes()),
            Some(text) => files::put(path, text, 0o600),
            None => files::remove(path),
        }
    }
}
