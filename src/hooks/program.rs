//! Where hooks find this program, which may be running from a copy that will not last.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::{config, files};

/// How the folders begin in which npx, pnpm, Yarn, bunx and uvx unpack a package to run it once.
const TEMPORARY: [&str; 6] = [
    "_npx",
    "dlx",
    "xfs-",
    "bunx-",
    "archive-v",
    "environments-v",
];

fn name() -> String {
    format!("git-decide{}", std::env::consts::EXE_SUFFIX)
}

/// Whether a package manager may delete it at any time.
fn is_temporary(program: &Path) -> bool {
    let folders = || program.iter().filter_map(|name| name.to_str());
    let is_cache = |name: &str| {
        name.trim_start_matches('.')
            .to_lowercase()
            .starts_with("cache")
    };
    folders().any(|name| TEMPORARY.iter().any(|start| name.starts_with(start)))
        || (folders().any(|name| name == "pipx") && folders().any(is_cache))
}

fn kept_copy() -> Option<PathBuf> {
    Some(config::data_folder()?.join("bin").join(name()))
}

/// The path for a hook to try before `PATH`: this program's, or that of the copy that `keep` made.
pub fn lasting() -> Option<PathBuf> {
    let own = std::env::current_exe().ok()?;
    if is_temporary(&own) {
        kept_copy()
    } else {
        Some(own)
    }
}

/// Copies a temporary program to where it will last, and returns that place.
pub fn keep() -> Result<Option<PathBuf>> {
    let own = std::env::current_exe().ok().filter(|own| is_temporary(own));
    let Some((own, copy)) = own.zip(kept_copy()) else {
        return Ok(None);
    };
    let bytes = fs::read(&own).map_err(|cause| Error::reading(&own, cause))?;
    files::put(&copy, bytes, 0o755)?;
    Ok(Some(copy))
}

/// Whether `PATH` will still lead to the program when a run under npx or uvx is over.
pub fn is_on_path() -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut programs = std::env::split_paths(&path).map(|folder| folder.join(name()));
    programs.any(|program| files::is_executable(&program) && !is_temporary(&program))
}

pub fn not_on_path() -> Error {
    let cause =
        "hooks in files that a team shares look for git-decide on PATH, and will not find it";
    let folder = lasting().and_then(|program| Some(program.parent()?.to_owned()));
    let hint = format!(
        "install it, or add {} to PATH",
        folder.unwrap_or_default().display()
    );
    Error::new("hooks.not_on_path", cause).with_hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_for_one_run_is_told_from_an_installed_one() {
        for (folder, expected) in [
            (
                "/h/.npm/_npx/0a1b/node_modules/git-decide-linux-x64/bin",
                true,
            ),
            ("/h/.cache/pnpm/dlx/0a1b/node_modules/.bin", true),
            ("/tmp/bunx-1000-git-decide@latest/node_modules/.bin", true),
            ("/h/.cache/uv/archive-v0/Xy/bin", true),
            ("/h/.cache/pipx/0a1b/bin", true),
            ("/h/Library/Caches/pipx/0a1b/bin", true),
            ("/h/.local/share/pipx/venvs/git-decide/bin", false),
            ("/h/.local/share/uv/tools/git-decide/bin", false),
            ("/usr/lib/node_modules/git-decide/bin", false),
            ("/h/.cargo/bin", false),
        ] {
            assert_eq!(
                is_temporary(&Path::new(folder).join(name())),
                expected,
                "{folder}"
            );
        }
    }
}
