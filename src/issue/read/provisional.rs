//! Finds choices that an issue without options has all but made, such as "TBD (leaning toward X)".

use std::ops::Range;

use regex::Captures;

use super::document::{leaves_choice_open, sentences};
use super::{Document, Section, pattern};

const OPEN_QUESTIONS: &str = "open questions";

/// The numbered items of the Open Questions section.
#[derive(Debug)]
pub struct OpenQuestions {
    /// The lines of each resolved item, in file order.
    resolved: Vec<Range<usize>>,
    unresolved: Vec<Range<usize>>,
}

impl OpenQuestions {
    pub fn of(document: &Document) -> Self {
        let sections = document.sections();
        let mark = pattern!(r"[✅✔]\u{fe0f}?\s*\**RESOLVED|\*\*RESOLVED\*\*");
        let (resolved, unresolved): (Vec<_>, Vec<_>) = (document.numbered_items.iter())
            .filter(|item| !item.is_nested)
            .map(|item| item.lines.clone())
            .filter(|lines| section_at(&sections, lines.start).is(OPEN_QUESTIONS))
            .partition(|lines| mark.is_match(&document.mask[document.span(lines)]));
        Self {
            resolved,
            unresolved,
        }
    }

    pub fn are_all_resolved(&self) -> bool {
        !self.resolved.is_empty() && self.unresolved.is_empty()
    }

    pub(super) fn resolves(&self, line: usize) -> bool {
        let next = self.resolved.partition_point(|lines| lines.end <= line);
        self.resolved
            .get(next)
            .is_some_and(|lines| lines.contains(&line))
    }
}

/// A tentative phrase, and the change that makes it firm.
#[derive(Debug, PartialEq, Eq)]
pub struct Provisional<'a> {
    /// The code that the phrase leans to.
    pub choice: &'a str,
    pub span: Range<usize>,
    pub replacement: &'a str,
    /// An example or a replacement is ordinary prose, which may have nothing to do with the flag.
    may_be_incidental: bool,
}

impl<'a> Provisional<'a> {
    /// In file order. There are none if they may be incidental to another choice, which is open.
    pub fn all(document: &Document<'a>, questions: &OpenQuestions) -> Vec<Self> {
        let sections = document.sections();
        let mut found = Vec::new();
        for lines in paragraphs(document).filter(|lines| !questions.resolves(lines.start)) {
            let section = section_at(&sections, lines.start);
            let takes_examples = section.is("proposed solution") || section.is(OPEN_QUESTIONS);
            let paragraph = document.span(&lines);
            for sentence in sentences(&document.mask[paragraph.clone()]) {
                let sentence = paragraph.start + sentence.start..paragraph.start + sentence.end;
                found.extend(Self::in_sentence(document, sentence, takes_examples));
            }
        }
        let lines: Vec<_> = (found.iter())
            .map(|phrase| document.line_at(phrase.span.start))
            .collect();
        let is_answered = |question: &Range<usize>| {
            let next = lines.partition_point(|line| *line < question.start);
            lines.get(next).is_some_and(|line| question.contains(line))
        };
        let mut unsettled = (0..document.line_count()).filter(|line| !questions.resolves(*line));
        let waits_for_more = !questions.unresolved.iter().all(is_answered)
            || unsettled.any(|line| leaves_choice_open(document.masked_line(line)));
        if waits_for_more && found.iter().all(|phrase| phrase.may_be_incidental) {
            found.clear();
        }
        found
    }

    fn in_sentence(
        document: &Document<'a>,
        sentence: Range<usize>,
        takes_examples: bool,
    ) -> Vec<Self> {
        // The mask shows each code span as a row of backticks.
        let phrases = pattern!(
            r"(?ix)
              \( (?<example> e\.g\.,?\s+ ) (?:(?:an?|the)\s+)? (?<a> `+ ) [^,`()]* \)
            | (?<leaning> (?-u:\b) TBD \s* \( leaning \s+ towards? \s+ (?<b> `+ ) \) )
            | (?<duty> (?-u:\b) (?:must|should) \s+ be ) \s+ replaced \s+ (?:with|by) \s+
              (?:(?:an?|the)\s+)? (?<c> `+ )"
        );
        let text = &document.mask[sentence.clone()];
        if pattern!(r"(?i-u)\b(?:or|either|vs|versus|whether)\b").is_match(text) {
            return Vec::new();
        }
        let read = |phrase: Captures| {
            let group = |name| {
                let found = phrase.name(name)?;
                Some(sentence.start + found.start()..sentence.start + found.end())
            };
            let (span, code, replacement) = if let Some(code) = group("a") {
                (group("example").filter(|_| takes_examples)?, code, "")
            } else if let Some(code) = group("b") {
                (group("leaning")?, code.clone(), &document.text[code])
            } else {
                (group("duty")?, group("c")?, "is")
            };
            let choice = document.code_in(code).next()?;
            Some(Self {
                choice,
                span,
                replacement,
                may_be_incidental: group("leaning").is_none(),
            })
        };
        phrases.captures_iter(text).filter_map(read).collect()
    }
}

fn paragraphs(document: &Document) -> impl Iterator<Item = Range<usize>> {
    let ends = (1..=document.line_count()).filter(|line| !document.continues_paragraph(*line));
    let mut start = 0;
    ends.map(move |end| std::mem::replace(&mut start, end)..end)
}

/// Sections cover every line, so there always is one.
fn section_at(sections: &[Section], line: usize) -> &Section {
    &sections[sections.partition_point(|section| section.lines.end <= line)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choices(text: &str) -> Vec<&str> {
        let document = Document::parse(text);
        let found = Provisional::all(&document, &OpenQuestions::of(&document));
        found.into_iter().map(|phrase| phrase.choice).collect()
    }

    #[test]
    fn each_tentative_form_names_its_code() {
        let text = "## Proposed Solution\n\
            A key (e.g., the `a` field). TBD (leaning towards `b`).\n\
            It should be\n\
            replaced by a `c`.";
        assert_eq!(choices(text), ["a", "b", "c"]);
    }

    #[test]
    fn a_phrase_that_leaves_a_choice_open_names_nothing() {
        for text in [
            "## Proposed Solution\nA key (e.g., `a`, `b`).",
            "## Proposed Solution\nA key (e.g., `a`)\nor none.",
            "## Proposed Solution\nA key (e.g., `a`) vs. none.",
            "## Summary\nA key (e.g., `a`). The rest is TBD.",
            "## Open Questions\n1. TBD (leaning toward `a`)\n\n   ✔️ RESOLVED\n2. Why?",
            "## Proposed Solution\nWe need to decide on a store. Log it (e.g., `info`).",
            "## Proposed Solution\n| Choice | Cost |\n\nEach has a key (e.g., `url`).",
            "## Open Questions\n1. Which store?\n2. Which key (e.g., `a`)?",
            "Ask whether it should be replaced with `a`.",
            "```\nIt must be replaced with `a`.\n```",
        ] {
            assert!(choices(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn sub_items_are_not_questions_of_their_own() {
        let resolved = |text| OpenQuestions::of(&Document::parse(text)).are_all_resolved();
        assert!(resolved(
            "## Open Questions\n1. Size? **RESOLVED**\n   1. Small\n"
        ));
        assert!(!resolved(
            "## Open Questions\n1. Size? **RESOLVED**\n2. Shape? UNRESOLVED\n"
        ));
        assert!(!resolved("## Open Questions\nNone.\n"));
    }
}
