//! An issue as lines, headings and list items, all with their byte offsets.
//!
//! The markdown parser says what is code and what is structure. Patterns then run on a *mask*: a
//! copy of the same length in which all that they must not see is painted over, so an offset in
//! the mask is an offset in the file.

mod masking;

use std::ops::Range;

use super::{FrontMatter, pattern};
use crate::text;

// The mask holds one of these in place of each byte.
const HIDDEN: u8 = b' ';
const CODE: u8 = b'`';
const STRUCK: u8 = b'~';
const EMPHASIS: u8 = b'*';

/// Lines count from 0.
#[derive(Debug)]
pub struct Document<'a> {
    pub text: &'a str,
    pub front_matter: Option<FrontMatter<'a>>,
    /// The line end that most lines have.
    pub newline: &'static str,
    pub(super) mask: String,
    pub(super) headings: Vec<Heading>,
    pub(super) numbered_items: Vec<NumberedItem>,
    lines: Vec<Range<usize>>,
    opens_block: Vec<bool>,
    code_spans: Vec<Range<usize>>,
    has_rationale: bool,
}

#[derive(Debug)]
pub(super) struct Heading {
    pub line: usize,
    pub depth: usize,
}

#[derive(Debug)]
pub(super) struct NumberedItem {
    pub lines: Range<usize>,
    pub is_nested: bool,
}

/// A `##` heading and all below it. The text above the first is a section with no name.
#[derive(Debug, Clone)]
pub struct Section {
    name: String,
    pub lines: Range<usize>,
}

impl Section {
    pub fn is(&self, lowercase_name: &str) -> bool {
        self.name.starts_with(lowercase_name)
    }

    pub(super) fn is_preamble(&self) -> bool {
        self.name.is_empty()
    }
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Self {
        let lines = split_lines(text);
        let mut document = Self {
            text,
            front_matter: FrontMatter::find(text, &lines),
            newline: commonest_newline(text, &lines),
            mask: text.to_owned(),
            headings: Vec::new(),
            numbered_items: Vec::new(),
            opens_block: vec![false; lines.len()],
            lines,
            code_spans: Vec::new(),
            has_rationale: false,
        };
        document.read_markdown();
        document.hide_rationales();
        document
    }

    pub fn flag(&self) -> Option<bool> {
        self.front_matter.as_ref()?.flag()
    }

    pub fn title(&self) -> Option<&'a str> {
        let heading = self.headings.iter().find(|heading| heading.depth == 1);
        let heading = heading.map(|heading| self.line(heading.line).trim_matches([' ', '#']));
        heading.or_else(|| self.front_matter.as_ref()?.get("title"))
    }

    /// Whether it holds a rationale or a callout.
    pub fn is_decided(&self) -> bool {
        let mut callouts =
            pattern!(r"(?imR)^[ \t]*>[ \t]*\*\*Selected(.*)$").captures_iter(&self.mask);
        self.has_rationale || callouts.any(|callout| !is_placeholder(&callout[1]))
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Without its line end.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        self.lines[line].clone()
    }

    /// `lines` must not be empty.
    pub fn span(&self, lines: &Range<usize>) -> Range<usize> {
        self.lines[lines.start].start..self.lines[lines.end - 1].end
    }

    pub fn line(&self, line: usize) -> &'a str {
        &self.text[self.line_span(line)]
    }

    pub fn masked_line(&self, line: usize) -> &str {
        &self.mask[self.line_span(line)]
    }

    pub fn line_at(&self, offset: usize) -> usize {
        let later = self.lines.partition_point(|line| line.start <= offset);
        later.saturating_sub(1)
    }

    /// Past the end of the file, every line is blank.
    pub fn is_blank(&self, line: usize) -> bool {
        line >= self.lines.len() || self.line(line).trim().is_empty()
    }

    /// Whether a line carries on the paragraph above it.
    pub fn continues_paragraph(&self, line: usize) -> bool {
        let follows_text = line > 0 && !self.is_blank(line - 1);
        follows_text && !self.is_blank(line) && !self.opens_block[line]
    }

    /// The words of `span`, less code, struck-out text and emphasis marks.
    pub fn prose(&self, span: Range<usize>) -> String {
        self.mask[span].replace([CODE, STRUCK, EMPHASIS].map(char::from), "")
    }

    /// The markdown of `span` on one line, less emphasis marks, whose pairs it may split.
    pub fn excerpt(&self, span: Range<usize>) -> String {
        let mask = self.mask[span.clone()].as_bytes();
        let kept = self.text[span]
            .char_indices()
            .filter(|(at, _)| mask[*at] != EMPHASIS);
        let kept: String = kept.map(|(_, character)| character).collect();
        kept.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The text of each inline code span in `span`.
    pub fn code_in(&self, span: Range<usize>) -> impl Iterator<Item = &'a str> {
        let first = self
            .code_spans
            .partition_point(|code| code.start < span.start);
        self.code_spans[first..]
            .iter()
            .take_while(move |code| code.end <= span.end)
            .filter(|code| self.mask.as_bytes()[code.start] == CODE)
            .map(|code| self.text[code.clone()].trim_matches('`').trim())
    }

    /// In file order.
    pub fn sections(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        let mut name = String::new();
        let mut start = 0;
        for heading in self.headings.iter().filter(|heading| heading.depth == 2) {
            let lines = start..heading.line;
            sections.push(Section { name, lines });
            (name, start) = (self.heading_name(heading), heading.line);
        }
        let lines = start..self.lines.len();
        sections.push(Section { name, lines });
        sections.retain(|section| !section.lines.is_empty());
        sections
    }

    /// The first line after `line` that holds a heading of `depth` or shallower, or the file's end.
    pub(super) fn next_heading(&self, line: usize, depth: usize) -> usize {
        let later = self
            .headings
            .partition_point(|heading| heading.line <= line);
        let next = self.headings[later..]
            .iter()
            .find(|heading| heading.depth <= depth);
        next.map_or(self.lines.len(), |heading| heading.line)
    }

    fn heading_name(&self, heading: &Heading) -> String {
        let line = self.masked_line(heading.line);
        line.trim_start_matches(|c: char| !c.is_alphabetic())
            .to_lowercase()
    }
}

/// There is always a last line, which is empty if the text ends with a line end.
fn split_lines(text: &str) -> Vec<Range<usize>> {
    let mut start = text.len() - text::strip_bom(text).len();
    let mut lines = Vec::new();
    while let Some(length) = memchr::memchr2(b'\r', b'\n', &text.as_bytes()[start..]) {
        let end = start + length;
        lines.push(start..end);
        start = end
            + if text[end..].starts_with("\r\n") {
                2
            } else {
                1
            };
    }
    lines.push(start..text.len());
    lines
}

fn commonest_newline(text: &str, lines: &[Range<usize>]) -> &'static str {
    let ends = || {
        lines
            .windows(2)
            .map(|pair| &text[pair[0].end..pair[1].start])
    };
    let uses = |newline: &&str| ends().filter(|end| end == newline).count();
    ["\r", "\r\n", "\n"]
        .into_iter()
        .max_by_key(uses)
        .unwrap_or("\n")
}

/// The sentences of `text`: each ends at a full stop or semicolon that has a space after it.
pub(super) fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    let stops = pattern!(r"(?i)(?-u:\b)(?:e\.g|i\.e|vs)\.\s|[.;?!]\**\s").find_iter(text);
    let ends = stops.filter(|stop| !stop.as_str().starts_with(char::is_alphabetic));
    let mut start = 0;
    ends.map(|stop| stop.end())
        .chain([text.len()])
        .map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Whether a template's slot still waits for its text: past any captions it is empty, is a prompt
/// in brackets, or says that there is nothing yet.
fn is_placeholder(text: &str) -> bool {
    pattern!(
        r"(?ix)
        ^ (?: [\s*>-]* (?:selected|option|approach|decision|status|reasoning|rationale)? [\s*]* : )*
        (?: [\s*]* (?: \[ [^\]]* \] | < [^>]* > | \{ [^}]* \}+ ) [\s*.]* $
          | [[:punct:][:space:]—…--`]*
            (?: (?:n/a|none)? [[:punct:][:space:]--`]* $
              | (?: tbd | todo | pending | undecided | awaiting | to\ be | no\ decision
                  | no(?:t|ne|thing)\ (?:yet|decided|chosen|selected) ) (?-u:\b) ) )"
    )
    .is_match(text)
}

/// Whether `text` says that some choice is still to be made.
pub(super) fn leaves_choice_open(text: &str) -> bool {
    pattern!(
        r"(?i-u)\b(?:undecided|unclear|not (?:yet )?decided|needs? to (?:decide|choose)|(?:decide|choose) (?:between|whether|which))\b|^ *\|[ *]*(?:choice|option|approach|alternative)[ *]*\|"
    )
    .is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mask_keeps_offsets_and_hides_what_is_not_prose() {
        let text = "\u{feff}é `né` ~~b~~ __c__ <!-- d -->\r\n\r\n~~~\r\né\r\n~~~\r\nf";
        let document = Document::parse(text);
        assert_eq!(document.mask.len(), text.len());
        let words = document.prose(0..text.len());
        assert_eq!(
            words.split_whitespace().collect::<Vec<_>>(),
            ["é", "c", "f"]
        );
        assert_eq!(document.code_in(0..text.len()).collect::<Vec<_>>(), ["né"]);
    }

    #[test]
    fn a_rule_under_a_line_starts_no_section() {
        assert_eq!(
            Document::parse("## One\ntext\n---\nmore\n")
                .sections()
                .len(),
            1
        );
    }

    #[test]
    fn only_a_rationale_with_text_or_a_callout_is_a_decision() {
        for (text, decided) in [
            ("### Decision rationale\n\nA is cheaper.\n", true),
            ("  > **Selected:** A\n", true),
            (
                "### Decision Rationale\n\n<!-- fill in -->\n\n## Next\nx\n",
                false,
            ),
            ("## Decision Rationale\n\n_TBD_\n", false),
            ("## Decision Rationale\n\nNot yet decided.\n", false),
            ("## Decision Rationale\n\n_Pending a review._\n", false),
            ("## Decision Rationale\n\n[Say why]\n", false),
            (
                "## Decision Rationale\n\n**Selected**:\n**Reasoning**: TBD\n",
                false,
            ),
            (
                "## Decision Rationale\n\nNone of the others scales.\n",
                true,
            ),
            ("## Decision Rationale\n\n**Selected**:\n[A](a.md)\n", true),
            ("> **Selected option:** _none yet_\n", false),
            ("> **Selected:** `poll`\n", true),
            (
                "```\n> **Selected:** A\n### Decision Rationale\nA\n```\n",
                false,
            ),
        ] {
            assert_eq!(Document::parse(text).is_decided(), decided, "{text}");
        }
    }
}
