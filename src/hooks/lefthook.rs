//! Lefthook rewrites its scripts at will, so our commands go in its file of personal settings.

use std::path::{Path, PathBuf};

use super::{Hook, block};
use crate::error::{Error, Result};
use crate::files;
use crate::git::Repo;

const LOCAL_NAMES: [&str; 3] = [
    "lefthook-local",
    ".lefthook-local",
    ".config/lefthook-local",
];
const FORMATS: [&str; 5] = ["yml", "yaml", "toml", "json", "jsonc"];

pub fn owns(script: &str) -> bool {
    script.contains("call_lefthook")
}

pub fn is_installed(root: &Path, hook: Hook) -> bool {
    let main = LOCAL_NAMES.map(|name| name.trim_end_matches("-local"));
    let mut settings = existing(root, LOCAL_NAMES).chain(existing(root, main));
    let call = format!("decide hook {hook}");
    settings.any(|path| files::text(&path).is_some_and(|text| text.contains(&call)))
}

/// The file of personal settings, which need not exist yet.
pub fn local_file(root: &Path) -> PathBuf {
    existing(root, LOCAL_NAMES).next().unwrap_or_else(|| {
        let is_dotted = existing(root, [".lefthook"]).next().is_some();
        root.join(LOCAL_NAMES[usize::from(is_dotted)])
            .with_extension(FORMATS[0])
    })
}

/// Returns whether it had to change anything.
pub fn install(repo: &Repo, root: &Path, hooks: &[Hook]) -> Result<bool> {
    if hooks.iter().all(|hook| is_installed(root, *hook)) {
        return Ok(false);
    }
    let path = local_file(root);
    let lines: String = hooks.iter().copied().map(command).collect();
    if !files::is_there(&path) {
        files::put(&path, block::around(&lines), 0o644)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let excluded = files::text(&excludes(repo));
        if excluded.is_some() || !files::is_there(&excludes(repo)) {
            let excluded = block::appended(&excluded.unwrap_or_default(), &format!("/{name}\n"));
            files::put(&excludes(repo), &excluded, 0o644)?;
        }
        return Ok(true);
    }
    let is_yaml = FORMATS[..2]
        .iter()
        .any(|yaml| path.extension() == Some(yaml.as_ref()));
    let has_room = |text: &String| {
        let theirs = block::without(text).unwrap_or_else(|| text.clone());
        is_yaml && !hooks.iter().any(|hook| theirs.contains(hook.name()))
    };
    let Some(text) = files::text(&path).filter(has_room) else {
        return Err(Error::new(
            "hooks.lefthook",
            "cannot add to it without changing your own settings",
        )
        .in_file(&path)
        .with_hint(format!("merge these in by hand:\n{}", lines.trim_end())));
    };
    files::put(&path, block::appended(&text, &lines), 0o644).map(|()| true)
}

/// Returns the file that it changed.
pub fn uninstall(repo: &Repo, root: &Path) -> Result<Option<PathBuf>> {
    let path = local_file(root);
    let theirs = |path: &Path| files::text(path).as_deref().and_then(block::without);
    if let Some(excluded) = theirs(&excludes(repo)) {
        files::put(&excludes(repo), &excluded, 0o644)?;
    }
    match theirs(&path).as_deref() {
        None => return Ok(None),
        Some("") => files::remove(&path)?,
        Some(theirs) => files::put(&path, theirs, 0o644)?,
    }
    Ok(Some(path))
}

fn command(hook: Hook) -> String {
    let arguments = if hook == Hook::PostRewrite {
        " {1}"
    } else {
        ""
    };
    let stdin = if hook.reads_stdin() {
        "      use_stdin: true\n"
    } else {
        ""
    };
    format!(
        "{hook}:\n  commands:\n    git-decide:\n      run: git-decide hook {hook}{arguments} \
         {} || true\n\
         {stdin}",
        hook.redirections()
    )
}

fn existing<const N: usize>(root: &Path, names: [&str; N]) -> impl Iterator<Item = PathBuf> {
    let paths = names.map(|name| FORMATS.map(|format| root.join(format!("{name}.{format}"))));
    paths
        .into_iter()
        .flatten()
        .filter(|path| files::is_there(path))
}

fn excludes(repo: &Repo) -> PathBuf {
    repo.raw().commondir().join("info/exclude")
}
