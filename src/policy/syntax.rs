//! Reads policy text.
//!
//! ```text
//! policy = seq { "|" seq }
//! seq    = repeat { ";" repeat }
//! repeat = atom { "*" }
//! atom   = "test(" name ")" | "act(" name ")" | "not(" policy ")" | "(" policy ")"
//! ```

use std::collections::BTreeSet;

use super::too_large;
use crate::error::{Error, Result};
use crate::text;

pub const MAX_TEXT_BYTES: usize = 64 << 10;
pub const MAX_STAR_HEIGHT: usize = 3;
const MAX_NESTING: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Expr<'a> {
    Test(&'a str),
    Act(&'a str),
    Not(Box<Expr<'a>>),
    /// With the number of stars written, so that a long run of them makes no deep tree.
    Repeat(Box<Expr<'a>>, usize),
    Sequence(Vec<Expr<'a>>),
    Union(Vec<Expr<'a>>),
}

impl Expr<'_> {
    pub fn star_height(&self) -> usize {
        match self {
            Self::Test(_) | Self::Act(_) => 0,
            Self::Not(inner) => inner.star_height(),
            Self::Repeat(inner, stars) => inner.star_height() + stars,
            Self::Sequence(parts) | Self::Union(parts) => {
                parts.iter().map(Self::star_height).max().unwrap_or(0)
            }
        }
    }
}

#[derive(Debug)]
pub struct Parsed<'a> {
    pub expr: Expr<'a>,
    pub events: BTreeSet<&'a str>,
    pub actions: BTreeSet<&'a str>,
}

pub fn parse(source: &str) -> Result<Parsed<'_>> {
    if source.len() > MAX_TEXT_BYTES {
        return Err(too_large("is longer than 64 KiB"));
    }
    let source = text::strip_bom(source);
    let mut parser = Parser {
        source,
        rest: source,
        depth: 0,
        negated: false,
        events: BTreeSet::new(),
        actions: BTreeSet::new(),
    };
    let expr = parser.union()?;
    if !parser.rest.is_empty() {
        return Err(parser.expected("`*`, `;`, `|` or the end"));
    }
    let height = expr.star_height();
    if height > MAX_STAR_HEIGHT {
        let cause = format!("`*` is nested {height} deep, and the limit is {MAX_STAR_HEIGHT}");
        return Err(Error::new("policy.star_height", cause)
            .with_hint("repeat one union, as in `(test(a) | test(b))*`"));
    }
    Ok(Parsed {
        expr,
        events: parser.events,
        actions: parser.actions,
    })
}

struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    depth: usize,
    negated: bool,
    events: BTreeSet<&'a str>,
    actions: BTreeSet<&'a str>,
}

impl<'a> Parser<'a> {
    fn union(&mut self) -> Result<Expr<'a>> {
        self.separated("|", Self::sequence, Expr::Union)
    }

    fn sequence(&mut self) -> Result<Expr<'a>> {
        self.separated(";", Self::repeat, Expr::Sequence)
    }

    fn separated(
        &mut self,
        separator: &str,
        part: fn(&mut Self) -> Result<Expr<'a>>,
        join: fn(Vec<Expr<'a>>) -> Expr<'a>,
    ) -> Result<Expr<'a>> {
        let mut parts = vec![part(self)?];
        while self.eat(separator) {
            parts.push(part(self)?);
        }
        Ok(match parts.len() {
            1 => parts.remove(0),
            _ => join(parts),
        })
    }

    fn repeat(&mut self) -> Result<Expr<'a>> {
        let atom = self.atom()?;
        let mut stars = 0;
        while self.eat("*") {
            stars += 1;
        }
        Ok(match stars {
            0 => atom,
            _ => Expr::Repeat(Box::new(atom), stars),
        })
    }

    fn atom(&mut self) -> Result<Expr<'a>> {
        self.skip_blanks();
        let start = self.rest;
        if self.eat("(") {
            self.group()
        } else if self.eat_call("test") {
            let event = self.name()?;
            self.events.insert(event);
            Ok(Expr::Test(event))
        } else if self.eat_call("act") {
            if self.negated {
                self.rest = start;
                return Err(
                    Error::new("policy.act_in_not", "`not(...)` may not hold `act`")
                        .at(self.place())
                        .with_hint("act after it, as in `not(...) ; act(ask)`"),
                );
            }
            let action = self.name()?;
            self.actions.insert(action);
            Ok(Expr::Act(action))
        } else if self.eat_call("not") {
            let outer = std::mem::replace(&mut self.negated, true);
            let inner = self.group()?;
            self.negated = outer;
            Ok(Expr::Not(Box::new(inner)))
        } else {
            Err(self.expected("`(`, `act(`, `not(` or `test(`"))
        }
    }

    /// Parses from after an opening bracket to its closing one.
    fn group(&mut self) -> Result<Expr<'a>> {
        if self.depth == MAX_NESTING {
            let cap = format!("nests brackets more than {MAX_NESTING} deep");
            return Err(too_large(cap).at(self.place()));
        }
        self.depth += 1;
        let inner = self.union()?;
        self.depth -= 1;
        if !self.eat(")") {
            return Err(self.expected("`)`, `*`, `;` or `|`"));
        }
        Ok(inner)
    }

    /// A name, and the bracket that closes it.
    fn name(&mut self) -> Result<&'a str> {
        self.skip_blanks();
        let name = self.word();
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            return Err(self.expected("a name"));
        }
        self.rest = &self.rest[name.len()..];
        if !self.eat(")") {
            return Err(self.expected("`)`"));
        }
        Ok(name)
    }

    fn word(&self) -> &'a str {
        let ends_word = |c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c);
        self.rest.split(ends_word).next().unwrap_or_default()
    }

    fn eat_call(&mut self, keyword: &str) -> bool {
        let start = self.rest;
        let eaten = self.eat(keyword) && self.eat("(");
        if !eaten {
            self.rest = start;
        }
        eaten
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let after = self.rest.strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn skip_blanks(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            let line_end = self.rest.find(['\n', '\r']).unwrap_or(self.rest.len());
            self.rest = self.rest[line_end..].trim_start();
        }
    }

    fn place(&self) -> String {
        let before = &self.source[..self.source.len() - self.rest.len()];
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&c| c != '\n').count();
        format!("line {line}, column {column}")
    }

    fn expected(&self, tokens: &str) -> Error {
        let found = match (self.word(), self.rest.chars().next()) {
            (_, None) => "the end".to_owned(),
            ("", Some(character)) => format!("`{character}`"),
            (word, _) => format!("`{}`", text::shorten(word, 40)),
        };
        Error::new("policy.parse", format!("expected {tokens}, found {found}"))
            .at(self.place())
            .with_hint("a policy reads like `test(over_budget) ; act(block)`")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn refusal(source: &str) -> String {
        let error = parse(source).unwrap_err();
        format!("{}: {error}", error.code())
    }

    #[test]
    fn star_binds_tighter_than_sequence_and_sequence_than_union() {
        let expr = parse("test(a) ; test(b)* | act(x)").unwrap().expr;
        let starred = Expr::Repeat(Box::new(Expr::Test("b")), 1);
        let sequence = Expr::Sequence(vec![Expr::Test("a"), starred]);
        assert_eq!(expr, Expr::Union(vec![sequence, Expr::Act("x")]));
    }

    #[test]
    fn comments_spacing_and_editors_habits_change_nothing() {
        let saved = "\u{feff}# why\r\n\ttest ( a.b-c ) # | act(y)\r\n;\r\nact(x)\r\n# end";
        assert_eq!(
            parse(saved).unwrap().expr,
            parse("test(a.b-c);act(x)").unwrap().expr
        );
    }

    #[test]
    fn a_mistake_is_placed_and_says_what_could_stand_there() {
        insta::assert_snapshot!(
            ["", "test(a) ;\n  tset(b)", "(test(a)", "test(9)", "test(a b)", "test(a) é",
                "not(test(a) ; act(x))"].map(refusal).join("\n"),
            @r"
        policy.parse: line 1, column 1: expected `(`, `act(`, `not(` or `test(`, found the end
        policy.parse: line 2, column 3: expected `(`, `act(`, `not(` or `test(`, found `tset`
        policy.parse: line 1, column 9: expected `)`, `*`, `;` or `|`, found the end
        policy.parse: line 1, column 6: expected a name, found `9`
        policy.parse: line 1, column 8: expected `)`, found `b`
        policy.parse: line 1, column 9: expected `*`, `;`, `|` or the end, found `é`
        policy.act_in_not: line 1, column 15: `not(...)` may not hold `act`
        "
        );
    }

    #[test]
    fn only_stars_within_stars_add_height() {
        let height = |source| parse(source).unwrap().expr.star_height();
        assert_eq!(height("test(a) ; act(x)"), 0);
        assert_eq!(height("test(a)* ; test(b)* | not(test(a)*)"), 1);
        assert_eq!(height("not((test(a)*)*)*"), 3);
        assert_eq!(
            refusal("((test(a)*)*)**"),
            "policy.star_height: `*` is nested 4 deep, and the limit is 3"
        );
        assert!(refusal(&format!("test(a){}", "*".repeat(60_000))).contains("60000 deep"));
    }

    #[test]
    fn text_and_nesting_are_capped_exactly() {
        let nested = |depth| format!("{}test(a){}", "(".repeat(depth), ")".repeat(depth));
        assert!(parse(&nested(64)).is_ok());
        assert!(refusal(&nested(65)).starts_with("policy.too_large"));
        let padded = |length: usize| format!("test(a){}", " ".repeat(length - 7));
        assert!(parse(&padded(MAX_TEXT_BYTES)).is_ok());
        assert!(refusal(&padded(MAX_TEXT_BYTES + 1)).contains("64 KiB"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_text_is_read_or_refused_with_a_code(
            source in "(test\\(|act\\(|not\\(|[()|;*#a é\n]){0,24}",
        ) {
            if let Err(error) = parse(&source) {
                prop_assert!(error.code().starts_with("policy."));
            }
        }
    }
}
