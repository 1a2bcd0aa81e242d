//! Lays questions out, for a comment or for a terminal with nobody at it.

use super::{Asked, Offer, Select};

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
            None if self.is_optional => "Optional; no answer is recommended".into(),
            None => "Input needed".into(),
        }
    }

    /// The question and how to answer it, in one line of Markdown.
    pub fn in_brief(&self) -> String {
        let Self {
            number, question, ..
        } = self;
        let reply = |offer: &Offer| {
            let approach = offer.approach.to_lowercase();
            format!("`/decide Q{number}: {}` to {approach}", offer.letter)
        };
        let replies = Vec::from_iter(self.options.iter().map(reply)).join(", ");
        format!("💬 **Q{number}. {question}** A maintainer can reply {replies}.")
    }
}

/// Empty if there is nothing to ask.
pub fn markdown(questions: &[Asked]) -> String {
    let question = |asked: &Asked| {
        let row = |offer: &Offer| {
            format!(
                "| {} | {} | {} |\n",
                offer.letter, offer.approach, offer.effect
            )
        };
        let rows: String = asked.options.iter().map(row).collect();
        let heading = asked.heading();
        let recommendation = asked.recommendation();
        let Asked { facts, reason, .. } = asked;
        format!(
            "💬 **{heading}**\n\n\
             {facts}\n\n\
             | Option | Approach | Effect |\n\
             |---|---|---|\n\
             {rows}\n\
             💡 **{recommendation}**\n\n\
             Reason: {reason}"
        )
    };
    lay_out(questions, question, |example| {
        format!(
            "Anyone with write access can answer in a comment, such as `/decide {example}`. That \
             is only an example: nothing is decided until someone replies."
        )
    })
}

pub fn text(questions: &[Asked]) -> String {
    let question = |asked: &Asked| {
        let mut lines = vec![asked.heading(), asked.facts.clone(), String::new()];
        for Offer {
            letter,
            approach,
            effect,
        } in &asked.options
        {
            lines.push(format!("  {letter}  {approach}: {effect}"));
        }
        lines.extend([
            String::new(),
            asked.recommendation(),
            format!("Reason: {}", asked.reason),
        ]);
        lines.join("\n")
    };
    lay_out(questions, question, |example| {
        format!("Reply in this form, with your own choices: git decide answer \"{example}\"")
    })
}

/// A rule after each question, and how to reply once, at the end.
fn lay_out(
    questions: &[Asked],
    question: fn(&Asked) -> String,
    how: fn(String) -> String,
) -> String {
    let ruled = questions
        .iter()
        .map(|asked| question(asked) + "\n\n---\n\n");
    let ending = (!questions.is_empty()).then(|| how(example(questions)) + "\n");
    ruled.chain(ending).collect()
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
