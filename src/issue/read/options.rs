//! Finds the competing options: the first run of labels A, B, ... or 1, 2, ... in one shape.

mod others;

use std::collections::BTreeMap;
use std::ops::Range;

use super::label::Mention;
use super::patterns::{Opening, Shape, Style};
use super::{Candidate, Document, Label, Section, pattern};

/// Where options usually are, in the order in which they are searched.
const USUAL_SECTIONS: [&str; 3] = [
    "proposed solution",
    "codebase research findings",
    "implementation status",
];
const SHAPES: [Shape; 5] = [
    Shape::Heading,
    Shape::Paragraph,
    Shape::Numbered,
    Shape::Bullet,
    Shape::Row,
];

/// Why the options that were found may not be the whole choice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    SecondDecision { line: usize },
    UnreadOption { line: usize },
}

#[derive(Debug, Default)]
pub struct Reading {
    pub options: Vec<Candidate>,
    /// The lines of the section that holds them.
    pub section: Range<usize>,
    /// They are bullets, which their author may not have meant as an open choice.
    pub is_informal: bool,
    pub doubt: Option<Doubt>,
    /// There are no options, yet the text speaks of some.
    pub hints_at_options: bool,
    /// The sections whose options are those of another decision.
    pub(super) other_decisions: Vec<Range<usize>>,
    /// Every line that opens with an option's name, as in `Option C: ...`.
    pub(super) named_lines: BTreeMap<usize, Label>,
}

impl Reading {
    pub fn of(document: &Document) -> Self {
        let mut sections = document.sections();
        sections.sort_by_key(|section| (usual_rank(section), section.is_preamble()));
        let openings = |section: &Section| {
            let lines = section.lines.clone();
            lines
                .filter_map(|line| Opening::read(line, document.masked_line(line)))
                .collect()
        };
        let finder = Finder {
            document,
            sections: sections
                .iter()
                .map(|section| (section, openings(section)))
                .collect(),
        };
        let is_usual = |it: &Opening| {
            !it.is_unusual && !matches!(it.style, Style::BareNumber | Style::PlainNumber)
        };
        let mut reading = (finder.first_run(is_usual))
            .or_else(|| finder.run_of_sections())
            .or_else(|| finder.first_run(|it| it.style == Style::Named))
            .or_else(|| finder.first_run(|it| !it.is_unusual && it.style == Style::BareNumber))
            .or_else(|| finder.vouched_list())
            .or_else(|| finder.single_option())
            .unwrap_or_else(|| finder.no_options());
        let named = finder.openings().filter(|it| it.style == Style::Named);
        reading.named_lines = named.map(|it| (it.line, it.label)).collect();
        reading
    }

    pub fn labels(&self) -> Vec<Label> {
        self.options.iter().map(|option| option.label).collect()
    }

    pub fn each_of(&self, labels: &[Label]) -> impl Iterator<Item = &Candidate> {
        self.options
            .iter()
            .filter(|option| labels.contains(&option.label))
    }
}

fn usual_rank(section: &Section) -> usize {
    let rank = USUAL_SECTIONS.iter().position(|name| section.is(name));
    rank.unwrap_or(USUAL_SECTIONS.len())
}

struct Finder<'a> {
    document: &'a Document<'a>,
    /// In the order of search.
    sections: Vec<(&'a Section, Vec<Opening>)>,
}

impl Finder<'_> {
    fn openings(&self) -> impl Iterator<Item = &Opening> {
        self.sections.iter().flat_map(|(_, openings)| openings)
    }

    fn first_run(&self, admits: impl Fn(&Opening) -> bool) -> Option<Reading> {
        self.sections.iter().find_map(|(section, openings)| {
            SHAPES.into_iter().find_map(|shape| {
                let mut runs = runs(openings.iter().filter(|it| it.shape == shape && admits(it)));
                runs.retain(|run| !is_part_of_steps(run, openings));
                // Remarks on each option in turn are not another decision.
                let is_commentary = |run: &Run| run.iter().all(|it| it.style == Style::Remark);
                if !runs.iter().all(is_commentary) {
                    runs.retain(|run| !is_commentary(run));
                }
                self.reading_of_first(&section.lines, &runs)
            })
        })
    }

    /// Options that are each a section: `## Option A`.
    fn run_of_sections(&self) -> Option<Reading> {
        let mut headings: Vec<_> = (self.sections.iter())
            .filter_map(|(section, openings)| {
                openings.first().filter(|it| it.line == section.lines.start)
            })
            .filter(|it| it.shape == Shape::Heading && it.has_noun())
            .collect();
        headings.sort_by_key(|it| it.line);
        let runs = runs(headings.into_iter());
        let first = runs.first()?.first()?;
        let last = runs.first()?.last()?;
        let lines = first.line..self.document.next_heading(last.line, 2);
        self.reading_of_first(&lines, &runs)
    }

    /// Items with only a number or a letter are steps or parts, unless their author treats them as
    /// options: by announcing a choice, and by recommending one or calling it `Option 2`. For
    /// letters, one of those signs is enough.
    fn vouched_list(&self) -> Option<Reading> {
        let named: Vec<_> = self.named().map(Label::is_number).collect();
        let names_number = named.contains(&true);
        let names_letter = named.contains(&false);
        let mark = pattern!(r"(?i)\(\**(?:recommended|preferred)");
        self.sections.iter().find_map(|(section, openings)| {
            let is_vouched = |list: &Run| {
                let is_announced = self.is_announced(section, list[0]);
                let is_marked =
                    (list.iter()).any(|it| mark.is_match(self.document.masked_line(it.line)));
                match list[0].label {
                    Label::Number(_) => is_announced && (is_marked || names_number),
                    Label::Letter(_) => is_announced || is_marked || names_letter,
                }
            };
            SHAPES.into_iter().find_map(|shape| {
                let mut lists = lists(openings, shape);
                lists.retain(is_vouched);
                self.reading_of_first(&section.lines, &lists)
            })
        })
    }

    fn single_option(&self) -> Option<Reading> {
        let mut named = (self.sections.iter())
            .filter(|(section, _)| usual_rank(section) < USUAL_SECTIONS.len())
            .flat_map(|(section, openings)| openings.iter().map(move |it| (*section, it)))
            .filter(|(_, opening)| opening.has_noun() && !opening.is_unusual);
        let (section, only) = named.next()?;
        let line = (named.next().map(|(_, again)| again.line))
            .or_else(|| self.sign_of_rival(section, only));
        let doubt = line.map(|line| Doubt::UnreadOption { line });
        Some(self.reading(&section.lines, &[only], doubt))
    }

    fn no_options(&self) -> Reading {
        let has_announced_list = |(section, openings): &(&Section, Vec<Opening>)| {
            let mut lists = SHAPES.into_iter().flat_map(|shape| lists(openings, shape));
            lists.any(|list| self.is_announced(section, list[0]))
        };
        Reading {
            hints_at_options: self.named().any(|label| !label.is_first())
                || self.sections.iter().any(has_announced_list),
            ..Reading::default()
        }
    }

    /// Each label that the text calls an option.
    fn named(&self) -> impl Iterator<Item = Label> {
        let mentions = Mention::all(&self.document.mask).into_iter();
        mentions.filter(|it| it.has_noun).map(|it| it.label)
    }

    /// Whether a choice is announced by the line above a list, a table's header, or the section
    /// that holds a list of headings.
    fn is_announced(&self, section: &Section, first: &Opening) -> bool {
        let choice = pattern!(
            r"(?i-u)\b(?:options|approaches|alternatives|viable|one of|(?:pick|choose) (?:one|between))\b|\|[ *]*(?:option|approach|alternative)[ *]*\|"
        );
        let text = |line| self.document.masked_line(line);
        let lead = (0..first.line).rfind(|line| text(*line).contains(char::is_alphanumeric));
        let heading = (first.shape == Shape::Heading).then_some(section.lines.start);
        lead.into_iter()
            .chain(heading)
            .any(|line| choice.is_match(text(line)))
    }

    fn reading_of_first(&self, section: &Range<usize>, runs: &[Run]) -> Option<Reading> {
        let first = runs.first()?;
        let second = (runs.get(1).map(|run| run[0].line))
            .or_else(|| self.second_numbered_decision(first[0].shape));
        let doubt = second.map(|line| Doubt::SecondDecision { line });
        let mut reading = self.reading(section, first, doubt);
        reading.other_decisions = self.other_decisions(&reading, first[0].shape);
        Some(reading)
    }

    fn reading(&self, section: &Range<usize>, run: &[&Opening], doubt: Option<Doubt>) -> Reading {
        Reading {
            options: self.candidates(section, run),
            section: section.clone(),
            is_informal: run[0].shape == Shape::Bullet,
            doubt,
            ..Reading::default()
        }
    }

    fn candidates(&self, section: &Range<usize>, run: &[&Opening]) -> Vec<Candidate> {
        let limits = run
            .iter()
            .skip(1)
            .map(|next| next.line)
            .chain([section.end]);
        let options = run.iter().zip(limits);
        options
            .map(|(it, limit)| Candidate::at(self.document, it, limit))
            .collect()
    }
}

type Run<'a> = Vec<&'a Opening>;

/// The runs of one shape, however their items are labelled.
fn lists(openings: &[Opening], shape: Shape) -> Vec<Run<'_>> {
    runs(
        openings
            .iter()
            .filter(|it| it.shape == shape && it.style != Style::Remark),
    )
}

/// Whether items that only use the word "approach" are followed by more of their list.
fn is_part_of_steps(run: &[&Opening], openings: &[Opening]) -> bool {
    let last = run[run.len() - 1];
    let later = &openings[openings.partition_point(|it| it.line <= last.line)..];
    let goes_on =
        |next: &Opening| next.style == Style::PlainNumber && next.label.follows(last.label);
    last.shape == Shape::Numbered && last.style == Style::Bare && later.first().is_some_and(goes_on)
}

/// Each sequence of two labels or more. A label out of turn is passed over.
fn runs<'a>(openings: impl Iterator<Item = &'a Opening>) -> Vec<Run<'a>> {
    let mut runs: Vec<Run> = Vec::new();
    let mut first: Option<&Opening> = None;
    for opening in openings {
        if opening.label.is_first() {
            if first.is_none() || opening.style != Style::Remark {
                first = Some(opening);
            }
        } else if let Some(first) = first.take_if(|first| opening.label.follows(first.label)) {
            runs.push(vec![first, opening]);
        } else if let Some(run) = runs.last_mut()
            && run
                .last()
                .is_some_and(|last| opening.label.follows(last.label))
        {
            run.push(opening);
        }
    }
    runs
}

#[cfg(test)]
mod tests;
