//! The top-level fields of YAML front matter, found by position.
//!
//! A YAML library would lose comments and order on the way back out, and would refuse a whole
//! issue for one bad field that we never read.

use std::ops::Range;

use super::pattern;

/// The field that says whether an issue waits for a decision.
pub const FLAG: &str = "decision_needed";

#[derive(Debug)]
pub struct FrontMatter<'a> {
    text: &'a str,
    /// From the opening fence to the closing one.
    lines: Vec<Range<usize>>,
}

/// Where the flag's value can be written.
pub enum Slot {
    /// In place of this span, which is empty if the field has no value.
    Value(Range<usize>),
    /// In a new field below this line.
    Below(usize),
}

impl<'a> FrontMatter<'a> {
    pub(super) fn find(text: &'a str, lines: &[Range<usize>]) -> Option<Self> {
        let is_fence = |line: &Range<usize>| text[line.clone()].trim_end() == "---";
        let (first, rest) = lines.split_first()?;
        if !is_fence(first) {
            return None;
        }
        let closing = rest.iter().position(is_fence)? + 1;
        let lines = lines[..=closing].to_vec();
        let fields = Self { text, lines };
        (!fields.is_prose()).then_some(fields)
    }

    /// A file may open with a rule, and have another further down.
    fn is_prose(&self) -> bool {
        let field = pattern!(r#"^\s*(?:\{|["']?[A-Za-z0-9_.-]+["']?\s*:)"#);
        let is_empty = self.inner_lines().all(|line| line.trim().is_empty());
        let opens_with_field = self
            .contents()
            .next()
            .is_some_and(|line| field.is_match(line));
        !is_empty && !opens_with_field && self.field(FLAG).is_none()
    }

    fn inner_lines(&self) -> impl Iterator<Item = &'a str> {
        let inner = &self.lines[1..self.lines.len() - 1];
        inner.iter().map(|line| &self.text[line.clone()])
    }

    fn contents(&self) -> impl Iterator<Item = &'a str> {
        self.inner_lines().filter(|line| has_content(line))
    }

    /// The offset just past the closing fence.
    pub(super) fn end(&self) -> usize {
        self.lines.last().map_or(0, |fence| fence.end)
    }

    /// The value of a one-line field, without its quotes. Of repeated keys the last counts.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let value = &self.text[self.value_span(self.field(key)?)?];
        Some(value.trim_matches(['"', '\''])).filter(|value| !value.is_empty())
    }

    /// `None` if the flag is absent, or is neither true nor false.
    pub fn flag(&self) -> Option<bool> {
        match self.get(FLAG)?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// `None` where writing would break the YAML or lose what an author listed: if the value is
    /// more than a scalar on one line, or all the fields are in braces.
    pub fn flag_slot(&self) -> Option<Slot> {
        if self
            .contents()
            .next()
            .is_some_and(|line| line.trim_start().starts_with('{'))
        {
            return None;
        }
        let Some(field) = self.field(FLAG) else {
            let above_closing_fence = &self.lines[..self.lines.len() - 1];
            let mut lines = above_closing_fence
                .iter()
                .map(|line| &self.text[line.clone()]);
            let last = lines.rposition(|line| !line.trim().is_empty() && !line.starts_with('#'));
            return last.map(Slot::Below);
        };
        let span = self.value_span(field)?;
        let is_structured = pattern!(r"^(?:[\[{|>&]|- |[A-Za-z0-9_-]+:(?: |$))");
        (!is_structured.is_match(&self.text[span.clone()])).then_some(Slot::Value(span))
    }

    /// The line of the last field called `key`, and the offset after its colon.
    fn field(&self, key: &str) -> Option<(usize, usize)> {
        self.lines
            .iter()
            .enumerate()
            .rev()
            .find_map(|(line, span)| {
                let (name, _) = self.text[span.clone()].split_once(':')?;
                let is_named = name.trim_end().trim_matches(['"', '\'']) == key;
                is_named.then_some((line, span.start + name.len() + 1))
            })
    }

    /// Without its comment. A missing value is an empty span, and one of several lines has none.
    fn value_span(&self, (line, after_colon): (usize, usize)) -> Option<Range<usize>> {
        let text = |span: &Range<usize>| &self.text[span.clone()];
        let below = (self.lines[line + 1..].iter())
            .filter(|span| has_content(text(span)))
            .take_while(|span| text(span).starts_with([' ', '\t']) || text(span).starts_with("- "));
        let beside = after_colon..self.lines[line].end;
        let spans = std::iter::once(beside).chain(below.cloned());
        let mut parts = spans.filter_map(|span| self.scalar(span));
        let value = parts.next().unwrap_or(after_colon..after_colon);
        parts.next().is_none().then_some(value)
    }

    fn scalar(&self, span: Range<usize>) -> Option<Range<usize>> {
        let rest = self.text[span.clone()].trim_start();
        let length = match rest.chars().next()? {
            '#' => return None,
            quote @ ('"' | '\'') => rest[1..].find(quote).map(|closing| closing + 2),
            _ => rest.find(" #").or_else(|| rest.find("\t#")),
        };
        let start = span.end - rest.len();
        Some(start..start + rest[..length.unwrap_or(rest.len())].trim_end().len())
    }
}

fn has_content(line: &str) -> bool {
    !matches!(line.trim_start().chars().next(), None | Some('#'))
}

#[cfg(test)]
mod tests {
    use crate::issue::read::Document;

    #[test]
    fn the_flag_is_read_as_people_write_it() {
        for (fields, flag) in [
            ("decision_needed: True  # soon", Some(true)),
            ("\"decision_needed\" : 'yes'", Some(true)),
            ("decision_needed:\n  true", Some(true)),
            ("decision_needed: true\ndecision_needed: false", Some(false)),
            ("decision_needed: # true", None),
            ("past:\n  decision_needed: true", None),
            ("# decision_needed: true", None),
        ] {
            let text = format!("---\n{fields}\n---\n");
            assert_eq!(Document::parse(&text).flag(), flag, "{fields}");
        }
    }

    #[test]
    fn front_matter_needs_both_fences() {
        assert_eq!(Document::parse("---\ndecision_needed: true\n").flag(), None);
    }
}
