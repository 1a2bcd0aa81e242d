//! Builds HTML so that text cannot get in unescaped: a string becomes [`Html`] only through here.

use std::fmt;

#[derive(Default)]
pub struct Html(String);

impl fmt::Display for Html {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl<const N: usize> From<[Html; N]> for Html {
    fn from(parts: [Html; N]) -> Self {
        parts.into_iter().collect()
    }
}

impl Html {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub fn text(content: impl fmt::Display) -> Html {
    Html(crate::text::html(&content.to_string()))
}

/// One of our own sentences, with its `code spans`.
pub fn prose(sentence: &str) -> Html {
    let part = |(index, part)| match index % 2 {
        0 => text(part),
        _ => element("code", text(part)),
    };
    sentence.split('`').enumerate().map(part).collect()
}

/// `selector` is a tag and its classes, as in `p.note`.
pub fn element(selector: &'static str, content: impl Into<Html>) -> Html {
    element_with(selector, &[], content)
}

pub fn element_with(
    selector: &'static str,
    attributes: &[(&'static str, &str)],
    content: impl Into<Html>,
) -> Html {
    let (tag, classes) = selector.split_once('.').unwrap_or((selector, ""));
    let classes = classes.replace('.', " ");
    let class = (!classes.is_empty()).then_some(("class", classes.as_str()));
    let attributes: String = (class.iter().chain(attributes))
        .map(|(name, value)| format!(" {name}=\"{}\"", text(value)))
        .collect();
    let inline = matches!(tag, "b" | "code" | "i" | "span" | "td");
    let end = if inline { "" } else { "\n" };
    Html(format!(
        "<{tag}{attributes}>{}</{tag}>{end}",
        content.into()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_content_and_attributes() {
        let html = element_with("b.x.y", &[("title", "\"><img>")], prose("a `<b>` & c"));
        assert_eq!(
            html.to_string(),
            "<b class=\"x y\" title=\"&quot;&gt;&lt;img&gt;\">a <code>&lt;b&gt;</code> &amp; c</b>"
        );
    }
}
