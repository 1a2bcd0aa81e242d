//! Finds the competing options: the first run of labels A, B, ... or 1, 2, ... in one shape.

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
const SHAPES: [Shape; 4] = [Shape::Heading, Shape::Bold, Shape::Numbered, Shape::Bullet];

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
}

impl Reading {
    pub fn of(document: &Document) -> Self {
        let mut sections = document.sections();
        sections.sort_by_key(|section| (usual_rank(section), section.lines.start == 0));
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
        finder
            .first_run(|style| !matches!(style, Style::BareNumber | Style::PlainNumber))
            .or_else(|| finder.first_run(|style| style == Style::BareNumber))
            .or_else(|| finder.single_option())
            .unwrap_or_else(|| finder.announced_list())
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
    fn first_run(&self, admits: impl Fn(Style) -> bool) -> Option<Reading> {
        self.sections.iter().find_map(|(section, openings)| {
            SHAPES.into_iter().find_map(|shape| {
                let alike = openings
                    .iter()
                    .filter(|it| it.shape == shape && admits(it.style));
                let mut runs = runs(alike);
                // Remarks on each option in turn are not another decision.
                let is_commentary = |run: &Run| run.iter().all(|it| it.style == Style::Remark);
                if !runs.iter().all(is_commentary) {
                    runs.retain(|run| !is_commentary(run));
                }
                self.reading_of_first(section, &runs)
            })
        })
    }

    fn single_option(&self) -> Option<Reading> {
        let mut named = (self.sections.iter())
            .filter(|(section, _)| usual_rank(section) < USUAL_SECTIONS.len())
            .flat_map(|(section, openings)| openings.iter().map(move |it| (*section, it)))
            .filter(|(_, opening)| opening.has_noun());
        let (section, only) = named.next()?;
        let is_rival =
            |it: &Mention| it.label != only.label && (it.has_noun || it.label.follows(only.label));
        let rival = Mention::all(&self.document.mask).into_iter().find(is_rival);
        let unlabelled_rival = |line: &usize| {
            pattern!(r"(?i)^[^a-z]*alternative").is_match(self.document.masked_line(*line))
        };
        let is_odd = !only.label.is_first() || only.style == Style::Remark;
        let line = (rival.map(|mention| self.document.line_at(mention.span.start)))
            .or_else(|| named.next().map(|(_, again)| again.line))
            .or_else(|| section.lines.clone().find(unlabelled_rival))
            .or(is_odd.then_some(only.line));
        let doubt = line.map(|line| Doubt::UnreadOption { line });
        Some(self.reading(section, &[only], doubt))
    }

    /// A numbered list is a list of steps, unless the line above it announces a choice and the
    /// author treats its items as options, by recommending one or by calling it `Option 2`.
    fn announced_list(&self) -> Reading {
        let document = self.document;
        let named = |text: &str| Mention::all(text).into_iter().filter(|it| it.has_noun);
        let mut hints_at_options = named(&document.mask).any(|it| !it.label.is_first());
        for (section, openings) in &self.sections {
            let mut lists = runs(openings.iter().filter(|it| it.shape == Shape::Numbered));
            lists.retain(|list| self.announces_choice(list[0].line));
            if lists.is_empty() {
                continue;
            }
            hints_at_options = true;
            let mark = pattern!(r"(?i)\(\**(?:recommended|preferred)");
            let text = &document.mask[document.span(&section.lines)];
            if (lists[0]
                .iter()
                .any(|item| mark.is_match(document.masked_line(item.line)))
                || named(text).any(|it| it.label.is_number()))
                && let Some(reading) = self.reading_of_first(section, &lists)
            {
                return reading;
            }
        }
        Reading {
            hints_at_options,
            ..Reading::default()
        }
    }

    fn announces_choice(&self, list_line: usize) -> bool {
        let choice = pattern!(
            r"(?i-u)\b(?:options|approaches|alternatives|viable|one of|(?:pick|choose) (?:one|between))\b"
        );
        let lead = (0..list_line).rfind(|line| !self.document.is_blank(*line));
        lead.is_some_and(|line| choice.is_match(self.document.masked_line(line)))
    }

    fn reading_of_first(&self, section: &Section, runs: &[Run]) -> Option<Reading> {
        let doubt = runs
            .get(1)
            .map(|run| Doubt::SecondDecision { line: run[0].line });
        Some(self.reading(section, runs.first()?, doubt))
    }

    fn reading(&self, section: &Section, run: &[&Opening], doubt: Option<Doubt>) -> Reading {
        let limits = run
            .iter()
            .skip(1)
            .map(|next| next.line)
            .chain([section.lines.end]);
        let options = run.iter().zip(limits);
        Reading {
            options: options
                .map(|(it, limit)| Candidate::at(self.document, it, limit))
                .collect(),
            section: section.lines.clone(),
            is_informal: run[0].shape == Shape::Bullet,
            doubt,
            hints_at_options: false,
        }
    }
}

type Run<'a> = Vec<&'a Opening>;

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
