//! The shapes that a line can have when it opens an option.

use super::label::{Label, Mention, split_label};
use super::pattern;

/// In the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Heading,
    Paragraph,
    Numbered,
    Bullet,
    Row,
}

/// A line that looks like the start of an option.
#[derive(Debug, Clone)]
pub(super) struct Opening {
    pub line: usize,
    pub shape: Shape,
    pub label: Label,
    /// Where the text starts in the line, after any `###` or list marker.
    pub column: usize,
    /// Where the title starts, after any checkbox or emoji.
    pub title_column: usize,
    pub style: Style,
    /// Its form is not one of the usual ones, and counts only where those give no options.
    pub is_unusual: bool,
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
        let lead = pattern!(
            r"(?x) ^ (?<marker> [\ \t]* (?: (?: \#{2,5} | [-*+] | [0-9]{1,3}[.)] ) [\ \t\u{a0}]+ | \|\ * )? )
              (?<ornament> (?: \[[\ xX]\] | [^\x00-\x7f]+ ) \ + )?"
        )
        .captures(text)?;
        let marker = lead["marker"].trim();
        let rest = &text[lead[0].len()..];
        let words = rest.trim_start_matches('*');
        let shape = match marker.chars().next() {
            None => Shape::Paragraph,
            Some('#') => Shape::Heading,
            Some('|') => Shape::Row,
            Some('0'..='9') => Shape::Numbered,
            Some(_) => Shape::Bullet,
        };
        let usual = match shape {
            Shape::Paragraph if rest.starts_with("**") => {
                mention(words).or_else(|| bare_label(words))
            }
            Shape::Heading if marker == "##" => None,
            Shape::Heading | Shape::Bullet => mention(words),
            Shape::Numbered => numbered(marker, words),
            Shape::Paragraph | Shape::Row => None,
        };
        let (label, style) = usual.or_else(|| unusual(shape, words))?;
        Some(Self {
            line,
            shape,
            label,
            column: lead["marker"].len(),
            title_column: lead[0].len(),
            style,
            is_unusual: usual.is_none() || lead.name("ornament").is_some(),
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

/// `A.`, `A)` or `A:`.
fn bare_label(words: &str) -> Option<(Label, Style)> {
    let (label, after) = split_label(words)?;
    after.starts_with(['.', ')', ':']).then(|| bare(label))
}

fn bare(label: Label) -> (Label, Style) {
    match label {
        Label::Letter(_) => (label, Style::Bare),
        Label::Number(_) => (label, Style::BareNumber),
    }
}

/// With no bold or marker to show that it is a label, it must be set off from what follows.
fn unusual(shape: Shape, words: &str) -> Option<(Label, Style)> {
    let is_set_off = |after| pattern!(r"^\**(?:[:|]| +[|(—–-])").is_match(after);
    if let Some(leading) = Mention::leading(words) {
        let is_label = shape != Shape::Paragraph || is_set_off(&words[leading.span.end..]);
        return mention(words).filter(|_| is_label);
    }
    let (label, after) = split_label(words)?;
    bare_label(words).or_else(|| is_set_off(after).then(|| bare(label)))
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
