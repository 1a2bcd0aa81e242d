//! Picks the paths and identifiers out of an option's code spans.

use indexmap::IndexSet;

const SHORTEST_IDENTIFIER: usize = 4;

/// Every code base has these, so finding them says nothing.
const LITERALS: [&str; 6] = ["true", "false", "null", "none", "self", "this"];

/// They tell the file `pii.py` from the field `config.path`.
const EXTENSIONS: &str = "c cc cfg cpp cs css dart ex exs go gradle h hpp hs html ini java js \
                          json jsonl jsx kt lua md mjs php proto py pyi rb rs rst scala scss sh \
                          sql svelte swift tf toml ts tsx txt vue xml yaml yml zig";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name<'a> {
    Path(&'a str),
    Identifier(&'a str),
}

impl<'a> Name<'a> {
    pub fn text(self) -> &'a str {
        let (Self::Path(text) | Self::Identifier(text)) = self;
        text
    }
}

/// Each name once, in the order of its first mention.
pub fn in_code<'a>(spans: impl Iterator<Item = &'a str>) -> IndexSet<Name<'a>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let tokens = spans.flat_map(|span| span.split(|c| !is_word(c) && !"./-".contains(c)));
    let mut names = IndexSet::new();
    for token in tokens {
        if let Some(path) = as_path(token) {
            names.insert(Name::Path(path));
        } else {
            let words = token
                .split(|c| !is_word(c))
                .filter(|word| is_identifier(word));
            names.extend(words.map(Name::Identifier));
        }
    }
    names
}

fn as_path(token: &str) -> Option<&str> {
    let relative = token
        .trim_start_matches("../")
        .trim_start_matches("./")
        .trim_start_matches('/');
    let has_extension = relative.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && EXTENSIONS.split(' ').any(|known| known == extension)
    });
    let is_path =
        (has_extension || relative.contains('/')) && relative.contains(char::is_alphabetic);
    is_path.then(|| relative.trim_end_matches('/'))
}

fn is_identifier(word: &str) -> bool {
    word.chars().count() >= SHORTEST_IDENTIFIER
        && !word.starts_with(|c: char| c.is_ascii_digit())
        && !LITERALS
            .iter()
            .any(|literal| word.eq_ignore_ascii_case(literal))
}

#[cfg(test)]
mod tests {
    use super::Name::{Identifier, Path};
    use super::*;

    #[test]
    fn spans_split_into_paths_and_identifiers() {
        let spans = [
            "./src/tide.rs:12",
            "pier.py::dock_at(x, True)",
            "config.path",
            "lib/",
            "1/2 2024",
            "dock_at",
        ];
        let names: Vec<_> = in_code(spans.into_iter()).into_iter().collect();
        let expected = [
            Path("src/tide.rs"),
            Path("pier.py"),
            Identifier("dock_at"),
            Identifier("config"),
            Identifier("path"),
            Path("lib"),
        ];
        assert_eq!(names, expected);
    }
}
