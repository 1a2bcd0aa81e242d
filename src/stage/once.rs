//! `--ask`: one question, with no files and no cache.

use indexmap::{IndexMap, IndexSet};

use super::calls::CallLedger;
use crate::decide::{Candidate, Question};
use crate::error::Result;
use crate::points::json::{self, Style};
use crate::points::{LOCAL, NO, YES};
use crate::ui::Ui;
use crate::vendors::Ladder;

/// Prints each option's probability. With no options it is a yes or no.
/// If a higher rung fails, so does this, after printing a lower one's figures.
pub fn ask_once(
    ladder: &Ladder,
    max_calls: u64,
    state: &str,
    text: &str,
    options: &[String],
    ui: &Ui,
) -> Result<()> {
    let names: IndexSet<&str> = options.iter().map(String::as_str).collect();
    // Word overlap reads only descriptions; a remote vendor is sent none.
    let described =
        |name: &&str| Candidate::new(*name, if ladder.has_remote() { "" } else { name });
    let (question, names) = match names.len() {
        0 => (Question::boolean("q", text), [YES, NO].into()),
        // Vendors refuse a choice of one.
        1 => return print(names, [1.0], ui),
        _ => (
            Question::choice("q", text, names.iter().map(described).collect()),
            names,
        ),
    };
    if ladder.has(LOCAL) && !ladder.has_remote() {
        ui.note("With no remote vendor, these figures are only word overlap.");
    }
    let calls = CallLedger::open(ladder, ui)?;
    let heard = ladder.score_once(state, &question, &ladder.budget(Some(max_calls)))?;
    if ladder.has_remote() {
        calls.add(heard.scorings.iter().map(|(vendor, _)| ("decide", *vendor)));
    }
    if let Some((_, scoring)) = heard.scorings.last() {
        print(names, scoring.probabilities.values().copied(), ui)?;
    }
    heard.failure.map_or(Ok(()), Err)
}

fn print(names: IndexSet<&str>, figures: impl IntoIterator<Item = f64>, ui: &Ui) -> Result<()> {
    let probabilities: IndexMap<_, _> = names.into_iter().zip(figures).collect();
    ui.print(json::to_string(&probabilities, Style::Indented) + "\n")
}
