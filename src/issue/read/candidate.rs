//! One option: its title, and how far its description runs.

use std::ops::Range;

use super::document::sentences;
use super::patterns::{Opening, Shape};
use super::{Document, Label, pattern};

const TITLE_BYTES: usize = 100;

/// One option of an issue.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub label: Label,
    /// Markdown, on one line.
    pub title: String,
    /// The title, or its first sentence if the title is only a label.
    pub summary: String,
    /// From its label line to the end of its description.
    pub lines: Range<usize>,
    /// The last line of the paragraph or table that holds its label.
    pub paragraph_end: usize,
    /// A line belongs to the option if it starts with this.
    pub indent: String,
    /// The last line of its title.
    pub(super) title_end: usize,
}

impl Candidate {
    /// `limit` is the line of the next option, or the end of the section.
    pub(super) fn at(document: &Document, opening: &Opening, limit: usize) -> Self {
        let line = opening.line;
        let end = description_end(document, opening, limit);
        let last_wrapped = |end| {
            let wrapped = (line + 1..end).take_while(|next| document.continues_paragraph(*next));
            wrapped.last().unwrap_or(line)
        };
        let (label_end, paragraph_end) = match opening.shape {
            Shape::Heading => (line, line),
            Shape::Row => (line, last_wrapped(document.line_count())),
            _ => (last_wrapped(end), last_wrapped(end)),
        };

        let start = document.line_span(line).start + opening.title_column;
        let paragraph = &document.mask[start..document.line_span(label_end).end];
        let phrase = leading_phrase(paragraph);
        let title_length = match (opening.shape, paragraph.strip_prefix("**")) {
            (Shape::Heading, _) => paragraph.trim_end_matches([' ', '#']).len(),
            (Shape::Row, _) => paragraph
                .match_indices('|')
                .nth(1)
                .map_or(phrase, |(at, _)| at),
            (_, Some(bold)) => bold.find("**").map_or(phrase, |length| length + 2),
            (_, None) => phrase,
        };
        let excerpt = |length: usize| {
            let words = document.excerpt(start..start + length);
            let words = words.trim_end_matches([' ', '.', ',', ':', ';', '|']);
            match opening.shape {
                Shape::Row => words.replacen(" |", ":", 1),
                _ => words.to_owned(),
            }
        };
        let marker = &document.masked_line(line)[..opening.column];
        Self {
            label: opening.label,
            title: excerpt(title_length),
            summary: excerpt(title_length.max(phrase)),
            lines: line..end,
            paragraph_end,
            indent: match opening.shape {
                Shape::Heading | Shape::Row => marker.replace(marker.trim_start(), ""),
                _ => marker.replace(|c| c != '\t', " "),
            },
            title_end: document.line_at(start + title_length),
        }
    }
}

fn description_end(document: &Document, opening: &Opening, limit: usize) -> usize {
    let line = opening.line;
    let indent = |line| document.line(line).len() - document.line(line).trim_start().len();
    let recommends = |later: &usize| {
        pattern!(r"(?i)^[\s>*-]*(?:we )?recommend").is_match(document.masked_line(*later))
    };
    let next_heading = document.next_heading(line, usize::MAX).min(limit);
    let end = match opening.shape {
        Shape::Heading => {
            let depth = document.masked_line(line)[..opening.column].trim().len();
            return document.next_heading(line, depth).min(limit);
        }
        Shape::Row => return line + 1,
        Shape::Paragraph => (line + 1..next_heading).find(recommends),
        Shape::Numbered => {
            let items = &document.numbered_items;
            let found = items.binary_search_by_key(&line, |item| item.lines.start);
            found.ok().map(|index| items[index].lines.end.min(limit))
        }
        Shape::Bullet => (line + 1..next_heading).find(|later| {
            let is_bullet = pattern!(r"^\s*[-*+]\s").is_match(document.masked_line(*later));
            indent(*later) <= indent(line) && (is_bullet || recommends(later))
        }),
    };
    end.unwrap_or(next_heading)
}

/// The length of the first sentence of a masked paragraph, cut at a space if it is long.
fn leading_phrase(paragraph: &str) -> usize {
    // The full stop of "**A.**" or "Option A." ends no sentence.
    const LONGEST_LABEL: usize = "**Option A.** ".len();
    let mut ends = sentences(paragraph).map(|sentence| sentence.end);
    let end = ends
        .find(|end| *end > LONGEST_LABEL)
        .unwrap_or(paragraph.len());
    let mut spaces = paragraph[..end].match_indices(' ').map(|(at, _)| at);
    spaces.find(|at| *at >= TITLE_BYTES).unwrap_or(end)
}
