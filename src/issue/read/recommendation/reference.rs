//! The option, or the sum of options, that a sentence refers to.

use std::ops::Range;

use crate::issue::read::label::{Label, Mention, split_label};

/// One mention, or several joined by `+`.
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

    pub(in crate::issue::read) fn starting_with(text: &str, mention: Mention) -> Self {
        let (mut labels, mut span) = (vec![mention.label], mention.span);
        while let Some(rest) = text[span.end..]
            .trim_start()
            .strip_prefix('+')
            .map(str::trim_start)
        {
            let named = Mention::leading(rest).map(|next| (next.label, &rest[next.span.end..]));
            let bare = || split_label(rest).filter(|_| !rest.starts_with(char::is_lowercase));
            let Some((label, after)) = named.or_else(bare) else {
                break;
            };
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
