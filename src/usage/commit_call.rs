//! A session's own `git commit`, as far as its shell command and output show it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::fingerprint;

/// `git commit` or another command that ends in a commit of new work. Git's own options may come
/// between, and it is not inside a word or a quotation.
static INVOCATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?:^|[ \t\n;&|(/]|-l?c ["'])git(?:\.exe)?"#,
        r#"(?: +(?:-[Cc] +(?:"[^"]*"|'[^']*'|[^ \n"'])+|--[a-z][^ \n]*))*"#,
        r#" +(commit|revert|(?:merge|rebase|cherry-pick|am) +--continue)(?:$|[ \t\n;&|)])"#,
    ))
});

/// The first line of a message: in a here-document, in quotes, or a bare word.
static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"<<-? *["'\\]?[A-Za-z_]+[^\n]*\n+([^\n]+)"#,
        r#"|(?:^|[ \t])(?:-[a-z]*m *|--message[= ])"#,
        r#"(?:"\$\(cat *<<[^\n]*\n+([^\n]+)|"\n*((?:[^"\\\n]|\\.)+)|'\n*([^'\n]+)|([^ \n;&|]+))"#,
    ))
});

/// What makes a shell run the commands after it several times.
static LOOP: LazyLock<Regex> = LazyLock::new(|| pattern(r"[;\n][ \t]*do[ \t\n]|\| *xargs "));

/// What git prints for a new commit: `[main (root-commit) 1a2b3c4] Subject`. Some agents put a
/// label before a command's first line.
static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)(?:^|\\n|"|Output: )\[[^\[\]\n]+ ([0-9a-f]{7,64})\] ([^\n]*)"#)
});

/// What moves a shell to another folder, or back: `cd` and its kin, and a subshell's brackets.
static MOVE: LazyLock<Regex> = LazyLock::new(|| {
    let start = r#"(?:^|[\n;&|({]|-l?c ["']|then |do )[ \t]*"#;
    pattern(&format!(
        r"{start}(?:(popd)|(?:cd|pushd) +(?:-[-LP] +)?({WORD}))|[()]"
    ))
});

/// The options that point git itself at another folder.
static REDIRECTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(" (?:-C +|--git-dir=)({WORD})")));

const WORD: &str = r#"(?:"[^"]*"|'[^']*'|\\ |[^ \t\n;&|()"'])+"#;
/// No system opens a longer path.
const MAX_PATH_BYTES: usize = 4096;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("tests compile every pattern")
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CommitCall {
    pub time: Timestamp,
    /// When the result arrived. `None` while the command runs, as it does during `post-commit`.
    pub finished: Option<Timestamp>,
    /// The command failed, though perhaps only after it had committed.
    pub failed: bool,
    /// It makes a commit anew that keeps its author time: an amend, or a step of a rebase.
    pub amends: bool,
    /// It only goes on with a rebase or a cherry-pick that a conflict had stopped.
    pub continues: bool,
    /// It may make several commits whose subjects are unknown, as a loop does.
    pub repeats: bool,
    /// `fingerprint::subject` of each subject in the command or its output.
    pub subjects: Vec<u64>,
    /// The abbreviated ids that git printed. They may be another repository's.
    pub printed: Vec<String>,
    /// Where each `git commit` ran, from the folder that the command began in. `None` where
    /// only the shell could tell, as after `cd "$dir"`.
    pub folders: Vec<Option<PathBuf>>,
}

impl CommitCall {
    /// `None` unless the shell command makes a commit.
    pub fn from_command(time: Timestamp, command: &str) -> Option<Self> {
        let mut verbs = ["commit", "--continue", "revert"].into_iter();
        if !verbs.any(|verb| command.contains(verb)) {
            return None;
        }
        let mut call = Self {
            time,
            finished: None,
            failed: false,
            amends: false,
            continues: true,
            repeats: false,
            subjects: Vec::new(),
            printed: Vec::new(),
            folders: Vec::new(),
        };
        let mut shell = Shell::new(command);
        let all_arguments = INVOCATION.split(command).skip(1);
        let first_loop = LOOP.find(command).map(|found| found.start());
        let mut has_unknown_subject = false;
        for (found, arguments) in INVOCATION.captures_iter(command).zip(all_arguments) {
            let invocation = found.get_match();
            let verb = found[1].split(' ').next().unwrap_or_default();
            let first_line = arguments.lines().next().unwrap_or_default();
            let has = |flag| first_line.split(' ').any(|word| word == flag);
            let only_stages = verb == "revert" && (has("-n") || has("--no-commit"));
            if has("--dry-run") || has("--help") || has("--abort") || only_stages {
                continue;
            }
            let options = REDIRECTION.captures_iter(invocation.as_str());
            // The match may open with the bracket of a subshell.
            let folder = shell.folder_at(invocation.start() + 1);
            call.folders
                .push(options.fold(folder, |folder, option| enter(folder, &option[1])));
            let continues = matches!(verb, "rebase" | "cherry-pick" | "am");
            call.continues &= continues;
            call.amends |= continues || has("--amend") || has("-C");
            let subject = SUBJECT.captures(arguments).filter(|_| verb == "commit");
            call.repeats |= first_loop.is_some_and(|start| start < invocation.start());
            if subject.is_none() && !call.amends {
                call.repeats |= has_unknown_subject;
                has_unknown_subject = true;
            }
            if let Some(subject) = subject.and_then(|found| found.iter().skip(1).flatten().next()) {
                call.note_subject(subject.as_str());
            }
        }
        call.folders.dedup();
        (!call.folders.is_empty()).then_some(call)
    }

    /// For a command that its agent began in a folder other than the session's.
    pub fn begun_in(mut self, start: &str) -> Self {
        for folder in self.folders.iter_mut().flatten() {
            if !folder.starts_with("~") {
                *folder = Path::new(start).join(&folder);
            }
        }
        self
    }

    /// Takes in a result of the command. A long command may deliver several.
    pub fn record_output(&mut self, time: Timestamp, output: &str, failed: bool) {
        self.finished = Some(time);
        self.failed = failed;
        for (_, [id, subject]) in ANNOUNCEMENT.captures_iter(output).map(|c| c.extract()) {
            self.printed.push(id.to_owned());
            self.note_subject(subject);
        }
    }

    fn note_subject(&mut self, text: &str) {
        let subject = fingerprint::subject(text);
        if self.subjects.last() != Some(&subject) {
            self.subjects.push(subject);
        }
    }
}

/// Follows a command's changes of folder, from left to right.
struct Shell<'a> {
    command: &'a str,
    read: usize,
    folder: Option<PathBuf>,
    /// The folders to which the open subshells return.
    outer: Vec<Option<PathBuf>>,
}

impl<'a> Shell<'a> {
    fn new(command: &'a str) -> Self {
        Self {
            command,
            read: 0,
            folder: Some(PathBuf::new()),
            outer: Vec::new(),
        }
    }

    fn folder_at(&mut self, position: usize) -> Option<PathBuf> {
        let unread = self.command.get(self.read..position).unwrap_or_default();
        self.read = position;
        for step in MOVE.captures_iter(unread) {
            if step[0].starts_with('(') {
                self.outer.push(self.folder.clone());
            }
            if let Some(word) = step.get(2) {
                self.folder = enter(self.folder.take(), word.as_str());
            } else if step.get(1).is_some() {
                self.folder = None;
            } else if &step[0] == ")"
                && let Some(outer) = self.outer.pop()
            {
                self.folder = outer;
            }
        }
        self.folder.clone()
    }
}

/// The folder that a shell word names, seen from another.
fn enter(from: Option<PathBuf>, word: &str) -> Option<PathBuf> {
    let name = word.replace(['"', '\''], "").replace("\\ ", " ");
    if name == "-" || name.contains(['$', '`', '*']) {
        return None;
    }
    let path = Path::new(&name);
    let folder = match path.has_root() || path.starts_with("~") {
        true => path.to_owned(),
        false => from?.join(path),
    };
    (folder.as_os_str().len() <= MAX_PATH_BYTES).then_some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(command: &str) -> Option<CommitCall> {
        CommitCall::from_command(Timestamp::UNIX_EPOCH, command)
    }

    #[test]
    fn finds_the_subject_however_it_is_quoted() {
        for command in [
            r#"git add -A && git commit -m "Fix the \"tax\" rate" -m Body"#,
            "git -C '/my repo' -c user.name=\"A B\" commit -qam 'Fix the \"tax\" rate'",
            "git commit -m \"$(cat <<'EOF'\nFix the \"tax\" rate\n\nBody\nEOF\n)\"",
            "cd x; /usr/bin/git commit -F - <<EOF\nFix the \"tax\" rate\nEOF",
            "bash -lc 'git commit --message=\"Fix the tax rate\n\nBody\"'",
        ] {
            let subject = fingerprint::subject("Fix the \"tax\" rate");
            assert_eq!(call(command).unwrap().subjects, [subject], "{command}");
        }
    }

    #[test]
    fn follows_the_command_to_its_folder() {
        for (command, folders) in [
            ("git commit -C HEAD -m 'cd x'", &[Some("")][..]),
            ("cd ../blog && git add . && git commit", &[Some("../blog")]),
            ("cd a; git -c x=y -C 'b c' commit", &[Some("a/b c")]),
            (
                "bash -lc 'cd my\\ blog && git commit -q'",
                &[Some("my blog")],
            ),
            ("(cd web && make $(nproc)) && git commit", &[Some("")]),
            ("(cd a && git commit) && git commit", &[Some("a"), Some("")]),
            ("cd \"$dir\" && git commit", &[None]),
            ("pushd a; make; popd; git commit", &[None]),
            ("cd $dir; cd ~/blog; git commit", &[Some("~/blog")]),
        ] {
            let folders: Vec<_> = folders.iter().map(|f| f.map(PathBuf::from)).collect();
            assert_eq!(call(command).unwrap().folders, folders, "{command}");
        }
    }

    #[test]
    fn a_command_may_begin_in_another_folder() {
        let command = "git commit; cd a; git commit; cd /b; git commit; cd ~; git commit";
        let folders = ["/blog", "/blog/a", "/b", "~"].map(|it| Some(PathBuf::from(it)));
        assert_eq!(call(command).unwrap().begun_in("/blog").folders, folders);
    }

    #[test]
    fn talk_of_commits_is_no_commit() {
        for command in [
            "git diff src/commit.rs",
            "git log --grep commit",
            "grep -r \"git commit\" docs",
            "git commit-tree HEAD^{tree}",
            "git commit --dry-run",
            "git revert -n HEAD",
            "git rebase main",
        ] {
            assert_eq!(call(command), None, "{command}");
        }
    }

    #[test]
    fn keeps_the_ids_that_git_printed() {
        let mut call = call("git commit --amend --no-edit").unwrap();
        let output = "lint ok\n[detached HEAD 1a2b3c4] One\n[main (root-commit) 00ff00ff] Two\n";
        call.record_output(Timestamp::UNIX_EPOCH, output, false);
        assert!(call.amends);
        assert_eq!(call.printed, ["1a2b3c4", "00ff00ff"]);
        assert_eq!(call.subjects, ["One", "Two"].map(fingerprint::subject));
    }
}
