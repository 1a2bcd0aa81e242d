//! One person's machine: a home folder and repositories, cut off from the real ones.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::{Output, Run};

/// Git's arguments to rebase onto `main`, folding each fixup into its target.
pub const AUTOSQUASH: &[&str] = &[
    "-c",
    "sequence.editor=true",
    "rebase",
    "-qi",
    "--autosquash",
    "main",
];

const BINARY: &str = env!("CARGO_BIN_EXE_git-decide");

#[derive(Clone)]
pub struct Sandbox {
    _folder: Arc<TempDir>,
    root: PathBuf,
}

impl Sandbox {
    /// The machine of `dev@example.com`.
    pub fn new() -> Self {
        Self::of("dev@example.com")
    }

    pub fn of(email: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let sandbox = Self {
            _folder: Arc::new(folder),
            root,
        };
        let config = format!(
            "[user]\nname = Dev\nemail = {email}\n[init]\ndefaultBranch = main\n\
             [maintenance]\nauto = false\n[gc]\nauto = 0\n"
        );
        write(sandbox.home().join(".gitconfig"), config);
        sandbox
    }

    pub fn home(&self) -> PathBuf {
        self.path("home")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        let relative = relative.replace('/', std::path::MAIN_SEPARATOR_STR);
        self.root.join(relative)
    }

    /// Any program, with only our binary added to `PATH`, run outside any repository.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let ours = Path::new(BINARY).parent().map(Path::to_owned);
        let path = std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&inherited)));
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", path.unwrap())
            .env("HOME", self.home())
            .env("USERPROFILE", self.home())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", self.root.parent().unwrap())
            .env("TZ", "UTC")
            .current_dir(&self.root);
        if cfg!(windows) {
            // Without the first two, Windows names the real user's folders. Sockets and temporary
            // files need the rest.
            let system = ["SYSTEMROOT", "TEMP", "TMP"];
            command
                .env("APPDATA", self.path("home/.config"))
                .env("LOCALAPPDATA", self.path("home/.cache"))
                .envs(
                    system
                        .iter()
                        .filter_map(|name| Some((name, std::env::var_os(name)?))),
                );
        }
        command
    }

    /// `git decide ARGS`, ready for more variables.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn decide(&self, args: &[&str]) -> Output {
        self.command(args).run()
    }

    /// A new repository with no commits.
    pub fn repo(&self, name: &str) -> Repo {
        self.program("git")
            .args(["init", "-q", name])
            .run()
            .success();
        self.open(name)
    }

    pub fn bare_repo(&self, name: &str) -> Repo {
        self.program("git")
            .args(["init", "-q", "--bare", name])
            .run()
            .success();
        self.open(name)
    }

    pub fn clone_repo(&self, source: &Repo, name: &str) -> Repo {
        self.program("git")
            .args(["clone", "-q", &source.url(), name])
            .run()
            .success();
        self.open(name)
    }

    /// A repository or worktree that is there already.
    pub fn open(&self, name: &str) -> Repo {
        Repo {
            sandbox: self.clone(),
            path: self.path(name),
        }
    }
}

#[derive(Clone)]
pub struct Repo {
    pub sandbox: Sandbox,
    pub path: PathBuf,
}

impl Repo {
    pub fn url(&self) -> String {
        format!("file://{}", self.path.display())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.command(args);
        command.current_dir(&self.path);
        command
    }

    pub fn decide(&self, args: &[&str]) -> Output {
        self.command(args).run()
    }

    pub fn git_command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.program("git");
        command.args(args).current_dir(&self.path);
        command
    }

    /// Runs git, which must succeed, and returns its trimmed output.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.git_command(args)
            .run()
            .success()
            .stdout
            .trim()
            .to_owned()
    }

    /// The same, with the author's and the committer's clock set to `time`.
    #[track_caller]
    pub fn git_at(&self, time: &str, args: &[&str]) -> String {
        let mut command = self.git_command(args);
        command
            .env("GIT_AUTHOR_DATE", time)
            .env("GIT_COMMITTER_DATE", time);
        command.run().success().stdout.trim().to_owned()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        write(self.path.join(file), content);
    }

    /// Writes and commits `files` at `time`, and returns the commit's id.
    #[track_caller]
    pub fn commit(&self, time: &str, message: &str, files: &[(&str, &str)]) -> String {
        for (file, content) in files {
            self.write(file, content);
            self.git(&["add", "--", file]);
        }
        self.git_at(time, &["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }
}

/// Writes a file, and the folders above it.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
