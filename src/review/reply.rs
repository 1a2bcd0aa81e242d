//! Reads replies as people type them.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

const COMMAND: &str = "/decide";
/// The longest comment that GitHub accepts, at four bytes a character.
const MAX_REPLY_BYTES: usize = 256 << 10;

/// What follows `/decide` in a comment. A bare one answers nothing, and only asks for a run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    pub(super) reply: String,
}

impl Command {
    /// A command starts a line, and runs on over the lines below that name a question.
    /// Quotes, code blocks, HTML and struck-out text are not the author speaking.
    pub fn find(comment: &str) -> Option<Self> {
        if comment.len() > MAX_REPLY_BYTES {
            return None;
        }
        let spoken = spoken_text(crate::text::strip_bom(comment));
        let (mut found, mut running) = (None::<Vec<&str>>, false);
        for line in spoken
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
        {
            let rest = after_command(line);
            running = rest.is_some() || running && NAMES_QUESTION.is_match(line);
            if running {
                found.get_or_insert_default().push(rest.unwrap_or(line));
            }
        }
        let reply = found?.join("\n").trim().to_owned();
        Some(Self { reply })
    }
}

fn after_command(line: &str) -> Option<&str> {
    let (start, rest) = line.split_at_checked(COMMAND.len())?;
    let word_ends = rest
        .chars()
        .next()
        .is_none_or(|c| c.is_whitespace() || c == ':');
    (start.eq_ignore_ascii_case(COMMAND) && word_ends).then(|| rest.trim_start_matches(':'))
}

/// The comment's own prose. What is left out leaves a mark, so that it never joins or starts a
/// command, and never leaves the rest of one looking whole.
fn spoken_text(comment: &str) -> String {
    const GAP: &str = "…";
    let (mut spoken, mut muted, mut raw_quotes) = (String::new(), 0usize, 0usize);
    for event in Parser::new_ext(
        comment,
        Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES,
    ) {
        match event {
            Event::Start(
                Tag::BlockQuote(_)
                | Tag::CodeBlock(_)
                | Tag::Table(_)
                | Tag::Strikethrough
                | Tag::Image { .. },
            ) => {
                muted += 1;
                spoken.push_str(GAP);
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Table) => {
                muted -= 1;
                spoken.push('\n');
            }
            Event::End(TagEnd::Strikethrough | TagEnd::Image) => muted -= 1,
            _ if muted > 0 => {}
            Event::Html(html) | Event::InlineHtml(html) => {
                for tag in RAW_QUOTE.captures_iter(&html) {
                    raw_quotes = match &tag[1] {
                        "" => raw_quotes + 1,
                        _ => raw_quotes.saturating_sub(1),
                    };
                }
                spoken.push_str(if html.ends_with('\n') { "…\n" } else { GAP });
            }
            _ if raw_quotes > 0 => {}
            Event::Code(code) if after_command(&code).is_some() => spoken.push_str(GAP),
            Event::Text(text) | Event::Code(text) => spoken.push_str(&text),
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::List(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_)) => {
                spoken.push('\n')
            }
            _ => {}
        }
    }
    spoken
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns in this file are valid")
}

static RAW_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(/?)(?i-u:blockquote|pre|code)(?-u:\b)"));
static NAMES_QUESTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i-u:revoke +)?[Qq] ?[0-9]"));
static QUESTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u:\b)((?i-u:revoke) +)?[Qq] ?([0-9]+)"));

/// One question's part of a reply.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    /// `None` for words that come before any question is named.
    pub number: Option<u32>,
    /// In lower case, without what separated them.
    pub words: Vec<String>,
}

/// Splits `Q1: A; Q2: A+C` and its looser spellings. Nothing is dropped but punctuation, so that
/// "not A" or "A?" can never be taken for "A".
pub fn parts(reply: &str) -> Vec<Part> {
    let reply = reply.trim_start_matches('\u{feff}').trim();
    let reply = after_command(reply).unwrap_or(reply);
    let mut parts = vec![Part {
        number: None,
        words: Vec::new(),
    }];
    let mut read = 0;
    let extend_last = |parts: &mut Vec<Part>, text: &str| {
        if let Some(last) = parts.last_mut() {
            last.words.extend(words(text));
        }
    };
    for found in QUESTION.captures_iter(reply) {
        let whole = found.get_match();
        // In "Q1: revoke Q2: A" the word is the answer to Q1.
        let unanswered = parts.last().is_some_and(|last| last.number.is_some())
            && words(&reply[read..whole.start()]).next().is_none()
            && parts.last().is_some_and(|last| last.words.is_empty());
        let (before, revoke) = match found.get(1) {
            Some(word) if unanswered => (word.end(), None),
            word => (whole.start(), word),
        };
        extend_last(&mut parts, &reply[read..before]);
        parts.push(Part {
            number: Some(found[2].parse().unwrap_or(u32::MAX)),
            words: revoke
                .into_iter()
                .flat_map(|word| words(word.as_str()))
                .collect(),
        });
        read = whole.end();
    }
    extend_last(&mut parts, &reply[read..]);
    parts.retain(|part| part.number.is_some() || !part.words.is_empty());
    parts
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let separates = |c: char| c.is_whitespace() || ":;,.+&=()-–—：；，、＋。\"'".contains(c);
    let words = text.split(separates).map(str::to_lowercase);
    words.filter(|word| !word.is_empty() && word != "and")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(reply: &str) -> String {
        let show = |part: Part| format!("{}={}", part.number.unwrap_or(0), part.words.join("+"));
        parts(reply)
            .into_iter()
            .map(show)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn found(comment: &str) -> Option<String> {
        Command::find(comment).map(|command| read(&command.reply))
    }

    #[test]
    fn replies_are_read_as_people_type_them() {
        for reply in [
            "Q1: A; Q2: A+C",
            "q1 a q2 a c",
            "Q1:A,Q2:A,C.",
            "\u{feff}/decide Q1 = a\r\nQ2) A and C\r\n",
            "Q1：A；Q2：A＋C",
            "Q 1 - A; Q02: a & c;",
            "q1a q2\u{a0}a + c",
        ] {
            assert_eq!(read(reply), "1=a 2=a+c", "{reply}");
        }
    }

    #[test]
    fn revoke_may_stand_on_either_side() {
        assert_eq!(read("revoke Q1; revoke Q2"), "1=revoke 2=revoke");
        assert_eq!(read("Q1: revoke Q2: A"), "1=revoke 2=a");
        assert_eq!(read("Q1: A revoke Q2"), "1=a 2=revoke");
    }

    #[test]
    fn doubt_and_stray_words_are_kept() {
        assert_eq!(read("yes Q1: not A; Q2: A?; Q3"), "0=yes 1=not+a 2=a? 3=");
    }

    #[test]
    fn a_command_starts_a_line_and_runs_on_over_answers() {
        for comment in [
            "/decide Q1: A; Q2: B",
            "Thanks!\r\n/Decide Q1: A\r\nQ2: B\r\nSee you",
            "/decide\n\n- Q1: A\n- Q2: **B**",
            "> Q3: C\n\n/decide Q1: `A`\n\ntext\n\n/decide: Q2: B",
        ] {
            assert_eq!(found(comment).as_deref(), Some("1=a 2=b"), "{comment}");
        }
    }

    #[test]
    fn a_bare_command_answers_nothing() {
        assert!(
            Command::find("/decide \r\n\r\nPlease.\n\nQ1: A")
                .unwrap()
                .reply
                .is_empty()
        );
    }

    #[test]
    fn what_is_quoted_or_hidden_is_no_command() {
        for comment in [
            "> /decide Q1: A",
            "> quoted\n/decide Q1: A",
            "```\n/decide Q1: A\n```",
            "~~~\n/decide Q1: A",
            "    /decide Q1: A",
            "`/decide Q1: A`",
            "<!--\n/decide Q1: A\n-->",
            "text <!--\n/decide Q1: A\n-->",
            "<blockquote>\n\n/decide Q1: A\n\n</blockquote>",
            "~~/decide Q1: A~~",
            "Do not /decide Q1: A",
            "/decided Q1: A",
        ] {
            assert_eq!(found(comment), None, "{comment}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn nothing_in_a_quote_is_ever_a_command(text in "(/decide|Q1|revoke |[ :A;`~>\n<é-]){0,20}") {
            let quoted: String = text.lines().map(|line| format!("> {line}\n")).collect();
            prop_assert_eq!(Command::find(&quoted), None);
            prop_assert!(parts(&text).len() <= 1 + text.matches("Q1").count());
        }
    }
}
