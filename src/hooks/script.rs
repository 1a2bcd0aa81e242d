//! A hook's script: adding our lines to it, and giving it back as it was.
//!
//! A shell script gains a block and stays where it is, since many find their parts by their own
//! path. Any other hook is moved aside, and run by a script of ours.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Hook, background, block, lfs, program};
use crate::error::{Error, Result};
use crate::files;

const CREATED: &str = "#!/bin/sh\n# Created by git-decide.\n";
const ASIDE: &str = "before-decide";
const SHELLS: [&str; 3] = ["sh", "bash", "dash"];

#[derive(Debug, Clone)]
pub struct Script {
    pub hook: Hook,
    pub path: PathBuf,
    /// Tried before `PATH`, which is short under an editor. Not for a file that a team shares.
    pub binary: Option<PathBuf>,
    /// Its hook manager runs it with `sh`, whatever its mode and first line.
    pub is_run_by_sh: bool,
}

impl Script {
    pub fn is_installed(&self) -> bool {
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        let calls = [
            format!("decide\" hook {}", self.hook),
            format!("decide hook {}", self.hook),
        ];
        calls.iter().any(|call| text.contains(call))
            && (self.is_run_by_sh || files::is_executable(&self.path))
    }

    /// Whether the program that the script calls is there.
    pub fn finds_binary(&self) -> bool {
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        let setting = text.lines().find_map(|it| it.strip_prefix("git_decide="));
        let words = setting.and_then(|it| shell_words::split(it.rsplit_once("; [")?.0).ok());
        let mut recorded = words.into_iter().flatten();
        recorded.any(|it| files::is_executable(it.as_ref())) || program::is_on_path()
    }

    /// Returns whether it had to change anything.
    pub fn install(&self) -> Result<bool> {
        let before = files::text(&self.path);
        let theirs = before
            .as_deref()
            .map(|text| block::without(text).unwrap_or_else(|| text.into()));
        let theirs = match theirs.filter(|text| self.takes_a_block(text)) {
            Some(theirs) => theirs,
            None => {
                self.move_aside()?;
                CREATED.to_owned()
            }
        };
        let head = match theirs.split_inclusive('\n').next() {
            _ if theirs.starts_with(CREATED) => CREATED,
            Some(first) if first.starts_with("#!") => first,
            _ => "",
        };
        let rest = &theirs[head.len()..];
        // With any other hook in its place, Git LFS would not have installed its own either.
        let stands_in_for_lfs = self.hook == Hook::PrePush
            && head == CREATED
            && !self.is_run_by_sh
            && self.path.extension().is_none()
            && !files::is_there(&self.aside())
            && !lfs::is_called_by(rest);
        let after = [head, &block::around(&self.lines(stands_in_for_lfs)), rest].concat();
        if before.as_ref() == Some(&after) && files::is_there(&self.path) {
            return Ok(false);
        }
        files::put(&self.path, &after, 0o755).map(|()| true)
    }

    /// Returns whether there was anything to take out.
    pub fn uninstall(&self) -> Result<bool> {
        let Some(theirs) = files::text(&self.path).as_deref().and_then(block::without) else {
            return Ok(false);
        };
        if theirs != CREATED {
            let theirs = theirs.replacen(CREATED, "#!/bin/sh\n", 1);
            return files::put(&self.path, &theirs, 0o755).map(|()| true);
        }
        if !files::is_there(&self.aside()) {
            return files::remove(&self.path).map(|()| true);
        }
        files::rename(&self.aside(), &self.path)?;
        files::remove(&self.own_name_link())?;
        // It stays for as long as another hook has a link in it.
        let _ = fs::remove_dir(self.path.with_file_name(ASIDE));
        Ok(true)
    }

    fn takes_a_block(&self, text: &str) -> bool {
        let in_a_shell = match text.strip_prefix("#!").map(|rest| rest.split_once('\n')) {
            None => true,
            Some(None) => false,
            Some(Some((line, _))) => {
                self.is_run_by_sh || line.split([' ', '/']).any(|word| SHELLS.contains(&word))
            }
        };
        // A hook that is not executable is switched off, and must stay so.
        in_a_shell && (self.is_run_by_sh || files::is_executable(&self.path))
    }

    fn move_aside(&self) -> Result<()> {
        if !files::is_there(&self.path) {
            return Ok(());
        }
        if files::text(&self.path).is_some_and(|text| text.starts_with(CREATED)) {
            return files::remove(&self.path);
        }
        if files::is_there(&self.aside()) {
            let cause = format!(
                "cannot keep it, since {} is in the way",
                self.aside().display()
            );
            return Err(Error::new("hooks.in_the_way", cause)
                .in_file(&self.path)
                .with_hint("delete the one of the two that you no longer need"));
        }
        let source = fs::read_to_string(&self.path).unwrap_or_default();
        files::rename(&self.path, &self.aside())?;
        if ["basename", "##*/"]
            .iter()
            .any(|idiom| source.contains(idiom))
        {
            self.link_under_own_name()?;
        }
        Ok(())
    }

    /// One script that serves many hooks tells them apart by the name that it is called under.
    fn link_under_own_name(&self) -> Result<()> {
        #[cfg(unix)]
        {
            let link = self.own_name_link();
            let target = format!("../{}.{ASIDE}", self.hook);
            files::remove(&link)?;
            fs::create_dir_all(self.path.with_file_name(ASIDE))
                .and_then(|()| std::os::unix::fs::symlink(target, &link))
                .map_err(|cause| Error::writing(&link, cause))?;
        }
        Ok(())
    }

    pub(super) fn aside(&self) -> PathBuf {
        self.path.with_file_name(format!("{}.{ASIDE}", self.hook))
    }

    fn own_name_link(&self) -> PathBuf {
        self.path.with_file_name(ASIDE).join(self.hook.name())
    }

    /// Our lines cannot fail, whatever options the shell has.
    fn lines(&self, stands_in_for_lfs: bool) -> String {
        let hook = self.hook;
        let mut lines = match self.binary.as_deref().and_then(Path::to_str).map(quoted) {
            Some(path) => {
                format!("git_decide={path}; [ -x \"$git_decide\" ] || git_decide=git-decide\n")
            }
            None => "git_decide=git-decide\n".to_owned(),
        };
        let call = format!("\"$git_decide\" hook {hook} \"$@\" {}", hook.redirections());
        if hook.reads_stdin() {
            // Git sends its input once, and lines that another tool adds below ours need it too.
            lines += &format!(
                "git_decide_input=$(cat) || :\n\
                 git_decide_replay() {{ [ -z \"$git_decide_input\" ] || printf '%s\\n' \"$git_decide_input\"; }}\n\
                 git_decide_replay | {call} || :\n"
            );
            lines.extend(stands_in_for_lfs.then_some(lfs::STAND_IN));
            lines += "[ -z \"$git_decide_input\" ] || exec <<GIT_DECIDE\n$git_decide_input\nGIT_DECIDE\n";
        } else {
            let request = background::request_in_shell();
            lines += &format!("if ! {request}; then\n  {call} </dev/null &\nfi\n");
        }
        if files::is_there(&self.aside()) {
            let theirs = match files::is_there(&self.own_name_link()) {
                true => format!("\"${{0%/*}}/{ASIDE}/{hook}\""),
                false => format!("\"${{0%/*}}/{hook}.{ASIDE}\""),
            };
            lines += &format!("[ ! -x {theirs} ] || exec {theirs} \"$@\"\n");
        }
        lines
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
