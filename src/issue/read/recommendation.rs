//! Reads which option the issue's own text recommends.
//!
//! Each "recommended" or "prefer" is tied to the options that it speaks for, or to none. A missed
//! statement costs only an abstention, so whatever is negated, conditional or unclear is dropped.

use std::collections::BTreeMap;
use std::ops::Range;

use super::document::sentences;
use super::label::{Mention, split_label};
use super::{Document, Label, OpenQuestions, Reading, pattern};

/// How many characters may lie between a keyword and the reference after it, or before it.
const REACH_FORWARD: usize = 40;
const REACH_BACK: usize = 60;
/// No rule looks further than this many bytes from its keyword, which keeps long lines cheap.
const WINDOW: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Recommendation {
    None,
    /// One label, or the parts of a combined winner.
    Stated {
        labels: Vec<Label>,
        line: usize,
    },
    Conflicting {
        lines: [usize; 2],
    },
}

impl Recommendation {
    /// What resolved questions say is left out, if `questions` is given.
    pub fn of(document: &Document, reading: &Reading, questions: Option<&OpenQuestions>) -> Self {
        let options = reading.labels();
        let mut standing = BTreeMap::new();
        for passage in passages(document, reading, questions) {
            for statement in passage.statements() {
                match statement {
                    Statement::Withdraws(labels) => drop(standing.remove(&labels)),
                    Statement::Favours(named, _) if !named.may_be_among(&options) => {}
                    Statement::Favours(named, force) => {
                        if force == Force::Overrules {
                            standing.clear();
                        }
                        standing.entry(named.labels).or_insert(passage.line);
                    }
                }
            }
        }
        match (standing.pop_first(), standing.pop_first()) {
            (Some((_, one)), Some((_, other))) => Self::Conflicting {
                lines: [one.min(other), one.max(other)],
            },
            (Some((labels, line)), None) if labels.iter().all(|label| options.contains(label)) => {
                Self::Stated { labels, line }
            }
            _ => Self::None,
        }
    }
}

enum Statement {
    Favours(Reference, Force),
    Withdraws(Vec<Label>),
}

#[derive(PartialEq)]
enum Force {
    Adds,
    Overrules,
}

/// One mention, or several joined by `+`.
#[derive(Debug, Clone)]
struct Reference {
    labels: Vec<Label>,
    span: Range<usize>,
    has_noun: bool,
}

impl Reference {
    fn of(label: Label) -> Self {
        Self {
            labels: vec![label],
            span: 0..0,
            has_noun: true,
        }
    }

    fn all(text: &str) -> Vec<Self> {
        let mut references: Vec<Self> = Vec::new();
        for mention in Mention::all(text) {
            if references
                .last()
                .is_none_or(|last| last.span.end <= mention.span.start)
            {
                references.push(Self::starting_with(text, mention));
            }
        }
        references
    }

    fn starting_with(text: &str, mention: Mention) -> Self {
        let (mut labels, mut span) = (vec![mention.label], mention.span);
        while let Some(rest) = text[span.end..]
            .trim_start()
            .strip_prefix('+')
            .map(str::trim_start)
        {
            let named = Mention::leading(rest).map(|next| (next.label, &rest[next.span.end..]));
            let bare = || split_label(rest).filter(|_| !rest.starts_with(char::is_lowercase));
            let Some((label, after)) = named.or_else(bare) else {
                break;
            };
            labels.push(label);
            span.end = text.len() - after.len();
        }
        labels.sort();
        labels.dedup();
        Self {
            labels,
            span,
            has_noun: mention.has_noun,
        }
    }

    /// An "Option D" that was not read still speaks against A to C. A stray "(i)" does not.
    fn may_be_among(&self, options: &[Label]) -> bool {
        self.labels.iter().all(|label| {
            let is_same_kind = |option: &Label| option.is_number() == label.is_number();
            options.contains(label) || (self.has_noun && options.iter().any(is_same_kind))
        })
    }
}

/// A line of prose, with the lines that it wraps onto.
struct Passage {
    line: usize,
    text: String,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    LabelOf(Label),
    Inside(Label),
    Elsewhere,
}

fn passages(
    document: &Document,
    reading: &Reading,
    questions: Option<&OpenQuestions>,
) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut previous = String::new();
    for line in 0..document.line_count() {
        let prose = document.prose(document.line_span(line));
        let text = prose.trim_start_matches([' ', '\t', '>', '#']).trim_end();
        if text.is_empty() || questions.is_some_and(|questions| questions.resolves(line)) {
            continue;
        }
        let place = match reading
            .options
            .iter()
            .find(|option| option.lines.contains(&line))
        {
            Some(option) if line <= option.title_end => Place::LabelOf(option.label),
            Some(option) => Place::Inside(option.label),
            None => Place::Elsewhere,
        };
        let wraps = document.continues_paragraph(line) && text.starts_with(char::is_lowercase);
        let is_label = |place| matches!(place, Place::LabelOf(_));
        match passages.last_mut() {
            Some(last)
                if !is_label(last.place)
                    && !is_label(place)
                    && (wraps || completes(&previous, text)) =>
            {
                last.text.extend(["\n", text]);
            }
            _ => passages.push(Passage {
                line,
                text: text.to_owned(),
                place,
            }),
        }
        text.clone_into(&mut previous);
    }
    passages
}

/// Whether `line` names the option that a "Recommendation" heading or lead-in left hanging.
fn completes(previous: &str, line: &str) -> bool {
    let hangs =
        pattern!(r"(?i-u)\b(?:recommend(?:ed|ation)?|prefer(?:red)?)(?: approach| option| is)?:?$");
    if !hangs.is_match(previous) || previous.contains(" is ") {
        return false;
    }
    let line = &line[pattern!(r"(?i-u)^(?:use|go with|take|adopt) ")
        .find(line)
        .map_or(0, |verb| verb.end())..];
    let stops = pattern!(r"^(?:$|[.,:;]| [—–(+-]| (?:because|since|for|with|as) )");
    Mention::leading(line).is_some_and(|mention| stops.is_match(&line[mention.span.end..]))
}

impl Passage {
    fn statements(&self) -> Vec<Statement> {
        let keyword = pattern!(
            r"(?i-u)\b(?:recommend(?:s|ed|ation)?|prefer(?:red)?|supersedes|chosen|selected|decision)\b"
        );
        if !keyword.is_match(&self.text) {
            return Vec::new();
        }
        let sentences = sentences(&self.text).map(|span| &self.text[span]);
        let cues = sentences.flat_map(|sentence| {
            keyword
                .find_iter(sentence)
                .map(|word| Cue::new(sentence, word.range()))
        });
        cues.filter_map(|cue| cue.statement(self.place)).collect()
    }
}

/// A keyword, and the rest of its sentence.
struct Cue<'a> {
    before: &'a str,
    word: String,
    after: &'a str,
}

impl<'a> Cue<'a> {
    fn new(sentence: &'a str, word: Range<usize>) -> Self {
        let start = sentence.floor_char_boundary(word.start.saturating_sub(WINDOW));
        let end = sentence.floor_char_boundary(word.end + WINDOW);
        Self {
            before: &sentence[start..word.start],
            word: sentence[word.clone()].to_ascii_lowercase(),
            after: &sentence[word.end..end],
        }
    }

    fn statement(&self, place: Place) -> Option<Statement> {
        let negation = pattern!(
            r"(?i)(?:(?-u:\b)(?:not|no|never|no longer|less|least|previously|originally|formerly)|n['’]t)(?:\s+(?:be|the))?[\s-]+$"
        );
        if negation.is_match(self.before) {
            return None;
        }
        if let Place::LabelOf(label) = place {
            return self
                .marks_own_line()
                .then(|| Statement::Favours(Reference::of(label), Force::Adds));
        }
        let (reference, reached) = match self.word.as_str() {
            "supersedes" => return self.supersession(),
            "chosen" | "selected" | "decision" => self.headline()?,
            _ => match self.subject().or_else(|| self.this_option(place)) {
                Some(subject) => (subject, 0),
                None => self.headline().or_else(|| self.object(self.after))?,
            },
        };
        if self.is_conditional(reached) {
            return None;
        }
        let lead = [self.before, &self.after[..reached]]
            .join(" ")
            .to_lowercase();
        let overrules =
            pattern!(r"(?-u)\b(?:now|supersedes)\b").is_match(&lead.replace("for now", ""));
        let force = if overrules {
            Force::Overrules
        } else {
            Force::Adds
        };
        Some(Statement::Favours(reference, force))
    }

    fn is_participle(&self) -> bool {
        matches!(self.word.as_str(), "recommended" | "preferred")
    }

    /// "(recommended)", or the word by itself, as in "Option A: Poll — recommended".
    fn marks_own_line(&self) -> bool {
        if !self.is_participle() {
            let is_choice = matches!(self.word.as_str(), "chosen" | "selected");
            return is_choice && self.before.ends_with('(') && self.after.starts_with(')');
        }
        if let Some((_, aside)) = self
            .before
            .rsplit_once('(')
            .filter(|(_, aside)| !aside.contains(')'))
        {
            let mut rivals = Reference::all(aside).into_iter();
            return rivals.all(|rival| is_loser(&aside[..rival.span.start]));
        }
        let (before, after) = (self.before.trim_end(), self.after.trim());
        !before.ends_with(char::is_alphanumeric)
            && (matches!(after, "" | "." | ":") || after.starts_with(']'))
    }

    /// "Option A is recommended", "Option A (preferred)".
    fn subject(&self) -> Option<Reference> {
        if !self.is_participle() && self.word != "recommendation" {
            return None;
        }
        let verb = pattern!(r"(?i-u)\b(?:is|remains)\s+(?:[a-z]+\s+)?$").find(self.before);
        let text = &self.before[..verb.map_or(self.before.len(), |verb| verb.start())];
        let mut references = Reference::all(text).into_iter();
        let subject = references.rfind(|it| !is_loser(&text[..it.span.start]))?;
        let gap = &text[subject.span.end..];
        let is_near = match verb {
            Some(_) => gap.chars().count() <= REACH_BACK,
            None => {
                self.is_participle()
                    && matches!(gap.trim(), "" | "(")
                    && !self.after.starts_with(':')
            }
        };
        is_near.then_some(subject)
    }

    /// "This is the recommended approach", in an option's own description.
    fn this_option(&self, place: Place) -> Option<Reference> {
        let Place::Inside(label) = place else {
            return None;
        };
        let sentence = [self.before, &self.word, self.after].concat();
        let says_so = pattern!(
            r"(?i-u)^this (?:(?:option|approach) is (?:recommended|preferred)|is the (?:recommended|preferred) (?:option|approach))"
        );
        says_so.is_match(&sentence).then(|| Reference::of(label))
    }

    /// "Recommended: B", "Decision: Option B". Also returns how far into `after` it reaches.
    fn headline(&self) -> Option<(Reference, usize)> {
        let rest = self.after.strip_prefix(':')?.trim_start();
        let start = self.after.len() - rest.len();
        if self.before.contains(char::is_alphabetic) {
            return None;
        }
        if Mention::leading(rest).is_some() {
            return self.object(self.after);
        }
        let (label, after) = split_label(rest)?;
        let stands_alone = pattern!(r"^(?:\s*$|[.,;]| [—–(+-])").is_match(after);
        let span = start..self.after.len() - after.len();
        let mention = Mention {
            label,
            span,
            has_noun: false,
        };
        let reference = Reference::starting_with(self.after, mention);
        let reached = reference.span.end;
        stands_alone.then_some((reference, reached))
    }

    /// "We recommend Option A". Also returns how far into `text` it reaches.
    fn object(&self, text: &str) -> Option<(Reference, usize)> {
        let mut references = Reference::all(text).into_iter();
        let object = references.find(|it| !is_loser(&text[..it.span.start]))?;
        let is_near = text[..object.span.start].chars().count() <= REACH_FORWARD;
        let is_open = pattern!(
            r"(?i)^\s*(?:or|vs\.?|versus|/)\s*(?:option|approach|alternative|\(.\)|(?-i:[A-Z0-9])(?-u:\b))"
        );
        let reached = object.span.end;
        (is_near && !is_open.is_match(&text[reached..])).then_some((object, reached))
    }

    /// What is superseded loses. The winner is the subject, or is named after a colon or the like.
    fn supersession(&self) -> Option<Statement> {
        let turn = pattern!(r"(?i)[:—–]| with | in favou?r of ").find(self.after);
        let (superseded, sequel) = self
            .after
            .split_at(turn.map_or(self.after.len(), |turn| turn.end()));
        let subject = Reference::all(self.before).pop();
        let subject = subject.filter(|it| matches!(self.before[it.span.end..].trim(), "" | "now"));
        if self.is_conditional(self.after.len()) {
            return None;
        }
        match subject.or_else(|| self.object(sequel).map(|(object, _)| object)) {
            Some(winner) => Some(Statement::Favours(winner, Force::Overrules)),
            None => Reference::all(superseded)
                .pop()
                .map(|loser| Statement::Withdraws(loser.labels)),
        }
    }

    /// The reason that follows a dash, or that runs on to later lines, may have an "if" of its own.
    fn is_conditional(&self, reached: usize) -> bool {
        let (claim, rest) = self.after.split_at(reached);
        let (clause, reason) = rest.split_once(['—', '\n']).unwrap_or((rest, ""));
        let condition = pattern!(r"(?i-u)\b(?:if|unless|whether)\b");
        [self.before, claim, clause]
            .iter()
            .any(|text| condition.is_match(text))
            || pattern!(r"(?i-u)^\s*(?:but\s+)?(?:only\s+)?(?:if|unless)\b").is_match(reason)
            || clause.trim_end().ends_with('?')
    }
}

/// Whether the reference that follows `text` is the one being turned down.
fn is_loser(text: &str) -> bool {
    let contrast = pattern!(
        r"(?i-u)\b(?:over|than|against|unlike|not|instead of|avoid(?:ing)?|reject(?:ing)?|drop(?:ping)?|(?:preferred|compared) to)\s+$"
    );
    contrast.is_match(text)
}

#[cfg(test)]
mod tests;
