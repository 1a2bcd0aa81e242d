//! Runs the markdown parser once, noting structure and painting the mask.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{CODE, Document, EMPHASIS, HIDDEN, Heading, NumberedItem, STRUCK};
use crate::issue::read::FrontMatter;

impl Document<'_> {
    pub(super) fn read_markdown(&mut self) {
        let body = self
            .front_matter
            .as_ref()
            .map_or(self.lines[0].start, FrontMatter::end);
        self.paint(0..body, HIDDEN);
        // Offsets are kept, and the parser then sees the lines that we do.
        let source = self.text[body..].replace("\r\n", " \n").replace('\r', "\n");
        let mut lists = Vec::new();
        let mut struck_until = 0;
        for (event, span) in
            Parser::new_ext(&source, Options::ENABLE_STRIKETHROUGH).into_offset_iter()
        {
            let markup = source[span.clone()].trim_start();
            let span = body + span.end - markup.len()..body + span.end;
            if markup.is_empty() || span.start < struck_until {
                continue;
            }
            match event {
                Event::Start(Tag::Heading { level, .. }) if markup.starts_with('#') => {
                    let line = self.mark_block(&span).start;
                    let depth = level as usize;
                    self.headings.push(Heading { line, depth });
                }
                Event::Start(tag) if is_hidden_block(&tag, markup) => {
                    self.mark_block(&span);
                    self.paint(span, HIDDEN);
                }
                Event::InlineHtml(_) if markup.starts_with("<!--") => self.paint(span, HIDDEN),
                Event::Start(Tag::List(first_number)) => lists.push(first_number),
                Event::End(TagEnd::List(_)) => drop(lists.pop()),
                Event::Start(Tag::Item) => {
                    let lines = self.mark_block(&span);
                    let is_nested = lists.len() > 1;
                    if let Some(Some(_)) = lists.last() {
                        self.numbered_items.push(NumberedItem { lines, is_nested });
                    }
                }
                Event::Start(Tag::Paragraph | Tag::BlockQuote(_) | Tag::HtmlBlock)
                | Event::Rule => {
                    self.mark_block(&span);
                }
                Event::Start(Tag::Strikethrough) if markup.starts_with("~~") => {
                    struck_until = span.end;
                    self.paint(span, STRUCK);
                }
                Event::Start(tag @ (Tag::Emphasis | Tag::Strong)) if markup.starts_with('_') => {
                    let width = if tag == Tag::Strong { 2 } else { 1 };
                    self.paint(span.start..span.start + width, EMPHASIS);
                    self.paint(span.end - width..span.end, EMPHASIS);
                }
                Event::Code(_) => {
                    self.code_spans.push(span.clone());
                    self.paint(span, CODE);
                }
                _ => {}
            }
        }
    }

    /// A rationale restates the options, so no pattern may look inside one.
    pub(super) fn hide_rationales(&mut self) {
        let mut hidden_until = 0;
        for index in 0..self.headings.len() {
            let heading = &self.headings[index];
            let is_rationale = (2..=4).contains(&heading.depth)
                && self.heading_name(heading).starts_with("decision rationale");
            if !is_rationale || heading.line < hidden_until {
                continue;
            }
            hidden_until = self.next_heading(heading.line, heading.depth);
            let span = self.span(&(heading.line..hidden_until));
            // A template's heading, still waiting for its text, decides nothing.
            let body = &self.mask[self.lines[heading.line].end..span.end];
            self.has_rationale |= !super::is_placeholder(body);
            self.paint(span, HIDDEN);
        }
    }

    /// Notes that a block starts at `span`, and returns its lines.
    fn mark_block(&mut self, span: &Range<usize>) -> Range<usize> {
        let first = self.line_at(span.start);
        self.opens_block[first] = true;
        // A block's span may take in the indent of the line after it.
        let end = span.start + self.text[span.clone()].trim_end().len();
        first..self.line_at(end).max(first) + 1
    }

    fn paint(&mut self, span: Range<usize>, with: u8) {
        let keep_line_ends = |byte| {
            if matches!(byte, b'\r' | b'\n') {
                byte
            } else {
                with
            }
        };
        let bytes = self.text[span.clone()].bytes().map(keep_line_ends);
        let painted: String = bytes.map(char::from).collect();
        self.mask.replace_range(span, &painted);
    }
}

fn is_hidden_block(tag: &Tag, markup: &str) -> bool {
    match tag {
        // A stray indent does not make prose into code, nor a fence into prose.
        Tag::CodeBlock(CodeBlockKind::Indented) => markup.starts_with("```"),
        Tag::CodeBlock(CodeBlockKind::Fenced(_)) => true,
        Tag::HtmlBlock => markup.starts_with("<!--"),
        _ => false,
    }
}
