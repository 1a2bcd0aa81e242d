//! Tells what a shell line prints: which files it reads out, and which commands it runs.

mod programs;
mod split;
#[cfg(test)]
mod tests;

pub use self::programs::is_well_known;
use self::split::Command;
use super::{SourceId, SourceKind, join_path};

/// The weight of an output whose length the line does not limit.
const USUAL_LINES: u32 = 100;
/// A line that prints more things than this is booked to the first of them.
const MAX_OUTPUTS: usize = 32;
/// How often a shell may start another, as in `bash -c`.
const MAX_SHELLS: usize = 3;

/// What comes before the real program, with the subcommand that makes it so.
const WRAPPERS: [&str; 37] = [
    "!",
    "{",
    "do",
    "elif",
    "else",
    "if",
    "then",
    "until",
    "while",
    "bundle exec",
    "bunx",
    "command",
    "corepack",
    "direnv exec",
    "doas",
    "env",
    "exec",
    "fnm exec",
    "mise exec",
    "mise x",
    "nice",
    "nohup",
    "npx",
    "pipenv run",
    "pnpm dlx",
    "pnpm exec",
    "poetry run",
    "python -m",
    "rtk",
    "stdbuf",
    "sudo",
    "time",
    "timeout",
    "uv run",
    "uvx",
    "xvfb-run",
    "yarn dlx",
];

/// These print next to nothing, so they share in a result only if nothing else does.
const QUIET: [&str; 30] = [
    ".",
    ":",
    "[",
    "[[",
    "}",
    "chmod",
    "cp",
    "done",
    "echo",
    "esac",
    "exit",
    "export",
    "fi",
    "git add",
    "kill",
    "mkdir",
    "mv",
    "popd",
    "printf",
    "pwd",
    "read",
    "rm",
    "set",
    "sleep",
    "source",
    "test",
    "touch",
    "true",
    "unset",
    "Write-Host",
];

/// One of the things that a line prints.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub source: SourceId,
    /// The most lines that it is asked for. A result is shared by these, as it does not say where
    /// one command's output ends.
    pub lines: u32,
}

/// `folder` is where the line begins to run.
pub fn outputs(line: &str, folder: &str) -> Vec<Output> {
    let mut shell = Shell::default();
    shell.run(line, folder, 0);
    if shell.outputs.is_empty() {
        let source = shell.quiet.unwrap_or(SourceKind::Command.rest());
        shell.outputs.push(Output { source, lines: 1 });
    }
    shell.outputs.truncate(MAX_OUTPUTS);
    shell.outputs
}

#[derive(Default)]
struct Shell {
    outputs: Vec<Output>,
    /// The first quiet command.
    quiet: Option<SourceId>,
    /// The variable of the latest `for`, and its values.
    loop_values: Option<(String, Vec<String>)>,
}

impl Shell {
    fn run(&mut self, line: &str, folder: &str, shells: usize) {
        // The working folder of the shell, and of each open subshell.
        let mut folders = vec![folder.to_owned()];
        for pipeline in split::commands(line).chunk_by(|_, next| next.is_piped) {
            let depth = pipeline[0].depth;
            folders.resize(depth + 1, folders[folders.len() - 1].clone());
            let folder = &mut folders[depth];
            let Some((program, arguments)) = unwrapped(&pipeline[0].words) else {
                continue;
            };
            match (program, arguments) {
                ("cd" | "pushd" | "Set-Location", [.., target]) => {
                    *folder = join_path(folder, target);
                }
                ("for", [variable, _, values @ ..]) => {
                    self.loop_values = Some((variable.clone(), values.to_vec()));
                }
                ("bash" | "sh" | "zsh", [flag, inner, ..])
                    if flag.starts_with('-') && flag.ends_with('c') && shells < MAX_SHELLS =>
                {
                    self.run(inner, folder, shells + 1);
                }
                _ => self.pipeline(pipeline, folder),
            }
        }
    }

    /// A pipeline prints what its first command gave, however the later ones filter it.
    fn pipeline(&mut self, pipeline: &[Command], folder: &str) {
        let commands = || pipeline.iter().filter_map(|it| unwrapped(&it.words));
        let limits = commands().filter_map(|(program, arguments)| line_limit(program, arguments));
        let lines = limits.min().unwrap_or(USUAL_LINES).max(1);
        let is_redirected = pipeline.iter().any(|command| command.is_redirected);
        for (program, arguments) in commands() {
            let source = SourceKind::Command.named(programs::name(program, arguments));
            if is_redirected || QUIET.contains(&&*source.name) {
                self.quiet.get_or_insert(source);
                continue;
            }
            let files = files_read(program, arguments).into_iter();
            let files = files.flat_map(|word| self.expand(word));
            let mut sources = Vec::from_iter(files.map(|word| file(folder, &word)));
            if sources.is_empty() {
                sources.push(source);
            }
            let output = |source| Output { source, lines };
            return self.outputs.extend(sources.into_iter().map(output));
        }
    }

    fn expand(&self, word: &str) -> Vec<String> {
        match &self.loop_values {
            Some((variable, values)) if word.contains('$') => {
                let word = word.replace(['{', '}'], "");
                let put = |value: &String| word.replace(&format!("${variable}"), value);
                values.iter().take(MAX_OUTPUTS).map(put).collect()
            }
            _ => vec![word.to_owned()],
        }
    }
}

fn file(folder: &str, word: &str) -> SourceId {
    match join_path(folder, word) {
        path if path.contains(['$', '*', '?', '{']) => SourceKind::File.rest(),
        path => SourceKind::File.named(path),
    }
}

/// The program that does the work, without its folder, and its arguments.
fn unwrapped(mut words: &[String]) -> Option<(&str, &[String])> {
    loop {
        words = &words[words.iter().take_while(|word| word.contains('=')).count()..];
        let (path, arguments) = words.split_first()?;
        let program = match path.rsplit(['/', '\\']).next()?.trim_end_matches(".exe") {
            name if name.starts_with("python3") => "python",
            "pip3" => "pip",
            name => name,
        };
        let wraps = |wrapper: &&str| match wrapper.strip_prefix(program) {
            Some("") => Some(arguments),
            Some(subcommand) => {
                let (first, rest) = arguments.split_first()?;
                (subcommand.strip_prefix(' ')? == first).then_some(rest)
            }
            None => None,
        };
        words = match WRAPPERS.iter().find_map(wraps) {
            Some(rest) => wrapped(program, rest),
            // A script that is run by a shell is known by its own name.
            None if matches!(program, "bash" | "sh") && is_operand(arguments.first()) => arguments,
            None => return Some((program, arguments)),
        };
        if words.is_empty() {
            return Some((program, arguments));
        }
    }
}

/// Skips a wrapper's own options, settings and durations.
fn wrapped<'a>(wrapper: &str, words: &'a [String]) -> &'a [String] {
    let dashes = words.iter().position(|word| word == "--");
    if let Some(dashes) = dashes.filter(|_| matches!(wrapper, "mise" | "fnm")) {
        return &words[dashes + 1..];
    }
    let mut start = 0;
    while let Some(word) = words.get(start) {
        start += match word.as_str() {
            "-u" | "-s" | "-p" | "--with" | "--project" | "--directory" | "--python" => 2,
            word if word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => 1,
            _ => break,
        };
    }
    words.get(start..).unwrap_or_default()
}

fn is_operand(word: Option<&String>) -> bool {
    word.is_some_and(|word| !word.is_empty() && !word.starts_with(['-', '+']))
}

/// The files that a command prints, whole or in part.
fn files_read<'a>(program: &str, arguments: &'a [String]) -> Vec<&'a str> {
    let has = |prefixes: [&str; 2]| {
        let mut words = arguments.iter();
        words.any(|word| prefixes.iter().any(|prefix| word.starts_with(prefix)))
    };
    let (flags_with_values, scripts): (&[&str], usize) = match program {
        "cat" | "less" | "more" | "tac" => (&[], 0),
        "head" | "tail" => (&["-n", "-c"], 0),
        "nl" => (&["-b", "-n", "-s", "-v", "-w"], 0),
        "bat" => (&["-l", "-r", "--line-range", "--style"], 0),
        "Get-Content" => (&["-Encoding", "-First", "-Head", "-Tail", "-TotalCount"], 0),
        "sed" if has(["-i", "--in-place"]) => return Vec::new(),
        "sed" => (&["-e", "-f"], usize::from(!has(["-e", "-f"]))),
        "awk" => (&["-F", "-v"], 1),
        _ => return Vec::new(),
    };
    let is_value = |index: usize| index > 0 && flags_with_values.contains(&&*arguments[index - 1]);
    let words = arguments.iter().enumerate();
    let operands = words.filter(|&(index, word)| is_operand(Some(word)) && !is_value(index));
    operands.skip(scripts).map(|(_, word)| &**word).collect()
}

fn line_limit(program: &str, arguments: &[String]) -> Option<u32> {
    let mut words = arguments.iter();
    match program {
        "head" | "tail" if !words.clone().any(|word| word == "-c" || word.contains('+')) => {
            let count = |word: &String| word.trim_start_matches(['-', 'n']).parse().ok();
            Some(words.find_map(count).unwrap_or(10))
        }
        "sed" => words.find_map(|script| {
            let lines = |range: &str| {
                let (first, last) = range.trim().strip_suffix('p')?.split_once(',')?;
                last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)
            };
            let mut ranges = script.split(';').map(lines);
            ranges.try_fold(0, |sum: u32, lines| sum.checked_add(lines?)?.checked_add(1))
        }),
        "wc" => Some(1),
        _ => None,
    }
}
