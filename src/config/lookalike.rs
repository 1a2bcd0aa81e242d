//! Names the characters that a web page or a word processor puts in pasted text. They look like
//! the ones that TOML needs, or like nothing at all, so the parser's own message cannot be acted on.

pub struct Lookalike {
    character: char,
    column: usize,
    name: &'static str,
    remedy: &'static str,
}

/// The first one in a line. Those in strings and comments do no harm.
pub fn first_in(line: &str) -> Option<Lookalike> {
    let mut quote = None;
    for (index, character) in line.chars().enumerate() {
        let (name, remedy) = match (quote, character) {
            (Some('"'), '“' | '”')
            | (Some('\''), '‘' | '’')
            | (None, '“' | '”' | '„' | '‘' | '’') => {
                ("a curly quotation mark", "type a straight one in its place")
            }
            (Some(open), _) => {
                quote = quote.filter(|_| character != open);
                continue;
            }
            (None, '"' | '\'') => {
                quote = Some(character);
                continue;
            }
            (None, '#') => return None,
            (None, '`') => ("a Markdown backtick", "delete the code fence"),
            (None, '\u{a0}' | '\u{202f}') => {
                ("a no-break space", "type a plain space in its place")
            }
            (None, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}') => (
                "an invisible character",
                "delete it, or type the line again",
            ),
            (None, '\u{2010}'..='\u{2015}' | '−') => ("a dash", "type `-` in its place"),
            (None, '！'..='～') => ("a full-width character", "type the ASCII one in its place"),
            (None, _) if character.is_whitespace() && !character.is_ascii() => {
                ("an unusual space", "type a plain space in its place")
            }
            _ => continue,
        };
        let column = index + 1;
        return Some(Lookalike {
            character,
            column,
            name,
            remedy,
        });
    }
    None
}

impl Lookalike {
    pub fn cause(&self) -> String {
        let code = u32::from(self.character);
        format!("column {} holds {} (U+{code:04X})", self.column, self.name)
    }

    pub fn hint(&self) -> &'static str {
        self.remedy
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_breaks_the_line_is_named() {
        let named = |line| first_in(line).map(|found| found.cause());
        assert_eq!(
            named("limit\u{a0}= 5").unwrap(),
            "column 6 holds a no-break space (U+00A0)"
        );
        assert!(named("label = “cost”").unwrap().contains("curly"));
        assert!(named("label = \"cost”").unwrap().contains("curly"));
        assert!(named("\u{200b}[review]").unwrap().contains("invisible"));
        assert_eq!(named("label = 'a\u{a0}“b”' x # it’s"), None);
    }
}
