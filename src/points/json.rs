//! JSON text and rounding exactly as Python's standard library does them.
//!
//! States are hashed, and OpenTokenMini hashes what Python prints. One digit or escape laid out
//! differently would make a user pay again for every answer they have.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `,` and `:`.
    Compact,
    /// `, ` and `: `.
    Spaced,
    /// One space for each level.
    Indented,
}

/// `value` as pure ASCII. Its maps must have string keys, as every caller's do.
pub fn to_string(value: &impl Serialize, style: Style) -> String {
    let formatter = Python {
        style,
        depth: 0,
        is_empty: false,
    };
    let mut bytes = Vec::with_capacity(1024);
    let written = value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
    written.expect("memory takes any JSON value");
    String::from_utf8(bytes).expect("the formatter writes only ASCII")
}

/// Rounds the exact binary value, ties to even. Scaling by a power of ten would not.
pub fn round(number: f64, decimals: u8) -> f64 {
    let scale = 10f64.powi(decimals.into());
    let scaled = number * scale;
    // Far from a tie, the error of scaling cannot change the digit.
    if scaled.abs() < 1e9 && (scaled.fract().abs() - 0.5).abs() > 1e-4 {
        return scaled.round() / scale;
    }
    let decimals = usize::from(decimals);
    format!("{number:.decimals$}").parse().unwrap_or(number)
}

pub fn without_bom(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)
}

/// Replaces each bare word or number, outside strings, for which `respell` has a spelling.
pub fn respell<'a>(
    json: &'a [u8],
    respell: impl Fn(&'a [u8]) -> Option<&'a [u8]>,
) -> Cow<'a, [u8]> {
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let mut changed = Vec::new();
    let mut copied = 0;
    let mut at = 0;
    while let Some(byte) = json.get(at) {
        let start = at;
        at += 1;
        if *byte == b'"' {
            while let Some(byte) = json.get(at).filter(|byte| **byte != b'"') {
                at += 1 + usize::from(*byte == b'\\');
            }
            at += 1;
        } else if is_bare(byte) {
            at += json[at..].iter().take_while(|byte| is_bare(byte)).count();
            if let Some(spelling) = respell(&json[start..at]) {
                changed.extend([&json[copied..start], spelling].concat());
                copied = at;
            }
        }
    }
    if copied == 0 {
        return Cow::Borrowed(json);
    }
    changed.extend(&json[copied..]);
    Cow::Owned(changed)
}

struct Python {
    style: Style,
    depth: usize,
    is_empty: bool,
}

impl Python {
    fn open<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        (self.depth, self.is_empty) = (self.depth + 1, true);
        out.write_all(bracket)
    }

    fn close<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if !std::mem::take(&mut self.is_empty) {
            self.break_line(out)?;
        }
        out.write_all(bracket)
    }

    fn separate<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.is_empty = false;
        match (is_first, self.style) {
            (true, _) => {}
            (false, Style::Spaced) => out.write_all(b", ")?,
            (false, _) => out.write_all(b",")?,
        }
        self.break_line(out)
    }

    fn break_line<W: ?Sized + Write>(&self, out: &mut W) -> io::Result<()> {
        if self.style == Style::Indented {
            out.write_all(b"\n")?;
            (0..self.depth).try_for_each(|_| out.write_all(b" "))?;
        }
        Ok(())
    }
}

impl Formatter for Python {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        if number == 0.0 || (1e-4..1e15).contains(&number.abs()) {
            return CompactFormatter.write_f64(out, number);
        }
        // serde_json picks the same digits as Python, which `{:e}` does not; only the layout
        // differs.
        let mut shortest = Vec::new();
        CompactFormatter.write_f64(&mut shortest, number.abs())?;
        let sign = if number < 0.0 { "-" } else { "" };
        write!(
            out,
            "{sign}{}",
            lay_out(&String::from_utf8_lossy(&shortest))
        )
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.is_ascii() && !text.contains('\x7f') {
            return out.write_all(text.as_bytes());
        }
        text.encode_utf16()
            .try_for_each(|unit| match u8::try_from(unit) {
                Ok(byte) if byte < 0x7f => out.write_all(&[byte]),
                _ => write!(out, "\\u{unit:04x}"),
            })
    }

    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.separate(out, first)
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.separate(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.style == Style::Compact {
            b":"
        } else {
            b": "
        })
    }
}

/// A very small or very large positive number: plain from 1e15 up to 1e16, else with an exponent.
fn lay_out(shortest: &str) -> String {
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let padded = format!("{whole}{fraction}");
    let digits = padded.trim_start_matches('0');
    let leading_zeros = padded.len() - digits.len();
    let exponent = exponent.parse().unwrap_or(0) + whole.len() as i32 - 1 - leading_zeros as i32;
    let digits = digits.trim_end_matches('0');
    if exponent == 15 {
        let (whole, fraction) = digits.split_at(digits.len().min(16));
        return format!("{whole:0<16}.{fraction:0<1}");
    }
    let (first, rest) = digits.split_at(digits.len().min(1));
    let point = if rest.is_empty() { "" } else { "." };
    format!("{first}{point}{rest}e{exponent:+03}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn floats_are_laid_out_as_python_does() {
        for (written, printed) in [
            ("1E2", "100.0"),
            ("1.50", "1.5"),
            ("0.0001", "0.0001"),
            ("-0.0", "-0.0"),
            ("0.00001", "1e-05"),
            ("-0.00000015", "-1.5e-07"),
            ("1e15", "1000000000000000.0"),
            ("1234567890123456.5", "1234567890123456.5"),
            ("1e16", "1e+16"),
            ("1.25e300", "1.25e+300"),
            ("0.0018854141235351562", "0.0018854141235351562"),
        ] {
            let value: Value = serde_json::from_str(written).unwrap();
            assert_eq!(to_string(&value, Style::Compact), printed);
        }
    }

    #[test]
    fn each_style_has_its_separators_and_text_is_ascii() {
        let value = json!({"é": [1, {}], "b": [], "c": "😀\u{7f}/\n"});
        let text = r#""\ud83d\ude00\u007f/\n""#;
        assert_eq!(
            to_string(&value, Style::Spaced),
            format!(r#"{{"\u00e9": [1, {{}}], "b": [], "c": {text}}}"#)
        );
        assert_eq!(
            to_string(&value, Style::Indented),
            format!("{{\n \"\\u00e9\": [\n  1,\n  {{}}\n ],\n \"b\": [],\n \"c\": {text}\n}}")
        );
    }

    #[test]
    fn rounding_follows_the_binary_value() {
        let rounded = [
            round(0.0005, 3),
            round(0.0625, 3),
            round(2.675, 2),
            round(0.125, 2),
        ];
        assert_eq!(rounded, [0.001, 0.062, 2.67, 0.12]);
    }

    #[test]
    fn respelling_leaves_strings_alone() {
        let nan = |word: &[u8]| (word == b"NaN").then_some(&b"null"[..]);
        let respelled = respell(br#"{"NaN \" NaN": NaN, "b": [NaN]}"#, nan);
        assert_eq!(&*respelled, br#"{"NaN \" NaN": null, "b": [null]}"#);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_float_reads_back_the_same(number in proptest::num::f64::NORMAL) {
            prop_assert_eq!(to_string(&number, Style::Compact).parse::<f64>().unwrap(), number);
        }

        #[test]
        fn the_quick_rounding_agrees_with_printing(number in -1e4..1e4f64, decimals in 0u8..6) {
            let printed = format!("{number:.*}", usize::from(decimals));
            prop_assert_eq!(round(number, decimals), printed.parse::<f64>().unwrap());
        }
    }
}
