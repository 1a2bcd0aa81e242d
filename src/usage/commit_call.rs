//! A session's own `git commit`, as far as its shell command and output show it.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::fingerprint;

/// `git commit`, with any of git's own options between, and not inside a word or a quotation.
static INVOCATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?:^|[ \t\n;&|(/]|-l?c ["'])git(?:\.exe)?"#,
        r#"(?: +(?:-[Cc] +(?:"[^"]*"|'[^']*'|[^ \n"'])+|--[a-z][^ \n]*))*"#,
        r#" +commit(?:$|[ \t\n;&|)])"#,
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

/// What git prints for a new commit: `[main (root-commit) 1a2b3c4] Subject`.
static ANNOUNCEMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(?:^|\\n|")\[[^\[\]\n]+ ([0-9a-f]{7,64})\] ([^\n]*)"#));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("tests compile every pattern")
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitCall {
    pub time: Timestamp,
    /// When the result arrived. `None` while the command runs, as it does during `post-commit`.
    pub finished: Option<Timestamp>,
    /// The command failed, though perhaps only after it had committed.
    pub failed: bool,
    pub amends: bool,
    /// `fingerprint::subject` of each subject in the command or its output.
    pub subjects: Vec<u64>,
    /// The abbreviated ids that git printed. They may be another repository's.
    pub printed: Vec<String>,
}

impl CommitCall {
    /// `None` unless the shell command makes a commit.
    pub fn from_command(time: Timestamp, command: &str) -> Option<Self> {
        if !command.contains("commit") {
            return None;
        }
        let mut call = Self {
            time,
            finished: None,
            failed: false,
            amends: false,
            subjects: Vec::new(),
            printed: Vec::new(),
        };
        let mut commits = false;
        for arguments in INVOCATION.split(command).skip(1) {
            let first_line = arguments.lines().next().unwrap_or_default();
            let has = |flag| first_line.split(' ').any(|word| word == flag);
            if has("--dry-run") || has("--help") {
                continue;
            }
            commits = true;
            call.amends |= has("--amend");
            let subject = SUBJECT.captures(arguments);
            if let Some(subject) = subject.and_then(|found| found.iter().skip(1).flatten().next()) {
                call.note_subject(subject.as_str());
            }
        }
        commits.then_some(call)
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
    fn talk_of_commits_is_no_commit() {
        for command in [
            "git diff src/commit.rs",
            "git log --grep commit",
            "grep -r \"git commit\" docs",
            "git commit-tree HEAD^{tree}",
            "git commit --dry-run",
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
