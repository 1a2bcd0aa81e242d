//! Cuts an issue into the stretches of prose that one statement can span.

use super::claim;
use crate::issue::read::document::sentences;
use crate::issue::read::{Document, Label, OpenQuestions, Reading, pattern};

/// How many bytes of the line below a caption are searched for its option.
const CAPTION_REACH: usize = 1000;

/// A line of prose, with the lines that it wraps onto.
pub struct Passage {
    pub line: usize,
    pub text: String,
    pub place: Place,
    /// The option whose text it is part of.
    pub owner: Option<Label>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    LabelOf(Label),
    /// In the rest of its label's paragraph, or on another line that opens with its name.
    Beside(Label),
    Elsewhere,
}

pub fn passages(
    document: &Document,
    reading: &Reading,
    questions: Option<&OpenQuestions>,
) -> Vec<Passage> {
    let mut is_left_out = vec![false; document.line_count()];
    for lines in &reading.other_decisions {
        is_left_out[lines.clone()].fill(true);
    }
    let mut passages: Vec<Passage> = Vec::new();
    let mut previous = String::new();
    for line in (0..document.line_count()).filter(|line| !is_left_out[*line]) {
        let prose = document.prose(document.line_span(line));
        let text = prose.trim_start_matches([' ', '\t', '>', '#']).trim_end();
        if text.is_empty() || questions.is_some_and(|questions| questions.resolves(line)) {
            continue;
        }
        let owner = reading.options.iter().find(|it| it.lines.contains(&line));
        let place = match (owner, reading.named_lines.get(&line)) {
            (Some(option), _) if line <= option.title_end => Place::LabelOf(option.label),
            (_, Some(&label)) => Place::Beside(label),
            (Some(option), _) if line <= option.paragraph_end => Place::Beside(option.label),
            _ => Place::Elsewhere,
        };
        let wraps = document.continues_paragraph(line) && text.starts_with(char::is_lowercase);
        let is_label = |place| matches!(place, Place::LabelOf(_));
        match passages
            .last_mut()
            .filter(|last| !is_label(last.place) && !is_label(place))
        {
            Some(last) if wraps => last.text.extend(["\n", text]),
            Some(last) if completes(&previous, text) && !opens_list(document, reading, line) => {
                let colon = if previous.ends_with(':') { "" } else { ":" };
                last.text.extend([colon, "\n", text]);
            }
            _ => passages.push(Passage {
                line,
                text: text.to_owned(),
                place,
                owner: owner.map(|option| option.label),
            }),
        }
        text.clone_into(&mut previous);
    }
    passages
}

/// Whether `line` names the option that a heading or lead-in such as "Recommendation" left hanging.
fn completes(previous: &str, line: &str) -> bool {
    let hangs = pattern!(
        r"(?ix) (?: (?-u:\b) (?:recommend(?:ed|ation)?|prefer(?:red)?) | ^ (?:final\ )? (?:decision|resolution) )
          (?: \ (?:approach|option|solution|outcome) )? :? $"
    );
    let line = &line[..line.floor_char_boundary(CAPTION_REACH)];
    let names_winner = |first| claim::outright_winner(&line[first]).is_some();
    hangs.is_match(previous)
        && !previous.contains(" is ")
        && sentences(line).next().is_some_and(names_winner)
}

/// Whether `line` is the first of several that go through the options again.
fn opens_list(document: &Document, reading: &Reading, line: usize) -> bool {
    let mut named = reading
        .named_lines
        .range(line..document.next_heading(line, usize::MAX));
    match (named.next(), named.next()) {
        (Some((first, label)), Some((_, next))) => {
            *first == line && label.is_first() && next.follows(*label)
        }
        _ => false,
    }
}
