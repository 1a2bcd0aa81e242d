//! The option, or the sum of options, that a sentence refers to.

use std::ops::Range;

use crate::issue::read::label::{Label, Mention, split_label};
use crate::issue::read::pattern;

/// One mention, or several joined by `+` or "and".
#[derive(Debug, Clone)]
pub struct Reference {
    pub labels: Vec<Label>,
    pub span: Range<usize>,
    has_noun: bool,
}

impl Reference {
    pub fn of(label: Label) -> Self {
        Self {
            labels: vec![label],
            span: 0..0,
            has_noun: true,
        }
    }

    pub fn all(text: &str) -> Vec<Self> {
        let mut references: Vec<Self> = Vec::new();
        for mention in Mention::all(text) {
            if references
                .last()
                .is_none_or(|last| last.span.end <= mention.span.start)
            {
                references.push(Self::starting_with(text, mention));
            }
        }
        references
    }

    /// The `B` of "Recommended: B", which starts at `start`.
    pub fn bare(text: &str, start: usize) -> Option<Self> {
        let (label, after) = split_label(&text[start..])?;
        let mention = Mention {
            label,
            span: start..text.len() - after.len(),
            has_noun: false,
        };
        Some(Self::starting_with(text, mention))
    }

    fn starting_with(text: &str, mention: Mention) -> Self {
        let mut labels = vec![mention.label];
        let mut span = mention.span;
        while let Some((label, after)) = next_part(&text[span.end..]) {
            labels.push(label);
            span.end = text.len() - after.len();
        }
        labels.sort();
        labels.dedup();
        Self {
            labels,
            span,
            has_noun: mention.has_noun,
        }
    }

    /// An "Option D" that was not read still speaks against A to C. A stray "(i)" does not.
    pub fn may_be_among(&self, options: &[Label]) -> bool {
        self.labels.iter().all(|label| {
            let is_same_kind = |option: &Label| option.is_number() == label.is_number();
            options.contains(label) || (self.has_noun && options.iter().any(is_same_kind))
        })
    }
}

/// The label that `text` adds to a reference, and what follows it. An "and" may as well start a new
/// clause, so it joins only a label that ends this one.
fn next_part(text: &str) -> Option<(Label, &str)> {
    let joint = pattern!(r"^\s*(?:\+\s*|(?:and|plus|&)\s+)").find(text)?;
    let rest = &text[joint.end()..];
    let named = Mention::leading(rest).map(|next| (next.label, &rest[next.span.end..]));
    let bare = || split_label(rest).filter(|_| !rest.starts_with(char::is_lowercase));
    let ends_clause = pattern!(r"^\s*(?:$|[.,;:+—–]|together|combined|in combination)");
    (named.or_else(bare))
        .filter(|(_, after)| joint.as_str().contains('+') || ends_clause.is_match(after))
}
