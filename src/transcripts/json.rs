//! Finds one's way round a JSON record without decoding it.
//!
//! Nearly all of a transcript is long strings that nobody needs, and no agent promises its
//! field types. So one pass checks the structure and notes where each value lies, jumping over
//! strings; a value is decoded only when asked for, and one of the wrong type reads as absent.
//! A typed parser would look at every escape, and lose a whole record to one changed field.

use std::borrow::Cow;

use super::escapes;
use crate::usage::Usd;

pub const MAX_DEPTH: usize = 128;
pub const MAX_VALUES: usize = 4_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Invalid {
    /// The text ends before the value does.
    Incomplete,
    Malformed,
    TooDeep,
    TooLarge,
}

/// A key or a value. What it holds follows it directly.
#[derive(Debug, Clone, Copy)]
struct Node {
    start: u32,
    end: u32,
    /// This node and all inside it.
    nodes: u32,
}

/// Keeps its memory from one record to the next.
#[derive(Default)]
pub struct Parser {
    nodes: Vec<Node>,
    /// Each unclosed list or object, and the byte that will close it.
    open: Vec<(usize, u8)>,
}

impl Parser {
    pub fn parse<'a>(&'a mut self, text: &'a str) -> Result<Json<'a>, Invalid> {
        u32::try_from(text.len()).map_err(|_| Invalid::TooLarge)?;
        self.nodes.clear();
        self.open.clear();
        let bytes = text.as_bytes();
        let mut next = Some(0);
        while let Some(at) = next {
            if self.nodes.len() > MAX_VALUES {
                return Err(Invalid::TooLarge);
            }
            next = self.member(bytes, at)?;
        }
        let nodes = &self.nodes;
        Ok(Json { text, nodes })
    }

    /// Reads one value, with its key if it has one. Returns where the next one starts.
    #[inline]
    fn member(&mut self, bytes: &[u8], mut at: usize) -> Result<Option<usize>, Invalid> {
        if matches!(self.open.last(), Some((_, b'}'))) {
            let start = expect(bytes, at, b'"')?;
            let end = string_end(bytes, start)?;
            self.push(start, end);
            at = expect(bytes, end, b':')? + 1;
        }
        let (start, first) = next_byte(bytes, at)?;
        let end = match first {
            b'"' => string_end(bytes, start)?,
            b'{' | b'[' => start + 1,
            _ => scalar_end(bytes, start)?,
        };
        self.push(start, end);
        if matches!(first, b'{' | b'[') {
            if self.open.len() == MAX_DEPTH {
                return Err(Invalid::TooDeep);
            }
            let closer = if first == b'{' { b'}' } else { b']' };
            self.open.push((self.nodes.len() - 1, closer));
            if next_byte(bytes, end)?.1 != closer {
                return Ok(Some(end));
            }
        }
        self.close(bytes, end)
    }

    #[inline]
    fn close(&mut self, bytes: &[u8], mut at: usize) -> Result<Option<usize>, Invalid> {
        while let Some(&(index, closer)) = self.open.last() {
            let (position, byte) = next_byte(bytes, at)?;
            at = position + 1;
            if byte == b',' {
                return Ok(Some(at));
            } else if byte != closer {
                return Err(Invalid::Malformed);
            }
            self.open.pop();
            self.nodes[index].nodes = (self.nodes.len() - index) as u32;
            self.nodes[index].end = at as u32;
        }
        match next_byte(bytes, at) {
            Ok(_) => Err(Invalid::Malformed),
            Err(_) => Ok(None),
        }
    }

    #[inline]
    fn push(&mut self, start: usize, end: usize) {
        self.nodes.push(Node {
            start: start as u32,
            end: end as u32,
            nodes: 1,
        });
    }
}

#[inline]
fn next_byte(bytes: &[u8], mut at: usize) -> Result<(usize, u8), Invalid> {
    loop {
        match bytes.get(at) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
            Some(&byte) => return Ok((at, byte)),
            None => return Err(Invalid::Incomplete),
        }
    }
}

#[inline]
fn expect(bytes: &[u8], at: usize, wanted: u8) -> Result<usize, Invalid> {
    let (position, byte) = next_byte(bytes, at)?;
    (byte == wanted)
        .then_some(position)
        .ok_or(Invalid::Malformed)
}

#[inline]
fn string_end(bytes: &[u8], start: usize) -> Result<usize, Invalid> {
    escapes::closing_quote(bytes, start + 1)
        .map(|quote| quote + 1)
        .ok_or(Invalid::Incomplete)
}

fn scalar_end(bytes: &[u8], start: usize) -> Result<usize, Invalid> {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
    let end = start + bytes[start..].iter().take_while(is_part).count();
    match &bytes[start..end] {
        b"true" | b"false" | b"null" | [b'-' | b'0'..=b'9', ..] => Ok(end),
        _ if end == bytes.len() => Err(Invalid::Incomplete),
        _ => Err(Invalid::Malformed),
    }
}

/// A value, or the absence of one.
#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    text: &'a str,
    nodes: &'a [Node],
}

impl<'a> Json<'a> {
    /// The value as it was written. Empty if it is absent.
    #[inline]
    pub fn raw(self) -> &'a str {
        let span = |node: &Node| &self.text[node.start as usize..node.end as usize];
        self.nodes.first().map_or("", span)
    }

    #[inline]
    fn first_byte(self) -> Option<u8> {
        let node = self.nodes.first()?;
        self.text.as_bytes().get(node.start as usize).copied()
    }

    /// Present, and not null.
    #[inline]
    pub fn exists(self) -> bool {
        !matches!(self.first_byte(), None | Some(b'n'))
    }

    #[inline]
    pub fn is_object(self) -> bool {
        self.first_byte() == Some(b'{')
    }

    pub fn is_list(self) -> bool {
        self.first_byte() == Some(b'[')
    }

    pub fn is_true(self) -> bool {
        self.first_byte() == Some(b't')
    }

    /// This value, unless it is absent, null or an empty string.
    pub fn or(self, other: Self) -> Self {
        if self.exists() && self.raw() != "\"\"" {
            self
        } else {
            other
        }
    }

    fn children(self, opener: u8) -> impl Iterator<Item = Self> {
        let mut rest = match self.first_byte() {
            Some(byte) if byte == opener => &self.nodes[1..],
            _ => &[],
        };
        std::iter::from_fn(move || {
            let (nodes, after) = rest.split_at(rest.first()?.nodes as usize);
            rest = after;
            Some(Self { nodes, ..self })
        })
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(b'[')
    }

    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(b'{');
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    #[inline]
    pub fn get(self, key: &str) -> Self {
        if !self.is_object() {
            return Self::default();
        }
        let mut rest = &self.nodes[1..];
        while let [name, value, ..] = rest {
            let (entry, after) = rest.split_at(1 + value.nodes as usize);
            let span = name.start as usize + 1..name.end as usize - 1;
            if span.len() == key.len() && &self.text.as_bytes()[span] == key.as_bytes() {
                let nodes = &entry[1..];
                return Self { nodes, ..self };
            }
            rest = after;
        }
        Self::default()
    }

    /// A string with its escapes left in, for comparing with plain words. Else empty.
    #[inline]
    pub fn word(self) -> &'a str {
        match self.first_byte() {
            Some(b'"') => &self.raw()[1..self.raw().len() - 1],
            _ => "",
        }
    }

    /// A string, decoded. Else empty.
    pub fn text(self) -> Cow<'a, str> {
        escapes::decode(self.word())
    }

    /// A whole number, however it is spelled: `12`, `12.0` or `"12"`.
    pub fn integer(self) -> Option<i64> {
        let digits = match self.first_byte()? {
            b'"' => self.word(),
            b'-' | b'0'..=b'9' => self.raw(),
            _ => return None,
        };
        let rounded = || digits.parse::<f64>().ok().map(|number| number as i64);
        digits.parse().ok().or_else(rounded)
    }

    /// An amount of dollars above zero. Agents write zero where they know no price.
    pub fn dollars(self) -> Option<Usd> {
        let dollars = self.raw().parse().ok().filter(|&dollars| dollars > 0.0);
        dollars.map(Usd::from_dollars)
    }

    /// Zero unless it is a positive number.
    pub fn count(self) -> u64 {
        self.integer().map_or(0, |n| n.max(0).unsigned_abs())
    }

    /// The strings of a message's content, which is a string or a list of blocks with `text`.
    pub fn passages(self) -> impl Iterator<Item = Self> {
        let blocks = self.items().map(|block| block.get("text").or(block));
        let all = std::iter::once(self).chain(blocks);
        all.filter(|passage| !passage.word().is_empty())
    }

    /// All of `passages`, decoded.
    pub fn content(self) -> String {
        let passages: Vec<_> = self.passages().map(Self::text).collect();
        passages.join("\n")
    }

    /// The characters of `passages`.
    pub fn content_chars(self) -> u32 {
        let chars = |passage: Self| escapes::decoded_chars(passage.word()) as u32;
        self.passages().map(chars).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            "[a\"\\\\\nu→😀\u{1b}{}\\[\\],:]{0,90}".prop_map(Value::from),
        ];
        leaf.prop_recursive(4, 40, 5, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
                prop::collection::btree_map("[a-z]{0,3}", inner, 0..5).prop_map(Value::from_iter),
            ]
        })
    }

    fn rebuilt(json: Json) -> Value {
        match json.first_byte().unwrap() {
            b'{' => json
                .entries()
                .map(|(key, _)| (key.word(), rebuilt(json.get(key.word()))))
                .collect(),
            b'[' => json.items().map(rebuilt).collect(),
            b'"' => {
                assert_eq!(json.content_chars() as usize, json.text().chars().count());
                json.text().into()
            }
            b'n' => Value::Null,
            b't' | b'f' => json.is_true().into(),
            _ => json.integer().into(),
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn it_reads_what_serde_wrote(value in values()) {
            for text in [format!("{value}"), format!("{value:#}")] {
                prop_assert_eq!(&rebuilt(Parser::default().parse(&text).unwrap()), &value);
            }
        }

        #[test]
        fn every_prefix_of_a_record_is_incomplete(value in values()) {
            let text = format!("{{\"a\":{value}}}");
            for (cut, _) in text.char_indices() {
                let refusal = Parser::default().parse(&text[..cut]).err();
                prop_assert_eq!(refusal, Some(Invalid::Incomplete));
            }
        }

        #[test]
        fn no_text_makes_it_panic(text in "[\\[\\]{}\":,\\\\u0-9dé t]{0,24}") {
            if let Ok(json) = Parser::default().parse(&text) {
                let _ = (json.get("u").count(), json.content(), json.content_chars());
            }
        }
    }

    #[test]
    fn broken_structure_is_refused() {
        let refusal = |text: &str| Parser::default().parse(text).err();
        for text in [
            r#"{"a":"cut{"b":1}"#,
            "{}{}",
            "[1,]",
            r#"{"a" 1}"#,
            "[1}",
            "[nul]",
        ] {
            assert_eq!(refusal(text), Some(Invalid::Malformed), "{text}");
        }
        assert_eq!(refusal(&"[".repeat(200)), Some(Invalid::TooDeep));
    }
}
