//! Lays questions out, for a comment or for a terminal with nobody at it.

use std::fmt::Write;

use super::{Asked, Select};

impl Asked {
    pub fn heading(&self) -> String {
        let select = match self.select {
            Select::Single => "single-select",
            Select::Multi => "multi-select",
        };
        format!("Q{}｜{} ({select})", self.number, self.question)
    }

    pub fn recommendation(&self) -> String {
        match self
            .options
            .iter()
            .find(|offer| Some(offer.letter) == self.recommended)
        {
            Some(offer) => format!("Recommended answer: {} ({})", offer.letter, offer.approach),
            None => "Input needed".into(),
        }
    }
}

/// Empty if there is nothing to ask.
pub fn markdown(questions: &[Asked]) -> String {
    let mut text = String::new();
    for asked in questions {
        let _ = writeln!(text, "💬 **{}**\n\n{}\n", asked.heading(), asked.facts);
        text.push_str("| Option | Approach | Effect |\n|---|---|---|\n");
        for offer in &asked.options {
            let _ = writeln!(
                text,
                "| {} | {} | {} |",
                offer.letter, offer.approach, offer.effect
            );
        }
        let _ = writeln!(
            text,
            "\n💡 **{}**\n\nReason: {}\n\n---\n",
            asked.recommendation(),
            asked.reason
        );
    }
    if !questions.is_empty() {
        let example = example(questions);
        let _ = writeln!(
            text,
            "Anyone with write access can answer in a comment, such as `/decide {example}`. \
             That is only an example: nothing is decided until someone replies."
        );
    }
    text
}

pub fn text(questions: &[Asked]) -> String {
    let mut text = String::new();
    for asked in questions {
        let _ = writeln!(text, "{}\n{}\n", asked.heading(), asked.facts);
        for offer in &asked.options {
            let _ = writeln!(
                text,
                "  {}  {}: {}",
                offer.letter, offer.approach, offer.effect
            );
        }
        let _ = writeln!(
            text,
            "\n{}\nReason: {}\n\n---\n",
            asked.recommendation(),
            asked.reason
        );
    }
    if !questions.is_empty() {
        let example = example(questions);
        let _ = writeln!(
            text,
            "Reply in this form, with your own choices: git decide answer \"{example}\""
        );
    }
    text
}

fn example(questions: &[Asked]) -> String {
    let part = |asked: &Asked| match asked.select {
        Select::Single => format!("Q{}: A", asked.number),
        Select::Multi => format!("Q{}: A+B", asked.number),
    };
    questions
        .iter()
        .take(2)
        .map(part)
        .collect::<Vec<_>>()
        .join("; ")
}
