//! Lays out text for a terminal of a given width. All text passes through `text::terminal` here.

use std::fmt::Write;

use anstyle::Style;

use crate::text;
use crate::ui::STRONG;

const MIN_WIDTH: usize = 30;
const MAX_WIDTH: usize = 110;
/// A space at which no line breaks.
const GLUE: &str = "\u{a0}";
const INDENT: &str = "  ";

pub struct Screen {
    width: usize,
    text: String,
}

/// A figure, set right, and the words that go with it.
pub struct Row {
    pub figure: String,
    pub style: Style,
    pub words: String,
    /// A quieter paragraph under the words.
    pub detail: Option<String>,
}

impl Row {
    pub fn new(figure: impl ToString, words: impl ToString) -> Self {
        Self {
            figure: figure.to_string(),
            style: Style::new(),
            words: words.to_string(),
            detail: None,
        }
    }
}

impl Screen {
    pub fn new(width: usize) -> Self {
        Self {
            width: width.clamp(MIN_WIDTH, MAX_WIDTH),
            text: String::new(),
        }
    }

    pub fn paragraph(&mut self, style: Style, words: &str) {
        self.wrap("", 0, style, words);
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// A title and its rows, or nothing if there are no rows.
    pub fn section(&mut self, title: &str, rows: impl IntoIterator<Item = Row>) {
        self.section_under(title, None, rows);
    }

    /// The same, with a sentence that leads the rows.
    pub fn section_under(
        &mut self,
        title: &str,
        lead: Option<String>,
        rows: impl IntoIterator<Item = Row>,
    ) {
        let rows: Vec<Row> = rows.into_iter().collect();
        let Some(column) = rows.iter().map(|row| row.figure.chars().count()).max() else {
            return;
        };
        self.gap();
        self.paragraph(STRONG, title);
        if let Some(lead) = lead {
            self.wrap(INDENT, INDENT.len(), Style::new(), &lead);
        }
        let hang = INDENT.len() + column + INDENT.len();
        for Row {
            figure,
            style,
            words,
            detail,
        } in rows
        {
            let lead = format!(
                "{INDENT}{style}{:>column$}{style:#}{INDENT}",
                text::terminal(&figure)
            );
            self.wrap(&lead, hang, Style::new(), &words);
            if let Some(detail) = detail {
                self.wrap(&" ".repeat(hang), hang, crate::ui::FAINT, &detail);
            }
        }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// `lead` fills the first `hang` columns of the first line; later lines leave them blank.
    fn wrap(&mut self, lead: &str, hang: usize, style: Style, words: &str) {
        let words = text::terminal(words);
        // A setting or a command in a `code span` is copied whole, so no line ends within it.
        let spans = Vec::from_iter(words.split('`'));
        let is_code = |index: usize| index % 2 == 1 && index + 1 < spans.len();
        let glue = |(index, span): (usize, &&str)| {
            span.replace(' ', if is_code(index) { GLUE } else { " " })
        };
        let words = Vec::from_iter(spans.iter().enumerate().map(glue)).join("`");
        let options = textwrap::Options::new(self.width.saturating_sub(hang).max(10))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .break_words(spans.len() < 3);
        let blank = " ".repeat(hang);
        for (index, line) in textwrap::wrap(&words, options).iter().enumerate() {
            let lead = if index == 0 { lead } else { &blank };
            // Wrapping can bring a workflow command to the start of a line.
            let line = line.replace(GLUE, " ");
            let _ = writeln!(self.text, "{lead}{style}{}{style:#}", text::terminal(&line));
        }
    }
}
