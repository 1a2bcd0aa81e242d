//! Tells where the agent, or the team, would not get a setting that has been written.

use std::path::{Path, PathBuf};

use super::Choice;
use super::file::ProjectFile;
use crate::agents::TrustRecord;
use crate::error::Error;
use crate::git::Repo;
use crate::settings::Editor;
use crate::{applied, files};

/// `text` is the file as it will be.
pub fn of(repo: &Repo, choice: &Choice, file: &ProjectFile, text: &str) -> Vec<Error> {
    let Some(((settings, setting), root)) = choice.setting().zip(repo.work_tree()) else {
        return Vec::new();
    };
    let title = choice.agent.title();
    let editor = file.editor();
    let mut warnings = Vec::new();
    let mut warn = |path: &str, cause: String, hint: &str| {
        warnings.push(
            Error::new("apply.not_heeded", cause)
                .at(path)
                .with_hint(hint),
        );
    };
    if let Some(fault) = editor.unaccepted(text) {
        let cause = format!("{title} ignores this whole file, because it has {fault}");
        warn(
            file.relative,
            cause,
            "remove it, or no setting here will hold",
        );
    }
    let stronger = settings
        .stronger_path
        .and_then(|path| Some((path, files::text(&applied::resolve(root, path).ok()?)?)));
    for (path, text) in stronger
        .into_iter()
        .chain([(file.relative, text.to_owned())])
    {
        let document = editor.parse(&text).unwrap_or_default();
        if let Some(key) = setting.deciding_key(&document)
            && setting.level(settings, &choice.target, &document).is_none()
        {
            let cause = format!("its `{key}` overrides the new setting");
            warn(path, cause, "remove that key");
        }
    }
    if let Some(trust) = &settings.trust {
        let is_trusted = |record| trusts(record, editor, &repo.work_trees());
        let cause = match trust.record.as_ref().map(is_trusted) {
            Some(true) => None,
            Some(false) => Some("ignores this file, because the project is not trusted"),
            None => Some("ignores this file unless the project is trusted"),
        };
        if let Some(cause) = cause {
            warn(
                file.relative,
                format!("{title} {cause}"),
                trust.how_to_grant,
            );
        }
    }
    if repo.raw().is_path_ignored(file.relative).unwrap_or(false)
        && (repo.resolve("HEAD"))
            .is_none_or(|head| !matches!(repo.file_at(head, file.relative), Ok(Some(_))))
    {
        let cause = "git ignores this file, so the team will not get the setting".to_owned();
        warn(file.relative, cause, "commit it with `git add --force`");
    }
    warnings
}

fn trusts(record: &TrustRecord, editor: Editor<'_>, roots: &[PathBuf]) -> bool {
    let named = std::env::var_os(record.variable).filter(|value| !value.is_empty());
    let usual = || Some(std::env::home_dir()?.join(record.folder));
    let folder = named.map(PathBuf::from).or_else(usual).unwrap_or_default();
    let text = std::fs::read_to_string(folder.join(record.file)).unwrap_or_default();
    let document = editor.parse(&text).unwrap_or_default();
    // Git ends a work tree's path with a slash.
    let is_trusted = |root: &Path| {
        // Git writes a final slash, and forward slashes on Windows; the agents do neither.
        let root = PathBuf::from_iter(root.components());
        (record.trusts)(&document, &root.to_string_lossy())
    };
    roots.iter().any(|root| is_trusted(root))
}
