//! Keeps other people's text as text, whichever medium shows it, and words our own counts.

use std::borrow::Cow;
use std::fmt::Write;

/// Invisible, and enough to stop a forge or a CI runner from recognising a pattern.
const BREAK: char = '\u{200b}';

/// The text of a file as editors save it, without its byte-order mark.
pub fn strip_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// One line that cannot move the cursor, reorder the screen or act as a workflow command.
pub fn terminal(text: &str) -> Cow<'_, str> {
    let acts_as_command = text.contains("##[") || text.trim_start().starts_with("::");
    if !acts_as_command && !text.chars().any(is_control) {
        return Cow::Borrowed(text);
    }
    let line = one_line(text).replace("##[", &format!("##{BREAK}["));
    if line.trim_start().starts_with("::") {
        return Cow::Owned(line.replacen("::", &format!(":{BREAK}:"), 1));
    }
    Cow::Owned(line)
}

/// Inline Markdown that cannot format, link, mention anyone or leave its table cell.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars().map(printable) {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => {
                let _ = write!(escaped, "&#{};", u32::from(character));
            }
            // Mentions, issue links, emoji and bare URLs are found after entities are decoded.
            '@' | '#' | ':' => escaped.extend([character, BREAK]),
            '.' if escaped.to_ascii_lowercase().ends_with("www") => escaped.extend([BREAK, '.']),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A name as a Markdown code span that it cannot break out of, in a table's cell or in a log.
pub fn code_span(name: &str) -> String {
    let is_safe = |it: char| it.is_alphanumeric() || " ._-+/:@()[]{}$=,~…".contains(it);
    let safe = |it| if is_safe(it) { it } else { '?' };
    let name = String::from_iter(shorten(name, 100).chars().map(safe));
    format!("`{name}`")
}

/// The text on one line, with no character that could reorder or hide the rest.
pub fn one_line(text: &str) -> String {
    text.chars().map(printable).collect()
}

/// "1 session", "2 sessions".
pub fn count<N: std::fmt::Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    let ending = if number == N::from(1) { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// At most `limit` characters, with an ellipsis where some were cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return Cow::Borrowed(text);
    }
    let kept = text.chars().take(limit.saturating_sub(1));
    Cow::Owned(kept.chain(['…']).collect())
}

fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn printable(character: char) -> char {
    match character {
        '\n' | '\r' | '\t' => ' ',
        _ if is_control(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_text_holds_no_escape_or_workflow_command() {
        let line = terminal("  ::error::x\n\u{1b}[2J ##[add-mask]y");
        assert!(!line.contains(['\n', '\u{1b}']));
        assert!(!line.contains("##["));
        assert!(!line.trim_start().starts_with("::"));
        assert_eq!(terminal("std::fs"), "std::fs");
    }

    #[test]
    fn markdown_text_renders_as_one_run_of_plain_text() {
        use pulldown_cmark::{Event, Options, Parser};
        let hostile = "a|b `c` *d* [e](f) <img src=x> @team #1 www.example.com\n~~g~~ $h$";
        let escaped = markdown(hostile);
        let mut shown = String::new();
        for event in Parser::new_ext(&escaped, Options::all()) {
            match event {
                Event::Text(text) => shown.push_str(&text),
                Event::Start(pulldown_cmark::Tag::Paragraph) | Event::End(_) => {}
                other => panic!("markup survived: {other:?}"),
            }
        }
        assert_eq!(shown.replace(BREAK, ""), hostile.replace('\n', " "));
        for pattern in ["|", "@team", "#1 ", "www."] {
            assert!(!escaped.contains(pattern), "{pattern}");
        }
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("naïve", 5), "naïve");
        assert_eq!(shorten("naïvety", 5), "naïv…");
    }
}
