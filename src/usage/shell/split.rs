//! Splits a shell line into its simple commands. It runs and expands nothing, and accepts any text.

/// Substitutions nested deeper than this end the reading, so that no input overflows the stack.
const MAX_DEPTH: usize = 16;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// Without quotes or redirections. A substitution is left as a bare `$`.
    pub words: Vec<String>,
    /// It reads the output of the command before it.
    pub is_piped: bool,
    /// Its standard output goes to a file.
    pub is_redirected: bool,
    /// How many subshells hold it.
    pub depth: usize,
}

pub fn commands(line: &str) -> Vec<Command> {
    let mut splitter = Splitter {
        rest: line,
        here_documents: Vec::new(),
    };
    let mut commands = Vec::new();
    while !splitter.rest.is_empty() {
        splitter.list(0, &mut commands);
    }
    commands
}

struct Splitter<'a> {
    rest: &'a str,
    /// The words that end the here-documents which begin on the next line.
    here_documents: Vec<String>,
}

impl Splitter<'_> {
    /// Reads commands up to the end of the text, or of the bracket that is open.
    fn list(&mut self, depth: usize, commands: &mut Vec<Command>) {
        if depth > MAX_DEPTH {
            self.rest = "";
        }
        let mut is_piped = false;
        loop {
            let command = self.command(depth, is_piped);
            if !command.words.is_empty() {
                is_piped = false;
                commands.push(command);
            }
            match self.next() {
                None | Some(')') => return,
                Some('(') => self.list(depth + 1, commands),
                Some('|') => is_piped = !self.skip("|"),
                Some('\n') => self.skip_here_documents(),
                Some(_) => {}
            }
        }
    }

    fn command(&mut self, depth: usize, is_piped: bool) -> Command {
        let mut command = Command {
            is_piped,
            depth,
            ..Command::default()
        };
        loop {
            self.skip_blanks();
            if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            }
            if self.redirection(&mut command) {
                continue;
            }
            if self.rest.is_empty() || self.rest.starts_with([';', '&', '|', '(', ')', '\n']) {
                return command;
            }
            command.words.push(self.word(depth));
        }
    }

    /// False if none comes next.
    fn redirection(&mut self, command: &mut Command) -> bool {
        let stream = self.rest.strip_prefix(['0', '1', '2', '&']);
        let operator = stream.unwrap_or(self.rest);
        if !operator.starts_with(['<', '>']) {
            return false;
        }
        let is_stdout = operator.starts_with('>') && !self.rest.starts_with('2');
        let is_here_document = operator.starts_with("<<") && !operator.starts_with("<<<");
        self.rest = operator.trim_start_matches(['<', '>', '-']);
        let joins_streams = self.skip("&");
        self.skip_blanks();
        let target = self.word(command.depth);
        command.is_redirected |= is_stdout && !joins_streams;
        self.here_documents
            .extend(is_here_document.then_some(target));
        true
    }

    fn word(&mut self, depth: usize) -> String {
        let mut word = String::new();
        let mut is_quoted = false;
        while is_quoted || !self.rest.starts_with(ends_word) {
            match self.next() {
                None => break,
                Some('"') => is_quoted = !is_quoted,
                Some('\'') if !is_quoted => word.push_str(self.until('\'')),
                Some('`') => {
                    self.until('`');
                    word.push('$');
                }
                Some('$') if self.skip("(") => {
                    self.list(depth + 1, &mut Vec::new());
                    word.push('$');
                }
                // Before a letter it separates the folders of a Windows path.
                Some('\\') if !self.rest.starts_with(char::is_alphanumeric) => {
                    word.extend(self.next().filter(|&escaped| escaped != '\n'));
                }
                Some(other) => word.push(other),
            }
        }
        word
    }

    fn skip_here_documents(&mut self) {
        for end in std::mem::take(&mut self.here_documents) {
            while !self.rest.is_empty() && self.until('\n').trim() != end {}
        }
    }

    fn skip_blanks(&mut self) {
        while [" ", "\t", "\r", "\\\n"]
            .iter()
            .any(|blank| self.skip(blank))
        {}
    }

    fn skip(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn until(&mut self, end: char) -> &str {
        let (before, after) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = after;
        before
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }
}

fn ends_word(next: char) -> bool {
    " \t\r\n;&|()<>".contains(next)
}
