//! Ties a keyword such as "recommended" to the option that it speaks for.

use std::ops::Range;

use super::claim::{self, is_loser};
use super::mark;
use super::passage::{Passage, Place};
use super::reference::Reference;
use crate::issue::read::document::sentences;
use crate::issue::read::{Label, pattern};

/// How many characters may lie between a reference and the "is recommended" after it.
const REACH_BACK: usize = 60;
/// No rule looks further than this many bytes from its keyword, which keeps long lines cheap.
const WINDOW: usize = 1000;

pub enum Statement {
    Favours {
        named: Reference,
        weight: Weight,
        /// It cancels all that was said before.
        overrules: bool,
    },
    Withdraws(Vec<Label>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// "I suggest", "let's go with".
    Leaning,
    Advice,
    /// "We chose", "Decision:".
    Record,
}

impl Statement {
    fn marking(label: Label, weight: Weight) -> Self {
        Self::Favours {
            named: Reference::of(label),
            weight,
            overrules: false,
        }
    }
}

/// How a keyword takes its option.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// From before it or after it, or by standing on its line.
    Advice,
    /// After a colon.
    Caption,
    /// Directly, and only where the writer is the subject.
    Verb(Weight),
    Supersedes,
}

pub fn statements(passage: &Passage) -> Vec<Statement> {
    let keyword = pattern!(
        r"(?ix-u) \b (?:
            (?<advice> recommend(?:s|ed|ation)? | prefer(?:s|red)? )
          | (?<caption> chosen | selected | decision | resolution )
          | (?<record> chose | implemented | (?:went|going)\ with | (?:decided|settled)\ on )
          | (?<leaning> suggest | propose | go\ with | lean(?:ing)?\ to(?:wards?)? )
          | supersedes
        ) \b"
    );
    let mut statements = Vec::new();
    if let Place::LabelOf(label) = passage.place
        && pattern!(r"^[-+]? *\[[xX]\] ").is_match(&passage.text)
    {
        statements.push(Statement::marking(label, Weight::Leaning));
    }
    if !keyword.is_match(&passage.text) {
        return statements;
    }
    for sentence in sentences(&passage.text).map(|span| &passage.text[span]) {
        if let Some(label) = passage.owner.filter(|_| mark::is_verdict(sentence)) {
            statements.push(Statement::marking(label, Weight::Leaning));
        }
        let cues = keyword.captures_iter(sentence).map(|found| {
            let kinds = [
                ("advice", Kind::Advice),
                ("caption", Kind::Caption),
                ("record", Kind::Verb(Weight::Record)),
                ("leaning", Kind::Verb(Weight::Leaning)),
            ];
            let kind = kinds.iter().find(|(name, _)| found.name(name).is_some());
            let kind = kind.map_or(Kind::Supersedes, |(_, kind)| *kind);
            Cue::new(sentence, found.get_match().range(), kind)
        });
        statements.extend(cues.filter_map(|cue| cue.statement(passage.place)));
    }
    statements
}

/// A keyword, and the rest of its sentence.
struct Cue<'a> {
    before: &'a str,
    word: String,
    kind: Kind,
    after: &'a str,
}

impl<'a> Cue<'a> {
    fn new(sentence: &'a str, word: Range<usize>, kind: Kind) -> Self {
        let start = sentence.floor_char_boundary(word.start.saturating_sub(WINDOW));
        let end = sentence.floor_char_boundary(word.end + WINDOW);
        Self {
            before: &sentence[start..word.start],
            word: sentence[word.clone()].to_ascii_lowercase(),
            kind,
            after: &sentence[word.end..end],
        }
    }

    fn statement(&self, place: Place) -> Option<Statement> {
        if self.is_disowned() {
            return None;
        }
        match place {
            Place::LabelOf(label) => self.as_mark(label, mark::is_on_label),
            Place::Beside(label) => self
                .in_prose()
                .or_else(|| self.as_mark(label, mark::is_plain)),
            Place::Elsewhere => self.in_prose(),
        }
    }

    /// Whether it is negated, out of date, or what another issue said.
    fn is_disowned(&self) -> bool {
        pattern!(
            r"(?ix)
              (?: (?-u:\b) (?: (?:can)?not | no | never | no\ longer | less | least | rarely
                             | (?:hard|difficult)\ to | previously | originally | initially | formerly )
                | n['’]t )
              (?: \s+ (?:be|the|yet|[a-z]+ly) )? [\s-]+ $
            | (?: (?-u:\b) not | n['’]t ) \s+ (?:think|believe|sure|convinced) \s (?:that\s)? (?:option|approach|alternative|\() [^,—]* $
            | ^ [^a-z]* (?-i: [A-Z]+-[0-9]+ ) \s $"
        )
        .is_match(self.before)
    }

    fn is_participle(&self) -> bool {
        matches!(self.word.as_str(), "recommended" | "preferred")
    }

    fn as_mark(&self, label: Label, is_mark: fn(&str, &str) -> bool) -> Option<Statement> {
        if matches!(self.word.as_str(), "chosen" | "selected") {
            mark::is_plain(self.before, self.after)
                .then(|| Statement::marking(label, Weight::Record))
        } else {
            (self.is_participle() && is_mark(self.before, self.after))
                .then(|| Statement::marking(label, Weight::Advice))
        }
    }

    fn in_prose(&self) -> Option<Statement> {
        // How far into `after` the claim reaches.
        let following = |named: Reference| (named.span.end, named);
        let (weight, (reached, named)) = match self.kind {
            Kind::Supersedes => return self.supersession(),
            Kind::Caption => (Weight::Record, following(self.captioned()?)),
            Kind::Verb(weight) => (weight, following(self.direct_object()?)),
            Kind::Advice => match self.subject() {
                Some(subject) => (Weight::Advice, (0, subject)),
                None => (
                    Weight::Advice,
                    following(self.bare_label().or_else(|| self.object())?),
                ),
            },
        };
        let (claim, sequel) = self.after.split_at(reached);
        let lead = [self.before, claim].join(" ").to_lowercase();
        if claim::is_hedged(&lead, sequel) || claim::is_turned_down(sequel) {
            return None;
        }
        let overrules =
            pattern!(r"(?-u)\b(?:now|supersedes)\b").is_match(&lead.replace("for now", ""));
        Some(Statement::Favours {
            named,
            weight,
            overrules,
        })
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
            Some(_) => claim::past_aside(gap).chars().count() <= REACH_BACK,
            None => {
                self.is_participle()
                    && matches!(gap.trim(), "" | "(")
                    && !self.after.starts_with(':')
            }
        };
        let is_one_of_two = pattern!(r"(?i-u)\bn?or\s+$").is_match(&text[..subject.span.start]);
        (is_near && !is_one_of_two).then_some(subject)
    }

    /// "We recommend Option A", but not "we prefer caching to Option A", nor what a codebase
    /// prefers.
    fn object(&self) -> Option<Reference> {
        claim::winner(self.after).filter(|it| {
            let gap = &self.after[..it.span.start];
            match self.word.as_str() {
                "prefers" => gap.trim().is_empty(),
                "prefer" | "preferred" => !gap.ends_with(" to "),
                _ => true,
            }
        })
    }

    /// Where the text starts after a caption such as "Chosen option:".
    fn caption_end(&self) -> Option<usize> {
        let opens_sentence = pattern!(r"(?i)^[^a-z]*(?:final )?$").is_match(self.before);
        let colon = pattern!(r"(?i)^(?: (?:option|approach|solution|outcome))?(?: \([^)]*\))?:\s*");
        colon
            .find(self.after)
            .filter(|_| opens_sentence)
            .map(|colon| colon.end())
    }

    /// "Recommended: B", "I recommend B".
    fn bare_label(&self) -> Option<Reference> {
        let is_capital = self
            .after
            .strip_prefix(' ')
            .is_some_and(|rest| rest.starts_with(char::is_uppercase));
        let follows_verb = is_capital && matches!(self.word.as_str(), "recommend" | "prefer");
        let start = self.caption_end().or(follows_verb.then_some(1))?;
        Reference::bare(self.after, start)
            .filter(|it| claim::ends_phrase(&self.after[it.span.end..]))
    }

    /// "Decision: go with Option B", "Selected Option B".
    fn captioned(&self) -> Option<Reference> {
        let Some(start) = self.caption_end() else {
            return self.direct_object().filter(|_| self.word == "selected");
        };
        self.bare_label().or_else(|| {
            let mut named = claim::outright_winner(&self.after[start..])?;
            named.span = start + named.span.start..start + named.span.end;
            Some(named)
        })
    }

    /// "We chose Option B", but not "going with Option B would be slow".
    fn direct_object(&self) -> Option<Reference> {
        let writer = pattern!(
            r"(?ix) (?: ^ [^a-z]* | [:—] \s* | ,\s* | (?-u:\b) (?:so|but) \s+ (?:after\s[^,]*\s)? )
              (?: (?:we|I|let|the\ team) (?:['’][a-z]+)? \s+ )?
              (?: (?:am|are|have|has|will|would|should|now|[a-z]+ly) \s+ )* $"
        );
        let named = claim::winner(self.after)?;
        let is_direct = self.after[..named.span.start].trim().is_empty();
        let sequel = &self.after[named.span.end..];
        let is_whole = claim::ends_phrase(sequel) && !sequel.contains(" would ");
        (is_direct && is_whole && writer.is_match(self.before)).then_some(named)
    }

    /// A superseded option loses. The winner is the subject, or is named after a colon or the like.
    fn supersession(&self) -> Option<Statement> {
        let turn = pattern!(r"(?i)[:—–]| with | in favou?r of ").find(self.after);
        let (superseded, sequel) = self
            .after
            .split_at(turn.map_or(self.after.len(), |turn| turn.end()));
        let subject = Reference::all(self.before).pop();
        let subject = subject.filter(|it| matches!(self.before[it.span.end..].trim(), "" | "now"));
        if claim::is_hedged(&[self.before, self.after].join(" "), "") {
            return None;
        }
        match subject.or_else(|| claim::winner(sequel)) {
            Some(named) => Some(Statement::Favours {
                named,
                weight: Weight::Advice,
                overrules: true,
            }),
            None => Reference::all(superseded)
                .pop()
                .map(|loser| Statement::Withdraws(loser.labels)),
        }
    }
}
