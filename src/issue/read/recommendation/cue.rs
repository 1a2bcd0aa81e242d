//! Ties a keyword such as "recommended" to the option that it speaks for.

use std::ops::Range;

use super::passage::{Passage, Place};
use super::reference::Reference;
use crate::issue::read::document::sentences;
use crate::issue::read::label::{Label, Mention, split_label};
use crate::issue::read::pattern;

/// How many characters may lie between a keyword and the reference after it, or before it.
const REACH_FORWARD: usize = 40;
const REACH_BACK: usize = 60;
/// No rule looks further than this many bytes from its keyword, which keeps long lines cheap.
const WINDOW: usize = 1000;

pub enum Statement {
    Favours(Reference, Force),
    Withdraws(Vec<Label>),
}

#[derive(PartialEq)]
pub enum Force {
    Adds,
    Overrules,
}

pub fn statements(passage: &Passage) -> Vec<Statement> {
    let keyword = pattern!(
        r"(?i-u)\b(?:recommend(?:s|ed|ation)?|prefer(?:red)?|supersedes|chosen|selected|decision)\b"
    );
    if !keyword.is_match(&passage.text) {
        return Vec::new();
    }
    let sentences = sentences(&passage.text).map(|span| &passage.text[span]);
    let cues = sentences.flat_map(|sentence| {
        keyword
            .find_iter(sentence)
            .map(|word| Cue::new(sentence, word.range()))
    });
    cues.filter_map(|cue| cue.statement(passage.place))
        .collect()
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
            r"(?i)(?:(?-u:\b)(?:(?:can)?not|no|never|no longer|less|least|rarely|previously|originally|formerly)|n['’]t)(?:\s+(?:be|the|yet|really|currently|generally|actually))?[\s-]+$"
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
        if self.is_conditional(reached) || is_turned_down(&self.after[reached..]) {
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
        let is_one_of_two = pattern!(r"(?i-u)\bn?or\s+$").is_match(&text[..subject.span.start]);
        (is_near && !is_one_of_two).then_some(subject)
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
        let is_outdone = |lead: &str| self.word.starts_with("prefer") && lead.ends_with(" to ");
        let object = references.find(|it| {
            let lead = &text[..it.span.start];
            !is_loser(lead) && !is_outdone(lead)
        })?;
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
            || pattern!(r"(?i-u)^\s*(?:when|only|before (?:deciding|choosing))\b").is_match(clause)
            || clause.trim_end().ends_with('?')
    }
}

/// Whether the words after a reference take it back: "Decision: Option A was rejected".
fn is_turned_down(sequel: &str) -> bool {
    let verdict = pattern!(
        r"(?i-u)^\s*(?:(?:is|was|has been)\s+)?(?:rejected|dropped|ruled out|abandoned|declined|withdrawn)\b"
    );
    verdict.is_match(sequel)
}

/// Whether the reference that follows `text` is the one being turned down.
fn is_loser(text: &str) -> bool {
    let contrast = pattern!(
        r"(?i-u)\b(?:over|than|against|unlike|not|neither|nor|since|because|(?:al)?though|instead of|avoid(?:ing)?|reject(?:ing)?|drop(?:ping)?|(?:preferred|compared) to)\s+(?:[a-z]+ing\s+)?$"
    );
    contrast.is_match(text)
}
