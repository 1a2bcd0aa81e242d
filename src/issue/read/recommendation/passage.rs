//! Cuts an issue into the stretches of prose that one statement can span.

use crate::issue::read::label::Mention;
use crate::issue::read::{Document, Label, OpenQuestions, Reading, pattern};

/// A line of prose, with the lines that it wraps onto.
pub struct Passage {
    pub line: usize,
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    LabelOf(Label),
    Inside(Label),
    Elsewhere,
}

pub fn passages(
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
