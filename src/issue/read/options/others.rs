//! Signs that an issue holds more to decide than the options that were read.

use std::collections::HashSet;
use std::ops::Range;

use super::{Finder, Reading, lists};
use crate::issue::read::document::leaves_choice_open;
use crate::issue::read::label::Mention;
use crate::issue::read::patterns::{Opening, Shape, Style};
use crate::issue::read::{Candidate, Section, pattern};

impl Finder<'_> {
    /// A line which suggests that a lone option is not the only one, or is not wanted.
    pub(super) fn sign_of_rival(&self, section: &Section, only: &Opening) -> Option<usize> {
        let document = self.document;
        let is_rival =
            |it: &Mention| it.label != only.label && (it.has_noun || it.label.follows(only.label));
        let named = Mention::all(&document.mask).into_iter().find(is_rival);
        let is_next = |it: &&Opening| it.shape == only.shape && it.label.follows(only.label);
        let unlabelled = pattern!(
            r"(?i)^[^a-z]*(?:(?-i:Or) |alternative)|(?:second|other) (?:option|approach|idea)(?-u:\b)"
        );
        let speaks_of_more = |line: &usize| {
            let text = document.masked_line(*line);
            unlabelled.is_match(text) || leaves_choice_open(text)
        };
        let refusal =
            pattern!(r"(?i-u)\b(?:rejected|ruled out|abandoned|not (?:recommended|viable))\b");
        let is_odd = !only.label.is_first()
            || only.style == Style::Remark
            || refusal.is_match(document.masked_line(only.line));
        (named.map(|mention| document.line_at(mention.span.start)))
            .or_else(|| self.openings().find(is_next).map(|it| it.line))
            .or_else(|| section.lines.clone().find(speaks_of_more))
            .or(is_odd.then_some(only.line))
    }

    /// Where options start under the second of two headings such as "Decision 1" and "Decision 2".
    pub(super) fn second_numbered_decision(&self, shape: Shape) -> Option<usize> {
        let document = self.document;
        let numbered = pattern!(r"(?i-u)^[ #*]+(?:decision|question) #?([0-9]+)\b");
        let named = self
            .openings()
            .filter(|it| it.shape == shape && it.style == Style::Named);
        let mut options: Vec<_> = named.map(|it| it.line).collect();
        options.sort_unstable();
        let mut decisions = document.headings.iter().filter_map(|heading| {
            let number = numbered
                .captures(document.masked_line(heading.line))?
                .get(1)?;
            let first = *options.get(options.partition_point(|line| *line < heading.line))?;
            let is_below = first < document.next_heading(heading.line, heading.depth);
            is_below.then_some((number.as_str(), first))
        });
        let (first, _) = decisions.next()?;
        decisions
            .find(|(number, _)| *number != first)
            .map(|(_, line)| line)
    }

    /// Issues often go through their options again in a later section. One is about something else
    /// only if its name promises no commentary, and no option has a word in common with its
    /// namesake.
    pub(super) fn other_decisions(&self, reading: &Reading, shape: Shape) -> Vec<Range<usize>> {
        let own: Vec<_> = reading.options.iter().map(|it| self.wording(it)).collect();
        let commentary = pattern!(
            r"(?i-u)\b(?:research|trade|compar|analys|evaluat|recommend|pros|impact|risk|effort|implement|integrat|accept|test|note)"
        );
        let is_other = |(section, openings): &&(&Section, Vec<Opening>)| {
            let heading = section.lines.start;
            let lists = lists(openings, shape);
            let namesakes = lists
                .first()
                .filter(|run| run[0].label == reading.options[0].label);
            !reading.section.contains(&heading)
                && namesakes.is_some_and(|run| {
                    let theirs = self.candidates(&section.lines, run);
                    !commentary.is_match(self.document.masked_line(heading))
                        && !(theirs.iter().zip(&own))
                            .any(|(it, own)| self.wording(it).resembles(own))
                })
        };
        let others = self.sections.iter().filter(is_other);
        others.map(|(section, _)| section.lines.clone()).collect()
    }

    fn wording(&self, option: &Candidate) -> Wording {
        Wording {
            summary: telling_words(&option.summary),
            whole: telling_words(&self.document.text[self.document.span(&option.lines)]),
        }
    }
}

struct Wording {
    summary: HashSet<String>,
    whole: HashSet<String>,
}

impl Wording {
    /// An option with a label and no title resembles any other.
    fn resembles(&self, other: &Self) -> bool {
        self.whole.is_empty()
            || other.whole.is_empty()
            || !self.summary.is_disjoint(&other.whole)
            || !other.summary.is_disjoint(&self.whole)
    }
}

fn telling_words(text: &str) -> HashSet<String> {
    const COMMON: [&str; 12] = [
        "alternative",
        "and",
        "approach",
        "for",
        "from",
        "option",
        "preferred",
        "recommended",
        "that",
        "the",
        "use",
        "with",
    ];
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| word.len() > 2).map(str::to_lowercase);
    words
        .filter(|word| !COMMON.contains(&word.as_str()))
        .collect()
}
