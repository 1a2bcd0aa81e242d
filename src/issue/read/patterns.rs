//! The four shapes that a line can have when it opens an option.

use super::label::{Label, Mention, split_label};
use super::pattern;

/// In the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Heading,
    Bold,
    Numbered,
    Bullet,
}

/// A line that looks like the start of an option.
#[derive(Debug, Clone)]
pub(super) struct Opening {
    pub line: usize,
    pub shape: Shape,
    pub label: Label,
    /// Where the text starts in the line, after any `###` or list marker.
    pub column: usize,
    pub style: Style,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// `Option A: ...`
    Named,
    /// `Option A would ...`, which more often discusses an option than opens one.
    Remark,
    /// `(a)`, `**A.**`, or a numbered item about an approach.
    Bare,
    /// `**1.**` or `(1)`, which more often opens a step.
    BareNumber,
    /// `1.`, which opens an option only in a list that is said to hold options.
    PlainNumber,
}

impl Opening {
    /// `text` is the masked line.
    pub fn read(line: usize, text: &str) -> Option<Self> {
        let marker =
            pattern!(r"^[ \t]*(?:(?:#{3,5}|[-*+]|[0-9]{1,3}[.)])[ \t\u{a0}]+)?").find(text)?;
        let rest = &text[marker.end()..];
        let words = rest.trim_start_matches('*');
        let marker_text = marker.as_str().trim();
        let (shape, (label, style)) = match marker_text.chars().next() {
            None if rest.starts_with("**") => {
                (Shape::Bold, mention(words).or_else(|| bold_label(words))?)
            }
            None => return None,
            Some('#') => (Shape::Heading, mention(words)?),
            Some('0'..='9') => (Shape::Numbered, numbered(marker_text, words)?),
            Some(_) => (Shape::Bullet, mention(words)?),
        };
        Some(Self {
            line,
            shape,
            label,
            column: marker.end(),
            style,
        })
    }

    pub fn has_noun(&self) -> bool {
        matches!(self.style, Style::Named | Style::Remark)
    }
}

fn mention(words: &str) -> Option<(Label, Style)> {
    let mention = Mention::leading(words)?;
    let runs_on = pattern!(r"^(?:\** +[a-z]|['’]s)").is_match(&words[mention.span.end..]);
    let style = match (mention.has_noun, runs_on) {
        (true, false) => Style::Named,
        (true, true) => Style::Remark,
        (false, _) if mention.label.is_number() => Style::BareNumber,
        (false, _) => Style::Bare,
    };
    Some((mention.label, style))
}

fn bold_label(words: &str) -> Option<(Label, Style)> {
    let (label, after) = split_label(words)?;
    let style = if label.is_number() {
        Style::BareNumber
    } else {
        Style::Bare
    };
    after.starts_with(['.', ')', ':']).then_some((label, style))
}

fn numbered(marker: &str, words: &str) -> Option<(Label, Style)> {
    if let Some(named @ (_, Style::Named | Style::Remark)) = mention(words) {
        return Some(named);
    }
    let is_approach = pattern!(r"^[A-Z][^.]*(?-u:\b)(?i:approach)(?-u:\b)").is_match(words);
    let style = if is_approach {
        Style::Bare
    } else {
        Style::PlainNumber
    };
    Some((Label::parse(marker.trim_end_matches(['.', ')']))?, style))
}
