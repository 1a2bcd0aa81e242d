//! Takes a setting back: to the byte if the file is as we left it, and otherwise key by key.

use serde_json::{Value, json};

use super::file::ProjectFile;
use super::{Applying, Change, Choice, work_tree};
use crate::agents::lookup;
use crate::applied::{self, Applied, WrittenKey};
use crate::error::Result;
use crate::git::Repo;
use crate::settings::Editor;

/// Works out the change, and writes nothing.
pub fn undo(repo: &Repo, choice: &Choice) -> Result<Applying> {
    let title = choice.agent.title();
    let nothing = || Applying::Nothing(format!("{title}: there is nothing to undo."));
    let Some((settings, setting)) = choice.setting() else {
        return Ok(nothing());
    };
    let file = ProjectFile::open(work_tree(repo)?, settings)?;
    let Some(text) = &file.text else {
        return Ok(nothing());
    };
    let editor = file.editor();
    let mut record = applied::load(&repo.state_folder());
    let subject = choice.subject();
    let is_ours = |one: &Applied| one.subject == subject && one.file == file.place;
    let after = match record.iter().position(is_ours) {
        Some(index) => {
            let undone = record.remove(index);
            // What was applied later must not bring this setting back when it is undone in turn.
            for later in record[index..]
                .iter_mut()
                .filter(|it| it.file == file.place)
            {
                if let Some(before) = &later.before {
                    later.before = without(&undone, editor, before)?;
                }
                later.after = without(&undone, editor, &later.after)?.unwrap_or_default();
            }
            without(&undone, editor, text)?
        }
        // A teammate applied it, or someone set it by hand, so the old values are not known.
        None => {
            let document = editor.parse(text)?;
            let level = setting.level(settings, &choice.target, &document);
            let entries = setting.entries(settings, &choice.target).into_iter();
            let keys = entries.filter(|entry| level.is_some() && !entry.only_if_absent);
            let keys = keys.filter_map(|entry| {
                Some(WrittenKey {
                    value: lookup(&document, &entry.path)?.clone(),
                    path: entry.path,
                })
            });
            Some(revert(editor, text, &Vec::from_iter(keys), &json!({}))?)
        }
    };
    if after == file.text {
        return Ok(nothing());
    }
    Ok(Applying::Change(Change {
        file,
        after,
        record,
        warnings: Vec::new(),
    }))
}

fn without(applied: &Applied, editor: Editor<'_>, text: &str) -> Result<Option<String>> {
    if text == applied.after {
        return Ok(applied.before.clone());
    }
    let old = editor.parse(applied.before.as_deref().unwrap_or_default())?;
    revert(editor, text, &applied.keys, &old).map(Some)
}

/// Puts back what `old` had for each key that is still as it was written.
fn revert(editor: Editor<'_>, text: &str, keys: &[WrittenKey], old: &Value) -> Result<String> {
    let mut text = text.to_owned();
    for WrittenKey { path, value } in keys.iter().rev() {
        if lookup(&editor.parse(&text)?, path) != Some(value) {
            continue;
        }
        text = editor.edit(&text, path, lookup(old, path))?;
        for parent in (1..path.len()).rev().map(|length| &path[..length]) {
            let is_empty = lookup(&editor.parse(&text)?, parent) == Some(&json!({}));
            if is_empty && lookup(old, parent).is_none() {
                text = editor.edit(&text, parent, None)?;
            }
        }
    }
    Ok(text)
}
