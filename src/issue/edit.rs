//! Changes to an issue as byte ranges and their replacements, so that every other byte survives.

use std::ops::Range;

use super::read::{Candidate, Document, FLAG, Provisional, Slot};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl Edit {
    /// The part `span` of `original`, with `edits`, which lie in it and in order.
    pub fn apply_all(edits: &[Self], original: &str, span: Range<usize>) -> String {
        let mut edited = String::with_capacity(span.len());
        let mut copied_to = span.start;
        for edit in edits {
            edited.extend([&original[copied_to..edit.span.start], &edit.text]);
            copied_to = edit.span.end;
        }
        edited + &original[copied_to..span.end]
    }
}

/// Edits at one offset keep the order in which they were made.
pub struct Edits<'a> {
    document: &'a Document<'a>,
    list: Vec<Edit>,
}

impl<'a> Edits<'a> {
    pub fn of(document: &'a Document<'a>) -> Self {
        Self {
            document,
            list: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// In file order.
    pub fn list(&self) -> &[Edit] {
        &self.list
    }

    pub fn apply(&self) -> String {
        Edit::apply_all(&self.list, self.document.text, 0..self.document.text.len())
    }

    /// Makes no front matter where there is none.
    pub fn clear_flag(&mut self) {
        let Some(fields) = &self.document.front_matter else {
            return;
        };
        if fields.flag() == Some(false) {
            return;
        }
        match fields.flag_slot() {
            Some(Slot::Value(span)) => {
                let space = |is_needed| if is_needed { " " } else { "" };
                // Without a space before it, a comment would become part of the value.
                let after = space(self.document.text[span.end..].starts_with('#'));
                let value = format!("{}false{after}", space(span.is_empty()));
                self.replace(span, &value);
            }
            Some(Slot::Below(line)) => self.insert_below(line, &format!("{FLAG}: false")),
            None => {}
        }
    }

    pub fn add_callout(&mut self, option: &Candidate, words: &str) {
        let callout = format!("{}> **Selected:** {words}", option.indent);
        self.insert_block_below(option.paragraph_end, &callout);
    }

    pub fn append_to_section(&mut self, section: &Range<usize>, markdown: &str) {
        self.insert_block_below(self.last_text_line(section), &format!("\n{markdown}"));
    }

    pub fn make_firm(&mut self, phrase: &Provisional) {
        self.replace(phrase.span.clone(), phrase.replacement);
    }

    /// Adds an entry to the Session Log, if the issue keeps one.
    pub fn log(&mut self, time: jiff::civil::DateTime) {
        let document = self.document;
        let Some(log) = document
            .sections()
            .into_iter()
            .find(|section| section.is("session log"))
        else {
            return;
        };
        let entry = format!(
            "- `git decide issue` - {}",
            time.strftime("%Y-%m-%dT%H:%M:%S")
        );
        let is_entry = |line: &usize| {
            document.masked_line(*line).starts_with(['-', '*'])
                && document.line(*line)[1..].starts_with(' ')
        };
        match log.lines.clone().rfind(is_entry) {
            Some(last) => {
                let belongs = |line: &usize| {
                    !document.is_blank(*line) && document.line(*line).starts_with([' ', '\t'])
                };
                let end = (last + 1..log.lines.end).take_while(belongs).last();
                self.insert_below(end.unwrap_or(last), &entry);
            }
            None => self.append_to_section(&log.lines, &entry),
        }
    }

    fn last_text_line(&self, lines: &Range<usize>) -> usize {
        let last = lines.clone().rfind(|line| !self.document.is_blank(*line));
        last.unwrap_or(lines.start)
    }

    /// Leaves a blank line before whatever follows, which markdown would otherwise pull in.
    fn insert_block_below(&mut self, line: usize, markdown: &str) {
        let gap = if self.document.is_blank(line + 1) {
            ""
        } else {
            "\n"
        };
        self.insert_below(line, &format!("{markdown}{gap}"));
    }

    /// The text goes before the line's own end, so a last line that has none needs no special care.
    fn insert_below(&mut self, line: usize, markdown: &str) {
        let end = self.document.line_span(line).end;
        let text = format!("\n{markdown}").replace('\n', self.document.newline);
        self.replace(end..end, &text);
    }

    fn replace(&mut self, span: Range<usize>, text: &str) {
        let position = self
            .list
            .partition_point(|edit| edit.span.start <= span.start);
        let text = text.to_owned();
        self.list.insert(position, Edit { span, text });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, change: impl Fn(&mut Edits)) -> String {
        let document = Document::parse(text);
        let mut edits = Edits::of(&document);
        change(&mut edits);
        edits.apply()
    }

    #[test]
    fn clearing_the_flag_touches_only_its_value() {
        for (fields, cleared) in [
            (
                "decision_needed:  \"true\" # why\n",
                "decision_needed:  false # why\n",
            ),
            ("decision_needed: # why\n", "decision_needed: false # why\n"),
            ("decision_needed:#why\n", "decision_needed: false #why\n"),
            (
                "decision_needed: 'yes'#why\n",
                "decision_needed: false #why\n",
            ),
            ("decision_needed: No\n", "decision_needed: No\n"),
            (
                "tags:\n  - a\n\n# end\n",
                "tags:\n  - a\ndecision_needed: false\n\n# end\n",
            ),
            ("", "decision_needed: false\n"),
        ] {
            let text = format!("---\n{fields}---\n");
            assert_eq!(
                edited(&text, |edits| edits.clear_flag()),
                format!("---\n{cleared}---\n")
            );
        }
        assert_eq!(edited("# Title\n", |edits| edits.clear_flag()), "# Title\n");
    }

    #[test]
    fn what_is_more_than_a_flag_is_left_alone() {
        for between_rules in [
            "decision_needed:\n  - transport\n  - format",
            "decision_needed:\n- transport",
            "decision_needed:\n  transport: true",
            "decision_needed: >\n  which transport\nid: 1",
            "decision_needed: which\n\n  transport",
            "decision_needed: [a, b]",
            "{id: 3, decision_needed: true}",
            "\n# Title\n\nSome words.\n",
        ] {
            let text = format!("---\n{between_rules}\n---\n");
            assert_eq!(edited(&text, |edits| edits.clear_flag()), text);
        }
    }

    #[test]
    fn a_log_entry_joins_the_list_or_starts_it() {
        let entry = "- `git decide issue` - 2026-03-04T05:06:07";
        let time = jiff::civil::datetime(2026, 3, 4, 5, 6, 7, 8);
        let logged = |text| edited(text, |edits| edits.log(time));
        assert_eq!(
            logged("## Session Log\n- a\n  b\n\n---\n"),
            format!("## Session Log\n- a\n  b\n{entry}\n\n---\n")
        );
        assert_eq!(
            logged("## Session log"),
            format!("## Session log\n\n{entry}")
        );
        assert_eq!(logged("## Notes\n"), "## Notes\n");
    }
}
