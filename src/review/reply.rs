//! Reads replies as people type them.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

const COMMAND: &str = "/decide";
/// Pasting brings these along.
const INVISIBLE: [char; 5] = ['\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'];
/// The longest comment that GitHub accepts, at four bytes a character.
const MAX_REPLY_BYTES: usize = 256 << 10;

const BARE: &str = "nothing beside `/decide` could be read as an answer; write `/decide Q1: A`";
const APART: &str = "a line looks like an answer, but names no question or stands apart from \
                     `/decide`; write `/decide Q1: A; Q2: B`";
const REPEATED: &str =
    "the list repeats a number; name each question, as in `/decide Q1: A; Q2: B`";

/// What follows `/decide` in a comment. A bare one answers nothing, and only asks for a run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    pub(super) reply: String,
    /// The length of a list numbered from 1, whose numbers may only count its lines.
    pub(super) counted_lines: Option<u32>,
    /// Why something that may have been meant as an answer is not in `reply`.
    pub(super) left_out: Option<&'static str>,
}

impl Command {
    /// A command starts a line, and runs on over the lines below that name a question. Below a bare
    /// command, a numbered list does too. Quotes, code blocks, HTML and struck-out text are not the
    /// author speaking.
    pub fn find(comment: &str) -> Option<Self> {
        if comment.len() > MAX_REPLY_BYTES {
            return None;
        }
        let spoken = spoken_text(&comment.replace(INVISIBLE, ""));
        let mut answers: Vec<String> = Vec::new();
        let mut listed: Vec<u32> = Vec::new();
        let mut others = Vec::new();
        let mut is_found = false;
        let mut is_running = false;
        for line in spoken
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
        {
            let (number, text) = list_item(line);
            if let Some(rest) = after_command(text).map(str::trim) {
                answers.extend((!rest.is_empty()).then(|| rest.to_owned()));
                is_found = true;
                is_running = true;
            } else if is_running && NAMES_QUESTION.is_match(text) {
                answers.push(text.to_owned());
            } else if let Some(number) =
                number.filter(|_| is_running && answers.len() == listed.len())
            {
                answers.push(format!("Q{number}: {text}"));
                listed.push(number);
            } else {
                others.push(text);
                is_running = false;
            }
        }
        if listed.windows(2).any(|pair| pair[0] == pair[1]) {
            let left_out = Some(REPEATED);
            return Some(Self {
                left_out,
                ..Self::default()
            });
        }
        let left_out = match answers.is_empty() {
            true => others.first().map(|_| BARE),
            false => others
                .iter()
                .find(|line| LIKE_AN_ANSWER.is_match(line))
                .map(|_| APART),
        };
        let counts = listed
            .iter()
            .zip(1..)
            .all(|(&number, place)| number == place);
        is_found.then(|| Self {
            reply: answers.join("\n"),
            counted_lines: listed.last().copied().filter(|_| counts),
            left_out,
        })
    }
}

/// The number of a line such as `2. B`, and the line without it.
fn list_item(line: &str) -> (Option<u32>, &str) {
    match LIST_NUMBER.captures(line) {
        Some(found) => (found[1].parse().ok(), &line[found.get_match().end()..]),
        None => (None, line),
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
    let mut spoken = String::new();
    let mut muted = 0usize;
    let mut raw_quotes = 0usize;
    let options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES;
    for (event, source) in Parser::new_ext(comment, options).into_offset_iter() {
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
            // Our own comment shows the command in backticks, so a line may start with that.
            Event::Code(code) if after_command(&code).is_some() && !starts_line(&spoken) => {
                spoken.push_str(GAP)
            }
            // Markdown numbers a list afresh, and the author's own numbers are the ones that count.
            Event::Start(Tag::Item) => {
                let number = LIST_NUMBER.find(comment[source].trim_start());
                spoken.extend(number.map(|number| format!("{} ", number.as_str().trim_end())));
            }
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

fn starts_line(spoken: &str) -> bool {
    let line = spoken.rsplit('\n').next().unwrap_or_default();
    list_item(line.trim_start()).1.is_empty()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns in this file are valid")
}

static RAW_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(/?)(?i-u:blockquote|pre|code)(?-u:\b)"));
static NAMES_QUESTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i-u:revoke +)?[Qq] ?[0-9]"));
static LIST_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#?([0-9]{1,9}) ?[.):-]\s*"));
/// Option letters alone, or after a question's number.
static LIKE_AN_ANSWER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(^|^\W*(x\W+)?q ?[0-9]+\W*)[a-z](\W+(and\W+)?[a-z])*\W*$|^\W*q ?[0-9]+ ?[:=]")
});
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
    fn backticks_and_numbered_lists_are_understood() {
        for comment in [
            "`/decide Q1: A; Q2: B`",
            "Agreed.\n\n`/decide Q1: A`\n`/decide Q2: B`.",
            "`/decide` Q1: A\nQ2: B",
            "\u{200b}/decide\u{a0}Q1: A; Q2: B",
            "/decide\n1. A\n2. B",
            "/decide\r\n\r\n1) `A`\r\n\r\n2) B\r\n\r\nThanks",
            "/decide\n1: A\n2 - B",
            "/decide\n1. Q1: A\n1. Q2: B",
            "1. /decide Q1: A\n2. `/decide Q2: B`",
            "/decide Q1: A; Q2: B\n\n1. It is late\n2. It is tested",
        ] {
            assert_eq!(found(comment).as_deref(), Some("1=a 2=b"), "{comment}");
            assert_eq!(Command::find(comment).unwrap().left_out, None, "{comment}");
        }
        assert_eq!(found("/decide\n\n2. A\n5. B").unwrap(), "2=a 5=b");
    }

    #[test]
    fn what_may_be_an_answer_is_never_dropped_in_silence() {
        assert_eq!(Command::find("/decide \r\n"), Some(Command::default()));
        for (comment, read, why) in [
            ("/decide\n\nPlease.\n\nQ1: A", "", BARE),
            ("/decide\nA", "", BARE),
            ("Q1: A\n/decide", "", BARE),
            ("/decide\n```\nQ1: A\n```", "", BARE),
            ("/decide\n1. A\n1. B", "", REPEATED),
            ("/decide Q1: A\n2. B", "1=a", APART),
            ("/decide Q1: A\nIt is late.\nQ2: continue", "1=a", APART),
            ("/decide Q1: A\n- [x] Q2 B + C", "1=a", APART),
        ] {
            assert_eq!(found(comment).unwrap(), read, "{comment}");
            assert_eq!(
                Command::find(comment).unwrap().left_out,
                Some(why),
                "{comment}"
            );
        }
    }

    #[test]
    fn what_is_quoted_or_hidden_is_no_command() {
        for comment in [
            "> /decide Q1: A",
            "> quoted\n/decide Q1: A",
            "```\n/decide Q1: A\n```",
            "~~~\n/decide Q1: A",
            "    /decide Q1: A",
            "Answer with `/decide Q1: A`",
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
