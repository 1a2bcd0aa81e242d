//! The top-level fields of YAML front matter, found by position.
//!
//! A YAML library would lose comments and order on the way back out, and would refuse a whole
//! issue for one bad field that we never read.

use std::ops::Range;

/// The field that says whether an issue waits for a decision.
pub const FLAG: &str = "decision_needed";

#[derive(Debug)]
pub struct FrontMatter<'a> {
    text: &'a str,
    /// From the opening fence to the closing one.
    lines: Vec<Range<usize>>,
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
        Some(Self { text, lines })
    }

    /// The offset just past the closing fence.
    pub(super) fn end(&self) -> usize {
        self.lines.last().map_or(0, |fence| fence.end)
    }

    /// The value of a one-line field, without its quotes. Of repeated keys the last counts.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let value = &self.text[self.value_spans(key).last()?];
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

    /// Where each value of `key` lies, without its comment. A missing value is an empty span.
    pub fn value_spans(&self, key: &str) -> impl Iterator<Item = Range<usize>> {
        self.lines.windows(2).filter_map(move |pair| {
            let (name, _) = self.text[pair[0].clone()].split_once(':')?;
            if name.trim_end().trim_matches(['"', '\'']) != key {
                return None;
            }
            let after_colon = pair[0].start + name.len() + 1;
            let next_is_indented = self.text[pair[1].clone()].starts_with([' ', '\t']);
            let beside = self.scalar(after_colon..pair[0].end);
            let below = || self.scalar(pair[1].clone()).filter(|_| next_is_indented);
            Some(beside.or_else(below).unwrap_or(after_colon..after_colon))
        })
    }

    /// The line that a new field should follow.
    pub fn last_field_line(&self) -> usize {
        let holds_field = |line: &Range<usize>| {
            let line = &self.text[line.clone()];
            !line.trim().is_empty() && !line.starts_with('#')
        };
        let above_closing_fence = &self.lines[..self.lines.len() - 1];
        above_closing_fence
            .iter()
            .rposition(holds_field)
            .unwrap_or(0)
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
